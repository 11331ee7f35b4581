"""The first note of a model accounts for every unused row."""

import pytest

import linreg as lr
from tests.references import generate_shops


@pytest.mark.parametrize("has_missing_value", [False, True])
@pytest.mark.parametrize("has_excluded_row", [False, True])
@pytest.mark.parametrize("has_zero_weight", [False, True])
def test_each_reason_for_an_unused_row_is_stated(has_missing_value, has_excluded_row, has_zero_weight):
    frame, clauses = generate_shops(20), []
    if has_missing_value:
        frame.loc[3, "a"] = None
        clauses.append("missing values in row 3")
    if has_excluded_row:
        clauses.append("row 5 set aside")
    if has_zero_weight:
        frame.loc[7, "w"] = 0
        clauses.append("1 with a weight of 0")
    model = lr.fit(frame, "y", ["a"], weights="w", without_rows=[5] if has_excluded_row else [])
    assert model.notes == ["; ".join([f"{20 - len(clauses)} of 20 rows used", *clauses]) + "."]
