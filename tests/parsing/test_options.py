"""Validation and effect of the reading overrides."""

import dataclasses
import json

import pytest
from pydantic import TypeAdapter

from linreg import read
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.options import ReadOptions
from tests.messages import raises_message

DATA = b"zip,x,y\n00123,1,2\n00456,3,4\n00123,5,9\n"


def test_options_are_normalised_hashable_and_round_trip_through_json():
    options = read(
        DATA, missing=[-200.0], skip_rows=[4, 3], separator="comma", columns={"zip": {"kind": "text"}}
    ).options
    expected = ReadOptions(missing=("-200",), skip_rows=(3, 4), separator=",").with_column("zip", kind="text")
    assert {options, expected} == {expected}
    assert TypeAdapter(ReadOptions).validate_json(json.dumps(dataclasses.asdict(options))) == options


def test_column_format_round_trips_through_json():
    column_format = ColumnFormat("number", ",", None, ("-200",), "kg")
    assert (
        TypeAdapter(ColumnFormat).validate_json(json.dumps(dataclasses.asdict(column_format)))
        == column_format
    )


def test_kind_override_matches_a_normalised_column_name():
    table = read(DATA, columns={"ZIP ": {"kind": "text"}})
    assert table.frame["zip"].tolist() == ["00123", "00456", "00123"]


def test_with_column_keeps_the_other_overrides():
    options = ReadOptions(header=1).with_column("a", kind="number").with_column("a", decimal=",")
    column_options = options.get_column_options("a")
    assert (options.header, column_options.kind, column_options.decimal) == (1, "number", ",")
    assert options.with_column("a", kind=None, decimal=None) == ReadOptions(header=1)


def test_row_overrides_select_the_data_rows():
    assert read(DATA, skip_rows=[3]).row_numbers.tolist() == [2, 4]
    assert read(DATA, header=0).row_count == 4
    assert list(read(DATA, header=2).frame) == ["00123", "1", "2"]
    assert read(DATA, units_row=2).row_numbers.tolist() == [3, 4]
    assert read(b"x,y\nm,kg\n1,2\n3,4\n", units_row=0).row_count == 3
    assert read(b"x,y\n1,2\n3,4,5\n6,7\n", skip_rows=[3]).frame["y"].tolist() == [2, 7]


def test_header_override_may_follow_the_head_rows():
    assert read(b"preamble\n" * 300 + DATA, header=301).row_numbers.tolist() == [302, 303, 304]


def test_separator_none_reads_one_column():
    assert read(b"1,5\n2,25\n", separator="none").frame["x1"].tolist() == [1.5, 2.25]


@pytest.mark.parametrize(
    ("overrides", "msgid", "params"),
    [
        ({"colour": 1}, "has no option", {"name": "colour"}),
        ({"encoding": "klingon"}, "option encoding must", {"value": "'klingon'"}),
        ({"encoding": "zlib"}, "option encoding must", {"value": "'zlib'"}),
        ({"separator": "ab"}, "option separator must", {"value": "'ab'"}),
        ({"header": -1}, "must be a row number", {"name": "header", "value": "-1"}),
        ({"header": True}, "must be a row number", {"name": "header", "value": "True"}),
        ({"header": 99}, "cannot be the header", {"row": 99}),
        ({"units_row": 4}, "cannot be the units row", {"row": 4}),
        ({"skip_rows": ["a"]}, "must be a row number", {"name": "skip_rows"}),
        ({"skip_rows": [2], "keep_rows": [2]}, "both keep_rows and skip_rows", {"row": 2}),
        ({"decimal": ";"}, "option decimal must", {"value": "';'"}),
        ({"day_first": "yes"}, "must be True or False", {"name": "day_first"}),
        ({"missing": [None]}, "option missing must", {"value": "None"}),
        ({"columns": {"zip": {"kind": "colour"}}}, "option kind must", {"value": "'colour'"}),
        ({"columns": {"zip": {"sort": "text"}}}, "no reading option", {"name": "sort"}),
        ({"columns": {"zap": {"kind": "text"}}}, "no column {column}", {"column": "“zap”"}),
        ({"columns": ["zip"]}, "option columns must", {"value": "'zip'"}),
        ({"options": {}}, "must be a ReadOptions", {"value": "{}"}),
        ({"like": ["x"]}, "like=", {}),
    ],
)
def test_invalid_overrides_are_rejected(overrides, msgid, params):
    with raises_message(msgid, **params):
        read(DATA, **overrides)


def test_with_changes_rejects_an_unknown_option():
    with raises_message("no reading option", name="colour"):
        ReadOptions().with_changes(colour=1)
