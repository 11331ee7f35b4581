"""The percent cells, hidden rows and empty formulas of an .xlsx sheet.

The sheet's XML is searched with regular expressions, which is much faster than parsing it again.
"""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
lazy from xml.etree import ElementTree

from linreg.io.formats.excel.markup import (
    BUILTIN_PERCENT_FORMATS,
    RowsByColumn,
    SheetMarkup,
    is_percent_format,
)

_CELL = rb"<(?:\w+:)?c\s(?=[^<>]*?\br=\"([A-Z]{1,3})(\d{1,7})\")"
_FORMULA = rb"[^<>]*>\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*>[^<]*</(?:\w+:)?f>)\s*"
_FORMULA_START = re.compile(rb"<(?:\w+:)?f[ >]")
# An empty value in a cell of type "str" is the stored result "".
_EMPTY_FORMULA = re.compile(
    _CELL
    + rb'(?![^<>]*t="str")'
    + _FORMULA
    + rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</(?:\w+:)?c>"
)
_ZERO_FORMULA = re.compile(_CELL + _FORMULA + rb"<(?:\w+:)?v>0<")
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row\s(?=[^<>]*?\bhidden="(?:1|true)")[^<>]*?\br="(\d{1,7})"')


def read_xlsx_markup(archive: zipfile.ZipFile, sheet: str) -> SheetMarkup:
    """Return the markup of `sheet` in `archive`."""
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    content = archive.read(_find_sheet_path(archive, workbook, sheet))
    percent_styles = _find_percent_styles(archive)
    style_pattern = _CELL + rb'[^<>]*?\bs="(?:' + "|".join(percent_styles).encode() + rb')"'
    is_uncalculated = any(element.get("fullCalcOnLoad") == "1" for element in workbook.iterfind("{*}calcPr"))
    return SheetMarkup(
        _group_cells(re.findall(style_pattern, content) if percent_styles else ()),
        _group_cells(_find_empty_formulas(content, is_uncalculated)),
        [int(number) - 1 for number in _HIDDEN_ROW.findall(content)] if _has_hidden_items(content) else [],
    )


def _has_hidden_items(content: bytes) -> bool:
    return b'hidden="1"' in content or b'hidden="true"' in content


def _find_sheet_path(archive: zipfile.ZipFile, workbook: ElementTree.Element, sheet: str) -> str:
    relationship_ids = {
        element.get("name"): value
        for element in workbook.iterfind("{*}sheets/{*}sheet")
        for key, value in element.attrib.items()
        if key.endswith("}id")
    }
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {element.get("Id"): element.get("Target", "") for element in relationships}
    return posixpath.join("xl", targets[relationship_ids[sheet]]).lstrip("/")


def _find_percent_styles(archive: zipfile.ZipFile) -> list[str]:
    """Return the index of each cell style that displays a number multiplied by 100."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    format_ids = {
        *map(str, BUILTIN_PERCENT_FORMATS),
        *(
            element.get("numFmtId")
            for element in styles.iterfind("{*}numFmts/{*}numFmt")
            if is_percent_format(element.get("formatCode", ""))
        ),
    }
    cell_styles = styles.iterfind("{*}cellXfs/{*}xf")
    return [str(index) for index, element in enumerate(cell_styles) if element.get("numFmtId") in format_ids]


def _find_empty_formulas(content: bytes, is_uncalculated: bool) -> list[tuple[bytes, bytes]]:
    if b"</f>" not in content and b":f>" not in content:
        return []
    # Some libraries store 0 as the result of every formula, and ask Excel to calculate them on opening.
    if is_uncalculated and len(zeros := _ZERO_FORMULA.findall(content)) == len(
        _FORMULA_START.findall(content)
    ):
        return zeros
    return _EMPTY_FORMULA.findall(content)


def _group_cells(references: Iterable[tuple[bytes, bytes]]) -> RowsByColumn:
    rows_by_letters = defaultdict(list)
    for letters, number in references:
        rows_by_letters[letters].append(int(number) - 1)
    return {
        sum(26**power * (letter - ord("A") + 1) for power, letter in enumerate(reversed(letters))) - 1: rows
        for letters, rows in rows_by_letters.items()
    }
