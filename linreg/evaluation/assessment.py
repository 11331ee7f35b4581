"""Cross-validation and diagnostics of a model, computed once for both the terminal and the report."""

from collections.abc import Callable
from dataclasses import dataclass

from linreg.core.errors import LinregError
from linreg.core.messages import Text
from linreg.design.resolution import resolve_spec
from linreg.evaluation.cross_validation import CrossValidation, cross_validate_context
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding
from linreg.evaluation.diagnostics.registry import run_checks
from linreg.model.fitting import FitContext
from linreg.model.model import Model
from linreg.model.training_data import require_training_data
from linreg.sources.factory import Data, create_source


@dataclass(frozen=True, eq=False)
class Assessment:
    """The findings and the cross-validation score of a fit."""

    diagnostic_context: DiagnosticContext
    findings: list[Finding]
    score: CrossValidation | None  # None if there are too few rows
    error_message: Text | None = None  # the reason why `score` is None

    @classmethod
    def create(cls, fit_context: FitContext) -> Assessment:
        """Assess `fit_context`, which must come from `FitContext.create_for_validation`."""
        context = DiagnosticContext(fit_context)
        return cls.from_findings(context, run_checks(context), lambda: cross_validate_context(fit_context))

    @classmethod
    def from_findings(
        cls, context: DiagnosticContext, findings: list[Finding], get_score: Callable[[], CrossValidation]
    ) -> Assessment:
        """Combine the `findings` on `context` with the result of `get_score`, or with its error."""
        try:
            return cls(context, findings, get_score())
        except LinregError as error:
            return cls(context, findings, None, error.message)


def create_training_context(model: Model, data: Data) -> FitContext:
    """Return the context for assessing `model`, or raise LinregError unless `data` is its training rows."""
    source = create_source(data)
    require_training_data(model, source)
    return FitContext.create_for_validation(source, resolve_spec(model.spec, source))
