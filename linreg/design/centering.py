"""The binomial expansion that relates centred powers and products to uncentred ones. Private to `design`."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from operator import mul
from typing import NamedTuple

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.columns import DesignColumn, Monomial
from linreg.design.transforms.base import Basis
from linreg.linalg.double_double import DoubleDouble


class _ExpansionEntry(NamedTuple):
    """Working column `column_index` contains `multiple` × Π(−centre) × original column `lower_index`."""

    lower_index: int
    column_index: int
    multiple: int
    centres: list[float]


class Centering:
    """Which columns are centred, and the matrices that convert their coefficients.

    Args:
        columns: The design columns.
        centres: The value subtracted from each numeric basis.
        has_intercept: Without an intercept, no column can be centred.
        excluded_indices: Redundant columns, which a centred column must not bring back into the model.
    """

    def __init__(
        self,
        columns: Sequence[DesignColumn],
        centres: Mapping[Basis, float],
        has_intercept: bool,
        excluded_indices: Collection[int],
    ) -> None:
        indices = {column.monomial: index for index, column in enumerate(columns)}
        self.is_centred: list[bool] = []
        self._entries: list[_ExpansionEntry] = []
        for index, column in enumerate(columns):
            terms = [
                (indices.get(lower, len(columns)), multiple, removed_bases)
                for lower, multiple, removed_bases in _expand_binomial(column.monomial)
            ]
            # Centring spans the same models only if every lower-order column precedes this one.
            is_centred = has_intercept and all(i < index and i not in excluded_indices for i, _, _ in terms)
            self.is_centred.append(is_centred)
            for lower_index, multiple, removed_bases in terms if is_centred else ():
                if all(factors := [centres[basis] for basis in removed_bases]):
                    self._entries.append(_ExpansionEntry(lower_index, index, multiple, factors))

    def build_working_to_original(self) -> DoubleDouble:
        """Return the matrix that converts working coefficients to original ones."""
        matrix = DoubleDouble(np.eye(len(self.is_centred)))
        for i, j, multiple, centres in self._entries:
            if multiple == len(centres) == 1:
                matrix.hi[i, j] = -centres[0]
            else:
                matrix[i, j] = reduce(mul, [-centre for centre in centres], DoubleDouble(float(multiple)))
        return matrix

    def build_original_to_working(self, max_order_drop: float) -> FloatArray:
        """Return its inverse, keeping only entries that are at most `max_order_drop` orders lower."""
        matrix = np.eye(len(self.is_centred))
        for i, j, multiple, centres in self._entries:
            if len(centres) <= max_order_drop:
                matrix[i, j] = multiple * math.prod(centres)
        return matrix


def _expand_binomial(monomial: Monomial) -> Iterator[tuple[Monomial, int, list[Basis]]]:
    """Yield each lower-order term of the centred `monomial`, its coefficient, and the bases that it lacks."""
    options = [[n] if basis.transform.is_categorical else range(n + 1) for basis, n in monomial]
    for exponents in product(*options):
        factors = [(basis, n, k) for (basis, n), k in zip(monomial, exponents, strict=True)]
        if removed_bases := [basis for basis, n, k in factors for _ in range(n - k)]:
            lower = tuple((basis, k) for basis, _, k in factors if k)
            yield lower, math.prod(math.comb(n, k) for _, n, k in factors), removed_bases
