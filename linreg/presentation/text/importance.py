"""Sentences on which inputs matter, and one short sentence on each plotted effect."""

from collections.abc import Sequence

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_list, format_percent, format_rounded, format_with_unit
from linreg.core.messages import Message, PluralMessage, Text, join_sentences
from linreg.design.transforms.date_part import RecurringPart, format_part_level
from linreg.evaluation.importance.effect_curves import EffectAxis, EffectCurve
from linreg.evaluation.importance.ranking import InputGroup, InputRanking
from linreg.model.effects import (
    Difference,
    build_typical_case,
    compute_contrasts,
    estimate_contrasts,
)
from linreg.model.model import Model
from linreg.model.prediction.cases import format_input_value
from linreg.presentation.text.comparisons import describe_comparison, list_variables
from linreg.presentation.text.effects import describe_outcome

_MIN_RELATIVE_IMPORTANCE = 0.01  # of the held-out error
# A curve turns if it comes back by this fraction of its whole range.
_MIN_REVERSAL = 0.2


def describe_ranking(model: Model, ranking: InputRanking) -> Message:
    """Return the sentence that names the most important group of `ranking`, in the units of `model`."""
    top = ranking.groups[0]
    if top.importance <= _MIN_RELATIVE_IMPORTANCE * ranking.rmse:
        return Message("No input makes the predictions of {target} clearly better.", target=model.spec.target)
    amount = format_rounded(top.importance, 2)
    return PluralMessage(
        "{inputs} matters most: without its values, the typical error grows by about {amount}.",
        "{inputs} matter most: without their values, the typical error grows by about {amount}.",
        count=len(top.inputs),
        inputs=get_group_label(top),
        amount=format_with_unit(amount, model.get_unit(model.spec.target), is_difference=True),
    )


def get_group_label(group: InputGroup) -> Text:
    """Return the names of the inputs of `group`."""
    return format_list(group.inputs, 4)


def describe_ranking_method(ranking: InputRanking) -> Text:
    """Explain the chart of `ranking`."""
    overlap_note = Message(
        "Strongly correlated inputs share a bar, because each can stand in for the others."
    )
    return join_sentences(
        [
            Message(
                "Each bar shows how much the error on unseen rows grows when that input is replaced by its "
                "average."
            ),
            overlap_note if any(group.inputs[1:] for group in ranking.groups) else None,
        ]
    )


def describe_unplotted_inputs(model: Model, groups: Sequence[InputGroup]) -> Message | None:
    """Say which of `groups` matter but have no coefficient in `model`, and so no effect plot."""
    names = [
        group.inputs[0]
        for group in groups
        if group.importance and not set(group.inputs) & set(model.fitted_inputs)
    ]
    note = PluralMessage(
        "{inputs} has no plot: it follows exactly from other inputs, whose plots account for it.",
        "{inputs} have no plots: they follow exactly from other inputs, whose plots account for them.",
        count=len(names),
        inputs=format_list(names),
    )
    return note if names else None


def describe_curve_conventions(model: Model, level: float) -> Text:
    """Explain the effect plots of `model`, whose bands are at the confidence `level`."""
    has_bands = model.has_inference and not model.outcome.is_exact_fit
    return join_sentences(
        [
            Message(
                "Each plot shows the average prediction as one input varies. The dots are rows, adjusted for "
                "the other inputs (partial residuals)."
            ),
            Message("Bands and parentheses show {level} confidence intervals.", level=format_percent(level))
            if has_bands
            else None,
            Message("These are associations: they do not show what changing an input would do."),
        ]
    )


def describe_curve(model: Model, curve: EffectCurve, level: float) -> Message:
    """Return one sentence on `curve`, an effect in `model`, with intervals at the confidence `level`."""
    if curve.axis.levels:
        return _describe_levels(model, curve, level)
    if curve.partner and len(curve.partner.levels) > 1:
        return _describe_interaction(
            model, curve, curve.partner.label, list_level_labels(curve.partner), level
        )
    return _describe_slope(model, curve, level) or _describe_shape(model, curve, level)


def list_level_labels(axis: EffectAxis) -> list[Text]:
    """Return the levels of `axis` for display. Weekdays and months are translated."""
    is_date_part = bool(axis.levels) and isinstance(axis.transforms[0], RecurringPart)
    return [format_part_level(level) if is_date_part else level for level in axis.levels]


