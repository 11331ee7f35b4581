"""Convert column mappings and polars frames to pandas. polars is optional, and is never imported."""

from collections.abc import Mapping
from typing import Any, Protocol

import pandas as pd

from linreg.core.errors import LinregError
from linreg.core.messages import Message


class PolarsFrame(Protocol):
    """A polars DataFrame or LazyFrame."""

    def collect_schema(self) -> object: ...

    def lazy(self) -> object: ...


def normalise_data[T](data: T) -> T | pd.DataFrame:
    """Return a DataFrame for a mapping or a polars frame, and any other `data` unchanged.

    A mapping of scalars is one row. If other values are lists, a scalar is repeated in every row.
    """
    if isinstance(data, Mapping):
        return _convert_mapping(data)
    polars_classes = {cls.__name__ for cls in type(data).__mro__ if cls.__module__.startswith("polars.")}
    if polars_classes & {"DataFrame", "LazyFrame"}:
        return _convert_polars(data, is_lazy="LazyFrame" in polars_classes)
    return data


def _convert_mapping(mapping: Mapping[Any, Any]) -> pd.DataFrame:
    # pandas reads any mapping but a dict as a list of its keys.
    columns = {name: dict(cells) if isinstance(cells, Mapping) else cells for name, cells in mapping.items()}
    is_one_row = not any(map(pd.api.types.is_list_like, columns.values()))
    try:
        return pd.DataFrame([columns] if is_one_row else columns)
    except (TypeError, ValueError) as error:
        raise LinregError(
            Message(
                "The dict is not a table. Each key must map to one value or to a list of values, and all the "
                "lists must have the same length."
            )
        ) from error


def _convert_polars(frame: Any, is_lazy: bool) -> pd.DataFrame:
    if is_lazy:
        frame = frame.collect()
    # Integers with nulls would become floats, which hold only 15 digits of an ID.
    converted: pd.DataFrame = frame.to_pandas()
    for column in frame.get_columns():
        if column.dtype.is_integer() and column.null_count():
            converted[column.name] = column.to_pandas(use_pyarrow_extension_array=True)
    return converted
