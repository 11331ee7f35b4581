"""Mappings and polars frames as data, and a frame's index as its row numbers."""

from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pytest

import linreg as lr
from tests.messages import raises_message

COLUMNS = {"x": [1, 2, None, 4, 5, 7], "g": list("ababab"), "y": [3.0, 15.0, 0.0, 19.0, 11.0, 25.0]}


@pytest.mark.parametrize("container", [dict, frozendict, MappingProxyType, pl.DataFrame, pl.LazyFrame])
def test_columns_are_accepted_in_any_container(container):
    data = container(COLUMNS)
    model = lr.fit(data, "y")
    assert model.coefficients()["estimate"].tolist() == pytest.approx([1, 2, 10])
    assert model.metrics(data).mae == 0 and lr.diagnose(model, data)
    expected = [3, 15, np.nan, 19, 11, 25]
    assert model.predict(data)["prediction"].tolist() == pytest.approx(expected, nan_ok=True)


def test_frozendicts_are_accepted_as_single_cases():
    model, case = lr.fit(pd.DataFrame(COLUMNS), "y"), frozendict(x=3, g="b")
    assert model.predict(case)["prediction"].tolist() == pytest.approx([17])
    assert model.predict([case, case])["prediction"].tolist() == pytest.approx([17, 17])


def test_columns_of_different_lengths_are_rejected():
    with raises_message("same length"):
        lr.fit({"x": [1, 2, 3], "y": [1, 2]}, "y")


@pytest.mark.parametrize("dtype", ["int64", "uint32", "Int64", "int64[pyarrow]", "float64", "object"])
def test_without_rows_uses_the_labels_of_a_large_shuffled_frame(dtype):
    x = np.arange(100_000.0)
    frame = pd.DataFrame({"x": x, "y": 2 * x})
    frame.loc[7, "y"], frame.loc[9, "x"] = 1e9, np.nan
    frame = frame.sample(frac=1, random_state=0)
    model = lr.fit(frame.set_axis(frame.index.astype(dtype)), "y", ["x"], without_rows=[7])
    assert model.coefficients()["estimate"].tolist() == pytest.approx([0, 2])
    assert model.notes[0] == "99,998 of 100,000 rows used; missing values in row 9; row 7 set aside."


@pytest.mark.parametrize("index", [[5, 1, 1, 0, 3], [0.5, 4, 3, 2, 1], list("abcde")])
def test_other_indexes_give_zero_based_row_numbers(index):
    frame = pd.DataFrame({"x": [0, 1, 2, 3, 4], "y": [0, 99, 4, 6, 8]}, index=index)
    assert lr.fit(frame, "y", ["x"], without_rows=[1]).metrics().exact_fit
