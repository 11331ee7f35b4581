"""Check the normality of the residuals, by skewness and Geary's ratio of mean absolute deviation to SD."""

import math

from linreg.core.messages import Message, join_sentences
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding, build_log_target_fixes
from linreg.model.binary_target import has_binary_target

_NORMAL_GEARY_RATIO, _GEARY_RATIO_SD = math.sqrt(2 / math.pi), math.sqrt(1 - 3 / math.pi)
_MIN_Z_SCORE = 3.3
_MIN_SKEWNESS = 0.7
# The smallest deviations from the normal Geary ratio that are reported.
_MIN_HEAVY_TAIL_DEVIATION, _MIN_LIGHT_TAIL_DEVIATION = 0.045, 0.08


def check_normality(context: DiagnosticContext) -> list[Finding]:
    """Warn if the residuals of `context` are skewed, heavy-tailed or light-tailed."""
    if context.model.degrees_of_freedom < 15 or has_binary_target(context.model):
        return []
    moments, target = context.residual_statistics.moments, context.spec.target
    row_count = moments.row_count
    skewness = moments.cube_sum / row_count / (moments.square_sum / row_count) ** 1.5
    skewness_threshold = max(_MIN_SKEWNESS, _MIN_Z_SCORE * math.sqrt(6 / row_count))
    geary_deviation = moments.absolute_sum / math.sqrt(row_count * moments.square_sum) - _NORMAL_GEARY_RATIO
    geary_threshold = _MIN_Z_SCORE * _GEARY_RATIO_SD / math.sqrt(row_count)
    consequence: Message | None = Message("Prediction intervals will be too short on that side.")
    if skewness > skewness_threshold:
        description = Message(
            "The errors in {target} are skewed: in most large errors, the actual value is above the "
            "prediction.",
            target=target,
        )
    elif -skewness > skewness_threshold:
        description = Message(
            "The errors in {target} are skewed: in most large errors, the actual value is below the "
            "prediction.",
            target=target,
        )
    elif -geary_deviation > max(_MIN_HEAVY_TAIL_DEVIATION, geary_threshold):
        description = Message(
            "The errors in {target} are mostly small, with a few very large.", target=target
        )
        consequence = Message("A case that falls outside its prediction interval may fall far outside it.")
    elif geary_deviation > max(_MIN_LIGHT_TAIL_DEVIATION, geary_threshold):
        description, consequence = (
            Message(
                "The errors in {target} are seldom near zero, as if two kinds of case were mixed. An input "
                "that tells them apart may be missing.",
                target=target,
            ),
            None,
        )
    else:
        return []
    evidence = context.evidence
    if context.dependence.kind != "independent" and not evidence.has_non_normal_shape:
        return []  # the limits above assume independent rows
    if is_handled := context.spec.robust is None and (
        evidence.has_non_normal_shape or evidence.has_uneven_spread
    ):
        consequence = Message(
            "The prediction intervals therefore follow the shape of the errors on unseen rows."
        )
    title = Message("The errors are not normally distributed")
    message = join_sentences([description, consequence, Message("The coefficients are little affected.")])
    fixes = build_log_target_fixes(context.spec, context.model.training) if skewness > 0 else ()
    return [Finding("non_normal", "warning", (target,), title, message, fixes=fixes, is_handled=is_handled)]
