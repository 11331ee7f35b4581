"""A spreadsheet stores a typed 20% as 0.2. The live workbook converts it to the training scale."""

import io

import numpy as np
import openpyxl
import pytest

import linreg as lr
from linreg.export.excel.case_rows import FIRST_CASE_ROW
from linreg.export.excel.live_workbook import build_live_workbook
from tests.export.helpers import convert_workbooks, require_libreoffice

RATES = np.arange(0.0, 57.0)
SALES = 60 + 8 * RATES + np.resize([3, -2, -1], len(RATES))
# For each training format: what is typed, or a pasted (value, format); the expected rate; part of the note.
ENTRIES = {
    "percent": [
        ("20", 20, ""),
        ("20%", 20, ""),
        ("0.5", 0.5, ""),
        ("0.5%", 0.5, ""),
        ("56%", 56, ""),  # the maximum, and 100 * 0.56 is above 56
        ("100%", 100, "far outside"),
        ((20, "General"), 20, ""),
        ((0.2, "General"), 0.2, "For 5%, type 5%"),
        ((20, "0.00%"), 20, "100 times too large"),
        (("20%", "@"), None, "not a number"),
    ],
    "points": [("20", 20, ""), ("0.2", 0.2, ""), ("20%", 20, "5% counts as 5")],
    "fractions": [("0.2", 20, ""), ("20%", 20, "5% counts as 0.05"), ("20", 2000, "far outside")],
}


def enter_value(cell, entry):
    """Store `entry` as Excel and LibreOffice do."""
    if isinstance(entry, tuple):
        cell.value, cell.number_format = entry
    elif entry.endswith("%") or cell.number_format.endswith("%"):
        cell.value, cell.number_format = float(entry.rstrip("%")) / 100, "0%"
    else:
        cell.value = float(entry)


@pytest.fixture(scope="module")
def recalculated_rows(tmp_path_factory):
    require_libreoffice()
    directory = tmp_path_factory.mktemp("percentages")
    columns = {"percent": [f"{rate}%" for rate in RATES], "points": RATES, "fractions": RATES / 100}
    shares = [f"{share}%" for share in np.resize([10, 20, 30], len(RATES))]
    for name, column in (columns | {"weighted": RATES}).items():
        lines = [f"{rate},{share},{sales}" for rate, share, sales in zip(column, shares, SALES, strict=True)]
        (directory / "data.csv").write_text("\n".join(["rate,share,sales", *lines]))
        weights = "share" if name == "weighted" else None
        model = lr.fit(lr.read(directory / "data.csv"), "sales", ["rate"], weights=weights)
        workbook = openpyxl.load_workbook(io.BytesIO(build_live_workbook(model, case={"rate": 20.0})))
        sheet = workbook["Predict"]
        for row, (entry, _, _) in enumerate(ENTRIES.get(name, []), FIRST_CASE_ROW + 2):
            enter_value(sheet.cell(row, 1), entry)
        for row, entry in enumerate(["20", "20%", (20, "General")] if weights else [], FIRST_CASE_ROW + 2):
            enter_value(sheet.cell(row, 1), "20")
            enter_value(sheet.cell(row, 2), entry)
        workbook.save(directory / f"{name}.xlsx")
    convert_workbooks(directory.glob("*.xlsx"), "xlsx", directory / "output")
    return {
        path.stem: list(openpyxl.load_workbook(path, data_only=True)["Predict"].values)[FIRST_CASE_ROW:]
        for path in (directory / "output").glob("*.xlsx")
    }


@pytest.mark.parametrize("name", ENTRIES)
def test_entry_is_converted_to_the_training_scale(name, recalculated_rows):
    line = np.polyfit(RATES, SALES, 1)
    for (entry, rate, expected_note), row in zip(ENTRIES[name], recalculated_rows[name][1:], strict=False):
        _, prediction, _, _, note = row[:5]
        assert (prediction or None) == (rate and pytest.approx(np.polyval(line, rate))), entry
        assert expected_note in note if expected_note else not note, (entry, note)


def test_starting_case_is_stored_as_a_fraction(recalculated_rows):
    expected = np.polyval(np.polyfit(RATES, SALES, 1), 20)
    assert recalculated_rows["percent"][0][:2] == pytest.approx((0.2, expected))


def test_percent_weight_gives_the_same_range_however_it_is_entered(recalculated_rows):
    # The first row has no weight, so it takes the mean weight, which is 20.
    expected, *ranges = (row[2:5] for row in recalculated_rows["weighted"][:4])
    assert ranges == [pytest.approx(expected)] * 3
