"""The held-out error of each suggested fix, which decides whether it is offered."""

from collections.abc import Sequence
from dataclasses import replace

from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.design.spec import ModelSpec
from linreg.evaluation.cross_validation import CrossValidation, cross_validate_variants
from linreg.evaluation.diagnostics.finding import Finding, Fix
from linreg.model.fitting import FitContext

type _Scores = dict[ModelSpec, tuple[CrossValidation, CrossValidation]]

_MAX_ERROR_RATIO = 1.01  # a smaller change is within the noise of cross-validation


def score_fixes(findings: list[Finding], context: FitContext) -> list[Finding]:
    """Return `findings` with their fixes scored, best first, and without those that make `context` worse."""
    specs = list(dict.fromkeys(fix.spec for finding in findings for fix in finding.fixes if fix.is_scored))
    scores = _score_specs(context, specs) if specs else {}
    return [_select_fixes(finding, scores) for finding in findings]


def _score_specs(context: FitContext, specs: Sequence[ModelSpec]) -> _Scores:
    try:
        before, *others = cross_validate_variants(context, specs)
    except LinregError:  # one of them cannot be fitted or validated
        parts = [_score_specs(context, [spec]) for spec in specs] if specs[1:] else []
        return {spec: scores for part in parts for spec, scores in part.items()}
    return {spec: (before, after) for spec, after in zip(specs, others, strict=True)}


def _select_fixes(finding: Finding, scores: _Scores) -> Finding:
    fixes = [replace(fix, scores=scores.get(fix.spec)) for fix in finding.fixes]
    if finding.code == "leakage":  # dropping a leak raises the error, but the higher figure is the true one
        return replace(finding, fixes=tuple(fixes))
    scored = sorted((fix for fix in fixes if fix.scores), key=_compute_error_ratio)
    worse = [fix for fix in scored if not _is_acceptable(fix, finding)]
    offered = (*(fix for fix in scored if fix not in worse), *(fix for fix in fixes if not fix.is_scored))
    if offered or not worse:
        return replace(finding, fixes=offered)
    note = Message(
        "“{fix}” is not offered, because it would raise the error on unseen rows.", fix=worse[0].label
    )
    return replace(finding, fixes=(), message_text=join_sentences([finding.message_text, note]))


def _is_acceptable(fix: Fix, finding: Finding) -> bool:
    """A mistyped row is predicted worse once it is set aside, so the other rows can justify that fix."""
    helps_other_rows = (
        bool(finding.rows) and _compute_error_ratio(fix, on_kept_rows=True) < 1 / _MAX_ERROR_RATIO
    )
    return helps_other_rows or _compute_error_ratio(fix) <= _MAX_ERROR_RATIO


def _compute_error_ratio(fix: Fix, on_kept_rows: bool = False) -> float:
    before, after = (
        (score.on_kept_rows or score if on_kept_rows else score).rmse for score in fix.scores or ()
    )
    return after / before if before else 1 + after
