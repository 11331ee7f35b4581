"""The live workbook's Solve sheet, recalculated by LibreOffice, against `Model.solve_input`."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.export.excel.live_workbook import build_live_workbook
from tests.export.helpers import load_workbook, read_results, recalculate_workbooks
from tests.export.workbook_scenarios import generate_rentals

NOTE_PHRASES = ["No solution", "too weak", "is outside", "far outside"]
TARGETS = pd.DataFrame(
    {"y": [40, 40, 75.5, 12, 130, 900, -3], "Number of readings": [None, 3, 1, 2, 1, 1, 1]}
)


@pytest.fixture(scope="module")
def line_models():
    rng, x = np.random.default_rng(0), np.repeat([2.0, 5, 10, 20, 50], 3)
    standards = pd.DataFrame(
        {"x": x, "y": 3 + 2 * x * rng.normal(1, 0.04, len(x)), "noise": rng.normal(size=len(x))}
    )
    return {
        "plain": lr.fit(standards, "y", ["x"]),
        "falling": lr.fit(standards.assign(x=-x), "y", ["x"], robust=True),
        "through zero": lr.fit(standards, "y", ["x"], intercept=False),
        "weighted": lr.fit(standards, "y", ["x"], weights=lr.reciprocal("x", 2)),
        "logs": lr.fit(standards, lr.log("y"), [lr.log("x")]),
        "root": lr.fit(standards, "y", [lr.sqrt("x")]),
        "weak": lr.fit(standards, "y", ["noise"]),
        "exact": lr.fit(standards.assign(y=3 + 2 * x), "y", ["x"]),
        "held out": lr.fit(generate_rentals(), "y", ["a"]),
    }


def test_recalculated_solutions_equal_those_of_the_model(line_models, tmp_path):
    scenarios = {name: (model, TARGETS, False) for name, model in line_models.items()}
    covered_phrases = set()
    for name, workbook in recalculate_workbooks(scenarios, "Solve", tmp_path).items():
        model, (numbers, notes) = line_models[name], read_results(workbook["Solve"], len(TARGETS))
        expected = pd.concat(
            model.solve_input(model.inputs[0], [target], level=0.9, replicates=count)
            for target, count in TARGETS.fillna(1).to_numpy()
        )
        np.testing.assert_allclose(numbers, expected.iloc[:, :3], rtol=1e-8, err_msg=name)
        for note, expected_note in zip(
            notes, expected["note"].str.replace("No prediction", "No solution"), strict=True
        ):
            phrases = {phrase for phrase in NOTE_PHRASES if phrase in note}
            assert phrases == {phrase for phrase in NOTE_PHRASES if phrase in expected_note}, (name, note)
            covered_phrases |= phrases
        assert not [cell for sheet in workbook for row in sheet for cell in row if cell.data_type == "e"]
    assert covered_phrases == set(NOTE_PHRASES)


@pytest.mark.parametrize("features", [["area", "spend"], [lr.poly("area", 2)], ["kind"]])
def test_only_a_one_input_straight_line_has_the_sheet(features, shops):
    assert "Solve" not in load_workbook(build_live_workbook(lr.fit(shops, "sales", features))).sheetnames


def test_a_workbook_with_the_sheet_is_replaced(tmp_path):
    houses, path = lr.example("houses"), tmp_path / "model.xlsx"
    for features in (["area"], ["area", "bedrooms"]):
        lr.write_report(lr.fit(houses, "price", features), houses, path)
    assert "Solve" not in load_workbook(path.read_bytes()).sheetnames
