"""The bounded sample of training rows on which the ranking and the effects are computed."""

from collections.abc import Collection, Sequence

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.transforms.base import Transform
from linreg.least_squares.splitters import RandomSplitter, Splitter
from linreg.model.factors import compute_outputs, list_factor_transforms, multiply_factors
from linreg.model.fitting import FitContext
from linreg.model.model import Model
from linreg.sources.chunk import Chunk
from linreg.sources.sampling import draw_positions

_MAX_ROWS = 5000
# Each fold costs a solution, whose time grows with the cube of the columns.
_NARROW_MODEL_COLUMNS, _NARROW_FOLD_COUNT, _WIDE_FOLD_COUNT = 60, 20, 5


class EncodedSample:
    """Training rows of `model`, from the `context` that it was fitted in.

    Attributes:
        model: The fitted model.
        values: The inputs.
        columns: Every working column, redundant or not, with an array row for each.
        target: The target on the fitted scale.
        coefficients: The model's coefficient for each of `columns`, or 0 for a redundant one.
        residuals: The target minus the fitted value.
        weights: The weight of each row. They sum to 1.
        splitter: The validation scheme. Random folds stand in for leave-one-out.
        folds: The fold of each row.
        fold_indices: The rows of each fold.
    """

    def __init__(self, model: Model, context: FitContext) -> None:
        encoder, chunk = model.encoder, context.evidence.sample.chunk
        chunk = chunk[draw_positions(len(chunk), _MAX_ROWS, np.random.default_rng(0))]
        rows = encoder.row_selector(chunk)
        encoded: FloatArray = encoder.encode_rows(rows, is_weighted=False)
        weights = encoder.get_weights(rows)
        self.model, self.values = model, rows.get_input_values(encoder.levels)
        self.columns, self.target = encoded[:-1], encoded[-1] + encoder.target_centre
        self.coefficients = np.zeros(len(self.columns))
        self.coefficients[model.kept_indices] = model.estimates.working
        self.residuals: FloatArray = self.target - self.coefficients @ self.columns
        self.weights: FloatArray = weights / weights.sum()
        self._outputs = compute_outputs(
            encoder, self.values, list_factor_transforms(encoder, model.spec.inputs)
        )
        self._column_indices: dict[Transform, list[int]] = {transform: [] for transform in self._outputs}
        for index, column in enumerate(encoder.columns):
            for transform in column.transforms:
                self._column_indices[transform].append(index)
        self._input_transforms: dict[str, list[Transform]] = {name: [] for name in model.spec.inputs}
        for transform in self._outputs:
            for name in transform.input_columns:
                self._input_transforms[name].append(transform)
        self.splitter: Splitter
        self.folds: IntArray
        if context.dependence.kind != "independent" and (splitter := context.evidence.create_splitter()):
            self.splitter, self.folds = splitter, splitter.assign_folds(chunk)
        else:
            is_narrow = len(encoder.columns) <= _NARROW_MODEL_COLUMNS
            fold_count = min(_NARROW_FOLD_COUNT if is_narrow else _WIDE_FOLD_COUNT, len(chunk))
            self.splitter = RandomSplitter(len(chunk), fold_count)
            self.folds = self.splitter.assign_folds(Chunk({}, range(len(chunk)), range(len(chunk))))
        self.fold_indices = [np.flatnonzero(self.folds == fold) for fold in range(self.splitter.fold_count)]

    def find_columns(self, transforms: Collection[Transform]) -> list[int]:
        """Return the indices of the working columns that have a factor from `transforms`."""
        return sorted({index for transform in transforms for index in self._column_indices[transform]})

    def find_transforms(self, inputs: Collection[str]) -> list[Transform]:
        """Return the transforms that read any of `inputs`. Unlike `list_factor_transforms`, it is fast."""
        return list(dict.fromkeys(item for name in inputs for item in self._input_transforms[name]))

    def multiply_factors(self, column_index: int, transforms: Sequence[Transform]) -> FloatArray:
        """Return the product, in each row, of the factors of column `column_index` from `transforms`."""
        outputs = {transform: self._outputs[transform] for transform in transforms}
        product = multiply_factors(self.model.encoder, column_index, outputs)
        return np.broadcast_to(product, len(self.target))
