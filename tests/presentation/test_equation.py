"""The printed equation, evaluated as text, gives the model's predictions."""

import re

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.presentation.text.equation import format_equation
from tests.references import generate_shops


def evaluate_equation(text, frame):
    expression = text.split(" = ")[1].translate(
        str.maketrans({"−": "-", "×": "*", ":": "*", "^": "**", ",": ""})
    )
    expression = re.sub(r"g\[(\w+)\]", r"(g == '\1')", expression)
    return eval(expression, {"log": np.log}, {name: column.to_numpy() for name, column in frame.items()})


@pytest.mark.parametrize("offset", [-50, 2000, 1e6, 1.7e9, -1.7e9])
@pytest.mark.parametrize(
    "features",
    [
        ["x"],
        [lr.poly("x", 3)],
        [lr.poly("x", 8)],
        [lr.poly("x", 3), "g", lr.log("z"), lr.interact("x", "g"), lr.interact("x", lr.log("z"))],
    ],
)
def test_equation_reproduces_predictions(offset, features):
    rng = np.random.default_rng(0)
    x, z, g = rng.uniform(0, 100, 200), rng.uniform(1, 9, 200), rng.choice(["p", "q"], 200)
    y = (x - 40) ** 3 / 1000 + x * (g == "q") + np.log(z) + rng.normal(size=200)
    frame = pd.DataFrame({"x": x + offset, "z": z, "g": g, "y": y})
    model = lr.fit(frame, "y", features)
    expected = model.predict(frame)["prediction"].to_numpy()
    assert evaluate_equation(format_equation(model), frame) == pytest.approx(expected, abs=1e-4 * y.std())


def test_equation_reproduces_prediction_when_terms_nearly_cancel():
    year = np.arange(1990.0, 2024)
    noise = np.random.default_rng(0).normal(0, 5, len(year))
    frame = pd.DataFrame({"year": year, "y": 500 + 0.1 * (year - 2005) ** 3 + noise})
    expression = format_equation(lr.fit(frame, "y", [lr.poly("year", 3)])).split("=")[1]
    matches = re.findall(r"([−-]?) ?([\d,.]{3,}(?:e[+-]?\d+)?)", expression)
    coefficients = [float(magnitude.replace(",", "")) * (-1 if sign else 1) for sign, magnitude in matches]
    expected = np.polynomial.Polynomial.fit(year, frame["y"], 3)(2020)
    assert np.polynomial.polynomial.polyval(2020, coefficients) == pytest.approx(expected, abs=0.1)


def test_equation_omits_inputs_dropped_by_lasso():
    model = lr.fit(generate_shops(), "y", ["a", "w"], penalty="lasso", strength=2)
    assert re.fullmatch(r"y = [\d.]+ \+ [\d.]+ × a", format_equation(model))
