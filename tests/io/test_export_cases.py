"""The files in tests/cases/reading. Unless a test says otherwise, y = 5 + 2a + 3b exactly."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from tests.messages import assert_message, raises_message

EXACT_ROW_COUNTS = {
    **dict.fromkeys(["aligned_under_prose.txt", "debit_suffix.csv", "durations.csv", "durations.xlsx"], 24),
    **dict.fromkeys(["flagged_numbers.csv", "merged_numbers.xlsx", "percent_some_cells.xlsx"], 24),
    **dict.fromkeys(["percent_text_and_cells.xlsx", "second_table.csv", "suffix_few_millions.csv"], 24),
    **{"suffix_many_millions.csv": 24, "below_limit.csv": 19, "codes_minus77.csv": 21},
}


@pytest.fixture
def directory(cases):
    return cases / "reading"


def fit_estimates(table):
    return lr.fit(table, "y").coefficients()["estimate"]


def apply_choice(path, table, label):
    (choice,) = [choice for note in table.notes for choice in note.choices if choice.label == label]
    return lr.read(path, options=choice.options)


@pytest.mark.parametrize(("name", "row_count"), EXACT_ROW_COUNTS.items())
def test_default_reading_gives_the_true_coefficients(directory, name, row_count):
    table = lr.read(directory / name)
    assert fit_estimates(table).tolist() == pytest.approx([5, 2, 3])
    assert len(table.frame.dropna()) == row_count


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("unnamed_measure.csv", {"b": 3, "Unnamed 2": 2}),
        ("header_partly_merged.xlsx", {"Area": 2, "Rooms Bed": 3, "Rooms Bath": 10}),
        ("header_three_rows.csv", {"Date": 0, "a": 2, "b": 3}),
        ("dates_half_converted.xlsx", {"day": 2}),
        ("postcodes.csv", {"zip[10027]": 40, "zip[60614]": -30, "zip[94110]": 20, "b": 3}),
    ],
)
def test_columns_have_their_names_and_slopes(directory, name, expected):
    table = lr.read(directory / name)
    assert table.row_count == 24
    assert fit_estimates(table)[1:].to_dict() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("name", "start", "months"),
    [
        ("months_german.csv", "2022-01-01", 1),
        ("months_dutch.csv", "2022-01-15", 1),
        ("quarters.csv", "2018-01-01", 3),
    ],
)
def test_periods_are_successive_dates(directory, name, start, months):
    expected = [pd.Timestamp(start) + pd.DateOffset(months=months * index) for index in range(24)]
    assert lr.read(directory / name).frame.iloc[:, 0].tolist() == expected


@pytest.mark.parametrize(
    ("name", "label"),
    [("codes_two.csv", "Treat 98 and 99 as missing"), ("filtered_rows.xlsx", "Leave out the hidden rows")],
)
def test_caution_reaches_the_model_and_its_choice_gives_the_true_coefficients(directory, name, label):
    table = lr.read(directory / name)
    (caution,) = table.cautions(table.frame)
    assert caution in lr.fit(table, "y").notes
    corrected = apply_choice(directory / name, table, label)
    assert fit_estimates(corrected).tolist() == pytest.approx([5, 2, 3])
    assert corrected.cautions(corrected.frame) == []


def test_receipt_names_only_the_columns_that_hold_a_declared_code(directory):
    table = lr.read(directory / "codes_two.csv", missing=[98, 99])
    assert {note.columns for note in table.notes} == {("agree",)}


def test_second_table_is_offered(directory):
    path = directory / "second_table.csv"
    assert apply_choice(path, lr.read(path), "Read the second table").frame["a"].tolist() == [
        600,
        640,
        580,
        700,
    ]
    assert apply_choice(path, lr.read(path), "Read them as one table").row_count > 27


def test_limits_can_be_replaced(directory):
    path = directory / "below_limit.csv"
    table = lr.read(path)
    assert_message(table.get_caution_messages(["a"]), "lowest values", count=5, cells=["“<30”"])
    is_censored = table.frame["a"].isna()
    assert apply_choice(path, table, "Use half of a lower limit").frame["a"][is_censored].tolist() == [15] * 5


def test_unrecognised_encoding_is_refused_with_previews(directory):
    with raises_message("it reads {text}", encoding="cp932", text="“面積,築年数,価格”"):
        lr.read(directory / "shift_jis.csv")
    assert list(lr.read(directory / "shift_jis.csv", encoding="cp932").frame) == ["面積", "築年数", "価格"]


def test_every_choice_can_be_applied_and_scans_agree(directory, small_chunks, monkeypatch):
    monkeypatch.setattr("linreg.io.formats.csv.body_reader.CHUNK_BYTES", 97)
    for path in sorted({*directory.glob("*.csv"), *directory.glob("*.txt")} - {directory / "shift_jis.csv"}):
        table, scan = lr.read(path), lr.scan(path)
        assert (scan.receipt, scan.formats) == (table.receipt, table.formats), path.name
        pd.testing.assert_frame_equal(pd.concat(scan.chunks(), ignore_index=True), table.frame)
        for choice in (choice for note in table.notes for choice in note.choices):
            assert lr.read(path, options=choice.options).notes != table.notes, choice.label


@pytest.mark.parametrize(
    ("name", "column", "cells", "expected"),
    [
        ("suffix_many_millions.csv", "views", ["2.5M", "700k", "1200", "1B"], [2.5e6, 7e5, 1200, 1e9]),
        ("debit_suffix.csv", "balance", ["10 DR", "10 CR", "10"], [-10, 10, 10]),
        ("durations.csv", "time", ["1:30:00", "5:30", "45", "1h 5m"], [90, 5.5, 45, 65]),
        ("flagged_numbers.csv", "a", ["10 p", "11*"], [10, 11]),
        ("codes_minus77.csv", "agree", ["-77", "2"], [np.nan, 2]),
    ],
)
def test_saved_model_reads_new_cases_in_the_training_notation(
    directory, tmp_path, name, column, cells, expected
):
    lr.save(lr.fit(lr.read(directory / name), "y"), tmp_path / "model.json")
    model, frame = lr.load(tmp_path / "model.json"), pd.DataFrame({column: cells, "b": 1})
    for new_cases in (frame, lr.read(frame.to_csv(index=False).encode(), like=model.training.formats)):
        np.testing.assert_allclose(model.predict(new_cases)["prediction"], 8 + 2 * np.array(expected))


def test_typed_durations_are_converted_to_the_training_unit(directory):
    model = lr.fit(lr.read(directory / "durations.csv"), "y")
    frame = pd.DataFrame({"time": pd.to_timedelta(["90min"]), "b": 1})
    for new_cases in (frame, lr.read(frame.to_parquet(), like=model.training.formats)):
        assert model.predict(new_cases)["prediction"].tolist() == pytest.approx([188])
