"""Parquet files, read in record batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BufferedIOBase

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray
lazy import pyarrow.parquet as pq

from linreg.core import limits
from linreg.core.arrays import IntArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.io.cell_source import BlockRequest, CellSource, InputFile
from linreg.io.formats.file_format import FileFormat, OpenRequest
from linreg.io.notes.note import Note, format_quoted_list
from linreg.parsing import cells
from linreg.parsing.cells import CellBlock, Cells, to_text_array
lazy from linreg.io.formats.records import build_record_source, translate_read_errors
lazy from linreg.io.formats.timestamps import build_timestamp_cells

type _FileMetadata = pq.FileMetaData  # a dataclass would resolve the lazy import in an annotation

_FORMAT_NAME = "Parquet"
_MAX_BATCH_BYTES = 32 << 20
# The batch size if text cannot be read as a dictionary, and so cannot be measured before it is decoded.
_MAX_UNMEASURED_ROWS = 256
_BUFFER_BYTES = 1 << 16


def _has_signature(prefix: bytes) -> bool:
    # The header of a text file can start with a column name such as PAR1 or PAR10.
    return prefix.startswith(b"PAR1") and (len(prefix) < 5 or prefix[4] not in b",;|\t \r\n0123456789_")


def _count_cells(file: InputFile) -> int:
    """Return 0 for a damaged file, whose error is reported when it is opened."""
    try:
        with file.open() as stream:
            metadata = pq.read_metadata(stream)
    except pa.ArrowException, OSError:
        return 0
    return int(metadata.num_rows * metadata.num_columns)


def _open_source(file: InputFile, request: OpenRequest) -> CellSource:
    with translate_read_errors(file, _FORMAT_NAME), file.open() as stream:
        metadata = pq.read_metadata(stream)
        limits.FILE_COLUMNS.enforce(metadata.num_columns)
        row_groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        # Not summed over columns: reading a damaged column's metadata aborts the process.
        row_count = sum(group.num_rows for group in row_groups)
        unpacked_bytes = sum(group.total_byte_size for group in row_groups)
        if request.is_in_memory:
            limits.TABLE_CELLS.enforce(row_count * metadata.num_columns)
            limits.UNPACKED_BYTES.enforce(unpacked_bytes)
        schema = metadata.schema.to_arrow_schema()
        if len(set(schema.names)) < len(schema.names):
            raise LinregError(
                Message(
                    "{file} has two columns of the same name. Rename one, or save it as CSV.", file=file.name
                )
            )
        fields = [field for field in schema if _is_supported(field.type)]
        notes = list(_iterate_notes(schema))
        text_columns = [field.name for field in fields if _is_text(field.type)]
        dictionary_columns = text_columns if _is_readable_as_dictionary(stream, text_columns) else []

    max_batch_rows = _MAX_BATCH_BYTES * row_count // max(unpacked_bytes, 1)
    if dictionary_columns != text_columns:
        max_batch_rows = min(max_batch_rows, _MAX_UNMEASURED_ROWS)
    names = [field.name for field in fields]
    reader = _BatchReader(
        file, metadata, names, dictionary_columns, row_count, max_batch_rows, request.is_in_memory
    )
    source = build_record_source(
        names,
        reader.iterate_blocks,
        reader.iterate_original_frames,
        category_indices=[index for index, field in enumerate(fields) if pa.types.is_dictionary(field.type)],
        notes=notes,
    )
    duration_indices = (index for index, field in enumerate(fields) if pa.types.is_duration(field.type))
    return replace(source, duration_indices=frozenset(duration_indices))


PARQUET = FileFormat(
    has_signature=_has_signature, open_source=_open_source, is_scannable=True, count_cells=_count_cells
)


@dataclass(frozen=True)
class _BatchReader:
    file: InputFile
    metadata: _FileMetadata
    column_names: list[str]
    dictionary_columns: list[str]
    row_count: int
    max_batch_rows: int
    is_in_memory: bool

    def iterate_blocks(self, request: BlockRequest) -> Iterator[CellBlock]:
        """Yield the cells of the columns that `request` selects."""
        names = self.column_names
        indices = range(len(names)) if request.column_indices is None else request.column_indices
        for row_numbers, batch in self._iterate_batches([names[index] for index in indices]):
            with translate_read_errors(self.file, _FORMAT_NAME):
                columns = {index: _build_cells(batch.column(names[index])) for index in indices}
                progress = int(row_numbers[-1]) / self.row_count
            yield CellBlock(row_numbers, columns, progress=progress)

    def iterate_original_frames(self) -> Iterator[pd.DataFrame]:
        """Yield every row in its Arrow types."""
        for row_numbers, batch in self._iterate_batches(self.column_names):
            arrays = (_to_extension_array(batch.column(name)) for name in self.column_names)
            yield pd.DataFrame(dict(enumerate(arrays)), index=row_numbers, copy=False)

    def _iterate_batches(self, names: Sequence[str]) -> Iterator[tuple[IntArray, pa.RecordBatch]]:
        """Yield the row numbers and the record batches of the columns `names`."""
        batch_rows = max(min(cells.MAX_BLOCK_CELLS // len(names), self.max_batch_rows), 1)
        row_offset = retained_bytes = 0
        with translate_read_errors(self.file, _FORMAT_NAME), self.file.open() as stream:
            reader = pq.ParquetFile(
                stream,
                metadata=self.metadata,
                read_dictionary=self.dictionary_columns,
                buffer_size=_BUFFER_BYTES,
                pre_buffer=False,
            )
            for batch in reader.iter_batches(batch_rows, columns=names, use_threads=False):
                batch_bytes = sum(map(_measure_decoded_bytes, batch.columns))
                retained_bytes = retained_bytes + batch_bytes if self.is_in_memory else batch_bytes
                limits.UNPACKED_BYTES.enforce(retained_bytes)
                yield np.arange(row_offset, row_offset + len(batch)) + 1, batch
                row_offset += len(batch)


def _iterate_notes(schema: pa.Schema) -> Iterator[Note]:
    if skipped := [field.name for field in schema if not _is_supported(field.type)]:
        yield Note(
            Message(
                "These columns were not read, because they do not hold plain numbers, dates or text: "
                "{columns}.",
                columns=format_quoted_list(skipped),
            )
        )


def _to_extension_array(array: pa.Array) -> ExtensionArray:
    """Keep the Arrow type, because NumPy would round an int64 column that has a null."""
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    return pd.arrays.ArrowExtensionArray(array.cast(pa.large_string()) if _is_text(array.type) else array)


def _is_readable_as_dictionary(stream: BufferedIOBase, text_columns: list[str]) -> bool:
    """A dictionary can be measured before it is decoded, but delta-encoded text cannot be read as one."""
    try:
        reader = pq.ParquetFile(
            stream, read_dictionary=text_columns, buffer_size=_BUFFER_BYTES, pre_buffer=False
        )
        next(reader.iter_batches(1, columns=text_columns, use_threads=False), None)
    except OSError:
        return False
    return True


def _get_value_type(data_type: pa.DataType) -> pa.DataType:
    return data_type.value_type if pa.types.is_dictionary(data_type) else data_type


def _is_text(data_type: pa.DataType) -> bool:
    return _get_value_type(data_type) in (pa.string(), pa.large_string(), pa.string_view())


def _is_number(data_type: pa.DataType) -> bool:
    return bool(pa.types.is_integer(data_type) or pa.types.is_floating(data_type))


def _is_supported(data_type: pa.DataType) -> bool:
    predicates = (
        _is_text,
        _is_number,
        pa.types.is_temporal,
        pa.types.is_boolean,
        pa.types.is_decimal,
        pa.types.is_null,
    )
    return any(predicate(_get_value_type(data_type)) for predicate in predicates)


def _measure_decoded_bytes(array: pa.Array) -> int:
    """A dictionary stores a long string once, however many cells refer to it."""
    if pa.types.is_dictionary(array.type) and _is_text(array.type):
        return int(pc.sum(pc.binary_length(to_text_array(array.dictionary)).take(array.indices)).as_py() or 0)
    return int(array.nbytes)


def _build_cells(array: pa.Array) -> Cells:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_duration(array.type):
        return Cells(array.to_numpy(zero_copy_only=False) / np.timedelta64(1, "D"))
    if pa.types.is_decimal(array.type):  # a cast through text rounds correctly
        array = array.cast(pa.string()).cast(pa.float64())
    if _is_number(array.type):
        return Cells(np.asarray(array.to_numpy(zero_copy_only=False), dtype=float))
    if pa.types.is_timestamp(array.type) or pa.types.is_date(array.type):
        return build_timestamp_cells(array)
    texts = to_text_array(array)
    texts.validate(full=True)
    return Cells(texts=texts)
