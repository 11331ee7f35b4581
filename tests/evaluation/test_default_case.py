"""The default case is typical of the table, and discloses none of its rows."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.evaluation.default_case import compute_default_case
from linreg.sources.frame_source import FrameSource


@pytest.mark.parametrize("noise_scale", [1.0, 0.01])
@pytest.mark.parametrize("seed", range(3))
def test_a_wide_table_gives_a_case_that_is_no_row_and_has_no_note(seed, noise_scale):
    rng = np.random.default_rng(seed)
    values = rng.exponential(size=(400, 3)) @ rng.normal(size=(3, 30))
    inputs = pd.DataFrame(values + noise_scale * rng.normal(size=(400, 30))).add_prefix("x").round(4)
    frame = inputs.assign(rooms=10 * rng.integers(1, 6, 400), kind=rng.choice(["a", "b"], 400))
    frame["y"] = inputs.sum(axis=1) + rng.normal(size=400)
    case = compute_default_case(FrameSource(frame))

    assert (inputs == pd.Series(case)[inputs.columns]).sum(axis=1).max() <= 2
    assert case["rooms"] in range(10, 60, 10)
    assert lr.fit(frame, "y").predict(pd.DataFrame([case]))["note"].tolist() == [""]


def test_a_narrow_table_gives_medians_and_modes():
    frame = pd.DataFrame({"x": [1, 9, 2, 100, 5], "kind": list("abbab")})
    assert compute_default_case(FrameSource(frame)) == {"x": 5, "kind": "b"}


def test_only_the_rows_that_pass_the_filters_count():
    frame = pd.DataFrame({"x": [1, 9, 2, 100, 5], "kind": list("abbab")})
    source = FrameSource(frame)
    assert compute_default_case(source, [lr.RangeFilter("x", high=2)])["x"] == 1
    assert compute_default_case(source, [lr.LevelFilter("kind", ["a"])]) == {"x": 1, "kind": "a"}
    assert compute_default_case(source, [lr.RangeFilter("x", low=200)]) == {}


@pytest.mark.parametrize("input_count", [1, 10])
def test_a_mostly_missing_column_is_missing_if_that_is_allowed(input_count):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, input_count))).add_prefix("x")
    frame["pool"] = ["large"] * 12 + [None] * 188
    frame.loc[:11, "x0"] += 5
    case = compute_default_case(FrameSource(frame), allows_missing=True)
    assert case["pool"] == "" and abs(case["x0"]) < 1
    assert compute_default_case(FrameSource(frame))["pool"] == "large"
