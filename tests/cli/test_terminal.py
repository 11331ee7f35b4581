"""Errors, escaping, progress and help, as they are rendered in the terminal."""

import re
import shlex

import pytest

from linreg.cli import main
from linreg.core.paths import APP_DIRECTORY

HOUSES = "data/houses.csv -t price"
MANUAL = (APP_DIRECTORY / "docs" / "command-line.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "expected_text"),
    [
        ("fit absent.csv -t y", "does not exist"),
        ("fit data/houses.csv", "--target. The columns are area, bedrooms and price"),
        ("fit data/houses.csv -t prize", "Did you mean price?"),
        (f"fit {HOUSES} --solver magic", "linreg fit --help"),
        (f"fit {HOUSES} --alpha 1", "no option alpha"),
        (f"fit {HOUSES} --solver gd --alpha 5 --save model.json", "diverged"),
        (f"fit {HOUSES} --ridge --lasso", "one penalty"),
        (f"fit {HOUSES} --log area --category area", "a log and a category"),
        (f"fit {HOUSES} --log area --without area", "both an input and left out"),
        (f"fit {HOUSES} --level 95", "0.95 for 95%"),
        (f"fit {HOUSES} --save data/../data/houses.csv", "will not be overwritten"),
        (f"fit {HOUSES} --save model.json --report report.pdf", ".html"),
        (f"sweep {HOUSES} --iterations 1000000000", "past the limit"),
        (f"sweep {HOUSES} --alpha nan", "alpha must be a number above 0"),
        ("predict data/houses.csv --set a=1", "not a saved linreg model"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(command, expected_text, cli, working_directory):
    result = cli(*command.split(), status=2)
    (message,) = result.stderr.splitlines()
    assert expected_text in message
    assert result.stdout == ""
    assert [path.name for path in working_directory.iterdir()] == ["data"]


def test_control_characters_are_escaped(cli, working_directory):
    (working_directory / "t.csv").write_text(
        "x\x1b]0;title\x07,k,y\n1,a\x9b2J,3\n2,a\x9b2J,5\n3,b\u202e,8\n4,b\u202e,9\n5,b\u202e,9\n", "utf-8"
    )
    results = [
        cli("fit", "t.csv", "-t", "y", "--save", "t.json"),
        cli("fit", "t.csv", "-t", "y", "--json"),
        cli("compare", "t.csv", "-t", "y"),
        cli("predict", "t.json", "t.csv"),
        cli("fit", "t.csv", "-t", "z", status=2),
        cli("fit", "t.csv", "extra\x07title", status=2),
    ]
    for result in results:
        assert "title" in result.output
        assert result.output.replace("\n", "").isprintable()


def test_unencodable_characters_are_transliterated(cli, cases):
    assert "alpha = 1 is the fastest" in cli("sweep", *HOUSES.split(), charset="cp437").stdout.replace(
        "α", "alpha"
    )
    assert "1 * fastest" in cli("sweep", *HOUSES.split(), charset="latin-1").stdout
    assert "\\u9762\\u79ef" in cli("fit", cases / "gbk.csv", "-t", "价格", charset="cp1252").stdout


def test_progress_goes_to_standard_error(cli, monkeypatch):
    monkeypatch.setattr("linreg.cli.terminal.PROGRESS_DELAY_SECONDS", -1)
    result = cli("sweep", *HOUSES.split(), "--json")
    assert "Working" in result.stderr
    assert result.stdout.startswith("{")


def test_the_manuals_commands_run(cli, working_directory):
    commands = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).splitlines()
    assert len(commands) > 5
    for command in commands:
        assert cli(*shlex.split(command)[1:]).stdout
    expected_names = {"data", "model.json", "report.html", "calculator.xlsx", "predictions.xlsx"}
    expected_names |= {"small.json", "areas.xlsx", "table.docx"}
    assert {path.name for path in working_directory.iterdir()} == expected_names


@pytest.mark.parametrize("name", main.commands)
def test_help_and_the_manual_name_every_option(name, cli):
    text = cli(name, "--help").stdout
    flags = [flag for param in main.commands[name].params for flag in param.opts if flag.startswith("--")]
    assert f"Examples:\n    linreg {name} " in text
    assert [flag for flag in flags if flag not in text or flag not in MANUAL] == []
