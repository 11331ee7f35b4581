"""PNG and SVG buttons in the toolbar of every chart on the page. The browser makes the file.

`client.disableDataExport` removes Streamlit's own PNG button, and Streamlit disables Vega's menu.
"""

import streamlit as st

from linreg.core.messages import Message

_CSS = """
.linreg-save-chart {
    font: inherit; font-size: 0.75rem; line-height: 1.5rem; padding: 0 0.35rem; cursor: pointer;
    color: inherit; background: transparent; border: 0; border-radius: 0.35rem;
}
.linreg-save-chart:is(:hover, :focus-visible) { background: rgb(128 128 128 / 20%); }
"""
_SCRIPT = r"""
const PNG_SCALE = 3;
const MAX_FILE_NAME_WORDS = 8;
const CHART_SELECTOR = "[data-testid=stVegaLiteChart]";

// Streamlit does not expose the view. Vega attaches it to each event that the view handles.
function getView(chart) {
    const event = new PointerEvent("pointermove");
    chart?.querySelector(".marks")?.dispatchEvent(event);
    return event.dataflow;
}

// The file may be opened on a machine with no Chinese font.
async function embedChineseFont(svg) {
    if (!/\p{Script=Han}/u.test(svg)) return svg;
    const response = await fetch("app/static/chinese.woff2").catch(() => null);
    if (!response?.ok) return svg;
    const reader = new FileReader();
    reader.readAsDataURL(await response.blob());
    await new Promise(resolve => reader.onload = resolve);
    const style = `<style>@font-face { font-family: "linreg Chinese"; src: url(${reader.result});
        unicode-range: U+3000-9FFF, U+FF00-FFEF; }
        text { font-family: "linreg Chinese", "Source Sans", sans-serif; }</style>`;
    return svg.replace(/<\/svg>$/, `${style}</svg>`);
}

async function renderImage(view, format) {
    if (format === "svg") {
        const svg = (await view.toSVG()).replace(/[^\t\n\r\x20-\uFFFD]/g, "\uFFFD");  // as XML requires
        return new Blob([await embedChineseFont(svg)], {type: "image/svg+xml"});
    }
    const canvas = await view.toCanvas(PNG_SCALE);
    return new Promise(resolve => canvas.toBlob(resolve));
}

async function saveChart(chart, format) {
    const view = getView(chart);
    if (!view) return;
    const words = view.description()?.match(/[\p{L}\p{N}]{1,24}/gu) ?? ["chart"];
    const link = document.createElement("a");
    link.download = `${words.slice(0, MAX_FILE_NAME_WORDS).join("-")}.${format}`;
    link.href = URL.createObjectURL(await renderImage(view, format));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function addButtons(labels) {
    for (const chart of document.querySelectorAll(CHART_SELECTOR)) {
        const frame = chart.parentElement;
        const toolbar = frame.querySelector("[data-testid=stElementToolbarButtonContainer]");
        if (!toolbar || toolbar.querySelector(".linreg-save-chart")) continue;
        toolbar.prepend(...Object.entries(labels).map(([format, label]) => Object.assign(
            document.createElement("button"),
            {
                className: "linreg-save-chart",
                textContent: format.toUpperCase(),
                title: label,
                ariaLabel: label,
                onclick: () => saveChart(frame.querySelector(CHART_SELECTOR), format),
            },
        )));
    }
}

let observer;
export default function ({data}) {
    observer?.disconnect();  // the function runs again on a theme change, without its cleanup
    const ownObserver = observer = new MutationObserver(() => addButtons(data));
    for (const button of document.querySelectorAll(".linreg-save-chart")) button.remove();  // for new labels
    observer.observe(document.body, {childList: true, subtree: true});
    addButtons(data);
    return () => ownObserver.disconnect();
}
"""
_mount_buttons = st.components.v2.component("linreg_chart_export", css=_CSS, js=_SCRIPT, isolate_styles=False)


def enable_chart_export() -> None:
    """Add the buttons to every chart of the current page, including those that are drawn later."""
    _mount_buttons(data={"png": str(Message("Save as PNG")), "svg": str(Message("Save as SVG"))})
