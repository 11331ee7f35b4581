"""Titles, blank rows, rules, comments and malformed rows."""

import itertools

import pytest

from linreg.core import limits
from tests.io.layout.sample_table import DATA_ROWS, PLAIN_TABLE, X_VALUES, Y_VALUES, read_text
from tests.messages import assert_message


@pytest.mark.parametrize(
    "text",
    [
        *(
            PLAIN_TABLE.replace(",", separator)
            for separator in (";", "\t", "|", " ", "    ", " \t", ", ", " ; ")
        ),
        *(
            PLAIN_TABLE.replace("\n", line_ending)
            for line_ending in ("\r\n", "\r", "\r\r\n", "\n\n", ",\n", ",,\n")
        ),
        PLAIN_TABLE.rstrip(),
        PLAIN_TABLE + "\x1a",
        PLAIN_TABLE + ",\n,\n  \n",
        "sep=:\n" + PLAIN_TABLE.replace(",", ":"),
        "Sales\n\n" + PLAIN_TABLE,
        "Sales report, 2024\n" + PLAIN_TABLE,
        "Sales,\n,\n" + PLAIN_TABLE,
        "Author,Bob\nDate,2024-01-05\n\n" + PLAIN_TABLE,
        "Site,Oslo\nYear,2024\n" + PLAIN_TABLE,
        "# made by a logger\n# " + PLAIN_TABLE,
        "# " + PLAIN_TABLE.replace(",", " "),
        "x,y\nm,kg\n" + DATA_ROWS,
        "x,y\n,[kg]\n" + DATA_ROWS,
        '" x ","y\n"\n' + DATA_ROWS,
        "x,y\n---,---\n" + DATA_ROWS,
        "".join(f"| {line.replace(',', ' | ')} |\n" for line in PLAIN_TABLE.split()),
        "".join(f",{line.replace(',', ',,')}\n" for line in PLAIN_TABLE.split()),
        PLAIN_TABLE.replace("3,8\n", "3,8\nx,y\n# checked\n"),
        PLAIN_TABLE + "Total,50\n",
        PLAIN_TABLE + "21,50\n",
        PLAIN_TABLE + "21,50\n\nSource: a survey, of shops, in 2020\n",
        PLAIN_TABLE + "* provisional\n",
        PLAIN_TABLE + "(6 rows)\n",
        "x,y\n21,50\n" + DATA_ROWS,
    ],
)
def test_layout_variants_give_the_same_frame(text):
    assert read_text(text).frame.to_dict("list") == {"x": X_VALUES, "y": Y_VALUES}


def test_trailing_blank_rows_do_not_exceed_the_cell_limit():
    with limits.use_shared_mode():
        assert read_text("a,b,c,d,e,f,g\n1,2,3,4,5,6,7\n" + ",,,,,,\n" * 1_048_574).row_count == 1


def test_non_data_rows_and_a_total_are_found_in_free_text():
    names = ["".join(letters) for letters in itertools.product("qwxzjkvbfghp", repeat=3)]
    rows = "".join(f"{name},2\n" for name in names)
    table = read_text(f"who,y\n{rows}who,y\n---,---\nn/a,2\nTotal,3458\n")
    assert table.frame["who"].dropna().tolist() == names
    assert table.row_count == len(names) + 1


def test_short_row_is_reported():
    table = read_text("x,y,z\n1,2,3\n3,4\n5,6,\n6,7,8\n")
    assert_message(table.receipt_messages, "too few cells in", rows="row 3")


def test_quotation_mark_that_joins_rows_gives_a_caution():
    table = read_text('x,t,y\n1,"a,2\n2,b,3\n3,"c,4\n5,d,6\n')
    assert_message(table.get_caution_messages(["y"])[0], "puts several lines in one cell", rows="row 2")
