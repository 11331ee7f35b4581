"""Seeded data sets that meet the assumptions, or violate exactly one of them."""

import numpy as np
import pandas as pd

import linreg as lr

CLEAN_KINDS = (
    "normal",
    "uniform",
    "skewed",
    "correlated",
    "category",
    "one input",
    "eight inputs",
    "little noise",
)


def generate_clean_data(row_count, seed):
    """Return `row_count` rows that meet the assumptions. `seed` also selects one of CLEAN_KINDS."""
    rng, kind = np.random.default_rng([row_count, seed]), CLEAN_KINDS[seed % len(CLEAN_KINDS)]
    shape = (row_count, {"one input": 1, "eight inputs": 8}.get(kind, 3))
    inputs = rng.uniform(0, 3.5, shape) if kind == "uniform" else rng.normal(size=shape)
    if kind == "skewed":
        inputs = np.exp(0.7 * inputs)
    if kind == "correlated":
        inputs += 1.2 * rng.normal(size=(row_count, 1))
    noise = 0.02 if kind == "little noise" else 1.0
    y = 20 + inputs @ rng.uniform(0.8, 2, shape[1]) + noise * rng.normal(size=row_count)
    frame = pd.DataFrame(inputs).add_prefix("x")
    if kind == "category":
        level = rng.integers(0, 4, row_count)
        frame["g"], y = np.array(list("abcd"))[level], y + level
    return frame.assign(y=y)


def generate_faulty_data(code, seed, row_count=200):
    """Return `row_count` rows, drawn with `seed`, that should cause the finding `code`."""
    rng = np.random.default_rng([row_count, seed, len(code)])
    a, b, c, noise = rng.normal(size=(4, row_count))
    extra_columns = {}
    if code == "curvature":
        noise += 0.4 * a**2
    elif code == "uneven_spread":
        a = rng.uniform(-2, 2, row_count)
        noise *= 1 + 0.33 * a
    elif code == "influential_rows":
        outlier_count = 1 + seed % 3
        a[:outlier_count], noise[:outlier_count] = 4, -8
    elif code == "non_normal":
        noise = rng.exponential(size=row_count) if seed % 2 else rng.standard_t(3, row_count)
    elif code == "autocorrelation":
        for i in range(1, row_count):
            noise[i] += 0.5 * noise[i - 1]
    elif code == "collinearity":
        b = a + 0.15 * b
    y = 20 + (code != "no_signal") * (2 * a + b - c) + noise
    if code == "leakage":
        extra_columns = {"fee": 0.03 * y * (1 + 0.005 * rng.normal(size=row_count))}
    if code == "grouped_rows":
        return generate_grouped_data(seed)
    if code == "too_few_rows":
        extra_columns = {f"n{j}": rng.normal(size=row_count) for j in range(70)}
    return pd.DataFrame({"a": a, "b": b, "c": c, **extra_columns, "y": y})


def generate_grouped_data(seed, group_count=30):
    """Return shuffled visits of `group_count` patients, each with their own error, drawn with `seed`."""
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.repeat(np.arange(group_count), 8))
    a, noise = rng.normal(size=(2, len(patients)))
    b, patient_errors = rng.normal(size=(2, group_count))[:, patients]
    y = 20 + 3 * a + b + 1.5 * patient_errors + noise
    return pd.DataFrame({"patient_id": [f"P{number}" for number in patients], "a": a, "b": b, "y": y})


FAULTS = (
    "curvature",
    "uneven_spread",
    "influential_rows",
    "non_normal",
    "autocorrelation",
    "grouped_rows",
    "collinearity",
    "leakage",
    "no_signal",
    "too_few_rows",
)


def collect_warning_codes(frame):
    """Return the codes of the warnings for a fit of y on the other columns of `frame`."""
    return [
        finding.code for finding in lr.diagnose(lr.fit(frame, "y"), frame) if finding.severity == "warning"
    ]
