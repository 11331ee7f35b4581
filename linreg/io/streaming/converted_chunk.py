"""The converted rows of one block, and their form in a columnar copy."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from linreg.core.arrays import IntArray
from linreg.parsing.cells import to_text_array

_ROW_NUMBER_FIELD = "row"
_METADATA_KEY = b"chunk"


@dataclass(frozen=True)
class ConvertedChunk:
    """The converted rows of one block. Both mappings are keyed by column index."""

    row_numbers: IntArray
    # A NumPy array, or for a text column a pyarrow array of the source text, which may be dictionary-encoded.
    values: dict[int, Any]
    unreadable_cells: dict[int, dict[int, str]] = field(default_factory=dict)  # source text by row number
    progress: float = 1.0  # the fraction of the file that has been read after this chunk

    def to_batch(self) -> pa.RecordBatch:
        """Return this chunk as a record batch, which shares its memory."""
        columns = {str(index): array for index, array in self.values.items()}
        unreadable = [(index, list(texts.items())) for index, texts in self.unreadable_cells.items()]
        return pa.record_batch(
            columns | {_ROW_NUMBER_FIELD: self.row_numbers},
            metadata={_METADATA_KEY: json.dumps([self.progress, unreadable])},
        )

    @classmethod
    def from_batch(cls, batch: pa.RecordBatch, column_indices: Sequence[int]) -> Self:
        """Return the columns at `column_indices` of a `batch` from `to_batch`, as read-only views."""
        progress, unreadable = json.loads(batch.schema.metadata[_METADATA_KEY])
        arrays = {index: batch.column(str(index)) for index in column_indices}
        return cls(
            batch.column(_ROW_NUMBER_FIELD).to_numpy().copy(),
            {
                index: array.to_numpy(zero_copy_only=False) if pa.types.is_primitive(array.type) else array
                for index, array in arrays.items()
            },
            {index: dict(texts) for index, texts in unreadable},
            progress,
        )


def concatenate_arrays(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate `arrays`. A single array is not copied."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def chain_texts(arrays: Sequence[pa.Array]) -> pa.ChunkedArray:
    """Concatenate `arrays` of text, and decode those that are dictionary-encoded."""
    return pa.chunked_array([to_text_array(array) for array in arrays])
