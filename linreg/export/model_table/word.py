"""Tables as a Word document, with horizontal rules only."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime

lazy import docx
lazy from babel.core import get_global
lazy from docx.document import Document
lazy from docx.enum.section import WD_ORIENT
lazy from docx.enum.style import WD_STYLE_TYPE
lazy from docx.enum.text import WD_ALIGN_PARAGRAPH
lazy from docx.oxml import parse_xml
lazy from docx.oxml.ns import nsdecls, qn
lazy from docx.shared import Cm, Emu, Pt, RGBColor
lazy from docx.table import _Row

from linreg.core.languages import ENGLISH, get_language
from linreg.export.model_table.text import render_line
from linreg.presentation.tables.document import DocumentTable, Row
from linreg.storage.output_kinds import mark_model_table

_MAX_PORTRAIT_COLUMNS = 6
_MAX_UNBROKEN_ROWS = 30
_MARGIN_CENTIMETRES = 2
_LABEL_WIDTH_RATIO = 2  # the width of the first column, in widths of another column
_LABEL_STYLE, _VALUE_STYLE, _NOTE_STYLE = "Table Label", "Table Value", "Table Note"


def serialize_word(tables: Sequence[DocumentTable]) -> bytes:
    """Return a .docx file with `tables`."""
    document, stream = docx.Document(), io.BytesIO()
    properties = document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    _define_styles(document)
    _set_east_asian_language(document)
    section = document.sections[0]
    section.left_margin = section.right_margin = Cm(_MARGIN_CENTIMETRES)
    if max(len(table.headings) for table in tables) > _MAX_PORTRAIT_COLUMNS:
        section.orientation = WD_ORIENT.LANDSCAPE
        section.page_width, section.page_height = section.page_height, section.page_width
    for table in tables:
        _add_table(document, table)
    document.save(stream)
    return mark_model_table(stream)


def _define_styles(document: Document) -> None:
    for name, font_size in ((_LABEL_STYLE, 10), (_VALUE_STYLE, 10), (_NOTE_STYLE, 9)):
        style = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = document.styles["Normal"], Pt(font_size)
        style.paragraph_format.line_spacing = 1
        style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(1)
    document.styles[_VALUE_STYLE].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    caption = document.styles["Caption"]
    caption.font.size, caption.font.color.rgb = Pt(11), RGBColor(0, 0, 0)
    caption.paragraph_format.space_before, caption.paragraph_format.keep_with_next = Pt(18), True


def _set_east_asian_language(document: Document) -> None:
    """Word picks the theme's East Asian font by this language, and python-docx's template says Japanese."""
    language = get_language()
    if language is ENGLISH:
        return
    locale = get_global("likely_subtags").get(language.locale, language.locale).split("_")
    tag = f"{locale[0]}-{locale[-1]}"  # Word needs a region, as in zh-CN
    elements = [
        *document.settings.element.xpath("w:themeFontLang"),
        *document.styles.element.xpath(".//w:lang"),
    ]
    for element in elements:
        element.set(qn("w:eastAsia"), tag)


def _add_table(document: Document, table: DocumentTable) -> None:
    document.add_paragraph(render_line(table.title), "Caption")
    grid = document.add_table(0, len(table.headings))
    grid.autofit = False
    total_width = sum(column.width or 0 for column in grid.columns)
    unit_width = total_width // (len(table.headings) - 1 + _LABEL_WIDTH_RATIO)
    for index, column in enumerate(grid.columns):
        column.width = Emu(unit_width if index else _LABEL_WIDTH_RATIO * unit_width)
    # A style that is given by name is looked up again for every cell.
    style_ids = [document.styles[name].style_id for name in (_LABEL_STYLE, _VALUE_STYLE)]
    heading_row = grid.add_row()
    heading_row._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    _fill_row(heading_row, table.headings, style_ids, ["top", "bottom"], keep_with_next=True)
    for rows in table.row_groups:
        for row, next_row in zip(rows, [*rows[1:], None], strict=True):
            is_continued = table.row_count <= _MAX_UNBROKEN_ROWS or (next_row is not None and not next_row[0])
            _fill_row(grid.add_row(), row, style_ids, [] if next_row else ["bottom"], is_continued)
    for note in table.notes:
        document.add_paragraph(render_line(note), _NOTE_STYLE)


def _fill_row(
    row: _Row, values: Row, style_ids: Sequence[str], border_sides: Sequence[str], keep_with_next: bool
) -> None:
    """python-docx has no interface to a cell's borders, so they are added as XML."""
    borders = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in border_sides)
    for index, (cell, value) in enumerate(zip(row.cells, values, strict=True)):
        paragraph = cell.paragraphs[0]
        paragraph._p.style = style_ids[index > 0]
        paragraph.add_run(render_line(value))
        if keep_with_next:
            paragraph.paragraph_format.keep_with_next = True
        if borders:
            cell._tc.get_or_add_tcPr().append(
                parse_xml(f"<w:tcBorders {nsdecls('w')}>{borders}</w:tcBorders>")
            )
