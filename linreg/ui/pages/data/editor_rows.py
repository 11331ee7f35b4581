"""The layout, lookups and action that the editors of terms and filters share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from linreg.core.messages import Text
from linreg.design.rows.validation import find_levels
from linreg.design.spec import ModelSpec
from linreg.evaluation.association import rank_columns
from linreg.ui.dispatch import dispatch
from linreg.ui.state.results import SessionResults
from linreg.ui.state.term_actions import (
    edit_spec,
)
from linreg.ui.widgets.text import render_label

CONTROL_WIDTH = 230
NAME_WIDTH = 190
_MAX_LISTED_LEVELS = 2000


def apply_edit(results: SessionResults, spec: ModelSpec) -> None:
    """Replace the spec of `results` by `spec`, or raise the error that fitting it gives."""
    dispatch(edit_spec, results.cache, spec)


def get_ranked_columns(results: SessionResults) -> list[str]:
    """Return the columns of the table of `results`, those most related to the target first."""
    source, target = results.dataset.source, results.experiment.spec.target
    return results.get_data_result("ranked columns", partial(rank_columns, source, target), target)


def get_levels(results: SessionResults, name: str) -> list[str]:
    """Return the first levels of the column `name` in the table of `results`."""
    source = results.dataset.source
    return results.get_data_result(
        "levels", lambda: find_levels(source, name)[:_MAX_LISTED_LEVELS], name, max_entries=100
    )


@contextmanager
def open_row(label: Text) -> Iterator[None]:
    """Render `label`, and put the controls of the `with` block beside it. On a phone, they wrap below it."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(width=NAME_WIDTH):
            render_label(label)
        yield
