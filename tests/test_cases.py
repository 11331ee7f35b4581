"""Small inputs that other tools handle incorrectly. Each result can be verified by hand."""

import math

import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from linreg.solvers.registry import SOLVERS
from tests.messages import assert_message, raises_message


def fit_case(path, **options):
    """Fit the table at `path`. The default target is its last column."""
    table = lr.read(path)
    return lr.fit(table, **{"target": table.frame.columns[-1], **options})


def get_estimates(model):
    return model.coefficients()["estimate"].to_dict()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("blank.csv", {"Intercept": 1, "x": 2}),
        ("constant.csv", {"Intercept": 1, "x": 2}),
        ("decimalcomma.csv", {"Intercept": 1, "x": 2}),
        ("thousands.csv", {"Intercept": 1e6, "churn": 20_000}),
        ("gbk.csv", {"Intercept": 0, "面积": 3, "卧室": 10}),
        ("na_region.csv", {"Intercept": 15, "region[NA]": -5, "x": 2}),
        ("mixedscale.csv", {"Intercept": 10, "budget": 1e-5, "rate": 1000}),
        ("timestamp.csv", {"Intercept": 10 - 0.05 * 1.7e9, "t": 0.05}),
    ],
)
def test_exact_fits_recover_their_coefficients(cases, name, expected):
    model = fit_case(cases / name)
    assert get_estimates(model) == approx(expected, rel=1e-13, abs=0)
    assert model.metrics().exact_fit and model.metrics().r_squared == 1


def test_rows_with_missing_values_are_listed_by_line_number(cases):
    assert fit_case(cases / "blank.csv").notes == ["4 of 6 rows used; missing values in rows 4 and 6."]


def test_a_selected_constant_column_is_excluded_with_a_note(cases):
    model = fit_case(cases / "constant.csv", features=["x", "c"])
    assert get_estimates(model) == approx({"Intercept": 1, "x": 2})
    assert_message(model.note_messages[1], "has the same value in every row used", column="c")


@pytest.mark.parametrize("solver", SOLVERS)
def test_all_solvers_predict_equally_with_a_redundant_dummy(cases, solver):
    model = fit_case(cases / "dummy.csv", solver=solver)
    assert_message(model.note_messages[1], "follows exactly from", column="south", others=["north"])
    result = model.predict({"x": [3, 3, 3], "north": [0, 1, 1], "south": [1, 0, 1]})
    assert result["prediction"][:2].tolist() == approx([21, 16], abs=1e-6)
    assert result["note"].str.contains("may be unreliable").tolist() == [False, False, True]


def test_more_inputs_than_rows_are_rejected(cases):
    with raises_message("rows, and the table has", minimum=6, row_count=3):
        fit_case(cases / "wide.csv")


def test_extrapolation_from_large_timestamps_is_precise(cases):
    assert fit_case(cases / "timestamp.csv").predict({"t": 1700000600})["prediction"][0] == approx(
        40, abs=1e-12
    )


def test_r_squared_without_an_intercept_is_labelled(cases):
    centred, uncentred = (
        fit_case(cases / "nointercept.csv").metrics(),
        fit_case(cases / "nointercept.csv", intercept=False).metrics(),
    )
    assert (centred.r_squared, centred.r_squared_kind) == (approx(0.09), "centred")
    assert (uncentred.r_squared, uncentred.r_squared_kind) == (approx(0.815, abs=5e-4), "uncentred")


def test_rmse_residual_sd_and_cost_are_distinct(cases):
    model = fit_case(cases / "rmse.csv")
    metrics = model.metrics()
    assert (metrics.rmse, metrics.residual_sd, metrics.cost) == approx(
        (math.sqrt(0.48), math.sqrt(0.8), 0.24)
    )
    assert model.predict({"x": 6}).iloc[0, :3].tolist() == approx([5.8, 1.675, 9.925], abs=5e-4)


@pytest.mark.parametrize("reader", [lr.read, pd.read_csv])
def test_unseen_levels_are_rejected_and_variant_spellings_are_matched(cases, reader):
    result = fit_case(cases / "levels.csv").predict(reader(cases / "levels_new.csv"))
    assert result["prediction"].tolist() == approx([21, math.nan, 21], nan_ok=True)
    assert result["note"].tolist() == [
        "",
        'No prediction: region "West" was never seen in the training rows.',
        'region "south " was read as "South".',
    ]


def test_a_log_target_predicts_medians_or_means(cases):
    model = fit_case(cases / "logy.csv", target=lr.log("y"))
    assert model.predict({"g": [0, 1]})["prediction"].tolist() == approx([100, 200])
    assert model.predict({"g": [0, 1]}, average=True)["prediction"].tolist() == approx([505, 1010])


def test_the_messy_workbook_is_read_diagnosed_and_predicted(cases):
    table = lr.read(cases / "messy.xlsx")
    assert lr.fit(table, "Sales").inputs == ("Region", "Area [m2]", "Ad spend")
    full_model = lr.fit(table, "Sales", ["Region", "Area [m2]", "Ad spend", "Commission"])
    leak = lr.diagnose(full_model, table)[0]
    assert (leak.code, leak.severity, leak.columns) == ("leakage", "warning", ("Commission",))

    model = lr.fit(table, "Sales", ["Area [m2]", "Ad spend", "Region"])
    assert_message(model.note_messages[0], "rows used", used=59, total=60)
    assert (get_estimates(model)["Area [m2]"], model.metrics().r_squared) == approx(
        (296.992911, 0.942353), abs=1e-6
    )
    result = model.predict(lr.read(cases / "messy.xlsx", sheet="New stores"))
    assert result.iloc[0].tolist() == [
        approx(value, abs=0.01) for value in (105_738.78, 90_032.83, 121_444.72)
    ] + [""]
    assert math.isnan(result["prediction"][1]) and "LATAM" in result["note"][1]
    assert "far outside the range of the training data (86 to 399)" in result["note"][2]


def test_noiseless_data_gives_no_statistics_computed_from_rounding_error():
    for row_count in (100, 30_000):
        table = lr.mock(rows=row_count)
        model = lr.fit(table, "y")
        assert model.coefficients()[["t", "p"]].isna().all(axis=None)
        assert (model.coefficients()["std_error"] == 0).all()
        assert math.isnan(model.metrics().f) and math.isnan(model.metrics().aic)
        assert [(finding.code, finding.severity) for finding in lr.diagnose(model, table)] == [
            ("exact_fit", "info")
        ]
        assert lr.cross_validate(table, "y").rmse == 0
