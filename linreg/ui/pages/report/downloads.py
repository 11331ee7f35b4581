"""The Report page's downloads: a report, a live workbook, a project file, and code."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.experiment.experiment import TrainingSettings
from linreg.io.table import Table
from linreg.model.prediction.cases import match_columns
from linreg.ui.components.clipboard import render_copyable_code
from linreg.ui.pages.report.write_up import build_pin_tables
from linreg.ui.sharing import render_save_project
from linreg.ui.state.batch_cases import load_cases
from linreg.ui.state.case_values import build_case_row, get_case_values
from linreg.ui.state.model_results import get_assessment
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import Upload
from linreg.ui.widgets.buttons import render_download_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.text import render_caption, render_label, render_section_header
lazy from linreg.export.excel.live_workbook import build_live_workbook
lazy from linreg.export.report import render_report
lazy from linreg.export.script import DataOrigin, generate_numpy_script, generate_script


def render_downloads(results: SessionResults) -> None:
    """Render the downloads for the model of `results`."""
    render_section_header(Message("Share the results"))
    model, experiment = results.model, results.experiment
    cases, cases_note = _select_report_cases(results)

    def build_report() -> str:
        # A project or a link can hold training settings that were chosen in an earlier session.
        has_trained = results.state.view.has_trained or experiment.settings != TrainingSettings()
        return render_report(
            model,
            results.dataset.data,
            settings=experiment.settings if has_trained and experiment.settings.alphas else None,
            cases=cases,
            level=experiment.level,
            average=experiment.average,
            pin_tables=build_pin_tables(results),
            assessment=get_assessment(results),
        )

    def build_workbook() -> bytes:
        return build_live_workbook(model, experiment.level, experiment.average, get_case_values(results))

    report_column, workbook_column, project_column = st.columns(3)
    with report_column:
        render_label(Message("For a reader"))
        render_download_button(
            Message("Report"),
            "download report",
            "report.html",
            build_report,
            is_primary=True,
            is_disabled=not results.state.has_rows,
        )
        render_caption(join_sentences([Message("One file that opens offline and prints well."), cases_note]))
    with workbook_column:
        render_label(Message("For a colleague with Excel"))
        render_download_button(Message("Live workbook"), "download workbook", "model.xlsx", build_workbook)
        render_caption(Message("Type new inputs, and its formulas give the prediction and its interval."))
    with project_column:
        render_save_project(results, "page")
    render_caption(Message("To save a chart from any page, point at it or tap it, and choose PNG or SVG."))
    render_lazy_expander(Message("Show the code"), "open code", partial(_render_code, results))


def _select_report_cases(results: SessionResults) -> tuple[Table | pd.DataFrame | None, Message]:
    """Return the cases last predicted on Predict, and their description. None means blank-target rows."""
    model = results.model
    if predicted_cases := results.state.batch.predicted_cases:
        rows = load_cases(results, predicted_cases)
        frame = rows.frame if isinstance(rows, Table) else rows
        if len(match_columns(model.inputs, frame)) == len(model.inputs):
            return rows, PluralMessage(
                "It predicts the {count:,} case under “Many cases” on the Predict page.",
                "It predicts the {count:,} cases under “Many cases” on the Predict page.",
                count=len(frame),
            )
    if not results.experiment.case and results.has_blank_rows(model.spec.target):
        return None, Message("It predicts your rows with a blank {target}.", target=model.spec.target)
    return build_case_row(model, get_case_values(results)), Message(
        "It predicts the case shown on the Predict page."
    )


def _render_code(results: SessionResults) -> None:
    model, upload = results.model, results.state.upload
    experiment = replace(results.experiment, case=tuple(get_case_values(results).items()))
    origin = _build_data_origin(upload, not results.dataset.is_in_memory) if upload else None
    script = generate_script(model, experiment, origin)
    render_copyable_code(script, Message("Copy the code"), "copy script", language="python")
    try:
        numpy_script = generate_numpy_script(model, experiment, results.selected_run.alpha, origin)
    except LinregError:  # there is no run to select
        return
    if numpy_script:
        render_label(Message("The descent from the Train page, in plain NumPy"))
        render_copyable_code(
            numpy_script, Message("Copy the NumPy code"), "copy numpy script", language="python"
        )


def _build_data_origin(upload: Upload, is_scanned: bool) -> DataOrigin:
    if not isinstance(upload.content, bytes):
        return DataOrigin(str(upload.content), upload.options, upload.target_name, is_scanned)
    pasted_text = upload.content.decode(errors="replace") if upload.is_pasted else None
    return DataOrigin(upload.name, upload.options, upload.target_name, is_scanned, pasted_text)
