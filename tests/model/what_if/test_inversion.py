"""Inverse prediction, against root-finding on the intervals of statsmodels and of `predict`."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, stats

import linreg as lr
from tests.design.rentals import generate_rentals
from tests.messages import raises_message

BOUNDS = ["estimate", "low", "high"]


def generate_rows(compute_mean, noise_sd=0.3, row_count=40, seed=0):
    rng = np.random.default_rng(seed)
    x, z = np.linspace(1, 10, row_count), rng.normal(5, 1, row_count)
    group = rng.choice(["a", "b"], row_count)
    y = compute_mean(x, z, group == "b") + noise_sd * rng.normal(size=row_count)
    return pd.DataFrame({"x": x, "z": z, "group": group, "y": y}).sample(frac=1, random_state=seed)


def fit_textbook(frame, target, features, **options):
    return lr.fit(frame, target, features, robust=False, time=False, groups=False, **options)


def solve_reference(fit, target, bracket, fixed=None, level=0.95, replicates=1, get_weight=lambda x: 1):
    """Return the estimate, low and high in `bracket`, from the mean's standard error in statsmodels."""
    quantile = stats.t.ppf((1 + level) / 2, fit.df_resid)

    def compute_bound(x, sign):
        prediction = fit.get_prediction(pd.DataFrame([{**(fixed or {}), "x": x}]), weights=1)
        variance = prediction.var_pred_mean[0] + fit.scale / get_weight(x) / replicates
        return prediction.predicted_mean[0] + sign * quantile * np.sqrt(variance) - target

    estimate, *bounds = (optimize.brentq(compute_bound, *bracket, args=(s,), xtol=1e-13) for s in (0, -1, 1))
    return [estimate, *sorted(bounds)]


def assert_solution(row, expected):
    assert row[BOUNDS].tolist() == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("slope", "level", "replicates"), [(2, 0.95, 1), (-2, 0.8, 3)])
def test_straight_line(slope, level, replicates):
    frame = generate_rows(lambda x, *_: 30 + slope * x)
    targets = [30 + 4 * slope, 30 + 25 * slope]
    result = fit_textbook(frame, "y", ["x"]).solve_input("x", targets, level=level, replicates=replicates)
    assert list(result.columns) == [*BOUNDS, "note"] and list(result.index) == [0, 1]
    for (_, row), target in zip(result.iterrows(), targets, strict=True):
        fit = smf.ols("y ~ x", frame).fit()
        assert_solution(row, solve_reference(fit, target, (-50, 50), level=level, replicates=replicates))
    assert result["note"][0] == "" and "x is far outside the range of the training data" in result["note"][1]


def test_each_target_has_its_own_fixed_inputs():
    frame = generate_rows(lambda x, z, is_b: x * z + 2 * x * is_b)
    features = ["x", "z", "group", lr.interact("x", "z"), lr.interact("x", "group")]
    fixed = [
        {"z": 4.5, "group": "a"},
        {"z": 6, "group": "b"},
        {"z": 4.5, "group": "a"},
        {"z": 5, "group": "c"},
    ]
    targets = pd.Series([20, 20, 30, 20], index=list("pqrs"))
    result = fit_textbook(frame, "y", features).solve_input("X", targets, pd.DataFrame(fixed))
    fit = smf.ols("y ~ x * z + x * group", frame).fit()
    for label, case in zip("pqr", fixed, strict=False):
        assert_solution(result.loc[label], solve_reference(fit, targets[label], (0, 12), case))
    assert result.loc["s", BOUNDS].isna().all() and "group" in result.loc["s", "note"]


def test_logs_of_the_target_and_the_input():
    frame = generate_rows(lambda x, *_: 1 + 2 * np.log(x), 0.1).assign(y=lambda rows: np.exp(rows["y"]))
    result = fit_textbook(frame, lr.log("y"), [lr.log("x")]).solve_input("x", [50, 1e-3, 0], replicates=2)
    fit = smf.ols("np.log(y) ~ np.log(x)", frame).fit()
    for index, target in enumerate([50, 1e-3]):
        assert_solution(result.loc[index], solve_reference(fit, np.log(target), (1e-6, 50), replicates=2))
    assert np.isnan(result["estimate"][2]) and "above zero" in result["note"][2]


