"""Check for a model that predicts no better than the mean of the target."""

from linreg.core.errors import LinregError
from linreg.core.formatting import format_list, format_percent
from linreg.core.messages import Message, join_sentences
from linreg.evaluation.cross_validation import cross_validate_context
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding
from linreg.model.distributions import compute_f_p_value

_SIGNIFICANCE_LEVEL = 0.03
_MIN_ADJUSTED_R_SQUARED = 0.01
_MAX_USEFUL_ERROR_RATIO = 0.95  # of a penalised fit's held-out RMSE to the baseline's


def check_signal(context: DiagnosticContext) -> list[Finding]:
    """Warn if the fit of `context` is insignificant, negligible, or worse than the mean on held-out rows."""
    model = context.model
    if model.outcome.is_exact_fit:
        return []
    # Unlike R², this is measured about the mean even without an intercept.
    target_variance = model.training.target_sd**2 * model.training.total_weight / context.row_count
    explained_squares = target_variance * (context.row_count - 1) - model.outcome.residual_sum_of_squares
    slope_count = max(len(model.kept_indices) - 1, 1)
    f = max(explained_squares, 0) / slope_count / model.residual_sd**2
    adjusted_r_squared = 1 - model.residual_sd**2 / target_variance
    moments = context.residual_statistics.moments

    params = {"target": model.spec.target, "inputs": format_list(model.inputs)}
    advice = Message("Predictions will be about as good as guessing the average. Try other inputs.")
    if compute_f_p_value(f, slope_count, model.degrees_of_freedom) >= _SIGNIFICANCE_LEVEL:
        description = Message(
            "The inputs ({inputs}) account for no more of the variation in {target} than chance would.",
            **params,
        )
    elif adjusted_r_squared < _MIN_ADJUSTED_R_SQUARED:
        description = Message(
            "The inputs ({inputs}) account for only {percent} of the variation in {target}.",
            percent=format_percent(max(adjusted_r_squared, 0), 2),
            **params,
        )
    elif context.spec.penalty:  # the held-out errors below are those of least squares
        return []
    elif moments.held_out_square_sum * model.residual_sd**2 > moments.row_count * target_variance:
        description = Message(
            "The inputs ({inputs}) fit the rows that the model has seen, but on other rows it predicts "
            "{target} worse than guessing the average.",
            **params,
        )
        advice = Message("Use fewer inputs, try ridge, or look for an outlier.")
    else:
        return []
    if context.spec.penalty and _beats_baseline(context):  # the F test misses one useful input among many
        return []
    title = Message("The inputs say little about the target")
    return [Finding("no_signal", "warning", model.inputs, title, join_sentences([description, advice]))]


def _beats_baseline(context: DiagnosticContext) -> bool:
    try:
        score = cross_validate_context(context.fit_context)
    except LinregError:  # too few rows, or the groups are an input
        return False
    return score.rmse < _MAX_USEFUL_ERROR_RATIO * score.baseline_rmse
