"""The cells of a column that a file stores as dates or timestamps."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.core.arrays import IntArray
from linreg.parsing.cells import Cells, TextArray, to_text_array
from linreg.parsing.dates import DATE_TYPE, DateArray
from linreg.parsing.token_groups import TokenGroups

# The years that every time unit can hold, and that have four digits in every time zone.
_MIN_DATE, _MAX_DATE = np.datetime64("1678-01-01"), np.datetime64("2262-01-01")


class _TimestampCells(Cells):
    """Behaves as the ISO texts of `timestamps` would, but formats them only if `texts` is read."""

    _timestamps: pa.Array

    def __init__(self, timestamps: pa.Array) -> None:
        vars(self).update(_timestamps=timestamps)

    def __len__(self) -> int:
        return len(self._timestamps)

    @property
    def has_texts(self) -> bool:
        return True

    @cached_property
    def texts(self) -> TextArray:
        return to_text_array(self._timestamps)

    @cached_property
    def token_groups(self) -> TokenGroups:
        """Every value has the same pattern, so the first cell represents the values or the blanks."""
        is_valid = np.asarray(self._timestamps.is_valid())
        codes = (is_valid != is_valid[:1]).astype(np.int32)
        counts = np.bincount(codes).tolist()
        first_indices = pa.array([np.argmax(codes == code) for code in range(len(counts))], pa.int64())
        groups = Cells(texts=to_text_array(self._timestamps.take(first_indices))).token_groups
        return TokenGroups(codes, groups.texts, groups.tokens, counts)

    def parse_dates(self, day_first: bool, is_utc: bool = False) -> DateArray:  # noqa: ARG002
        return _to_dates(self._timestamps) if is_utc else self._local_dates

    @cached_property
    def _local_dates(self) -> DateArray:
        has_zone = getattr(self._timestamps.type, "tz", None)
        return _to_dates(pc.local_timestamp(self._timestamps) if has_zone else self._timestamps)

    def take_rows(self, indices: IntArray) -> Cells:
        return _TimestampCells(self._timestamps.take(indices))

    def get_text(self, index: int) -> str:
        return str(to_text_array(self._timestamps[index : index + 1])[0].as_py())


def build_timestamp_cells(timestamps: pa.Array) -> Cells:
    """Return the cells of `timestamps`, an array of Arrow's date or timestamp type."""
    values = timestamps.to_numpy(zero_copy_only=False)
    if ((values < _MIN_DATE) | (values >= _MAX_DATE)).any():
        return Cells(texts=to_text_array(timestamps))
    return _TimestampCells(timestamps)


def _to_dates(timestamps: pa.Array) -> DateArray:
    return np.asarray(timestamps.to_numpy(zero_copy_only=False), dtype=DATE_TYPE)
