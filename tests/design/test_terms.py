"""Splines, ratios, date parts, pooling and products, against statsmodels."""

from functools import reduce

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from linreg.presentation.text.effects import describe_effects
from tests.design.rentals import EVERY_TERM, ROW_OPTIONS, assert_same_fit, generate_rentals
from tests.messages import raises_message


@pytest.fixture
def frame():
    return generate_rentals()


def fit_textbook(frame, features, target="y", **options):
    return lr.fit(frame, target, features, robust=False, **options)


def build_natural_basis(x, knots):
    """The truncated power basis of Hastie, Tibshirani and Friedman, equations 5.4 and 5.5."""
    cubes = [
        (np.maximum(x - k, 0) ** 3 - np.maximum(x - knots[-1], 0) ** 3) / (knots[-1] - k) for k in knots[:-1]
    ]
    return [x, *(cube - cubes[-1] for cube in cubes[:-1])]


def build_indicators(values):
    return list(pd.get_dummies(values, drop_first=True).to_numpy(float).T)


@pytest.mark.parametrize("df", [1, 2, 4, 9])
def test_a_spline_is_a_natural_spline_on_quantile_knots(frame, df):
    knots = np.quantile(frame["a"], np.linspace(0, 1, df + 1))
    model = fit_textbook(frame, ["a", lr.spline("a", df=df)])
    expected = assert_same_fit(model, frame, build_natural_basis(frame["a"], knots))
    outside = np.array([-50, 0, 9.5, 400.0])
    matrix = np.column_stack([np.ones(4), *build_natural_basis(outside, knots)])
    assert model.predict({"a": outside})["prediction"].tolist() == approx(expected.predict(matrix), rel=1e-6)
    assert not model.redundant_columns


def test_spline_columns_have_one_scale_on_skewed_values(frame):
    model = fit_textbook(frame.assign(a=np.exp(frame["a"] * 2)), [lr.spline("a", df=6)])
    assert model.standardised()["vif"].max() < 20
    assert (
        0.03 < model.training.standard_deviations[1:].min() < model.training.standard_deviations.max() < 0.5
    )


@pytest.mark.parametrize(
    ("values", "column_count"), [([0, 1], 1), ([0, 1, 5], 2), ([0] * 40 + [1, 2, 3, 4, 5, 6], 4)]
)
def test_ties_leave_a_spline_no_redundant_column(frame, values, column_count):
    model = fit_textbook(frame.assign(a=np.resize(values, len(frame))), [lr.spline("a")])
    assert (model.metrics().df_model, model.redundant_columns) == (column_count, ())


def test_a_square_root_target_is_never_predicted_below_zero(frame):
    frame["y"] = np.maximum(frame["y"] - 25, 0)
    model = fit_textbook(frame, [lr.sqrt("b"), "a"], lr.sqrt("y"))
    expected = assert_same_fit(model, frame, [np.sqrt(frame["b"]), frame["a"]], np.sqrt(frame["y"]))
    predictions = model.predict({"b": 0, "a": np.linspace(-100, 9, 50)})["prediction"]
    assert predictions[0] == 0
    assert predictions.is_monotonic_increasing
    means = np.maximum(expected.fittedvalues, 0) ** 2 + expected.scale
    assert model.predict(frame, average=True)["prediction"].tolist() == approx(means.tolist())


def test_a_zero_denominator_is_a_missing_value(frame):
    model = fit_textbook(frame, [lr.ratio("a", "b"), lr.difference("a", "hour")])
    rows = frame[frame["b"] != 0]
    assert_same_fit(model, rows, [rows["a"] / rows["b"], rows["a"] - rows["hour"]])
    assert "(a / b) counts as a missing value wherever b is 0." in model.notes
    result = model.predict({"a": 2, "b": 0, "hour": 1}).iloc[0]
    assert np.isnan(result["prediction"])
    assert result["note"].startswith("No prediction: b is 0")


def test_two_dates_differ_in_days(frame):
    frame["end"] = frame["day"] + pd.to_timedelta(frame["b"], "D")
    assert_same_fit(fit_textbook(frame, [lr.difference("end", "day")]), frame, [frame["b"]])


