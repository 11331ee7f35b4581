"""Identify an existing file as a linreg output by its content. Only the start of a file is read."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

lazy from pyarrow.parquet import read_schema

from linreg.core import limits
from linreg.core.languages import find_language, list_language_names, use_language
from linreg.core.messages import ContextMessage


class OutputKind(Enum):
    """The kinds of file that linreg writes."""

    MODEL = auto()
    HTML_REPORT = auto()
    LIVE_WORKBOOK = auto()
    PREDICTIONS = auto()
    MODEL_TABLE = auto()


# The live workbook's sheets, in order. Only a one-input straight line has "solve".
LIVE_WORKBOOK_SHEETS = frozendict(
    predict=ContextMessage("sheet", "Predict"),
    solve=ContextMessage("sheet", "Solve"),
    model=ContextMessage("sheet", "Model"),
    working=ContextMessage("sheet", "Working"),
    numbers=ContextMessage("sheet", "Numbers"),
)
MODEL_TABLE_MARKER = "linreg model table"

_PREDICTION_HEADINGS = (("prediction", "estimate"), ("low",), ("high",), ("note",))
_MODEL_SIGNATURE = re.compile(r'\s*\{\s*"format"\s*:\s*"linreg model"')
# Reports written by version 0.1.0 have no generator tag.
_REPORT_SIGNATURE = re.compile(
    r'\s*<!doctype html>\s*<html lang="[\w-]+">\s*<head>\s*(<meta [^>]*>\s*)*'
    r'(<meta name="generator" content="linreg">'
    r"|<title>Predicting [^<]*</title>\s*<style>@page \{ size: A4; margin: 16mm; @bottom-right)"
)
_MODEL_TABLE_SIGNATURE = re.compile(
    rf"% {MODEL_TABLE_MARKER}\r?\n"
    rf'|<!doctype html>[^!]{{,100}}<meta name="generator" content="{MODEL_TABLE_MARKER}">'
)
_PARSE_ERRORS = (
    ValueError, LookupError, EOFError, RuntimeError, csv.Error, zlib.error, zipfile.BadZipFile,
    ElementTree.ParseError,
)  # fmt: skip


def detect_output_kind(path: Path) -> OutputKind | None:
    """Return the kind of output in the file at `path`. Return None for a project or any other file."""
    with path.open("rb") as stream:
        prefix = stream.read(limits.LINE_BYTES.value)
    try:
        if prefix.startswith(b"PK\x03\x04"):
            return _detect_archive_kind(path)
        if prefix.startswith(b"PAR1"):
            return _detect_table_kind(read_schema(path).names)
        text = prefix.decode("utf-8-sig", errors="replace")
        if _MODEL_SIGNATURE.match(text):
            return OutputKind.MODEL
        if _REPORT_SIGNATURE.match(text):
            return OutputKind.HTML_REPORT
        if _MODEL_TABLE_SIGNATURE.match(text):
            return OutputKind.MODEL_TABLE
        return _detect_table_kind(next(csv.reader(io.StringIO(text, newline="")), []))
    except _PARSE_ERRORS:
        return None


def mark_model_table(stream: io.BytesIO) -> bytes:
    """Return the Word or Excel file in `stream`, marked as a table of models.

    The mark is the archive's comment. Editors drop it on saving, so an edited file is never replaced.
    """
    with zipfile.ZipFile(stream, "a") as archive:
        archive.comment = MODEL_TABLE_MARKER.encode()
    return stream.getvalue()


def _detect_table_kind(headings: Iterable[str]) -> OutputKind | None:
    remaining = (re.sub(r" \(\d+\)$", "", heading) for heading in headings)
    # `any` consumes the generator, so this tests the order too.
    has_headings = all(any(heading in names for heading in remaining) for names in _PREDICTION_HEADINGS)
    return OutputKind.PREDICTIONS if has_headings else None


def _detect_archive_kind(path: Path) -> OutputKind | None:
    """A workbook to which the user has added a sheet is not an output."""
    with zipfile.ZipFile(path) as archive:
        if archive.comment == MODEL_TABLE_MARKER.encode():
            return OutputKind.MODEL_TABLE
        sheet_names = tuple(
            item.get("name", "") for item in _iterate_elements(archive, "xl/workbook.xml", "sheet")
        )
        if len(sheet_names) == 1:
            return _detect_table_kind(_read_first_row(archive))
        return OutputKind.LIVE_WORKBOOK if sheet_names in _iterate_live_sheet_names() else None


def _iterate_live_sheet_names() -> Iterator[tuple[str, ...]]:
    """Yield the sheet names of a live workbook in each language, with and without the optional sheet."""
    for tag in list_language_names():
        with use_language(find_language(tag)):
            names = {key: str(name) for key, name in LIVE_WORKBOOK_SHEETS.items()}
        yield tuple(names.values())
        yield tuple(name for key, name in names.items() if key != "solve")


def _read_first_row(archive: zipfile.ZipFile) -> list[str]:
    """calamine would load the whole sheet, which may have a million rows."""
    row = next(_iterate_elements(archive, "xl/worksheets/sheet1.xml", "row"), ())
    cells = [("".join(cell.itertext()), cell.get("t") == "s") for cell in row]
    string_count = max((int(text) + 1 for text, is_shared in cells if is_shared), default=0)
    shared_items = islice(_iterate_elements(archive, "xl/sharedStrings.xml", "si"), string_count)
    shared_strings = ["".join(item.itertext()) for item in shared_items]
    return [shared_strings[int(text)] if is_shared else text for text, is_shared in cells]


def _iterate_elements(archive: zipfile.ZipFile, member: str, tag: str) -> Iterator[ElementTree.Element]:
    with archive.open(member) as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag.rpartition("}")[2] == tag:
                yield element