@pytest.mark.parametrize(("weights", "get_weight"), [("z", lambda x: 9), ("x", lambda x: x)])
def test_weight_is_fixed_or_follows_the_unknown(weights, get_weight):
    frame = generate_rows(lambda x, *_: 2 * x)
    result = fit_textbook(frame, "y", ["x"], weights=weights).solve_input("x", 8, {"z": 9})
    fit = smf.wls("y ~ x", frame, weights=frame[weights]).fit()
    assert_solution(result.loc[0], solve_reference(fit, 8, (1, 10), get_weight=get_weight))


def test_parabola_has_two_solutions_one_or_none():
    frame = generate_rows(lambda x, *_: 40 - (x - 4) ** 2)
    model, fit = fit_textbook(frame, "y", [lr.poly("x", 2)]), smf.ols("y ~ x + I(x**2)", frame).fit()
    left, right = solve_reference(fit, 36, (0, 4)), solve_reference(fit, 36, (4, 10))
    result = model.solve_input("x", [36, 15, 50, -20])
    assert_solution(result.loc[0], left)
    assert all(f"{value:.6g}" in result["note"][0] for value in [*left, *right])
    assert_solution(result.loc[1], solve_reference(fit, 15, (4, 11)))
    assert result["note"][1] == ""
    assert result.loc[2:, BOUNDS].isna().all(axis=None) and result["note"][2:].str.contains("none").all()

    every = model.solve_input("x", [36, 15, 50], every_solution=True)
    assert list(every.index) == [0, 0, 1, 2]
    assert_solution(every.iloc[1], right)


def test_target_just_above_the_peak_is_plausible_without_a_solution():
    frame = generate_rows(lambda x, *_: 40 - (x - 4) ** 2)
    row = fit_textbook(frame, "y", [lr.poly("x", 2)]).solve_input("x", 40.3).loc[0]
    fit = smf.ols("y ~ x + I(x**2)", frame).fit()

    def compute_excess(x):
        return fit.get_prediction(pd.DataFrame({"x": [x]})).conf_int(obs=True)[0, 1] - 40.3

    low, high = optimize.brentq(compute_excess, 1, 4), optimize.brentq(compute_excess, 4, 10)
    assert np.isnan(row["estimate"]) and f"from {low:.6g} to {high:.6g}" in row["note"]


@pytest.mark.parametrize("peak", [4.321, 1.01])
def test_exact_fit_separates_close_roots_and_finds_a_tangent(peak):
    model = fit_textbook(generate_rows(lambda x, *_: 40 - (x - peak) ** 2, 0), "y", [lr.poly("x", 2)])
    result = model.solve_input("x", [40 - 1e-6, 40, 40 - (10 - peak) ** 2], every_solution=True)
    assert list(result.index) == [0, 0, 1, 2]
    for name in BOUNDS:
        assert result[name].tolist() == pytest.approx([peak - 1e-3, peak + 1e-3, peak, 10], abs=1e-6)
    assert result["note"].iloc[-1] == ""


@pytest.mark.parametrize("target", [0.1, 5])
@pytest.mark.parametrize(("feature", "lowest"), [("x", -np.inf), (lr.log("x"), 0)])
def test_weak_slope_is_unbounded(target, feature, lowest):
    frame = generate_rows(lambda x, *_: 0.02 * x, 1, seed=3)
    model = fit_textbook(frame, "y", [feature])
    assert model.coefficients()["p"].iloc[1] > 0.05
    row = model.solve_input("x", target).loc[0]
    assert (row["low"], row["high"]) == (lowest, np.inf) and "too weak" in row["note"]
    assert model.predict({"x": row["estimate"]})["prediction"][0] == pytest.approx(target)


