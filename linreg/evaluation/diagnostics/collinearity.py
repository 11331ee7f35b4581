"""Check for inputs that are nearly or exactly linear combinations of others."""

import numpy as np

from linreg.core.formatting import format_list, format_rounded
from linreg.core.messages import Message, join_sentences
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding, build_drop_input_fix
from linreg.model.model import Model

_MAX_SEPARATE_FINDINGS = 2
_HIGH_VIF, _SEVERE_VIF = 10.0, 30.0
_MIN_PRECISE_T = 10.0  # a coefficient with this |t| is precise enough despite a high VIF


def check_collinearity(context: DiagnosticContext) -> list[Finding]:
    """Warn of the highest variance inflation in `context`, and report each redundant column."""
    # A penalty is the remedy for inflated variances, and leaves no ranges to widen.
    warnings = [] if context.spec.penalty else _check_variance_inflation(context)
    return warnings + _report_redundant_columns(context)


def _report_redundant_columns(context: DiagnosticContext) -> list[Finding]:
    model, findings = context.model, []
    inputs_by_column = {column.name: column.input_columns for column in model.encoder.columns}
    for column in model.redundant_columns:
        inputs = [name for member in (column.name, *column.depends_on) for name in inputs_by_column[member]]
        effect = (
            Message("Predictions are unaffected; the other coefficients absorb its contribution.")
            if column.depends_on
            else Message("Predictions are unaffected.")
        )
        title = Message("{column} is redundant", column=column.name)
        message = join_sentences([column.message, effect])
        findings.append(Finding("collinearity", "info", tuple(dict.fromkeys(inputs)), title, message))
    if len(findings) <= _MAX_SEPARATE_FINDINGS:
        return findings
    columns = tuple(dict.fromkeys(name for finding in findings for name in finding.columns))
    title = Message("Some columns are redundant")
    message = join_sentences([*describe_redundant_columns(model), Message("Predictions are unaffected.")])
    return [Finding("collinearity", "info", columns, title, message)]


def describe_redundant_columns(model: Model) -> list[Message]:
    """Return a note on each redundant column of `model`, or one note for all if there are many."""
    columns = model.redundant_columns
    if len(columns) <= _MAX_SEPARATE_FINDINGS:
        return [column.message for column in columns]
    return [
        Message(
            "{columns} are left out: each is constant, or follows exactly from other columns.",
            columns=format_list([column.name for column in columns], 3),
        )
    ]


def _check_variance_inflation(context: DiagnosticContext) -> list[Finding]:
    """Compare different inputs only: the powers or the levels of one input are correlated by construction."""
    model, columns = context.model, context.model.columns
    first_indices = {
        column.input_columns if column.is_numeric_main_effect else column.name: index
        for index, column in reversed(list(enumerate(columns)))
        if column.is_main_effect and not column.is_missing_indicator
    }
    indices = [
        index for index in sorted(first_indices.values()) if model.training.standard_deviations[index] > 0
    ]
    is_numeric = [bool(columns[index].is_numeric_main_effect) for index in indices]
    if model.outcome.is_exact_fit or len(indices) < 2 or not any(is_numeric):
        return []
    sds, encoder_indices = model.training.standard_deviations[indices], model.kept_indices[indices]
    covariance = context.least_squares.covariance[np.ix_(encoder_indices, encoder_indices)]
    # Without an intercept, a category's indicators sum to a constant. The ridge keeps the matrix invertible.
    precision = np.linalg.inv(covariance / sds / sds[:, None] + 1e-13 * np.eye(len(indices)))
    standard_errors = np.linalg.norm(model.compute_covariance_root(model.estimates.whitener[indices]), axis=1)
    is_imprecise = np.abs(model.estimates.working[indices]) < _MIN_PRECISE_T * standard_errors
    vifs = precision.diagonal() * is_numeric
    vifs = vifs * ((vifs > _SEVERE_VIF) | ((vifs > _HIGH_VIF) & is_imprecise))
    if not vifs.any():
        return []

    worst_index = int(vifs.argmax())
    # The absolute standardised coefficients of the regression of that column on the others.
    slopes = np.abs(precision[worst_index]) / precision[worst_index, worst_index]
    slopes[worst_index] = 0
    related_indices = [index for index in np.argsort(-slopes)[:5] if slopes[index] >= 0.25 * slopes.max()]
    names = tuple(
        dict.fromkeys(columns[indices[index]].input_columns[0] for index in [worst_index, *related_indices])
    )
    message = Message(
        "{columns} move together so closely that the data can hardly tell them apart: the confidence "
        "interval for {column} is {ratio} times as wide as it would be otherwise. Predictions for cases "
        "like these are fine, but do not rely on the separate coefficients.",
        columns=format_list(names),
        column=names[0],
        ratio=format_rounded(np.sqrt(vifs[worst_index]), 2),
    )
    fixes = tuple(build_drop_input_fix(context.spec, name) for name in names[:2])
    return [
        Finding(
            "collinearity",
            "warning",
            names,
            Message("Some inputs are strongly correlated"),
            message,
            fixes=fixes,
        )
    ]
