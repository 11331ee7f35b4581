"""Seeded tables with dependent rows or uneven spread, and the accuracy of a model's figures on them.

Each generator returns training rows and new rows. `x1` has no effect on `y`, unless `effect` is given.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import linreg as lr

INPUTS = ["x1", "x2", "x3"]


def _build_frame(inputs, target, **columns):
    return pd.DataFrame({**columns, **dict(zip(INPUTS, inputs, strict=True)), "y": target})


def _split_rows(frame, row_count):
    return frame[:row_count], frame[row_count:]


def generate_series(rng, row_count=260, persistence=1.0, effect=0.0, noise=0.0, input_persistence=None):
    """Autoregressive series, which are random walks at a `persistence` of 1, with white `noise` on `y`."""
    total = row_count + row_count * 2 // 13
    inputs = lfilter([1], [1, -(input_persistence or persistence)], rng.normal(size=(3, total)))
    errors = lfilter([1], [1, -persistence], rng.normal(size=total)) + noise * rng.normal(size=total)
    return _split_rows(_build_frame(inputs, effect * inputs[0] + errors), row_count)


def generate_rising_series(rng, row_count=260):
    *inputs, target = rng.exponential(size=(4, row_count + row_count * 2 // 13)).cumsum(axis=1)
    return _split_rows(_build_frame(inputs, target), row_count)


def generate_growth_series(rng, row_count=260):
    """Series that grow by a random percentage, as prices and populations do."""
    total = row_count + row_count * 2 // 13
    *inputs, target = np.exp(rng.uniform(0, 4 / row_count, size=(4, total)).cumsum(axis=1))
    return _split_rows(_build_frame(inputs, target), row_count)


def generate_trending_series(rng, row_count=260):
    """Dated series that share a straight trend, each with its own white noise."""
    total = row_count + row_count * 2 // 13
    *inputs, target = np.linspace(0, 10, total) + rng.normal(size=(4, total))
    return _split_rows(
        _build_frame(inputs, target, date=pd.date_range("2020-01-06", periods=total)), row_count
    )


def generate_shuffled_series(rng, row_count=260, **options):
    frame = pd.concat(generate_series(rng, row_count, **options))
    frame.insert(0, "date", pd.date_range("2020-01-06", periods=len(frame), freq="D"))
    training, later = _split_rows(frame, row_count)
    return training.iloc[rng.permutation(row_count)].reset_index(drop=True), later


def generate_groups(
    rng, group_count=24, group_size=12, shared_sd=1.5, name="patient", is_shuffled=True, effect=0.0
):
    def generate(start, count):
        groups = np.repeat(np.arange(count), group_size)
        inputs = rng.normal(size=(3, count))[:, groups] + 0.4 * rng.normal(size=(3, len(groups)))
        target = (
            effect * inputs[0] + shared_sd * rng.normal(size=count)[groups] + rng.normal(size=len(groups))
        )
        return _build_frame(inputs, target, **{name: start + groups})

    training = generate(1, group_count)
    order = rng.permutation(len(training)) if is_shuffled else np.arange(len(training))
    return training.iloc[order].reset_index(drop=True), generate(1 + group_count, 40)


def generate_sound_rows(rng, row_count=200):
    inputs = rng.normal(size=(3, row_count + 300))
    return _split_rows(
        _build_frame(inputs, 2 * inputs[1] - inputs[2] + rng.normal(size=row_count + 300)), row_count
    )


def generate_pasted_rows(rng, row_count=150):
    training, later = generate_sound_rows(rng, row_count)
    return pd.concat([training, training], ignore_index=True), later


def generate_growing_spread(rng, row_count=400):
    """The spread grows with the prediction, and so does the spread of `x1`."""
    total = row_count + 2000
    size = rng.lognormal(0, 0.6, total)
    inputs = [size * rng.normal(size=total), size, rng.normal(size=total)]
    return _split_rows(_build_frame(inputs, 10 * size + 3 * size * rng.normal(size=total)), row_count)


@dataclass(frozen=True)
class Accuracy:
    """How true the figures were over all runs."""

    significant_share: float
    withheld_share: float
    coverage: float
    worst_fifth_coverage: float
    error_ratio: float  # the real RMSE divided by the stated one
    textbook_share: float
    schemes: dict


def compute_worst_fifth_coverage(predictions, is_covered):
    """Return the lowest mean of `is_covered` among the five fifths of `predictions`."""
    return min(fifth.mean() for fifth in np.array_split(is_covered[np.argsort(predictions)], 5))


def measure_accuracy(generate, run_count, **options):
    """Fit `run_count` tables from `generate` with the model `options`, and judge each on its new rows."""
    p_values, ranks, is_covered, real_errors, stated_errors, is_textbook, schemes = [], [], [], [], [], [], []
    for seed in range(run_count):
        training, later = generate(np.random.default_rng(seed))
        model = lr.fit(training, "y", INPUTS, **options)
        score = lr.cross_validate(training, "y", INPUTS, **options)
        result, actual = model.predict(later[INPUTS]), later["y"].to_numpy()
        p_values.append(model.coefficients().loc["x1", "p"])
        ranks.append(result["prediction"].rank(pct=True))
        is_covered.append((result["low"] <= actual) & (actual <= result["high"]))
        real_errors.append(np.sqrt(np.mean((actual - result["prediction"]) ** 2)))
        stated_errors.append(score.rmse)
        uncertainty = model.uncertainty
        is_textbook.append(uncertainty.error_method == "classical" and uncertainty.held_out_variance is None)
        schemes.append(score.scheme)
    is_covered = np.concatenate(is_covered)
    return Accuracy(
        significant_share=float(np.mean(np.array(p_values) < 0.05)),
        withheld_share=float(np.isnan(p_values).mean()),
        coverage=float(is_covered.mean()),
        worst_fifth_coverage=float(compute_worst_fifth_coverage(np.concatenate(ranks), is_covered)),
        error_ratio=float(np.mean(real_errors) / np.mean(stated_errors)),
        textbook_share=float(np.mean(is_textbook)),
        schemes={scheme: schemes.count(scheme) for scheme in set(schemes)},
    )
