"""The headings and sentences that only the HTML report has."""

from collections.abc import Sequence

from linreg.core.messages import Message, PluralMessage, Text, join_sentences
from linreg.design.spec import ModelSpec
from linreg.evaluation.diagnostics.finding import Fix
from linreg.experiment.experiment import TrainingSettings
from linreg.presentation.charts.svg import RENDER_FAILURE_MESSAGE
from linreg.solvers.registry import SOLVERS
from linreg.solvers.scaling import SCALINGS

# The texts without parameters, by the names that the template uses.
LABELS: frozendict[str, Text] = frozendict(
    warnings=Message("Before you rely on the model, see these checks:"),
    predictions=Message("Predictions"),
    model=Message("What the model says"),
    other_effects=Message("The other inputs"),
    appendix=Message("Appendix: the whole model"),
    appendix_reference=Message("The other inputs, the equation and every coefficient are in the appendix."),
    equation=Message("Equation"),
    coefficients=Message("Coefficients"),
    terms=Message("Each term as a whole"),
    metrics=Message("Measures of fit"),
    pins=Message("Models side by side"),
    checks=Message("Checks"),
    no_warnings=Message("The checks found no problem large enough to matter."),
    diagnostic_charts=Message("Diagnostic plots"),
    solver_error=Message("Cost curves and solvers"),
    cost_curves=Message("Cost curves"),
    solvers=Message("Solver comparison"),
    receipt=Message("How the file was read"),
    method=Message("Methods"),
    all_predictions=Message("All predictions"),
    chart_failure=RENDER_FAILURE_MESSAGE,
)
TYPICAL_CASE_DESCRIPTION = Message("This is a typical case, near the centre of the data.")
UNPENALIZED_SOLVERS_NOTE = Message(
    "These curves and the solvers below are for ordinary least squares, with no penalty."
)


def build_title(spec: ModelSpec) -> Message:
    """Return the title of the report on a model with this `spec`."""
    return Message("Predicting {target}", target=spec.target)


def describe_blank_target_rows(spec: ModelSpec) -> Message:
    """Say that the cases are the training table's rows that lack the target of `spec`."""
    return Message("These rows of the table have no {target}.", target=spec.target)


def describe_truncation(shown_count: int, case_count: int) -> Message:
    """Say that a table holds the first `shown_count` of `case_count` cases."""
    return PluralMessage(
        "The first {shown_count} of {count:,} case.",
        "The first {shown_count} of {count:,} cases.",
        count=case_count,
        shown_count=shown_count,
    )


def describe_first_page_truncation(shown_count: int, case_count: int) -> Text:
    """Say that the first page holds `shown_count` of `case_count` cases, and where the others are."""
    return join_sentences([describe_truncation(shown_count, case_count), Message("More follow at the end.")])


def describe_fixes(fixes: Sequence[Fix]) -> Message | None:
    """List the labels of `fixes`, or return None if there are none."""
    labels = join_sentences([fix.label for fix in fixes], "; ")
    return Message("To try: {fixes}.", fixes=labels) if fixes else None


def format_inline_title(title: Text) -> Message:
    """Punctuate a `title` that starts a paragraph."""
    return Message("{title}.", title=title)


def describe_training_settings(settings: TrainingSettings) -> Message:
    """Name the solver and the scaling of `settings`."""
    return Message(
        "{solver}. Scaling: {scaling}.",
        solver=SOLVERS[settings.solver].label,
        scaling=SCALINGS[settings.scaling].label,
    )


def describe_solver_reason(solver: str, reason: Text) -> Message:
    """Prefix the `reason` for a result with the label of the `solver` of that name."""
    return Message("{solver}: {reason}", solver=SOLVERS[solver].label, reason=reason)


def describe_table_size(table_name: Text, size: Text) -> Message:
    """Return the first line of the receipt, from `table_name` and its `size` in rows and columns."""
    return Message("{name}: {size}.", name=table_name, size=size)