def test_input_without_an_effect_has_no_solution():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, 2, 2, 1]})
    result = fit_textbook(frame, "y", ["x"]).solve_input("x", [1.5, 3])
    assert result[BOUNDS].isna().all(axis=None) and result["note"].str.contains("does not change").all()


@pytest.mark.parametrize("options", [{}, {"robust": True}, {"penalty": "ridge"}, {"penalty": "lasso"}])
def test_range_inverts_whatever_predict_gives(options):
    frame, rng = generate_rows(lambda x, z, _: 10 * x + z, 0, 600), np.random.default_rng(1)
    frame["y"] += 0.5 * frame["x"] * rng.exponential(size=600)
    model = lr.fit(frame, "y", ["x", "z"], **options)
    result = model.solve_input("x", [30, 80], {"z": 5}, level=0.9)
    for bound, column in zip(BOUNDS, ["prediction", "high", "low"], strict=True):
        predictions = model.predict(pd.DataFrame({"x": result[bound], "z": 5}), 0.9)
        assert predictions[column].tolist() == pytest.approx([30, 80], rel=1e-10)


def test_reciprocal_weights_are_evaluated_at_the_unknown():
    frame = generate_rows(lambda x, *_: 0 * x, 0.05).assign(y=lambda rows: 1 + rows["x"] * (2 + rows["y"]))
    model = fit_textbook(frame, "y", ["x"], weights=lr.reciprocal("x", power=2))
    fit = smf.wls("y ~ x", frame, weights=frame["x"] ** -2).fit()
    for target in (2, 19):
        expected = solve_reference(fit, target, (0.1, 20), replicates=2, get_weight=lambda x: x**-2)
        assert_solution(model.solve_input("x", target, replicates=2).loc[0], expected)


def test_square_root_target_and_filled_input():
    frame = generate_rows(lambda x, z, _: x + z).assign(y=lambda rows: rows["y"] ** 2)
    frame.loc[frame.index[:6], "z"] = np.nan
    model = fit_textbook(frame, lr.sqrt("y"), ["x", "z"], missing="indicator")
    median = frame["z"].median()
    filled = frame.assign(z=frame["z"].fillna(median), absent=1 * frame["z"].isna())
    fit = smf.ols("np.sqrt(y) ~ x + z + absent", filled).fit()
    result = model.solve_input("x", [100, None, -1], {"z": None})
    assert_solution(result.loc[0], solve_reference(fit, 10, (0, 12), {"z": median, "absent": 1}))
    assert result["estimate"][1:].isna().all() and result["note"][1:].str.contains("y").all()


def test_spline_has_every_solution_in_the_range():
    frame = generate_rows(lambda x, *_: np.sin(x), 0.05, 200)
    model = fit_textbook(frame, "y", [lr.spline("x", df=9)])
    result = model.solve_input("x", 0, every_solution=True)
    assert result["estimate"].tolist() == pytest.approx([np.pi, 2 * np.pi, 3 * np.pi], abs=0.05)
    assert model.predict({"x": result["estimate"]})["prediction"].tolist() == pytest.approx(
        [0] * 3, abs=1e-12
    )


def test_pole_of_a_ratio_is_not_a_solution():
    frame = generate_rows(lambda x, *_: x, 0).assign(x=lambda rows: rows["x"] - 5.4)
    model = fit_textbook(frame.assign(y=frame["z"] / frame["x"]), "y", [lr.ratio("z", "x")])
    assert model.solve_input("x", 2, {"z": 5}, every_solution=True)["estimate"].tolist() == pytest.approx(
        [2.5]
    )
    assert model.solve_input("z", 20, {"x": 2})["estimate"].tolist() == pytest.approx([40])


