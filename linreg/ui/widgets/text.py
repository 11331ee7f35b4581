"""Text, tables and charts. Streamlit parses most strings as Markdown, so plain text is escaped here."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from zlib import crc32

import pandas as pd
import pyarrow as pa
import streamlit as st

from linreg.core.messages import Message, Text
from linreg.presentation.charts.chart import Chart

# An empty span. Links, emoji codes and arrows are detected after escapes are parsed, so only an element
# boundary prevents them.
_EMPTY_SPAN = ":red[]"
_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<>|~$&#{}]|:(?=\S)")
_LINK_OR_ARROW_BOUNDARY = re.compile(r"(?i)(?<=www)(?=\.)|(?=@)|(?<=[-<>~])(?=[-=]|\\>)|(?<=-)(?=\\>)")
_BLOCK_MARKER = re.compile(r"[-+=]|\d+[.)](\s|$)")
_NEGATIVE_NUMBER = re.compile(r"-[\d∞]")
_MAX_STATIC_CELLS = 240


def escape_markdown(text: object) -> str:
    """Render `text` on one line, and return the Markdown that displays it literally."""
    line = " ".join(str(text).split())
    escaped = _SPECIAL_CHARACTER.sub(lambda match: f"\\{match[0]}" + _EMPTY_SPAN * (match[0] == ":"), line)
    escaped = _LINK_OR_ARROW_BOUNDARY.sub(_EMPTY_SPAN, escaped)
    return (
        _EMPTY_SPAN + escaped if _BLOCK_MARKER.match(line) and not _NEGATIVE_NUMBER.match(line) else escaped
    )


def render_text(text: Text) -> None:
    """Render `text` as a paragraph."""
    st.markdown(escape_markdown(text))


def render_markdown(message: Message) -> None:
    """Render `message`, whose template is Markdown. The caller must escape user text in its parameters."""
    st.markdown(str(message))


def render_label(text: Text) -> None:
    """Render `text` in bold, as the label of the next element."""
    st.markdown(f"**{escape_markdown(text)}**")


def render_section_header(text: Text) -> None:
    """Render `text` as a second-level heading."""
    st.header(escape_markdown(text), anchor=False)


def render_headline(text: Text) -> None:
    """Render `text` as a third-level heading."""
    st.subheader(escape_markdown(text), anchor=False)


def render_caption(text: Text | None) -> None:
    """Render `text` in small type, unless it is empty or None."""
    if text:
        st.caption(escape_markdown(text))


def render_bullets(items: Iterable[Text]) -> None:
    """Render `items` as a bulleted list."""
    st.markdown("\n".join(f"- {escape_markdown(item)}" for item in items))


def render_info(text: Text) -> None:
    """Render `text` as an informational alert."""
    st.info(escape_markdown(text), icon=":material/info:")


def render_warning(text: Text) -> None:
    """Render `text` as a warning alert."""
    st.warning(escape_markdown(text), icon=":material/warning:")


def render_table(cells: pd.DataFrame, description: Text) -> None:
    """Render `cells` with the accessible `description`. A small table wraps its text; a large one scrolls."""
    if cells.size > _MAX_STATIC_CELLS:
        st.dataframe(cells, hide_index=True, alt=str(description))
    else:
        escaped = pa.table(
            [pa.array(map(escape_markdown, column), pa.string()) for column in cells.to_numpy().T],
            names=[escape_markdown(name) for name in cells],
        )
        st.table(escaped, hide_index=True, border="horizontal", alt=str(description))


def render_chart(chart: Chart, **options: Any) -> None:
    """Render `chart` at the container's width. `options` are keywords of `st.vega_lite_chart`."""
    st.vega_lite_chart(spec=chart.spec, alt=chart.description, **options)


def render_chart_grid[K](key: str, charts: Mapping[K, Chart]) -> None:
    """Render `charts` in a grid. With the grid's `key`, each chart's own key identifies it across reruns."""
    with st.grid(min(max(len(charts), 2), 3), min_column_width=290):
        for chart_id, chart in charts.items():
            # A keyed container lets the browser move a chart that it has already drawn.
            with st.container(key=f"{key}-chart-{crc32(str(chart_id).encode(errors='replace'))}"):
                render_chart(chart)
