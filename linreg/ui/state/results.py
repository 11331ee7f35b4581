"""Read-only access to the results that follow from a session state."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass

from linreg.core.errors import LinregError
from linreg.core.languages import get_language
from linreg.core.messages import Message
from linreg.design.spec import ModelSpec
from linreg.evaluation.cross_validation import CrossValidation, cross_validate_specs
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding
from linreg.evaluation.diagnostics.leakage import check_leakage
from linreg.evaluation.samples import FittedSample, sample_fitted_rows
from linreg.experiment.experiment import Experiment
from linreg.model.fitting import FitContext
from linreg.model.model import Model
from linreg.solvers.descent import Run
from linreg.solvers.penalty import PenaltyPath
from linreg.solvers.problem import Problem
from linreg.solvers.sweep import SweepResult, run_sweep
from linreg.ui.state.cache import DEFAULT_MAX_ENTRIES, ResultCache
from linreg.ui.state.dataset import Dataset
from linreg.ui.state.session import SavedModel, SessionState, Upload
lazy from linreg.storage.project import decode_project

_MAX_VALIDATION_ENTRIES = 15  # one run of the Model page scores every fix, the last change and the pins


class MissingDataError(LinregError):
    """A result needs the training table, which a project or the browser did not keep."""


@dataclass(frozen=True)
class SessionResults:
    """The results for `state`. Each is computed on first use and stored in `cache`."""

    state: SessionState
    cache: ResultCache

    def get_data_result[T](
        self, kind: str, compute: Callable[[], T], *key: Hashable, max_entries: int = DEFAULT_MAX_ENTRIES
    ) -> T:
        """Return the result of `compute`, which depends only on the current data and on `key`.

        `kind` and `max_entries` are as for `ResultCache.get_or_compute`.
        """
        return self.cache.get_or_compute(self.state.data_key, kind, key, compute, max_entries)

    def get_spec_result[T](
        self, kind: str, compute: Callable[[], T], *key: Hashable, max_entries: int = DEFAULT_MAX_ENTRIES
    ) -> T:
        """Return the result of `compute`, which depends only on the current data and spec, and on `key`.

        `kind` and `max_entries` are as for `ResultCache.get_or_compute`.
        """
        return self.get_data_result(kind, compute, self.spec, *key, max_entries=max_entries)

    def get_rendered_result[T](
        self, kind: str, render: Callable[[], T], *key: Hashable, max_entries: int = 1
    ) -> T:
        """Like `get_spec_result`, for a chart or a table whose text is in the current language."""
        return self.get_spec_result(kind, render, get_language(), *key, max_entries=max_entries)

    @property
    def experiment(self) -> Experiment:
        """The state's experiment."""
        return self.state.experiment

    @property
    def saved_model(self) -> Model | None:
        """The model of a project without data, or None."""
        if (saved := self.state.saved_model) is None:
            return None
        return self.get_data_result("saved model", lambda: decode_project(saved.content).model)

    @property
    def dataset(self) -> Dataset:
        """The training table. Raises MissingDataError if `state.has_rows` is false."""
        data_key = self.state.data_key
        if isinstance(data_key, SavedModel):
            raise MissingDataError(
                Message(
                    "This model was saved without its data. It can make predictions. For anything else, "
                    "upload {name} on the Data page, and your choices will be applied to it.",
                    name=self.model.training.name,
                )
            )
        if isinstance(data_key, Upload) and data_key.absent_digest:
            raise MissingDataError(
                Message(
                    "Your choices are kept, but the file is not. Open {name} again on the Data page, and "
                    "they will be applied to it.",
                    name=data_key.name,
                )
            )
        return self.cache.get_dataset(data_key)

    @property
    def spec(self) -> ModelSpec:
        """The experiment's spec, resolved against the table."""
        if saved_model := self.saved_model:
            return saved_model.spec
        requested, dataset = self.experiment.spec, self.dataset
        return self.get_data_result("spec", lambda: dataset.resolve_spec(requested), requested)

    @property
    def fit_context(self) -> FitContext:
        """The statistics from which every fit of the spec is computed."""
        return get_fit_context(self.cache, self.dataset, self.spec)

    @property
    def penalty_path(self) -> PenaltyPath:
        """The fits along the strengths of the spec's penalty."""
        return self.get_spec_result("penalty path", lambda: self.fit_context.compute_penalty_path())

    @property
    def model(self) -> Model:
        """The saved model, or else the fit of the spec."""
        return self.saved_model or self.get_spec_result("model", self._fit_model)

    @property
    def diagnostic_context(self) -> DiagnosticContext:
        """The residuals and other inputs of the checks."""
        return self.get_spec_result("diagnostic context", lambda: DiagnosticContext(self.fit_context))

    @property
    def leakage_findings(self) -> list[Finding]:
        """The findings of the leakage check alone, which is fast and accompanies every prediction."""
        if not self.state.has_rows:
            return []
        return self.get_spec_result("leakage findings", lambda: check_leakage(self.diagnostic_context))

    @property
    def unpenalised_model(self) -> Model:
        """The least-squares fit, which every solver should reach."""
        return self.diagnostic_context.model

    @property
    def fitted_sample(self) -> FittedSample:
        """A sample of the training rows with their predictions, for charts."""
        return self.get_spec_result(
            "fitted sample",
            lambda: sample_fitted_rows(self.model, self.dataset.source, self.diagnostic_context),
        )

    @property
    def sweep(self) -> SweepResult:
        """A run for each learning rate of the training settings."""
        settings = self.experiment.settings
        return self.get_spec_result(
            "sweep",
            lambda: run_sweep(
                self.get_problem(), settings.solver, settings.alphas, **settings.get_solver_options()
            ),
            settings,
            max_entries=1,
        )

    @property
    def selected_run(self) -> Run:
        """The run at the selected learning rate, or else the fastest run, or else the first."""
        sweep = self.sweep
        default_run = sweep.best or sweep.runs[0]
        return next((run for run in sweep.runs if run.alpha == self.experiment.followed), default_run)

    def get_problem(self, scaling: str | None = None) -> Problem:
        """Return the optimisation problem under `scaling`, which defaults to that of the settings."""
        name = scaling or self.experiment.settings.scaling
        return self.get_spec_result("problem", lambda: self.fit_context.build_problem(name), name)

    def get_validation_scores(self, *specs: ModelSpec) -> list[CrossValidation]:
        """Return the cross-validation of each of `specs`, all on the same rows of the table."""
        dataset = self.dataset
        return self.get_data_result(
            "validation scores",
            lambda: cross_validate_specs(dataset.source, [dataset.resolve_spec(spec) for spec in specs]),
            specs,
            max_entries=_MAX_VALIDATION_ENTRIES,
        )

    def has_blank_rows(self, target: str) -> bool:
        """Return whether the table is in memory and has rows in which the column `target` is missing."""
        if not self.state.has_rows or not self.dataset.is_in_memory:
            return False
        frame = self.dataset.table.frame
        return self.get_data_result("has blank rows", lambda: bool(frame[target].isna().any()), target)

    def evict_other_specs(self) -> None:
        """Evict the results of earlier specs. Each spec has a sample of several megabytes."""
        with suppress(LinregError):  # the spec is invalid, so the user is likely to return to the last one
            self.cache.retain_specs([self.experiment.spec, self.spec])

    def _fit_model(self) -> Model:
        if self.spec.penalty:
            return self.fit_context.build_penalised_model(self.penalty_path)
        return self.fit_context.build_model()


def get_fit_context(cache: ResultCache, dataset: Dataset, spec: ModelSpec) -> FitContext:
    """Return the fit context of the resolved `spec` on `dataset`, from `cache` if possible."""
    return cache.get_or_compute(
        dataset.key, "fit context", spec, lambda: FitContext.create(dataset.source, spec)
    )
