"""A writer replaces an earlier output of its own kind, and no other file."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import linreg as lr
from linreg.cli import main
from linreg.core.paths import APP_DIRECTORY
from linreg.experiment.experiment import Experiment
from linreg.export.tables.writers import serialize_xlsx
from linreg.storage.project import Project, encode_project
from tests.messages import raises_message

FORMAT_1 = Path(__file__).parents[1] / "storage" / "format_1"
HOUSES = lr.example("houses")
MODEL = lr.fit(HOUSES, "price")
WRITERS = {
    "model.json": lambda path: lr.save(MODEL, path),
    "report.html": lambda path: lr.write_report(MODEL, HOUSES, path),
    "live.xlsx": lambda path: lr.write_report(MODEL, HOUSES, path),
    "predictions.csv": lambda path: lr.write_predictions(MODEL, HOUSES, path),
    "predictions.xlsx": lambda path: lr.write_predictions(MODEL, HOUSES, path),
    "predictions.parquet": lambda path: lr.write_predictions(MODEL, HOUSES, path),
}
# The start of a report written by version 0.1.0.
REPORT_0_1_0 = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Predicting price</title>
<style>@page { size: A4; margin: 16mm; @bottom-right { content: counter(page) " / " counter(pages);
"""


@pytest.fixture(scope="module", autouse=True)
def skip_charts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("linreg.export.report.render_svgs", lambda charts: {}, raising=False)
        yield


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("outputs")
    for name, write in WRITERS.items():
        write(directory / name)
    return {name: (directory / name).read_bytes() for name in WRITERS}


@pytest.fixture(scope="module")
def other_files(outputs):
    table = pd.DataFrame({"note": ["a"], "high": [2], "low": [1], "prediction": [1.5]})
    return {
        "csv": table.to_csv(index=False).encode(),
        "xlsx": serialize_xlsx(table),
        "parquet": table.to_parquet(),
        "project": encode_project(Project(Experiment(), MODEL, content=b"x")),
        "json": b'{"comment": {"format": "linreg model"}}',
        "html": b'<!doctype html>\n<html lang="en">\n<head>\n<title>Predicting rain</title>',
        "binary": bytes(range(256)) * 1000,
        "truncated zip": outputs["live.xlsx"][:500],
        "truncated parquet": outputs["predictions.parquet"][:500],
    }


@pytest.mark.parametrize("name", WRITERS)
def test_other_content_is_refused_and_untouched(name, outputs, other_files, tmp_path):
    other_outputs = {key: value for key, value in outputs.items() if Path(key).stem != Path(name).stem}
    for description, content in (other_files | other_outputs).items():
        (tmp_path / name).write_bytes(content)
        with raises_message("exists and is not a"):
            WRITERS[name](tmp_path / name)
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [content], description


@pytest.mark.parametrize("name", WRITERS)
def test_empty_file_and_earlier_output_are_replaced_unless_read_only(name, outputs, tmp_path):
    path = tmp_path / name
    for content in (b"", outputs[name]):
        path.write_bytes(content)
        inode = path.stat().st_ino
        WRITERS[name](path)
        assert path.stat().st_ino != inode
    path.chmod(0o444)
    inode = path.stat().st_ino
    with raises_message("is read-only"):
        WRITERS[name](path)
    assert path.stat().st_ino == inode


def test_outputs_of_version_0_1_0_and_downloads_are_replaced(tmp_path):
    headings = ["note", "two\nlines", "prediction", "low", "high", "note (2)"]
    predictions = pd.DataFrame([["a", "b", 2, 1, 3, "c"]], columns=headings)
    for name, content in {
        "model.json": (FORMAT_1 / "model.json").read_bytes(),
        "report.html": REPORT_0_1_0.encode(),
        "predictions.csv": predictions.to_csv(index=False).encode("utf-8-sig"),
        "predictions.xlsx": serialize_xlsx(predictions),
    }.items():
        (tmp_path / name).write_bytes(content)
        WRITERS[name](tmp_path / name)
        assert (tmp_path / name).read_bytes() != content


@pytest.mark.parametrize("name", ["live.xlsx", "predictions.xlsx"])
def test_workbook_with_an_added_sheet_is_refused(name, tmp_path):
    WRITERS[name](tmp_path / name)
    book = openpyxl.load_workbook(tmp_path / name)
    book.create_sheet("Budget")
    book.save(tmp_path / name)
    with raises_message("exists and is not a"):
        WRITERS[name](tmp_path / name)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("fit houses.csv --target price --save other.csv", "is not a saved model"),
        ("fit houses.csv --target price --save new.json --report other.xlsx", "is not a live workbook"),
        ("fit houses.csv --target price --save r.xlsx --report r.xlsx", "are the same file"),
        ("fit houses.csv --target price --save link.json --report r.xlsx", "are the same file"),
        ("fit houses.csv --target price --report r.xlsx --report link.html", "are the same file"),
        ("fit houses.csv --target price --report r.xlsx --save broken.json", "does not exist"),
        ("predict model.json houses.csv --output other.csv", "is not a prediction file"),
    ],
)
def test_command_refuses_before_it_writes_any_file(arguments, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("houses.csv", "other.csv", "other.xlsx"):
        shutil.copy(APP_DIRECTORY / "data" / "houses.csv", name)
    lr.save(MODEL, "model.json")
    for name, target in {"link.json": "r.xlsx", "link.html": "r.xlsx", "broken.json": "absent/a"}.items():
        Path(name).symlink_to(target)

    def read_files():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.exists()}

    files_before = read_files()
    result = CliRunner().invoke(main, arguments.split(), catch_exceptions=False)
    assert result.exit_code != 0
    assert expected in " ".join(result.output.split())
    assert read_files() == files_before
