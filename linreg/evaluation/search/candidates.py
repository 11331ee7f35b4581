"""The terms that a search could add next, and the evidence for each."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.transforms.category import Category
from linreg.design.transforms.missing import MissingIndicator
from linreg.evaluation.search.factors import Block, Factor
from linreg.evaluation.search.trial import Trial

_PRODUCT_INPUT_COUNT = 14
_PRODUCT_SHORTLIST_LENGTH = 30
_MAX_PRODUCT_COLUMNS, _MIN_ROWS_PER_PRODUCT_COLUMN = 150, 10
_MAX_SHORTLIST_FEATURES = 600
# The prior variances at which a block is scored, in units of the noise variance divided by the row count.
_PRIOR_VARIANCES = np.geomspace(0.1, 1e8, 28)[:, None]
_SCREENING_VARIANCES = (3, 30, 300, 3000)


class Score(NamedTuple):
    """The gain in log marginal likelihood from a block, and the strength that gives it."""

    evidence: float
    strength: float


class CandidateScorer:
    """Scores `blocks` as additions to `trial`, and to the trials that grow from it."""

    def __init__(self, trial: Trial, blocks: Sequence[Block]) -> None:
        parts = [trial.data.encode_block(block) for block in blocks]
        stops = np.cumsum([len(part) for part in parts]).tolist()
        self._slices = {
            block: slice(stop - len(part), stop)
            for block, part, stop in zip(blocks, parts, stops, strict=True)
        }
        self._features = np.vstack(parts)
        self._grams = {block: part @ part.T for block, part in zip(blocks, parts, strict=True)}
        # This product is most of the cost of a search, and it only ranks the candidates.
        cross = self._features.astype(np.float32) @ trial.design.astype(np.float32).T
        self._whitened_cross = cross @ trial.fit.whitener.T

    def add_rows(self, whitened_features: FloatArray) -> None:
        """Account for a block that the trial has gained, given its `whitened_features`."""
        self._whitened_cross = np.hstack([self._whitened_cross, self._features @ whitened_features.T])

    def score_block(self, trial: Trial, block: Block) -> Score:
        """Return the evidence for adding `block` to `trial`, at the strength that maximises it."""
        indices, row_count = self._slices[block], trial.data.row_count
        cross = self._whitened_cross[indices]
        eigenvalues, eigenvectors = np.linalg.eigh(self._grams[block] - cross @ cross.T)
        eigenvalues = np.maximum(eigenvalues, 0)
        squares = (self._features[indices] @ trial.fit.residuals @ eigenvectors) ** 2
        strengths = row_count / _PRIOR_VARIANCES
        explained_share = np.minimum(
            (squares / (eigenvalues + strengths)).sum(axis=1) / trial.fit.cost, 1 - 1e-9
        )
        evidence = (
            -(np.log1p(eigenvalues / strengths).sum(axis=1) + row_count * np.log1p(-explained_share)) / 2
        )
        best_index = evidence.argmax()
        return Score(float(evidence[best_index]), float(strengths[best_index, 0]))


def count_columns(block: Block) -> int:
    """Return the number of columns that `block` has in the fitted model."""
    return math.prod(len(factor.scales) for factor in block)


def is_compatible(block: Block, added_blocks: Sequence[Block]) -> bool:
    """Return whether `block` can follow `added_blocks`: a column is a category in every term, or in none."""
    is_category = {
        factor.columns: isinstance(factor.transform, Category) for added in added_blocks for factor in added
    }
    return all(
        is_category.get(factor.columns) in {None, isinstance(factor.transform, Category)} for factor in block
    )


def list_products(
    trial: Trial, added_blocks: Sequence[Block], excluded: set[frozenset[Factor]]
) -> list[Block]:
    """Return the most promising products of the strongest inputs of `trial`, except those `excluded`."""
    inputs = _find_strongest_inputs(trial)
    main_effects = [block[0] for block in trial.blocks if len(block) == 1]
    factors = [
        factor
        for factor in main_effects
        if factor.columns in inputs
        and not isinstance(factor.transform, MissingIndicator)
        and is_compatible((factor,), added_blocks)
        and not factor.has_long_tail  # a product would extrapolate wildly along it
    ]
    if len(factors) < 2:
        return []
    max_columns = min(_MAX_PRODUCT_COLUMNS, max(trial.data.row_count / _MIN_ROWS_PER_PRODUCT_COLUMN, 2))
    scores = _screen_products(trial, factors)
    firsts, seconds = np.triu_indices(len(factors), 1)
    products: list[Block] = []
    feature_count = 0
    for index in np.argsort(-scores[firsts, seconds], kind="stable"):
        first, second = block = factors[firsts[index]], factors[seconds[index]]
        is_distinct = first.columns != second.columns or all(f.transform.is_categorical for f in block)
        if is_distinct and count_columns(block) <= max_columns and frozenset(block) not in excluded:
            products.append(block)
            feature_count += count_columns(block)
            if len(products) == _PRODUCT_SHORTLIST_LENGTH or feature_count > _MAX_SHORTLIST_FEATURES:
                break
    return products


def _find_strongest_inputs(trial: Trial) -> set[tuple[str, ...]]:
    """Rank the inputs by the variance of their terms' fitted values."""
    variances: dict[tuple[str, ...], float] = defaultdict(float)
    edges = np.cumsum(trial.sizes).tolist()
    for block, start, stop in zip(trial.blocks, edges, edges[1:], strict=False):
        coefficients = trial.coefficients[start:stop]
        for factor in block:
            variances[factor.columns] += coefficients @ trial.fit.gram[start:stop, start:stop] @ coefficients
    return set(sorted(variances, key=variances.__getitem__, reverse=True)[:_PRODUCT_INPUT_COUNT])


def _screen_products(trial: Trial, factors: Sequence[Factor]) -> FloatArray:
    """Return the rough evidence for each pair of `factors`, as if its features were uncorrelated."""
    data = trial.data
    features = np.vstack([factor.features[:, : data.row_count] for factor in factors])
    residuals = trial.fit.residuals * data.root_weights / math.sqrt(trial.fit.cost / data.row_count)
    moments = ((features * residuals) @ features.T) ** 2
    squares = features**2 * data.root_weights
    # The model's terms already explain about half of a typical product.
    variances = squares @ squares.T / 2
    starts = np.cumsum([0, *(len(factor.scales) for factor in factors[:-1])])
    scores = []
    for prior_variance in _SCREENING_VARIANCES:
        strength = data.row_count / prior_variance
        evidence = moments / (variances + strength) - np.log1p(variances / strength)
        scores.append(np.add.reduceat(np.add.reduceat(evidence, starts, axis=0), starts, axis=1))
    return np.asarray(np.max(scores, axis=0))
