"""Notes on the rows and columns that a fit excluded or filled."""

from collections import Counter
from collections.abc import Iterator

from linreg.core.formatting import format_list, format_row_list
from linreg.core.messages import Message, PluralMessage, Text
from linreg.design.filters import RowFilter
from linreg.design.transforms.arithmetic import Ratio
from linreg.design.transforms.missing import get_variable_label
from linreg.model.binary_target import describe_binary_target
from linreg.model.parameters import ModelParameters


def build_model_notes(model: ModelParameters) -> list[Text]:
    """Return the row count of `model`, notes on filters, filling and redundancy, and its cautions."""
    filter_counts = zip(model.spec.filters, model.encoder.filtered_counts, strict=True)
    return [
        _describe_row_usage(model),
        *(describe_filter_effect(row_filter, count) for row_filter, count in filter_counts),
        *filter(None, [describe_filling(model)]),
        *_describe_zero_denominators(model),
        *(column.message for column in model.redundant_columns),
        *describe_binary_target(model),
        *model.training.cautions,
    ]


def describe_filter_effect(row_filter: RowFilter, removed_count: int) -> Message:
    """Return the sentence that says that `row_filter` removes `removed_count` rows."""
    return PluralMessage(
        "Only rows where {condition} are kept, which removes {count:,} row.",
        "Only rows where {condition} are kept, which removes {count:,} rows.",
        count=removed_count,
        condition=row_filter.description,
    )


def describe_filling(model: ModelParameters) -> Message | None:
    """Return the note for a table of the coefficients of `model`, or None if it filled no training row."""
    counts: Counter[str] = Counter()
    for variable, fill in model.encoder.fills.items():
        counts |= Counter({get_variable_label(variable): fill.missing_count})
    if not counts:
        return None
    return Message(
        "Missing values were filled in {columns}: a missing number is replaced by the median and flagged in "
        "an extra column, and a missing category becomes the level Missing. This keeps every row, but can "
        "bias the coefficients of correlated inputs.",
        columns=format_list([name for name, _ in counts.most_common()], 5),
    )


def _describe_zero_denominators(model: ModelParameters) -> Iterator[Message]:
    for ratio in model.spec.variables:
        if isinstance(ratio, Ratio):
            fill = model.encoder.fills.get(ratio)
            if fill.missing_count if fill else model.training.missing_row_count:
                yield Message(
                    "{column} counts as a missing value wherever {denominator} is 0.",
                    column=ratio.label,
                    denominator=ratio.second,
                )


def _describe_row_usage(model: ModelParameters) -> Message:
    training, excluded_rows = model.training, model.spec.without_rows
    # A saved model may also list an excluded row among those with missing values.
    missing_rows = [row for row in training.missing_row_numbers if row not in excluded_rows]
    missing_count = training.missing_row_count - (len(training.missing_row_numbers) - len(missing_rows))
    zero_weight_count = training.rows_total - training.rows_used - missing_count - len(excluded_rows)
    zero_weight_count -= sum(model.encoder.filtered_counts)

    params: dict[str, object] = {"rows_used": training.row_count_text}
    if missing_count:
        params["missing"] = format_row_list(missing_rows, missing_count)
    if excluded_rows:
        params["excluded"] = format_row_list(excluded_rows)
    if not model.spec.weights or zero_weight_count <= 0:
        if missing_count and excluded_rows:
            return Message("{rows_used}; missing values in {missing}; {excluded} set aside.", **params)
        if missing_count:
            return Message("{rows_used}; missing values in {missing}.", **params)
        if excluded_rows:
            return Message("{rows_used}; {excluded} set aside.", **params)
        return Message("{rows_used}.", **params)

    params["count"] = zero_weight_count
    if missing_count and excluded_rows:
        return Message(
            "{rows_used}; missing values in {missing}; {excluded} set aside; {count:,} with a weight of 0.",
            **params,
        )
    if missing_count:
        return Message("{rows_used}; missing values in {missing}; {count:,} with a weight of 0.", **params)
    if excluded_rows:
        return Message("{rows_used}; {excluded} set aside; {count:,} with a weight of 0.", **params)
    return Message("{rows_used}; {count:,} with a weight of 0.", **params)
