"""Check that there are enough rows for the number of coefficients."""

from linreg.core.formatting import format_row_count
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding

_MIN_ROWS_PER_SLOPE = 4
_MIN_DEGREES_OF_FREEDOM = 8
_RECOMMENDED_ROWS_PER_COEFFICIENT = 10


def check_row_count(context: DiagnosticContext) -> list[Finding]:
    """Warn if `context` has too few rows per slope, or too few residual degrees of freedom."""
    model = context.model
    slope_count = len(model.kept_indices) - model.spec.intercept
    has_enough_rows = (
        context.row_count >= _MIN_ROWS_PER_SLOPE * slope_count
        and model.degrees_of_freedom >= _MIN_DEGREES_OF_FREEDOM
    )
    if has_enough_rows or (model.outcome.is_exact_fit and model.degrees_of_freedom > 1 and not model.is_wide):
        return []
    description = PluralMessage(
        "There are only {rows} for {count:,} coefficient.",
        "There are only {rows} for {count:,} coefficients.",
        count=len(model.kept_indices),
        rows=format_row_count(context.row_count),
    )
    advice = Message(
        "With so few rows, a model can fit well by chance: R² is too optimistic, and the other checks can "
        "detect little. About {rows} would be safer, or fewer inputs.",
        rows=format_row_count(_RECOMMENDED_ROWS_PER_COEFFICIENT * (slope_count + 1)),
    )
    if model.is_wide:
        advice = Message(
            "Least squares would fit them perfectly by chance, so most checks cannot run. The penalty makes "
            "the fit possible: judge it by its error on unseen rows, not by R²."
        )
    message = join_sentences([description, advice])
    return [Finding("too_few_rows", "warning", model.inputs, Message("Too few rows"), message)]
