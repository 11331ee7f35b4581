"""Start the browser's download of a file that the current run has generated."""

from uuid import uuid4

import streamlit as st

_CONTAINER_PREFIX = "file-delivery-"
STYLE = f"""<style>
[class*=st-key-{_CONTAINER_PREFIX}],
[data-testid=stLayoutWrapper]:has(> [class*=st-key-{_CONTAINER_PREFIX}]) {{ display: none; }}
</style>"""
# The function runs again on a theme change, and the button's code is loaded lazily.
_SCRIPT = """
const startedDownloads = new Set();
export default function ({data}) {
    const intervalId = setInterval(() => {
        const button = document.querySelector(`.st-key-${data.containerKey} button:enabled`);
        if (!button) return;
        clearInterval(intervalId);
        if (!startedDownloads.has(data.containerKey)) button.click();
        startedDownloads.add(data.containerKey);
    }, 10);
    return () => clearInterval(intervalId);
}
"""
_mount_click_trigger = st.components.v2.component("linreg_file_delivery", js=_SCRIPT)


def deliver_file(file_name: str, content: bytes | str) -> None:
    """Render a hidden download button and click it, so that Streamlit serves `content` as `file_name`."""
    container_key = f"{_CONTAINER_PREFIX}{uuid4().hex}"
    with st.container(key=container_key):
        st.download_button(file_name, content, file_name, key=f"{container_key} button", on_click="ignore")
        _mount_click_trigger(data={"containerKey": container_key})