def test_parts_of_a_date_cannot_be_solved_for():
    frame = generate_rows(lambda x, *_: x).assign(day=pd.date_range("2025-01-01", periods=40))
    with raises_message("no input to solve for"):
        fit_textbook(frame, "y", ["day", lr.date_part("day", "weekday")]).solve_input("day", 5)


def test_searched_model_has_no_solution_below_its_floor():
    frame = generate_rows(lambda x, z, _: 5 + 4 * x * (z - 2), row_count=100).drop(columns="group")
    model = lr.search_model(frame, "y").model
    assert model.has_prediction_floor
    result = model.solve_input("x", [65, -1], {"z": 5})
    assert result["estimate"].tolist() == pytest.approx([5, np.nan], abs=0.2, nan_ok=True)
    assert "zero" in result["note"][1]


def test_date_is_solved_as_a_timestamp():
    days = pd.date_range("2025-01-01", periods=30)
    frame = pd.DataFrame({"day": days, "y": 2.0 * np.arange(30)})
    result = fit_textbook(frame, "y", ["day"]).solve_input("day", [21, 1e9])
    assert result["estimate"][0] == pd.Timestamp("2025-01-11 12:00") and pd.isna(result["estimate"][1])


def test_large_batch_matches_the_closed_form():
    frame = generate_rows(lambda x, *_: 3 + 2 * x)
    intercept, slope = smf.ols("y ~ x", frame).fit().params
    targets = np.linspace(-50, 50, 4500)
    result = fit_textbook(frame, "y", ["x"]).solve_input("x", targets)
    np.testing.assert_allclose(result["estimate"], (targets - intercept) / slope, atol=1e-11)


def test_invalid_target_values_get_notes():
    model = fit_textbook(generate_rows(lambda x, *_: 200 * x, 0), "y", ["x"])
    result = model.solve_input("x", ["1,200", None, "many", np.inf])
    assert result["estimate"][0] == pytest.approx(6) and result["estimate"][1:].isna().all()
    assert "y is missing" in result["note"][1] and result["note"][2:].str.contains("y is not a number").all()
    assert model.solve_input("x", []).shape == (0, 4)


def test_file_of_fixed_inputs_keeps_the_training_percentages():
    text = "rate,z,y\n" + "".join(f"{n / 10}%,{n % 3},{n + 5 * (n % 3)}\n" for n in range(1, 12))
    model = fit_textbook(lr.read(text.encode()), "y", ["rate", "z"])
    result = model.solve_input("rate", [8, 12], lr.read(b"z\n1\n"))
    assert result["estimate"].tolist() == pytest.approx([0.3, 0.7]) and result["note"].tolist() == ["", ""]


@pytest.mark.parametrize(
    ("arguments", "msgid"),
    [
        ({"column": "group"}, "cannot be solved for"),
        ({"column": "y"}, "cannot be solved for"),
        ({"fixed": None}, "the other inputs must be fixed"),
        ({"fixed": pd.DataFrame({"group": list("aba")})}, "fixed must hold one case"),
        ({"target_values": [[1, 2]]}, "target_values must be"),
        ({"target_values": {"y": 1}}, "target_values must be"),
        ({"replicates": 0}, "must be an integer"),
        ({"level": 95}, "level must be"),
    ],
)
def test_invalid_argument_is_rejected(arguments, msgid):
    model = fit_textbook(generate_rows(lambda x, *_: x), "y", ["x", "group"])
    with raises_message(msgid):
        model.solve_input(**{"column": "x", "target_values": [1, 2], "fixed": {"group": "a"}} | arguments)


def test_a_filled_denominator_of_zero_is_not_part_of_the_curve():
    frame = generate_rentals().assign(a=0.0)
    model = lr.fit(frame, "y", ["hour", lr.ratio("a", "b")], missing="indicator")
    case = {"hour": 1, "a": 0, "b": 5}
    solution = model.solve_input("b", model.predict(case)["prediction"], case).iloc[0]
    assert np.isnan(solution["estimate"]) and "does not change with b" in solution["note"]
