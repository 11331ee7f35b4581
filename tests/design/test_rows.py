"""Filters, reciprocal weights, and the columns that order or group the rows."""

import datetime

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from tests.design.rentals import assert_same_fit, generate_rentals
from tests.messages import raises_message


@pytest.fixture
def frame():
    return generate_rentals()


def test_filters_select_the_rows_that_are_fitted_and_scored(frame):
    frame.loc[frame["open"] == "Shut", "a"] = -1  # a filtered row need not have a log
    frame.loc[::50, "b"] = np.nan
    filters = [lr.LevelFilter("OPEN", "open"), lr.RangeFilter("b", low=2, high=9)]
    open_rows = frame[frame["open"] == "Open"]
    rows = open_rows[open_rows["b"].between(2, 9)]
    model = lr.fit(frame, "y", [lr.log("a")], filters=filters, robust=False)
    assert_same_fit(model, rows, [np.log(rows["a"])])
    assert model.notes == [
        f"{len(rows)} of 400 rows used.",
        f"Only rows where open is Open are kept, which removes {400 - len(open_rows)} rows.",
        f"Only rows where b is from 2 to 9 are kept, which removes {len(open_rows) - len(rows)} rows.",
    ]
    scores = lr.cross_validate(frame, "y", [lr.log("a")], filters=filters)
    assert scores.rmse == approx(lr.cross_validate(rows, "y", [lr.log("a")]).rmse)
    assert model.metrics(frame).mae > 0


@pytest.mark.parametrize("convert", [str, datetime.date.fromisoformat, pd.Timestamp, np.datetime64])
def test_a_range_of_dates_includes_its_whole_last_day(frame, convert):
    last_day = frame["day"][frame["day"].dt.hour > 0].iloc[0].normalize()
    row_filter = lr.RangeFilter("day", convert("2023-01-15"), convert(str(last_day.date())))
    expected_count = frame["day"].dt.normalize().between("2023-01-15", last_day).sum()
    assert lr.fit(frame, "y", ["a"], filters=row_filter).metrics().rows_used == expected_count


def test_a_case_outside_a_filter_is_predicted_with_a_note(frame):
    filters = [lr.LevelFilter("open", ["Open"]), lr.RangeFilter("day", low="2023-06-01")]
    model = lr.fit(frame, "y", ["a"], filters=filters)
    cases = {"a": 5, "open": ["open", "Shut", None, "Open"], "day": ["2024-01-01"] * 3 + ["2023-05-31"]}
    results = model.predict(cases)
    assert results["note"].str.contains("outside the filter").tolist() == [False, True, False, True]
    assert results["prediction"].tolist() == [model.predict({"a": 5})["prediction"][0]] * 4


def test_a_narrow_filter_on_a_large_table_still_gives_knots():
    frame = generate_rentals(200_000)
    rows = frame[frame["a"] <= 1.002]
    model = lr.fit(frame, "y", [lr.spline("b")], filters=[lr.RangeFilter("a", high=1.002)])
    assert model.encoder.states == lr.fit(rows, "y", [lr.spline("b")]).encoder.states


@pytest.mark.parametrize(
    ("build_filter", "msgid"),
    [
        (lambda: lr.LevelFilter("open", []), "at least one level"),
        (lambda: lr.LevelFilter("open", ["Open", "Ajar"]), "has no level"),
        (lambda: lr.LevelFilter("opn", ["Open"]), "There is no column named"),
        (lambda: lr.LevelFilter("day", ["2023-01-01"]), "filter it by a range"),
        (lambda: lr.RangeFilter("a"), "needs low, high or both"),
        (lambda: lr.RangeFilter("a", 5, 2), "is above high"),
        (lambda: lr.RangeFilter("a", float("nan")), "must be a number or a date"),
        (lambda: lr.RangeFilter("day", "03/04/2023"), "must be a number or a date"),
        (lambda: lr.RangeFilter("day", 2023), "must be dates"),
        (lambda: lr.RangeFilter("a", "2023-01-01"), "must be numbers"),
        (lambda: lr.RangeFilter("open", 1), "filter it by its levels"),
        (lambda: lr.RangeFilter("a", 100), "leaves no rows"),
        (lambda: "a > 2", "filters must be a list"),
    ],
)
def test_an_invalid_filter_is_rejected(frame, build_filter, msgid):
    with raises_message(msgid):
        lr.fit(frame, "y", filters=[build_filter()])


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("features", [["a", "b"], ["b"]])
def test_a_new_case_gets_its_own_reciprocal_weight(frame, features, power):
    model = lr.fit(frame, "y", features, weights=lr.reciprocal("a", power=power), robust=False)
    assert_same_fit(model, frame, [frame[name] for name in features], weights=frame["a"] ** -power)


