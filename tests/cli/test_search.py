"""The option `linreg fit --search`."""

import pytest

import linreg as lr
from tests.evaluation.search.tables import generate_frame

ARGUMENTS = ("fit", "rows.csv", "--target", "y", "--search")


def test_it_reports_and_saves_the_model_of_search_model(cli, json_cli):
    generate_frame(200).to_csv("rows.csv", index=False)
    expected = lr.search_model(lr.read("rows.csv"), "y")
    output = json_cli(*ARGUMENTS, "--save", "model.json")
    assert [step["action"] for step in output["search"]["steps"]] == [str(s.action) for s in expected.steps]
    assert output["cross_validation"]["rmse"] == pytest.approx(expected.rmse)
    assert lr.load("model.json").spec == expected.model.spec
    assert f"2. {expected.steps[1].description}" in cli(*ARGUMENTS, "--no-checks").stdout
