"""Sentences and labels that explain one prediction, or one inverse prediction."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.formatting import (
    format_list,
    format_number,
    format_percent,
    format_with_unit,
)
from linreg.core.messages import Message, PluralMessage, Text, join_sentences
from linreg.design.transforms.date_part import PART_LEVELS, RecurringPart, format_part_level
from linreg.model.model import Model
from linreg.model.prediction.cases import format_input_value
from linreg.model.what_if.contributions import Waterfall
from linreg.model.what_if.solution_notes import format_solved_value, to_solved_number

_WATERFALL_DIGITS = 5
_MAX_FIXED_DIGITS = 15


@dataclass(frozen=True)
class WaterfallRow:
    """A row of a waterfall from `start` to `end`, which are equal for a total. `amount` is formatted."""

    label: Text
    start: float
    end: float
    amount: str
    is_total: bool = False


def format_case_value(model: Model, name: str, value: float | str) -> Text:
    """Format `value` of the input `name` of `model`: a level, a number, or a date in days."""
    if isinstance(value, str):
        return value or Message("missing")
    return format_input_value(model, name, value)


def describe_date_parts(model: Model, name: str, days: float | str) -> Text:
    """Return the recurring parts that `model` takes from `days`, the value of its date input `name`."""
    if isinstance(days, str):
        return ""
    parts = [t for t in model.spec.transforms if isinstance(t, RecurringPart) and t.column == name]
    levels = {t.label: PART_LEVELS[t.part][t.extract_part(np.array([days]))[0]] for t in parts}
    labels = [join_sentences([label, format_part_level(level)], " = ") for label, level in levels.items()]
    return join_sentences(labels, "; ")


def build_waterfall_rows(
    model: Model, waterfall: Waterfall, case: Mapping[str, float | str]
) -> list[WaterfallRow]:
    """Return the rows of `waterfall`, which `model` gives for `case`.

    Totals are rounded before they are subtracted, so that the amounts add up exactly as they are printed.
    """
    steps: list[tuple[Text, float]] = [
        (_label_step(model, step.inputs, case), step.end) for step in waterfall.steps
    ]
    if remainder := waterfall.remainder:
        steps.append((Message("All other inputs"), remainder.end))
    totals = [waterfall.start, waterfall.prediction, *(end for _, end in steps)]
    decimals = _choose_decimals(totals)
    if not math.isclose(waterfall.unadjusted, waterfall.prediction, abs_tol=10.0 ** -(decimals + 1)):
        is_floored = waterfall.prediction == 0
        label = Message("Raised to zero") if is_floored else Message("From median to average")
        steps.append((label, waterfall.prediction))
    elif steps:
        steps[-1] = (steps[-1][0], waterfall.prediction)

    is_fixed_point = decimals <= _MAX_FIXED_DIGITS and max(map(abs, totals)) < 10**_MAX_FIXED_DIGITS

    def format_total(value: float, sign: str = "") -> str:
        return f"{value:{sign}z,.{decimals}f}" if is_fixed_point else f"{value:{sign}z.4e}"

    total = round(waterfall.start, decimals)
    start_label = Message("Typical") if model.spec.is_target_transformed else Message("Average")
    rows = [WaterfallRow(start_label, total, total, format_total(total), is_total=True)]
    for step_label, end in steps:
        previous, total = total, round(end, decimals)
        rows.append(WaterfallRow(step_label, previous, total, format_total(total - previous, "+")))
    return [*rows, WaterfallRow(Message("This case"), total, total, format_total(total), is_total=True)]


def _choose_decimals(totals: list[float]) -> int:
    """Keep five digits of the prediction, which is second, and three of the spread of all `totals`."""
    start, prediction = map(abs, totals[:2])
    magnitudes = [(max(prediction, start / 10), _WATERFALL_DIGITS), (max(totals) - min(totals), 3)]
    needed = [digits - 1 - math.floor(math.log10(size)) for size, digits in magnitudes if 0 < size < math.inf]
    return max(min(max(needed), needed[0] + 6), 0) if needed else 0


def _label_step(model: Model, inputs: tuple[str, ...], case: Mapping[str, float | str]) -> Text:
    if len(inputs) > 1:
        return Message("{inputs} together", inputs=format_list(inputs))
    return Message(
        "{name} = {value}", name=inputs[0], value=format_case_value(model, inputs[0], case[inputs[0]])
    )


def describe_waterfall(model: Model, rows: list[WaterfallRow]) -> Text:
    """Summarise `rows`, the result of `build_waterfall_rows` for `model`."""
    first, *steps, last = rows
    params = {"start": first.amount, "end": last.amount, "target": model.spec.target}
    summary = (
        Message("The typical {target} is {start}, and the prediction for this case is {end}.", **params)
        if model.spec.is_target_transformed
        else Message("The average {target} is {start}, and the prediction for this case is {end}.", **params)
    )
    if not steps or steps[0].start == steps[0].end:
        return summary
    largest = Message(
        "The largest contribution is {amount}, from {step}.", amount=steps[0].amount, step=steps[0].label
    )
    return join_sentences([summary, largest])


def describe_comparables(model: Model, targets: pd.Series[float]) -> Message:
    """Summarise `targets`, the actual values of the target of `model` in the most similar rows."""
    low, high = (_format_target(model, value) for value in (targets.min(), targets.max()))
    params = {"count": len(targets), "target": model.spec.target, "low": low}
    if targets.min() == targets.max():
        return Message("In the {count} most similar rows, {target} was {low}.", **params)
    return Message("In the {count} most similar rows, {target} was {low} to {high}.", high=high, **params)


def _format_target(model: Model, value: float) -> Text:
    return format_with_unit(format_number(value, 6), model.get_unit(model.spec.target))


def format_solutions(model: Model, name: str, solutions: pd.DataFrame) -> pd.DataFrame:
    """Return the estimate, low and high in `solutions`, of the input `name` of `model`, as text."""

    def format_value(value: Any) -> str:
        return "" if pd.isna(value) else format_solved_value(model, name, to_solved_number(value))

    return solutions[["estimate", "low", "high"]].astype(object).map(format_value)


def describe_solutions(model: Model, name: str, target_value: float, solutions: pd.DataFrame) -> Message:
    """Return a heading with `solutions`: every value of the input `name` that gives `target_value`."""
    params = {"name": name, "target": model.spec.target, "value": _format_target(model, target_value)}
    estimates = [text for text in format_solutions(model, name, solutions)["estimate"] if text]
    if not estimates:
        return Message("No value of {name} gives {target} = {value}", **params)
    amounts = [format_with_unit(text, model.get_unit(name)) for text in estimates]
    return Message(
        "For {target} = {value}, the estimated {name} is {estimates}",
        estimates=format_list(amounts, len(amounts), style="or"),
        **params,
    )


def get_solution_range_label(level: float, replicates: int) -> Message:
    """Return the label of an inverse prediction's range at `level`, for the mean of `replicates` readings."""
    if replicates == 1:
        return Message("{level} interval for one new case", level=format_percent(level))
    return PluralMessage(
        "{level} interval for the mean of {count:,} reading",
        "{level} interval for the mean of {count:,} readings",
        count=replicates,
        level=format_percent(level),
    )