def test_weights_from_the_target_use_the_prediction(frame):
    model = lr.fit(frame, "y", ["b"], weights=lr.reciprocal("y", power=2), robust=False)
    plain = lr.fit(frame.assign(w=frame["y"] ** -2), "y", ["b"], weights="w", robust=False)
    results = model.predict(frame)
    expected = plain.predict(frame.assign(w=results["prediction"] ** -2))
    pd.testing.assert_frame_equal(results, expected)


def test_reciprocal_weights_need_positive_values(frame):
    with raises_message("Reciprocal weights need numbers above zero"):
        lr.fit(frame, "y", weights=lr.reciprocal("b"))


def test_the_range_under_reciprocal_weights_is_continuous_near_zero(frame):
    model = lr.fit(frame, "y", ["a"], weights=lr.reciprocal("a", power=2), robust=False)
    below, above = model.predict({"a": [-1e-9, 1e-9]})["high"]
    assert below == approx(above)


@pytest.mark.parametrize(
    ("target", "feature", "weights"),
    [("y", "a", lr.reciprocal("a")), ("y", lr.log("a"), None), (lr.log("a"), "y", None)],
)
def test_a_set_aside_row_is_scored_unless_its_values_are_invalid(frame, target, feature, weights):
    frame.loc[0, "a"] = 0
    score = lr.cross_validate(frame, target, [feature], weights=weights, without_rows=[0, 1], robust=False)
    expected = lr.cross_validate(
        frame[1:], target, [feature], weights=weights, without_rows=[1], robust=False
    )
    assert (score.row_count, score.rmse) == (len(frame) - 1, approx(expected.rmse))


@pytest.mark.parametrize("is_dask", [False, True])
@pytest.mark.parametrize("kept_stores", [range(7, 8), range(10, 50)])
def test_a_selective_filter_on_a_large_table_equals_a_table_of_those_rows(kept_stores, is_dask):
    store_count, day_count = 100, 300
    x, y = np.random.default_rng(0).normal(size=(2, store_count * day_count)).cumsum(axis=1)
    frame = pd.DataFrame({"store": np.repeat(range(store_count), day_count), "x": x, "y": y})
    data = dd.from_pandas(frame, npartitions=3) if is_dask else frame
    filters, subset = [lr.LevelFilter("store", kept_stores)], frame[frame["store"].isin(kept_stores)]
    model, expected = lr.fit(data, "y", ["x"], filters=filters), lr.fit(subset, "y", ["x"])
    assert model.uncertainty.dependence.kind == "time"
    pd.testing.assert_frame_equal(model.coefficients(), expected.coefficients())
    for robust in (None, False):
        score = lr.cross_validate(data, "y", ["x"], filters=filters, robust=robust)
        assert score.rmse == approx(lr.cross_validate(subset, "y", ["x"], robust=robust).rmse)


def test_roles_decide_the_default_inputs(frame):
    spec = lr.fit(frame, "y", weights=lr.reciprocal("a"), groups="HOUR", time="Day").spec
    assert (spec.inputs, spec.groups, spec.time) == (("a", "b", "street", "open", "day"), "hour", "day")


@pytest.mark.parametrize(
    ("options", "msgid"),
    [
        ({"time": "street"}, "time must name a column of dates or numbers"),
        ({"groups": "y"}, "cannot order or group"),
        ({"groups": "store"}, "There is no column named"),
        ({"optimism": 2}, "optimism must be a pair"),
    ],
)
def test_an_invalid_option_is_rejected(frame, options, msgid):
    with raises_message(msgid):
        lr.fit(frame, "y", **options)