@pytest.mark.parametrize("years_earlier", [0, 54])  # the second spans 1970
@pytest.mark.parametrize("part", ["hour", "weekday", "weekend", "month", "quarter", "year"])
def test_date_parts_match_pandas(frame, part, years_earlier):
    frame["day"] -= pd.DateOffset(years=years_earlier)
    attribute = "day_of_week" if part == "weekday" else part
    values = frame["day"].dt.day_of_week > 4 if part == "weekend" else getattr(frame["day"].dt, attribute)
    model = fit_textbook(frame, [lr.date_part("day", part)])
    expected = assert_same_fit(model, frame, [values] if part == "year" else build_indicators(values))
    assert model.coefficients()["estimate"].tolist() == approx(expected.params.tolist())


def test_an_unseen_month_counts_as_the_average_month(frame):
    rows = frame[frame["day"].dt.month <= 3]
    model = fit_textbook(rows, [lr.date_part("day", "month")])
    seen, unseen = model.predict({"day": ["2031-02-10", "2023-08-10"]}).itertuples()
    assert unseen.prediction == approx(rows.groupby(rows["day"].dt.month)["y"].mean().mean())
    assert (seen.note, '"August" was never seen' in unseen.note) == ("", True)


def test_rare_and_unseen_levels_are_pooled(frame):
    model = fit_textbook(frame, [lr.category("street", min_count=3)])
    pooled = frame["street"].replace(dict.fromkeys(["Quay", "Rope", "Sand"], "Other"))
    assert_same_fit(model, frame, build_indicators(pooled))
    assert list(model.coefficients().index[1:]) == ["street[High]", "street[Mill]", "street[Other]"]
    result = model.predict({"street": "New"}).iloc[0]
    assert result["prediction"] == approx(frame["y"][pooled == "Other"].mean())
    assert 'counts as "Other"' in result["note"]
    assert fit_textbook(frame, ["street"]).predict({"street": "New"})["prediction"].isna().all()


def test_an_unseen_level_is_predicted_even_if_no_level_was_rare(frame):
    result = fit_textbook(frame, [lr.category("open", min_count=3)]).predict({"open": "New"}).iloc[0]
    assert result["prediction"] == approx(frame["y"][frame["open"] == "Open"].mean())
    assert "most frequent level" in result["note"]


def test_pooling_admits_more_labels_than_the_level_limit():
    frame = generate_rentals(3000)
    frame.loc[1000:, "street"] = [f"lane {index}" for index in range(2000)]
    assert fit_textbook(frame, [lr.category("street", min_count=3)]).metrics().df_model == 3


def test_products_of_any_two_terms(frame):
    a, b, is_open = frame["a"], frame["b"], frame["open"] == "Open"
    curve = build_natural_basis(a, np.quantile(a, [0, 0.5, 1]))
    spline, square = lr.spline("a", df=2), lr.poly("b", 2)
    features = [spline, square, "open", lr.interact(spline, square), lr.interact(spline, "open")]
    features += [lr.interact(square, "open"), lr.interact(lr.interact(spline, square), "open")]
    columns = [*curve, b, b**2, *(column * power for column in curve for power in (b, b**2))]
    model = fit_textbook(frame, features)
    assert_same_fit(model, frame, [*columns, is_open, *(column * is_open for column in columns)])
    assert not model.redundant_columns


def test_a_product_keeps_the_baseline_of_a_power_that_is_no_term_itself(frame):
    model = fit_textbook(frame, ["a", "open", lr.interact(lr.poly("a", 2), "open")])
    a, is_open = frame["a"], frame["open"] == "Open"
    assert_same_fit(model, frame, [a, is_open, a * is_open, a**2 * is_open, a**2 * ~is_open])


