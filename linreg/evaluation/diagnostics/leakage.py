"""Checks for inputs that are derived from the target (leakage), or that determine it (an exact fit).

A high correlation is not sufficient. A near copy matches the target almost perfectly, and the other inputs,
which predict the target without it, add almost nothing to it. `design.leakage` detects the other kinds.
"""

from weakref import WeakKeyDictionary

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_list, format_percent
from linreg.core.messages import Message, join_sentences
from linreg.design.leakage.bands import find_bands, find_thresholded_inputs
from linreg.design.leakage.copies import find_copies, find_noisy_copies
from linreg.design.leakage.formulas import TargetFormula, find_target_formula
from linreg.design.leakage.sample import standardise_columns
from linreg.design.spec import ModelSpec
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding, build_drop_input_fix
from linreg.model.distributions import compute_f_p_value
from linreg.model.fitting import FitContext
from linreg.model.uncertainty.series import order_by_time

_MAX_FORMULA_FIXES = 3
_MIN_R_SQUARED, _NEAR_COPY_R_SQUARED = 0.98, 0.9999
_SIGNIFICANCE_LEVEL = 0.001
_MAX_PARTIAL_R_SQUARED = 0.2  # of the other inputs, given the leaking one
_MIN_DIFFERENCED_R_SQUARED = 0.5

# The verdict needs this check before the others run.
_findings_by_context: WeakKeyDictionary[DiagnosticContext, list[Finding]] = WeakKeyDictionary()


def check_leakage(context: DiagnosticContext) -> list[Finding]:
    """Warn of the inputs of `context` that are probably derived from the target."""
    if context not in _findings_by_context:
        _findings_by_context[context] = _detect_leaks(context)
    return _findings_by_context[context]


def _detect_leaks(context: DiagnosticContext) -> list[Finding]:
    spec, sample = context.spec, context.target_sample
    params = {"target": spec.target}
    descriptions = {
        name: Message(
            "{column} rises and falls with {target} almost perfectly, and the other inputs add nothing to "
            "it. It may be calculated from {target}, or known only afterwards.",
            column=name,
            **params,
        )
        for name in find_noisy_copies(sample)
        if not context.model.outcome.is_exact_fit
    }
    descriptions |= {
        name: Message(
            "{target} is derived from {column}: one threshold of {column} determines it.",
            column=name,
            **params,
        )
        for name in find_thresholded_inputs(sample)
    }
    descriptions |= {
        name: Message(
            "{column} is derived from {target}: its levels are ranges of {target} that do not overlap.",
            column=name,
            **params,
        )
        for name in find_bands(sample)
    }
    descriptions |= {
        name: Message(
            "{column} is a transformed copy of {target}: either one can be calculated from the other.",
            column=name,
            **params,
        )
        for name in find_copies(sample)
    }
    descriptions |= _describe_near_copies(context)
    findings = [_build_finding(spec, name, description) for name, description in descriptions.items()]
    if formula := find_target_formula(sample):
        findings = [finding for finding in findings if finding.columns[0] not in formula.columns]
        findings.insert(0, _build_formula_finding(spec, formula))
    return findings


def check_exact_fit(context: DiagnosticContext) -> list[Finding]:
    """Report if the inputs of `context` determine its target exactly."""
    if not context.model.outcome.is_exact_fit:
        return []
    message = Message(
        "{target} follows from the inputs with no error at all, so there is no uncertainty to report. With "
        "real measurements, that means the target was calculated from them.",
        target=context.spec.target,
    )
    return [Finding("exact_fit", "info", (context.spec.target,), Message("An exact fit"), message)]


def find_leaking_inputs(fit_context: FitContext) -> tuple[str, ...]:
    """Return the inputs of `fit_context` that `check_leakage` flags, with every operand of a formula."""
    findings = check_leakage(DiagnosticContext(fit_context))
    return tuple(name for finding in findings for name in finding.columns)


def _build_finding(spec: ModelSpec, name: str, description: Message) -> Finding:
    advice = Message(
        "When an input leaks the target, the model looks far more accurate than it will be on a new case. "
        "Keep {column} only if you will know it before {target}.",
        column=name,
        target=spec.target,
    )
    title = Message("{column} may give the answer away", column=name)
    fixes = (build_drop_input_fix(spec, name),) if len(spec.inputs) > 1 else ()
    return Finding("leakage", "warning", (name,), title, join_sentences([description, advice]), fixes=fixes)


def _build_formula_finding(spec: ModelSpec, formula: TargetFormula) -> Finding:
    params = {"columns": format_list(formula.columns), "target": spec.target}
    match formula.kind:
        case "sum":
            description = Message(
                "{columns} reproduce {target} by addition or subtraction, to within rounding.", **params
            )
        case "product":
            description = Message(
                "{columns} reproduce {target} by multiplication or division, to within rounding.", **params
            )
        case "mixed":
            description = Message(
                "{columns} reproduce {target} by simple arithmetic, to within rounding.", **params
            )
    advice = Message(
        "When an input leaks the target, the model looks far more accurate than it will be on a new case. "
        "Drop any of them that you will not know before {target}.",
        target=spec.target,
    )
    title = Message("{columns} together give the answer away", columns=params["columns"])
    fixes = tuple(build_drop_input_fix(spec, name) for name in formula.columns[:_MAX_FORMULA_FIXES])
    message = join_sentences([description, advice])
    return Finding("leakage", "warning", formula.columns, title, message, fixes=fixes)


