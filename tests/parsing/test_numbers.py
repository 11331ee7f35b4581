"""Parsing of numbers, units and missing-value codes."""

import random

import numpy as np
import pandas as pd
import pytest

from linreg import read
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import parse_number_series
from tests.messages import assert_message
from tests.parsing.column_files import build_column_file, read_column

NAN = float("nan")

NUMBER_CASES = [
    (["1,5", "2", "1.234,5"], [1.5, 2, 1234.5]),
    (["1,234.5", "12", "1,234"], [1234.5, 12, 1234]),
    (["1.234.567", "1.200"], [1234567, 1200]),
    (["1 234,5", "12\u202f000", "3\xa0000"], [1234.5, 12000, 3000]),
    (["1'234.5", "12’000"], [1234.5, 12000]),
    (["12,34,567", "1,000"], [1234567, 1000]),
    (["950", "1,286"], [950, 1286]),
    (["$1.50", "-$2", "$-3", "($4.25)", "$(5)", "6"], [1.5, -2, -3, -4.25, -5, 6]),
    (["1,5 €", "120,- €"], [1.5, 120]),
    (["Rs. 100", "Rs.250"], [100, 250]),
    (["−1", "2-", "+3", "(4)"], [-1, -2, 3, -4]),
    (["Rs. 1,200/-", "950/-", "80/=", "70"], [1200, 950, 80, 70]),
    ([" $1,200.50 ", " $ -   ", "$-", "-", "$(5.00)"], [1200.5, 0, 0, NAN, -5]),
    (["5 mW", "6 mW", "7 MW", "8mW"], [5, 6, NAN, 8]),
    (["500 ms", "600 MS", "2 m", "800 ms"], [500, 600, NAN, 800]),
    (["5 kg", "6 kgs", "7 Kg."], [5, 6, 7]),
    (["10%", "2.5 %"], [10, 2.5]),
    (["5 kg", "6kg", "7 KG", "8", "500 g"], [5, 6, 7, 8, NAN]),
    (["50 m2", "60 m2"], [50, 60]),
    (["20°C", "-3.5 °C"], [20, -3.5]),
    (["100", "200", "300", "1.2k"], [100, 200, 300, 1200]),
    (["１２．５", "3"], [12.5, 3]),
    (["1e3", "1.5E-2", "3504.", ".5"], [1000, 0.015, 3504, 0.5]),
    (["1,5E+3", "2,5"], [1500, 2.5]),
    (["1", "?", "n/a", "#DIV/0!", "NA", "-", "NaN", "inf", "1e999", "2"], [1, *[NAN] * 8, 2]),
    (["1.5", "2.5", "3.5", "4,5", "12¹"], [1.5, 2.5, 3.5, NAN, 12]),
    (["TRUE", "false", "", "True"], [1, 0, NAN, 1]),
]


@pytest.mark.parametrize(("cells", "expected"), NUMBER_CASES)
def test_number_texts_are_parsed(cells, expected):
    np.testing.assert_array_equal(read_column(cells).to_numpy(), np.array(expected, dtype=float), strict=True)
    np.testing.assert_array_equal(parse_number_series(pd.Series(cells)), expected)


@pytest.mark.parametrize("format_text", ["{}".format, "${}".format, lambda text: text.replace(".", ",")])
def test_rounding_matches_python_float(format_text):
    rng = random.Random(0)
    texts = [f"{rng.random() * 10.0 ** rng.randint(-30, 30):.{digits}g}" for digits in (17, 25) * 2000]
    texts += ["9007199254740993", "2.2250738585072011e-308", "5e-324", "1.7976931348623157e308"]
    assert read_column(map(format_text, texts)).tolist() == [float(text) for text in texts]


def test_unreadable_cells_become_missing_and_are_reported():
    table = read(build_column_file([*range(100, 300), "ask Bob", *range(5)]))
    assert table.frame["v"].isna().sum() == 1
    assert table.get_changed_cells("v") == {200: "ask Bob"}
    assert_message(
        table.receipt_messages, "could not be read as a number", texts=["“ask Bob”"], rows="row 202"
    )


@pytest.mark.parametrize("code", [9999, 99, 88])
def test_suspected_missing_code_is_kept_until_declared(code):
    data = build_column_file([21, 30, code, 25, 28, code, 19])
    table = read(data)
    assert table.frame["v"][2] == code
    assert_message(table.get_caution_messages(["v"])[0], "may be a code for a missing value", code=str(code))
    (note,) = [note for note in table.notes if note.ambiguous]
    for overridden in (read(data, options=note.choices[0].options), read(data, missing=[code])):
        assert np.flatnonzero(overridden.frame["v"].isna()).tolist() == [2, 5]
        assert overridden.cautions(["v"]) == []


@pytest.mark.parametrize(
    "cells", [[799, 899, 999, 999, 499], [-200, -150, 30, 180], [-1, 1, 1, -1, -1], [0, 99]]
)
def test_ordinary_values_are_not_suspected_missing_codes(cells):
    assert read(build_column_file(cells)).cautions(["v"]) == []


def test_parse_number_series_accepts_any_dtype():
    column_format = ColumnFormat("number", decimal=",", missing=("-200",))
    mixed = pd.Series(["1,286", 2.5, None, "lots", -200, True, [1]], dtype=object)
    np.testing.assert_array_equal(
        parse_number_series(mixed, column_format), [1.286, 2.5, NAN, NAN, NAN, 1, NAN]
    )
    np.testing.assert_array_equal(parse_number_series(pd.Series([1, None], dtype="Int8")), [1, NAN])
    np.testing.assert_array_equal(parse_number_series(pd.Series([np.inf, 2], dtype="float32")), [NAN, 2])
    np.testing.assert_array_equal(parse_number_series(pd.Series(["2", None], dtype="category")), [2, NAN])
    assert parse_number_series(pd.Series([], dtype=object)).shape == (0,)
