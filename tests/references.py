"""Reference implementations that do not use linreg, and a shared test table."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd


def solve_exact_least_squares(columns, target, weights=None):
    """Regress `target` on `columns` with `weights` in rational arithmetic. Return estimates and errors."""
    vectors = [_convert_to_integers(values) for values in [*columns, target]]
    weights, weight_denominator = _convert_to_integers([1] * len(target) if weights is None else weights)
    column_count = len(columns)
    gram = [
        [Fraction(int((a * weights) @ b), da * db * weight_denominator) for b, db in vectors]
        for a, da in vectors
    ]
    rows = [gram[i] + [Fraction(i == j) for j in range(column_count)] for i in range(column_count)]
    for k in range(column_count):
        rows[k] = [value / rows[k][k] for value in rows[k]]
        for i in set(range(column_count)) - {k}:
            rows[i] = [value - rows[i][k] * pivot for value, pivot in zip(rows[i], rows[k], strict=True)]
    estimates = [row[column_count] for row in rows]
    residual_sum_of_squares = gram[column_count][column_count] - sum(
        b * gram[i][column_count] for i, b in enumerate(estimates)
    )
    variance = residual_sum_of_squares / (len(target) - column_count)
    errors = [math.sqrt(variance * rows[i][column_count + 1 + i]) for i in range(column_count)]
    return np.array([float(b) for b in estimates]), np.array(errors)


def _convert_to_integers(values):
    """Return the numerators of `values` over their common denominator, and that denominator."""
    values = [
        value if isinstance(value, Fraction) else Fraction(value) for value in np.asarray(values).tolist()
    ]
    denominator = math.lcm(*{value.denominator for value in values})
    return np.array([int(value * denominator) for value in values], dtype=object), denominator


def compute_exact_powers(values, degree):
    """Return the powers 0 to `degree` of `values`, as fractions."""
    return [
        [Fraction(value) ** power for value in np.asarray(values).tolist()] for power in range(degree + 1)
    ]


def count_correct_digits(actual, expected):
    """Return NIST's log relative error of `actual` against `expected`, for the worst element."""
    actual, expected = np.atleast_1d(actual).astype(float), np.atleast_1d(expected).astype(float)
    error = np.abs(actual - expected) / np.where(expected == 0, 1, np.abs(expected))
    return float(np.clip(-np.log10(np.maximum(np.nan_to_num(error, nan=1).max(), 1e-15)), 0, 15))


def scale_columns(frame, scaling):
    """Return a column of ones and then the columns of `frame` under `scaling`."""
    if scaling == "zscore":
        frame = (frame - frame.mean()) / frame.std(ddof=1)
    elif scaling == "minmax":
        frame = (frame - frame.min()) / (frame.max() - frame.min())
    return np.column_stack([np.ones(len(frame)), frame])


def run_reference_descent(rows, target, alpha, iterations, beta=0.0):
    """Fit `target` to `rows` with scalar loops: `iterations` steps at rate `alpha` and momentum `beta`.

    Return the cost and θ at each point.
    """
    rows, target = rows.tolist(), list(target)
    theta, velocity, costs, thetas = [0.0] * len(rows[0]), [0.0] * len(rows[0]), [], []
    for _ in range(iterations + 1):
        errors = [
            sum(t * x for t, x in zip(theta, row, strict=True)) - y
            for row, y in zip(rows, target, strict=True)
        ]
        costs.append(sum(error**2 for error in errors) / (2 * len(rows)))
        thetas.append(theta)
        gradient = [
            sum(e * row[j] for e, row in zip(errors, rows, strict=True)) / len(rows)
            for j in range(len(theta))
        ]
        velocity = [beta * v + g for v, g in zip(velocity, gradient, strict=True)]
        theta = [t - alpha * v for t, v in zip(theta, velocity, strict=True)]
    return np.array(costs), np.array(thetas)


def generate_shops(rows=150, seed=0):
    """Return `rows` well-conditioned rows from `seed`: numbers, categories, weights and a positive target."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": rng.uniform(1, 9, rows),
            "b": rng.normal(20, 4, rows),
            "g": rng.choice(["north", "south", "east"], rows),
            "h": rng.choice(["new", "old"], rows),
            "w": rng.uniform(0.5, 4, rows),
        }
    )
    effect = frame["g"].map({"north": 0, "south": 6, "east": -4})
    return frame.assign(y=40 + 3 * frame["a"] + 0.8 * frame["b"] + effect + rng.normal(0, 3, rows))
