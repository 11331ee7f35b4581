"""Parsing of dates and times."""

import numpy as np
import pandas as pd
import pytest

from linreg import read
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import parse_date_series
from tests.messages import raises_message
from tests.parsing.column_files import build_column_file


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2024-03-01", "2024/3/2", "2024年3月4日"], ["2024-03-01", "2024-03-02", "2024-03-04"]),
        (["13/03/2024", "01/04/2024"], ["2024-03-13", "2024-04-01"]),
        (["3/13/24 3:05 PM", "1/4/24 12:00 AM"], ["2024-03-13 15:05", "2024-01-04"]),
        (["01.02.2024", "03.04.2024"], ["2024-02-01", "2024-04-03"]),
        (["3 Jan 2024", "February 5, 2024", "07-Mar-24"], ["2024-01-03", "2024-02-05", "2024-03-07"]),
        (["2024-01", "Feb 2024", "Mar-24"], ["2024-01-01", "2024-02-01", "2024-03-01"]),
        (["2010-11", "2010-12", "2011-1"], ["2010-11-01", "2010-12-01", "2011-01-01"]),
        (["31/01/22", "28/02/23", "31/03/24"], ["2022-01-31", "2023-02-28", "2024-03-31"]),
        (
            ["2024-03-01T10:00:00+02:00", "2024-03-01 10:00:00.5Z"],
            ["2024-03-01 10:00", "2024-03-01 10:00:00.5"],
        ),
        (["2024-02-28", "2024-02-30", "2024-03-01"], ["2024-02-28", None, "2024-03-01"]),
    ],
)
def test_date_texts_are_parsed(cells, dates):
    table, expected = read(build_column_file(cells)), np.array(dates, dtype="datetime64[us]")
    np.testing.assert_array_equal(table.frame["v"].to_numpy(), expected, strict=True)
    np.testing.assert_array_equal(parse_date_series(pd.Series(cells)).to_numpy(), expected, strict=True)
    assert table.cautions(["v"]) == []


@pytest.mark.parametrize(
    ("option", "value"),
    [*(("date_pattern", pattern) for pattern in ("mixed", "%Y %Q", "%y%y", 3)), ("last_year", 29)],
)
def test_invalid_date_override_is_rejected(option, value):
    with raises_message(f"The option {option} must be", value=repr(value)):
        read(build_column_file(["24/01/05"]), columns={"v": {option: value}})


def test_new_cases_use_training_pattern_and_century():
    overrides = {"v": {"date_pattern": "%y/%m/%d", "last_year": 2020}}
    formats = read(build_column_file(["19/01/05"]), columns=overrides).formats
    dates = read(build_column_file(["25/02/03", "2026-04-03"]), like=formats).frame["v"]
    assert dates.tolist() == [pd.Timestamp("1925-02-03"), pd.Timestamp("2026-04-03")]


def test_parse_date_series_accepts_any_dtype():
    mixed = pd.Series(["03/04/2026", pd.Timestamp("2026-01-02"), "soon", None], index=[5, 6, 7, 8])
    dates = parse_date_series(mixed, ColumnFormat("date", day_first=True))
    assert dates.dropna().to_dict() == {5: pd.Timestamp("2026-04-03"), 6: pd.Timestamp("2026-01-02")}
    zoned = pd.Series([pd.Timestamp("2026-01-02 03:00+02:00")])
    assert parse_date_series(zoned)[0] == pd.Timestamp("2026-01-02 03:00")
    assert parse_date_series(zoned, ColumnFormat("date", is_utc=True))[0] == pd.Timestamp("2026-01-02 01:00")
