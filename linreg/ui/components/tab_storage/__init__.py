"""The browser tab's storage of a snapshot and its files. main.js documents the data of each role."""

from pathlib import Path

import streamlit as st

mount_tab_storage = st.components.v2.component(
    "linreg_tab_storage", js=(Path(__file__).parent / "main.js").read_text(encoding="utf-8")
)
