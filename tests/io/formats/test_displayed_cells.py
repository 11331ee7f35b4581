"""Workbook cells whose stored value differs from what the sheet shows, and SPSS files."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from linreg import read
from tests.messages import assert_message


def build_sheet(columns, formats=None):
    """`formats` maps a cell such as A2 to its number format."""
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        workbook.active.append(row)
    for cell, number_format in (formats or {}).items():
        workbook.active[cell].number_format = number_format
    workbook.save(stream)
    return stream.getvalue()


def test_percent_cells_follow_the_scale_of_their_column():
    content = build_sheet(
        {
            "all": [0.47, 0.5, 0.3],
            "fractions": [0.47, 0.5, 0.3],
            "points": [0.07, 1.5, 30],
            "typed": [0.47, "12,5 %", "30%"],
            "literal": [47, 50, 30],
        },
        {
            "A2": "0%",
            "A3": "0%",
            "A4": "0%",
            "B2": "0%",
            "C2": "0.0%",
            "C3": "0.00%",
            "D2": "0 %",
            "E2": '0"%"',
        },
    )
    assert read(content).frame.to_numpy().T.tolist() == [
        [0.47, 0.5, 0.3],
        [0.47, 0.5, 0.3],
        [7, 150, 30],
        [47, 12.5, 30],
        [47, 50, 30],
    ]


def test_times_of_day_and_half_converted_month_first_dates_are_read():
    content = build_sheet(
        {
            "start": [datetime.time(8, 30), datetime.time(17, 45), "9:15", datetime.time(0, 0)],
            "day": [datetime.date(2024, 5, 3), "03/15/2024", "03/25/2024", datetime.date(2024, 4, 4)],
        }
    )
    table = read(content)
    assert table.frame["start"].tolist() == [8.5, 17.75, 9.25, 0]
    assert table.frame["day"].dt.strftime("%m-%d").tolist() == ["03-05", "03-15", "03-25", "04-04"]
    assert_message(table.get_caution_messages(["day"]), "exchanged day and month")


def test_formulas_with_no_stored_result_give_a_caution():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate([["x", "twice", "y"], [1, "=A2*2", 3], [2, "=A3*2", 5]]):
            sheet.write_row(index, 0, row)
    for content in (stream.getvalue(), build_sheet({"x": [1, 2], "twice": ["=A2*2", "=A3*2"], "y": [3, 5]})):
        table = read(content)
        assert table.frame["twice"].isna().all()
        assert_message(table.get_caution_messages(["x", "y"]), "no stored result", columns=["“twice”"])


def test_transposed_sheet_keeps_its_dates():
    days = [datetime.date(2024, month, 1) for month in (1, 2, 3)]
    content = build_sheet({"Month": ["x", "y"], **{day: [day.month, day.month * 2.5] for day in days}})
    assert read(content, transpose=True).frame.to_dict("list") == {
        "Month": list(map(pd.Timestamp, days)),
        "x": [1, 2, 3],
        "y": [2.5, 5, 7.5],
    }


@pytest.mark.parametrize("compress", [False, True])
def test_spss_labels_and_user_missing_values_are_applied(tmp_path, compress):
    frame = pd.DataFrame(
        {
            "sex": [1.0, 2, 9, 1],
            "income": [10.5, 97, 30, 98],
            "trust": [0.0, 4, 7, 10],
            "town": ["a", "b", "x", "a"],
            "day": [datetime.date(2024, 1, 5)] * 4,
        }
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "survey.sav",
        compress=compress,
        variable_value_labels={
            "sex": {1: "Male", 2: "Female", 9: "Other"},
            "trust": {0: "None", 10: "Full"},
            "town": {"a": "Oslo", "b": "Rome"},
        },
        missing_ranges={"sex": [9], "income": [{"lo": 97, "hi": 99}], "town": ["x"]},
    )
    table = read(tmp_path / "survey.sav")
    assert table.frame.astype(object).replace(np.nan, None).to_dict("list") == {
        "sex": ["Male", "Female", None, "Male"],
        "income": [10.5, None, 30, None],
        "trust": [0, 4, 7, 10],
        "town": ["Oslo", "Rome", None, "Oslo"],
        "day": [pd.Timestamp("2024-01-05")] * 4,
    }
    assert_message(table.receipt_messages, "declares to be missing", columns=["“sex”", "“income”", "“town”"])


def test_one_plain_number_among_percent_cells_is_on_their_scale():
    formats = {f"A{row}": "0%" for row in range(2, 26) if row != 4}
    content = build_sheet({"v": [0.25, 0.5, 76, *[0.75] * 21], "w": range(24)}, formats)
    assert read(content).frame["v"].tolist() == [25, 50, 76, *[75] * 21]
