"""Mini-batch descent: θ ← θ − α/(1 + decay·k) · (the gradient on batch k)."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from linreg.core import limits
from linreg.core.arrays import FloatArray
from linreg.core.messages import Message, PluralMessage
from linreg.core.validation import validate_integer, validate_number
from linreg.solvers.descent import DescentMethod
from linreg.solvers.gd import decompose_initial_excess
from linreg.solvers.problem import TOLERANCE, Problem
from linreg.sources.sampling import draw_positions, fetch_rows

_COST_TOLERANCE = 1e-3  # "settled" is within 0.1% of the minimum cost
_MAX_ITERATIONS = 20_000
# Settling takes about 1,000 rows for each coefficient, so a shorter window would measure only noise.
_STALL_ROWS_PER_COEFFICIENT = 2000
_MIN_STALL_WINDOW_SIZE = 100
_INITIAL_SAMPLE_SIZE = 8192
_MAX_SAMPLE_VALUES = 4_000_000


def build_minibatch_descent(
    problem: Problem,
    alphas: FloatArray | None,
    *,
    batch_size: int | None = None,
    decay: float | None = None,
    seed: int = 0,
) -> DescentMethod:
    """Configure mini-batch descent. An argument that is None gets a default that suits the problem.

    Args:
        problem: The problem to solve.
        alphas: The initial learning rates.
        batch_size: The number of rows in each batch. It is reduced to the number of usable rows.
        decay: Step k uses the rate α / (1 + `decay` · k).
        seed: The seed of the random batches.
    """
    row_count, coefficient_count = problem.least_squares.row_count, len(problem.optimum)
    if batch_size is None:
        batch_size = get_default_batch_size(coefficient_count)
    batch_size = min(validate_integer("batch_size", batch_size), row_count)
    limits.BATCH_ROWS.enforce(batch_size, Message("For more, use batch descent, which takes every row."))
    samples = _iterate_samples(problem, batch_size, np.random.default_rng(validate_integer("seed", seed, 0)))
    first_sample = next(samples)
    # A batch's curvature can exceed the whole table's, by up to the contribution of its largest row.
    max_squared_norm = np.max(np.sum(first_sample[:, :-1] ** 2, axis=1))
    extra_curvature = max_squared_norm / batch_size * (1 - batch_size / row_count)
    stable_rate = 1 / (problem.max_eigenvalue + float(extra_curvature))
    if alphas is None:
        alphas = np.array([stable_rate])
    if decay is None:
        decay = 0.0 if batch_size == row_count else _compute_default_decay(problem, stable_rate)
    decay_rate = validate_number("decay", decay, minimum=0)
    batches = _iterate_batches(chain([first_sample], samples), batch_size)
    rates = alphas[:, None] / batch_size

    def take_step(theta: FloatArray, step_count: int | None) -> tuple[FloatArray, int]:
        batch, step_count = next(batches), step_count or 0
        inputs, target = batch[:, :-1], batch[:, -1]
        gradient_sum = (theta @ inputs.T - target) @ inputs
        return theta - rates / (1 + decay_rate * step_count) * gradient_sum, step_count + 1

    method = DescentMethod(
        take_step,
        alphas,
        problem.stability_limit,
        {"batch_size": batch_size, "decay": decay_rate, "seed": seed},
        max_iterations=_MAX_ITERATIONS,
        step_name=PluralMessage(
            "Step (one step uses one batch of {count:,} row)",
            "Step (one step uses one batch of {count:,} rows)",
            count=batch_size,
        ),
    )
    is_stochastic = min(batch_size, len(first_sample)) < row_count
    if not is_stochastic and not decay_rate:  # equivalent to batch descent, so its limit and stop rules apply
        return method
    window_size = max(_MIN_STALL_WINDOW_SIZE, _STALL_ROWS_PER_COEFFICIENT * coefficient_count // batch_size)
    cost_tolerance = _COST_TOLERANCE if is_stochastic else 0.0
    return replace(method, limit=None, cost_tolerance=cost_tolerance, stall_window_size=window_size)


def get_default_batch_size(coefficient_count: int) -> int:
    """Return the default number of rows in a batch, for a model with `coefficient_count` coefficients."""
    return min(max(32, 4 * coefficient_count), limits.BATCH_ROWS.value)


def compute_settled_excess(problem: Problem) -> float:
    """Return the excess cost at which a stochastic run on `problem` has settled."""
    return max(_COST_TOLERANCE * problem.min_cost, problem.compute_excess_at_distance(TOLERANCE))


@np.errstate(all="ignore")
def compute_noiseless_excess(problem: Problem, alpha: float, decay: float, step_count: int) -> float:
    """Return the excess cost of the mean θ after `step_count` steps from the rate `alpha`, with `decay`.

    The mean θ follows the full gradient on `problem`, so this is the excess without the batches' noise.
    """
    rates = alpha / (1 + decay * np.arange(step_count))
    contractions = [np.exp(np.log((1 - rates * value) ** 2).sum()) for value in problem.spectrum[0]]
    return float(decompose_initial_excess(problem) @ contractions)


def _compute_default_decay(problem: Problem, alpha: float) -> float:
    """Return a decay that damps the gradient noise, but is slow enough for θ to reach the optimum first."""
    if not problem.min_cost:
        return 0.0
    initial_excess = float(problem.compute_excess_cost(np.zeros(len(problem.optimum))))
    log_cost_ratio = math.log(1 + initial_excess / problem.min_cost)
    return alpha * problem.min_eigenvalue / max(2.0, log_cost_ratio / 2)


def _iterate_samples(problem: Problem, batch_size: int, rng: np.random.Generator) -> Iterator[FloatArray]:
    """Yield shuffled rows [z y]: the whole table each time if it is small, or else new stratified samples."""
    max_sample_size = max(_MAX_SAMPLE_VALUES // len(problem.optimum), batch_size)
    sample_size = min(max(_INITIAL_SAMPLE_SIZE, batch_size), max_sample_size)
    while True:
        rows = _sample_scaled_rows(problem, sample_size, rng)
        if len(rows):
            yield rows[rng.permutation(len(rows))]
        while sample_size >= problem.source.row_count:
            yield rows[rng.permutation(len(rows))]
        sample_size = min(4 * sample_size, max_sample_size)


def _sample_scaled_rows(problem: Problem, sample_size: int, rng: np.random.Generator) -> FloatArray:
    least_squares, encoder = problem.least_squares, problem.least_squares.encoder
    positions = draw_positions(problem.source.row_count, sample_size, rng)
    blocks = [np.empty((0, len(problem.optimum) + 1))]
    for chunk in fetch_rows(problem.source, encoder.spec.columns, positions):
        encoded = encoder.encode_rows(encoder.row_selector(chunk))
        target = encoded[-1] + encoder.target_centre * encoded[0]
        blocks.append(np.column_stack([encoded[least_squares.kept_indices].T @ problem.basis, target]))
    return np.concatenate(blocks) * math.sqrt(least_squares.row_count / least_squares.total_weight)


def _iterate_batches(samples: Iterator[FloatArray], batch_size: int) -> Iterator[FloatArray]:
    """Yield batches of exactly `batch_size` rows. A batch can span consecutive samples."""
    buffer = next(samples)
    while True:
        while len(buffer) < batch_size:
            buffer = np.concatenate([buffer, next(samples)])
        yield buffer[:batch_size]
        buffer = buffer[batch_size:]
