"""Code blocks with a copy button.

`client.disableDataExport` removes the export of tables, which has no guard against formulas, and with it the
copy button of `st.code`.
"""

import streamlit as st

from linreg.core.messages import Message, Text

_MAX_HIGHLIGHTED_CHARACTERS = 100_000  # highlighting a script with a large embedded table blocks the browser
_HTML = '<button type="button"></button><span role="status"></span>'
_CSS = """
button {
    font: inherit; font-size: 0.875rem; padding: 0.3rem 0.75rem; margin: 2px 0.75rem 2px 2px; cursor: pointer;
    color: var(--st-text-color); background: transparent;
    border: 1px solid var(--st-border-color); border-radius: var(--st-button-radius);
}
button:hover { color: var(--st-primary-color); border-color: var(--st-primary-color); }
span { font-size: 0.875rem; }
"""
_SCRIPT = """
async function copyText(text) {
    try {
        await navigator.clipboard.writeText(text);
        return true;
    } catch {
        // The Clipboard API is unavailable over plain HTTP and in some iframes.
        const setClipboardData = event => {
            event.clipboardData.setData("text/plain", text);
            event.preventDefault();
        };
        document.addEventListener("copy", setClipboardData);
        const isCopied = document.execCommand("copy");
        document.removeEventListener("copy", setClipboardData);
        return isCopied;
    }
}

export default function ({parentElement, data}) {
    const button = parentElement.querySelector("button"), status = parentElement.querySelector("span");
    button.textContent = data.label;
    status.textContent = "";
    button.onclick = async () => {
        status.textContent = await copyText(data.text) ? data.successMessage : data.failureMessage;
    };
}
"""
_mount_copy_button = st.components.v2.component("linreg_copy_button", html=_HTML, css=_CSS, js=_SCRIPT)


def render_copy_button(text: str, label: Text, key: str) -> None:
    """Render a button with `label` and the widget `key`, which copies `text`."""
    failure_message = Message("The browser did not allow copying. Select the text and copy it.")
    _mount_copy_button(
        key=key,
        data={
            "text": text,
            "label": str(label),
            "successMessage": str(Message("Copied.")),
            "failureMessage": str(failure_message),
        },
    )


def render_copyable_code(
    code: str,
    button_label: Text,
    key: str,
    *,
    language: str | None = None,
    wrap_lines: bool = False,
    width: int | None = None,
) -> None:
    """Render a code block under a copy button.

    Args:
        code: The text to display and copy.
        button_label: The button's label.
        key: The button's widget key.
        language: The language to highlight, or None for plain text.
        wrap_lines: Whether long lines wrap.
        width: The block's width in pixels, or None for the container's width.
    """
    with st.container(gap="xsmall"):
        render_copy_button(code, button_label, key)
        st.code(
            code,
            language=language if len(code) <= _MAX_HIGHLIGHTED_CHARACTERS else None,
            wrap_lines=wrap_lines,
            width=width or "stretch",
        )
