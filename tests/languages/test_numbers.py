"""Axis labels and typed numbers follow the conventions of the language."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.core.languages import find_language, use_language
from linreg.presentation.charts.costs import build_cost_chart
from linreg.presentation.charts.svg import render_svgs
from linreg.presentation.charts.trend import select_label_angle
from linreg.ui.state.case_values import parse_input_text
from linreg.ui.state.number_text import parse_number
from tests.ui.driver import AppSession


@pytest.mark.parametrize(
    ("tag", "expected_labels"), [("en", {"10B", "60B"}), ("zh", {"100亿", "600亿"})], ids=["en", "zh"]
)
def test_cost_axis_uses_the_compact_units_of_the_language(tag, expected_labels):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [3e5, 3.5e5, 3.6e5, 4.2e5]})
    with use_language(find_language(tag)):
        chart = build_cost_chart(lr.sweep(frame, "y", ["x"]))
    labels = set(ElementTree.fromstring(render_svgs({chart: 600})[chart]).itertext())
    assert expected_labels <= labels
    assert any(re.fullmatch(r"\d+[KMB]", label) for label in labels) == (tag == "en")


@pytest.mark.parametrize(
    ("values", "expected_angle"),
    [(["东", "南", "西", "北", None], 0), (["丁字沽街", "向阳路", "新兴街", "邵公庄"], -30), ([0.5, 1e9], 0)],
)
def test_level_labels_are_rotated_only_if_they_could_overlap(values, expected_angle):
    assert select_label_angle(pd.Series(values)) == expected_angle


@pytest.mark.parametrize(("text", "expected"), [("90。5", 90.5), ("－１．５", -1.5), ("1，200", 1200)])
def test_typed_number_may_have_full_width_characters(text, expected):
    assert parse_number(text) == expected


def test_full_width_percent_sign_is_scaled_like_the_ascii_one():
    shares = np.linspace(0.01, 0.2, 20)
    model = lr.fit(pd.DataFrame({"share": shares, "y": np.sin(shares * 40)}), "y")
    assert parse_input_text(model, "share", "5％") == pytest.approx(0.05)


def test_training_settings_accept_full_width_punctuation():
    app = AppSession().open_page("train").set_value("iterations", "１，５００").set_value("rates", ["0。05"])
    settings = app.state.experiment.settings
    assert not app.errors and (settings.iterations, settings.alphas) == (1500, (0.05,))
