"""The table of summary statistics for the columns of a dataset."""

from collections.abc import Sequence

import pandas as pd

from linreg.core.formatting import MISSING_VALUE_TEXT, format_cell, format_list
from linreg.core.messages import Message, PluralMessage, Text
from linreg.evaluation.column_summary import ColumnSummary, DateSummary, NumberSummary, TextSummary
from linreg.presentation.tables.cells import format_numbers, render_rows


def build_column_summary_table(summaries: Sequence[ColumnSummary]) -> pd.DataFrame:
    """Return a row for each of `summaries`."""
    headings = [
        Message("Column"),
        Message("Type"),
        Message("Missing"),
        Message("Mean"),
        Message("SD"),
        Message("Minimum"),
        Message("Maximum"),
    ]
    return render_rows(headings, map(_format_summary, summaries))


def _format_summary(summary: ColumnSummary) -> list[Text]:
    content: Message
    match summary:
        case TextSummary():
            content = PluralMessage(
                "{count:,} level: {levels}",
                "{count:,} levels: {levels}",
                count=summary.level_count,
                levels=format_list(summary.most_frequent_levels, total=summary.level_count),
            )
            statistics = [MISSING_VALUE_TEXT] * 4
        case DateSummary():
            content = Message("dates")
            statistics = [MISSING_VALUE_TEXT] * 2 + [
                format_cell(summary.minimum),
                format_cell(summary.maximum),
            ]
        case NumberSummary():
            content = Message("numbers")
            statistics = format_numbers([summary.mean, summary.sd, summary.minimum, summary.maximum], 6)
    return [summary.name, content, f"{summary.missing_count:,}", *statistics]
