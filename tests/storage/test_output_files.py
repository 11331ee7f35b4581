import builtins
import os
import shutil
import subprocess
import sys
import tempfile

import pytest

import linreg as lr
from linreg.experiment.experiment import Experiment
from linreg.export.excel.live_workbook import build_live_workbook
from linreg.export.report import render_report
from linreg.export.tables.writers import serialize_csv, serialize_xlsx
from linreg.storage.output_files import open_atomically
from linreg.storage.project import Project, encode_project
from tests.messages import raises_message


@pytest.mark.parametrize("opener", [lr.read, lr.scan])
def test_nothing_is_written_over_the_input(opener, cases, tmp_path):
    path = shutil.copy(cases / "rmse.csv", tmp_path / "table.xlsx")  # a suffix that every writer takes
    (tmp_path / "alias.xlsx").symlink_to(path)
    table = opener(path)
    model = lr.fit(table, "y")
    for target in (path, tmp_path / "alias.xlsx"):
        for write, arguments in [(lr.save, []), (lr.write_report, [table]), (lr.write_predictions, [table])]:
            with raises_message("will not be overwritten"):
                write(model, *arguments, target)
    assert path.read_bytes() == (cases / "rmse.csv").read_bytes()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with (
        raises_message("cannot be written", reason="No space left on device"),
        open_atomically(path) as stream,
    ):
        stream.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent/a.html", "does not exist"), (".", "is a folder"), ("a.pdf", "must end in")],
)
def test_an_invalid_path_is_rejected(name, message, tmp_path):
    table = lr.example()
    with raises_message(message):
        lr.write_report(lr.fit(table, "price"), table, tmp_path / name)


def test_downloads_are_made_in_memory(monkeypatch):
    table, written, real_open = lr.example(), [], builtins.open

    def record_open(file, mode="r", *args, **options):
        written.extend([file] if set(mode) & set("wax+") else [])
        return real_open(file, mode, *args, **options)

    monkeypatch.setattr(builtins, "open", record_open)
    monkeypatch.setattr(tempfile, "tempdir", os.devnull)  # no temporary file can be made there
    model = lr.fit(table, "price")
    project = Project(Experiment(), model, content=b"x")
    downloads = [
        serialize_csv(table.frame),
        serialize_xlsx(table.frame),
        build_live_workbook(model),
        encode_project(project),
    ]
    assert all([*downloads, render_report(model, table)])
    assert not written


def test_importing_linreg_and_its_command_line_loads_no_optional_library():
    code = "import sys, linreg.cli; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "linreg" in loaded.split()
    assert not {"streamlit", "altair", "pydantic", "jinja2", "xlsxwriter", "scipy"} & set(loaded.split())
