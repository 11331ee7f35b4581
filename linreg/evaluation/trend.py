"""The fitted line of a model against one input, with the points to draw it through."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.design.filters import compute_filter_mask
from linreg.design.input_values import InputValues
from linreg.design.levels import MISSING_LEVEL, OTHER_LEVEL
from linreg.design.rows.selection import read_usable_runs
from linreg.design.spec import ModelSpec
from linreg.design.transforms.date_part import RecurringPart
from linreg.evaluation.samples import Sample
from linreg.model.model import Model
from linreg.model.prediction.cases import to_timestamp
from linreg.sources.base import Source
from linreg.sources.chunk import build_chunk, to_column_values

_GRID_POINT_COUNT = 60
_BACKGROUND_ROW_COUNT = 60


@dataclass(frozen=True, eq=False)
class TrendEvaluator:
    """Computes the lines of `model`, each averaged over the other inputs in the rows `background`."""

    model: Model
    background: InputValues

    @classmethod
    def create(cls, model: Model, source: Source) -> TrendEvaluator:
        """Take the background from the training rows of `model` in `source`."""
        encoder = model.encoder
        selector = encoder.row_selector
        rows = selector(read_usable_runs(source, selector, model.spec.columns, model.training.rows_used))
        indices = np.random.default_rng(0).permutation(len(rows))[:_BACKGROUND_ROW_COUNT]
        return cls(model, _select_rows(rows.get_input_values(encoder.levels), indices))

    def compute_line(self, name: str, observed: pd.Series[Any], level: float) -> dict[str, NDArray[Any]]:
        """Return the columns x and y for the input `name`, of which `observed` is a sample.

        If it is the only input, the columns low and high hold the range of a new case at `level`.
        """
        grid, x = self._build_grid(name, observed)
        if self.model.spec.inputs == (name,):
            predictions = self.model.predict(pd.DataFrame({name: x}), level)
            low, high = predictions["low"].to_numpy(), predictions["high"].to_numpy()
            return _drop_undefined_points(x, y=predictions["prediction"].to_numpy(), low=low, high=high)
        row_count = self.background.row_count
        if not row_count:
            return {"x": x[:0], "y": grid[:0]}
        values = _select_rows(self.background, np.tile(np.arange(row_count), len(grid)))
        numbers, codes = dict(values.numbers), dict(values.codes)
        (codes if name in codes else numbers)[name] = np.repeat(grid, row_count)
        model = self.model
        with np.errstate(all="ignore"):
            encoded = model.encoder.encode_cases(InputValues(values.row_count, numbers, codes))
        means = encoded[model.kept_indices].reshape(-1, len(grid), row_count).mean(axis=2)
        # The background is needed only for products with the input. Other columns have exact means.
        is_fixed = np.array([name not in column.input_columns for column in model.columns])
        means[is_fixed] = model.training.working_means[is_fixed, None]
        line = model.estimates.working @ means
        y = model.spec.target_transform.invert(line)
        return _drop_undefined_points(x, y=np.maximum(y, 0) if model.has_prediction_floor else y)

    def _build_grid(self, name: str, observed: pd.Series[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the input's values as the encoder takes them, and as the chart shows them."""
        model = self.model
        if levels := model.encoder.levels.get(name):
            if observed.dtype.kind == "f":
                codes = np.array(
                    [i for i, label in enumerate(levels) if label not in {MISSING_LEVEL, OTHER_LEVEL}], int
                )
                return codes, np.asarray(levels.to_numbers(codes))
            observed_levels = set(observed.tolist())
            codes = np.flatnonzero([label in observed_levels for label in levels])
            return codes, np.array(list(levels), dtype=object)[codes]
        minimum, maximum = model.training.ranges[name]
        grid = np.linspace(minimum, maximum, _GRID_POINT_COUNT)
        if any(isinstance(item, RecurringPart) and item.column == name for item in model.spec.transforms):
            # An even grid would beat against the week, and draw waves that are not in the model.
            days = np.unique(np.asarray(to_column_values(observed)))
            grid = days[(minimum <= days) & (days <= maximum)]
        return grid, to_timestamp(grid).to_numpy() if name in model.encoder.date_columns else grid


def find_used_points(sample: Sample, spec: ModelSpec) -> BoolArray:
    """Return whether each row of `sample` passes the filters of `spec`, and is not set aside."""
    is_kept = compute_filter_mask(spec.filters, build_chunk(sample.values, 0))
    return is_kept & ~sample.values.index.isin(spec.without_rows)


def _drop_undefined_points(x: NDArray[Any], **columns: FloatArray) -> dict[str, NDArray[Any]]:
    is_defined = ~np.isnan(np.stack(list(columns.values()))).any(axis=0)
    return {field: values[is_defined] for field, values in {"x": x, **columns}.items()}


def _select_rows(values: InputValues, indices: IntArray) -> InputValues:
    numbers = {name: column[indices] for name, column in values.numbers.items()}
    return InputValues(
        len(indices), numbers, {name: column[indices] for name, column in values.codes.items()}
    )
