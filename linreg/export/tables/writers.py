"""Tables as CSV, Excel or Parquet. Names and cells stay text; an index is written only if it has a name."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow.parquet import ParquetWriter

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.names import deduplicate_name
from linreg.core.validation import reject_unknown_keywords, validate_level
from linreg.export.excel.stream import check_row_count, write_xlsx
from linreg.export.tables.columns import (
    TEXT,
    are_all_matches,
    concatenate_texts,
    convert_column,
    format_values,
    is_text,
    join_texts,
)
from linreg.export.tables.passthrough import (
    Cases,
    PredictedChunk,
    add_range_columns,
    open_cases,
    reset_named_index,
)
from linreg.export.tables.text_types import TextTypes
from linreg.io.streaming.threads import map_on_threads
from linreg.model.model import Model
from linreg.parsing import cells
from linreg.sources.factory import Data
from linreg.storage.output_files import FilePath, get_input_paths, open_atomically, resolve_predictions_path

type Frames = Iterable[pd.DataFrame]
type Writer = Callable[[Frames, BinaryIO, Cases], None]

_FORMULA = r"^\s*[=+\-@＝＋－＠][\s\S]"
_NUMBER = r"^\s*[+-]\p{Sc}?[\d.,]+([ \x{a0}\x{202f}]\d{3}[\d.,]*)*([eE][+-]?\d+)?[ \x{a0}]?[%\p{Sc}]?\s*$"
_PLAIN_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?"


def serialize_csv(frame: pd.DataFrame) -> bytes:
    """Return `frame` as the content of a CSV file."""
    stream = io.BytesIO()
    _write_csv([reset_named_index(frame)], stream)
    return stream.getvalue()


def serialize_xlsx(frame: pd.DataFrame) -> bytes:
    """Return `frame` as the content of an Excel file."""
    stream = io.BytesIO()
    check_row_count(len(frame))
    write_xlsx([reset_named_index(frame)], stream, len(frame), {})
    return stream.getvalue()


def append_predictions(rows: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of `rows`, then those of `predictions`, which are renamed on a name collision."""
    existing_names = {str(name) for name in rows.columns}
    names = [deduplicate_name(str(name), existing_names) for name in predictions.columns]
    return pd.concat([rows, predictions.set_axis(names, axis="columns").set_axis(rows.index)], axis="columns")


@reject_unknown_keywords
def write_predictions(
    model: Model, data: Data, path: FilePath, level: float = 0.95, average: bool = False
) -> None:
    """Write each row as it was given, followed by its prediction, range and note.

    Args:
        model: The fitted model.
        data: The cases to predict. A `Scan` or a Dask frame is streamed, and is never whole in memory.
        path: The output file: .csv, .xlsx or .parquet.
        level: The confidence level of the range, between 0 and 1.
        average: Whether to predict the average of such cases instead of one new case.
    """
    destination = resolve_predictions_path(path, get_input_paths(path, model, data), WRITERS)
    level, cases = validate_level(level), open_cases(data)
    frames = join_chunks(cases.predict_chunks(model, level, average), model, level, average)
    write_frames(frames, destination, cases)


def build_prediction_file(model: Model, cases: Cases, suffix: str, level: float, average: bool) -> bytes:
    """Return the content that `write_predictions` writes to a file with this `suffix`.

    `model` predicts `cases` at `level`, for one new case or their `average`.
    """
    stream = io.BytesIO()
    frames = join_chunks(cases.predict_chunks(model, level, average), model, level, average)
    _write_stream(frames, stream, suffix, cases)
    return stream.getvalue()


def join_chunks(
    chunks: Iterable[PredictedChunk], model: Model, level: float, average: bool
) -> Iterator[pd.DataFrame]:
    """Yield the output rows of `chunks`, which `model` predicted with this `level` and `average`."""
    for chunk in chunks:
        predictions = add_range_columns(chunk.predictions, model, level, average)
        yield append_predictions(chunk.read_original_rows(), predictions)


def write_frames(frames: Frames, destination: Path, cases: Cases) -> None:
    """Write `frames`, the output rows of `cases`, atomically in the format of the suffix of `destination`."""
    with open_atomically(destination) as stream:
        _write_stream(frames, stream, destination.suffix.lower(), cases)


def _write_stream(frames: Frames, stream: BinaryIO, suffix: str, cases: Cases) -> None:
    try:
        WRITERS[suffix](frames, stream, cases)
    except MemoryError as error:
        raise LinregError(
            Message(
                "There is not enough memory to write the {suffix} file. Write fewer rows at a time.",
                suffix=suffix,
            )
        ) from error
    except pa.ArrowException as error:
        # The text of `error` may quote a cell.
        raise LinregError(
            Message(
                "The {suffix} file cannot be written, because a column has values that cannot be converted "
                "to one type. Convert that column to text, or choose another format.",
                suffix=suffix,
            )
        ) from error


