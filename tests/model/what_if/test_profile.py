"""Profiles and the waterfall, against `predict` and statsmodels."""

from decimal import Decimal
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import linreg as lr
from linreg.model.prediction.cases import parse_cases, to_timestamp
from linreg.model.prediction.intervals import IntervalEvaluator
from linreg.model.prediction.row_notes import RowNotes
from linreg.model.what_if.contributions import (
    compute_contribution_variances,
    compute_contributions,
    compute_waterfall,
)
from linreg.model.what_if.profile import compute_input_profiles
from linreg.presentation.text.cases import build_waterfall_rows

CASE = {"a": 12.5, "b": 3.0, "c": 7.0, "g": "q"}
FEATURES = ["a", lr.spline("b", df=3), "c", "g", lr.interact("a", "g"), lr.ratio("c", "a")]
RESULTS = ["prediction", "low", "high"]


def parse_case(model, case):
    return parse_cases(model, pd.DataFrame([case]), RowNotes(1)).values


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.uniform(1, 10, (300, 3)), columns=list("abc"))
    rows["g"] = rng.choice(list("pqr"), 300)
    mean = 20 + 3 * rows["a"] * (1 + (rows["g"] == "q")) + rows["b"] ** 2 - rows["c"]
    return rows.assign(y=mean * rng.lognormal(0, 0.1, 300))


@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize("target", ["y", lr.log("y"), lr.sqrt("y")])
def test_profile_equals_the_predictions_of_its_cases(frame, target, average):
    model = lr.fit(frame, target, FEATURES, weights=lr.reciprocal("a"))
    profiles = compute_input_profiles(
        IntervalEvaluator(model, 0.8, average),
        parse_cases(model, pd.DataFrame([CASE]), RowNotes(1)),
        ["a", "g"],
    )
    for profile in profiles:
        points = pd.concat(map(pd.DataFrame, [profile.curve, profile.choices, profile.case]))
        values = points["value"].tolist() if profile.name == "a" else ["pqr"[int(i)] for i in points["value"]]
        expected = model.predict(pd.DataFrame(CASE | {profile.name: values}), 0.8, average)
        np.testing.assert_allclose(points[RESULTS], expected[RESULTS], rtol=1e-12)
    assert profiles[0].curve["value"][[0, -1]].tolist() == [frame["a"].min(), 12.5]
    assert profiles[0].choices["value"].max() <= frame["a"].max()


@pytest.mark.parametrize(("part", "step", "count"), [("hour", "h", 24), ("weekday", "D", 15)])
def test_profile_of_a_date_shows_each_step_of_its_cycle(frame, part, step, count):
    dated = frame.assign(day=pd.date_range("2025-01-01", periods=300, freq="7h"))
    model = lr.fit(dated, "y", [lr.date_part("day", part)], time=False)
    row = pd.DataFrame({"day": [pd.Timestamp("2025-02-01 09:00")]})
    (profile,) = compute_input_profiles(
        IntervalEvaluator(model, 0.95, False), parse_cases(model, row, RowNotes(1)), ["day"]
    )
    times = to_timestamp(pd.Series(profile.choices["value"]))
    assert times.tolist() == list(pd.date_range(times.iloc[0], periods=count, freq=step))
    assert row["day"][0] in times.tolist()


def test_waterfall_steps_are_coefficients_times_distances_from_the_means(frame):
    params = smf.ols("y ~ a + b + c", frame).fit().params
    expected = {name: params[name] * (CASE[name] - frame[name].mean()) for name in "abc"}
    model = lr.fit(frame, "y", list("abc"))
    waterfall = compute_waterfall(model, parse_case(model, CASE), 0, 3)
    assert waterfall.start == pytest.approx(frame["y"].mean())
    assert [step.inputs[0] for step in waterfall.steps] == sorted(expected, key=lambda n: -abs(expected[n]))
    amounts = np.diff([waterfall.start, *(step.end for step in waterfall.steps)])
    assert amounts.tolist() == pytest.approx([expected[step.inputs[0]] for step in waterfall.steps])
    variances = {name: params[name] ** 2 * frame[name].var(ddof=0) for name in "abc"}
    assert compute_contribution_variances(model) == pytest.approx(variances)


@pytest.mark.parametrize("baseline", ["p", "q", "r"])
def test_contributions_of_products_are_shapley_values_for_any_baseline(frame, baseline):
    category = lr.category("g", baseline=baseline)
    products = [lr.interact("a", category), lr.interact("a", "c")]
    model = lr.fit(frame, "y", [lr.poly("a", 2), "c", category, *products])
    reference = smf.ols("y ~ I(a**2) + a * g + a * c", frame).fit()
    expected = {(name,): 0.0 for name in "acg"}
    for order in permutations("acg"):
        rows = frame
        for name in order:
            rows, previous_rows = rows.assign(**{name: CASE[name]}), rows
            expected[name,] += (reference.predict(rows) - reference.predict(previous_rows)).mean() / 6
    assert compute_contributions(model, parse_case(model, CASE)) == pytest.approx(expected)


def test_product_without_its_main_effects_is_shared_unless_it_has_a_category(frame):
    model = lr.fit(frame, "y", [lr.interact("a", "c")])
    slope = smf.ols("y ~ a:c", frame).fit().params["a:c"]
    total = slope * (CASE["a"] * CASE["c"] - (frame["a"] * frame["c"]).mean())
    difference = slope * (CASE["a"] * frame["c"].mean() - CASE["c"] * frame["a"].mean())
    contributions = compute_contributions(model, parse_case(model, CASE))
    expected = {("a",): (total + difference) / 2, ("c",): (total - difference) / 2}
    assert contributions == pytest.approx(expected, abs=0.02 * abs(total))  # the centres are rounded means
    assert sum(contributions.values()) == pytest.approx(total)

    model = lr.fit(frame, "y", [lr.interact("a", "g")])
    total = smf.ols("y ~ a:g", frame).fit().predict(pd.DataFrame([CASE]))[0] - frame["y"].mean()
    assert compute_contributions(model, parse_case(model, CASE)) == pytest.approx({("a", "g"): total})


@pytest.mark.parametrize("max_steps", [3, 9])
@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize("target", ["y", lr.log("y"), lr.sqrt("y")])
@pytest.mark.parametrize("case", [CASE, CASE | {"b": ""}], ids=["complete", "filled"])
def test_waterfall_adds_up_as_printed(frame, case, target, average, max_steps):
    model = lr.fit(frame.assign(b=frame["b"].mask(frame.index < 20)), target, FEATURES, missing="indicator")
    row = pd.DataFrame([case])
    prediction = model.predict(row, average=average)["prediction"][0]
    waterfall = compute_waterfall(model, parse_case(model, case), prediction, max_steps)
    assert waterfall.unadjusted == pytest.approx(model.predict(row)["prediction"][0], rel=1e-12)
    rows = build_waterfall_rows(model, waterfall, case)
    *parts, total = (Decimal(row.amount.replace(",", "")) for row in rows)
    assert sum(parts) == total and float(total) == pytest.approx(prediction, rel=1e-4)
    assert len(rows) == 2 + min(max_steps, 5) + (average and target != "y")