def test_a_column_is_a_category_in_one_term_and_a_number_in_another(frame):
    hours, a = build_indicators(frame["hour"]), frame["a"]
    model = fit_textbook(frame, [lr.category("hour"), "a", lr.interact(lr.number("hour"), "a")])
    assert_same_fit(model, frame, [*hours, a, frame["hour"] * a])
    model = fit_textbook(frame, [lr.category("hour"), "a", lr.interact("hour", "a")])
    assert_same_fit(model, frame, [*hours, a, *(hour * a for hour in hours)])


@pytest.mark.parametrize(
    ("build_term", "msgid"),
    [
        (lambda: lr.spline("a", df=0), "must be an integer"),
        (lambda: lr.spline("a", df=31), "df must be an integer from 1 to"),
        (lambda: lr.spline("street"), "is a category"),
        (lambda: reduce(lr.interact, [lr.poly("a", 12)] * 6), "is past the limit"),
        (lambda: reduce(lr.interact, ["a"] * 7), "A product can have up to"),
        (lambda: lr.sqrt("change"), "A negative number has no square root"),
        (lambda: lr.ratio("a", "A"), "needs two different columns"),
        (lambda: lr.ratio("a", "day"), "holds dates"),
        (lambda: lr.difference("day", "a"), "holds dates"),
        (lambda: lr.date_part("a", "month"), "does not hold dates"),
        (lambda: lr.date_part("day", "minute"), "{name} must be {choices}"),
        (lambda: lr.category("street", min_count=0), "must be an integer"),
    ],
)
def test_an_invalid_term_is_rejected(frame, build_term, msgid):
    with raises_message(msgid):
        lr.fit(frame.assign(change=frame["a"] - 5), "y", [build_term()])


@pytest.mark.parametrize("solver", ["qr", "svd", "gd", "momentum", "sgd"])
def test_every_solver_reaches_the_same_predictions(solver):
    frame = generate_rentals(missing_share=0.1)
    arguments = {"target": lr.sqrt("y"), "features": [*EVERY_TERM[:3], *EVERY_TERM[5:8]], **ROW_OPTIONS}
    expected = lr.fit(frame, **arguments).predict(frame)["prediction"]
    actual = lr.fit(frame, **arguments, solver=solver).predict(frame)["prediction"]
    assert actual.tolist() == approx(expected.tolist(), rel=0.05 if solver == "sgd" else 1e-4)


def test_a_scan_dask_and_a_saved_model_agree_with_a_frame(tmp_path):
    frame = generate_rentals(24_000, missing_share=0.1)
    frame.to_csv(tmp_path / "rentals.csv", index=False)
    expected = lr.fit(frame, lr.sqrt("y"), EVERY_TERM, **ROW_OPTIONS)
    lr.save(expected, tmp_path / "model.json")
    models = [lr.load(tmp_path / "model.json")]
    for data in (lr.scan(tmp_path / "rentals.csv"), dd.from_pandas(frame, npartitions=3)):
        models.append(lr.fit(data, lr.sqrt("y"), EVERY_TERM, **ROW_OPTIONS))
    for model in models:
        assert model.spec == expected.spec
        for field in ("states", "fills", "filtered_counts", "derived_ranges"):
            assert getattr(model.encoder, field) == getattr(expected.encoder, field)
        pd.testing.assert_frame_equal(model.predict(frame[:200]), expected.predict(frame[:200]), rtol=1e-8)


def test_a_ratio_outside_its_own_range_gets_a_note():
    frame = generate_rentals().assign(b=lambda rows: rows["a"] * np.resize([1, 2], len(rows)))
    model = lr.fit(frame, "y", [lr.spline(lr.ratio("b", "a"))])
    notes = model.predict({"a": [4, 4, 2], "b": [6, 9, 16]})["note"].tolist()
    assert notes[:2] == ["", "(b / a) is outside the range of the training data (1 to 2)."]
    assert notes[2].startswith("(b / a) is far outside")


@pytest.mark.parametrize("min_count", [None, 1000])
def test_a_category_that_is_also_a_number_is_described(min_count):
    terms = [lr.category("hour", min_count=min_count), lr.difference("b", "hour"), lr.ratio("a", "hour")]
    model = lr.fit(generate_rentals(), "y", terms)
    assert set(describe_effects(model)) == {"hour", "a", "b"}
