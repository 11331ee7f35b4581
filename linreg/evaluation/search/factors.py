"""The features of every transform that one search may use, as dense arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import mul

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.learning import learn_encoder
from linreg.design.rows.selection import RowSelector
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term
from linreg.design.transforms.base import Transform
from linreg.design.transforms.missing import MissingIndicator, compute_variable
from linreg.design.transforms.spline import Spline
from linreg.evaluation.search.options import list_input_options, remove_baselines
from linreg.evaluation.search.sample import SampleSource
from linreg.solvers.adaptive.priors import build_factor_prior, select_product_features

# In standard deviations. Splines and categories are bounded, so they never reach it.
_LONG_TAIL_RANGE = 15

# The factors of one term, whose features share a strength.
type Block = tuple[Factor, ...]


@dataclass(frozen=True, eq=False)
class Factor:
    """A transform in the features of the adaptive penalty.

    Attributes:
        transform: The transform.
        features: A row for each feature, and a column for each training row and then each test row.
        scales: The prior standard deviation of each feature.
        has_long_tail: Whether a few training rows lie very far from the others.
    """

    transform: Transform
    features: FloatArray
    scales: FloatArray
    has_long_tail: bool

    @property
    def columns(self) -> tuple[str, ...]:
        return self.transform.input_columns


@dataclass(frozen=True, eq=False)
class FactorTable:
    """The input of one search. Everything in it was learned from the training rows alone.

    Attributes:
        base_blocks: The terms from which the search starts.
        options: The transforms that it may add.
        target: The training rows' target, in original units.
        weights: Their weights, with a mean of 1.
        has_intercept: Whether the model has an intercept.
    """

    base_blocks: Sequence[Block]
    options: Sequence[Factor]
    target: FloatArray
    weights: FloatArray
    has_intercept: bool


def build_factor_table(
    spec: ModelSpec, rows: SampleSource, training_count: int, minima: Mapping[str, float]
) -> FactorTable:
    """Encode `rows`, of which the first `training_count` train.

    Args:
        spec: The model from which the search starts.
        rows: The training rows, and then the test rows.
        training_count: The number of training rows.
        minima: As for `list_input_options`.
    """
    training = rows.select_rows(np.arange(training_count))
    selected = RowSelector(spec)(training.chunk)
    # An input with no value in these rows has no fill value, and no effect to estimate.
    empty_inputs = {name for name, values in selected.numbers.items() if np.isnan(values).all()}
    spec = replace(spec, terms=tuple(term for term in spec.terms if not empty_inputs & {*term.input_columns}))
    dates = frozenset(name for name in spec.inputs if rows.kinds[name] == "date")
    options = list_input_options(spec, selected.numbers, dates, minima)
    terms = [term.transforms for term in remove_baselines(spec.terms)]
    terms += [(term[0].base,) for term in terms if len(term) == 1 and isinstance(term[0], Spline)]
    all_terms = tuple(map(Term, [*terms, *((option,) for option in options)]))
    encoder, _ = learn_encoder(replace(spec, terms=all_terms), training)
    values = encoder.row_selector(rows.chunk).get_input_values(encoder.levels)
    values = replace(values, fill_values=encoder.fill_values)
    indicators = [
        MissingIndicator(variable)
        for variable in encoder.fill_values
        if np.isnan(compute_variable(variable, values)[:training_count]).any()
    ]
    weights = encoder.get_weights(selected)
    weights = weights / weights.mean()

    factors: dict[Transform, Factor] = {}
    for transform in [*encoder.spec.transforms, *indicators]:
        state = encoder.get_state(transform)
        outputs = np.array(transform.encode_chunk(values, state), dtype=float)
        centred = outputs - (outputs[:, :training_count] @ weights / training_count)[:, None]
        is_varying = np.ptp(outputs[:, :training_count], axis=1) > 0
        deviations = np.sqrt(centred[:, :training_count] ** 2 @ weights / training_count) * is_varying
        prior = build_factor_prior(transform, state, deviations, spec.intercept)
        if is_varying.any() or not spec.intercept:
            features = prior.weights @ (centred if spec.intercept else outputs)
            has_long_tail = bool(np.ptp(features[:, :training_count], axis=1).max() > _LONG_TAIL_RANGE)
            factors[transform] = Factor(transform, features, prior.scales, has_long_tail)
    return FactorTable(
        [
            tuple(factors[transform] for transform in term)
            for term in dict.fromkeys([*terms, *((indicator,) for indicator in indicators)])
            if factors.keys() >= set(term)
        ],
        [factors[option] for option in options if option in factors],
        selected.numbers[spec.target],
        weights,
        spec.intercept,
    )


def encode_block(block: Block, rows: slice) -> FloatArray:
    """Return the features of `block` in `rows`."""
    if len(block) == 1:
        return block[0].features[:, rows]
    indices = select_product_features([factor.scales for factor in block])
    return reduce(mul, (factor.features[:, rows][i] for factor, i in zip(block, indices, strict=True)))
