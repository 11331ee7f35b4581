"""The app's logo and style sheet. Its colours are in .streamlit/config.toml."""

import json
from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from linreg.core.messages import Text
from linreg.ui.components import file_delivery
from linreg.ui.components.chart_export import enable_chart_export


def _read_file(relative_path: str) -> str:
    return (Path(__file__).parent / relative_path).read_text(encoding="utf-8")


LOGO_SVG = _read_file("assets/logo.svg")
_STYLE_SHEET = _read_file("assets/app.css")
_mount_click_relay = st.components.v2.component(
    "linreg_click_relay", js=_read_file("components/click_relay.js")
)


def apply_theme(group_titles: Mapping[str, Text]) -> None:
    """Apply the style sheet and the listeners. `group_titles` titles each group, by its first URL path."""
    # Streamlit's own sections are drop-down menus, which would hide six of the eight pages.
    title_rules = "".join(
        ":is([data-testid=stTopNav] .rc-overflow-item, [data-testid=stSidebarNav] li)"
        f':has(a[href$="/{path}"])'
        f"{{ --group-title: {json.dumps(str(title), ensure_ascii=False)}; --is-group-start: 1; }}"
        for path, title in group_titles.items()
    )
    st.html(f"<style>{_STYLE_SHEET}{title_rules}</style>{file_delivery.STYLE}")
    # They have no keys, because every text field and select box copies the state of each keyed component.
    with st.container(key="hidden-listeners"):
        _mount_click_relay()
        enable_chart_export()
