"""The public functions against their peers, from a pandas DataFrame, with every input check on."""

import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression

import linreg as lr
from benchmarks.timing import format_times, generate_frame, measure_median_times

RATES = (0.01, 0.03, 0.1, 0.2, 0.3, 0.4)


def build_linreg_fit(frame, **options):
    return lambda: lr.fit(frame, "y", **options).coefficients()


def fill_with_indicators(frame):
    """Drop the rows of `frame` that have no target, fill the inputs with medians, and mark those cells."""
    frame = frame.dropna(subset="y")
    indicators = frame.drop(columns="y").isna().add_suffix(" missing")
    return pd.concat([frame.fillna(frame.head(20_000).median()), indicators], axis="columns")


def build_sklearn_fit(frame, prepare=lambda frame: frame):
    def fit_model():
        prepared = prepare(frame)
        LinearRegression().fit(prepared.drop(columns="y"), prepared["y"])

    return fit_model


def build_statsmodels_fit(frame):
    return lambda: sm.OLS(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit().bse


def measure_speedups(label, function, peers):
    """Yield a table row for each of `peers`, a mapping from name to function."""
    linreg_seconds, *times = measure_median_times(function, *peers.values(), seconds=1 + len(peers))
    for name, seconds in zip(peers, times, strict=True):
        yield (
            label,
            f"{seconds / linreg_seconds:,.1f}× as fast as {name} {format_times(linreg_seconds, seconds)}",
        )


def measure_time_ratio(label, function, name, baseline):
    """Return a table row with the time of `function` relative to `baseline`."""
    linreg_seconds, seconds = measure_median_times(function, baseline, seconds=2)
    return (
        label,
        f"{linreg_seconds / seconds:.2f}× the time of {name} {format_times(linreg_seconds, seconds)}",
    )


def run_textbook_sweep(frame):
    inputs, y = frame.drop(columns="y").to_numpy(), frame["y"].to_numpy()
    z = np.column_stack([np.ones(len(y)), (inputs - inputs.mean(axis=0)) / inputs.std(axis=0, ddof=1)])
    for alpha in RATES:
        theta, costs = np.zeros(z.shape[1]), []
        for _ in range(100):
            errors = z @ theta - y
            costs.append(errors @ errors / (2 * len(y)))
            theta -= alpha * (z.T @ errors) / len(y)


def run_benchmarks():
    frame = generate_frame(1_000_000, 20)
    polars, matrix = pl.from_pandas(frame), frame.to_numpy()
    report = polars_ds.lin_reg_report(*frame.columns[:-1], target="y", add_bias=True)
    label = "Fit with standard errors, 1,000,000 × 20"
    peers = {
        "scikit-learn": build_sklearn_fit(frame),
        "statsmodels": build_statsmodels_fit(frame),
        "polars-ds": lambda: polars.select(report),
    }
    yield from measure_speedups(label, build_linreg_fit(frame), peers)
    yield measure_time_ratio(label, build_linreg_fit(frame), "one bare AᵀA", lambda: matrix.T @ matrix)

    rng = np.random.default_rng(0)
    with_levels = frame.assign(
        g=pd.array([f"level {k}" for k in range(50)], dtype="str").take(rng.integers(0, 50, len(frame)))
    )
    for label, data, prepare in [
        ("The same, 1,000,000 × 2", generate_frame(1_000_000, 2), lambda f: f),
        ("The same, 200,000 × 200", generate_frame(200_000, 200), lambda f: f),
        (
            "The same, missing values in 5% of rows",
            frame.mask(rng.random(frame.shape) < 0.00244),
            pd.DataFrame.dropna,
        ),
        ("The same, with a 50-level category", with_levels, lambda f: pd.get_dummies(f, drop_first=True)),
    ]:
        yield from measure_speedups(
            label, build_linreg_fit(data), {"scikit-learn": build_sklearn_fit(data, prepare)}
        )

    incomplete = frame.mask(rng.random(frame.shape) < 0.05)
    peer = build_sklearn_fit(incomplete, pd.DataFrame.dropna)
    for label, missing in [("dropped", "drop"), ("filled, while the peer drops", "auto")]:
        yield from measure_speedups(
            f"The same, 5% of cells missing, {label}",
            build_linreg_fit(incomplete, missing=missing),
            {"scikit-learn": peer},
        )

    yield from measure_speedups(
        "The same, 5% of cells missing, filled by both",
        build_linreg_fit(incomplete),
        {"scikit-learn": build_sklearn_fit(incomplete, fill_with_indicators)},
    )

    for small_frame in (generate_frame(47, 2), generate_frame(10_000, 10)):
        formula = "y ~ " + " + ".join(small_frame.columns[:-1])
        peer = {
            "statsmodels' formulas": (
                lambda small_frame=small_frame, formula=formula: smf.ols(formula, small_frame).fit().bse
            )
        }
        yield from measure_speedups(
            f"The same, {len(small_frame):,} × {small_frame.shape[1] - 1}",
            build_linreg_fit(small_frame),
            peer,
        )

    def run_sweep():
        lr.sweep(frame, "y", alphas=RATES, iterations=100)

    label = "Six rates × 100 iterations, 1,000,000 × 20"
    yield from measure_speedups(label, run_sweep, {"the textbook loop": lambda: run_textbook_sweep(frame)})
    yield measure_time_ratio(label, run_sweep, "one fit", build_linreg_fit(frame))

    collinear_frame = frame.assign(x1=frame["x0"] + 1e-7 * rng.normal(size=len(frame)))
    label = "The exact path, ill-conditioned 1,000,000 × 20"
    yield from measure_speedups(
        label,
        build_linreg_fit(collinear_frame),
        {"statsmodels": build_statsmodels_fit(collinear_frame)},
    )
    yield measure_time_ratio(
        "10-fold cross-validation, 1,000,000 × 20",
        lambda: lr.cross_validate(frame, "y", folds=10),
        "one fit",
        build_linreg_fit(frame),
    )
