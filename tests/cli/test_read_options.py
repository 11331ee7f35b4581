"""The options that control how a file is read."""

import shlex
from pathlib import Path

import pytest


def test_transpose_option_fits_variables_in_rows(cli):
    Path("wide.csv").write_text("x,1,2,3,5\ny,107,109,111,115\n")
    assert "105" in cli("fit", "wide.csv", "--target", "y", "--transpose").stdout


@pytest.mark.parametrize(
    ("name", "label", "expected"),
    [
        ("filtered_rows.xlsx", "Leave out the hidden rows: ", "24 rows"),
        ("below_limit.csv", "Use the limit: ", "is read as 30"),
        ("codes_minus77.csv", "-77 is a real value: ", "24 of 24"),
    ],
)
def test_options_that_the_receipt_prints_apply_its_choice(cli, cases, name, label, expected):
    arguments = ("fit", cases / "reading" / name, "--target", "y")
    output = cli(*arguments).output
    assert expected not in output
    options = shlex.split(output.partition(label)[2].splitlines()[0])
    assert expected in cli(*arguments, *options).output
