"""The fitted lines on the Data page's scatter plots."""

import altair as alt
import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

import linreg as lr
from linreg.evaluation.trend import TrendEvaluator
from linreg.presentation.charts.trend import TrendPoints, build_trend_chart
from linreg.sources.factory import create_source
from tests.design.rentals import generate_rentals


def compute_line(frame, features, name):
    model = lr.fit(frame, "y", features, robust=False)
    return model, TrendEvaluator.create(model, create_source(frame)).compute_line(name, frame[name], 0.95)


def test_a_line_has_the_coefficient_as_slope_and_passes_through_the_means():
    frame = generate_rentals()
    _, line = compute_line(frame, ["a", "b"], "b")
    slope = sm.OLS(frame["y"], sm.add_constant(frame[["a", "b"]])).fit().params["b"]
    expected = frame["y"].mean() + slope * (line["x"] - frame["b"].mean())
    assert line["y"].tolist() == approx(expected.tolist())


def test_one_input_has_the_range_of_a_new_case():
    frame = generate_rentals()
    _, line = compute_line(frame, ["b"], "b")
    expected = (
        sm.OLS(frame["y"], sm.add_constant(frame["b"])).fit().get_prediction(sm.add_constant(line["x"]))
    )
    assert np.column_stack([line["low"], line["high"]]) == approx(expected.conf_int(obs=True))


@pytest.mark.parametrize("others", [[], ["b"]])
@pytest.mark.parametrize("term", [lr.spline("a"), lr.category("street"), lr.date_part("day", "weekday")])
def test_each_kind_of_chart_is_valid(term, others):
    frame, (name,) = generate_rentals(60), term.input_columns
    model, line = compute_line(frame, [term, *others], name)
    chart = build_trend_chart(TrendPoints.create(frame[[name, "y"]], np.ones(60, dtype=bool)), line, model)
    spec = chart.build_standalone_spec(400)
    alt.LayerChart.validate(spec | {"datasets": {}})
    assert len(spec["datasets"]["line"]) > 2
    assert ("title" in spec) == (not others)
