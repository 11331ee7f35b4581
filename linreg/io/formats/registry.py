"""Every file format. A file is recognised by its first bytes, because its suffix is often wrong.

To add a format, write a module that defines a `FileFormat`, and add it to `FILE_FORMATS`.
"""

from collections.abc import Collection

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.io.cell_source import CellSource, InputFile
from linreg.io.formats import parquet, spss, stata
from linreg.io.formats.csv.detection import DELIMITED_TEXT
from linreg.io.formats.excel.source import WORKBOOK
from linreg.io.formats.file_format import SIGNATURE_BYTES, FileFormat, OpenRequest
from linreg.parsing.options import ReadOptions
lazy from linreg.io.formats.transposed import open_transposed_source

# A file that matches none of these is read as delimited text.
FILE_FORMATS: frozendict[str, FileFormat] = frozendict(
    workbook=WORKBOOK,
    parquet=parquet.PARQUET,
    spss=spss.SPSS,
    stata=stata.STATA,
)

_ARCHIVE_SIGNATURES = (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")


def detect_file_format(file: InputFile) -> FileFormat:
    """Return the first registered format whose signature `file` has, or else delimited text."""
    prefix = file.read(SIGNATURE_BYTES)
    matches = (file_format for file_format in FILE_FORMATS.values() if file_format.has_signature(prefix))
    return next(matches, DELIMITED_TEXT)


def is_scannable(file: InputFile) -> bool:
    """Return whether the format of `file` can be read in chunks."""
    return detect_file_format(file).is_scannable


def open_cell_source(
    file: InputFile,
    options: ReadOptions,
    expected_names: Collection[str],
    *,
    is_in_memory: bool,
    expects_one_column: bool,
) -> CellSource:
    """Open a file in the format that its first bytes identify.

    Args:
        file: The file to open.
        options: The user's overrides.
        expected_names: The column names of a training table, if there is one.
        is_in_memory: Whether every row will be held in memory.
        expects_one_column: Whether the file should hold a single column.
    """
    file_format = detect_file_format(file)
    if is_in_memory or options.transpose or not file_format.is_scannable:
        advice = Message("lr.scan reads CSV and Parquet of any size.")
        limits.FILE_BYTES.enforce(file.size, "" if limits.is_shared_mode() else advice)
    prefix = file.read(SIGNATURE_BYTES)
    if not prefix:
        raise LinregError(Message("{file} is empty: it holds no rows.", file=file.name))
    if file_format is DELIMITED_TEXT and prefix.startswith(_ARCHIVE_SIGNATURES):
        raise LinregError(
            Message("{file} is compressed. Unpack it, and open the table inside.", file=file.name)
        )
    request = OpenRequest(options, expected_names, is_in_memory, expects_one_column)
    if options.transpose:
        return open_transposed_source(file, file_format, request)
    return file_format.open_source(file, request)
