"""The sources of cases for batch prediction: blank-target rows, another sheet, a file, or typed rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.formatting import format_cell
from linreg.core.languages import get_language
from linreg.core.messages import Message, Text
from linreg.model.effects import build_case_frame
from linreg.model.model import Model
from linreg.model.prediction.cases import get_input_formats
from linreg.parsing.options import ReadOptions
from linreg.ui.dispatch import amend, dispatch
from linreg.ui.pages.data.read_options import render_sheet_select
from linreg.ui.pages.predict.batch_results import render_batch_results
from linreg.ui.state.actions import update_batch
from linreg.ui.state.batch_cases import add_missing_columns, read_case_file, to_frame, to_typed_rows
from linreg.ui.state.case_values import get_parsed_case
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import BatchCases, BlankTargetRows, CaseFile, CaseSource, TypedRows, Upload
from linreg.ui.widgets.buttons import render_button, render_uploader
from linreg.ui.widgets.controls import render_segmented_control, render_view_select
from linreg.ui.widgets.text import render_caption, render_warning


def render_batch_predictions(results: SessionResults) -> None:
    """Render the sources of cases, and their predictions by the model of `results`."""
    option_labels = _get_source_labels(results)
    source = results.state.batch.source
    if source is None or source not in option_labels:
        source = next(iter(option_labels))
    render_segmented_control(
        Message("Where are the cases?"),
        "cases source",
        source,
        option_labels,
        lambda new_source: dispatch(update_batch, source=new_source, predicted_cases=None),
    )
    try:
        if (cases := _render_case_source(results, source)) is None:
            amend(update_batch, predicted_cases=None)
        else:
            render_batch_results(results, cases)
    except LinregError:  # the cases are empty or invalid, so the report must not use the previous ones
        amend(update_batch, predicted_cases=None)
        raise


def _render_case_source(results: SessionResults, source: CaseSource) -> BatchCases | None:
    match source:
        case CaseSource.BLANK_TARGET:
            return BlankTargetRows(results.spec.target)
        case CaseSource.SHEET:
            return _render_other_sheet_select(results)
        case CaseSource.FILE:
            return _render_case_uploader(results)
        case CaseSource.TYPED:
            return _render_case_editor(results)


def _get_source_labels(results: SessionResults) -> dict[CaseSource, Message]:
    labels = {}
    if results.has_blank_rows(results.spec.target):
        labels[CaseSource.BLANK_TARGET] = Message("My rows with a blank target")
    if results.state.has_rows and len(results.dataset.data.layout.sheets) > 1:
        labels[CaseSource.SHEET] = Message("Another sheet of my workbook")
    return labels | {CaseSource.FILE: Message("A file"), CaseSource.TYPED: Message("Type or paste")}


def _build_case_file(model: Model, upload: Upload) -> CaseFile:
    return CaseFile(upload, frozendict(get_input_formats(model)))


def _store_case_file(upload: Upload | None) -> None:
    dispatch(update_batch, file=upload, predicted_cases=None)


def render_stored_uploader(
    label: Text, key: str, upload: Upload | None, on_change: Callable[[Upload | None], object]
) -> None:
    """Render an uploader with `label` and `key`, whose file `upload` is stored by `on_change`.

    An uploader forgets its file when it leaves the screen, so a button then removes the stored one.
    """
    render_uploader(label, key, lambda file: on_change(Upload(file.name, file.getvalue()) if file else None))
    with st.container():
        if upload and st.session_state.get(key) is None:
            remove_label = Message("Remove {name}", name=upload.name)
            render_button(
                remove_label,
                f"remove {key}",
                partial(on_change, None),
                icon=":material/close:",
                is_small=True,
            )


def _render_case_uploader(results: SessionResults) -> CaseFile | None:
    label = Message(
        "A file with the same input columns, in any order. If it has the target too, you will see how the "
        "predictions did."
    )
    upload = results.state.batch.file
    render_stored_uploader(label, f"cases file {results.state.generation}", upload, _store_case_file)
    if upload is None:
        return None
    case_file = _build_case_file(results.model, upload)
    render_file_choices(
        results, case_file, "cases", lambda new_upload: dispatch(update_batch, file=new_upload)
    )
    return case_file


def render_file_choices(
    results: SessionResults, case_file: CaseFile, key: str, on_change: Callable[[Upload], object]
) -> None:
    """Render the choices of how to read `case_file`: its sheet, and each ambiguity's alternatives.

    `results` has the cache, `key` prefixes the widget keys, and `on_change` receives the changed upload.
    """
    table = read_case_file(results, case_file)

    def apply_options(options: ReadOptions) -> None:
        on_change(replace(case_file.upload, options=options))

    if len(table.layout.sheets) > 1:
        render_sheet_select(f"{key} sheet", table.layout, apply_options, width=360)
    for note_index, note in enumerate(note for note in table.notes if note.ambiguous):
        render_warning(note.message)
        for choice_index, choice in enumerate(note.choices):
            render_button(
                choice.message,
                f"{key} choice {note_index} {choice_index}",
                partial(apply_options, choice.options),
            )


def _render_other_sheet_select(results: SessionResults) -> CaseFile | None:
    layout, upload = results.dataset.data.layout, results.state.upload
    sheets = [sheet for sheet in layout.sheets if sheet != layout.sheet]
    sheet = render_view_select(Message("Sheet"), "other sheet", sheets, default_index=len(sheets) - 1)
    if upload is None:
        return None
    return _build_case_file(results.model, replace(upload, options=ReadOptions(sheet=sheet)))


def _render_case_editor(results: SessionResults) -> TypedRows:
    state, inputs = results.state, results.model.inputs
    # Its description is part of its identity, so each language has its own editor.
    key = f"case editor {state.generation} {inputs} {get_language().tag}"
    initial_rows = state.batch.initial_rows
    # The editor has no `persist_state`. It loses its edits when it is unmounted, so it remounts with them.
    is_new_editor = key not in st.session_state
    if is_new_editor or initial_rows is None:
        if state.batch.typed_rows is None:
            initial_rows = to_typed_rows(_format_current_case(results))
        else:
            initial_rows = add_missing_columns(state.batch.typed_rows, inputs)
        amend(update_batch, initial_rows=initial_rows)
    # `column_order` hides the columns of removed inputs, so their cells stay aligned when rows are deleted.
    frame = st.data_editor(
        to_frame(initial_rows),
        column_order=inputs,
        num_rows="dynamic",
        hide_index=True,
        key=key,
        alt=str(Message("New cases to edit")),
    )
    limits.TABLE_CELLS.enforce(frame.size)
    store_rows = (
        dispatch if state.batch.typed_rows and not is_new_editor else amend
    )  # only an edit is undoable
    store_rows(update_batch, typed_rows=to_typed_rows(frame))
    render_caption(Message("Add rows at the bottom, or select a cell and paste from a spreadsheet."))
    return to_typed_rows(frame[list(inputs)])


def _format_current_case(results: SessionResults) -> pd.DataFrame:
    """The cells are text, so that a pasted value such as $1,200 is parsed as in the training file."""
    model = results.model
    row = build_case_frame(model, [get_parsed_case(results)])[list(model.inputs)]
    cells = row.map(lambda value: format_cell(value).removesuffix(".0" if isinstance(value, float) else ""))
    for name, column_format in get_input_formats(model).items():
        if column_format.kind == "number":  # with a decimal comma, 1.286 would be parsed as 1286
            cells[name] = cells[name].str.replace(".", column_format.decimal, regex=False)
    return cells
