"""The outer validation: the whole search is repeated without each fold, and then predicts that fold."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.spec import ModelSpec
from linreg.evaluation.held_out import HeldOutPredictor
from linreg.evaluation.search.factors import build_factor_table
from linreg.evaluation.search.options import build_base_terms, list_target_scales, remove_baselines
from linreg.evaluation.search.sample import (
    SampleSource,
    Split,
    choose_outer_splitter,
    draw_sample,
    list_inner_splits,
    list_splits,
)
from linreg.evaluation.search.selection import select_terms
from linreg.evaluation.search.trial import TrialData
from linreg.least_squares.keyed_splitters import compute_group_keys
from linreg.least_squares.splitters import Splitter
from linreg.model.fitting import FitContext

# A penalty at this strength is least squares, except that it also predicts the only row of a level.
_NEGLIGIBLE_STRENGTH = 1e-7
_ROWS_PER_CAPPED_ERROR = 1000


@dataclass(frozen=True, eq=False)
class OuterErrors:
    """The errors on the held-out rows, in the target's original units, times the roots of their weights.

    Attributes:
        mean: Those of predicting the training rows' mean, or 0 if the model has no intercept.
        initial: Those of the model from which the search starts.
        shrunk: Those of that model under the adaptive penalty.
        searched: Those of the whole search.
    """

    mean: FloatArray
    initial: FloatArray
    shrunk: FloatArray
    searched: FloatArray


@dataclass(frozen=True, eq=False)
class SearchRunner:
    """Searches from the fit in `context`, on a sample of its rows."""

    context: FitContext

    @cached_property
    def splitter(self) -> Splitter:
        """The folds of the outer validation."""
        return choose_outer_splitter(self.context)

    @cached_property
    def sample(self) -> SampleSource:
        return draw_sample(self.context, self.splitter)

    @cached_property
    def splits(self) -> list[Split]:
        return list_splits(self.splitter, self.sample.chunk)

    @property
    def can_validate(self) -> bool:
        """Whether the target and the inputs vary in the sample, and the folds predict several of its rows."""
        chunk, spec = self.sample.chunk, self.context.spec
        is_varying = (np.ptp(compute_group_keys(chunk, names)) > 0 for names in ([spec.target], spec.inputs))
        return all(is_varying) and sum(int(split.is_test.sum()) for split in self.splits) > 1

    def encode_all_rows(self) -> list[TrialData]:
        """Return the whole sample on each scale of the target, as `select_terms` takes it."""
        indices = np.arange(self.sample.row_count)
        return self._encode_rows(indices, indices[:0])

    def validate_search(self, report_progress: Callable[[float], None]) -> OuterErrors:
        """Repeat the search for each outer fold, and call `report_progress` with the completed fraction."""
        chunk, spec = self.sample.chunk, self.context.spec
        target, splits = chunk.get_floats(spec.target), self.splits
        initial_errors, weights = HeldOutPredictor(self._fit_initial_folds()).compute_errors(chunk)
        predictions = np.full((3, len(chunk)), np.nan)

        def report_fold_progress(fold_index: int, fraction: float) -> None:
            report_progress((fold_index + fraction) / len(splits))

        for index, (is_training, is_test) in enumerate(splits):
            mean = np.average(target[is_training], weights=weights[is_training])
            predictions[0, is_test] = mean if spec.intercept else 0.0
            predictions[1:, is_test] = self._predict_fold(
                np.flatnonzero(is_training), np.flatnonzero(is_test), partial(report_fold_progress, index)
            )
        is_scored = ~np.isnan(predictions[0])
        errors = np.insert(target - predictions, 1, initial_errors, axis=0)[:, is_scored]
        mean_errors, initial, shrunk, searched = errors * _normalise_weights(weights[is_scored])
        return OuterErrors(mean_errors, initial, shrunk, _cap_extreme_errors(searched, initial))

    def compute_own_errors(self, context: FitContext) -> FloatArray:
        """Return the errors, weighted as in `OuterErrors`, that `context` has on its own folds."""
        errors, weights = HeldOutPredictor(context).compute_errors(self.sample.chunk)
        is_scored = ~np.isnan(errors)
        return errors[is_scored] * _normalise_weights(weights[is_scored])

    def _fit_initial_folds(self) -> FitContext:
        spec = self.context.spec
        if not spec.penalty:
            spec = replace(spec, penalty="adaptive", strength=_NEGLIGIBLE_STRENGTH, robust=False)
        if self.sample.row_count < self.context.least_squares.row_count:
            spec = replace(spec, terms=remove_baselines(spec.terms))
        return FitContext.create(self.sample, spec, self.splitter)

    @cached_property
    def _base_spec(self) -> ModelSpec:
        spec, dependence = self.context.spec, self.context.dependence
        roles = {} if dependence.kind == "independent" else {dependence.kind: dependence.column}
        return replace(
            spec,
            terms=build_base_terms(spec),
            time=roles.get("time", spec.time),
            groups=roles.get("groups", spec.groups),
        )

    def _predict_fold(
        self, training_indices: IntArray, test_indices: IntArray, report_progress: Callable[[float], None]
    ) -> list[FloatArray]:
        """Return the predictions of the base model and of the search. Their matrices are freed on return."""
        base_trial, selection = select_terms(
            self._encode_rows(training_indices, test_indices), report_progress
        )
        return [trial.predict_test_rows(len(test_indices)) for trial in (base_trial, selection.trial)]

    def _encode_rows(self, training_indices: IntArray, test_indices: IntArray) -> list[TrialData]:
        spec = self._base_spec
        minima = {name: minimum for name, (minimum, _) in self.context.least_squares.ranges.items()}
        rows = self.sample.select_rows(np.append(training_indices, test_indices))
        table = build_factor_table(spec, rows, len(training_indices), minima)
        splits = list_inner_splits(self.splitter, self.sample.chunk[training_indices])
        floor = 0.0 if minima[spec.target] >= 0 else -math.inf
        scales = list_target_scales(spec, minima[spec.target])
        return [TrialData(table, splits, scale, floor) for scale in scales]


def compute_rmse(errors: FloatArray) -> float:
    """Return the root mean square of `errors`."""
    return math.hypot(*errors.tolist()) / math.sqrt(len(errors))


def _cap_extreme_errors(errors: FloatArray, initial_errors: FloatArray) -> FloatArray:
    """Limit the worst one in a thousand of `errors` to the worst of `initial_errors`.

    A fold that holds out every extreme row must extrapolate to them, which the final model need not. One
    such error would otherwise outweigh the gain on all other rows.
    """
    indices = np.argsort(-np.abs(errors))[: len(errors) // _ROWS_PER_CAPPED_ERROR]
    capped, max_error = errors.copy(), np.abs(initial_errors).max()
    capped[indices] = np.clip(errors[indices], -max_error, max_error)
    return capped


def _normalise_weights(weights: FloatArray) -> FloatArray:
    """Return the square roots of `weights`, after scaling those to a mean of 1."""
    return np.asarray(np.sqrt(weights / weights.mean()))
