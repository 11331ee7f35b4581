"""Opens delimited text, inferring its encoding, separator and header from the first lines."""

import csv
import io
import re
from collections import Counter, deque
from dataclasses import replace
from itertools import compress

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.io.cell_source import CellSource, InputFile, Layout
from linreg.io.formats.csv.body_reader import BodyReader
from linreg.io.formats.csv.encoding import UndecodableError, detect_encoding, iterate_utf8_chunks
from linreg.io.formats.csv.errors import (
    CONVERSION_ADVICE,
    build_decoding_error,
    build_open_quote_error,
    build_unknown_format_error,
)
from linreg.io.formats.csv.parser import find_malformed_rows
from linreg.io.formats.csv.separator import detect_separator, parse_declared_separator, split_rows
from linreg.io.formats.file_format import FileFormat, OpenRequest
from linreg.io.layout.header import HEAD_ROW_COUNT, HeaderLayout, find_header_layout
from linreg.parsing.cells import build_block
from linreg.parsing.overrides.values import ALIGNED_SEPARATOR, WHITESPACE_SEPARATOR
from linreg.parsing.tokens import classify_cell, is_ruled_line

_MAX_HEAD_CHARACTERS = 1 << 20
_MAX_BLANK_LINES = 2_000
_CELL_SAMPLE_BYTES = 1 << 18
_MARKUP = re.compile(r'\s*(?:<[?!]|<(?:html|table|div|meta)\b|%PDF|\{\\rtf|\{\s*"|\[\s*[{\[])', re.IGNORECASE)
_ALIGNMENT = re.compile(r"\s{2,}|\t")
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0e-\x19]")


def _open_source(file: InputFile, request: OpenRequest) -> CellSource:
    options = request.options
    encoding = options.encoding or detect_encoding(file)
    lines = _read_head_lines(file, encoding, HEAD_ROW_COUNT + (options.header or 0))
    _reject_non_tabular_text(file, "".join(lines[:HEAD_ROW_COUNT])[:2000])
    declared_separator = parse_declared_separator(lines[0]) if lines else None
    if declared_separator:
        lines[0] = "\n"
    separator = (
        options.separator
        or declared_separator
        or detect_separator(
            lines[max((options.header or 0) - 1, 0) :] or lines,
            request.expects_one_column,
            options.is_enabled("date_names") or options.is_enabled("number_marks"),
        )
    )
    rows, line_offsets = _split_head_rows(lines, separator)
    if separator == WHITESPACE_SEPARATOR and options.is_enabled("header_rows") and not options.header:
        _join_prose_rows(rows, [lines[offset] for offset in line_offsets[:-1]])
    header_layout = find_header_layout(rows, options, request.expected_names)
    first_row_number = header_layout.first_data_row
    body = rows[first_row_number - 1 :]
    modal_widths = Counter(len(row) for row in body if any(row)).most_common(1)
    width = modal_widths[0][0] if modal_widths else len(header_layout.labels)
    if header_layout.header_row:
        header_line = lines[line_offsets[header_layout.header_row - 1]]
        header_layout = _repair_header(header_layout, header_line, body, width, separator)
        width = len(header_layout.labels)
    limits.FILE_COLUMNS.enforce(width)
    body = body[: 2 * HEAD_ROW_COUNT]
    head = replace(
        build_block(body, first_row_number, width),
        malformed_rows=find_malformed_rows(body, first_row_number, separator, width),
    )
    layout = Layout(None, (), encoding, separator, header_layout.header_row, header_layout.units_row)
    header_line_count = line_offsets[first_row_number - 1]
    is_padded = any(line.startswith(" ") or f"{separator} " in line for line in lines[header_line_count:])
    reader = BodyReader(file, encoding, separator, width, header_line_count, first_row_number, is_padded)
    return CellSource(layout, header_layout, width, head, reader.iterate_blocks)


def _estimate_cell_count(file: InputFile) -> int:
    """Extrapolate from the first lines, in which the most frequent punctuation is taken as the separator."""
    sample = file.read(_CELL_SAMPLE_BYTES)
    body = sample.partition(b"\n")[2] or sample
    cell_count = max(map(body.count, b",;\t| ")) + len(body.splitlines())
    return cell_count * file.size // max(len(sample), 1)


# Text has no signature. The registry tries this format last.
DELIMITED_TEXT = FileFormat(
    has_signature=lambda _: True,
    open_source=_open_source,
    is_scannable=True,
    count_cells=_estimate_cell_count,
)


