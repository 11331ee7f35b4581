"""Fixtures that run the command line in a temporary directory."""

import json
import shutil

import pytest
from click.testing import CliRunner

from linreg.cli import main
from linreg.core.paths import APP_DIRECTORY


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """The current directory, which holds only a copy of data/. The progress bar is disabled."""
    shutil.copytree(APP_DIRECTORY / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("linreg.cli.terminal.PROGRESS_DELAY_SECONDS", float("inf"))
    return tmp_path


@pytest.fixture
def cli():
    """A function that runs `linreg` with its arguments, and checks the exit status."""

    def run_command(*arguments, status=0, charset="utf-8"):
        result = CliRunner(charset).invoke(
            main, list(map(str, arguments)), prog_name="linreg", catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run_command


@pytest.fixture
def json_cli(cli):
    """A function that runs `linreg` with `--json`, and parses the output strictly."""
    return lambda *arguments: json.loads(cli(*arguments, "--json").stdout, parse_constant=pytest.fail)
