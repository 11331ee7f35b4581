"""What a table retains of its file, so that the original cells can be read again for output."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from linreg.core.arrays import IntArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.io.cell_source import InputFile
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.options import ReadOptions

# A file up to this size is retained as bytes, so its table stays writable if the file changes.
MAX_RETAINED_BYTES = 2 << 20

# A file's size in bytes and its modification time in nanoseconds.
type FileSignature = tuple[int, int]


@dataclass(frozen=True)
class FileSnapshot:
    """A file's bytes, or its path with the size and modification time that it had when it was read."""

    file: InputFile
    signature: FileSignature | None = None

    @classmethod
    def from_file(cls, file: InputFile) -> FileSnapshot:
        """Retain the bytes of `file`, or only its signature if it is on disk and large."""
        if isinstance(file.content, Path) and file.size > MAX_RETAINED_BYTES:
            return cls(file, get_file_signature(file.content))
        return cls(replace(file, content=file.read()))

    def get_file(self) -> InputFile:
        """Return the file, or raise LinregError if it no longer matches the signature."""
        content = self.file.content
        if isinstance(content, Path) and (
            not content.exists() or get_file_signature(content) != self.signature
        ):
            raise LinregError(
                Message(
                    "{file} was changed or removed after it was read, so its cells cannot be copied. "
                    "Read it again.",
                    file=self.file.name,
                )
            )
        return self.file


@dataclass(frozen=True, eq=False)
class Origin:
    """The arguments that reopen one file, and the table's columns and rows that came from it."""

    snapshot: FileSnapshot
    options: ReadOptions
    expected_names: tuple[str, ...]
    expects_one_column: bool
    names: Mapping[int, str]  # by column index in the file
    formats: Mapping[int, ColumnFormat]  # includes the columns that `like=` leaves unparsed
    row_numbers: IntArray
    # A copy-on-write view of the table's frame: it takes no memory, and reveals a caller's later edits.
    frame: pd.DataFrame


def get_file_signature(path: Path) -> FileSignature:
    """Return the size and modification time of the file at `path`."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns
