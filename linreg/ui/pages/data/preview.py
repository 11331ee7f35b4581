"""The preview of the table: charts, rows, and a summary of its columns."""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.formatting import format_list, format_percent
from linreg.core.messages import ContextMessage, Message, PluralMessage, join_sentences
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.evaluation.column_summary import compute_column_summaries
from linreg.evaluation.samples import Sample, sample_columns
from linreg.evaluation.trend import TrendEvaluator, find_used_points
from linreg.model.model import Model
from linreg.presentation.charts.chart import Chart
from linreg.presentation.charts.trend import TrendPoints, build_trend_chart
from linreg.presentation.tables.columns import build_column_summary_table
from linreg.ui.pages.common import CHARTS_PER_PAGE, render_input_pager
from linreg.ui.pages.data.editor_rows import get_ranked_columns
from linreg.ui.pages.data.synthetic import render_true_coefficients
from linreg.ui.state.dataset import Dataset
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.containers import LazyTab, render_lazy_tabs
from linreg.ui.widgets.text import render_caption, render_chart, render_chart_grid, render_table

_MAX_CACHED_CHARTS = 3 * CHARTS_PER_PAGE
_MAX_PREVIEW_ROWS = 1000
_MAX_PREVIEW_CELLS = 100_000


def render_preview(results: SessionResults) -> None:
    """Render the tabs that preview the table of `results`."""
    tabs: list[LazyTab] = [
        (Message("Charts"), partial(_render_scatter_charts, results)),
        (ContextMessage("tab", "Rows"), partial(_render_rows, results.dataset)),
        (ContextMessage("tab", "Columns"), partial(_render_column_summaries, results)),
    ]
    if isinstance(config := results.experiment.data, SyntheticDataConfig):
        tabs.append(
            (Message("True and estimated coefficients"), partial(render_true_coefficients, results, config))
        )
        render_lazy_tabs("synthetic preview tabs", tabs)
    else:
        render_lazy_tabs("preview tabs", tabs)


def _render_scatter_charts(results: SessionResults) -> None:
    spec, source = results.experiment.spec, results.dataset.source
    names = [name for name in spec.inputs if name != spec.target and name in source.kinds]
    if not names or source.kinds[spec.target] != "number":
        return
    if is_ranked := len(names) > CHARTS_PER_PAGE:
        names = [name for name in get_ranked_columns(results) if name in names]
    model = None
    with suppress(LinregError):  # the summary above reports why there is no fit
        model = results.model
    samples = {name: _get_sample(results, name) for name in render_input_pager(names, "scatter page")}
    charts = {
        (name, spec.target): _build_chart(results, name, sample, model) for name, sample in samples.items()
    }
    if len(names) == 1:
        render_chart(*charts.values())
    else:
        render_chart_grid("scatter", charts)
    sentences = [
        Message("The inputs most closely related to {target} come first.", target=spec.target)
        if is_ranked
        else None,
        _describe_line(len(names) == 1, results.experiment.level) if model else None,
        _describe_missing_lines([name for name in samples if model and name not in model.fitted_inputs]),
        Message("Grey rows are left out.") if spec.filters or spec.without_rows else None,
        next(iter(samples.values())).caption,
    ]
    render_caption(join_sentences(sentences))


def _get_sample(results: SessionResults, name: str) -> Sample:
    """Each chart has its own sample, so that a change of inputs leaves the other charts' points unchanged."""
    spec, source = results.experiment.spec, results.dataset.source
    filtered = [row_filter.column for row_filter in spec.filters if row_filter.column in source.kinds]
    columns = tuple(dict.fromkeys([name, spec.target, *filtered]))
    return results.get_data_result(
        "column sample", partial(sample_columns, source, columns), columns, max_entries=_MAX_CACHED_CHARTS
    )


def _build_chart(results: SessionResults, name: str, sample: Sample, model: Model | None) -> Chart:
    spec, source, level = results.experiment.spec, results.dataset.source, results.experiment.level

    def get_points(fitted_spec: ModelSpec | None) -> TrendPoints:
        def create_points() -> TrendPoints:
            is_used = np.ones(len(sample.values), dtype=bool)
            if fitted_spec:
                is_used = find_used_points(sample, fitted_spec)
            return TrendPoints.create(sample.values[[name, spec.target]], is_used)

        exclusions = (fitted_spec.filters, fitted_spec.without_rows) if fitted_spec else None
        return results.get_data_result(
            "trend points", create_points, name, spec.target, exclusions, max_entries=_MAX_CACHED_CHARTS
        )

    if model is None or name not in model.fitted_inputs:
        return build_trend_chart(get_points(None), None, None)

    def build_fitted_chart() -> Chart:
        evaluator = results.get_spec_result("trend evaluator", partial(TrendEvaluator.create, model, source))
        line = evaluator.compute_line(name, sample.values[name], level)
        return build_trend_chart(get_points(model.spec), line, model)

    return results.get_rendered_result(
        "trend chart", build_fitted_chart, name, level, max_entries=_MAX_CACHED_CHARTS
    )


def _describe_line(has_one_input: bool, level: float) -> Message:
    if has_one_input:
        return Message(
            "The line is the prediction, and the band is the {level} prediction interval.",
            level=format_percent(level),
        )
    return Message(
        "Each line is the model's prediction with the other inputs held fixed, so it can differ from the "
        "slope of the points."
    )


def _describe_missing_lines(names: list[str]) -> Message | None:
    note = PluralMessage(
        "{inputs} has no line: it is constant, or follows exactly from other inputs.",
        "{inputs} have no lines: each is constant, or follows exactly from other inputs.",
        count=len(names),
        inputs=format_list(names),
    )
    return note if names else None


def _render_rows(dataset: Dataset) -> None:
    table = dataset.table
    row_count = min(_MAX_PREVIEW_ROWS, _MAX_PREVIEW_CELLS // table.frame.shape[1])
    index = pd.Index(table.row_numbers[:row_count], name=str(Message("Row in the file")))
    rows = table.frame.head(row_count).set_axis(index)
    # A categorical column would send all of its levels to the browser, however few rows are shown.
    st.dataframe(
        rows.astype(dict.fromkeys(rows.select_dtypes("category").columns, "str")),
        alt=str(Message("The first rows of the table")),
    )
    if dataset.source.row_count > row_count:
        render_caption(Message("These are the first {count:,} rows.", count=row_count))


def _render_column_summaries(results: SessionResults) -> None:
    dataset = results.dataset
    summaries = results.get_data_result(
        "column summaries", lambda: compute_column_summaries(dataset.table.frame, dataset.source.kinds)
    )
    render_table(build_column_summary_table(summaries), Message("A summary of each column"))
    if not dataset.is_in_memory:
        render_caption(
            Message(
                "This summary covers the first {count:,} rows. The model uses the whole file.",
                count=dataset.table.row_count,
            )
        )
