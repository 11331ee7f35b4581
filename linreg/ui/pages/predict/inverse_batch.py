"""Inverse prediction for a batch of target values, which are pasted or in a file."""

import io
from functools import partial

import streamlit as st

from linreg.core.arrays import IntArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.languages import get_language
from linreg.core.messages import Message, join_sentences
from linreg.model.prediction.cases import match_columns
from linreg.model.what_if.inversion import solve_cases
from linreg.model.what_if.unknowns import Cases, complete_cases, get_frame
from linreg.presentation.text.cases import (
    describe_solution_counts,
    format_range,
    format_solutions,
    get_range_heading,
)
from linreg.ui.dispatch import dispatch
from linreg.ui.pages.predict.batch import render_file_choices, render_stored_uploader
from linreg.ui.pages.predict.batch_results import render_file_downloads
from linreg.ui.pages.predict.result_table import Column, render_batch_table
from linreg.ui.state.predict.unknowns import (
    build_unknowns_file,
    get_fixed_inputs,
    load_unknowns,
    update_inverse,
)
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import Upload
from linreg.ui.widgets.controls import render_bound_widget
from linreg.ui.widgets.text import (
    render_text,
)
lazy from linreg.export.solutions import write_solutions


def _store_file(upload: Upload | None) -> None:
    dispatch(update_inverse, file=upload)


def render_batch_solutions(results: SessionResults, name: str) -> None:
    """Render the sources of the target values in `results`, and their solutions for the input `name`."""
    inverse, target = results.state.view.inverse, results.spec.target
    with st.grid(2, min_column_width=300):
        render_bound_widget(
            partial(st.text_area, disabled=inverse.file is not None),
            Message("Values of {target}, one on each line", target=target),
            "pasted targets",
            inverse.pasted_text,
            lambda text: dispatch(update_inverse, pasted_text=text),
        )
        with st.container():
            label = Message("Or a file with a column {target}, and any of the other inputs", target=target)
            render_stored_uploader(
                label, f"unknowns file {results.state.generation}", inverse.file, _store_file
            )
    if inverse.file:
        case_file = build_unknowns_file(results, name, inverse.file)
        render_file_choices(results, case_file, "unknowns", _store_file)
    if (cases := load_unknowns(results, name)) is not None:
        _render_batch_results(results, name, cases)


def _render_batch_results(results: SessionResults, name: str, cases: Cases) -> None:
    model, level, inverse = results.model, results.experiment.level, results.state.view.inverse
    frame, fixed = get_frame(cases), get_fixed_inputs(results, name)
    if not len(frame):
        raise LinregError(Message("There are no target values yet."))
    present = match_columns(list(fixed), frame)
    fixed = {other: value for other, value in fixed.items() if other not in present}
    solutions = results.get_spec_result(
        "batch solutions",
        lambda: solve_cases(
            model, name, complete_cases(model, cases, fixed), level, inverse.replicates, False
        ),
        *(name, inverse.file or inverse.pasted_text, tuple(fixed.items()), level, inverse.replicates),
        get_language(),  # the solutions hold rendered notes
        max_entries=1,
    )
    fixed_note = Message("Fixed at the values above: {inputs}.", inputs=format_list(list(fixed)))
    render_text(join_sentences([describe_solution_counts(name, solutions), fixed_note if fixed else None]))

    def get_results(indices: IntArray) -> list[Column]:
        texts = format_solutions(model, name, solutions.iloc[indices])
        ranges = list(map(format_range, texts["low"], texts["high"], strict=True))
        return [(name, texts["estimate"].tolist()), (get_range_heading(level), ranges)]

    description = Message("The target values and their solutions")
    render_batch_table(
        "unknowns", solutions["note"], lambda indices: frame.iloc[indices], get_results, description
    )

    def build_file(suffix: str) -> bytes:
        stream = io.BytesIO()
        write_solutions(stream, suffix, model, cases, solutions, level, inverse.replicates)
        return stream.getvalue()

    render_file_downloads("solutions", build_file)