def get_range_heading(level: float) -> Message:
    """Return the heading of a column of ranges at `level`."""
    return Message("{level} interval", level=format_percent(level))


def format_range(low: str, high: str) -> Text:
    """Join the formatted bounds `low` and `high`. An empty bound is unlimited, unless both are empty."""
    return Message("{low} to {high}", low=low or "-∞", high=high or "∞") if low or high else ""


def describe_solution_ranges(
    model: Model, name: str, solutions: pd.DataFrame, level: float, replicates: int
) -> Text:
    """Describe the ranges in `solutions`, the values of the input `name` for one target value.

    `model`, `level` and `replicates` are those with which they were found.
    """
    texts = format_solutions(model, name, solutions)
    ranges = list(filter(None, dict.fromkeys(map(format_range, texts["low"], texts["high"], strict=True))))
    if not ranges:
        return ""
    if model.outcome.is_exact_fit:
        return Message("The fit is exact, so there is no interval.")
    summary = Message(
        "{label}: {ranges}.",
        label=get_solution_range_label(level, replicates),
        ranges=format_list(ranges, len(ranges), style="or"),
    )
    minimum, maximum = model.training.ranges[name]
    low, high = (solutions[bound].map(to_solved_number) for bound in ("low", "high"))
    if not ((low <= minimum) & (high >= maximum)).any():
        return summary
    note = Message(
        "That interval covers every value of {name} in the data ({seen}), so any of them is consistent with "
        "this {target}.",
        name=name,
        seen=format_range(*(format_solved_value(model, name, value) for value in (minimum, maximum))),
        target=model.spec.target,
    )
    return join_sentences([summary, note])


def describe_solution_counts(name: str, solutions: pd.DataFrame) -> Text:
    """Count the rows of `solutions` that have an estimate of the input `name`, and those with a note."""
    summary = PluralMessage(
        "{name} was found for {solved_count:,} of {count:,} value.",
        "{name} was found for {solved_count:,} of {count:,} values.",
        count=len(solutions),
        name=name,
        solved_count=int(solutions["estimate"].count()),
    )
    return join_sentences([summary, describe_note_count(solutions["note"])])


def describe_note_count(notes: pd.Series[str]) -> Message | None:
    """Count the `notes` that are not empty. Return None if all are."""
    count = int((notes != "").sum())
    return PluralMessage("{count:,} has a note.", "{count:,} have a note.", count=count) if count else None


def describe_replicate_mean(model: Model, replicates: int) -> Text:
    """Return how to average `replicates` readings, if the target of `model` is transformed."""
    if replicates == 1 or not model.spec.is_target_transformed:
        return ""
    return Message(
        "Average the readings as {label}, and convert that mean back to {target}.",
        label=model.spec.target_label,
        target=model.spec.target,
    )
