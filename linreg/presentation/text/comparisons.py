"""The changes for which an input's effect is reported, and the statement for each kind of change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from linreg.core.formatting import format_number, format_rounded, format_with_unit
from linreg.core.messages import Message, Text
from linreg.design.transforms.arithmetic import BinaryTransform, Ratio
from linreg.design.transforms.base import Transform
from linreg.design.transforms.date_part import PART_LEVELS, RecurringPart, Year, format_part_level
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.model.effects import Case, compute_typical_outputs, compute_typical_values, round_input_value
from linreg.model.factors import split_transforms
from linreg.model.model import Model
from linreg.model.prediction.cases import format_input_value

_MAX_COMPARED_LEVELS = 10
_DAYS_PER_YEAR = 365.25

type ComparisonKind = Literal[
    "levels", "values", "binary", "unit", "increment", "ratio", "year", "day", "hour"
]


@dataclass(frozen=True)
class Comparison:
    """A change of some inputs from `start` to `end`. `texts` are the two values, or else the increment."""

    kind: ComparisonKind
    start: Case
    end: Case
    texts: tuple[Text, ...] = ()


@dataclass(frozen=True)
class Variable:
    """An input, a part of a date or a ratio, whose `transforms` vary together in each of `comparisons`."""

    label: str
    transforms: Sequence[Transform]
    comparisons: Sequence[Comparison]
    has_omitted_levels: bool = False


def list_variables(model: Model, name: str) -> list[Variable]:
    """Return the variables that summarise the effect of the input `name` in `model`."""
    columns = [column for column in model.columns if not column.is_missing_indicator]
    transforms = dict.fromkeys(
        transform for column in columns for transform in column.transforms if name in transform.input_columns
    )
    return [
        variable
        for part in split_transforms(list(transforms))
        for variable in _build_variables(model, name, part)
    ]


def find_level_dates(model: Model, part: RecurringPart) -> dict[str, float]:
    """Return a date, in days since the epoch, for each level of `part` that `model` was fitted on."""
    dates = np.arange(366.0) * (1 + 1 / 24)  # has every hour, weekday and month
    dates_by_index = dict(zip(part.extract_part(dates).tolist(), dates.tolist(), strict=True))
    levels = map(str, model.encoder.get_state(part))
    return {level: dates_by_index[PART_LEVELS[part.part].index(level)] for level in levels}


def _build_variables(model: Model, name: str, transforms: Sequence[Transform]) -> list[Variable]:
    if isinstance(part := transforms[0], RecurringPart):
        dates = [(format_part_level(level), days) for level, days in find_level_dates(model, part).items()]
        return [_compare_levels(part.label, name, transforms, dates)]
    if levels := model.encoder.levels.get(name):
        return [_compare_levels(name, name, transforms, [(level, level) for level in levels])]
    # The model records the typical values of a ratio, but not those of its operands.
    combinations = [
        _compare_combinations(model, root, [item for item in transforms if item.root == root])
        for root in dict.fromkeys(item.root for item in transforms)
    ]
    if all(combinations):
        return [variable for variable in combinations if variable]
    sole_transform = transforms[0] if _is_linear(model, transforms) else None
    return [Variable(name, transforms, _compare_numbers(model, name, sole_transform))]


def _is_linear(model: Model, transforms: Sequence[Transform]) -> bool:
    """Return whether `transforms` is one transform with one output, which `model` raises to no power."""
    first, *others = transforms
    factors = [factor for index in model.kept_indices for factor in model.encoder.get_working_factors(index)]
    has_power = any(factor.basis.transform == first and factor.exponent > 1 for factor in factors)
    return not others and first == first.root and not has_power


def _compare_levels(
    label: str, name: str, transforms: Sequence[Transform], values: Sequence[tuple[Text, float | str]]
) -> Variable:
    (baseline, start), *others = values
    comparisons = [
        Comparison("levels", {name: start}, {name: end}, (baseline, level))
        for level, end in others[:_MAX_COMPARED_LEVELS]
    ]
    return Variable(label, transforms, comparisons, len(others) > _MAX_COMPARED_LEVELS)


def _compare_combinations(model: Model, root: Transform, transforms: Sequence[Transform]) -> Variable | None:
    if not isinstance(root, BinaryTransform) or (values := compute_typical_outputs(model, root)) is None:
        return None
    low, middle, high = values.tolist()

    def build_case(value: float) -> Case:
        return {root.first: value, root.second: float(isinstance(root, Ratio))}

    if _is_linear(model, transforms):
        increment = 1.0 if 1 <= high - low < 1000 else _round_to_power_of_ten((high - low) / 2)
        comparisons = [_compare_increment(build_case(middle), build_case(middle + increment), increment, "")]
    else:
        points = [float(f"{value:.3g}") for value in (low, middle, high)]
        comparisons = [
            Comparison(
                "values", build_case(start), build_case(end), (format_rounded(start), format_rounded(end))
            )
            for start, end in pairwise(points)
        ]
    return Variable(root.label, transforms, comparisons)


def _compare_numbers(model: Model, name: str, sole_transform: Transform | None) -> list[Comparison]:
    low, middle, high = compute_typical_values(model, name)
    minimum, maximum = model.training.ranges[name]
    if isinstance(sole_transform, Log):
        return [Comparison("ratio", {name: middle}, {name: 1.1 * middle})]
    if isinstance(sole_transform, Year):
        return [Comparison("year", {name: 0.0}, {name: _DAYS_PER_YEAR})]
    if isinstance(sole_transform, Identity) and name in model.encoder.date_columns:
        return [_compare_dates(name, middle, maximum - minimum)]
    if isinstance(sole_transform, Identity):
        return [_compare_linear(model, name, middle, (high - low) / 2)]
    points = list(dict.fromkeys(round_input_value(model, name, value) for value in (low, middle, high)))
    if len(points) < 3:
        points = [minimum, (minimum + maximum) / 2, maximum]
    texts = {point: format_input_value(model, name, point) for point in points}
    return [
        Comparison("values", {name: start}, {name: end}, (texts[start], texts[end]))
        for start, end in pairwise(points)
    ]


def _compare_dates(name: str, start: float, range_days: float) -> Comparison:
    if range_days > 700:
        return Comparison("year", {name: start}, {name: start + _DAYS_PER_YEAR})
    if range_days > 2:
        return Comparison("day", {name: start}, {name: start + 1})
    return Comparison("hour", {name: start}, {name: start + 1 / 24})


def _compare_linear(model: Model, name: str, mean: float, sd: float) -> Comparison:
    minimum, maximum = model.training.ranges[name]
    index = next((i for i, column in enumerate(model.columns) if column.input_columns == (name,)), None)
    if (minimum, maximum) == (0, 1) and index is not None:
        variance = model.training.standard_deviations[index] ** 2 * (1 - 1 / model.training.rows_used)
        if math.isclose(variance, mean * (1 - mean)):  # holds only if every value is 0 or 1
            return Comparison("binary", {name: 0.0}, {name: 1.0})
    # An increment of 1 is the easiest to verify, unless it exceeds the range or is negligible within it.
    is_negligible = sd > 10 and index is not None and abs(model.estimates.working[index]) < 0.01
    has_unit_increment = 1 <= maximum - minimum < 10_000 and not is_negligible
    increment = 1.0 if has_unit_increment else _round_to_power_of_ten(sd)
    return _compare_increment({name: mean}, {name: mean + increment}, increment, model.get_unit(name))


def _round_to_power_of_ten(value: float) -> float:
    return float(10.0 ** math.floor(math.log10(value or 1)))


def _compare_increment(start: Case, end: Case, increment: float, unit: str) -> Comparison:
    text = format_with_unit(format_number(increment), unit, is_difference=True)
    return Comparison("unit" if increment == 1 and not unit else "increment", start, end, (text,))


def describe_comparison(
    comparison: Comparison, name: str, outcome: Message, *, is_sentence_start: bool
) -> Message:
    """Return an independent clause, without a full stop, that associates `comparison` with `outcome`.

    Args:
        comparison: The change in a variable.
        name: The variable's label.
        outcome: The difference in the target, as a noun phrase.
        is_sentence_start: Selects the capitalised template. A column name is never capitalised.
    """
    params: dict[str, object] = {"name": name, "outcome": outcome}
    match comparison.kind:
        case "levels":
            params["baseline"], params["level"] = comparison.texts
            return Message(
                "{name} = {level}, compared with {baseline}, is associated with {outcome}", **params
            )
        case "values":
            params["start"], params["end"] = comparison.texts
            return Message("{name} = {end}, compared with {start}, is associated with {outcome}", **params)
        case "binary":
            return Message("{name} = 1 (yes), compared with 0 (no), is associated with {outcome}", **params)
        case "unit":
            if is_sentence_start:
                return Message("Each extra unit of {name} is associated with {outcome}", **params)
            return Message("each extra unit of {name} is associated with {outcome}", **params)
        case "increment":
            (params["increment"],) = comparison.texts
            if is_sentence_start:
                return Message("Each extra {increment} of {name} is associated with {outcome}", **params)
            return Message("each extra {increment} of {name} is associated with {outcome}", **params)
        case "ratio":
            if is_sentence_start:
                return Message("Each 10% increase in {name} is associated with {outcome}", **params)
            return Message("each 10% increase in {name} is associated with {outcome}", **params)
        case "year":
            if is_sentence_start:
                return Message("Each year later in {name} is associated with {outcome}", **params)
            return Message("each year later in {name} is associated with {outcome}", **params)
        case "day":
            if is_sentence_start:
                return Message("Each day later in {name} is associated with {outcome}", **params)
            return Message("each day later in {name} is associated with {outcome}", **params)
        case "hour":
            if is_sentence_start:
                return Message("Each hour later in {name} is associated with {outcome}", **params)
            return Message("each hour later in {name} is associated with {outcome}", **params)
