"""Ranges follow the size and the shape of the held-out errors."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import linreg as lr
from benchmarks.reference_tables import REFERENCE_TABLES
from benchmarks.uncertainty import measure_coverage
from tests.model import simulated_tables as tables
from tests.model.simulated_tables import INPUTS

approx = pytest.approx


def test_growing_spread_is_covered_in_every_fifth():
    accuracy = tables.measure_accuracy(tables.generate_growing_spread, 40)
    assert accuracy.worst_fifth_coverage >= 0.92 and 0.93 <= accuracy.coverage <= 0.97
    assert accuracy.significant_share <= 0.1


def test_uneven_spread_gets_hc3_errors():
    frame, _ = tables.generate_growing_spread(np.random.default_rng(0))
    expected = sm.OLS(frame["y"], sm.add_constant(frame[INPUTS])).fit(cov_type="HC3")
    assert lr.fit(frame, "y").coefficients()["std_error"].tolist() == approx(expected.bse.tolist())


@pytest.mark.parametrize("level", [0.5, 0.8, 0.95, 0.99])
def test_skewed_errors_leave_equal_tails(level):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": (x := rng.normal(size=25_000)), "y": x + rng.exponential(size=25_000)})
    result, actual = lr.fit(frame[:5000], "y").predict(frame[5000:], level), frame["y"][5000:]
    tails = [(actual < result["low"]).mean(), (actual > result["high"]).mean()]
    assert tails == approx([(1 - level) / 2] * 2, rel=0.15, abs=0.005)


def test_the_measured_coverage_is_close_to_that_of_new_rows():
    training, later = tables.generate_growing_spread(np.random.default_rng(1), 3000)
    model = lr.fit(training, "y")
    result = model.predict(later)
    assert model.uncertainty.coverage_row_count == 3000
    assert model.uncertainty.coverage == approx(
        later["y"].between(result["low"], result["high"]).mean(), abs=0.015
    )


def test_a_range_stops_at_zero_unless_the_prediction_is_below_it():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 1000)
    frame = pd.DataFrame({"x": x, "y": x**2 * rng.exponential(size=1000)})
    cases = {"x": np.linspace(0, 10, 50)}
    result = lr.fit(frame, "y").predict(cases)
    is_negative = result["prediction"] < 0
    assert is_negative.any() and result["low"][~is_negative].min() == 0
    assert (result["low"] <= result["prediction"]).all()
    assert lr.fit(frame, "y", robust=False).predict(cases)["low"][~is_negative].min() < 0


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_penalised_ranges_are_as_wide_as_new_errors(penalty):
    width_ratios = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(1080, 60))).add_prefix("x")
        frame["y"] = frame["x0"] + rng.normal(size=1080)
        result = lr.fit(frame[:80], "y", penalty=penalty).predict(frame[80:])
        real_width = 2 * np.quantile(np.abs(frame["y"][80:] - result["prediction"]), 0.95)
        width_ratios.append((result["high"] - result["low"]).mean() / real_width)
    assert 0.88 <= np.mean(width_ratios) <= 1.15


def test_a_searched_model_has_wider_ranges_a_larger_error_and_no_p_values():
    frame, _ = tables.generate_sound_rows(np.random.default_rng(0))
    plain, searched = (lr.fit(frame, "y", optimism=ratios) for ratios in [(1, 1), (1.2, 1.5)])
    plain_width, searched_width = (model.predict(frame).eval("high - low") for model in (plain, searched))
    assert searched_width.tolist() == approx((1.5 * plain_width).tolist())
    assert searched.coefficients()["p"].isna().all()
    assert lr.cross_validate(frame, "y", optimism=(1.2, 1.5)).rmse == approx(
        1.2 * lr.cross_validate(frame, "y").rmse
    )


@pytest.mark.parametrize(
    "table",
    [table for table in REFERENCE_TABLES if table.name in {"Auto", "Concrete", "ENB2012", "WAGE1"}],
    ids=lambda table: table.name,
)
def test_reference_tables_are_covered_in_every_fifth(reference, table):
    frame, target = table.load_frame(reference / "tables")
    _, coverage, worst_fifth = measure_coverage(frame, target)
    assert 0.93 <= coverage <= 0.97 and worst_fifth >= 0.9
