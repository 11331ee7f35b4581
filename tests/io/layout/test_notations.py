"""Durations, named dates and marked numbers, in the detection of the separator and the header."""

import pandas as pd
import pytest

from linreg import read

COLUMNS = [
    (["1h 30m", "2h 15m", "3h 45m", "4h 0m"], [1.5, 2.25, 3.75, 4]),
    (["1h 30m", "45m", "3h 15m", "4h"], [1.5, 0.75, 3.25, 4]),
    (["5 min 30 s", "6 min 15 s", "7 min 45 s", "8 min 0 s"], [5.5, 6.25, 7.75, 8]),
    (["16 (p)", "17", "18", "19 (e)"], [16, 17, 18, 19]),
    (
        ["1 mars 2024", "2 avril 2024", "5 mai 2024", "7 juin 2024"],
        ["2024-3-1", "2024-4-2", "2024-5-5", "2024-6-7"],
    ),
    (["Q1 2020", "Q2 2020", "Q3 2020", "Q4 2020"], ["2020-1-1", "2020-4-1", "2020-7-1", "2020-10-1"]),
]


def parse_expected(values):
    return [pd.Timestamp(value) if isinstance(value, str) else value for value in values]


@pytest.mark.parametrize("name", ["result", "the result of a given trial"])
@pytest.mark.parametrize(("cells", "expected"), COLUMNS)
def test_cells_with_spaces_stay_in_one_column(name, cells, expected):
    assert read("\n".join([name, *cells]).encode()).frame.to_dict("list") == {name: parse_expected(expected)}


@pytest.mark.parametrize("header", [[], ["race time"]])
@pytest.mark.parametrize(("cells", "expected"), COLUMNS)
def test_target_file_is_not_split_and_keeps_its_first_row(header, cells, expected):
    frame = read(b"1 2\n3 4\n5 7\n8 9\n", "\n".join([*header, *cells]).encode()).frame
    assert frame.iloc[:, 2:].to_dict("list") == {(header or ["y"])[0]: parse_expected(expected)}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("hours minutes\n1h 30m\n2h 15m\n3h 45m\n", ["hours", "minutes"]),
        ("month sales\nJan 20\nFeb 25\nMar 31\n", ["month", "sales"]),
        ("0:05:47,0:12:01\n0:06:10,0:12:45\n0:05:55,0:11:59\n", ["x1", "x2"]),
        ("5K,10K\n0:25:47,0:52:01\n0:26:10,0:52:45\n0:25:55,0:51:59\n", ["5K", "10K"]),
        ("name,5K\nann,0:25:47\nbo,0:26:10\ncy,0:25:55\n", ["name", "5K"]),
        ("<30,30-50,>50\n1,2,3\n3,5,1\n4,4,7\n", ["<30", "30-50", ">50"]),
        ("land,2019,2020 (p)\na,2,3\nb,5,1\nc,4,7\n", ["land", "2019", "2020 (p)"]),
        ("Q1 2020,Q2 2020\n16 p,3\n17,4 e\n18 p,5\n", ["Q1 2020", "Q2 2020"]),
        ("10:00,11:00\n1,2\n3,5\n4,4\n", ["10:00", "11:00"]),
    ],
)
def test_first_row_is_a_header_unless_it_has_the_notation_of_its_columns(text, names):
    frame = read(text.encode()).frame
    assert (list(frame), len(frame)) == (names, 3)


@pytest.mark.parametrize(
    ("head", "row", "names"),
    [
        ("Start Time", "{}:30 PM", ["Start Time"]),
        ("Heart rate log", "10:1{}:00,60", ["x1", "x2"]),
        ("Q1 2024,Sales report\n\ndate,units,price", "2024-01-0{},4,5", ["date", "units", "price"]),
        (",2019,2020 (p)", "north,3,1{} (e)", ["Unnamed 1", "2019", "2020 (p)"]),
        ("land,2019,2020 (p)", "north,3,1{} (e)", ["land", "2019", "2020 (p)"]),
        (",08:00,12:00", "north,2{}:15,30:40", ["Unnamed 1", "08:00", "12:00"]),
        ("Route,08:00,12:00", "north,2{}:15,30:40", ["Route", "08:00", "12:00"]),
        ("Region,Sales,Sales\n,Q1 2024,Q2 2024", "north,{},5", ["Region", "Sales Q1 2024", "Sales Q2 2024"]),
    ],
)
def test_notations_in_titles_and_headers_are_not_data(head, row, names):
    frame = read("\n".join([head, *map(row.format, range(1, 9))]).encode()).frame
    assert (list(frame), len(frame)) == (names, 8)
