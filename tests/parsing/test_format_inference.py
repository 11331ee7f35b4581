"""Inference of a column's format from ambiguous cells."""

import pandas as pd
import pytest

from linreg import read
from tests.parsing.column_files import build_column_file, read_column


@pytest.mark.parametrize(
    "cells",
    [
        ["1Story", "2Story", "1.5Fin", "1Story", "2Story"] * 4,
        ["0", "1", "2", "0", "1", "0", "3+"] * 4,
        ["1st", "2nd", "3rd"],
        ["3M", "6M", "1Y", "2Y"],
        ["12k", "13k", "14", "15k"],
        ["1:10", "1:20", "1:80", "1:40"],
        ["2009-10", "2010-11", "2011-12", "2012-13"],
        ["$1", "€2", "$3", "€4"],
        ["18.00.00", "19.00.00"],
        ["10-20", "20-30"],
        ["11 AM", "1 PM", "2 PM", "3 PM"],
        ["yes", "no"],
    ],
)
def test_levels_that_resemble_numbers_remain_text(cells):
    assert read_column(cells).tolist() == cells


@pytest.mark.parametrize(
    ("cells", "name", "default", "alternative"),
    [
        (["1,286", "2,500"], "v", 1286, 1.286),
        (["1.286", "2.500"], "v", 1.286, 1286),
        (["03/04/2026", "05/06/2026"], "v", pd.Timestamp("2026-03-04"), pd.Timestamp("2026-04-03")),
        (["20240131", "20240201"], "date", 20240131, pd.Timestamp("2024-01-31")),
        (["01.2020", "11.2024"], "Monat", 1.202, pd.Timestamp("2020-01-01")),
        (["3/14/55", "1/30/71"], "v", pd.Timestamp("1955-03-14"), pd.Timestamp("2055-03-14")),
        (["29-Feb-32", "14-Mar-05"], "v", pd.Timestamp("2032-02-29"), pd.Timestamp("1932-02-29")),
        (["24/01/05", "24/01/16", "24/02/07"], "v", pd.Timestamp("2005-01-24"), pd.Timestamp("2024-01-05")),
    ],
)
def test_ambiguous_column_offers_both_interpretations(cells, name, default, alternative):
    data = build_column_file(cells, name)
    table = read(data)
    (note,) = [note for note in table.notes if note.ambiguous]
    assert (table.cautions([name]), table.cautions(["i"])) == ([note.text], [])
    switched, confirmed = (read(data, options=choice.options) for choice in note.choices)
    assert [result.frame[name][0] for result in (table, confirmed, switched)] == [
        default,
        default,
        alternative,
    ]
    assert switched.cautions([name]) == confirmed.cautions([name]) == []


def test_other_columns_determine_an_ambiguous_decimal_mark():
    assert read(b"a;b\n1.286;0,5\n2.500;1,25\n").frame["a"].tolist() == [1286, 2500]


def test_three_decimals_in_a_comma_separated_file_give_no_caution():
    table = read(b"a,b\n1.286,1\n2.500,2\n")
    assert (table.frame["a"].tolist(), table.cautions(["a"])) == ([1.286, 2.5], [])


def test_inferred_thousands_points_apply_to_all_columns():
    table = read(b"a;b\n2.104;399.900\n852;179.900\n")
    assert table.frame.to_numpy().tolist() == [[2104, 399_900], [852, 179_900]]
    assert len(table.cautions(["b"])) == 1


def test_na_is_a_level_unless_a_number_column_contains_it():
    assert read(b"g,x\nNA,1\nNone,\nEU,3\n").frame["g"].tolist() == ["NA", "None", "EU"]
    data = b"g,x\nNA,1\nNone,NA\nEU,3\n"
    assert read(data).frame["g"].isna().tolist() == [True, False, False]
    assert read(data, columns={"g": {"na_is_level": True}}).frame["g"].notna().all()
    column = read(data, columns={"g": {"na_is_level": False}}).frame["g"]
    assert column.isna().tolist() == [True, True, False]
