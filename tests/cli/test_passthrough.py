"""The output of predictions keeps the cells of the input file."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest


@pytest.mark.parametrize("options", [[], ["--scan"]])
def test_json_and_output_keep_the_users_cells(options, cli, json_cli):
    cli("fit", "data/houses.csv", "-t", "price", "--save", "houses.json", "--no-checks")
    Path("next.csv").write_text('id,Area,bedrooms\n123456789012345678,"1,650",3\n123456789012345679,big,4\n')
    records = json_cli("predict", "houses.json", "next.csv", *options)["predictions"]
    assert [list(record.items())[:3] for record in records] == [
        [("id", "123456789012345678"), ("Area", "1,650"), ("bedrooms", 3)],
        [("id", "123456789012345679"), ("Area", "big"), ("bedrooms", 4)],
    ]
    cli("predict", "houses.json", "next.csv", "-o", "out.xlsx", *options)
    rows = list(openpyxl.load_workbook("out.xlsx").active.values)
    assert [row[:3] for row in rows[1:]] == [
        ("123456789012345678", 1650, 3),
        ("123456789012345679", "big", 4),
    ]


def test_set_values_are_numeric_cells_in_excel(cli):
    cli("fit", "data/houses.csv", "-t", "price", "--save", "houses.json", "--no-checks")
    cli("predict", "houses.json", "--set", "area=1650", "--set", "bedrooms=3", "-o", "out.xlsx")
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1][:2] == (1650, 3)


@pytest.mark.parametrize("name", ["large.xlsx", "large.dta"])
def test_a_large_workbook_or_stata_file_gets_its_blank_targets_predicted(name, json_cli, monkeypatch):
    monkeypatch.setattr("linreg.cli.read_options.MAX_IN_MEMORY_BYTES", 0)
    frame = pd.DataFrame({"x": [1, 2, 4, 7, 5], "y": [3, 5, 9, 15, None]})
    if name.endswith(".dta"):
        frame.to_stata(name, write_index=False)
    else:
        frame.to_excel(name, index=False)
    predictions = json_cli("fit", name, "-t", "y", "--no-checks")["predictions"]
    assert [record["prediction"] for record in predictions] == pytest.approx([11])
