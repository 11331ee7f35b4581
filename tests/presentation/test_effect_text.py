"""The sentences that describe each input's effect."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import linreg as lr
from linreg.presentation.text.effects import describe_effects
from linreg.presentation.text.model import describe_prediction_value
from tests.messages import assert_message, find_messages
from tests.references import generate_shops


def extract_amounts(description):
    return [
        float(str(message.params["amount"]).replace(",", "").removesuffix("%"))
        for message in find_messages(description, "about {amount}")
    ]


def test_rendered_effects_for_houses():
    descriptions = describe_effects(lr.fit(lr.example("houses"), "price"))
    assert {name: str(description) for name, description in descriptions.items()} == {
        "area": "Each extra unit of area is associated with about 139 more in price (109 to 169).",
        "bedrooms": (
            "No clear pattern for bedrooms: each extra unit of bedrooms is associated with anywhere from "
            "39,900 less to 22,400 more in price."
        ),
    }


def test_log_input_and_log_target_use_percentages():
    frame = generate_shops()
    slope = smf.ols("np.log(y) ~ np.log(a)", frame).fit().params.iloc[1]
    description = describe_effects(lr.fit(frame, lr.log("y"), [lr.log("a")]))["a"]
    assert_message(description, "Each 10% increase in {name}", name="a")
    (outcome,) = find_messages(description, "more in {target}", target="y")
    assert outcome.params["amount"].endswith("%")
    assert extract_amounts(description) == pytest.approx([100 * (1.1**slope - 1)], rel=5e-3)


def test_polynomial_input_has_two_comparisons():
    x = np.arange(-20.0, 21)
    model = lr.fit(pd.DataFrame({"x": x, "y": 5 + x**2}), "y", [lr.poly("x", 2)])
    assert str(describe_effects(model)["x"]) == (
        "x = 0, compared with -12, is associated with 144 less in y; "
        "x = 12, compared with 0, is associated with 144 more in y."
    )


def test_interaction_has_a_slope_for_each_level():
    frame = generate_shops()
    frame["y"] += 5 * frame["a"] * (frame["h"] == "old")
    slopes = smf.ols("y ~ h + a:h", frame).fit().params.iloc[2:].tolist()
    description = describe_effects(lr.fit(frame, "y", ["a", "h", lr.interact("a", "h")]))["a"]
    conditions = find_messages(description, "Where {name} is {value}", name="h")
    assert [condition.params["value"] for condition in conditions] == ["new", "old"]
    assert str(description).startswith("Where h is new: each extra unit of a")
    assert extract_amounts(description) == pytest.approx(slopes, rel=5e-3)


def test_levels_are_compared_with_the_baseline():
    frame = generate_shops()
    means = frame.groupby("g")["y"].mean()
    description = describe_effects(lr.fit(frame, "y", [lr.category("g", "south")]))["g"]
    east, _ = find_messages(description, "compared with {baseline}", name="g", baseline="south")
    assert east.params["level"] == "east"
    assert_message(east, "less in {target}", target="y")
    expected = (means["south"] - means[["east", "north"]]).tolist()
    assert extract_amounts(description) == pytest.approx(expected, rel=5e-3)


def test_confounded_inputs_have_no_estimate():
    frame = generate_shops()
    frame = frame.assign(
        side=np.where(frame["g"] == "south", "B", "A"), total=frame["a"] + frame["b"], twice=2 * frame["w"]
    )
    descriptions = describe_effects(lr.fit(frame, "y", ["side", "g", "a", "b", "total", "w", "twice"]))
    unestimated = [name for name, text in descriptions.items() if not re.search(r"\d", str(text))]
    assert unestimated == ["side", "a", "b"]
    assert_message(descriptions["g"], "compared with {baseline}", level="north", baseline="east")
    assert_message(descriptions["g"], "the other levels cannot")
    assert "south" not in str(descriptions["g"])


def test_boolean_input_compares_one_with_zero():
    frame = pd.DataFrame({"lift": [True, False] * 3, "y": [7, 5] * 3})
    description = describe_effects(lr.fit(frame, "y"))["lift"]
    assert str(description) == "lift = 1 (yes), compared with 0 (no), is associated with 2 more in y."


def test_capitalisation_does_not_depend_on_the_input_name():
    frame = pd.DataFrame({"e": [1, 2, 4, 7], "y": [2, 4, 8, 14]})
    assert_message(describe_effects(lr.fit(frame, "y"))["e"], "Each extra unit of {name}", name="e")


@pytest.mark.parametrize(
    ("cell_template", "expected_change", "expected_prediction"),
    [("{}%", "2 percentage points", "27%"), ("${}", "$2", "$27"), ("{} kg", "2 kg", "27 kg")],
)
def test_amounts_use_the_unit_from_the_file(tmp_path, cell_template, expected_change, expected_prediction):
    path = tmp_path / "units.csv"
    rows = "".join(f"{x} cm,{cell_template.format(21 + 2 * x)}\n" for x in (1, 2, 4, 7, 8))
    path.write_text("x,y\n" + rows)
    model = lr.fit(lr.read(path), "y")
    assert (
        str(describe_effects(model)["x"])
        == f"Each extra 1 cm of x is associated with {expected_change} more in y."
    )
    heading = describe_prediction_value(model, model.predict({"x": 3}).iloc[0], False)
    assert_message(heading, "{label}: {value}", label="Predicted y", value=expected_prediction)
