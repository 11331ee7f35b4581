"""`linreg fit`, and the options that it shares with the other commands."""

import re
import shlex
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from linreg.cli import read_options
from linreg.parsing.options import ColumnOptions, ReadOptions

HOUSES = ["data/houses.csv", "--target", "price"]


def get_estimates(document):
    return {term: row["estimate"] for term, row in document["coefficients"].items()}


def test_output_has_the_receipt_verdict_findings_and_effects(cli, cases):
    result = cli("fit", cases / "messy.xlsx", "--target", "sales")
    for expected in [
        "Left out row 64",
        "59 of 60 rows used",
        "On rows it has not seen",
        "Commission is left out by default",
        "is associated with",
    ]:
        assert expected in result.stdout
    assert result.stderr == ""


def test_json_matches_reference_values(json_cli, cases):
    document = json_cli("fit", cases / "messy.xlsx", "-t", "Sales", "--without", "Commission")
    assert get_estimates(document)["Area [m2]"] == pytest.approx(296.992911)
    assert document["metrics"]["r_squared"] == pytest.approx(0.942353)
    (prediction,) = json_cli("fit", cases / "rmse.csv", "-t", "y")["predictions"]
    assert [prediction[key] for key in ("row", "prediction", "low", "high")] == pytest.approx(
        [7, 5.8, 1.675, 9.925], abs=1e-3
    )


def test_json_has_null_for_an_undefined_statistic(json_cli, cases):
    document = json_cli("fit", cases / "blank.csv", "-t", "y")
    assert get_estimates(document) == pytest.approx({"Intercept": 1, "x": 2})
    assert document["coefficients"]["x"]["t"] is document["metrics"]["f"] is None


@pytest.mark.parametrize(
    ("options", "formula"),
    [
        ("-i area --no-intercept", "price ~ area - 1"),
        (
            "--log-target --log area --poly area 2",
            "np.log(price) ~ np.log(area) + I(np.log(area)**2) + bedrooms",
        ),
        ("--baseline bedrooms 3", "price ~ area + C(bedrooms, Treatment(3))"),
        ("-i area --category bedrooms", "price ~ area + C(bedrooms)"),
        ("--log area --interact area bedrooms", "price ~ np.log(area) * bedrooms"),
        ("--solver momentum --beta 0.5 --alpha 1 --iterations 300", "price ~ area + bedrooms"),
    ],
)
def test_terms_give_statsmodels_coefficients(options, formula, json_cli):
    expected = smf.ols(formula, pd.read_csv("data/houses.csv")).fit().params
    assert sorted(get_estimates(json_cli("fit", *HOUSES, *options.split())).values()) == pytest.approx(
        sorted(expected)
    )


def test_weights_robust_errors_and_the_level_give_statsmodels_ranges(json_cli):
    houses = pd.read_csv("data/houses.csv").drop(0)
    expected = smf.wls("price ~ area", houses, weights=houses["bedrooms"]).fit(cov_type="HC3", use_t=True)
    document = json_cli("fit", *HOUSES, "--weights", "bedrooms", "--robust", "--level", 0.8, "--set-aside", 2)
    area = document["coefficients"]["area"]
    assert [area["low"], area["high"]] == pytest.approx(expected.conf_int(0.2).loc["area"].tolist())


def test_a_strong_lasso_leaves_only_the_mean(json_cli):
    document = json_cli("fit", *HOUSES, "--lasso", "--strength", 1e9)
    assert list(get_estimates(document).values()) == pytest.approx(
        [pd.read_csv("data/houses.csv")["price"].mean(), 0, 0]
    )


def test_column_names_are_not_parsed_as_expressions(json_cli):
    frame = pd.DataFrame(np.random.default_rng(0).random((20, 3)), columns=["a, b", "a:b", "log(c)"])
    frame.assign(y=1 + 2 * frame["a, b"] * frame["a:b"] + 3 * frame["log(c)"]).to_csv("t.csv", index=False)
    document = json_cli("fit", "t.csv", "-t", "y", "-i", "log(c)", "--interact", "a, b", "a:b")
    assert list(get_estimates(document).values()) == pytest.approx([1, 3, 0, 0, 2])


def test_the_target_can_be_a_second_file(json_cli, working_directory):
    (working_directory / "x.dat").write_text("1 5\n2 3\n3 8\n4 1\n")
    (working_directory / "y.dat").write_text("8\n8\n15\n10\n")
    assert list(get_estimates(json_cli("fit", "x.dat", "--target-file", "y.dat")).values()) == pytest.approx(
        [1, 2, 1]
    )


def test_an_ambiguous_note_lists_the_flags_for_each_reading(cli, json_cli, working_directory):
    (working_directory / "t.csv").write_text("my x\ty\n1,000\t3\n2,000\t5\n3,500\t8\n4,500\t10\n")
    suggested_flags = re.findall(r"^    .*: (--.*)$", cli("fit", "t.csv", "-t", "y").stdout, re.MULTILINE)
    slopes = [
        get_estimates(json_cli("fit", "t.csv", "-t", "y", *shlex.split(flags)))["my x"]
        for flags in suggested_flags
    ]
    assert sorted(slopes) == pytest.approx([0.002, 2])


def test_every_reading_override_has_an_option(cli, monkeypatch):
    column = ColumnOptions(
        "a b",
        "number",
        ",",
        False,
        ("-9", "?"),
        True,
        True,
        "%y/%m/%d",
        2020,
        "hours",
        "half",
        frozendict(durations=False),
    )
    options = ReadOptions(
        "S",
        "cp1250",
        ";",
        2,
        0,
        (4, 5),
        (6,),
        ".",
        True,
        ("x",),
        (column,),
        True,
        frozendict(first_table=False),
    )
    assert all(
        getattr(instance, field.name) != field.default
        for instance in (column, options)
        for field in fields(instance)
    )
    received_options, read_table = [], read_options.read_table
    monkeypatch.setattr(
        read_options,
        "read_table",
        lambda path, *_, **kwargs: received_options.append(kwargs["options"]) or read_table(path),
    )
    cli("fit", *HOUSES, *shlex.split(" ".join(read_options.format_read_flags(options))))
    assert received_options == [options]


@pytest.mark.parametrize(
    ("suffix", "limit"), [("csv", "MAX_IN_MEMORY_BYTES"), ("parquet", "MAX_IN_MEMORY_CELLS")]
)
def test_a_large_file_is_scanned_with_the_same_result(suffix, limit, json_cli, monkeypatch):
    pd.read_csv("data/houses.csv").to_parquet("data/houses.parquet")
    in_memory = json_cli("fit", *HOUSES)
    monkeypatch.setattr(read_options, limit, 100)
    monkeypatch.delattr(read_options, "read_table")
    scanned = json_cli("fit", f"data/houses.{suffix}", "-t", "price")
    assert get_estimates(scanned) == pytest.approx(get_estimates(in_memory))
    assert scanned["cross_validation"] == pytest.approx(in_memory["cross_validation"])
