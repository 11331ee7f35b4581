"""The command `linreg solve`."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

# The house exercise's coefficients: the intercept, area and bedrooms.
THETA = (89597.909543, 139.210674, -8738.019112)


def compute_area(price, bedrooms):
    return pytest.approx((price - THETA[0] - THETA[2] * bedrooms) / THETA[1], rel=1e-8)


@pytest.fixture(autouse=True)
def saved_model(cli, working_directory):
    cli("fit", "data/houses.csv", "--target", "price", "--save", "model.json")


def test_typed_values(cli, json_cli):
    arguments = (
        "solve",
        "model.json",
        "AREA",
        "--value",
        "293,081.464335",
        "--value",
        "x",
        "--set",
        "bedrooms=3",
    )
    solved, invalid = json_cli(*arguments)["solutions"]
    assert solved["estimate"] == pytest.approx(1650) and solved["low"] < 1650 < solved["high"]
    assert invalid["estimate"] is None and "price is not a number" in invalid["note"]
    assert "area was found for 1 of 2 values" in cli(*arguments).stdout


@pytest.mark.parametrize(
    "content", ["price\n300000\n400000\n", "300000\n400000\n", "asked\n300000\n400000\n"]
)
def test_single_column_is_the_target(json_cli, content):
    Path("new.csv").write_text(content)
    solutions = json_cli("solve", "model.json", "area", "new.csv", "--set", "bedrooms=2")["solutions"]
    assert [row["estimate"] for row in solutions] == [compute_area(300000, 2), compute_area(400000, 2)]


def test_output_keeps_the_original_cells_and_can_be_replaced(cli):
    Path("new.csv").write_text("id,Bedrooms,area,price\n007,2,,300000\n=1+1,4,,400000\n")
    for name in ("out.csv", "out.csv", "out.xlsx"):
        cli("solve", "model.json", "area", "new.csv", "--replicates", 3, "-o", name)
    output = pd.read_csv("out.csv", dtype={"id": "str"})
    assert output["id"].tolist() == ["007", "'=1+1"] and output["replicates"].tolist() == [3, 3]
    assert output["estimate"].tolist() == [compute_area(300000, 2), compute_area(400000, 4)]
    assert openpyxl.load_workbook("out.xlsx").active["A3"].data_type == "s"


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["area", "--value", 1], "Give a value for bedrooms"),
        (["price", "--value", 1], "price cannot be solved for"),
        (["area"], "Give either a file"),
        (["area", "--value", 1, "--set", "area=3"], "is not NAME=VALUE"),
        (["area", "data/houses.csv", "--set", "bedrooms=3"], "already has bedrooms"),
        (["area", "data/rents.csv"], "must be in a column named price"),
        (["area", "data/houses.csv", "--scan"], "Leave out --scan"),
        (["area", "data/houses.csv", "-o", "data/houses.csv"], "houses.csv"),
    ],
)
def test_invalid_arguments_are_rejected(cli, arguments, expected_error):
    assert expected_error in cli("solve", "model.json", *arguments, status=2).stderr
