"""Code shared by the formats that store named, typed columns, such as Parquet and Stata."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.io.cell_source import BlockRequest, CellSource, InputFile, Layout
from linreg.io.layout.header import HEAD_ROW_COUNT, HeaderLayout
from linreg.io.notes.note import Note
from linreg.parsing.cells import CellBlock, build_block


def build_damaged_file_error(file: InputFile, format_name: str) -> LinregError:
    """Return the error for a `file` that is not valid in the format called `format_name`."""
    return LinregError(
        Message(
            "{file} is a damaged {format_name} file. Save it again, or as CSV.",
            file=file.name,
            format_name=format_name,
        )
    )


@contextmanager
def translate_read_errors(file: InputFile, format_name: str) -> Iterator[None]:
    """Report any exception in the `with` block as damage to `file`, in the format called `format_name`.

    The parsing libraries raise exceptions of almost every type on a damaged file.
    """
    try:
        yield
    except LinregError:
        raise
    except Exception as error:
        raise build_damaged_file_error(file, format_name) from error


def build_record_source(
    column_names: Sequence[str],
    iterate_blocks: Callable[[BlockRequest], Iterator[CellBlock]],
    iterate_original_frames: Callable[[], Iterator[pd.DataFrame]],
    *,
    category_indices: Iterable[int] = (),
    notes: Iterable[Note] = (),
) -> CellSource:
    """Return the source of a file that holds only records: no titles, blank lines or footnotes.

    Args:
        column_names: The name of each column, in order.
        iterate_blocks: Starts a pass over the cells. Rows are numbered from 1.
        iterate_original_frames: Starts a pass over the same rows in their stored types. Each frame is
            indexed by row number, and its columns are named by index.
        category_indices: The columns that the file declares to be categories.
        notes: Lines for the receipt.
    """
    if not column_names:
        raise LinregError(Message("The file is empty: it holds no columns of numbers, dates or text."))
    first_block = next(iterate_blocks(BlockRequest()), None) or build_block([], 1, len(column_names))
    return CellSource(
        Layout(),
        HeaderLayout(0, 0, 1, (), tuple(column_names)),
        len(column_names),
        first_block.filter_rows(first_block.row_numbers <= HEAD_ROW_COUNT),
        iterate_blocks,
        tuple(notes),
        has_only_records=True,
        category_indices=frozenset(category_indices),
        iterate_original_frames=iterate_original_frames,
    )
