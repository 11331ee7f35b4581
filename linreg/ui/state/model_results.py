"""Cached results that the Model page shares with other pages."""

from contextlib import suppress

from linreg.core.errors import LinregError
from linreg.evaluation.assessment import Assessment
from linreg.evaluation.cross_validation import CrossValidation, cross_validate_context
from linreg.evaluation.diagnostics.finding import Finding
from linreg.evaluation.diagnostics.registry import detect_findings
from linreg.evaluation.fix_scores import score_fixes
from linreg.evaluation.importance.summary import ImportanceSummary
from linreg.least_squares.splitters import choose_splitter
from linreg.model.fitting import FitContext
from linreg.presentation.text.model import partition_findings
from linreg.ui.state.results import SessionResults

_MAX_NARROW_INPUTS = 20  # with more, the ranking needs the space, so only the first finding is unfolded


def get_importance(results: SessionResults) -> ImportanceSummary:
    """Return the ranking and the effects for the model of `results`. They need the training table."""
    return results.get_spec_result(
        "importance", lambda: ImportanceSummary.create(results.model, results.fit_context)
    )


def get_findings(results: SessionResults) -> list[Finding]:
    """Return the findings of every check on the model of `results`, with unscored fixes."""
    return results.get_spec_result("unscored findings", lambda: detect_findings(results.diagnostic_context))


def get_scored_findings(results: SessionResults, findings: list[Finding]) -> list[Finding]:
    """Return `findings`, which come from `get_findings`, with their fixes scored. Each costs a fit."""
    indices = [get_findings(results).index(finding) for finding in findings]

    def compute_scores() -> list[Finding]:
        context = results.fit_context
        with suppress(LinregError):  # the fixes are then offered without scores
            context = _get_validation_context(results)
        return score_fixes(findings, context)

    return results.get_spec_result("scored findings", compute_scores, *indices)


def split_findings(results: SessionResults) -> tuple[list[Finding], list[Finding]]:
    """Return the findings of `results` that a page shows, with scored fixes, and those that it folds."""
    is_wide = len(results.spec.inputs) > _MAX_NARROW_INPUTS
    main_findings, other_findings = partition_findings(get_findings(results), 1 if is_wide else 3)
    return main_findings and get_scored_findings(results, main_findings), other_findings


def get_verdict_score(results: SessionResults) -> CrossValidation:
    """Return the held-out error of the model of `results`, under the scheme that suits its rows."""
    return results.get_spec_result(
        "verdict", lambda: cross_validate_context(_get_validation_context(results))
    )


def get_assessment(results: SessionResults) -> Assessment:
    """Return the checks and the verdict for the model of `results`, from what the Model page has cached."""
    findings = get_scored_findings(results, get_findings(results))
    return Assessment.from_findings(results.diagnostic_context, findings, lambda: get_verdict_score(results))


def _get_validation_context(results: SessionResults) -> FitContext:
    """Return the fit context of `results` if it has the folds that it needs, or else a refit with folds."""
    context = results.fit_context
    if context.least_squares.splitter is not None or not choose_splitter(context.source, [context.spec]):
        return context
    return results.get_spec_result(
        "validation context",
        lambda: FitContext.create_for_validation(context.source, context.spec),
        max_entries=1,
    )
