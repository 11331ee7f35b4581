"""The penalised features of a model, as combinations of its design columns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import product

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.columns import label_terms
from linreg.design.transforms.base import Basis, Transform
from linreg.design.transforms.spline import Spline
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.linalg.double_double import to_float64
from linreg.solvers.adaptive.priors import build_factor_prior, combine_spline_outputs, select_product_features

type _Factors = tuple[tuple[Basis, int], ...]


def build_features(least_squares: LeastSquaresSolution) -> tuple[FloatArray, IntArray]:
    """Return the features of `least_squares` in blocks, each of which has one strength.

    The blocks are the intercept, each term, each spline's straight line, and each missing-value indicator.

    Returns:
        A matrix with a column for each feature, which combines the kept working columns, and the number of
        features in each block. Without an intercept, the first feature is zero.
    """
    encoder, space = least_squares.encoder, _ColumnSpace(least_squares)
    blocks: list[FloatArray | None] = [space.select_columns([0]) * encoder.spec.intercept]
    term_indices: defaultdict[str, list[int]] = defaultdict(list)
    for j, column in enumerate(encoder.columns):
        term_indices[column.term].append(j)
    for term, label in label_terms(encoder.spec):
        indices = term_indices[label]
        indicator_indices = [j for j in indices if encoder.columns[j].is_missing_indicator]
        blocks += [space.select_columns([j]) for j in indicator_indices]
        match term.transforms:
            case (Spline(base),):
                blocks.append(space.build_block((base,)))
        block = space.build_block(term.transforms)
        if block is None:  # a product without its lower-order terms cannot be centred
            block = space.standardise_columns([j for j in indices if j not in indicator_indices])
        blocks.append(block)
    rows = [block for block in blocks if block is not None and len(block)]
    features = encoder.build_original_to_working()[least_squares.kept_indices] @ np.vstack(rows).T
    return features, np.array([len(block) for block in rows])


class _ColumnSpace:
    """Expresses functions of the inputs as rows of weights on the original columns of `least_squares`."""

    def __init__(self, least_squares: LeastSquaresSolution) -> None:
        self._encoder = encoder = least_squares.encoder
        self._is_centred = encoder.spec.intercept
        self._indices = {frozenset(column.monomial): j for j, column in enumerate(encoder.columns)}
        self._splines = {item.base: item for item in encoder.spec.transforms if isinstance(item, Spline)}
        self._identity = np.eye(len(encoder.columns))
        self._to_working = encoder.build_original_to_working()
        self._covariance = least_squares.covariance[:-1, :-1]
        self._means = to_float64(least_squares.gram)[0, :-1] / least_squares.total_weight @ self._to_working

    def select_columns(self, indices: Sequence[int]) -> FloatArray:
        """Return the columns at `indices`."""
        return self._identity[list(indices)]

    def standardise_columns(self, indices: Sequence[int]) -> FloatArray:
        """Return the columns at `indices`, each divided by its standard deviation."""
        rows = self.select_columns(indices)
        deviations = self._compute_deviations(rows)
        return rows / np.where(deviations > 0, deviations, np.inf)[:, None]

    def build_block(self, transforms: Sequence[Transform]) -> FloatArray | None:
        """Return the features of the product of `transforms`, or None if the columns do not span them."""
        factor_options, factor_weights, scales = [], [], []
        for transform in transforms:
            state = self._encoder.get_state(transform)
            outputs = [transform.get_basis(i) for i in range(len(transform.get_column_names(state)))]
            if (rows := self._express_all([(output,) for output in outputs])) is None:
                return None
            prior = build_factor_prior(transform, state, self._compute_deviations(rows), self._is_centred)
            options: list[_Factors] = [(output,) for output in outputs]
            weights = prior.weights
            if self._is_centred:
                options.append(())
                weights = np.column_stack([weights, -weights @ (rows @ self._means)])
            factor_options.append(options)
            factor_weights.append(weights)
            scales.append(prior.scales)
        if (rows := self._express_all([sum(parts, ()) for parts in product(*factor_options)])) is None:
            return None
        selected = [
            weights[indices]
            for weights, indices in zip(factor_weights, select_product_features(scales), strict=True)
        ]
        block: FloatArray = reduce(_multiply_rows, selected) @ rows
        return block

    def _compute_deviations(self, rows: FloatArray) -> FloatArray:
        # A term has few of the columns, so the products skip the others.
        original_indices = np.flatnonzero(rows.any(axis=0))
        working = rows[:, original_indices] @ self._to_working[:, original_indices].T
        indices = np.flatnonzero(working.any(axis=0))
        working, covariance = working[:, indices], self._covariance[np.ix_(indices, indices)]
        deviations: FloatArray = np.sqrt(np.maximum(np.vecdot(working @ covariance, working), 0))
        return deviations

    def _express_all(self, products: Sequence[_Factors]) -> FloatArray | None:
        rows = []
        for factors in products:
            if (row := self._express(factors)) is None:
                return None
            rows.append(row)
        return np.array(rows)

    def _express(self, factors: _Factors) -> FloatArray | None:
        """Return the product of `factors`, or None if the columns do not span it."""
        exponents: Counter[Basis] = Counter()
        for basis, exponent in factors:
            exponents[basis] += exponent
        index = self._indices.get(frozenset(exponents.items()))
        if index == 0 and not self._is_centred:
            return self._express_constant()
        if index is not None:
            return self._identity[index]
        for position, ((transform, output_index), exponent) in enumerate(factors):
            others = factors[:position] + factors[position + 1 :]
            if transform.is_categorical and output_index == 0:  # the baseline is 1 minus the other levels
                output_count = len(self._encoder.get_state(transform))
                whole, weights = transform, np.append(1.0, -np.ones(output_count - 1))
                parts = [Basis(whole, i) for i in range(1, output_count)]
            elif exponent == 1 and transform in self._splines:  # a spline spans its straight line
                whole = self._splines[transform]
                knots = self._encoder.get_state(whole)
                line = combine_spline_outputs(knots, np.array([knots], dtype=float))[0]
                weights, parts = np.append(knots[0], line), [Basis(whole, i) for i in range(len(line))]
            else:
                continue
            rows = self._express_all([others, *((*others, (part, 1)) for part in parts)])
            if rows is not None:
                return np.asarray(weights @ rows)
        return None

    def _express_constant(self) -> FloatArray | None:
        """Without an intercept, only the first category can span the constant, as it keeps its baseline."""
        columns = self._encoder.columns
        levels = [
            (j, column.basis.transform)
            for j, column in enumerate(columns)
            if column.basis and column.has_indicator_factor and not column.is_missing_indicator
        ]
        indices = [j for j, transform in levels if transform == levels[0][1]]
        return self.select_columns(indices).sum(axis=0) if indices else None


def _multiply_rows(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the Kronecker product of each row of `first` with the same row of `second`."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
