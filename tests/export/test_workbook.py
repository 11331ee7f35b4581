"""The live workbook, as written and as recalculated by LibreOffice."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.export.excel.live_workbook import build_live_workbook
from linreg.model.model import Model
from linreg.model.variance import ConstantVariance
from tests.export.helpers import (
    FIRST_CASE_ROW_NUMBER,
    HEADING_ROW_NUMBER,
    load_workbook,
    read_results,
    recalculate_workbooks,
)
from tests.export.workbook_scenarios import build_range_scenarios, build_term_scenarios, build_wide_scenario

NOTE_PHRASES = [
    "is missing",
    "never seen",
    "is outside",
    "far outside",
    "was read as",
    "above zero",
    "not a number",
    "unusual",
    "prediction may be unreliable",
    "descent is unfinished",
    "outside the filter",
    "its median",
    "counts as",
    "cannot be negative",
    "below zero",
    "is a proportion",
    "No prediction",
]


@pytest.fixture(scope="module")
def scenarios(models, shops, new_shops):
    """For each name: a model, the cases to type, and whether to predict their average."""
    scenarios = {name: (model, new_shops, False) for name, model in models.items()}
    scenarios["average"] = (models["robust"], new_shops, True)
    scenarios["average of a log"] = (models["log target"], new_shops, True)
    correlated = shops.assign(near=shops["area"] + np.resize([0, 1, 2], len(shops)), big=shops["floor"] > 1)
    cases = pd.DataFrame({"area": [1010, 1010], "near": [1011, 1090], "big": [True, False]})
    scenarios["unusual"] = (lr.fit(correlated, "sales", ["area", "near", "big"]), cases, False)
    without_one_pair = shops[(shops["kind"] != "ab") | (shops["floor"] != 3)]
    terms = ["kind", lr.category("floor"), lr.interact("kind", "floor")]
    cases = pd.DataFrame({"kind": ["ab", "ab", "AB"], "floor": [2, 3, 3]})
    lasso = lr.fit(correlated, "sales", ["near", "area", "big", "kind"], penalty="lasso", strength=10)
    assert len(lasso.inputs) < 4
    scenarios["dropped inputs"] = (lasso, correlated[list(lasso.inputs)][:5], False)
    scenarios["unseen pair"] = (lr.fit(without_one_pair, "sales", terms), cases, False)
    return scenarios | build_term_scenarios() | build_range_scenarios() | build_wide_scenario()


@pytest.fixture(scope="module")
def recalculated_workbooks(scenarios, tmp_path_factory):
    """Each workbook with its cases and a level of 90% entered, after LibreOffice has recalculated it."""
    return recalculate_workbooks(scenarios, "Predict", tmp_path_factory.mktemp("workbooks"))


def test_recalculated_results_equal_the_model_predictions(scenarios, recalculated_workbooks):
    for name, (model, cases, average) in scenarios.items():
        numbers, _ = read_results(recalculated_workbooks[name]["Predict"], len(cases))
        expected = model.predict(cases, 0.9, average).iloc[:, :3]
        np.testing.assert_allclose(numbers, expected, rtol=1e-9, err_msg=name)


def test_recalculated_notes_match_the_model_notes(scenarios, recalculated_workbooks):
    covered_phrases = set()
    for name, (model, cases, _) in scenarios.items():
        _, notes = read_results(recalculated_workbooks[name]["Predict"], len(cases) + 1)
        for workbook_note, model_note in zip(notes, [*model.predict(cases)["note"], ""], strict=True):
            expected = {phrase for phrase in NOTE_PHRASES if phrase in model_note}
            assert {phrase for phrase in NOTE_PHRASES if phrase in workbook_note} == expected, (
                name,
                workbook_note,
                model_note,
            )
            assert bool(workbook_note) == bool(model_note)
            covered_phrases |= expected
    assert covered_phrases == set(NOTE_PHRASES)


def test_respelled_level_note_names_the_level(scenarios, recalculated_workbooks):
    _, notes = read_results(recalculated_workbooks["robust"]["Predict"], len(scenarios["robust"][1]))
    assert notes[13] == 'kind was read as "a*".'


def test_range_parameters_are_those_of_the_variance_model(models, monkeypatch):
    monkeypatch.setattr(Model, "variance_model", property(lambda _: ConstantVariance(1.5, 7, 2.5)))
    sheet = load_workbook(build_live_workbook(models["robust"]))["Numbers"]
    constants = dict(sheet.iter_rows(max_col=2, values_only=True))
    assert [constants[label] for label in ("Residual SD", "Degrees of freedom", "Average weight")] == [
        1.5,
        7,
        2.5,
    ]


def test_formulas_are_within_the_limits_of_excel(scenarios):
    model = scenarios["wide"][0]
    assert len(model.columns) > 300
    workbook = load_workbook(build_live_workbook(model), read_only=True)
    rows = [
        next(workbook[name].iter_rows(FIRST_CASE_ROW_NUMBER, values_only=True))
        for name in ("Predict", "Working")
    ]
    assert max(len(str(cell)) for row in rows for cell in row) < 8192


def test_no_cell_shows_an_error(recalculated_workbooks):
    cells = [
        cell
        for workbook in recalculated_workbooks.values()
        for sheet in workbook
        for row in sheet
        for cell in row
    ]
    assert [cell for cell in cells if cell.data_type == "e"] == []


def test_results_of_the_initial_case_are_cached():
    model = lr.fit(lr.example("houses"), "price")
    sheet = load_workbook(build_live_workbook(model, case={"area": 1650.0, "bedrooms": 3.0}), data_only=True)[
        "Predict"
    ]
    assert [cell.value for cell in sheet[FIRST_CASE_ROW_NUMBER]][:3] == pytest.approx(
        [1650, 3, 293_081.46], abs=0.005
    )


def test_validation_list_holds_the_levels_as_text(models):
    workbook = load_workbook(build_live_workbook(models["robust"]))
    rule = next(rule for rule in workbook["Predict"].data_validations.dataValidation if rule.type == "list")
    (cells,) = workbook["Numbers"][rule.formula1.removeprefix("Numbers!").replace("$", "")]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (level, "s") for level in models["robust"].encoder.levels["kind"]
    ]


def test_names_never_enter_a_formula(shops):
    names = {"area": '=A1&"{row}', "kind": "=2+2", "sales": "=3+3"}
    workbook = load_workbook(
        build_live_workbook(lr.fit(shops.rename(columns=names), "=3+3", [names["area"], "=2+2"]))
    )
    formulas = [cell.value for sheet in workbook for row in sheet for cell in row if cell.data_type == "f"]
    assert [cell.value for cell in workbook["Predict"][HEADING_ROW_NUMBER]][:2] == [names["area"], "=2+2"]
    assert formulas
    assert not [text for text in formulas if any(part in text for part in ('A1&"', "2+2", "3+3", "1+1"))]


@pytest.mark.parametrize(
    ("name", "value", "expected_cell", "expected_note"),
    [
        ("area", "", None, "area is missing"),
        ("area", np.nan, None, "area is missing"),
        ("area", "12k", "12k", "area is not a number"),
        ("opened", "soon", "soon", "opened is not a date"),
        ("opened", np.nan, None, "opened is missing"),
        ("kind", "other", "other", "never seen"),
        ("spend", -1.0, -1, "above zero"),
    ],
)
def test_invalid_starting_value_is_written_as_given(name, value, expected_cell, expected_note, models):
    model = models["every term"]
    sheet = load_workbook(build_live_workbook(model, case={name: value}), data_only=True)["Predict"]
    numbers, (note,) = read_results(sheet, 1)
    assert sheet[FIRST_CASE_ROW_NUMBER][model.inputs.index(name)].value == expected_cell
    assert numbers.isna().all(axis=None)
    assert expected_note in note
