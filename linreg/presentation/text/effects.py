"""Sentences on the association between each input and the target, in the user's units. None claims cause."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from linreg.core.formatting import format_number, format_percent, format_rounded, format_with_unit
from linreg.core.messages import Message, Text, join_sentences
from linreg.design.columns import DesignColumn
from linreg.design.transforms.date_part import RecurringPart
from linreg.model.effects import (
    Case,
    Difference,
    build_typical_case,
    compute_contrasts,
    compute_differences,
    compute_typical_values,
    round_input_value,
)
from linreg.model.model import Model
from linreg.model.prediction.cases import format_input_value
from linreg.presentation.text.comparisons import (
    Variable,
    describe_comparison,
    find_level_dates,
    list_variables,
)

_MAX_CONDITION_INPUTS, _MAX_CONDITION_LEVELS = 2, 6
_MAX_EXPONENT = 200  # prevents overflow in `expm1`


class _Condition(NamedTuple):
    """The values at which other inputs are held. `label` is None if the input has no interaction."""

    label: Message | None
    fixed_values: Case


def describe_effect_conventions(model: Model, level: float = 0.95) -> Text:
    """Explain how to read the sentences that `describe_effects` returns for `model` and `level`."""
    has_intervals = model.has_inference and not model.outcome.is_exact_fit
    interval_note = Message(
        "The {level} confidence intervals are in parentheses.", level=format_percent(level)
    )
    return join_sentences(
        [
            Message("Each sentence compares cases that are alike in the other inputs."),
            Message("Amounts are for a case near the average {target}.", target=model.spec.target)
            if model.spec.is_target_transformed and not model.spec.target_transform.is_multiplicative
            else None,
            interval_note if has_intervals else None,
            Message("These are associations: they do not show what changing an input would do."),
        ]
    )


def describe_effects(model: Model, level: float = 0.95) -> dict[str, Text]:
    """Return a description of each fitted input of `model`, with intervals at confidence `level`."""
    typical_case, p_values = build_typical_case(model), model.term_tests()["p"]
    descriptions: dict[str, Text] = {}
    for name in model.fitted_inputs:
        sentences = []
        for variable in list_variables(model, name):
            columns = [item for item in model.columns if set(item.transforms) & set(variable.transforms)]
            is_insignificant = all(p_values[column.term] > 1 - level for column in columns)
            sentences += [
                _describe_effect(model, variable, {**typical_case, **values}, label, level, is_insignificant)
                for label, values in _build_conditions(model, variable, columns)
            ]
            if variable.has_omitted_levels:
                sentences.append(Message("The other levels are in the table."))
        fallback = Message("{name} counts only through whether it is missing.", name=name)
        descriptions[name] = join_sentences(sentences or [fallback])
    return descriptions


def _build_conditions(model: Model, variable: Variable, columns: Sequence[DesignColumn]) -> list[_Condition]:
    """Return a condition for a few values of the inputs that multiply `variable` in its `columns`."""
    partners = dict.fromkeys(
        (name, transform if isinstance(transform, RecurringPart) else None)
        for column in columns
        for transform in column.transforms
        if transform not in variable.transforms
        for name in transform.input_columns
    )
    conditions = []
    for name, part in list(partners)[:_MAX_CONDITION_INPUTS]:
        if part:
            texts = {date: text for text, date in find_level_dates(model, part).items()}
            values: Mapping[Any, str] = dict(list(texts.items())[:_MAX_CONDITION_LEVELS])
        else:
            values = _select_condition_values(model, name)
        for value, text in values.items():
            params = {"name": part.label if part else name, "value": text}
            label = (
                Message("Where {name} is {value} and the other inputs are typical", **params)
                if len(partners) > 1
                else Message("Where {name} is {value}", **params)
            )
            conditions.append(_Condition(label, {name: value}))
    return conditions or [_Condition(None, {})]


def _select_condition_values(model: Model, name: str) -> dict[float | str, str]:
    """Map the first levels of input `name`, or a low and a high value of it, to their formatted text."""
    if name in model.encoder.levels:
        return {level: level for level in model.encoder.levels[name][:_MAX_CONDITION_LEVELS]}
    low, _, high = compute_typical_values(model, name)
    values = [round_input_value(model, name, value) for value in (low, high)]
    return {value: format_input_value(model, name, value) for value in values}


def _describe_effect(
    model: Model,
    variable: Variable,
    case: Case,
    condition: Message | None,
    level: float,
    is_insignificant: bool,
) -> Message:
    name, comparisons = variable.label, variable.comparisons
    changes = [(item.start, item.end) for item in comparisons]
    differences = compute_differences(
        model, compute_contrasts(model, case, variable.transforms, changes), level
    )
    estimable = [
        (item, difference) for item, difference in zip(comparisons, differences, strict=True) if difference
    ]
    if not estimable:
        statement = Message(
            "{name} cannot be separated from the other inputs, because it never varies independently of them",
            name=name,
        )
        return _build_sentence(name, [statement], condition)
    if model.spec.penalty == "lasso" and not any(difference.estimate for _, difference in estimable):
        statement = Message("{name} was dropped by the lasso", name=name)
        return _build_sentence(name, [statement], condition)

    is_inconclusive = (is_insignificant or len(comparisons) == 1) and all(
        difference.is_consistent_with_zero and difference.low < difference.high for _, difference in estimable
    )
    has_prefix = is_inconclusive or condition is not None
    statements = [
        describe_comparison(
            comparison,
            name,
            describe_outcome(model, difference),
            is_sentence_start=index == 0 and not has_prefix,
        )
        for index, (comparison, difference) in enumerate(estimable)
    ]
    if len(estimable) < len(comparisons):
        statements.append(Message("the other levels cannot be separated from the other inputs"))
    return _build_sentence(name, statements, condition, is_inconclusive)


def _build_sentence(
    name: str, statements: Sequence[Message], condition: Message | None, is_inconclusive: bool = False
) -> Message:
    """Return one sentence on input `name`. Each of `statements` is an independent clause."""
    body = join_sentences(statements, "; ")
    if condition and is_inconclusive:
        return Message(
            "{condition}: no clear pattern for {name}: {statements}.",
            condition=condition,
            name=name,
            statements=body,
        )
    if condition:
        return Message("{condition}: {statements}.", condition=condition, statements=body)
    if is_inconclusive:
        return Message("No clear pattern for {name}: {statements}.", name=name, statements=body)
    return Message("{statements}.", statements=body)


def describe_outcome(model: Model, difference: Difference, midpoint: float | None = None) -> Message:
    """Return `difference` in the target of `model` as a noun phrase, such as "about 139 more in price".

    `midpoint` is the mean of the two fitted values that are compared. It defaults to the target's mean.
    """
    transform, digits = model.spec.target_transform, _count_digits(difference)
    target = model.spec.target
    if not transform.is_multiplicative:
        difference = _to_original_units(
            model, difference, model.training.target_mean if midpoint is None else midpoint
        )

    def format_magnitude(value: float, unit: str = model.get_unit(target)) -> Text:
        if transform.is_multiplicative:
            return format_percent(abs(math.expm1(min(value, _MAX_EXPONENT))), digits)
        amount = (
            format_number(abs(value), 6) if model.outcome.is_exact_fit else format_rounded(abs(value), digits)
        )
        return format_with_unit(amount, unit, is_difference=True)

    if difference.low == difference.high == 0 or (not difference.estimate and math.isnan(difference.low)):
        return Message("the same {target}", target=target)
    if difference.is_consistent_with_zero:
        return Message(
            "anywhere from {decrease} less to {increase} more in {target}",
            target=target,
            decrease=format_magnitude(difference.low),
            increase=format_magnitude(difference.high),
        )
    is_increase = difference.estimate > 0
    params = {"target": target, "amount": format_magnitude(difference.estimate)}
    if model.outcome.is_exact_fit:
        if is_increase:
            return Message("{amount} more in {target}", **params)
        return Message("{amount} less in {target}", **params)
    if math.isnan(difference.low):
        if is_increase:
            return Message("about {amount} more in {target}", **params)
        return Message("about {amount} less in {target}", **params)
    minimum, maximum = sorted([difference.low, difference.high], key=abs)
    params |= {"minimum": format_magnitude(minimum, ""), "maximum": format_magnitude(maximum, "")}
    if is_increase:
        return Message("about {amount} more in {target} ({minimum} to {maximum})", **params)
    return Message("about {amount} less in {target} ({minimum} to {maximum})", **params)


def _to_original_units(model: Model, difference: Difference, midpoint: float) -> Difference:
    """Convert `difference` for a target such as a square root, whose steps depend on where they start."""
    if not model.spec.is_target_transformed:
        return difference
    invert = model.spec.target_transform.invert
    steps = (difference.estimate, difference.low, difference.high)
    return Difference(*(float(invert(midpoint + step / 2) - invert(midpoint - step / 2)) for step in steps))


def _count_digits(difference: Difference) -> int:
    """Return enough significant digits to distinguish the bounds of a narrow interval from its estimate."""
    margin = difference.high - difference.estimate
    return min(max(3, 2 + int(math.log10(abs(difference.estimate) / margin + 1))), 7) if margin > 0 else 3
