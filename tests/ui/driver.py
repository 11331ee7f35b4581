"""A driver that runs the pages with AppTest, without a browser."""

import base64
import re
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import streamlit as st
from streamlit.testing.v1 import AppTest

from linreg.core.languages import find_language
from linreg.core.messages import Message
from linreg.core.paths import APP_DIRECTORY
from linreg.ui.dispatch import STORE_KEY
from linreg.ui.navigation import PageId
from linreg.ui.state.session import DataSource
from linreg.ui.state.snapshot.restoring import Restoration
from linreg.ui.state.store import SessionStore
from linreg.ui.widgets.errors import UNEXPECTED_ERROR_MESSAGE
from tests.messages import find_messages

_TEXT_ELEMENT_TYPES = ("subheader", "markdown", "caption", "warning", "info", "success", "error", "code")


def unescape_markdown(markdown):
    """Return the text that `markdown` displays, if `escape_markdown` produced it."""
    return re.sub(r"\\(.)", r"\1", str(markdown).replace(":red[]", ""))


def restore_snapshot(snapshot, store=None, chunk_size=1000):
    """Restore `snapshot` into `store` or a new one, and return it. Files arrive as a tab sends them."""
    restoration, store = Restoration(snapshot.text), store or SessionStore()
    while restoration.next_chunk:
        digest, offset = restoration.next_chunk
        content = snapshot.files[digest]
        restoration.add_chunk(len(content), base64.b64encode(content[offset : offset + chunk_size]).decode())
    restoration.restore_store(store)
    return store


def clear_transient_fields(state):
    """Return `state` without the fields that describe mounted widgets, which a snapshot omits."""
    suspended = state.suspended_state
    return replace(
        state,
        generation=0,
        batch=replace(state.batch, initial_rows=None),
        view=replace(state.view, target_uploader_index=0),
        suspended_state=suspended and replace(clear_transient_fields(suspended), history=()),
    )


class AppSession:
    """One session. Each method that acts reruns the script, and returns the session.

    Args:
        expand_all: Whether every expander that a page renders is open.
        **query: The URL's query parameters.
    """

    def __init__(self, expand_all=False, **query):
        self.test = AppTest.from_file(str(APP_DIRECTORY / "app.py"), default_timeout=120)
        self.test.query_params.update(query)
        self.expand_all = expand_all
        self.container_states = {}  # AppTest does not send the state of expanders, tabs and popovers
        self.rendered_messages = []
        self.open_page(PageId.DATA)
        assert self.test.expander, "the Data page rendered no expander"

    def run_script(self):
        """Rerun the script, and assert that it raised no unexpected error."""
        for key, value in self.container_states.items():
            self.test.session_state[key] = value
        messages, render_message = [], Message.__str__

        def record_message(message):
            messages.append(message)
            return render_message(message)

        with (
            patch.object(st, "expander", partial(st.expander, expanded=self.expand_all)),
            patch.object(Message, "__str__", record_message),
        ):
            self.test.run()
        self.rendered_messages = messages
        assert not self.test.exception
        assert UNEXPECTED_ERROR_MESSAGE not in messages
        for expander in self.test.expander:
            assert expander.proto.expanded == self.container_states.get(expander.key, self.expand_all)
        return self

    def open_page(self, page):
        """Switch to `page`, which is a PageId or its value."""
        self.test.switch_page(f"pages/{page}.py")
        return self.run_script()

    def set_open(self, key, is_open=True):
        """Keep the rendered expander or popover `key` open, or closed if not `is_open`."""
        self.test.get_by_key(key)
        self.container_states[key] = is_open
        return self.run_script()

    def select_tab(self, key, index):
        """Keep the tab at `index` open, in the rendered tab group `key`."""
        self.container_states[key] = self.tab_groups[key][index]
        return self.run_script()

    def set_value(self, key, value):
        """Set the widget `key` to `value`. For a select box, `value` is an option, not a label."""
        widget = self.test.get_by_key(key)
        widget.set_value(str(value) if widget.type == "text_input" else value)
        return self.run_script()

    def click_button(self, key):
        """Click the button `key`."""
        self.test.get_by_key(key).click()
        return self.run_script()

    def select_source(self, source):
        """Select the DataSource `source` on the Data page, which must be open."""
        return self.set_value("data source", source)

    def upload_file(self, key, name, content):
        """Give the uploader `key` a file called `name`, whose `content` is text or bytes."""
        data = content.encode() if isinstance(content, str) else content
        return self.set_value(key, (name, data, "text/plain"))

    def upload_table(self, name, content):
        """Upload the training table, a file called `name` with `content`."""
        self.open_page(PageId.DATA).select_source(DataSource.UPLOAD)
        key = next(widget.key for widget in self.test.file_uploader if widget.key.startswith("table file"))
        return self.upload_file(key, name, content)

    def upload_cases(self, content):
        """Upload a file of new cases with `content`, on the Predict page."""
        key = f"cases file {self.state.generation}"
        return (
            self.open_page(PageId.PREDICT).select_tab("predict tabs", 1).upload_file(key, "new.csv", content)
        )

    def upload_project(self, content):
        """Open the project file `content` on the Data page, which must be open."""
        return self.select_source(DataSource.PROJECT).upload_file("project file", "project.json", content)

    def has_message(self, msgid, /, **params):
        """Return whether the page displays a message that `find_messages` matches to `msgid` and `params`."""
        return self._is_message_in(self.text, msgid, params)

    def has_error(self, msgid, /, **params):
        """Return whether the page's first error has a message that matches `msgid` and `params`."""
        return bool(self.errors) and self._is_message_in(self.errors[0], msgid, params)

    def has_spec(self, target, terms):
        """Return whether the page describes a model of `target` with exactly the list of `terms`."""
        return self.has_message("{target} from {terms}", target=target, terms=terms)

    def has_row_count(self, used, total):
        """Return whether the page says that the model used `used` of `total` rows."""
        return self.has_message("rows used", used=used, total=total)

    def _is_message_in(self, text, msgid, params):
        messages = find_messages(self.rendered_messages, msgid, **params)
        return any(" ".join(str(message).split()) in text for message in messages)

    @property
    def store(self):
        """The session's store."""
        return self.test.session_state[STORE_KEY]

    @property
    def state(self):
        """The current SessionState."""
        return self.store.state

    @property
    def results(self):
        """The results for the current state."""
        return self.store.results

    @property
    def language(self):
        """The language of the last run."""
        return find_language(self.test.session_state["control registry"].language_tag)

    @property
    def tab_groups(self):
        """The tab labels of each rendered tab group, by its key."""
        return {group.key: [tab.label for tab in group.tabs] for group in self.test.get("tab_container")}

    @property
    def button_keys(self):
        """The keys of the rendered buttons."""
        return [button.key for button in self.test.button]

    @property
    def errors(self):
        """The text of each error alert."""
        return [unescape_markdown(error.value) for error in self.test.error]

    @property
    def text(self):
        """The text of the page, including the rows of its static tables."""
        lines = [element.value for kind in _TEXT_ELEMENT_TYPES for element in getattr(self.test, kind)]
        lines += [" | ".join(map(str, row)) for table in self.test.table for row in table.value.to_numpy()]
        return unescape_markdown("\n".join(lines))
