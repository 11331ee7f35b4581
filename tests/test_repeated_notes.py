"""A note of the receipt appears once, and still accompanies a result that has no receipt."""

from click.testing import CliRunner

from linreg.cli import main
from tests.ui.driver import AppSession

NOTE = "Not an input by default"


def test_each_page_shows_an_omitted_column_once(cases):
    app = AppSession().upload_table("messy.xlsx", (cases / "messy.xlsx").read_bytes())
    assert app.text.count(NOTE) == 1
    assert app.open_page("compare").text.count(NOTE) == 1


def test_the_fit_command_prints_an_omitted_column_once(cases):
    result = CliRunner().invoke(main, ["fit", str(cases / "constant.csv"), "--target", "y"])
    assert result.stdout.count(NOTE) == 1
