"""Wrappers for Streamlit's elements. They take `Text`, render it with `str`, and escape Markdown."""
