"""The profiler's plots, the waterfall and the plot of an inverse prediction."""

import html

import altair as alt
import pandas as pd

import linreg as lr
from linreg.model.prediction.cases import parse_cases
from linreg.model.prediction.intervals import IntervalEvaluator
from linreg.model.prediction.row_notes import RowNotes
from linreg.model.what_if.contributions import compute_waterfall
from linreg.model.what_if.profile import compute_input_profiles
from linreg.presentation.charts.cases import build_profile_charts, build_solution_chart
from linreg.presentation.charts.svg import DEFAULT_WIDTH, render_svgs
from linreg.presentation.charts.waterfall import build_waterfall_chart
from linreg.presentation.text.cases import build_waterfall_rows
from tests.references import generate_shops

NUMBER_NAME, LEVEL = "$w[k.g]'", "<b>$n"


def compute_profiles(case):
    frame = generate_shops(60).rename(columns={"a": NUMBER_NAME}).replace("north", LEVEL)
    model = lr.fit(frame.assign(day=pd.date_range("2025-01-01", periods=60)), "y", list(case), time=False)
    return model, compute_input_profiles(
        IntervalEvaluator(model, 0.95, False),
        parse_cases(model, pd.DataFrame([case]), RowNotes(1)),
        list(case),
    )


def test_charts_are_valid_and_show_names_verbatim():
    case = {NUMBER_NAME: 4.0, "g": LEVEL, "day": pd.Timestamp("2025-02-01")}
    model, profiles = compute_profiles(case)
    prediction = model.predict(case)["prediction"][0]
    values = parse_cases(model, pd.DataFrame([case]), RowNotes(1)).values
    rows = build_waterfall_rows(model, compute_waterfall(model, values, prediction, 9), case | {"day": 0.0})
    charts = [*build_profile_charts(model, profiles), build_waterfall_chart(model, rows)]
    for profile in profiles[::2]:
        for target in (prediction, 1e9):
            charts.append(
                build_solution_chart(model, profile, target, model.solve_input(profile.name, target, case))
            )
    marker = f"{prediction:.5g}"
    expected_texts = [marker, LEVEL, marker, f"{NUMBER_NAME} = 4", NUMBER_NAME, NUMBER_NAME, "day", "day"]
    svgs = render_svgs(dict.fromkeys(charts, DEFAULT_WIDTH))
    for chart, expected_text in zip(charts, expected_texts, strict=True):
        assert expected_text in html.unescape(svgs[chart]), chart.description
        alt.Root.validate({**chart.spec, "datasets": {}})


def test_editing_the_case_changes_only_the_data_of_a_profile():
    specs = []
    for revision, value in enumerate([4.0, 900.0]):
        charts = build_profile_charts(*compute_profiles({NUMBER_NAME: value, "g": LEVEL}), revision)
        specs.append([chart.spec | {"datasets": chart.description} for chart in charts])
    assert specs[0] == specs[1]
