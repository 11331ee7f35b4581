"""The model and the residual statistics that all checks share."""

from dataclasses import replace
from functools import cached_property, partial

from linreg.core.arrays import IntArray
from linreg.core.messages import Message
from linreg.design.leakage.sample import TargetSample, draw_sample_positions, fetch_sample_chunks
from linreg.design.spec import ModelSpec
from linreg.evaluation.held_out import is_sampled_whole
from linreg.evaluation.probes import PowerProbe, list_probes
from linreg.evaluation.residual_statistics import (
    ResidualStatistics,
    compute_residual_statistics,
)
from linreg.least_squares.residuals import LinearPredictor
from linreg.linalg.blas import limit_blas_threads
from linreg.model.build import build_model
from linreg.model.fitting import FitContext
from linreg.model.model import Model
from linreg.model.uncertainty.evidence import ResidualEvidence
from linreg.model.uncertainty.summary import Dependence
from linreg.solvers.solution import run_solver
from linreg.sources.base import MapReduceJob
from linreg.sources.chunk import Chunk
from linreg.sources.sampling import select_positions

type _PassResult = tuple[ResidualStatistics, list[Chunk]]


class DiagnosticContext:
    """The ordinary least-squares fit of `fit_context`. Checks use it whatever the solver or the penalty."""

    def __init__(self, fit_context: FitContext) -> None:
        self.fit_context, self.least_squares = fit_context, fit_context.least_squares
        result = run_solver(fit_context.build_problem(), "exact")
        self.model: Model = build_model(result, fit_context.spec.to_ordinary())

    @property
    def spec(self) -> ModelSpec:
        """The user's specification, including any penalty or robust errors."""
        return self.fit_context.spec

    @property
    def row_count(self) -> int:
        """The number of rows used in the fit."""
        return self.least_squares.row_count

    @property
    def automatic_spec(self) -> ModelSpec:
        """`spec` with every detection turned on."""
        return replace(self.spec, robust=None, time=None, groups=None)

    @cached_property
    def evidence(self) -> ResidualEvidence:
        """The tests on the residuals. They run even if `spec` turns them off, so that a check can warn."""
        spec = self.spec
        is_detection_on = (spec.robust, spec.time, spec.groups) == (None, None, None)
        if is_detection_on or spec.time or spec.groups:
            return self.fit_context.evidence
        return replace(self.fit_context, spec=self.automatic_spec).evidence

    @property
    def dependence(self) -> Dependence:
        """The dependence that `spec` names, or else the one that the residuals show."""
        return self.evidence.dependence

    @cached_property
    def sample_chunks(self) -> list[Chunk]:
        """A bounded sample of the table, in the columns of the spec."""
        return fetch_sample_chunks(self.fit_context.source, self.spec.columns)

    @cached_property
    def target_sample(self) -> TargetSample:
        """The target and the inputs in a bounded sample of the rows used."""
        source, spec, select_rows = self.fit_context.source, self.spec, self.model.encoder.row_selector
        chunks = []
        for chunk in self.sample_chunks:
            kept_indices = select_rows(chunk).kept_indices
            columns = {name: chunk.columns[name] for name in (*spec.inputs, spec.target)}
            chunks.append(
                replace(chunk, columns=columns)[slice(None) if kept_indices is None else kept_indices]
            )
        return TargetSample.create(source, spec.target, chunks)

    @cached_property
    def probes(self) -> list[PowerProbe]:
        """The powers that are tested on every row."""
        with limit_blas_threads():
            return list_probes(self.model, self.evidence)

    @cached_property
    def residual_statistics(self) -> ResidualStatistics:
        """The statistics of all residuals. For a large table, the first access makes a pass over the rows."""
        model, source = self.model, self.fit_context.source
        residual_sd = model.residual_sd or 1.0
        if is_sampled_whole(source):
            with limit_blas_threads():
                return compute_residual_statistics(self.evidence.sample.block, self.probes, residual_sd)
        # The pass also collects `sample_chunks`, which would otherwise need one of its own.
        map_chunk = partial(
            _map_chunk, model.predictor, self.probes, residual_sd, draw_sample_positions(source)
        )
        values_per_row = len(model.encoder.columns) + len(self.probes)
        statistics, self.sample_chunks = source.run_job(
            MapReduceJob(Message("Checking"), self.spec.columns, map_chunk, _merge_results, values_per_row)
        )
        return statistics


def _map_chunk(
    predictor: LinearPredictor,
    probes: list[PowerProbe],
    residual_sd: float,
    positions: IntArray,
    chunk: Chunk,
) -> _PassResult:
    statistics = compute_residual_statistics(predictor.evaluate_chunk(chunk), probes, residual_sd)
    return statistics, select_positions(positions, chunk)


def _merge_results(first: _PassResult, second: _PassResult) -> _PassResult:
    return first[0] + second[0], first[1] + second[1]