def _describe_near_copies(context: DiagnosticContext) -> dict[str, Message]:
    """Describe each input that is nearly linear in the target. Unlike a copy, it may be noisy."""
    model, descriptions = context.model, {}
    if len(model.inputs) < 2:
        return {}
    for index, r_squared in enumerate(_compute_squared_correlations(context).tolist()):
        variable = model.columns[index].scalar_transform
        if not variable or r_squared < _MIN_R_SQUARED:
            continue
        if _is_leak(context, index, r_squared) and not _shares_only_trend(context, index):
            descriptions[variable.column] = _describe_correlation(
                variable.column, model.spec.target, r_squared
            )
    return descriptions


def _describe_correlation(name: str, target: str, r_squared: float) -> Message:
    if r_squared > _NEAR_COPY_R_SQUARED:
        return Message(
            "{column} alone accounts for over {percent} of the variation in {target}. It may be calculated "
            "from {target}, or known only afterwards.",
            column=name,
            target=target,
            percent=format_percent(_NEAR_COPY_R_SQUARED, 4),
        )
    return Message(
        "{column} alone accounts for {percent} of the variation in {target}. It may be calculated from "
        "{target}, or known only afterwards.",
        column=name,
        target=target,
        percent=format_percent(r_squared, 4),
    )


def _compute_squared_correlations(context: DiagnosticContext) -> FloatArray:
    """Return each column's squared correlation with the target, or with the raw target if that is higher."""
    least_squares, row_count = context.least_squares, context.row_count
    variances = least_squares.covariance.diagonal()[least_squares.kept_indices]
    variances = np.where(variances > 0, variances, np.inf)
    covariances = least_squares.target_covariances
    r_squared: FloatArray = covariances**2 / variances / least_squares.target_sd**2
    if context.spec.is_target_transformed:
        *products, mean, mean_square = (
            context.residual_statistics.raw_target_sums / least_squares.total_weight
        )
        covariances = np.array(products) - least_squares.working_means * mean
        if mean_square > mean**2 * (1 + 1e-9):
            raw_r_squared = covariances**2 / variances / (mean_square - mean**2) * row_count / (row_count - 1)
            r_squared = np.maximum(r_squared, raw_r_squared)
    return r_squared


def _shares_only_trend(context: DiagnosticContext, column_index: int) -> bool:
    """Return whether the rows are a series whose changes in the column do not match those in the target."""
    if context.dependence.kind != "time":
        return False
    sample = context.evidence.sample
    order = order_by_time(sample, context.dependence.column)
    changes = [np.diff(values[order]) for values in (sample.block.columns[column_index], sample.block.target)]
    column_changes, target_changes = standardise_columns(changes, len(order) - 1).T
    return bool((column_changes @ target_changes) ** 2 < _MIN_DIFFERENCED_R_SQUARED)


def _is_leak(context: DiagnosticContext, column_index: int, r_squared: float) -> bool:
    model, degrees_of_freedom = context.model, context.model.degrees_of_freedom
    other_count = len(model.kept_indices) - 1 - model.spec.intercept
    if model.is_wide:  # the other columns cannot be tested
        return r_squared > _NEAR_COPY_R_SQUARED
    if r_squared > _NEAR_COPY_R_SQUARED and model.outcome.is_exact_fit:
        return r_squared > 1 - 1e-12
    if model.outcome.is_exact_fit or other_count < 1:
        return False
    total_squares = model.training.target_sd**2 * model.training.total_weight * (1 - 1 / context.row_count)
    residual_squares = model.outcome.residual_sum_of_squares

    # Test the other columns given this one.
    gain = (1 - r_squared) * total_squares - residual_squares
    f = max(gain, 0) / other_count / model.residual_sd**2
    is_significant = compute_f_p_value(f, other_count, degrees_of_freedom) < _SIGNIFICANCE_LEVEL
    if is_significant and gain > _MAX_PARTIAL_R_SQUARED * (1 - r_squared) * total_squares:
        return False

    # Test the other columns without this one.
    coefficient, whitener_row = model.estimates.working[column_index], model.estimates.whitener[column_index]
    reduced_squares = residual_squares + coefficient**2 / np.sum(whitener_row**2)
    f = max(total_squares - reduced_squares, 0) / other_count / (reduced_squares / (degrees_of_freedom + 1))
    is_significant = compute_f_p_value(f, other_count, degrees_of_freedom + 1) < _SIGNIFICANCE_LEVEL
    return r_squared > _NEAR_COPY_R_SQUARED or bool(is_significant and reduced_squares < 0.9 * total_squares)
