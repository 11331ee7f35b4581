"""A lasso model predicts without the inputs that it dropped."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import linreg as lr
from linreg.model.prediction.cases import parse_cases
from linreg.model.prediction.row_notes import RowNotes
from linreg.model.what_if.contributions import compute_waterfall
from linreg.presentation.text.effects import describe_effects
from tests.messages import assert_message


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    a, noise = rng.normal(10, 2, (2, 80))
    columns = {"near_a": a + rng.normal(0, 0.5, 80), "a": a, "noise": noise, "g": rng.choice(["p", "q"], 80)}
    return pd.DataFrame(columns | {"y": 3 * a + rng.normal(0, 0.3, 80)})


@pytest.fixture(scope="module")
def model(frame):
    return lr.fit(
        frame, "y", ["near_a", "a", lr.poly("noise", 2), "g"], penalty="lasso", strength=0.5, robust=False
    )


def compute_half_width(model, matrix, case):
    leverage = case @ np.linalg.solve(matrix.T @ matrix, case)
    return stats.t.ppf(0.975, 80 - 6) * model.metrics().residual_sd * np.sqrt(1 + leverage)


@pytest.mark.parametrize("dropped_values", [{}, {"noise": None}, {"near_a": 8, "noise": 9, "g": "unseen"}])
def test_dropped_inputs_are_optional(model, frame, dropped_values, tmp_path):
    lr.save(model, tmp_path / "model.json")
    estimates = model.coefficients()["estimate"]
    half_width = compute_half_width(model, np.column_stack([np.ones(80), frame["a"]]), np.array([1, 13]))
    for candidate in (model, lr.load(tmp_path / "model.json")):
        result = candidate.predict({"a": 13} | dropped_values).iloc[0]
        assert candidate.inputs == ("a",) and result["note"] == ""
        assert result["prediction"] == pytest.approx(estimates["Intercept"] + 13 * estimates["a"])
        assert result["high"] - result["prediction"] == pytest.approx(half_width)


def test_the_interval_of_a_complete_case_uses_all_columns(model, frame):
    matrix = np.column_stack([np.ones(80), frame.iloc[:, :3], frame["noise"] ** 2, frame["g"] == "q"])
    result = model.predict(frame).iloc[0]
    assert result["high"] - result["prediction"] == pytest.approx(
        compute_half_width(model, matrix, matrix[0])
    )


def test_effects_and_contributions_support_dropped_inputs(model):
    effect = describe_effects(model)["noise"]
    assert_message(effect, "was dropped by the lasso", name="noise")
    assert str(effect) == "noise was dropped by the lasso."
    case = parse_cases(model, pd.DataFrame({"a": [13]}), RowNotes(1)).values
    total = compute_waterfall(model, case, 0, 9).unadjusted
    assert total == pytest.approx(model.predict({"a": 13})["prediction"][0])


@pytest.mark.parametrize("intercept", [True, False])
def test_a_lasso_with_only_zero_slopes_requires_no_input(frame, intercept):
    model = lr.fit(frame, "y", intercept=intercept, penalty="lasso", strength=1e6)
    assert model.predict({})["prediction"][0] == pytest.approx(frame["y"].mean() * intercept)
