"""Columns that only resemble a notation or a missing-value code, and notations that resemble labels."""

import numpy as np
import pytest

from linreg import read
from tests.parsing.column_files import build_column_file, read_column

AMOUNTS = list(range(10, 300, 10))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("seat", ["12B", "14K", "3B", "22K"]),
        ("size", ["3M", "6M", "12M", "2T"]),
        ("race", ["5K", "10K", "800m", "1500m"]),
        ("screen", ["4K", "8K", "1080p", "720p"]),
        ("seat", ["12C", "14D", "3C", "22D"]),
        ("mix", ["1:10", "1:20", "1:50", "1:25"]),
        ("blend", ["50:50", "60:40", "70:30", "80:20"]),
        ("result", ["32:30", "26:24", "28:20", "23:27"]),
        ("stature", ["5'2\"", "5'11\"", "6'1\"", "5' 8\""]),
        ("model", ["T1 2000", "T2 3000", "K1 1500", "T3 1000"]),
        ("part", ["SET-10", "SET-12", "SET-20", "SET-24"]),
        ("race", ["5K", "10K", "3 mi", "13 mi"]),
    ],
)
def test_labels_are_not_converted(name, cells):
    assert read(build_column_file(cells * 3, name)).frame[name].tolist() == cells * 3


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("temp", [*range(26), -9, -9, -9]),
        ("storage_temp", [-80, 4, 22, 37] * 8),
        ("amount", [*AMOUNTS, -99.99, -99.99, -99.99]),
        ("v", [*AMOUNTS, -100, -100]),
        ("v", [-100, 0, 100, 0] * 8),
        ("minutes on phone", [29704, 77136, 83324, 74636]),
    ],
)
def test_real_values_are_kept(name, values):
    table = read(build_column_file(values, name))
    assert table.frame[name].tolist() == values
    assert name not in table.left_out


@pytest.mark.parametrize(("name", "code"), [("temp", -99), ("temp", -200), ("amount", -999)])
def test_extreme_code_is_missing_in_a_signed_quantity(name, code):
    assert read(build_column_file([*range(26), code, code], name)).frame[name].isna().sum() == 2


def test_suffix_that_some_cells_omit_is_not_a_multiplier():
    content = build_column_file(["300 K", "294 K", "311 K", "295"])
    assert read(content, columns={"v": "number"}).frame["v"].tolist() == [300, 294, 311, 295]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["10.50", "709.69 (DR)", "70.20"], [10.5, -709.69, 70.2]),
        (["10.50 C", "709.69 D", "70.20 C"], [10.5, -709.69, 70.2]),
        (["10.50 credit", "709.69 debit"], [10.5, -709.69]),
        (["2.63b", "410m", "1.5b"], [2.63e9, 41e7, 1.5e9]),
        (["R$ 1,5 mi", "R$ 311 mil"], [1.5e6, 311e3]),
        (["47.5 [note 3]", "44.3 (est.)", "55.9^", "12.5", "13.5"], [47.5, 44.3, 55.9, 12.5, 13.5]),
        (["1 Std. 35 Min.", "2 Std. 15 Min."], [95, 135]),
        (["1小时35分钟", "45分钟"], [95, 45]),
        (["5'30\"", "6'06\""], [5.5, 6.1]),
    ],
)
def test_other_spellings_of_notations_are_read(cells, expected):
    np.testing.assert_allclose(read_column(cells), expected, rtol=1e-15)


def test_name_that_contains_ratio_can_hold_durations():
    table = read(build_column_file(["5:30", "6:15"], "preparation"))
    assert table.frame["preparation"].tolist() == [5.5, 6.25]


@pytest.mark.parametrize("cell", ["<LOD", "~47.5"])
def test_recurring_unreadable_quantities_are_a_caution(cell):
    table = read(content := build_column_file([cell] * 3 + [value + 0.5 for value in AMOUNTS]))
    [caution] = table.cautions(["v"])
    assert cell in caution
    assert read(content, options=table.notes[-1].choices[1].options).cautions(["v"]) == []


@pytest.mark.parametrize("heading", ["Table 2: yearly\nyear,n,sum", "\nBy region\nregion,2019,2020"])
def test_second_table_is_found_without_a_blank_row_or_with_years(heading):
    rows = "".join(f"{value},{value % 7},{value % 11}\n" for value in AMOUNTS)
    table = read(f"a,b,y\n{rows}{heading}\n7,3,4\n8,5,6\n".encode())
    assert table.frame["a"].tolist() == AMOUNTS
    assert "second table" in table.cautions(["a"])[0]


@pytest.mark.parametrize("zone", ["CET", "AEST", "GMT+8", "UTC-05:00"])
def test_time_with_a_named_zone_keeps_its_local_clock(zone):
    times = read_column([f"2026/01/05 7:00:00 AM {zone}", f"2026/01/06 11:30:00 PM {zone}"])
    assert times.astype(str).tolist() == ["2026-01-05 07:00:00", "2026-01-06 23:30:00"]


def test_possible_debit_letter_on_only_some_amounts_is_a_caution():
    [caution] = read(build_column_file(["709.69 D", "70.20 D", "16.68 D", "10.50"])).cautions(["v"])
    assert "debit" in caution
