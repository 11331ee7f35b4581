"""Each model option of the command line gives the spec that its keyword gives."""

import shlex

import pytest

import linreg as lr
from tests.design.rentals import generate_rentals

WEEKDAY = lr.date_part("day", "weekday")


@pytest.fixture(autouse=True)
def table(working_directory):
    generate_rentals(missing_share=0.05).to_csv("rentals.csv", index=False)
    return lr.read("rentals.csv")


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("", {}),
        (
            "--missing-rule drop --groups hour --time day",
            {"missing": "drop", "groups": "hour", "time": "day"},
        ),
        ("-i a --missing-rule indicator", {"features": ["a"], "missing": "indicator"}),
        (
            "-i a --textbook --no-time --no-groups",
            {"features": ["a"], "robust": False, "time": False, "groups": False},
        ),
        ("-i a --robust --row-order", {"features": ["a"], "robust": True, "time": True}),
        ("-i a --group-duplicates", {"features": ["a"], "groups": True}),
        (
            "-i a --sqrt-target --reciprocal-weights a 2",
            {"target": lr.sqrt("y"), "features": ["a"], "weights": lr.reciprocal("a", 2)},
        ),
        (
            "-i a --filter street Elm --filter street Mill --filter-low a 2 --filter-high day 2024-06-30",
            {
                "features": ["a"],
                "filters": [
                    lr.LevelFilter("street", ["Elm", "Mill"]),
                    lr.RangeFilter("a", 2),
                    lr.RangeFilter("day", high="2024-06-30"),
                ],
            },
        ),
        (
            "-i a --spline a 3 --sqrt b --min-count street 5 --ratio a b --difference b hour",
            {
                "features": [
                    lr.spline("a", 3),
                    lr.sqrt("b"),
                    lr.category("street", min_count=5),
                    lr.ratio("a", "b"),
                    lr.difference("b", "hour"),
                ]
            },
        ),
        (
            "-i a --date-part day weekday --category hour --interact 'number(hour)' 'weekday(day)' "
            "--interact3 a open day",
            {
                "features": [
                    "a",
                    lr.category("hour"),
                    WEEKDAY,
                    "open",
                    lr.interact(lr.number("hour"), WEEKDAY),
                    lr.interact(lr.interact("a", "open"), WEEKDAY),
                ]
            },
        ),
    ],
)
def test_options_match_keywords(cli, table, options, arguments):
    cli("fit", "rentals.csv", "-t", "y", "--no-checks", "--save", "model.json", *shlex.split(options))
    assert lr.load("model.json").spec == lr.fit(table, **{"target": "y"} | arguments).spec


@pytest.mark.parametrize(
    "options",
    ["--robust --textbook", "--time day --no-time", "--log-target --sqrt-target", "--log a --sqrt a"],
)
def test_conflicting_options_are_rejected(cli, options):
    assert "Choose" in cli("fit", "rentals.csv", "-t", "y", *options.split(), status=2).output
