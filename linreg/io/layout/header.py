"""Detection of the rows above the data: titles, the header and a units row."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.names import normalise_name, normalise_whitespace
from linreg.io.layout.head_rows import BodyProfile, HeadRow, has_only_years
from linreg.io.layout.header_stack import (
    extend_header_down,
    extend_header_up,
    is_index_name_row,
    join_header_rows,
)
from linreg.parsing.options import ReadOptions
from linreg.parsing.tokens import is_ruled_line

# The layout is inferred from this many rows, counted from the header if the user gives one.
HEAD_ROW_COUNT = 100

# The search for the header stops after this many rows that could be either metadata or data.
_MAX_PREAMBLE_ROWS = 20
# The first cell of a metadata row, such as `Site:`, `# comment`, `Author` or `Last updated`.
_METADATA_PATTERN = re.compile(
    r".*[:：]|#.*|(?:data )?source|author|title|report|notes?"
    r"|(?:last |date )?(?:created|updated|exported|generated)\b.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class HeaderLayout:
    """The rows above the data. Rows are numbered as in the file, from 1."""

    header_row: int  # the row of column names, or 0 if there is none
    units_row: int  # the row of units or descriptions below the header, or 0 if there is none
    first_data_row: int  # the row at which the data starts
    title_rows: tuple[int, ...]  # the non-blank rows above the table
    labels: tuple[str, ...]  # the cells of the header
    group_labels: tuple[tuple[str, ...], ...] = ()  # the rows directly above it, which name groups of columns
    index_label: str = ""  # the first column's name, if it has a row of its own just above the data
    titles: tuple[str, ...] = ()  # the first cell of each title row
    units: tuple[str, ...] = ()  # the cells of the units row
    is_ambiguous: bool = False  # the inferred header contains values, so it may be data
    alternative_header_rows: tuple[int, ...] = ()  # the title rows that are wide enough to be the header

    def join_labels(self, column_count: int) -> list[str]:
        """Return the label of each of `column_count` columns. A label may be blank or repeated."""
        labels = join_header_rows([*self.group_labels, self.labels], column_count)
        return [self.index_label, *labels[1:]] if self.index_label else labels


def find_header_layout(
    head: Sequence[Sequence[str]], options: ReadOptions, expected_names: Collection[str]
) -> HeaderLayout:
    """Find the titles, the header and the units row.

    Args:
        head: The cell texts of the file's first rows.
        options: The user's overrides.
        expected_names: The training columns if the file holds new cases, and otherwise empty.
    """
    layout = _build_layout(head, options, expected_names)
    keys = set(map(normalise_name, expected_names))

    def count_matches(candidate: HeaderLayout) -> int:
        return len(keys.intersection(map(normalise_name, candidate.join_labels(max(map(len, head))))))

    # A name that is joined from several rows is in none of them.
    if keys and options.is_enabled("header_rows") and count_matches(layout) < len(keys):
        return max(layout, _build_layout(head, options, ()), key=count_matches)
    return layout


def _build_layout(
    head: Sequence[Sequence[str]], options: ReadOptions, expected_names: Collection[str]
) -> HeaderLayout:
    start, skip_rows = max((options.header or 0) - HEAD_ROW_COUNT, 0), set(options.skip_rows)
    rows = [
        HeadRow(number, cells)
        for number, cells in enumerate(head[start:], start + 1)
        if number not in skip_rows
    ]
    rows = [row for row in rows if not all(map(is_ruled_line, row.texts))]  # also drops blank rows
    if options.header and not any(row.number >= options.header for row in rows) and any(map(any, head)):
        raise LinregError(
            Message(
                "Row {row} cannot be the header: the table ends on row {last_row}.",
                row=options.header,
                last_row=max(number for number, cells in enumerate(head, 1) if any(cells)),
            )
        )
    if not rows:
        raise LinregError(Message("The file is empty: it holds no rows."))
    body_rows = [row for row in rows if row.number > (options.header or 0)] or rows
    body = BodyProfile(body_rows, reads_notations=options.is_enabled("header_rows"))
    header = _select_header(rows, body, options, expected_names)
    top_row = header or next((row for row in rows if not _is_title(row, body, options)), rows[0])
    titles = [row for row in rows if row.number < top_row.number]
    stack = _find_header_stack(header, titles, rows, body, options) if header else []
    header = stack[-1] if stack else None
    units = _select_units_row(rows, header, body, options, has_new_cases=bool(expected_names))
    last_row = units or header
    index_row = None
    if last_row and (units or len(stack) > 1) and options.is_enabled("header_rows"):
        row = next((row for row in rows[:-1] if row.number == last_row.number + 1), None)
        has_blank_name = bool(header and len(stack) > 1 and 0 not in header.tokens)
        if row and row.number not in options.keep_rows and is_index_name_row(row, body, has_blank_name):
            index_row = last_row = row
    # An inferred header that contains values is ambiguous, unless its numbers are years.
    is_ambiguous = (
        header is not None
        and options.header is None
        and not expected_names
        and body.count_values(header) > 0
        and not has_only_years(header.number_texts)
    )
    return HeaderLayout(
        header_row=header.number if header else 0,
        units_row=units.number if units else 0,
        first_data_row=last_row.number + 1 if last_row else top_row.number,
        title_rows=tuple(row.number for row in titles),
        labels=tuple(header.cells) if header else (),
        group_labels=tuple(tuple(row.cells) for row in stack[:-1]),
        index_label=normalise_whitespace(index_row.first_text) if index_row else "",
        titles=tuple(row.first_text for row in titles),
        units=tuple(units.cells) if units else (),
        is_ambiguous=is_ambiguous,
        alternative_header_rows=tuple(row.number for row in titles if body.is_wide(row)),
    )


def _find_header_stack(
    header: HeadRow, titles: list[HeadRow], rows: list[HeadRow], body: BodyProfile, options: ReadOptions
) -> list[HeadRow]:
    """Return the rows that form the names with `header`. Those above it are removed from `titles`."""
    stack = [titles.pop(), header] if titles and _is_group_row(titles[-1], header, body) else [header]
    if options.is_enabled("header_rows"):
        if options.header is None and not options.units_row:
            candidates = [row for row in rows if row.number not in options.keep_rows]
            extend_header_down(stack, candidates, body)
        extend_header_up(stack, titles, body)
    return stack


def _is_title(row: HeadRow, body: BodyProfile, options: ReadOptions) -> bool:
    """In a file without a header, a title is a comment, or a narrow row without data.

    `# logger 7` is always a title. `#1,2` and `#N/A,2` are data.
    """
    if row.number in options.keep_rows:
        return False
    if row.first_text == "#" or row.first_text.startswith("# "):
        return True
    has_data = body.count_values(row) or row.first_token.is_missing_marker
    return not has_data and (row.first_text.startswith("#") or not body.is_wide(row))


def _select_header(
    rows: list[HeadRow], body: BodyProfile, options: ReadOptions, expected_names: Collection[str]
) -> HeadRow | None:
    if options.header == 0:
        return None
    if options.header is not None:
        # A blank row gives way to the next, so that a control can step through the rows.
        return next(row for row in rows if row.number >= options.header)
    # The first row that has the most expected names is the header.
    keys = set(map(normalise_name, expected_names))
    match_counts = [len(keys & set(map(normalise_name, row.texts))) for row in rows] if keys else [0]
    if max(match_counts):
        return rows[match_counts.index(max(match_counts))]
    if body.value_kinds:
        header = _find_last_name_row(rows, body, options)
    else:  # every column is text, so only position identifies a header: it is the first wide row
        header = None if expected_names else next((row for row in rows if body.is_wide(row)), rows[0])
    if header is rows[0] and options.is_enabled("header_rows") and _is_notation_row(header, rows[1:], body):
        return None
    return header


def _is_notation_row(row: HeadRow, later_rows: list[HeadRow], body: BodyProfile) -> bool:
    """Return whether `row` is full, and each word has a notation that `later_rows` use in its column."""
    notations = row.word_notations
    if not notations or not all(notations.values()) or not body.used_columns <= row.tokens.keys():
        return False
    return notations.items() <= {item for other in later_rows for item in other.word_notations.items()}


def _find_last_name_row(rows: list[HeadRow], body: BodyProfile, options: ReadOptions) -> HeadRow | None:
    """Return the last row of names above which every row can be a preamble.

    In `Site,Oslo` / `Year,2024` / `x,y`, the first row is the header until the third replaces it.
    """
    header: HeadRow | None = None
    preceding_rows: list[HeadRow] = []  # the current header, and the rows after it that could be data
    for row in rows:
        if len(preceding_rows) > _MAX_PREAMBLE_ROWS or row.number == options.units_row:
            break
        has_values = body.count_values(row) > 0
        # A narrow row can only be the first header, and needs three cells and a word in a value column.
        if not body.is_wide(row) and (header or not body.count_words(row) or len(row.tokens) <= 2):
            if has_values and header:
                preceding_rows.append(row)
        elif row.number in options.keep_rows or not _is_name_row(row, body, is_first=not preceding_rows):
            if has_values or header:
                preceding_rows.append(row)
        # The last row never replaces a header, because no data would remain.
        elif (header and row is rows[-1]) or not all(
            _is_preamble(preceding_row, row, body, rows) for preceding_row in preceding_rows
        ):
            break
        else:
            header, preceding_rows = row, [row]
    return header


def _is_name_row(row: HeadRow, body: BodyProfile, is_first: bool) -> bool:
    """`is_first` means that no header and no row with values precedes `row`."""
    value_count, word_count = body.count_values(row), body.count_words(row)
    # Words above value columns are names: `x,y`. After the first candidate, the row must have no number.
    if not value_count:
        return word_count > 0 and (is_first or not row.number_texts)
    # A series of numbers can be names: `land,2019,2020`.
    if (is_first or len(row.tokens) > 2) and body.has_numeric_names(row):
        return True
    if not (word_count and is_first) or _METADATA_PATTERN.fullmatch(row.first_text):
        return False
    # Words and numbers are names if the words are more, or the numbers are years or ascend: `id,400,410`.
    # `about 2104,3,399900` is data with a typo, because its first cell has digits.
    numbers = row.number_texts
    is_ascending = numbers == sorted(numbers, key=lambda text: (len(text), text))
    is_series = has_only_years(numbers) or (is_ascending and not any(map(str.isdigit, row.first_text)))
    return word_count > value_count or (bool(numbers) and is_series)


def _is_preamble(row: HeadRow, header: HeadRow, body: BodyProfile, rows: list[HeadRow]) -> bool:
    """Return whether `row`, which could be a header or data, is only a title or metadata above `header`."""
    texts = row.texts
    # A repeated header, or a units row such as `m,kg` directly below `x,y`, does not replace the header.
    if texts == header.texts or (body.is_units_row(header) and row.number == header.number - 1):
        return False
    # `Author,Bob` above `x,y` is metadata. `Title,Rating` above `Jaws,lost`, which has only one word in a
    # value column, is still the header.
    is_key_value = len(texts) <= 2 and (
        body.count_words(header) > 1 or body.count_values(row) or ":" in row.first_text
    )
    if _METADATA_PATTERN.fullmatch(row.first_text) and (is_key_value or row.first_text.startswith("#")):
        return True
    # A row that starts with a word and has fewer cells than the header is a title.
    if len(texts) < len(header.tokens) and row.first_token.kind == "word":
        return True
    rows_between = [other for other in rows if row.number < other.number < header.number]
    is_separated = header.number - row.number - 1 > len(rows_between)  # by a blank, ruled or skipped row
    # A word and a value, such as `Year,2024`, are metadata if the word is in a value column, or if they
    # are separated from a header that is in the first half of the rows.
    if body.count_values(row):
        is_in_first_half = 2 * header.number < rows[-1].number
        is_pair = len(texts) == 2 and row.first_token.kind == "word"
        return is_pair and (min(row.tokens) in body.value_kinds or (is_separated and is_in_first_half))
    # Repeated words name groups of columns: `Sales,Sales,Costs,Costs`. One or two words are metadata if
    # they are separated from the header, or are above other metadata: `Site,Oslo` above `Year,2024`.
    is_above_values = any(body.count_values(other) for other in rows_between)
    has_group_names = len(set(texts)) < len(texts) <= len(header.tokens)
    return has_group_names or (len(texts) <= 2 and (is_separated or is_above_values))


def _select_units_row(
    rows: list[HeadRow], header: HeadRow | None, body: BodyProfile, options: ReadOptions, has_new_cases: bool
) -> HeadRow | None:
    rows_below = [row for row in rows if header and row.number > header.number]
    if options.units_row:
        if rows_below and rows_below[0].number == options.units_row:
            return rows_below[0]
        raise LinregError(
            Message(
                "Row {row} cannot be the units row, which follows the header: "
                "it is blank, left out, or not in the right place.",
                row=options.units_row,
            )
        )
    if (
        options.units_row == 0
        or not header
        or len(rows_below) < 2
        or rows_below[0].number in options.keep_rows
    ):
        return None
    row = rows_below[0]
    # A row with a word in each of several value columns describes them: `floor area,sale price`.
    # This rule does not apply to new cases.
    has_descriptions = (
        not body.count_values(row)
        and body.count_words(row) == len(body.value_kinds) > 1
        and len(set(row.texts)) > 1
        and not has_new_cases
        and row.texts != header.texts
    )
    return row if has_descriptions or body.is_units_row(row) else None


def _is_group_row(row: HeadRow, header: HeadRow, body: BodyProfile) -> bool:
    """Return whether `row` completes repeated or blank names: `2023,,2024,` directly above `Q1,Q2,Q1,Q2`."""
    names = header.texts
    is_header_incomplete = len(set(names)) < len(names) or bool(
        (body.used_columns - header.tokens.keys()) & row.tokens.keys()
    )
    return row.number == header.number - 1 and len(row.tokens) > 1 and is_header_incomplete
