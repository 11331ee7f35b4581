"""Headers of several rows, in which a name above applies to a group of columns."""

from collections.abc import Sequence
from itertools import groupby

from linreg.core.names import normalise_whitespace
from linreg.io.layout.head_rows import BodyProfile, HeadRow

_MAX_HEADER_ROWS = 4


def join_header_rows(rows: Sequence[Sequence[str]], column_count: int) -> list[str]:
    """Return the label of each of `column_count` columns, joined from the header `rows`, top row first.

    A name extends to the right, over the blank cells that have a name below them.
    """
    labels, inherited = [], [""] * len(rows)
    for index in range(column_count):
        cells = [normalise_whitespace(row[index]) if index < len(row) else "" for row in rows]
        filled_levels = [level for level, cell in enumerate(cells) if cell]
        if not filled_levels:
            labels.append("")
            continue
        inherited[filled_levels[0] :] = cells[filled_levels[0] :]
        labels.append(" ".join(part for part, _ in groupby(filter(None, inherited))))
    return labels


def extend_header_down(stack: list[HeadRow], rows: Sequence[HeadRow], body: BodyProfile) -> None:
    """Append to `stack` those of the `rows` directly below it that complete its names."""
    rows_by_number = {row.number: row for row in rows[:-1]}
    while (
        len(stack) < _MAX_HEADER_ROWS
        and (row := rows_by_number.get(stack[-1].number + 1))
        and all(token.kind == "word" for token in row.tokens.values())
        and body.count_words(row)
        and list(row.tokens) != [0]
        and not body.is_units_row(row)
        and _count_unnamed([*stack, row], body) < _count_unnamed(stack, body)
    ):
        stack.append(row)


def extend_header_up(stack: list[HeadRow], titles: list[HeadRow], body: BodyProfile) -> None:
    """Move the last of `titles` to the start of `stack`, while they complete its names."""
    while (
        len(stack) < _MAX_HEADER_ROWS
        and titles
        and titles[-1].number == stack[0].number - 1
        and len(titles[-1].tokens) > 1
        and _count_unnamed([titles[-1], *stack], body) < _count_unnamed(stack, body)
    ):
        stack.insert(0, titles.pop())


def is_index_name_row(row: HeadRow, body: BodyProfile, has_blank_name: bool) -> bool:
    """Return whether `row` only names the first column, as `Date,,,` does under a header that pandas wrote.

    Above a text column it could be a section's label, unless the header `has_blank_name` there.
    """
    is_lone_word = list(row.tokens) == [0] and row.first_token.kind == "word"
    return is_lone_word and len(body.used_columns) > 1 and (0 in body.value_kinds or has_blank_name)


def _count_unnamed(stack: Sequence[HeadRow], body: BodyProfile) -> int:
    """Count the used columns whose label is blank or repeats another."""
    labels = join_header_rows([row.cells for row in stack], max(body.used_columns) + 1)
    return len(body.used_columns) - len({labels[index] for index in body.used_columns} - {""})
