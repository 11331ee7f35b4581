"""Ridge and the lasso with more columns than rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import Lasso, Ridge

import linreg as lr
from tests.messages import raises_message


def generate_wide_table(row_count, column_count=120, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(5, 2, (row_count, column_count))).add_prefix("x")
    return frame.assign(y=3 * frame["x100"] - 2 * frame["x119"] + rng.normal(size=row_count))


@pytest.mark.parametrize(
    ("penalty", "reference"), [("ridge", Ridge(40 * 0.3)), ("lasso", Lasso(0.3, tol=1e-12, max_iter=10_000))]
)
def test_coefficients_match_scikit_learn(penalty, reference):
    frame = generate_wide_table(40)
    inputs = frame.drop(columns="y")
    expected = reference.fit((inputs - inputs.mean()) / inputs.std(), frame["y"]).coef_ / inputs.std()
    model = lr.fit(frame, "y", penalty=penalty, strength=0.3)
    assert model.coefficients()["estimate"][1:].tolist() == approx(expected.tolist(), abs=1e-6)
    residuals = frame["y"] - model.predict(frame)["prediction"]
    assert model.metrics(frame).rmse == approx(np.sqrt(np.mean(residuals**2)), rel=1e-5)


@pytest.mark.parametrize("robust", [None, False])
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_ranges_cover_new_rows_and_survive_saving(penalty, robust, tmp_path):
    frame, new_rows = generate_wide_table(60), generate_wide_table(1000, seed=1)
    lr.save(lr.fit(frame, "y", penalty=penalty, robust=robust), tmp_path / "model.json")
    predictions = lr.load(tmp_path / "model.json").predict(new_rows)
    assert 0.88 < new_rows["y"].between(predictions["low"], predictions["high"]).mean() < 0.999
    assert not predictions["note"].str.contains("unusual").any()
    stated = lr.cross_validate(frame, "y", penalty=penalty).rmse
    assert np.sqrt(np.mean((new_rows["y"] - predictions["prediction"]) ** 2)) == approx(stated, rel=0.3)


def test_a_constant_column_is_still_left_out():
    frame = generate_wide_table(30).assign(x3=7.1)
    model = lr.fit(frame, "y", list(frame.columns[:-1]), penalty="ridge")
    assert [column.name for column in model.redundant_columns] == ["x3"]


def test_the_checks_and_the_report_accept_a_wide_model(tmp_path):
    frame = generate_wide_table(40)
    model = lr.fit(frame, "y", penalty="lasso")
    assert {finding.code for finding in lr.diagnose(model, frame)} <= {"too_few_rows"}
    lr.write_report(model, frame, tmp_path / "report.xlsx")
    with raises_message("was not fitted on these rows"):
        model.metrics(generate_wide_table(40, seed=2))


def test_least_squares_points_to_a_penalty():
    with raises_message("Ridge and the lasso can fit more columns than rows"):
        lr.fit(generate_wide_table(40), "y")


@pytest.mark.parametrize("penalty", ["ridge", "adaptive"])
def test_a_category_with_one_level_changes_no_prediction(penalty):
    frame = (
        generate_wide_table(130)[["x1", "x100", "x119", "y"]]
        if penalty == "adaptive"
        else generate_wide_table(40)
    )
    inputs = list(frame.columns[:-1])
    expected = lr.fit(frame, "y", inputs, penalty=penalty).predict(frame)["prediction"]
    model = lr.fit(frame.assign(site="north"), "y", [*inputs, "site"], penalty=penalty)
    assert model.predict(frame)["prediction"].tolist() == approx(expected.tolist(), abs=0.05)
