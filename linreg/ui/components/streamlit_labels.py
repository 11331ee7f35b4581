"""Streamlit's own labels, which it has no option to translate. page_language.js replaces them in the browser.

Each msgid must be Streamlit's exact text. A label that a later Streamlit rewords stays English.
`{value}` matches any text, and is filled in the browser.
"""

from linreg.core.messages import ContextMessage

STREAMLIT_LABELS = (
    ContextMessage("Streamlit", "Upload"),
    ContextMessage("Streamlit", "Add files"),
    ContextMessage("Streamlit", "Drag and drop a file here"),
    ContextMessage("Streamlit", "Uploading..."),
    ContextMessage("Streamlit", "Upload failed"),
    ContextMessage("Streamlit", "Press Enter to apply"),
    ContextMessage("Streamlit", "Press Enter to submit form"),
    ContextMessage("Streamlit", "Press Ctrl+Enter to apply"),
    ContextMessage("Streamlit", "Press Ctrl+Enter to submit form"),
    ContextMessage("Streamlit", "Press ⌘+Enter to apply"),
    ContextMessage("Streamlit", "Press ⌘+Enter to submit form"),
    ContextMessage("Streamlit", "No options to select"),
    ContextMessage("Streamlit", "No results"),
    ContextMessage("Streamlit", "Select all"),
    ContextMessage("Streamlit", "Select {value} matches", value="{value}"),
    ContextMessage("Streamlit", "Add: {value}", value="{value}"),
    ContextMessage("Streamlit", "Clear all"),
    ContextMessage("Streamlit", "Clear value"),
    ContextMessage("Streamlit", "Fullscreen"),
    ContextMessage("Streamlit", "Close fullscreen"),
    ContextMessage("Streamlit", "Show data"),
    ContextMessage("Streamlit", "Show chart"),
    ContextMessage("Streamlit", "Copy Vega-Lite spec"),
    ContextMessage("Streamlit", "Search"),
    ContextMessage("Streamlit", "Type to search"),
    ContextMessage("Streamlit", "Show/hide columns"),
    ContextMessage("Streamlit", "Add row"),
    ContextMessage("Streamlit", "Delete row(s)"),
    ContextMessage("Streamlit", "Clear selection"),
    ContextMessage("Streamlit", "Sort ascending"),
    ContextMessage("Streamlit", "Sort descending"),
    ContextMessage("Streamlit", "Autosize"),
    ContextMessage("Streamlit", "Pin column"),
    ContextMessage("Streamlit", "Unpin column"),
    ContextMessage("Streamlit", "Hide column"),
    ContextMessage("Streamlit", "Main menu"),
    ContextMessage("Streamlit", "System"),
    ContextMessage("Streamlit", "Light"),
    ContextMessage("Streamlit", "Dark"),
    ContextMessage("Streamlit", "Print"),
    ContextMessage("Streamlit", "Record screen"),
    ContextMessage("Streamlit", "Stop"),
    ContextMessage("Streamlit", "Skip to main content"),
    ContextMessage("Streamlit", "Connecting"),
)
