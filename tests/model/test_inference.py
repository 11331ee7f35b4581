"""Coefficients, tests, intervals and metrics, compared with statsmodels."""

import json

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.outliers_influence import variance_inflation_factor

import linreg as lr
from tests.references import generate_shops

MODELS = [
    (["a", "b"], "a + b"),
    (["g", "h", "a"], "g + h + a"),
    ([lr.poly("a", 3), "b"], "a + I(a**2) + I(a**3) + b"),
    ([lr.log("a"), lr.poly(lr.log("b"), 2)], "np.log(a) + np.log(b) + I(np.log(b)**2)"),
    (["a", "b", lr.interact("a", "b")], "a * b"),
    (["b", lr.interact("a", "b")], "b + a:b"),
    (["g", "a", lr.interact("a", "g")], "g + a + a:g"),
    ([lr.interact("a", "g")], "a:g"),
    (["g", "h", lr.interact("h", "g")], "g + h + g:h"),
    ([lr.category("g", baseline="south"), "a"], "C(g, Treatment('south')) + a"),
    (["g", "a"], "g + a - 1"),
    (["a", "b"], "a + b - 1"),
]


def fit_with_reference(features, formula, row_count=150, is_weighted=False, robust=False):
    frame = generate_shops(row_count)
    model = lr.fit(
        frame, "y", features, "- 1" not in formula, weights="w" if is_weighted else None, robust=robust
    )
    reference_fit = smf.wls(f"y ~ {formula}", frame, weights=frame["w"] if is_weighted else 1.0)
    return frame, model, reference_fit.fit(cov_type="HC3", use_t=True) if robust else reference_fit.fit()


@pytest.mark.parametrize(("features", "formula"), MODELS)
@pytest.mark.parametrize(
    ("row_count", "is_weighted", "robust"), [(150, 0, 0), (150, 1, 0), (150, 0, 1), (3000, 1, 1)]
)
def test_coefficients_and_intervals_equal_statsmodels(features, formula, row_count, is_weighted, robust):
    _, model, reference_fit = fit_with_reference(features, formula, row_count, is_weighted, robust)
    expected = np.column_stack(
        [
            reference_fit.params,
            reference_fit.bse,
            reference_fit.tvalues,
            reference_fit.pvalues,
            reference_fit.conf_int(0.1),
        ]
    )
    actual = model.coefficients(0.9).sort_values("estimate").to_numpy()
    assert actual == approx(expected[np.argsort(expected[:, 0])], rel=1e-7, abs=1e-14)

    new_cases = generate_shops(20, seed=5)
    expected = reference_fit.get_prediction(
        new_cases, weights=new_cases["w"] if is_weighted else None
    ).summary_frame(0.2)
    assert model.predict(new_cases, 0.8).iloc[:, :3].to_numpy() == approx(
        expected.iloc[:, [0, 4, 5]].to_numpy(), rel=1e-9
    )
    assert model.predict(new_cases, 0.8, True).iloc[:, :3].to_numpy() == approx(
        expected.iloc[:, [0, 2, 3]].to_numpy(), rel=1e-9
    )


@pytest.mark.parametrize(("features", "formula"), [MODELS[i] for i in (1, 2, 6, 11)])
@pytest.mark.parametrize(("row_count", "is_weighted", "robust"), [(150, 0, 0), (3000, 1, 0), (150, 0, 1)])
def test_metrics_equal_statsmodels(features, formula, row_count, is_weighted, robust):
    frame, model, reference_fit = fit_with_reference(features, formula, row_count, is_weighted, robust)
    metrics, weights = model.metrics(frame), frame["w"] if is_weighted else None
    assert metrics.r_squared == approx(reference_fit.rsquared, rel=1e-9)
    assert metrics.adj_r_squared == approx(reference_fit.rsquared_adj, rel=1e-9)
    assert metrics.f == approx(float(reference_fit.fvalue), rel=1e-9)
    assert (metrics.aic, metrics.bic) == approx((reference_fit.aic, reference_fit.bic), rel=1e-9)
    assert metrics.residual_sd**2 == approx(reference_fit.scale, rel=1e-9)
    assert metrics.rmse**2 == approx(np.average(reference_fit.resid**2, weights=weights), rel=1e-9)
    assert metrics.mae == approx(np.average(reference_fit.resid.abs(), weights=weights), rel=1e-9)
    assert model.metrics().mae is None


@pytest.mark.parametrize("robust", [False, True])
def test_term_tests_equal_type_2_anova(robust):
    _, model, reference_fit = fit_with_reference(
        ["g", "a", lr.interact("a", "g")], "g + a + a:g", robust=robust
    )
    expected = anova_lm(
        smf.ols("y ~ g + a + a:g", generate_shops()).fit(), typ=2, robust="hc3" if robust else None
    )[:-1]
    assert model.term_tests().index.tolist() == ["g", "a", "a:g"]
    assert model.term_tests().to_numpy() == approx(expected[["df", "F", "PR(>F)"]].to_numpy(float))
    _, model, reference_fit = fit_with_reference(
        [lr.poly("a", 3), "b"], "a + I(a**2) + I(a**3) + b", robust=robust
    )
    assert model.term_tests().loc["a", "f"] == approx(float(reference_fit.f_test(np.eye(5)[1:4]).fvalue))


def test_standardised_coefficients_and_vif_equal_statsmodels():
    frame, model, reference_fit = fit_with_reference(["g", lr.poly("a", 2), "b"], "g + a + I(a**2) + b")
    columns = reference_fit.model.exog
    expected = (reference_fit.params * columns.std(axis=0, ddof=1) / frame["y"].std())[1:]
    assert model.standardised()["standardised"].tolist() == approx(expected.tolist())
    assert model.standardised()["vif"].tolist() == approx(
        [variance_inflation_factor(columns, j) for j in range(1, 6)]
    )


def test_a_log_target_reports_errors_in_original_units():
    frame = generate_shops()
    reference_fit = smf.ols("np.log(y) ~ a + b", frame).fit()
    model = lr.fit(frame, lr.log("y"), ["a", "b"])
    errors = frame["y"] - np.exp(reference_fit.fittedvalues)
    assert (model.metrics().rmse, model.metrics(frame).mae) == approx(
        (np.sqrt((errors**2).mean()), errors.abs().mean())
    )
    expected = np.exp(reference_fit.get_prediction(frame).summary_frame().iloc[:, [0, 4, 5]].to_numpy())
    assert model.predict(frame).iloc[:, :3].to_numpy() == approx(expected)


@pytest.mark.parametrize("index", range(15))
def test_fits_equal_the_reference_results(reference, index):
    case = json.loads((reference / "tables/expected.json").read_text(encoding="utf-8"))[index]
    table = lr.read(reference / "tables" / case["file"])
    column_names = dict(zip(case["columns"] or range(case["n_columns"]), table.frame.columns, strict=True))
    features = [
        lr.category(column_names[n]) if n in case["categorical"] else column_names[n]
        for n in case["predictors"]
    ]
    model = lr.fit(table, column_names[case["target"]], features, robust=False)
    expected = case.get("ols_with_minus_200_as_missing", case["ols"])
    assert model.metrics().rows_used == expected["rows_used"]
    assert model.coefficients()["estimate"].tolist() == approx(
        list(expected["coefficients"].values()), rel=1e-8, abs=0
    )
    assert model.coefficients()["std_error"].tolist() == approx(
        list(expected["std_errors"].values()), rel=1e-8, abs=0
    )
    assert model.metrics().r_squared == approx(expected["r_squared"], rel=1e-8)
