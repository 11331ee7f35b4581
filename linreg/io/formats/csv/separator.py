"""Splits lines into cells, and infers the separator. `csv.Sniffer` fails on files that this reads."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from linreg.parsing.overrides.values import ALIGNED_SEPARATOR, NO_SEPARATOR, WHITESPACE_SEPARATOR
from linreg.parsing.tokens import classify_cell
lazy from linreg.parsing.notations.shapes import classify_notation

# In order of preference: a comma or a space is the likeliest to be part of a value.
_CANDIDATES = ("\t", ";", "|", ",", WHITESPACE_SEPARATOR)
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_ALIGNMENT_WHITESPACE = re.compile(r"[ \t]{2,}|\t")
_MAX_SCORED_COLUMNS = 30


def get_delimiter(separator: str) -> str:
    """Return the character that implements `separator`: a control character if the file has none."""
    return "\x1f" if separator in (NO_SEPARATOR, ALIGNED_SEPARATOR) else separator


def split_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Yield the rows of `lines`, split at `separator`. A quoted cell can span several lines."""
    delimiter = get_delimiter(separator)
    if separator == WHITESPACE_SEPARATOR:
        lines = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    if separator == ALIGNED_SEPARATOR:
        lines = (_ALIGNMENT_WHITESPACE.sub(delimiter, line.strip(" \t\r\n")) + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def parse_declared_separator(line: str) -> str | None:
    """Return the character that a first `line` such as `sep=;` declares, if any."""
    match = _DECLARATION.fullmatch(line)
    return match[1] if match and match[1].isascii() and match[1] not in '"\r\0' else None


def detect_separator(lines: list[str], expects_one_column: bool, reads_notations: bool) -> str:
    """Return the likeliest separator of `lines`.

    With `expects_one_column`, `1,5` is a single number. With `reads_notations`, `1 mars 2024`, `1h 30m` and
    `16 (p)` are values.
    """
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if _is_one_column(lines, expects_one_column, reads_notations):
        return NO_SEPARATOR
    best_separator, best_score = NO_SEPARATOR, 0.0
    for candidate in _CANDIDATES:
        if (score := _score_separator(lines, candidate, reads_notations)) > best_score + 0.05:
            best_separator, best_score = candidate, score
    # Cells that contain spaces give rows of unequal width, unless only runs of spaces separate them.
    if (
        best_separator in (WHITESPACE_SEPARATOR, NO_SEPARATOR)
        and _score_separator(lines, ALIGNED_SEPARATOR, reads_notations) > best_score
    ):
        return ALIGNED_SEPARATOR
    return best_separator


def _is_value(text: str) -> bool:
    token = classify_cell(text)
    return token.is_value or token.is_missing_marker


def _is_one_column(lines: list[str], expects_one_column: bool, reads_notations: bool) -> bool:
    def has_notation(line: str) -> bool:
        # `10:10:00,60` is likelier to be two cells than a time with a decimal comma.
        return reads_notations and "," not in line and bool(classify_notation(line.strip('"')))

    lines = [line.strip() for line in lines]
    if not lines or any("\t" in line for line in lines):
        return False
    first_line, *other_lines = lines
    if not all(_is_value(line.strip('"')) or has_notation(line) for line in other_lines):
        return False
    if expects_one_column and _is_value(first_line):
        return True
    # The first line decides: `price` over `1,5` is one column, and `x,y` over `1,5` is two.
    separators = [
        character
        for character in ",;| "
        if character in first_line and (not other_lines or any(character in line for line in other_lines))
    ]
    if not separators:
        return True
    # `race time` over `1h 30m` could name two columns, but not if some line has another number of words.
    spaced_lines = [line for line in other_lines if " " in line]
    if separators == [" "] and spaced_lines and all(map(has_notation, spaced_lines)):
        return expects_one_column or len({len(line.split()) for line in lines}) > 1
    unsplit_count = sum(not any(character in line for character in separators) for line in lines)
    return _is_value(first_line) and 2 * unsplit_count >= len(lines)


def _score_separator(lines: list[str], separator: str, reads_notations: bool) -> float:
    """Sum the fraction of rows of modal width, the fraction of digits in values, and a bonus for a header."""
    if separator not in (WHITESPACE_SEPARATOR, ALIGNED_SEPARATOR) and not any(
        separator in line for line in lines
    ):
        return 0.0
    try:
        rows = list(split_rows(lines, separator))
    except csv.Error:
        return 0.0
    width_counts = Counter(len(row) for row in rows if len(row) > 1)
    if not width_counts:
        return 0.0
    width = max(reversed(width_counts), key=width_counts.__getitem__)
    if sum(len(row) == 1 and _is_value(row[0]) for row in rows) > width_counts.total():
        return 0.0
    digit_count = value_digit_count = 0
    for row in [row for row in rows if len(row) == width][-10:]:
        for cell in row[:_MAX_SCORED_COLUMNS]:
            count = len(re.findall(r"\d", cell))
            digit_count += count
            # Durations do not count, or the space in `1:30 PM` would score as a separator.
            if count and (
                _is_value(cell) or (reads_notations and classify_notation(cell) in ("date", "marks"))
            ):
                value_digit_count += count
    if not value_digit_count and (
        separator in (WHITESPACE_SEPARATOR, ALIGNED_SEPARATOR) or 2 * width_counts.total() <= len(rows)
    ):
        return 0.0
    has_header = value_digit_count > 0 and any(
        len(row) == width and not any(map(_is_value, row[:_MAX_SCORED_COLUMNS])) for row in rows[:10]
    )
    return width_counts[width] / len(rows) + value_digit_count / max(digit_count, 1) + 0.6 * has_header
