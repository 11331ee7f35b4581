"""Selection of the cases to predict, and tables of their predictions as text."""

import math
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import pandas as pd

from linreg.core.formatting import format_amount, format_percent
from linreg.core.messages import Message
from linreg.io.table import Table
from linreg.model.effects import Case, build_typical_case
from linreg.model.model import Model
from linreg.model.prediction.cases import match_columns, select_rows_without_target
from linreg.presentation.text.model import get_prediction_label
from linreg.sources.conversion import normalise_data
from linreg.sources.factory import Data
lazy from linreg.export.tables.writers import append_predictions

MAX_SHOWN_ROWS = 200
# The displayed heading of each numeric column of `Model.predict`.
VALUE_HEADINGS = frozendict(prediction=Message("Prediction"), low=Message("Low"), high=Message("High"))
NOTE_HEADING = Message("Note")

# In characters. Wider inputs would push the prediction off a printed page.
_MIN_COLUMN_WIDTH = 8
_MAX_INPUTS_WIDTH = 55


def select_blank_target_rows(model: Model, data: Data) -> pd.DataFrame:
    """Return the rows of `data` that lack the target of `model`, or no rows if `data` is not in memory."""
    data = normalise_data(data)
    if isinstance(data, Table):
        return select_rows_without_target(data, model.spec.target)
    if isinstance(data, pd.DataFrame):
        target_index = match_columns([model.spec.target], data)[model.spec.target]
        return data[data.iloc[:, target_index].isna()]
    return pd.DataFrame()


def complete_case(model: Model, values: Case) -> dict[str, float | str]:
    """Return the typical case of `model`, overridden by those of `values` that are valid."""
    case, domains = build_typical_case(model), model.spec.domains
    for name, value in values.items():
        if name in model.encoder.levels:
            is_valid = value in model.encoder.levels[name]
        else:
            is_valid = (
                not isinstance(value, str)
                and math.isfinite(value)
                and not (name in domains and domains[name].excludes(value))
            )
        if name in case and is_valid:
            case[name] = value
    return case


def describe_predictions(model: Model, level: float, average: bool) -> Message:
    """Return the caption of a table of `model.predict(cases, level, average)`."""
    params = {"label": get_prediction_label(model, average), "level": format_percent(level)}
    if average:
        return Message(
            "{label}, with the {level} confidence interval for the average of such cases.", **params
        )
    return Message("{label}, with the {level} prediction interval for one new case.", **params)


def is_within_page_width(model: Model, rows: pd.DataFrame) -> bool:
    """Return whether a printed table can have a column for every input of `model` in `rows`."""
    input_indices = _match_inputs(model, rows)
    return _count_fitting_columns(input_indices) == len(input_indices)


def format_inputs(model: Model, rows: pd.DataFrame) -> list[dict[str, str]]:
    """Return, for each of `rows`, the value of every input of `model` as text."""
    columns = {name: format_column(rows.iloc[:, index]) for name, index in _match_inputs(model, rows).items()}
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def build_prediction_table(
    model: Model,
    rows: pd.DataFrame,
    predictions: pd.DataFrame,
    *,
    include_inputs: bool = True,
    include_row_numbers: bool = True,
) -> pd.DataFrame:
    """Return a table of text with the identifier, inputs, actual value and prediction of each case.

    Args:
        model: The model that made the predictions.
        rows: The cases.
        predictions: The result of `model.predict` for `rows`.
        include_inputs: Whether to show as many inputs as fit on a line.
        include_row_numbers: Whether the index of `rows` holds row numbers, to show as the first column.
    """
    input_indices = _match_inputs(model, rows) if include_inputs else {}
    # A first column of text is probably a name or an ID.
    has_identifier = len(rows.columns) > 0 and rows.dtypes.iloc[0].kind == "O"
    shown_indices = [
        *([0] if has_identifier else []),
        *list(input_indices.values())[: max(_count_fitting_columns(input_indices), 1)],
        *match_columns([model.spec.target], rows).values(),
    ]
    shown_rows = rows.iloc[:, list(dict.fromkeys(shown_indices))].reset_index(drop=True)
    columns = [format_column(column) for _, column in shown_rows.items()]
    if include_row_numbers:
        columns.insert(0, _format_labels(pd.Series(rows.index, name=str(Message("Row")))))
    if not columns:
        columns.append(_format_labels(pd.Series(range(1, len(rows) + 1), name=str(Message("Case")))))
    results = {str(heading): predictions[name].map(format_amount) for name, heading in VALUE_HEADINGS.items()}
    if (predictions["note"] != "").any():
        results[str(NOTE_HEADING)] = predictions["note"]
    return append_predictions(pd.concat(columns, axis=1), pd.DataFrame(results))


def _match_inputs(model: Model, rows: pd.DataFrame) -> dict[str, int]:
    """Return the column indices of the inputs, and of the weight, on which a case's range depends."""
    return match_columns([*model.inputs, *filter(None, [model.spec.weights])], rows)


def _count_fitting_columns(names: Iterable[str]) -> int:
    cumulative_widths = accumulate(max([_MIN_COLUMN_WIDTH, *map(len, name.split())]) for name in names)
    return sum(width <= _MAX_INPUTS_WIDTH for width in cumulative_widths)


def _format_labels(column: pd.Series[Any]) -> pd.Series[str]:
    return column.astype("str").str.removesuffix(" 00:00:00").fillna("")


def format_column(column: pd.Series[Any]) -> pd.Series[str]:
    """Return each cell of `column` as text, which is empty for a missing value."""
    if column.dtype.kind not in "fiu":
        return _format_labels(column)
    separator = "," if (column.abs() >= 10_000).any() else ""  # a year has no thousands separator
    return column.map(lambda value: "" if pd.isna(value) else f"{value:{separator}.12g}")