def _write_csv(frames: Frames, stream: BinaryIO) -> None:
    stream.write(codecs.BOM_UTF8)  # without it, Excel decodes non-ASCII text incorrectly
    frames = iter(frames)
    first_frame = next(frames)
    names = convert_column(pd.Series([str(name) for name in first_frame.columns], dtype=object), False)
    stream.write(",".join(_quote_fields(_escape_formulas(names)).to_pylist()).encode() + b"\n")
    # A chunk of cases has gained columns since it was read, and should not be split for that.
    row_count = max(2 * cells.MAX_BLOCK_CELLS // max(len(names), 1), 1)
    chunks = (
        frame.iloc[start : start + row_count]
        for frame in chain([first_frame], frames)
        for start in range(0, len(frame), row_count)
    )
    stream.writelines(map_on_threads(_encode_csv_lines, chunks))


def _encode_csv_lines(frame: pd.DataFrame) -> pa.Buffer:
    fields = [_encode_csv_fields(convert_column(column, False)) for _, column in frame.items()]
    lines = pc.binary_join_element_wise(*fields, pa.scalar(",", TEXT), null_handling="replace")
    return join_texts(concatenate_texts(lines, "\n"))


def _encode_csv_fields(array: pa.Array) -> pa.Array:
    if pa.types.is_temporal(array.type):
        return _quote_fields(format_values(array))
    if not is_text(array):
        return format_values(array)
    # Some programs read a quoted number as text.
    if are_all_matches(array, _PLAIN_NUMBER):
        return array
    is_number = pc.match_substring_regex(array, f"^{_PLAIN_NUMBER}$")
    return pc.if_else(is_number, array, _quote_fields(_escape_formulas(array)))


def _quote_fields(texts: pa.Array) -> pa.Array:
    return concatenate_texts('"', pc.replace_substring(texts, '"', '""'), '"')


def _escape_formulas(texts: pa.Array) -> pa.Array:
    """Prefix an apostrophe to each of `texts` that a spreadsheet would evaluate as a formula."""
    is_formula = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(is_formula).as_py():
        return texts
    is_formula = pc.and_not(is_formula, pc.match_substring_regex(texts, _NUMBER))
    return pc.if_else(is_formula, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def _write_parquet(frames: Frames, stream: BinaryIO, text_types: TextTypes) -> None:
    frames = iter(frames)
    leading_frames = list(islice(frames, 2))
    # With several chunks an object column is text, so that every chunk has the same types.
    infer_objects = len(leading_frames) == 1

    def convert_frame(frame: pd.DataFrame) -> pa.Table:
        columns = text_types.cast_columns(frame).items()
        return pa.table(
            [convert_column(column, infer_objects) for _, column in columns], list(map(str, frame))
        )

    tables = map_on_threads(convert_frame, chain(leading_frames, frames))
    first_table = next(tables)
    schema = first_table.schema.with_metadata(_build_pandas_metadata(first_table))
    text_columns = [field.name for field in schema if field.type == TEXT]
    with ParquetWriter(stream, schema, use_dictionary=text_columns) as writer:
        for table in chain([first_table], tables):
            writer.write_table(table.cast(schema))


def _build_pandas_metadata(table: pa.Table) -> dict[bytes, bytes]:
    """Without it, pandas reads an integer column that has a null as floats, and rounds long IDs."""
    dtypes = {pa.int64(): "Int64", pa.uint64(): "UInt64"}
    nullable_columns = {
        name: pd.Series(dtype=dtypes[column.type])
        for name, column in zip(table.column_names, table.columns, strict=True)
        if column.type in dtypes and column.null_count
    }
    if not nullable_columns:
        return {}
    return dict(pa.Schema.from_pandas(pd.DataFrame(nullable_columns), preserve_index=False).metadata)


def _write_xlsx(frames: Frames, stream: BinaryIO, cases: Cases) -> None:
    check_row_count(cases.row_count or 0)
    write_xlsx(frames, stream, cases.row_count, cases.infer_text_types().cell_formats)


WRITERS: frozendict[str, Writer] = frozendict(
    {
        ".csv": lambda frames, stream, _: _write_csv(frames, stream),
        ".xlsx": _write_xlsx,
        ".parquet": lambda frames, stream, cases: _write_parquet(frames, stream, cases.infer_text_types()),
    }
)
