"""Running generated scripts, and recalculating workbooks in LibreOffice."""

import io
import shutil
import subprocess
from unittest.mock import patch

import openpyxl
import pandas as pd
import pytest

from linreg.export.excel import case_rows
from linreg.export.excel.case_rows import FIRST_CASE_ROW
from linreg.export.excel.live_workbook import build_live_workbook

HEADING_ROW_NUMBER, FIRST_CASE_ROW_NUMBER = FIRST_CASE_ROW - 1, FIRST_CASE_ROW + 1  # one-based
_CONVERSION_TIMEOUT_SECONDS = 300


def run_script(source):
    """Execute `source`, and return its global variables."""
    variables = {}
    exec(source, variables)
    return variables


def require_libreoffice():
    """Return the path of LibreOffice, or skip the test if it is not installed."""
    return shutil.which("soffice") or pytest.skip("LibreOffice is not installed")


def convert_workbooks(paths, output_format, output_directory):
    """Recalculate the workbooks at `paths`, and write them to `output_directory` in `output_format`."""
    profile = f"-env:UserInstallation={(output_directory / 'profile').as_uri()}"
    options = [profile, "--headless", "--convert-to", output_format, "--outdir", output_directory]
    subprocess.run(
        [require_libreoffice(), *options, *paths],
        check=True,
        capture_output=True,
        timeout=_CONVERSION_TIMEOUT_SECONDS,
    )


def load_workbook(content, **options):
    """Open the workbook in the bytes `content`, with openpyxl's `options`."""
    return openpyxl.load_workbook(io.BytesIO(content), **options)


def read_results(sheet, case_count):
    """Return the last four columns of the first `case_count` cases: a frame of numbers, and the notes."""
    rows = sheet.iter_rows(
        FIRST_CASE_ROW_NUMBER, FIRST_CASE_ROW_NUMBER + case_count - 1, sheet.max_column - 3, values_only=True
    )
    table = pd.DataFrame(rows)
    numbers = table.iloc[:, :3].map(lambda value: {"": None, "∞": "inf", "-∞": "-inf"}.get(value, value))
    return numbers.astype(float), table[3].fillna("").tolist()


def recalculate_workbooks(scenarios, sheet_name, directory):
    """Type cases and a level of 90% into `sheet_name`, and return each workbook as LibreOffice saves it.

    `scenarios` maps a name to a model, its cases, and the argument `average`.
    """
    require_libreoffice()
    for name, (model, cases, average) in scenarios.items():
        # One empty row is enough. The others would only slow the test.
        with patch.object(case_rows, "CASE_ROWS", case_rows.CASE_ROWS[: len(cases) + 1]):
            workbook = load_workbook(build_live_workbook(model, average=average))
        sheet = workbook[sheet_name]
        sheet["B4"] = 0.9
        for heading in sheet[HEADING_ROW_NUMBER][:-4]:
            for row, value in enumerate(cases.get(heading.value, []), FIRST_CASE_ROW_NUMBER):
                cell = sheet.cell(row, heading.column)
                cell.value = None if pd.isna(value) else value
                if isinstance(value, str):
                    cell.data_type = "s"
        # openpyxl drops every cached value on saving.
        workbook.save(directory / f"{name}.xlsx")
    convert_workbooks(directory.glob("*.xlsx"), "xlsx", directory / "output")
    return {
        name: load_workbook((directory / "output" / f"{name}.xlsx").read_bytes(), data_only=True)
        for name in scenarios
    }
