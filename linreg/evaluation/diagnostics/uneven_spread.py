"""Check for heteroscedasticity, by Glejser's test on the studentised residuals."""

from dataclasses import dataclass, replace

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_rounded
from linreg.core.messages import Message, join_sentences
from linreg.design.spec import ModelSpec
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding, Fix, build_log_target_fixes
from linreg.model.distributions import compute_t_p_value
from linreg.model.model import Model

_FALSE_POSITIVE_RATE = 0.004
_MIN_SPREAD_RATIO = 1.4


@dataclass(frozen=True)
class _SpreadTrend:
    """The regression of the absolute residuals on one variable."""

    column_index: int | None  # None for the fitted value
    is_quadratic: bool  # whether the regressor is the variable's square
    is_increasing: bool
    ratio: float  # of the larger mean absolute residual to the smaller


def check_spread(context: DiagnosticContext) -> list[Finding]:
    """Warn if the magnitude of the residuals of `context` depends on an input or on the fitted value."""
    model, spec = context.model, context.spec
    is_detected = context.evidence.has_uneven_spread
    is_handled = is_detected and spec.robust is None
    # This test assumes independent rows, whereas the detection allows for their dependence.
    is_testable = model.degrees_of_freedom >= 8 and (is_detected or context.dependence.kind == "independent")
    trend = _find_strongest_trend(context) if is_testable else None
    title = Message("The errors are uneven")
    if trend is None:
        description = Message(
            "The errors in {target} are larger for some cases than for others.", target=spec.target
        )
        message = join_sentences([description, _describe_treatment(spec, is_handled)])
        return (
            [Finding("uneven_spread", "info", (spec.target,), title, message, is_handled=True)]
            if is_handled
            else []
        )
    if trend.column_index is None:
        name, description = spec.target, _describe_fitted_trend(trend, spec.target)
    else:
        name = model.columns[trend.column_index].input_columns[0]
        description = _describe_input_trend(trend, model, trend.column_index)
    message = join_sentences(
        [
            description,
            _describe_treatment(spec, is_handled),
            Message("Uneven errors do not bias the predictions."),
        ]
    )
    fixes = build_log_target_fixes(spec, model.training)
    if is_detected and spec.robust is False:
        fixes += (Fix(Message("Allow for the uneven errors"), replace(spec, robust=None), is_scored=False),)
    elif not (is_handled or spec.robust or spec.penalty):
        fixes += (Fix(Message("Use robust standard errors"), replace(spec, robust=True), is_scored=False),)
    return [Finding("uneven_spread", "warning", (name,), title, message, fixes=fixes, is_handled=is_handled)]


def _describe_treatment(spec: ModelSpec, is_handled: bool) -> Message:
    if is_handled:
        return Message(
            "The prediction intervals therefore follow the size of the errors on unseen rows, and any "
            "standard errors allow for the unequal sizes."
        )
    if spec.robust:
        return Message(
            "The robust standard errors allow for this in the coefficients, but a prediction interval will "
            "be too narrow where errors are large and too wide where they are small."
        )
    return Message(
        "The confidence intervals may be inaccurate, and a prediction interval will be too narrow where "
        "errors are large and too wide where they are small."
    )