def _estimate(model: Model, contrast: FloatArray, level: float) -> Difference:
    return estimate_contrasts(model, contrast[:, None], level)[0]


def _describe_change(model: Model, start: FloatArray, end: FloatArray, level: float) -> Message:
    """Describe the change in the prediction from the kept working columns `start` to those of `end`."""
    midpoint = float(model.estimates.working @ (start + end)) / 2
    return describe_outcome(model, _estimate(model, end - start, level), midpoint)


def _describe_levels(model: Model, curve: EffectCurve, level: float) -> Message:
    axis, indices, labels = curve.axis, curve.typical_indices, list_level_labels(curve.axis)
    if len(indices) == 2:
        commonest, other = indices.tolist()
        return Message(
            "{name} = {level}, compared with {baseline}, is associated with {outcome}.",
            name=axis.label,
            level=labels[other],
            baseline=labels[commonest],
            outcome=_describe_change(model, curve.columns[:, commonest], curve.columns[:, other], level),
        )
    means, estimates = model.training.working_means, model.estimates.working @ curve.columns[:, indices]
    high, low = indices[estimates.argmax()], indices[estimates.argmin()]
    return Message(
        "Compared with the average, {name} = {high} is associated with {high_outcome}, and {low} with "
        "{low_outcome}.",
        name=axis.label,
        high=labels[high],
        low=labels[low],
        high_outcome=_describe_change(model, means, curve.columns[:, high], level),
        low_outcome=_describe_change(model, means, curve.columns[:, low], level),
    )


def _describe_interaction(
    model: Model, curve: EffectCurve, partner: str, lines: list[Text], level: float
) -> Message:
    start, end = curve.typical_indices[[0, -1]]
    starts, ends = curve.line_columns[:, :, start], curve.line_columns[:, :, end]
    last, *_, first = np.argsort((ends - starts) @ model.estimates.working, kind="stable").tolist()
    return Message(
        "{name} = {end}, compared with {start}, is associated with {first_outcome} where {partner} is "
        "{first}, and {last_outcome} where it is {last}.",
        name=curve.axis.label,
        start=_format_position(model, curve, start),
        end=_format_position(model, curve, end),
        partner=partner,
        first=lines[first],
        last=lines[last],
        first_outcome=_describe_change(model, starts[first], ends[first], level),
        last_outcome=_describe_change(model, starts[last], ends[last], level),
    )


def _describe_slope(model: Model, curve: EffectCurve, level: float) -> Message | None:
    """Return None unless one comparison holds along the whole of `curve`."""
    variables = [
        item for item in list_variables(model, curve.axis.name) if item.transforms[0] in curve.axis.transforms
    ]
    if len(variables) != 1 or len(variables[0].comparisons) != 1:
        return None
    variable, comparison = variables[0], variables[0].comparisons[0]
    contrasts = compute_contrasts(
        model, build_typical_case(model), variable.transforms, [(comparison.start, comparison.end)]
    )
    outcome = describe_outcome(model, _estimate(model, contrasts[model.kept_indices, 0], level))
    statement = describe_comparison(comparison, variable.label, outcome, is_sentence_start=True)
    return Message("{statements}.", statements=statement)


def _describe_shape(model: Model, curve: EffectCurve, level: float) -> Message:
    indices = curve.typical_indices
    values = model.estimates.working @ curve.columns[:, indices]
    ends, min_reversal = values[[0, -1]], _MIN_REVERSAL * np.ptp(values)
    start, end = indices[[0, -1]]
    is_peak, is_trough = values.max() - ends.max() > min_reversal, ends.min() - values.min() > min_reversal
    if is_peak or is_trough:
        start, end = indices[[values.argmin(), values.argmax()]][:: 1 if is_peak else -1]
    params = {
        "name": curve.axis.label,
        "start": _format_position(model, curve, start),
        "end": _format_position(model, curve, end),
        "outcome": _describe_change(model, curve.columns[:, start], curve.columns[:, end], level),
    }
    if is_peak:
        return Message(
            "The curve peaks where {name} is near {end}, with {outcome} than at {start}.", **params
        )
    if is_trough:
        return Message(
            "The curve is lowest where {name} is near {end}, with {outcome} than at {start}.", **params
        )
    return Message("{name} = {end}, compared with {start}, is associated with {outcome}.", **params)


def _format_position(model: Model, curve: EffectCurve, index: int) -> str:
    return format_input_value(model, curve.axis.name, float(curve.axis.values[index]))
