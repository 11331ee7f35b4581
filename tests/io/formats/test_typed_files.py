"""Workbooks, Parquet and Stata."""

import datetime
import decimal
import io

import pandas as pd
import pytest
import xlsxwriter

from linreg import read
from tests.messages import assert_message, raises_message

FRAME = pd.DataFrame(
    {
        "x": [1.5, None, 0.1, 1.234],
        "n": [1.0, 2.0, 3.0, 5.0],
        "g": ["a", "b", None, "a"],
        "day": pd.to_datetime(["2024-01-02", "2024-03-04", None, "2024-05-06"]).as_unit("us"),
    }
)
WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, index=False),
    "ods": lambda path: FRAME.to_excel(path, index=False),
    "parquet": FRAME.to_parquet,
    "dta": lambda path: FRAME.to_stata(path, write_index=False),
    "new.dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
}


def build_workbook(sheets, hidden=()):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for row_index, row in enumerate(rows):
                sheet.write_row(row_index, 0, row)
            if name in hidden:
                sheet.hide()
    return stream.getvalue()


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_format_is_detected_from_the_bytes(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"table.{suffix}")
    frame = read(path.read_bytes(), name="wrong.csv").frame
    pd.testing.assert_frame_equal(frame, FRAME.astype({"g": "category"}), check_exact=True)


def test_the_sheet_with_the_table_is_selected_unless_overridden():
    data = build_workbook(
        {
            "About": [["Some words about it"]] * 30,
            "Data": [[], [None, "x", "y"], [None, 1, 2], [None, 3, 4]],
            "Lookup": [["a", "b"]] + [[1, 2]] * 50,
        },
        hidden=["Lookup"],
    )
    table = read(data)
    assert table.frame.to_dict("list") == {"x": [1, 3], "y": [2, 4]}
    assert table.row_numbers.tolist() == [3, 4]
    assert read(data, sheet="lookup").row_count == read(data, sheet=3).row_count == 50
    with raises_message("has no sheet", sheet="“Other”", sheets=["“About”", "“Data”", "“Lookup”"]):
        read(data, sheet="Other")


def test_choosing_another_sheet_keeps_the_overrides_for_values():
    data = build_workbook({"A": [["x"], [1], [2], [3]], "B": [["x"], [-200], [5]]})
    (choice,) = read(data, missing=[-200]).notes[0].choices
    assert read(data, options=choice.options).frame["x"].isna().tolist() == [True, False]


def test_stored_numbers_are_not_reread_under_a_decimal_comma():
    assert read(build_workbook({"A": [["x"], [1.234], ["2,5"], ["3,25"]]})).frame["x"].tolist() == [
        1.234,
        2.5,
        3.25,
    ]


def test_numbers_among_levels_have_no_decimal_part():
    assert read(build_workbook({"A": [["g"], ["a"], [1], ["b"], ["c"]]})).frame["g"].tolist() == [
        "a",
        "1",
        "b",
        "c",
    ]


def test_a_merged_value_is_copied_to_each_of_its_rows():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row("A1", ["g", "x", "y"])
        sheet.merge_range("A2:A3", "North")
        sheet.merge_range("B2:B3", 7)
        sheet.write_column("C2", [1, 2])
    assert read(stream.getvalue()).frame.to_numpy().tolist() == [
        ["North", 7, 1],
        ["North", 7, 2],
    ]


def test_a_footnote_in_the_margin_makes_no_column():
    rows = [[None, "x", "y"], [None, 1, 2], [None, 3, 4], ["Source: a survey"]]
    assert read(build_workbook({"A": rows})).frame.to_dict("list") == {"x": [1, 3], "y": [2, 4]}


def test_delta_encoded_parquet_text_is_read():
    data = FRAME.to_parquet(use_dictionary=False, column_encoding={"g": "DELTA_BYTE_ARRAY"})
    assert read(data).frame["g"].dropna().tolist() == ["a", "b", "a"]


def test_a_stata_scale_with_a_few_labels_keeps_its_numbers():
    stream, labels = (
        io.BytesIO(),
        {"scale": {1: "Worst", 5: "Best", 9: "Don't know"}, "sex": {1: "f", 2: "m"}},
    )
    frame = pd.DataFrame({"scale": [1, 2, 3, 4, 5, 9], "sex": [1, 2] * 3})
    frame.to_stata(stream, write_index=False, value_labels=labels)
    result = read(stream.getvalue()).frame
    assert (
        result["scale"].fillna(0).tolist() == [1, 2, 3, 4, 5, 0] and result["sex"].tolist() == ["f", "m"] * 3
    )
    assert read(stream.getvalue(), columns={"sex": "number"}).frame["sex"].tolist() == [1, 2] * 3


def test_parquet_types_are_converted_or_skipped():
    frame = pd.DataFrame(
        {
            "price": [decimal.Decimal("0.10"), decimal.Decimal("2.30")],
            "code": pd.Categorical(["1", "2"]),
            "flag": [True, False],
            "day": [datetime.date(2024, 1, 2)] * 2,
            "time": pd.to_datetime(["2024-01-02 03:00+02:00"] * 2),
            "wait": pd.to_timedelta(["36h", "2h"]),
            "list": [[1], [2]],
        }
    )
    table = read(frame.to_parquet())
    assert table.frame.iloc[0].tolist() == [
        0.1,
        "1",
        1,
        pd.Timestamp("2024-01-02"),
        pd.Timestamp("2024-01-02 03:00"),
        1.5,
    ]
    assert_message(table.receipt_messages, "were not read", columns=["“list”"])
