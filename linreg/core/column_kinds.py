"""Classification of a column as numbers, dates or text."""

from typing import Any, Literal

import pandas as pd
from pandas.api import types

type ColumnKind = Literal["number", "date", "text"]


def get_column_kind(dtype: Any) -> ColumnKind:
    """Return the kind of a column with this pandas `dtype`. Booleans and durations are numbers."""
    if dtype.kind in "fiu":
        return "number"
    if types.is_datetime64_any_dtype(dtype):
        return "date"
    is_numeric = types.is_numeric_dtype(dtype) or types.is_bool_dtype(dtype) or dtype.kind == "m"
    is_excluded = isinstance(dtype, pd.CategoricalDtype) or types.is_complex_dtype(dtype)
    return "number" if is_numeric and not is_excluded else "text"
