"""The registry of checks, in order of priority: an earlier problem can cause the later ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from linreg.core.errors import LinregError
from linreg.evaluation.diagnostics.binary_target import check_binary_target
from linreg.evaluation.diagnostics.collinearity import check_collinearity
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.curvature import check_curvature
from linreg.evaluation.diagnostics.dependence import check_autocorrelation, check_groups
from linreg.evaluation.diagnostics.finding import Finding
from linreg.evaluation.diagnostics.influential_rows import check_influential_rows
from linreg.evaluation.diagnostics.leakage import check_exact_fit, check_leakage
from linreg.evaluation.diagnostics.missing_values import check_missing_values
from linreg.evaluation.diagnostics.no_signal import check_signal
from linreg.evaluation.diagnostics.non_normal import check_normality
from linreg.evaluation.diagnostics.too_few_rows import check_row_count
from linreg.evaluation.diagnostics.uneven_spread import check_spread
from linreg.evaluation.fix_scores import score_fixes
from linreg.model.fitting import FitContext


@dataclass(frozen=True)
class Check:
    """A diagnostic check.

    Attributes:
        run: Returns the findings for a context.
        chart_kind: The kind of chart that shows the problem, if any.
        needs_residuals: If true, the check is skipped for an exact fit, whose residuals are rounding error.
    """

    run: Callable[[DiagnosticContext], list[Finding]]
    chart_kind: str | None
    needs_residuals: bool = False


CHECKS = frozendict(
    leakage=Check(check_leakage, "target"),
    exact_fit=Check(check_exact_fit, None),
    binary_target=Check(check_binary_target, None),
    too_few_rows=Check(check_row_count, "predicted"),
    missing_values=Check(check_missing_values, None),
    curvature=Check(check_curvature, "residuals", needs_residuals=True),
    no_signal=Check(check_signal, "predicted"),
    influential_rows=Check(check_influential_rows, "influence", needs_residuals=True),
    uneven_spread=Check(check_spread, "residuals", needs_residuals=True),
    autocorrelation=Check(check_autocorrelation, "order", needs_residuals=True),
    grouped_rows=Check(check_groups, "groups", needs_residuals=True),
    collinearity=Check(check_collinearity, "pair"),
    non_normal=Check(check_normality, "quantiles", needs_residuals=True),
)
_OUTLIER_SENSITIVE_CODES = frozenset({"curvature", "uneven_spread", "no_signal"})
# With more columns than rows, least squares passes through every row, and the other checks say nothing.
_WIDE_MODEL_CODES = ("leakage", "binary_target", "too_few_rows", "missing_values")
# These judge least squares on every column, whereas an adaptive penalty makes surplus columns harmless.
_UNPENALISED_CODES = frozenset({"too_few_rows", "influential_rows", "collinearity"})


def run_checks(context: DiagnosticContext) -> list[Finding]:
    """Return the findings of `detect_findings` for `context`, with their fixes scored."""
    return score_fixes(detect_findings(context), context.fit_context)


def detect_findings(context: DiagnosticContext) -> list[Finding]:
    """Return the findings of every applicable check on `context`, warnings first, with unscored fixes."""
    is_exact_fit = context.model.outcome.is_exact_fit
    codes = set(_WIDE_MODEL_CODES) if context.model.is_wide else set(CHECKS)
    if context.spec.penalty == "adaptive":
        codes -= _UNPENALISED_CODES
    checks = [
        check
        for code, check in CHECKS.items()
        if code in codes and not (is_exact_fit and check.needs_residuals)
    ]
    if any(check.needs_residuals for check in checks):
        _ = context.residual_statistics  # first, since its pass also collects the other checks' sample
    findings = [finding for check in checks for finding in check.run(context)]
    findings = _remove_outlier_artefacts(_remove_leakage_artefacts(findings), context)
    return sorted(findings, key=lambda finding: finding.severity != "warning")


def _remove_leakage_artefacts(findings: list[Finding]) -> list[Finding]:
    """Remove the warnings that a leak causes. It overlaps every useful input, and its curve is no pattern."""
    leaking_inputs = {name for finding in findings if finding.code == "leakage" for name in finding.columns}
    return [
        finding
        for finding in findings
        if finding.code not in {"collinearity", "curvature"}
        or finding.severity == "info"
        or leaking_inputs.isdisjoint(finding.columns)
    ]


def _remove_outlier_artefacts(findings: list[Finding], context: DiagnosticContext) -> list[Finding]:
    """Remove the outlier-sensitive findings that disappear in a fit without the influential rows."""
    outlier_finding = next((finding for finding in findings if finding.rows), None)
    codes = {finding.code for finding in findings} & _OUTLIER_SENSITIVE_CODES
    if outlier_finding is None or not codes:
        return findings
    reduced_spec = replace(outlier_finding.fixes[0].spec, penalty=None, strength=None)
    try:
        source = context.fit_context.source
        reduced_context = DiagnosticContext(
            FitContext.create_with_folds(source, reduced_spec, None, is_approximate=True)
        )
    except LinregError:  # the remaining rows cannot be fitted
        return findings
    is_exact_fit = reduced_context.model.outcome.is_exact_fit
    artefact_codes = {code for code in codes if is_exact_fit or not CHECKS[code].run(reduced_context)}
    return [finding for finding in findings if finding.code not in artefact_codes]
