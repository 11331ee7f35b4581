"""Loads a workbook within the limits, by running worker.py in a subprocess."""

import subprocess
import zipfile
from dataclasses import dataclass
from typing import Any

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.io.cell_source import InputFile
from linreg.io.formats.excel.markup import CellRange
from linreg.io.formats.grid import Grid
from linreg.io.formats.isolation import run_worker
from linreg.io.notes.note import format_quoted

_SIZE_ADVICE = Message(
    "Delete any stray cells far from the table, name the sheet to read, or save it as CSV."
)


@dataclass(frozen=True)
class Workbook:
    """The names of all worksheets, and the contents of those that were requested."""

    sheet_names: tuple[str, ...]
    hidden_sheets: set[str]
    rows_by_sheet: dict[str, Grid]
    merged_ranges: dict[str, list[CellRange]]


def load_workbook(file: InputFile, sheet: str | int | None) -> Workbook:
    """Load one `sheet` of `file`, given by name or by number from 1, or all of them if it is None."""
    _check_unpacked_size(file)
    response = _read_sheets(file, sheet)
    if "oversized_sheet" in response:
        location = Message("That is the sheet {sheet}.", sheet=format_quoted(response["oversized_sheet"]))
        advice = join_sentences([location, _SIZE_ADVICE])
        limits.SHEET_CELLS.enforce(response.get("cell_count", 0), advice)
        limits.FILE_COLUMNS.enforce(response.get("column_count", 0), advice)
        limits.UNPACKED_BYTES.enforce(response.get("character_count", 0), advice)
    return Workbook(
        response["sheet_names"],
        response["hidden_sheets"],
        response["rows_by_sheet"],
        response["merged_ranges"],
    )


def _build_damaged_workbook_error(file: InputFile) -> LinregError:
    return LinregError(
        Message(
            "{file} cannot be opened as a workbook: it is damaged, protected by a password, "
            "or another kind of file, such as a zip archive. Save the table again as .xlsx or CSV.",
            file=file.name,
        )
    )


def _check_unpacked_size(file: InputFile) -> None:
    if file.read(2) != b"PK":
        return
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
        raise _build_damaged_workbook_error(file) from error
    limits.UNPACKED_BYTES.enforce(unpacked_bytes, Message("Save the sheet as CSV."))


def _read_sheets(file: InputFile, sheet: str | int | None) -> dict[str, Any]:
    memory_limit, time_limit = limits.WORKBOOK_MEMORY, limits.WORKBOOK_SECONDS
    try:
        return run_worker(
            "read_workbook",
            file,
            memory_limit.value,
            requested_sheet=sheet,
            max_cells=limits.SHEET_CELLS.value,
            max_columns=limits.FILE_COLUMNS.value,
            max_characters=limits.UNPACKED_BYTES.value,
        )
    except subprocess.TimeoutExpired:
        message = Message(
            "{limit}: past the limit of {maximum}.", limit=time_limit.description, maximum=time_limit.value
        )
        raise LinregError(join_sentences([message, _SIZE_ADVICE])) from None
    except MemoryError:
        message = Message(
            "{file} is too large to open. {memory_limit} has a limit of {max_memory}, "
            "and {cell_limit} a limit of {max_cells:,}.",
            file=file.name,
            memory_limit=memory_limit.description,
            max_memory=memory_limit.format_amount(memory_limit.value),
            cell_limit=limits.SHEET_CELLS.description,
            max_cells=limits.SHEET_CELLS.value,
        )
        raise LinregError(join_sentences([message, _SIZE_ADVICE])) from None
    except subprocess.CalledProcessError as error:
        raise _build_damaged_workbook_error(file) from error
