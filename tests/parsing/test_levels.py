"""Merging of the spellings of a level."""

from linreg import read
from linreg.core.names import normalise_name
from tests.messages import assert_message, find_messages
from tests.parsing.column_files import build_column_file


def test_case_spacing_and_unicode_variants_are_merged():
    table = read(build_column_file(["São Paulo", "são  paulo ", "Sa\u0303o\xa0Paulo", "São Paulo", "Rio"]))
    assert table.frame["v"].tolist() == ["São Paulo"] * 4 + ["Rio"]
    assert list(table.get_changed_cells("v")) == [1, 2]
    assert normalise_name("ＥＵ ") == normalise_name("eu") != normalise_name("e u")


def test_trailing_punctuation_does_not_create_a_level():
    table = read(build_column_file(["North", "North.", "north;", "South", "A+", "A-", "A", ".", "n.a."]))
    assert table.frame["v"].tolist()[:8] == ["North"] * 3 + ["South", "A+", "A-", "A", "."]
    assert table.frame["v"].isna().tolist() == [False] * 8 + [True]
    assert_message(
        table.receipt_messages, "{spelling} is read as {level}", spelling="“North.”", level="“North”"
    )


def test_keep_spellings_separates_case_sensitive_levels():
    data = build_column_file(["AA", "Aa", "aa", "AA ", "aa"])
    merged = read(data)
    note = next(
        note for note in merged.notes if find_messages(note.message, "{spelling} is read as", spelling="“Aa”")
    )
    (choice,) = note.choices
    separated = read(data, options=choice.options)
    assert (merged.frame["v"].nunique(), separated.frame["v"].tolist()) == (1, ["AA", "Aa", "aa", "AA", "aa"])
    new_cases = read(build_column_file(["aa", "aa", "Aa"]), like=separated.formats)
    assert new_cases.frame["v"].tolist() == ["aa", "aa", "Aa"]
