"""Predictions, their intervals, and the rendered `note` column."""

import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from tests.messages import raises_message
from tests.references import generate_shops


@pytest.fixture(scope="module")
def model():
    return lr.fit(generate_shops(), "y", [lr.log("a"), "b", "g"])


def test_an_invalid_row_gets_nan_and_a_note_without_failing_the_batch(model):
    rows = pd.DataFrame(
        [
            (5, 20, "east"),
            (None, 20, "east"),
            (5, "soon", "east"),
            (-1, 20, "east"),
            (5, np.inf, "east"),
            (5, "20", None),
        ],
        columns=[" A", "b", "G"],
        index=list("uvwxyz"),
    )
    result = model.predict(rows)
    assert result.index.tolist() == list("uvwxyz")
    assert result.iloc[0, :3].notna().all() and result.iloc[1:, :3].isna().all(axis=None)
    causes = ["", "a is missing", "b is not a number", "log of a", "b is not a number", "g is missing"]
    assert all(cause in note for cause, note in zip(causes, result["note"], strict=True))
    assert result["note"].iloc[0] == ""


def test_a_missing_column_is_named_in_the_error(model):
    with raises_message("no column named {missing}", missing=["b"], given=["a", "g"]):
        model.predict({"a": 1, "g": "east"})


def test_an_ambiguous_column_name_is_rejected_unless_one_match_is_exact(model):
    case = {"a": 5, "b": 20, "g": "east"}
    assert model.predict({"B": 0} | case).equals(model.predict(case))
    with raises_message("More than one column", column="b"):
        model.predict({"a": 5, "B": 20, " b": 20, "g": "east"})


def test_an_empty_frame_gives_an_empty_result(model):
    assert model.predict(generate_shops().iloc[:0]).shape == (0, 4)


def test_an_unusual_combination_is_noted_and_ordinary_cases_are_not():
    houses = lr.fit(lr.example("houses"), "price")
    notes = houses.predict({"area": [4200, 1000, 4200, 9000], "bedrooms": [1, 5, 5, 3]})["note"]
    assert notes.str.contains("unusual combination").tolist() == [True, True, False, False]
    in_distribution_notes = lr.fit(generate_shops(400), "y", [lr.poly("a", 2), "b", "g"]).predict(
        generate_shops(5000, seed=1)
    )["note"]
    assert in_distribution_notes.str.contains("unusual").mean() < 0.005


def test_dates_are_a_numeric_input():
    days = pd.date_range("2024-01-01", periods=30)
    model = lr.fit(pd.DataFrame({"day": days, "y": 5 + 2.0 * np.arange(30)}), "y")
    result = model.predict({"day": ["2024-01-11", "2024-02-02"]})
    assert result["prediction"].tolist() == approx([25, 69])
    assert result["note"].tolist() == [
        "",
        "day is outside the range of the training data (2024-01-01 to 2024-01-30).",
    ]


def test_numeric_levels_match_as_int_float_or_text():
    frame = generate_shops().assign(k=lambda shops: shops["g"].map({"east": 1, "north": 2, "south": 10}))
    model = lr.fit(frame, "y", [lr.category("k")])
    assert model.coefficients().index.tolist() == ["Intercept", "k[2]", "k[10]"]
    result = model.predict({"k": [10, 10.0, "10", "10.0"]})
    assert result["prediction"].tolist() == approx([frame["y"][frame["k"] == 10].mean()] * 4)


def test_intervals_have_nominal_coverage():
    rng, coverage_rates = np.random.default_rng(0), []
    for _ in range(400):
        frame = pd.DataFrame(rng.normal(size=(225, 2)), columns=["a", "b"])
        frame["y"] = 1 + frame["a"] - frame["b"] + rng.normal(size=225)
        result = lr.fit(frame[:25], "y").predict(frame[25:])
        coverage_rates.append(frame["y"][25:].between(result["low"], result["high"]).mean())
    assert 0.94 < np.mean(coverage_rates) < 0.96


def test_dates_with_a_time_zone_are_read_as_local_clock_times():
    timestamps = pd.date_range("2024-01-01", periods=20, freq="1500001ns", tz="Asia/Tokyo")
    frame = pd.DataFrame({"t": timestamps + pd.to_timedelta(np.arange(20), unit="h"), "y": np.arange(20.0)})
    for rows in (frame, frame.assign(t=frame["t"].dt.tz_localize(None))):
        result = lr.fit(frame, "y").predict(rows)
        assert result["prediction"].tolist() == approx(frame["y"].tolist(), abs=1e-6)
        assert set(result["note"]) == {""}


def test_an_unseen_pair_of_levels_is_noted():
    frame = generate_shops(300).query("not (g == 'east' and h == 'new')")
    notes = lr.fit(frame, "y", ["g", "h"]).predict(
        {"g": ["east", "east", "north"], "h": ["new", "old", "new"]}
    )["note"]
    assert notes.tolist() == ['An unusual combination: no training row had g "east" with h "new".', "", ""]


def test_a_negative_prediction_and_an_unexpected_percent_sign_are_noted():
    model = lr.fit(pd.DataFrame({"x": [0, 1, 2, 3], "y": [0, 0, 0, 9]}), "y")
    notes = model.predict({"x": ["0", "2%", "2"]})["note"]
    assert ["below zero" in notes[0], "5% counts as 5" in notes[1], notes[2]] == [True, True, ""]


def test_unsuitable_columns_of_a_frame_are_named_in_the_notes():
    model = lr.fit(generate_shops().assign(power=lambda shops: shops["a"].astype(str)), "y")
    assert "power" not in model.inputs and "power" in model.notes[-1]


def serialize_percentages(file_format, fractions):
    """Return the bytes that Excel saves for a column formatted as percentages."""
    frame = pd.DataFrame({"off": fractions, "y": [2 + 25 * fraction for fraction in fractions]})
    if file_format == "csv":
        return frame.assign(off=frame["off"].map("{:.0%}".format)).to_csv(index=False).encode()
    frame.to_excel(stream := io.BytesIO(), index=False)
    return stream.getvalue()


@pytest.mark.parametrize("training_format", ["csv", "xlsx"])
@pytest.mark.parametrize("case_format", ["csv", "xlsx"])
def test_percentages_give_equal_predictions_in_every_file_format(training_format, case_format):
    table = lr.read(serialize_percentages(training_format, [0, 0.1, 0.25, 0.5]))
    result = lr.fit(table, "y").predict(
        lr.read(serialize_percentages(case_format, [0.2, 0.07]), like=table.formats)
    )
    assert result["prediction"].tolist() == pytest.approx([7, 3.75])
    assert (result["note"] != "").tolist() == [training_format != case_format] * 2


def test_numbers_without_a_percent_sign_use_the_training_scale():
    model = lr.fit(lr.read(serialize_percentages("csv", [0, 0.1, 0.25, 0.5])), "y")
    result = model.predict(lr.read(b"off,i\n20,1\n0.2,2\n"))
    assert result["prediction"].tolist() == pytest.approx([7, 2.05])
    assert ["For 5%, write 5" in note for note in result["note"]] == [False, True]
    assert model.predict(lr.read(serialize_percentages("xlsx", [20, 0.2])))[
        "prediction"
    ].tolist() == pytest.approx([7, 2.05])


def test_an_ambiguous_date_is_noted():
    model = lr.fit(lr.read(b"day,y\n2024-01-01,1\n2024-06-01,3\n2024-12-01,4\n"), "y")
    notes = model.predict({"day": ["03/11/2024", "2024-03-11", "03/03/2024"]})["note"]
    assert ["month first" in note for note in notes] == [True, False, False]
