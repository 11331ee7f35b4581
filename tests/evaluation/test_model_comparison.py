"""`compare_models`, against statsmodels."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import linreg as lr
from tests.messages import raises_message


@pytest.fixture(scope="module")
def frame():
    rng, row_count = np.random.default_rng(0), 120
    frame = pd.DataFrame(rng.normal(size=(row_count, 3)), columns=["a", "b", "c"])
    frame = frame.assign(
        level=rng.integers(1, 5, row_count), w=rng.uniform(1, 4, row_count), total=frame["a"] + frame["b"]
    )
    frame["y"] = 20 + frame["a"] + 0.3 * frame["b"] + 0.2 * frame["level"] + rng.normal(size=row_count)
    frame.loc[::7, "c"] = np.nan
    return frame


def fit_classical(data, target, features, **options):
    return lr.fit(data, target, features, robust=False, **options)


def assert_matches_f_test(row, small, large):
    f, p, df = large.compare_f_test(small)
    np.testing.assert_allclose(
        row[["f", "p", "df_change", "ss_change"]].astype(float), [f, p, df, small.ssr - large.ssr], rtol=1e-8
    )


def test_nested_models_of_log_wage(reference):
    path = reference / "tables" / "WAGE1.DTA"
    table, wages = lr.read(path), pd.read_stata(path).astype(float)
    blocks = [["educ"], ["educ", "exper", "tenure"], ["educ", "exper", "tenure", "female", "married"]]
    expected = [smf.ols(f"lwage ~ {' + '.join(names)}", wages).fit() for names in blocks]
    result = lr.compare_models([fit_classical(table, "lwage", names) for names in blocks], table)
    np.testing.assert_allclose(
        result[["rows_used", "r_squared", "adj_r_squared", "rmse", "ss_residual", "df_residual"]],
        [
            [526, fit.rsquared, fit.rsquared_adj, np.sqrt(fit.ssr / 526), fit.ssr, fit.df_resid]
            for fit in expected
        ],
        rtol=1e-6,
    )
    np.testing.assert_allclose(
        result["r_squared_change"][1:], np.diff([fit.rsquared for fit in expected]), rtol=1e-6
    )
    tests = [expected[index].compare_f_test(expected[index - 1])[:2] for index in (1, 2)]
    np.testing.assert_allclose(result[["f", "p"]], [[np.nan, np.nan], *tests], rtol=1e-4)


@pytest.mark.parametrize(
    ("small", "large", "formulas"),
    [
        (["a"], [lr.poly("a", 3)], ["a", "a + I(a**2) + I(a**3)"]),
        (["level"], [lr.category("level", baseline=3)], ["level", "C(level)"]),
        (["total"], ["a", "b"], ["total", "a + b"]),
        (["a", "b", "total"], ["a", "b", lr.interact("a", "b")], ["a + b", "a * b"]),
    ],
)
def test_nesting_follows_the_columns_and_not_their_names(small, large, formulas, frame):
    models = [fit_classical(frame, "y", features) for features in (small, large)]
    expected = [smf.ols(f"y ~ {formula}", frame).fit() for formula in formulas]
    assert_matches_f_test(lr.compare_models(models, frame).iloc[1], *expected)
    assert_matches_f_test(lr.compare_models(models[::-1], frame).iloc[1], *expected)


def test_weighted_models(frame):
    models = [fit_classical(frame, "y", features, weights="w") for features in (["a"], ["a", "b"])]
    expected = [smf.wls(formula, frame, weights=frame["w"]).fit() for formula in ("y ~ a", "y ~ a + b")]
    assert_matches_f_test(lr.compare_models(models, frame).iloc[1], *expected)


def test_robust_model_gets_a_wald_test(frame):
    models = [lr.fit(frame, "y", features, robust=True) for features in (["a"], ["a", "b", "level"])]
    expected = smf.ols("y ~ a + b + level", frame).fit(cov_type="HC3", use_t=True).f_test("b = 0, level = 0")
    row = lr.compare_models(models, frame).iloc[1]
    assert [row["f"], row["p"]] == pytest.approx([expected.fvalue, expected.pvalue])
    assert row["standard_errors"] == "hc3"


@pytest.mark.parametrize("options", [{"groups": "shop"}, {"time": True}])
def test_dependent_rows_get_the_test_of_their_coefficient(options, frame):
    rng = np.random.default_rng(1)
    rows = frame.assign(shop=frame.index // 10, y=frame["y"] + 2 * rng.normal(size=len(frame)).cumsum())
    models = [lr.fit(rows, "y", features, **options) for features in (["a"], ["a", "b"])]
    row, coefficient = lr.compare_models(models, rows).iloc[1], models[1].coefficients().loc["b"]
    assert row["standard_errors"] not in ("classical", "hc3", "none")
    assert [row["f"], row["p"]] == pytest.approx([coefficient["t"] ** 2, coefficient["p"]])


def test_different_reciprocal_weights_are_not_nested(frame):
    models = [
        lr.fit(frame, "y", features, weights=lr.reciprocal("w", power))
        for features, power in ((["a"], 1), (["a", "b"], 2))
    ]
    assert lr.compare_models(models, frame)[["f", "r_squared_change"]].isna().all(axis=None)


@pytest.mark.parametrize("kind", ["frame", "scan", "dask"])
def test_models_are_refitted_on_their_common_rows(kind, frame, tmp_path):
    frame.to_csv(tmp_path / "rows.csv", index=False)
    data = {"frame": frame, "scan": lr.scan(tmp_path / "rows.csv"), "dask": dd.from_pandas(frame, 3)}[kind]
    models = [fit_classical(data, "y", features) for features in (["a"], ["a", "b", "c"])]
    expected = [smf.ols(formula, frame.dropna()).fit() for formula in ("y ~ a", "y ~ a + b + c")]
    result = lr.compare_models(models, data)
    assert result["rows_used"].tolist() == [102, 102]
    assert result["r_squared"].tolist() == pytest.approx([fit.rsquared for fit in expected])
    assert_matches_f_test(result.iloc[1], *expected)
    assert models[0].metrics().rows_used == 120


def test_equal_row_counts_do_not_imply_the_same_rows(frame):
    models = [
        fit_classical(frame, "y", ["a"], without_rows=[1]),
        fit_classical(frame, "y", ["a", "b"], without_rows=[2]),
    ]
    expected = [smf.ols(formula, frame.drop([1, 2])).fit() for formula in ("y ~ a", "y ~ a + b")]
    assert_matches_f_test(lr.compare_models(models, frame).iloc[1], *expected)


@pytest.mark.parametrize(
    ("target", "features", "options"),
    [
        ("y", ["b", "level"], {}),
        ("y", ["a"], {}),
        (lr.log("y"), ["a", "b"], {}),
        ("y", ["a", "b"], {"weights": "w"}),
        ("y", ["a", "b"], {"penalty": "ridge"}),
        ("y", ["a", "b"], {"solver": "gd", "alpha": 0.01, "iterations": 2}),
    ],
)
def test_no_test_where_none_is_valid(target, features, options, frame):
    result = lr.compare_models([lr.fit(frame, "y", ["a"]), lr.fit(frame, target, features, **options)], frame)
    assert result[["f", "p"]].isna().all(axis=None)


def test_models_with_no_common_row_are_rejected():
    frame = pd.DataFrame({"a": [1, 2, 4, 3] + [None] * 4, "b": [None] * 4 + [1, 3, 2, 5], "y": range(8)})
    with raises_message("cannot be compared on the same rows", rows="0 rows"):
        lr.compare_models([lr.fit(frame, "y", [name]) for name in "ab"], frame)


def test_invalid_arguments_are_rejected(frame):
    model = lr.fit(frame, "y", ["a"])
    for models in ([], [model, "b"], frame, None):
        with raises_message("must be a list of models"):
            lr.compare_models(models, frame)
    with raises_message("not fitted on these rows"):
        lr.compare_models([model], frame[1:])
