"""Creates the source for each supported type of data."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeIs

import pandas as pd

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.sources.base import Source
from linreg.sources.conversion import PolarsFrame, normalise_data
from linreg.sources.frame_source import FrameSource, TableSource
from linreg.sources.scan_source import ScanSource
lazy from linreg.sources.dask_source import DaskSource


class DaskFrame(Protocol):
    """A Dask DataFrame. Dask is optional, so its class cannot be imported."""

    @property
    def columns(self) -> Any: ...

    @property
    def partitions(self) -> Any: ...

    def to_delayed(self) -> Any: ...

    def map_partitions(self, *args: Any, **kwargs: Any) -> Any: ...


# A mapping's keys are column names, of any hashable type.
type Data = Table | Scan | Source | pd.DataFrame | PolarsFrame | DaskFrame | Mapping[Any, object]


def is_dask_frame(data: object) -> TypeIs[DaskFrame]:
    """Return whether `data` is a Dask DataFrame, without importing Dask."""
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


def create_source(data: Data) -> Source:
    """Return the source that reads `data`, or raise LinregError if its type is not supported."""
    data = normalise_data(data)
    if isinstance(data, Source):
        return data
    if isinstance(data, pd.DataFrame):
        return FrameSource(data)
    if isinstance(data, Table):
        return TableSource(data)
    if isinstance(data, Scan):
        return ScanSource(data)
    if is_dask_frame(data):
        return DaskSource(data)
    raise LinregError(
        Message(
            "The data is a {type_name}. Pass a table from lr.read or lr.scan, "
            "a pandas, polars or Dask DataFrame, or a dict of columns.",
            type_name=type(data).__name__,
        )
    )
