"""Every page, tab and expander is wholly in the session's language, also after a visit in another."""

import json
import re

import pyarrow as pa
import pytest

from linreg.core.languages import ENGLISH
from linreg.ui import language
from linreg.ui.navigation import PageId
from linreg.ui.state.session import DataSource
from tests.languages.helpers import PSEUDO_LANGUAGE, PSEUDO_LETTER, find_english_words, generate_listings_csv
from tests.ui.driver import AppSession, unescape_markdown

TEXT_FIELDS = {"label", "body", "help", "placeholder", "options", "alt", "text"}
CODE_FIELDS = {"align", "variable"}  # of a chart's data
TITLE_KEYS = {"title", "description", "label", "labels", "axisTitles", "caption"}


@pytest.fixture(autouse=True)
def pseudo_catalog(monkeypatch):
    monkeypatch.setattr(language, "find_language", lambda tag: PSEUDO_LANGUAGE if tag == "zh" else ENGLISH)


def iterate_json_texts(value, is_text=False):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from iterate_json_texts(item, is_text or (key in TITLE_KEYS))
    elif isinstance(value, list):
        for item in value:
            yield from iterate_json_texts(item, is_text)
    elif is_text and isinstance(value, str):
        yield re.sub(r"\{\w+\}", "", value)  # the browser fills these


def iterate_proto_texts(proto):
    """Yield the labels, Markdown, table cells and chart titles of an element."""
    for field, value in proto.ListFields():
        for item in value if field.is_repeated else [value]:
            if field.name in ("spec", "json") and isinstance(item, str):
                yield from iterate_json_texts(json.loads(item))
            elif field.name in TEXT_FIELDS and isinstance(item, str):
                yield re.sub(
                    r"(?s)<style>.*?</style>|<[^>]*>|:material/\w+:|:\w+\[|&\w+;",
                    " ",
                    unescape_markdown(item),
                )
            elif isinstance(item, bytes) and field.name == "data":
                table = pa.ipc.open_stream(item).read_all()
                rows = table.to_pylist()
                cells = (cell for row in rows for name, cell in row.items() if name not in CODE_FIELDS)
                yield from (cell for cell in cells if isinstance(cell, str))
                if table.schema.pandas_metadata:  # a chart's field names are not displayed
                    yield from (name for name in table.column_names if not name.startswith("__"))
            elif hasattr(item, "ListFields"):
                yield from iterate_proto_texts(item)


def list_page_texts(app):
    elements = [node for node in app.test.main if node.type not in ("code", "latex")]
    return [text for node in elements if node.proto is not None for text in iterate_proto_texts(node.proto)]


def switch_language(app, tag):
    app.container_states.clear()  # it holds tabs by their labels
    return app.click_button(f"language {tag}")


def find_english_on_page(app):
    """Render each tab of the open page in English, and return the English that remains after a switch."""
    words, visited = {}, set()
    while True:
        assert not PSEUDO_LETTER.search("".join(list_page_texts(app)))
        state, undo_count = app.state, len(app.store.undo_states)
        words |= find_english_words(list_page_texts(switch_language(app, "zh")))
        switch_language(app, "en")
        assert (app.state, len(app.store.undo_states)) == (state, undo_count)
        tabs = [(key, index) for key, labels in app.tab_groups.items() for index in range(1, len(labels))]
        if not (pending := [tab for tab in tabs if tab not in visited]):
            return words
        visited.add(pending[-1])
        app.select_tab(*pending[-1])


@pytest.mark.parametrize("page", PageId)
def test_a_page_has_no_untranslated_text(page):
    app = AppSession(expand_all=True).upload_table("房价.csv", generate_listings_csv()).open_page(page)
    words = find_english_on_page(app)
    assert not words, str(words)


@pytest.mark.parametrize("source", [source for source in DataSource if source is not DataSource.PATH])
def test_a_data_source_has_no_untranslated_text(source):
    app = AppSession().select_source(source)
    words = find_english_words(list_page_texts(switch_language(app, "zh")))
    assert words.keys() <= {"houses", "price", "area", "bedrooms"}, words
