"""The encoder that fitting and prediction share.

It produces *working* columns: x − c instead of x, (x − c)² instead of x², and so on, with c near the mean.
They span the same models as the original columns, with far less rounding error.
"""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linreg.core.arrays import FloatArray
from linreg.design.centering import Centering
from linreg.design.columns import DesignColumn, expand_terms
from linreg.design.input_values import InputValues
from linreg.design.levels import Levels, build_levels
from linreg.design.rows.selection import RowSelector, SelectedRows
from linreg.design.spec import ModelSpec
from linreg.design.transforms.base import Basis, Transform, TransformState, Variable
from linreg.design.transforms.category import Category
from linreg.design.transforms.missing import Fill
from linreg.linalg.double_double import AnyPrecisionArray, DoubleDouble, compute_sqrt
lazy from linreg.design.filled_inputs import FilledInputEncoder

type _Outputs = dict[Transform, Sequence[NDArray[Any]]]


class WorkingFactor(NamedTuple):
    """A factor (basis − centre) ** exponent of a working column. `centre` is None if it is not centred."""

    basis: Basis
    centre: float | None
    exponent: int


@dataclass(frozen=True, eq=False)
class Encoder:
    """A spec with everything that was learned about its columns.

    Attributes:
        spec: The resolved specification.
        states: The learned state of each transform in `spec.terms`.
        date_columns: The inputs that are read as days since 1970.
        centres: The value subtracted from each numeric basis, and from the transformed target.
        excluded_indices: Redundant columns that centring must not depend on.
        fills: The substitute for each of `spec.filled_variables`.
        filtered_counts: The number of rows that each of `spec.filters` removed.
        derived_ranges: The minimum and the maximum of each of `spec.derived_variables` in the rows used.
    """

    spec: ModelSpec
    states: Mapping[Transform, TransformState]
    date_columns: frozenset[str]
    centres: Mapping[Basis, float]
    excluded_indices: frozenset[int] = field(default=frozenset())
    fills: Mapping[Variable, Fill] = frozendict()
    filtered_counts: tuple[int, ...] = ()
    derived_ranges: Mapping[Transform, tuple[float, float]] = frozendict()

    @cached_property
    def columns(self) -> tuple[DesignColumn, ...]:
        indicated = {variable for variable in self.fill_values if self.fills[variable].missing_count}
        return expand_terms(self.spec, self.states, indicated)

    @cached_property
    def fill_values(self) -> Mapping[Any, float]:
        """The substitute for a missing value of each numeric variable that has one."""
        return {variable: value for variable, (value, _) in self.fills.items() if not isinstance(value, str)}

    @cached_property
    def row_selector(self) -> RowSelector:
        return RowSelector(self.spec)

    @cached_property
    def levels(self) -> Mapping[str, Levels]:
        """The levels of each category input, with the baseline first."""
        return {
            transform.column: build_levels(
                list(map(str, state)),
                str(self.fills[transform].value) if transform in self.fills else None,
                is_pooled=bool(transform.min_count),
                is_filled=self.spec.missing == "indicator",
            )
            for transform, state in self.states.items()
            if isinstance(transform, Category)
        }

    @cached_property
    def target_centre(self) -> float:
        """The value subtracted from the transformed target."""
        return self.centres[Basis(self.spec.target_transform)]

    @cached_property
    def plain_centres(self) -> FloatArray | None:
        """The centres of the inputs and the target, if centring is all that a complete row needs."""
        spec = self.spec
        if spec.weights or spec.filters or spec.without_rows or spec.is_target_transformed:
            return None
        if [*(column.unchanged_input for column in self.columns[1:]), spec.target] != list(spec.columns):
            return None
        return np.append([self.get_offset(j) for j in range(1, len(self.columns))], self.target_centre)

    def with_spec(self, spec: ModelSpec) -> Encoder:
        """Return a copy for `spec`, which must have the same terms, and so keeps the cached columns."""
        encoder = copy.copy(self)
        vars(encoder).update(spec=spec, row_selector=RowSelector(spec))
        vars(encoder).pop("plain_centres", None)
        return encoder

    def include_set_aside_rows(self) -> Encoder:
        """Return a copy that also selects the valid rows in `spec.without_rows`, in order to score them."""
        encoder = copy.copy(self)
        vars(encoder).update(row_selector=RowSelector(self.spec, keeps_set_aside_rows=True))
        return encoder

    def get_state(self, transform: Transform) -> TransformState:
        """Return the state of `transform`. The target's transform and the base of a power have none."""
        return self.states.get(transform, ())

    def get_basis_name(self, basis: Basis) -> str:
        """Return the name of `basis`, such as `log(area)` or `district[Harbour]`."""
        return basis.transform.get_column_names(self.get_state(basis.transform))[basis.output_index]

    def get_working_factors(self, column_index: int) -> list[WorkingFactor]:
        """Return the factors whose product is working column `column_index`."""
        is_centred = self._centering.is_centred[column_index]
        return [
            WorkingFactor(basis, self.centres.get(basis) if is_centred else None, exponent)
            for basis, exponent in self.columns[column_index].monomial
        ]

    def get_offset(self, column_index: int) -> float:
        """Return the original value minus the working value of the main effect `column_index`."""
        return self.get_working_factors(column_index)[0].centre or 0.0

    def complete_values(self, values: InputValues) -> InputValues:
        """Return `values` with the fill values, and the numbers of the inputs that are also categories."""
        numbers = dict(values.numbers)
        for name in values.codes.keys() & self.spec.numeric_inputs:
            level_numbers = self.levels[name].to_numbers(values.codes[name])
            numbers[name] = np.where(np.isnan(level_numbers), numbers.get(name, np.nan), level_numbers)
        return replace(values, numbers=numbers, fill_values=self.fill_values)

    def encode_cases(self, values: InputValues) -> FloatArray:
        """Return the working columns of `values`, with one array row for each column."""
        values = self.complete_values(values)
        encoded = np.empty((len(self.columns), values.row_count))
        outputs: _Outputs = {}
        for index, factors in enumerate(self._working_factors):
            encoded[index] = self._multiply_factors(factors, values, outputs)
        return encoded

    def iterate_original_columns(self, values: InputValues, indices: Sequence[int]) -> Iterator[FloatArray]:
        """Yield the uncentred columns of `values` that are at `indices`."""
        values = self.complete_values(values)
        outputs: _Outputs = {}
        for index in indices:
            factors = [factor._replace(centre=None) for factor in self._working_factors[index]]
            yield self._multiply_factors(factors, values, outputs)

    def encode_rows(
        self,
        rows: SelectedRows,
        is_exact: bool = False,
        is_weighted: bool = True,
        allow_overwrite: bool = False,
    ) -> AnyPrecisionArray:
        """Return the working columns of `rows` and then the centred target, one array row for each.

        Args:
            rows: The training rows.
            is_exact: Compute in double-double precision.
            is_weighted: Multiply each case by the square root of its weight.
            allow_overwrite: Allow the result to reuse `rows.matrix`, which halves the CPU cache needed.
        """
        values = self.complete_values(rows.get_input_values(self.levels))
        outputs: _Outputs = {}
        shape = (len(self.columns) + 1, len(rows))
        has_fast_path = rows.is_complete and not is_exact
        is_in_place = allow_overwrite and has_fast_path and self._matches_row_matrix
        buffer = rows.matrix[: shape[0]] if is_in_place else np.empty(shape)
        encoded: AnyPrecisionArray = DoubleDouble(buffer) if is_exact else buffer
        remaining = set(range(len(self.columns)))
        for start, matrix_row, centres in self._identity_runs if has_fast_path else ():
            stop = start + len(centres)
            np.subtract(rows.matrix[matrix_row : matrix_row + len(centres)], centres, out=encoded[start:stop])
            remaining -= set(range(start, stop))
        if not (rows.is_complete or is_exact):
            self._filled_input_encoder.encode_matrix(rows.matrix, buffer)
            remaining -= self._filled_input_encoder.column_indices
        for index in remaining:
            encoded[index] = self._multiply_factors(self._working_factors[index], values, outputs, is_exact)
        target = WorkingFactor(Basis(self.spec.target_transform), self.target_centre, 1)
        encoded[-1] = self._multiply_factors([target], values, outputs, is_exact)
        if self.spec.weights and is_weighted:
            weights = self.get_weights(rows)
            encoded *= compute_sqrt(weights) if is_exact else np.sqrt(weights)
        return encoded

    def get_weights(self, rows: SelectedRows) -> FloatArray:
        """Return the weight of each of `rows`, which is 1 in an unweighted model."""
        spec = self.spec
        return spec.compute_weights(rows.numbers[spec.weights]) if spec.weights else np.ones(len(rows))

    def build_working_to_original(self) -> DoubleDouble:
        """Return the matrix that converts working coefficients to original ones."""
        return self._centering.build_working_to_original()

    def build_original_to_working(self, max_order_drop: float = math.inf) -> FloatArray:
        """Return the matrix whose column j expresses original column j in working columns.

        With `max_order_drop=1`, it keeps only the contributions that are one order lower.
        """
        return self._centering.build_original_to_working(max_order_drop)

    @cached_property
    def _centering(self) -> Centering:
        return Centering(self.columns, self.centres, self.spec.intercept, self.excluded_indices)

    @cached_property
    def _working_factors(self) -> list[list[WorkingFactor]]:
        return [self.get_working_factors(index) for index in range(len(self.columns))]

    def _multiply_factors(
        self, factors: Sequence[WorkingFactor], values: InputValues, outputs: _Outputs, exact: bool = False
    ) -> AnyPrecisionArray:
        """`outputs` caches each transform's columns, so that it encodes `values` only once."""
        operands: list[AnyPrecisionArray] = []
        for (transform, output_index), centre, exponent in factors:
            if (columns := outputs.get(transform)) is None:
                columns = outputs[transform] = transform.encode_chunk(values, self.get_state(transform))
            operand: AnyPrecisionArray = columns[output_index]
            if exact and not transform.is_categorical:
                operand = DoubleDouble(operand)
            operands += [operand - centre if centre else operand] * exponent
        return reduce(mul, operands) if operands else 1.0

    @cached_property
    def _matches_row_matrix(self) -> bool:
        """Whether the columns and the target are the first rows of `SelectedRows.matrix`, in order."""
        names = [*(column.unchanged_input for column in self.columns[1:]), self.spec.target]
        return names == self.row_selector.numeric_columns[: len(names)] and self.spec.weights not in names

    @cached_property
    def _matrix_rows(self) -> Mapping[str, int]:
        return {name: row for row, name in enumerate(self.row_selector.numeric_columns, 1)}

    @cached_property
    def _input_offsets(self) -> Mapping[int, float]:
        """The value subtracted from each column that is an untransformed input, by its index."""
        columns = enumerate(self.columns)
        return {
            index: self.get_offset(index) for index, column in columns if column.unchanged_input is not None
        }

    @cached_property
    def _filled_input_encoder(self) -> FilledInputEncoder:
        return FilledInputEncoder(self.columns, self._input_offsets, self._matrix_rows, self.fill_values)

    @cached_property
    def _identity_runs(self) -> list[tuple[int, int, FloatArray]]:
        """Runs of untransformed columns that are adjacent in `SelectedRows.matrix` too.

        Each run is centred in one NumPy call. It is given as its first column, its first row in the matrix,
        and its centres.
        """
        matrix_rows = self._matrix_rows
        runs: list[tuple[int, int, list[float]]] = []
        for index, column in enumerate(self.columns):
            if (name := column.unchanged_input) is not None:
                if not runs or not index - runs[-1][0] == matrix_rows[name] - runs[-1][1] == len(runs[-1][2]):
                    runs.append((index, matrix_rows[name], []))
                runs[-1][2].append(self._input_offsets[index])
        return [(start, matrix_row, np.array(centres)[:, None]) for start, matrix_row, centres in runs]
