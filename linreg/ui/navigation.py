"""The app's pages, and the links between them."""

from collections.abc import Mapping
from enum import StrEnum, auto
from pathlib import Path

import streamlit as st

from linreg.core.languages import use_language
from linreg.core.messages import Message, Text
from linreg.core.paths import APP_DIRECTORY
from linreg.ui.language import get_session_language
from linreg.ui.theme import LOGO_SVG
from linreg.ui.widgets.text import escape_markdown

_NAVIGATED_KEY = "navigated"
_REQUESTED_PAGE_KEY = "requested page"


class PageId(StrEnum):
    """A page. The value is its URL path and the stem of its script."""

    PLAYGROUND = auto()
    DATA = auto()
    TRAIN = auto()
    COMPARE = auto()
    LEARN = auto()
    MODEL = auto()
    PREDICT = auto()
    REPORT = auto()

    @property
    def script_path(self) -> Path:
        """The page's script."""
        return APP_DIRECTORY / "pages" / f"{self}.py"


DEFAULT_PAGE = PageId.PLAYGROUND
PAGE_TITLES = frozendict(
    {
        PageId.PLAYGROUND: Message("Playground"),
        PageId.DATA: Message("Data"),
        PageId.TRAIN: Message("Train"),
        PageId.COMPARE: Message("Compare"),
        PageId.MODEL: Message("Model"),
        PageId.LEARN: Message("Learn"),
        PageId.PREDICT: Message("Predict"),
        PageId.REPORT: Message("Report"),
    }
)
# The two paths from Data, by their first pages.
GROUP_TITLES = frozendict(
    {PageId.TRAIN.value: Message("Gradient descent"), PageId.MODEL.value: Message("Analysis")}
)
_PAGE_ICONS = frozendict(
    {
        PageId.PLAYGROUND: ":material/play_circle:",
        PageId.DATA: ":material/table:",
        PageId.TRAIN: ":material/trending_down:",
        PageId.COMPARE: ":material/calculate:",
        PageId.MODEL: ":material/fact_check:",
        PageId.LEARN: ":material/school:",
        PageId.PREDICT: ":material/query_stats:",
        PageId.REPORT: ":material/description:",
    }
)


def run_navigation() -> None:
    """Configure the app, and run the page that the URL selects."""
    st.set_option("client.showErrorDetails", "none")  # Community Cloud overrides the config file's value
    st.set_page_config(
        page_title="linreg", page_icon=LOGO_SVG, layout="wide", initial_sidebar_state="collapsed"
    )
    st.logo(LOGO_SVG, size="large")
    st.session_state[_NAVIGATED_KEY] = True
    with use_language(get_session_language()):
        pages = [
            st.Page(page.script_path, title=str(PAGE_TITLES[page]), default=page is DEFAULT_PAGE)
            for page in PageId
        ]
    st.navigation(pages, position="top").run()


def ensure_navigation() -> None:
    """Run the navigation and stop, if app.py was skipped, as it is by a direct link to a fresh server.

    Then switch to the page that `request_page` was given, if there is one.
    """
    if _NAVIGATED_KEY not in st.session_state:
        run_navigation()
        st.stop()
    if page := st.session_state.pop(_REQUESTED_PAGE_KEY, None):
        st.switch_page(page.script_path)


def request_page(page: PageId) -> None:
    """Make the next run switch to `page`. This is for callbacks."""
    st.session_state[_REQUESTED_PAGE_KEY] = page


def render_page_links(labels: Mapping[PageId, Text]) -> None:
    """Render a link to each page in `labels`, under a divider."""
    st.divider()
    with st.container(horizontal=True):
        for page, label in labels.items():
            st.page_link(page.script_path, label=f"{escape_markdown(label)} →", icon=_PAGE_ICONS[page])
