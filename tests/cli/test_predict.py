"""`linreg predict`."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def saved_model(cli, working_directory):
    cli("fit", "data/houses.csv", "-t", "price", "--save", "houses.json", "--no-checks")


def test_set_predicts_one_case(cli):
    assert "293,081.46" in cli("predict", "houses.json", "--set", "Area=1650", "--set", "bedrooms=3").stdout


def test_a_name_and_a_value_may_hold_an_equals_sign(cli, json_cli, working_directory):
    (working_directory / "t.csv").write_text("a=b,y\nc=d,1\nc=d,3\ne,7\ne,9\n")
    cli("fit", "t.csv", "-t", "y", "--save", "t.json")
    assert json_cli("predict", "t.json", "--set", "a=b=c=d")["predictions"][0]["prediction"] == pytest.approx(
        2
    )


def test_sheet_selects_the_new_cases_in_a_workbook(cli, json_cli, cases):
    cli("fit", cases / "messy.xlsx", "-t", "Sales", "--without", "Commission", "--save", "stores.json")
    valid, unseen_level, extrapolated = json_cli(
        "predict", "stores.json", cases / "messy.xlsx", "--sheet", "New stores"
    )["predictions"]
    assert [valid["prediction"], valid["low"], valid["high"]] == pytest.approx(
        [105_738.78, 90_032.83, 121_444.72]
    )
    assert unseen_level["prediction"] is None
    assert "never seen" in unseen_level["note"]
    assert "far outside" in extrapolated["note"]


@pytest.mark.parametrize("options", [[], ["--scan"]])
def test_accuracy_is_reported_when_the_file_has_actual_values(options, cli, json_cli, working_directory):
    (working_directory / "next.csv").write_text(
        "id,area,bedrooms,price\n007,1650,3,303081.46\n8,1650,3,\n9,big,3,1\n"
    )
    document = json_cli("predict", "houses.json", "next.csv", *options)
    assert (document["rows"], document["rows_predicted"], document["predictions"][0]["id"]) == (3, 2, "007")
    assert document["actual"] == pytest.approx(
        {"rows": 1, "rmse": 10_000, "mean_error": 10_000, "inside_range": 1}
    )
    assert "10,000 too low" in cli("predict", "houses.json", "next.csv", *options).stdout


def test_a_long_file_is_truncated_only_in_the_terminal(cli, json_cli, monkeypatch):
    monkeypatch.setattr("linreg.cli.predict._JSON_BATCH_ROWS", 100)
    pd.DataFrame({"area": np.full(250, 1650), "bedrooms": 3}).to_csv("many.csv", index=False)
    assert cli("predict", "houses.json", "many.csv").stdout.count("293,081.46") == 200
    assert len(json_cli("predict", "houses.json", "many.csv")["predictions"]) == 250
    assert json_cli("predict", "houses.json", "many.csv", "--scan", "-o", "out.csv")["rows"] == 250
    assert pd.read_csv("out.csv")["prediction"].round(2).tolist() == [293_081.46] * 250


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ("", "Give either"),
        ("data/houses.csv --set area=1", "Give either"),
        ("--set area=1", "also needs bedrooms"),
        ("--set size=1", "area and bedrooms"),
        ("data/rents.csv", "no column named"),
        ("data/rents.csv -o data/rents.csv", "will not be overwritten"),
        ("data/rents.csv -o data/houses.csv", "will not be overwritten"),
        ("data/houses.csv -o out.txt", ".csv, .xlsx or .parquet"),
    ],
)
def test_an_error_names_its_cause(arguments, expected_text, cli):
    result = cli("predict", "houses.json", *arguments.split(), status=2)
    assert (result.stdout, expected_text in result.stderr) == ("", True)


def test_a_saved_model_keeps_case_sensitive_levels(cli, json_cli, working_directory):
    (working_directory / "t.csv").write_text("gene,y\nAA,1\nAA,3\nAa,4\nAa,6\naa,7\naa,9\n")
    (working_directory / "new.csv").write_text("gene\naa\nAa\naa\nAA\n")
    cli("fit", "t.csv", "-t", "y", "--column-keep-spellings", "gene", "yes", "--save", "t.json")
    predictions = json_cli("predict", "t.json", "new.csv")["predictions"]
    assert [row["prediction"] for row in predictions] == pytest.approx([8, 5, 8, 2])
