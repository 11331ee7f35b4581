"""The values that the report template lays out. An empty text or None is omitted from the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from linreg.core.formatting import measure_width
from linreg.core.messages import Text
from linreg.presentation.charts.chart import Chart
from linreg.presentation.charts.svg import DEFAULT_WIDTH
from linreg.presentation.tables.cells import is_text_column
from linreg.presentation.tables.document import DocumentTable

_HALF_WIDTH = 330
_MAX_UNBROKEN_CHARACTERS = 30
_MAX_INLINE_COEFFICIENTS = 30
_MAX_SHORT_TABLE_ROWS = 14
_MAX_NARROW_TABLE_COLUMNS = 9


@dataclass(frozen=True)
class ColumnView:
    """A table column. Text is left-aligned, and a long column may wrap inside a word."""

    heading: str
    is_text: bool
    is_long: bool


@dataclass(frozen=True)
class RowView:
    """A table row, with the note and the input values that are shown on lines below it."""

    cells: Sequence[object]
    note: str
    input_values: Mapping[str, str]


@dataclass(frozen=True)
class TableView:
    """A table. A short one has no page break inside it, and a wide one has a smaller font."""

    columns: Sequence[ColumnView]
    rows: Sequence[RowView]
    is_short: bool
    is_wide: bool


@dataclass(frozen=True)
class SummaryView:
    """The title and the verdict."""

    title: Text
    subtitle: Text
    verdict: Text
    verdict_method: Text
    notes: Sequence[Text]


@dataclass(frozen=True)
class PredictionsView:
    """The predictions. `full_table` is None if `first_page_table` holds every case."""

    headline: Text
    description: Text
    first_page_table: TableView
    first_page_caption: Text | None
    full_table: TableView | None
    full_caption: Text | None


@dataclass(frozen=True)
class ImportanceView:
    """The ranking of the inputs, and the plot and the sentence for each of the most important."""

    headline: Text
    ranking_chart: Chart
    ranking_method: Text
    effects: Mapping[Chart, Text]
    effect_conventions: Text


@dataclass(frozen=True)
class ModelView:
    """The effects that have no plot, the equation, the coefficients and the metrics."""

    other_effects: Sequence[Text]
    equation: Text
    equation_notes: Sequence[Text]
    coefficient_table: TableView
    coefficient_notes: Sequence[Text]
    term_table: TableView | None
    metric_table: TableView
    penalty_charts: Sequence[Chart]


@dataclass(frozen=True)
class FindingView:
    """One finding of the diagnostic checks."""

    title: Text
    message: Text
    fixes: Text | None = None
    chart: Chart | None = None


@dataclass(frozen=True)
class ChecksView:
    """The most severe warnings, all other findings, and the standard diagnostic charts."""

    unhandled_titles: Sequence[Text]  # of the warnings that the stated figures do not allow for
    warnings: Sequence[FindingView]
    other_findings: Sequence[FindingView]
    charts: Sequence[Chart]


@dataclass(frozen=True)
class SolversView:
    """The learning-rate sweep and the comparison of all solvers."""

    sweep_headline: Text
    sweep_description: Text
    penalty_note: Text | None
    cost_chart: Chart
    sweep_table: TableView
    agreement: Text
    solver_table: TableView
    solver_notes: Sequence[Text]
    coefficient_table: TableView


@dataclass(frozen=True)
class ReceiptView:
    """The size of the training table, and the notes on reading and fitting it."""

    headline: Text
    notes: Sequence[Text]


@dataclass(frozen=True)
class ReportView:
    """The whole report. `solvers` is None if no descent was used, or for the reason in `solver_error`."""

    summary: SummaryView
    predictions: PredictionsView
    predicted_chart: Chart
    sample_caption: Text
    importance: ImportanceView
    model: ModelView
    pin_tables: Sequence[DocumentTable]
    checks: ChecksView
    solvers: SolversView | None
    solver_error: Text | None
    receipt: ReceiptView
    method: Text

    @property
    def has_appendix(self) -> bool:
        """Whether the coefficients are so many that they follow everything else."""
        row_counts = [
            len(self.model.coefficient_table.rows),
            *(table.row_count // 2 for table in self.pin_tables),
        ]
        return max(row_counts) > _MAX_INLINE_COEFFICIENTS

    @property
    def chart_widths(self) -> dict[Chart, int]:
        """Every chart, with its width in pixels."""
        full_width_charts = [
            self.predicted_chart,
            self.importance.ranking_chart,
            self.solvers.cost_chart if self.solvers else None,
            *(warning.chart for warning in self.checks.warnings),
        ]
        half_width_charts = [*self.importance.effects, *self.model.penalty_charts, *self.checks.charts]
        return dict.fromkeys(filter(None, full_width_charts), DEFAULT_WIDTH) | dict.fromkeys(
            half_width_charts, _HALF_WIDTH
        )


def build_table_view(
    frame: pd.DataFrame, notes: Sequence[str] = (), input_values: Sequence[Mapping[str, str]] = ()
) -> TableView:
    """Return the view of a `frame` of text. `notes` and `input_values` are empty or have an item per row."""
    columns = [
        ColumnView(
            heading=str(name),
            is_text=is_text_column(cells),
            is_long=max(measure_width(text) for text in [name, *cells]) > _MAX_UNBROKEN_CHARACTERS,
        )
        for name, cells in frame.items()
    ]
    rows = [
        RowView(cells, notes[index] if notes else "", input_values[index] if input_values else {})
        for index, cells in enumerate(frame.to_numpy().tolist())
    ]
    return TableView(
        columns,
        rows,
        is_short=len(rows) <= _MAX_SHORT_TABLE_ROWS and not input_values,
        is_wide=len(columns) > _MAX_NARROW_TABLE_COLUMNS,
    )
