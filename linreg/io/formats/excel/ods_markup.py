"""The percent cells, hidden rows and merged cells of an OpenDocument sheet."""

import zipfile
from dataclasses import dataclass, field
lazy from xml.parsers import expat

from linreg.io.formats.excel.markup import SheetMarkup

_MARKUP_ATTRIBUTES = (b'value-type="percentage"', b"table:visibility=", b"table:number-rows-spanned=")


def read_ods_markup(archive: zipfile.ZipFile, sheet: str, row_count: int, column_count: int) -> SheetMarkup:
    """Return the markup of the first `row_count` rows and `column_count` columns of `sheet` in `archive`."""
    content, collector = archive.read("content.xml"), _MarkupCollector(sheet, row_count, column_count)
    if any(attribute in content for attribute in _MARKUP_ATTRIBUTES):
        parser = expat.ParserCreate()
        parser.StartElementHandler = collector.add_element
        parser.Parse(content, True)
    return collector.markup


@dataclass
class _MarkupCollector:
    """One element can repeat millions of times, so its indices are clipped to the size of the sheet."""

    sheet: str
    row_count: int
    column_count: int
    markup: SheetMarkup = field(default_factory=SheetMarkup)
    is_in_sheet: bool = False
    rows: range = range(0)  # the indices of the current row element
    columns: range = range(0)  # the indices of the current cell element

    def add_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.is_in_sheet = attributes.get("table:name") == self.sheet
        elif self.is_in_sheet and tag == "table:table-row":
            self.rows = _advance_range(
                self.rows, attributes.get("table:number-rows-repeated"), self.row_count
            )
            self.columns = range(0)
            if attributes.get("table:visibility", "visible") != "visible":
                self.markup.hidden_rows.extend(self.rows)
        elif self.is_in_sheet and tag in ("table:table-cell", "table:covered-table-cell"):
            repeat_count = attributes.get("table:number-columns-repeated")
            self.columns = _advance_range(self.columns, repeat_count, self.column_count)
            if attributes.get("office:value-type") == "percentage":
                for column in self.columns:
                    self.markup.percent_cells.setdefault(column, []).extend(self.rows)
            if (height := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                top, left = self.rows.start, self.columns.start
                width = int(attributes.get("table:number-columns-spanned", 1))
                self.markup.merged_ranges.append(((top, left), (top + height - 1, left + width - 1)))


def _advance_range(previous: range, repeat_count: str | None, limit: int) -> range:
    return range(previous.stop, min(previous.stop + max(int(repeat_count or 1), 0), limit))
