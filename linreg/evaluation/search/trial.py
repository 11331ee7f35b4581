"""A model inside a search, with the held-out errors by which the search judges it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.design.transforms.base import ScalarTransform
from linreg.evaluation.search.factors import Block, FactorTable, encode_block
from linreg.evaluation.search.ridge import RidgeFit, RidgeUpdate
from linreg.evaluation.search.sample import Split
from linreg.solvers.adaptive.evidence import BlockSystem
from linreg.solvers.adaptive.path import MULTIPLIERS

_FIRST_ITERATION_COUNT, _ITERATION_COUNT = 5, 2
_MIN_MULTIPLIER_GAIN = 0.005
# Errors are in units of the target's magnitude. This bound keeps their squares finite.
_MAX_ERROR = 1e50


@dataclass(frozen=True, eq=False)
class TrialData:
    """The training rows on one scale of the target.

    Attributes:
        table: The features and the target.
        splits: The inner folds, or none for leave-one-out.
        scale: The target's transform.
        floor: The lowest prediction.
    """

    table: FactorTable
    splits: Sequence[Split]
    scale: ScalarTransform
    floor: float

    @property
    def row_count(self) -> int:
        return len(self.table.target)

    @cached_property
    def root_weights(self) -> FloatArray:
        return np.sqrt(self.table.weights)

    @cached_property
    def transformed_target(self) -> FloatArray:
        return np.asarray(self.scale.apply(self.table.target))

    @cached_property
    def centre(self) -> float:
        return float(np.mean(self.transformed_target)) if self.table.has_intercept else 0.0

    @cached_property
    def target(self) -> FloatArray:
        """The target as it is fitted: transformed, centred and weighted."""
        return (self.transformed_target - self.centre) * self.root_weights

    @cached_property
    def is_scored(self) -> BoolArray:
        """The rows that have a held-out prediction."""
        masks = [split.is_test for split in self.splits] or [np.ones(self.row_count, dtype=bool)]
        return np.asarray(np.any(masks, axis=0))

    def encode_block(self, block: Block) -> FloatArray:
        """Return the weighted features of `block` in the training rows."""
        return encode_block(block, slice(self.row_count)) * self.root_weights

    def to_original_units(self, fitted: FloatArray) -> FloatArray:
        """Convert `fitted` values on the transformed scale to predictions."""
        return np.asarray(np.maximum(self.scale.invert(fitted), self.floor))

    def compute_losses(self, fits: Sequence[RidgeFit | RidgeUpdate]) -> FloatArray:
        """Return the scored rows' held-out squared errors, weighted and in original units.

        `fits` has the fit to all rows, and then the fit for each of `splits`.
        """
        if (leverage := fits[0].leverage) is None:
            residuals = np.select(
                [split.is_test for split in self.splits], [fit.residuals for fit in fits[1:]]
            )
        else:
            residuals = fits[0].residuals / np.maximum(1 - leverage, 1e-6)
        target = self.table.target
        errors = target - self.to_original_units(self.transformed_target - residuals / self.root_weights)
        relative_errors = np.minimum(np.abs(errors) / (np.abs(target).max() or 1.0), _MAX_ERROR)
        return np.asarray((relative_errors**2 * self.table.weights)[self.is_scored])


@dataclass(frozen=True, eq=False)
class Trial:
    """A penalised fit of `blocks`.

    Attributes:
        data: The training rows.
        blocks: The terms after the intercept.
        design: The features of the intercept and of `blocks`.
        sizes: The number of features of the intercept and of each block.
        strengths: The strength of each.
        multiplier: The factor on `strengths` that predicts the inner folds best.
        fits: The fit to all training rows, and then the fit for each of `data.splits`.
    """

    data: TrialData
    blocks: tuple[Block, ...]
    design: FloatArray
    sizes: IntArray
    strengths: FloatArray
    multiplier: float
    fits: tuple[RidgeFit, ...]

    @classmethod
    def create_all(cls, scales: Sequence[TrialData]) -> list[Trial]:
        """Fit the base blocks on each of `scales`, which share their table and their splits."""
        first = scales[0]
        blocks = tuple(first.table.base_blocks)
        parts = [first.root_weights[None] * first.table.has_intercept, *map(first.encode_block, blocks)]
        design, sizes = np.vstack(parts), np.array([len(part) for part in parts])
        training_designs = [design, *(design[:, split.is_training] for split in first.splits)]
        grams = [rows @ rows.T for rows in training_designs]
        return [_fit_trial(data, blocks, design, sizes, grams, None) for data in scales]

    @property
    def fit(self) -> RidgeFit:
        return self.fits[0]

    @cached_property
    def losses(self) -> FloatArray:
        """The held-out squared error of each scored row."""
        return self.data.compute_losses(self.fits)

    @property
    def error(self) -> float:
        """The held-out RMSE, in units that are the same for every trial on these rows."""
        return math.sqrt(self.losses.mean())

    @cached_property
    def coefficients(self) -> FloatArray:
        system = _build_system(self.data, self.design, self.sizes, self.fit.gram, self.fit.is_training)
        return system.compute_coefficients(self.strengths * self.multiplier)

    def estimate_strengths(self) -> Trial:
        """Return the trial with every strength estimated again."""
        grams = [fit.gram for fit in self.fits]
        return _fit_trial(self.data, self.blocks, self.design, self.sizes, grams, self)

    def predict_test_rows(self, row_count: int) -> FloatArray:
        """Return the predictions for the `row_count` test rows, in original units."""
        intercept = np.full((1, row_count), float(self.data.table.has_intercept))
        features = [encode_block(block, slice(self.data.row_count, None)) for block in self.blocks]
        return self.data.to_original_units(
            self.data.centre + self.coefficients @ np.vstack([intercept, *features])
        )


class TrialUpdate:
    """The effect on `trial` of adding `block` at `strength`, with the other strengths unchanged.

    Attributes:
        losses: The new held-out squared error of each scored row.
        whitened_features: Those of the update to the fit to all rows.
    """

    def __init__(self, trial: Trial, block: Block, strength: float) -> None:
        self._trial, self._block, self._strength = trial, block, strength
        self._features = trial.data.encode_block(block)
        self._updates = [
            RidgeUpdate(fit, trial.design, self._features, strength * (trial.multiplier if index else 1))
            for index, fit in enumerate(trial.fits)
        ]
        self.losses = trial.data.compute_losses(self._updates)
        self.whitened_features = self._updates[0].whitened_features

    def build_trial(self) -> Trial:
        """Return the trial that has the block."""
        trial = self._trial
        return replace(
            trial,
            blocks=(*trial.blocks, self._block),
            design=np.vstack([trial.design, self._features]),
            sizes=np.append(trial.sizes, len(self._features)),
            strengths=np.append(trial.strengths, self._strength),
            fits=tuple(update.build_fit() for update in self._updates),
        )


def _build_system(
    data: TrialData, design: FloatArray, sizes: IntArray, gram: FloatArray, is_training: BoolArray
) -> BlockSystem:
    target = data.target * is_training
    return BlockSystem(gram, design @ target, float(target @ target) or 1.0, int(is_training.sum()), sizes)


def _fit_trial(
    data: TrialData,
    blocks: tuple[Block, ...],
    design: FloatArray,
    sizes: IntArray,
    grams: Sequence[FloatArray],
    previous: Trial | None,
) -> Trial:
    """`grams` are those of all rows and then of each split. The estimates start from those of `previous`."""
    masks = [np.ones(data.row_count, dtype=bool), *(split.is_training for split in data.splits)]
    system, *fold_systems = (
        _build_system(data, design, sizes, gram, mask) for gram, mask in zip(grams, masks, strict=True)
    )
    if previous is None:
        strengths = system.estimate_strengths(_FIRST_ITERATION_COUNT)
    else:
        strengths = system.estimate_strengths(_ITERATION_COUNT, previous.strengths)
    fit = RidgeFit.create(system, strengths, design, data.target, masks[0], has_leverage=not data.splits)

    def fit_folds(multiplier: float) -> Trial:
        fold_fits = (
            RidgeFit.create(item, strengths * multiplier, design, data.target, mask)
            for item, mask in zip(fold_systems, masks[1:], strict=True)
        )
        return Trial(data, blocks, design, sizes, strengths, multiplier, (fit, *fold_fits))

    trial = fit_folds(previous.multiplier if previous else 1.0)
    for multiplier in sorted(MULTIPLIERS)[1:] if data.splits and previous is None else ():
        if (stronger := fit_folds(multiplier)).error > (1 - _MIN_MULTIPLIER_GAIN) * trial.error:
            break
        trial = stronger
    return trial