def _find_strongest_trend(context: DiagnosticContext) -> _SpreadTrend | None:
    model, statistics = context.model, context.residual_statistics
    row_count, absolute_sum = statistics.moments.row_count, statistics.moments.absolute_sum
    mean_magnitude = absolute_sum / row_count
    magnitude_variance = statistics.moments.square_sum / row_count - mean_magnitude**2
    if magnitude_variance < 1e-9:
        return None
    means, mean_squares, mean_products = (statistics.spread_sums / row_count).T
    variances = np.where(mean_squares - means**2 > 1e-9 * mean_squares, mean_squares - means**2, np.inf)
    covariances = mean_products - means * absolute_sum / row_count
    slopes = covariances / variances
    r_squared = np.minimum(covariances * slopes / magnitude_variance, 1 - 1e-12)
    t: FloatArray = np.sqrt(r_squared / (1 - r_squared) * (row_count - 2))

    # The regressors are in the order of `spread_sums`: each column, the fitted value, each probe.
    column_count, probes = len(model.kept_indices), context.probes
    column_indices = [*range(column_count), None, *(probe.column_index for probe in probes)]
    # Powers above 2 are not tested, because single rows dominate them.
    is_tested = np.isfinite(variances) & np.array(
        [*(column.is_main_effect for column in model.columns), True, *(probe.power == 2 for probe in probes)]
    )

    # Compare the fitted magnitudes at ±1.5 SD, at an indicator's 0 and 1, or at a square's 0 and +1.5 SD.
    half_widths = 1.5 * np.sqrt(np.where(is_tested, variances, 0))
    offsets = np.array([-half_widths, half_widths])
    for index, column in enumerate(model.columns):
        if column.has_indicator_factor:
            offsets[:, index] = [-means[index], 1 - means[index]]
    # The square of a two-valued input is nearly constant, so 0 would be a distant extrapolation.
    is_spread_widely = half_widths > means / 2
    offsets[0, column_count + 1 :] = -np.where(is_spread_widely, means, half_widths)[column_count + 1 :]
    magnitudes = np.maximum(mean_magnitude + slopes * offsets, 0.1 * absolute_sum / row_count)
    ratios = magnitudes.max(axis=0) / magnitudes.min(axis=0)
    is_significant = compute_t_p_value(t, row_count - 2) < _FALSE_POSITIVE_RATE / max(int(is_tested.sum()), 1)
    is_reportable = is_tested & is_significant & (ratios > _MIN_SPREAD_RATIO)
    if not is_reportable.any():
        return None
    index = int(np.argmax(r_squared * is_reportable))
    return _SpreadTrend(column_indices[index], index > column_count, bool(slopes[index] > 0), ratios[index])


def _describe_fitted_trend(trend: _SpreadTrend, target: str) -> Message:
    params = {"ratio": format_rounded(trend.ratio, 2), "target": target}
    if trend.is_quadratic and trend.is_increasing:
        return Message(
            "Errors are about {ratio} times as large at the extremes of the predicted {target} as elsewhere.",
            **params,
        )
    if trend.is_quadratic:
        return Message(
            "Errors are about {ratio} times as large in the middle of the predicted {target} as elsewhere.",
            **params,
        )
    if trend.is_increasing:
        return Message(
            "Errors are about {ratio} times as large where the predicted {target} is high as where it is "
            "low.",
            **params,
        )
    return Message(
        "Errors are about {ratio} times as large where the predicted {target} is low as where it is high.",
        **params,
    )


def _describe_input_trend(trend: _SpreadTrend, model: Model, column_index: int) -> Message:
    column = model.columns[column_index]
    name = column.input_columns[0]
    params = {"ratio": format_rounded(trend.ratio, 2), "column": name}
    if trend.is_quadratic and trend.is_increasing:
        return Message(
            "Errors are about {ratio} times as large at the extremes of {column} as elsewhere.", **params
        )
    if trend.is_quadratic:
        return Message(
            "Errors are about {ratio} times as large in the middle of {column} as elsewhere.", **params
        )
    if column.level_index is not None and name in model.encoder.levels:
        params["level"] = model.encoder.levels[name][column.level_index]
        if trend.is_increasing:
            return Message(
                "Errors are about {ratio} times as large where {column} is {level} as elsewhere.", **params
            )
        return Message(
            "Errors are about {ratio} times as large elsewhere as where {column} is {level}.", **params
        )
    if trend.is_increasing:
        return Message(
            "Errors are about {ratio} times as large where {column} is high as where it is low.", **params
        )
    return Message(
        "Errors are about {ratio} times as large where {column} is low as where it is high.", **params
    )
