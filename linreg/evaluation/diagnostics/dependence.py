"""Checks for rows that share their errors: a series, groups or duplicates."""

import math
from dataclasses import replace

from linreg.core.formatting import format_rounded
from linreg.core.messages import Message, join_sentences
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding, Fix
from linreg.model.uncertainty.autocorrelation import compute_lag_correlation
from linreg.model.uncertainty.summary import Dependence

_MIN_Z_SCORE = 3.0
_MIN_CORRELATION = 0.2


def check_autocorrelation(context: DiagnosticContext) -> list[Finding]:
    """Warn if the residuals of `context` form a series, or if they alternate in sign."""
    dependence, title = context.dependence, Message("Neighbouring rows are correlated")
    if dependence.kind != "time" or not _is_material(dependence, context):
        return _check_alternation(context, title)
    params = {"target": context.spec.target, "correlation": format_rounded(dependence.correlation, 2)}
    if dependence.column is None:
        description = Message(
            "Neighbouring rows tend to have similar errors in {target} (correlation {correlation}), as when "
            "rows are in time order.",
            **params,
        )
    else:
        description = Message(
            "Rows that are close in {column} tend to have similar errors in {target} (correlation "
            "{correlation}).",
            column=dependence.column,
            **params,
        )
    treatment = Message(
        "The prediction error is therefore measured on later rows, and the intervals and any p values allow "
        "for the correlation."
    )
    return [_build_finding(context, "autocorrelation", title, description, treatment)]


def check_groups(context: DiagnosticContext) -> list[Finding]:
    """Warn if the rows of `context` are repeated, or share part of their error within groups."""
    dependence = context.dependence
    if dependence.kind != "groups" or not _is_material(dependence, context):
        return []
    if dependence.column is None:
        title = Message("Some rows are repeated")
        description = Message(
            "Many rows are identical, as when rows are pasted twice. A duplicate adds no information."
        )
        treatment = Message(
            "Identical rows are therefore tested together, and count once in the intervals and any p values."
        )
    else:
        title = Message("Rows with the same {column} are correlated", column=dependence.column)
        description = Message(
            "Rows with the same {column} tend to have similar errors in {target} (correlation "
            "{correlation}).",
            column=dependence.column,
            target=context.spec.target,
            correlation=format_rounded(dependence.correlation, 2),
        )
        treatment = Message(
            "The prediction error is therefore measured on unseen groups, and the intervals and any p "
            "values allow for the correlation."
        )
    return [_build_finding(context, "grouped_rows", title, description, treatment)]


def _is_material(dependence: Dependence, context: DiagnosticContext) -> bool:
    """A dependence that the user named need not show in the residuals."""
    return dependence.is_detected or dependence.correlation >= _compute_threshold(context)


def _compute_threshold(context: DiagnosticContext) -> float:
    return max(_MIN_CORRELATION, _MIN_Z_SCORE / math.sqrt(len(context.evidence.sample)))


def _build_finding(
    context: DiagnosticContext, code: str, title: Message, description: Message, treatment: Message
) -> Finding:
    spec, dependence = context.spec, context.dependence
    is_handled = spec.robust is not False and context.fit_context.dependence == dependence
    fixes: tuple[Fix, ...] = ()
    if not is_handled:
        treatment = Message(
            "With the chosen settings, the intervals are too narrow, the p values are too small, and the "
            "real error may be larger than shown."
        )
        automatic_spec = context.automatic_spec if dependence.is_detected else replace(spec, robust=None)
        fixes = (Fix(Message("Allow for the correlation"), automatic_spec, is_scored=False),)
    columns = (spec.target,) if code == "autocorrelation" else tuple(filter(None, [dependence.column]))
    message = join_sentences([description, treatment])
    return Finding(code, "warning", columns, title, message, fixes=fixes, is_handled=is_handled)


def _check_alternation(context: DiagnosticContext, title: Message) -> list[Finding]:
    sample = context.evidence.sample
    if not sample.is_informative:
        return []
    correlation = compute_lag_correlation(sample.scores)
    if -correlation < _compute_threshold(context):
        return []
    description = Message(
        "Neighbouring rows tend to have opposite errors in {target} (correlation {correlation}).",
        target=context.spec.target,
        correlation=format_rounded(correlation, 2),
    )
    treatment = Message(
        "That usually makes the confidence intervals too wide, so they were left as they are."
    )
    message = join_sentences([description, treatment])
    return [Finding("autocorrelation", "warning", (context.spec.target,), title, message)]
