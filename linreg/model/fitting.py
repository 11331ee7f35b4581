"""Combines a source, a spec and a solver to fit a model or to compare the solvers."""

import copy
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from linreg.core import limits
from linreg.core.errors import LinregError, UnknownOptionError
from linreg.core.messages import Message
from linreg.design.spec import ModelSpec, SearchOptimism
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.least_squares.solve import solve_least_squares
from linreg.least_squares.splitters import Splitter, choose_splitter
from linreg.linalg.blas import limit_blas_threads
from linreg.model.build import build_model
from linreg.model.model import Model
from linreg.model.uncertainty.estimation import estimate_uncertainty
from linreg.model.uncertainty.evidence import ResidualEvidence
from linreg.model.uncertainty.sample import ResidualSample, list_sample_columns
from linreg.model.uncertainty.summary import Dependence
from linreg.solvers.problem import Problem
from linreg.solvers.registry import SOLVERS
from linreg.solvers.solution import SolverResult, run_solver
from linreg.sources.base import Source
lazy from linreg.model.fold_predictor import FoldPredictor
lazy from linreg.solvers.penalty import PenaltyPath, compute_penalty_path


@dataclass(frozen=True, eq=False)
class FitContext:
    """The result of the pass for `spec` over `source`. Other rates and scalings need no further pass.

    Attributes:
        source: The table.
        spec: The model's specification.
        least_squares: The solution. For a penalty or validation, it has the folds for independent rows.
        seconds: The duration of the pass.
        fold_count: The requested number of folds, or None for the scheme's default.
        has_fixed_folds: Whether the folds of `least_squares` apply even if the rows are dependent.
    """

    source: Source
    spec: ModelSpec
    least_squares: LeastSquaresSolution
    seconds: float
    fold_count: int | None = None
    has_fixed_folds: bool = False

    @classmethod
    def create(cls, source: Source, spec: ModelSpec, splitter: Splitter | None = None) -> FitContext:
        """Run the pass for `spec` over `source`. A `splitter` replaces the folds that suit the rows."""
        if splitter is not None:
            return cls.create_with_folds(source, spec, splitter)
        return cls._run_pass(source, spec, choose_splitter(source, [spec]) if spec.penalty else None)

    @classmethod
    def create_with_folds(
        cls, source: Source, spec: ModelSpec, splitter: Splitter | None, is_approximate: bool = False
    ) -> FitContext:
        """Run a pass that validates on the folds of `splitter`, or by leave-one-out if it is None.

        `is_approximate` is as for `solve_least_squares`. It suffices if only held-out errors are read.
        """
        return replace(cls._run_pass(source, spec, splitter, is_approximate), has_fixed_folds=True)

    @classmethod
    def create_for_validation(
        cls, source: Source, spec: ModelSpec, fold_count: int | None = None, seed: int = 0
    ) -> FitContext:
        """Run a pass that also serves validation. `fold_count` and `seed` are as for `choose_splitter`."""
        context = cls._run_pass(source, spec, choose_splitter(source, [spec], fold_count, seed))
        return replace(context, fold_count=fold_count)

    @classmethod
    def _run_pass(
        cls, source: Source, spec: ModelSpec, splitter: Splitter | None, is_approximate: bool = False
    ) -> FitContext:
        start_time = time.perf_counter()
        if _needs_evidence(spec):
            source.request_run_sample(list_sample_columns(source, spec))
        least_squares = solve_least_squares(source, spec, splitter, is_approximate=is_approximate)
        return cls(source, spec, least_squares, time.perf_counter() - start_time)

    def with_optimism(self, optimism: SearchOptimism) -> FitContext:
        """Return this context, whose spec has an optimism already, with `optimism` and its cached results."""
        context = copy.copy(self)
        object.__setattr__(context, "spec", replace(self.spec, optimism=optimism))
        return context

    @cached_property
    def evidence(self) -> ResidualEvidence:
        """The tests on a sample of the least-squares residuals."""
        sample = ResidualSample(self.least_squares, self.source, list_sample_columns(self.source, self.spec))
        return ResidualEvidence(sample, self.spec)

    @property
    def dependence(self) -> Dependence:
        """How the rows depend on each other, as the spec says or the residuals show."""
        with limit_blas_threads():
            return self.evidence.dependence if _needs_evidence(self.spec) else Dependence()

    @cached_property
    def validation(self) -> LeastSquaresSolution:
        """The solution whose folds suit `dependence`. Dependent rows cost another pass."""
        if self.has_fixed_folds or self.dependence.kind == "independent":
            return self.least_squares
        fold_count = self.fold_count and min(self.fold_count, limits.FOLDS.value)
        return solve_least_squares(self.source, self.spec, self.evidence.create_splitter(fold_count))

    @cached_property
    def fold_predictor(self) -> FoldPredictor | None:
        """The held-out fits of `validation`, or None for leave-one-out."""
        if (splitter := self.validation.splitter) is None:
            return None
        coefficients = self.compute_penalty_path().fold_coefficients if self.spec.penalty else None
        return FoldPredictor(self.validation, splitter, coefficients)

    def build_problem(self, scaling: str = "zscore") -> Problem:
        """Return the least-squares problem under `scaling`, a key of `SCALINGS`."""
        return Problem.create(self.least_squares, self.source, scaling)

    def compute_penalty_path(self) -> PenaltyPath:
        """Fit and cross-validate the spec's penalty over a range of strengths. The result is cached."""
        return self._penalty_path

    @cached_property
    def _penalty_path(self) -> PenaltyPath:
        problem = Problem.create(self.validation, self.source, "zscore")
        return compute_penalty_path(
            problem, str(self.spec.penalty), self.spec.strength, is_searched=self.spec.optimism is not None
        )

    def build_model(self, solver: str = "exact", scaling: str = "zscore", /, **options: object) -> Model:
        """Fit the model with `solver` under `scaling`. `options` are as for `run_solver`."""
        if self.spec.penalty is None:
            result = run_solver(self.build_problem(scaling), solver, **options)
            return self._estimate_uncertainty(build_model(result, self.spec))
        if solver != "exact" or scaling != "zscore" or options:
            message = Message(
                "A {penalty} fit has its own solver, on z-scores. Leave those options out.",
                penalty=self.spec.penalty,
            )
            raise UnknownOptionError(message) if options else LinregError(message)
        return self.build_penalised_model(self.compute_penalty_path())

    def build_penalised_model(self, path: PenaltyPath) -> Model:
        """Return the model at the chosen strength of `path`."""
        result = SolverResult(path.problem, "exact", path.thetas[path.chosen_index], "converged", 0.0)
        return self._estimate_uncertainty(
            build_model(result, self.spec, float(path.strengths[path.chosen_index]))
        )

    @limit_blas_threads()
    def _estimate_uncertainty(self, model: Model) -> Model:
        if not _needs_evidence(self.spec) and not model.is_wide:  # the textbook has no range for a wide model
            return model
        # Otherwise ranges use leave-one-out errors, so that they do not depend on the context's folds.
        needs_folds = (model.is_wide or self.spec.robust is not False) and (
            self.spec.penalty or self.dependence.kind != "independent"
        )
        return estimate_uncertainty(
            model, self.evidence, self.source, self.fold_predictor if needs_folds else None
        )


def _needs_evidence(spec: ModelSpec) -> bool:
    return bool(spec.robust is None or spec.time or spec.groups)


def solve_all(problem: Problem, options: Mapping[str, Mapping[str, object]]) -> list[SolverResult]:
    """Solve `problem` with every solver. `options` maps a solver's name to its options."""
    return [run_solver(problem, name, **options.get(name, {})) for name in SOLVERS]


def build_comparison_frame(context: FitContext, results: Sequence[SolverResult]) -> pd.DataFrame:
    """Return a row for each of `results`. Each time includes the pass of `context`, as in a separate fit."""
    rows = [
        (
            result.status,
            result.run.iterations if result.run else None,
            context.seconds + result.seconds,
            result.cost,
            result.distance,
            result.agrees,
            str(result.reason),
        )
        for result in results
    ]
    index = pd.Index([result.solver for result in results], name="solver")
    columns = ["status", "iterations", "seconds", "cost", "distance", "agrees", "reason"]
    return pd.DataFrame(rows, index, columns).astype({"iterations": "Int64"})
