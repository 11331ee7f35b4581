"""The formatting that notes share, and the rendering of a receipt's messages."""

import gettext

import pytest

from linreg import read
from linreg.core.languages import Language, use_language
from linreg.io.notes.note import RowCounter, format_quoted, format_quoted_list, format_receipt_rows


class PrefixedTranslations(gettext.NullTranslations):
    """A catalog that prefixes every singular template with an asterisk."""

    def gettext(self, message):
        return f"*{message}"


@pytest.mark.parametrize(
    ("row_numbers", "total", "expected"),
    [
        ([4], None, "row 4"),
        ([4, 5], None, "rows 4 and 5"),
        ([3, 4, 5], None, "rows 3 to 5"),
        ([3, 4, 6], None, "rows 3, 4 and 6"),
        ([3, 4, 5], 1203, "rows 3, 4, 5 and 1,200 more"),
        ([1, 3, 5, 7, 9, 11, 13], None, "rows 1, 3, 5, 7, 9, 11 and 1 more"),
    ],
)
def test_rows_are_formatted_as_list_or_range(row_numbers, total, expected):
    assert str(format_receipt_rows(row_numbers, total)) == expected


def test_quoted_text_is_one_line_of_at_most_40_characters():
    assert str(format_quoted("a\n{b}")) == "“a {b}”"
    assert str(format_quoted("a" * 40)) == f"“{'a' * 40}”"
    assert str(format_quoted("a" * 41)) == f"“{'a' * 39}…”"


def test_quoted_list_names_six_items():
    assert str(format_quoted_list("abcdefgh")) == "“a”, “b”, “c”, “d”, “e”, “f” and 2 more"


def test_row_counter_retains_only_first_row_numbers():
    counter = RowCounter()
    counter.add_rows(list(range(600)))
    counter.add_rows(list(range(600, 1200)))
    assert (counter.count, counter.row_numbers) == (1200, list(range(1000)))


def test_table_text_is_rendered_in_language_at_time_of_access():
    table = read(b"day,c\n03/04/2026,1\n01/02/2026,1\n")
    (note,) = [note for note in table.notes if note.ambiguous]

    def get_texts():
        return [
            *table.receipt.splitlines(),
            *table.cautions(["day"]),
            table.left_out["c"],
            note.choices[0].label,
        ]

    assert all(type(text) is str and not text.startswith("*") for text in get_texts())
    with use_language(Language(PrefixedTranslations(), "en_GB")):
        assert all(text.startswith("*") for text in get_texts())
