"""Plain-text and HTML representations of a model and a sweep, for terminals and notebooks."""

import base64
import html

import pandas as pd

from linreg.core.formatting import measure_width
from linreg.core.messages import Text, join_sentences
from linreg.model.model import Model
from linreg.presentation.tables.cells import is_text_column
from linreg.presentation.tables.model import build_coefficient_table, build_metric_table
from linreg.presentation.text.equation import format_equation
from linreg.presentation.text.model import build_fit_notes
from linreg.solvers.sweep import SweepResult
lazy from linreg.evaluation.search.result import SearchResult
lazy from linreg.presentation.charts.chart import Chart
lazy from linreg.presentation.charts.coefficients import build_coefficient_chart
lazy from linreg.presentation.charts.costs import build_cost_chart
lazy from linreg.presentation.charts.search import build_search_chart
lazy from linreg.presentation.charts.svg import DEFAULT_WIDTH, RENDER_FAILURE_MESSAGE, render_svgs
lazy from linreg.presentation.tables.sweep import build_sweep_table
lazy from linreg.presentation.text.search import list_search_lines
lazy from linreg.presentation.text.sweep import describe_stability_limit, describe_sweep

type _Block = Text | pd.DataFrame


def format_model_text(model: Model) -> str:
    """Return the equation, notes and tables of `model` as plain text."""
    return _format_text_blocks(_build_model_blocks(model))


def format_sweep_text(sweep: SweepResult) -> str:
    """Return the verdict and table of `sweep` as plain text."""
    return _format_text_blocks(_build_sweep_blocks(sweep))


def format_model_html(model: Model) -> str:
    """Return the equation, notes, tables and coefficient chart of `model` as HTML."""
    return _format_html_blocks(_build_model_blocks(model), build_coefficient_chart(model))


def format_sweep_html(sweep: SweepResult) -> str:
    """Return the verdict, table and cost chart of `sweep` as HTML."""
    return _format_html_blocks(_build_sweep_blocks(sweep), build_cost_chart(sweep))


def format_search_text(result: SearchResult) -> str:
    """Return the outcome and the steps of `result` as plain text."""
    return _format_text_blocks([join_sentences(list_search_lines(result), "\n")])


def format_search_html(result: SearchResult) -> str:
    """Return the outcome, the steps and the error chart of `result` as HTML."""
    return _format_html_blocks([join_sentences(list_search_lines(result), "\n")], build_search_chart(result))


def format_text_table(table: pd.DataFrame) -> str:
    """Format `table` for a monospaced font, with numeric columns right-aligned and text left-aligned."""
    columns = [
        _align_column([" ".join(str(cell).split()) for cell in [heading, *cells]])
        for heading, cells in table.astype(str).items()
    ]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _align_column(cells: list[str]) -> list[str]:
    """Pad `cells`, of which the first is the heading, to equal display width."""
    widths = [measure_width(cell) for cell in cells]
    column_width, is_left_aligned = max(widths), is_text_column(cells[1:])
    paddings = [" " * (column_width - width) for width in widths]
    return [
        cell + padding if is_left_aligned else padding + cell
        for cell, padding in zip(cells, paddings, strict=True)
    ]


def _build_model_blocks(model: Model) -> list[_Block]:
    return [
        format_equation(model),
        join_sentences([*model.note_messages, *build_fit_notes(model)], "\n"),
        build_coefficient_table(model),
        build_metric_table(model, model.metrics()),
    ]


def _build_sweep_blocks(sweep: SweepResult) -> list[_Block]:
    return [describe_sweep(sweep), build_sweep_table(sweep), describe_stability_limit(sweep)]


def _format_text_blocks(blocks: list[_Block]) -> str:
    return "\n\n".join(
        format_text_table(block) if isinstance(block, pd.DataFrame) else str(block) for block in blocks
    )


def _format_html_blocks(blocks: list[_Block], chart: Chart) -> str:
    elements = [
        block.to_html(index=False, border=0)
        if isinstance(block, pd.DataFrame)
        else f'<p style="white-space: pre-line">{html.escape(str(block))}</p>'
        for block in blocks
    ]
    if svg := render_svgs({chart: DEFAULT_WIDTH}).get(chart):
        image_url = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
        elements.append(f'<img alt="{html.escape(chart.description)}" src="{image_url}">')
    else:
        elements.append(f"<p>{html.escape(str(RENDER_FAILURE_MESSAGE))}</p>")
    # These classes stop a notebook from typesetting a $ in a column name as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(elements)}</div>'
