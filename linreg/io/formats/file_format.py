"""The interface that each file format implements."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from linreg.io.cell_source import CellSource, InputFile
from linreg.parsing.options import ReadOptions

SIGNATURE_BYTES = 16


@dataclass(frozen=True)
class OpenRequest:
    """How the caller will read a file. A format ignores the fields that do not apply to it.

    Args:
        options: The user's overrides.
        expected_names: The column names of a training table, which help to select the sheet and the header.
        is_in_memory: Whether every row will be held in memory, so that the limits on a table apply.
        expects_one_column: Whether the file should hold a single column, as a target file does.
    """

    options: ReadOptions
    expected_names: Collection[str]
    is_in_memory: bool
    expects_one_column: bool


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """How to recognise and open one kind of file.

    Args:
        has_signature: Whether a file's first `SIGNATURE_BYTES` bytes identify this format. A short file
            has fewer.
        open_source: Opens a file, or raises LinregError if it is damaged or exceeds a limit. A format that
            stores typed values sets `CellSource.iterate_original_frames`.
        is_scannable: Whether the file can be read in chunks with bounded memory. If not, the limit on file
            size always applies.
        count_cells: Returns the number of cells from a file's metadata, or an estimate, without a pass. A
            scannable format needs it, because a file's size does not bound the memory of its table.
    """

    has_signature: Callable[[bytes], bool]
    open_source: Callable[[InputFile, OpenRequest], CellSource]
    is_scannable: bool
    count_cells: Callable[[InputFile], int] | None = None