def _read_head_lines(file: InputFile, encoding: str, row_count: int) -> list[str]:
    """Return enough lines to hold `row_count` non-blank rows, or fewer if the lines are very long."""
    lines: list[str] = []
    non_blank_count = character_count = 0
    min_row_count = row_count - HEAD_ROW_COUNT + 10
    try:
        for data, _ in iterate_utf8_chunks(file, encoding, 1 << 16):
            for line in io.StringIO(data.decode(), newline=None):
                lines.append(line)
                non_blank_count += bool(line.strip(" \t\n,;"))
                character_count += len(line)
                if (
                    non_blank_count >= row_count
                    or (character_count > _MAX_HEAD_CHARACTERS and non_blank_count > min_row_count)
                    or len(lines) - non_blank_count > _MAX_BLANK_LINES
                ):
                    return lines
            limits.LINE_BYTES.enforce(
                character_count, Message("The first lines of the file are too long, taken together.")
            )
    except UndecodableError:
        raise build_decoding_error(file, len(lines) + 1) from None
    return lines


def _reject_non_tabular_text(file: InputFile, prefix: str) -> None:
    if _MARKUP.match(prefix):
        message = Message("{file} is a web page, a document, XML or JSON, and not a table.", file=file.name)
        raise LinregError(join_sentences([message, CONVERSION_ADVICE]))
    if 20 * len(_CONTROL_CHARACTER.findall(prefix)) > len(prefix):
        raise build_unknown_format_error(file)


def _split_head_rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the rows, and the number of lines before each row and before the end."""
    rows: list[list[str]] = []
    line_offsets, remaining_lines = [0], deque(lines)
    try:
        for row in split_rows((remaining_lines.popleft() for _ in lines), separator):
            if len(row) > limits.FILE_COLUMNS.value + 1:
                limits.FILE_COLUMNS.enforce(len(row))
            rows.append(row)
            line_offsets.append(len(lines) - len(remaining_lines))
    except csv.Error:
        raise build_open_quote_error(line_offsets[-1] + 1) from None
    if rows and rows[-1] and rows[-1][-1].endswith("\n") and not any(map(any, rows[:-1])):
        raise build_open_quote_error(line_offsets[-2] + 1)
    return rows, line_offsets


def _join_prose_rows(rows: list[list[str]], lines: list[str]) -> None:
    """Make each of `rows` that is a sentence above space-separated data one cell, so that it is a title."""
    is_data = [2 * sum(classify_cell(cell).is_value for cell in row) >= len(row) > 1 for row in rows]
    if not any(is_data):
        return
    [(width, _)] = Counter(len(row) for row in compress(rows, is_data)).most_common(1)
    data_start = next(index for index, row in enumerate(rows) if is_data[index] and len(row) == width)
    indices = [
        index for index in range(data_start) if not is_ruled_line(lines[index].strip()) and any(rows[index])
    ]
    is_aligned = {index: len(_ALIGNMENT.split(lines[index].strip())) == width for index in indices}
    for index in indices:
        # The last may be the header, with a name of two words or none over the row names.
        tolerance = 2 if index == indices[-1] else 0
        is_above_header = any(is_aligned[later] for later in indices if later > index)
        is_prose = not is_aligned[index] and (abs(len(rows[index]) - width) > tolerance or is_above_header)
        if is_prose and not (tolerance and lines[index].startswith("#")):
            rows[index] = [lines[index].strip()]


def _repair_header(
    header_layout: HeaderLayout, header_line: str, body: list[list[str]], width: int, separator: str
) -> HeaderLayout:
    """Correct a header that has a comment prefix, or a different number of cells from the rows."""
    labels, rows = list(header_layout.labels), [row for row in body if any(row)]
    # NumPy and loggers write their header as a comment, but `# rooms` is a valid column name.
    is_generated = header_layout.title_rows or any(re.search(r"\de[-+]\d", row[0]) for row in rows[:1])
    if labels[0] == "#" and len(labels) == width + 1:
        labels = labels[1:]
    elif labels[0].startswith("# ") and (is_generated or separator == ALIGNED_SEPARATOR):
        labels[0] = labels[0][2:]
    if separator == WHITESPACE_SEPARATOR and len(labels) > width:
        aligned_labels = _ALIGNMENT.split(header_line.strip())
        if len(aligned_labels) == width:
            labels = aligned_labels
    if (
        len(labels) == width - 1
        and all(len(row) == width for row in rows)
        and any(row[-1] for row in rows)
        and _is_row_name_column([row[0] for row in rows], header_line, separator)
    ):
        labels = ["", *labels]
    labels += [""] * (min(max(map(len, header_layout.group_labels), default=0), width) - len(labels))
    return replace(header_layout, labels=tuple(labels))


def _is_row_name_column(cells: list[str], header_line: str, separator: str) -> bool:
    """R writes no label over its row names. With commas, an unquoted `1,5` also adds a cell to each row."""
    if cells == [str(number) for number in range(1, len(cells) + 1)]:
        return separator != "," or '"' in header_line
    is_plausible_name = header_line.startswith('"') or not cells[0][-1:].isdigit()
    return separator != "," and len(set(cells)) == len(cells) and is_plausible_name
