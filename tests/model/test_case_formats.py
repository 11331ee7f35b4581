"""New cases keep the training format, and their notes have a bounded length."""

import gettext
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.core.languages import Language, use_language
from linreg.model.prediction.cases import get_input_formats
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import parse_date_series, parse_number_series

NAN = float("nan")
TRAINING_DATA_FACTORIES = {
    "file": lambda: lr.read(b'x,y\n"8,000",16000\n"9,500",19000\n"13,000",26000\n500,1000\n'),
    "frame": lambda: pd.DataFrame({"x": [8000, 9500, 13000, 500], "y": [16000, 19000, 26000, 1000]}),
}


def read_column(cells, column_format, separator=","):
    text = f"x{separator}id\n" + "".join(f'"{cell}"{separator}a\n' for cell in cells)
    return lr.read(text.encode(), like={"x": column_format}).frame["x"]


@pytest.mark.parametrize("training", TRAINING_DATA_FACTORIES)
@pytest.mark.parametrize("container", ["dict", "frame", "file"])
def test_one_malformed_number_does_not_affect_other_cases(training, container):
    model, cells = lr.fit(TRAINING_DATA_FACTORIES[training](), "y"), ["10,000", "9,000", "12,00"]
    cases = {"x": cells} if container == "dict" else pd.DataFrame({"x": cells})
    if container == "file":
        cases = lr.read(cases.assign(id="a").to_csv(index=False).encode(), like=get_input_formats(model))
    result = model.predict(cases)
    assert result["prediction"].tolist() == pytest.approx([20000, 18000, NAN], nan_ok=True)
    assert result["note"].tolist() == ["", "", "No prediction: x is not a number."]


@pytest.mark.parametrize(
    ("decimal", "cells", "expected"),
    [
        (".", ["10,000", "12,00"], [10000, NAN]),
        (".", ["10,000", "9,000", "1650,5"], [10000, 9000, NAN]),
        (".", ["1.250", "2.375", "3,5"], [1.25, 2.375, NAN]),
        (".", ["10,000"] * 30 + ["12,00"] * 3, [10000] * 30 + [NAN] * 3),
        (",", ["10.000", "9.000", "12.00"], [10000, 9000, NAN]),
        (",", ["1,5", "2.5"], [1.5, NAN]),
        (".", ["1650,5"], [1650.5]),
        (".", ["1,5", "2,25", "3,75", "1,125"], [1.5, 2.25, 3.75, 1.125]),
        (".", ["1,25"] * 10 + ["1,375"] * 90, [1.25] * 10 + [1.375] * 90),
        (",", ["1.5", "2.25", "3.75", "1.125"], [1.5, 2.25, 3.75, 1.125]),
    ],
)
def test_only_a_consistent_decimal_mark_overrides_the_training_format(decimal, cells, expected):
    column_format = ColumnFormat(decimal=decimal)
    np.testing.assert_array_equal(parse_number_series(pd.Series(cells), column_format), expected)
    np.testing.assert_array_equal(read_column(cells, column_format), expected)


def test_another_column_confirms_the_other_decimal_mark():
    formats = {"x": ColumnFormat(), "z": ColumnFormat()}
    cases = lr.read(b"x;z\n1,250;0,5\n2,375;1,5\n3,5;2,5\n", like=formats)
    assert cases.frame["x"].tolist() == [1.25, 2.375, 3.5]


@pytest.mark.parametrize("training", TRAINING_DATA_FACTORIES)
@pytest.mark.parametrize("text", ["12k", "12 K", "$12k", "12 k€", "1.2M", "12k sq ft"])
def test_a_number_with_a_multiplier_suffix_is_rejected(training, text):
    result = lr.fit(TRAINING_DATA_FACTORIES[training](), "y").predict({"x": text})
    assert result["note"].tolist() == ["No prediction: x is not a number."]


@pytest.mark.parametrize(
    ("cells", "expected_months"),
    [
        (["03/04/2026", "05/04/2026", "04/13/2026"], [4, 4, NAN]),
        (["04/13/2026"], [4]),
        (["04/03/2026", "04/13/2026", "04/14/2026"], [4, 4, 4]),
        ([f"04/{day:02}/2026" for day in range(1, 16)], [4] * 15),
    ],
)
def test_one_date_in_the_other_order_does_not_affect_other_dates(cells, expected_months):
    column_format = ColumnFormat("date", day_first=True)
    np.testing.assert_array_equal(
        parse_date_series(pd.Series(cells), column_format).dt.month, expected_months
    )
    np.testing.assert_array_equal(read_column(cells, column_format).dt.month, expected_months)


def fit_wide_model(input_count, is_categorical=False):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(size=(300, input_count))).add_prefix("x")
    if is_categorical:
        frame = frame.map(lambda value: "north" if value > 0.5 else "south")
    return lr.fit(frame.assign(y=rng.normal(size=300)), "y")


def test_a_note_names_the_most_extreme_inputs_and_counts_the_others():
    values = [2, 50, 0.5, -900, 3, 7, 4]
    note = fit_wide_model(7).predict({f"x{i}": value for i, value in enumerate(values)})["note"][0]
    assert [word for word in note.split() if word.startswith("x")] == ["x3", "x1", "x5"]
    assert note.endswith(" 3 more inputs are outside the range of the training data.")


@pytest.mark.parametrize(
    ("is_categorical", "value"),
    [(False, NAN), (False, "many"), (False, "50%"), (True, "west"), (True, "NORTH")],
)
def test_every_kind_of_note_is_capped(is_categorical, value):
    model = fit_wide_model(12, is_categorical)
    note = model.predict(dict.fromkeys(model.inputs, value))["note"][0]
    assert "x2 " in note and "x3 " not in note and " 9 more inputs " in note


def test_the_memory_of_notes_is_linear_in_the_inputs():
    model = fit_wide_model(100)
    cases = pd.DataFrame(np.random.default_rng(1).uniform(0, 1.43, (500, 100))).add_prefix("x")
    tracemalloc.start()
    try:
        model.predict(cases)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 8_000_000


def test_each_distinct_note_is_translated_once():
    lookups = Counter()

    class CountingTranslations(gettext.NullTranslations):
        def gettext(self, message):
            lookups[message] += 1
            return "<{column}>" if message == "No prediction: {column} is missing." else message

    model = fit_wide_model(2)
    cases = pd.DataFrame({"x0": [NAN, NAN, 0.5] * 100, "x1": [0.5, NAN, NAN] * 100})
    with use_language(Language(CountingTranslations(), "en_GB")):
        notes = model.predict(cases)["note"]
    assert notes.tolist() == ["<x0>", "<x0> <x1>", "<x1>"] * 100
    assert lookups["No prediction: {column} is missing."] == 2
