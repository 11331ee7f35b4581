"""The residuals of a bounded sample of the training rows, on which every detection runs."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.column_kinds import ColumnKind
from linreg.design.rows.selection import read_usable_runs
from linreg.design.spec import ModelSpec
from linreg.io.suitability import is_group_id_name
from linreg.least_squares.residuals import MAX_LEVERAGE, LinearPredictor
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.sources.base import Source
from linreg.sources.chunk import Chunk, to_index_array

# Under this many residual degrees of freedom, nothing is detected.
MIN_DEGREES_OF_FREEDOM = 15

_TIME_NAME = re.compile(
    r"(?:(?:fiscal|calendar|financial|survey|sales?|obs)[\W_]*)?"
    r"(?:years?|yr|fy|quarter|months?|weeks?|days?|date|time|timestamp|period|t|jahr|año|ano|anno|année|jaar"
    r"|år|год|年|年份|年度|年月|日期|时间)(?:[\W_]*(?:no|nr|number|index|id))?",
    re.IGNORECASE,
)
_MAX_CANDIDATE_COLUMNS = 60
# Below this mean, leverage changes no result, and it would cost more than the rest of the detection.
_NEGLIGIBLE_LEVERAGE = 0.002
_CLIP_SCALE = 3 * math.sqrt(math.pi / 2)  # three SDs of normal errors, in mean absolute errors


def is_time_column(name: str, kind: ColumnKind) -> bool:
    """Return whether the column `name` of this `kind` could order the rows in time."""
    return kind == "date" or (kind == "number" and bool(_TIME_NAME.fullmatch(name.strip())))


def list_sample_columns(source: Source, spec: ModelSpec) -> list[str]:
    """Return the columns of `spec`, and then the others in `source` that could order or group the rows."""
    named = [name for name in (spec.time, spec.groups) if isinstance(name, str)]
    others = [name for name in source.kinds if name not in spec.columns] if spec.robust is None else []
    kinds = source.kinds
    others.sort(
        key=lambda name: (
            not (is_time_column(name, kinds[name]) or is_group_id_name(name)),
            kinds[name] != "text",
        )
    )
    return list(dict.fromkeys([*spec.columns, *named, *others[:_MAX_CANDIDATE_COLUMNS]]))


class ResidualSample:
    """The least-squares residuals of the usable rows in a sample.

    Attributes:
        least_squares: The fit to all rows.
        kinds: The kind of each column of the table.
        block: The sample's columns, fitted values and residuals.
        chunk: The same rows, with the table's values in all of the requested `columns`.
        is_complete: Whether the sample holds every usable row.
    """

    def __init__(self, least_squares: LeastSquaresSolution, source: Source, columns: Sequence[str]) -> None:
        self.least_squares = least_squares
        self.kinds: Mapping[str, ColumnKind] = source.kinds
        selector = least_squares.encoder.row_selector
        chunk = read_usable_runs(source, selector, columns, least_squares.row_count)
        self.block = LinearPredictor.from_solution(least_squares).evaluate_chunk(chunk)
        kept_indices = self.block.rows.kept_indices
        self.chunk: Chunk = chunk if kept_indices is None else chunk[kept_indices]
        self.is_complete = len(self.chunk) == least_squares.row_count

    def __len__(self) -> int:
        return len(self.chunk)

    @property
    def spec(self) -> ModelSpec:
        """The spec of the least-squares fit."""
        return self.least_squares.encoder.spec

    @property
    def degrees_of_freedom(self) -> int:
        """The residual degrees of freedom of the fit."""
        return self.least_squares.row_count - len(self.least_squares.kept_indices)

    @property
    def residual_sd(self) -> float:
        """The residual standard deviation of the fit, at a weight of 1."""
        return math.sqrt(
            self.least_squares.elimination.residual_sum_of_squares / max(self.degrees_of_freedom, 1)
        )

    @cached_property
    def is_informative(self) -> bool:
        """Whether there are enough residuals, and they are more than the rounding of an exact formula."""
        least_squares = self.least_squares
        unexplained = least_squares.elimination.residual_sum_of_squares
        is_exact = unexplained <= 1e-10 * least_squares.explained_sum_of_squares
        return not is_exact and min(self.degrees_of_freedom, len(self)) >= MIN_DEGREES_OF_FREEDOM

    @cached_property
    def positions(self) -> IntArray:
        """The position of each row in the table."""
        return to_index_array(self.chunk.positions)

    @cached_property
    def leverage(self) -> FloatArray:
        """The leverage of each row."""
        mean_leverage = len(self.least_squares.kept_indices) / self.least_squares.row_count
        if mean_leverage < _NEGLIGIBLE_LEVERAGE and not self.is_complete:
            return np.full(len(self), mean_leverage)
        return self.block.leverage

    @cached_property
    def studentised(self) -> FloatArray:
        """The weighted residuals, scaled to a variance of 1. NaN for a row with a leverage of 1."""
        variances = np.where(self.leverage < MAX_LEVERAGE, 1 - self.leverage, np.nan) / self.block.weights
        studentised: FloatArray = self.block.residuals / np.sqrt(variances) / (self.residual_sd or 1.0)
        return studentised

    @cached_property
    def scores(self) -> FloatArray:
        """`studentised`, clipped so that no outlier decides a test, and standardised again."""
        return standardise_residuals(np.nan_to_num(self.studentised))


def standardise_residuals(residuals: FloatArray) -> FloatArray:
    """Clip `residuals` at three standard deviations, and give them a mean of 0 and a variance of 1."""
    centred = residuals - residuals.mean()
    bound = _CLIP_SCALE * np.abs(centred).mean()
    clipped: FloatArray = centred.clip(-bound, bound)
    clipped -= clipped.mean()
    return clipped / (math.sqrt(clipped @ clipped / len(clipped)) or 1.0)


def choose_significance(level: float, row_count: int) -> float:
    """Return the significance `level`, or a far stricter one for a small `row_count`."""
    return level if row_count >= 100 else min(level, 1e-3 if row_count >= 50 else 1e-4)
