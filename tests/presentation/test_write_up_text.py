"""The descriptions of pinned models, and the methods paragraph."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.design.spec import ModelSpec, SearchOptimism
from linreg.design.terms import to_term
from linreg.design.transforms.identity import Identity
from linreg.presentation.text.methods import describe_methods
from linreg.presentation.text.pins import describe_differences
from tests.messages import assert_message, find_messages


def build_spec(*features, **options):
    return ModelSpec(Identity("y"), tuple(map(to_term, features)), **options)


VARIANTS = [
    build_spec("a", "b"),
    build_spec("a"),
    build_spec("a", lr.category("b")),
    build_spec("a", lr.category("b", baseline=2)),
    build_spec("a", lr.category("b", min_count=5)),
    build_spec(lr.spline("a", 3), "b"),
    build_spec(lr.spline("a", 4), "b"),
    build_spec(lr.poly("a", 2), "b"),
    build_spec("a", "b", lr.interact("a", "b")),
    build_spec("a", "b", lr.interact("a", lr.category("b"))),
    replace(build_spec("a", "b"), target_transform=lr.log("y").transforms[0]),
    *(
        build_spec("a", "b", **options)
        for options in [
            {"intercept": False},
            {"weights": "w"},
            {"weights": "w", "weight_exponent": -2},
            {"filters": (lr.RangeFilter("a", low=1),)},
            {"without_rows": (3,)},
            {"missing": "indicator"},
            {"robust": False},
            {"time": "day"},
            {"time": False},
            {"groups": "shop"},
            {"penalty": "ridge"},
            {"penalty": "ridge", "strength": 0.5},
            {"penalty": "adaptive"},
            {"optimism": SearchOptimism(1.1, 1.1)},
        ]
    ),
]


def test_each_difference_is_described():
    for first, second in combinations(VARIANTS, 2):
        forward, backward = (describe_differences(pair)[1] for pair in ([first, second], [second, first]))
        assert not find_messages(forward, "the same terms")
        assert str(forward) != str(backward)


def test_models_that_differ_beyond_a_truncated_list_get_different_texts():
    names = [f"x{index}" for index in range(40)]
    specs = [
        build_spec("a"),
        *(build_spec("a", *names[:8], *names[start : start + 10]) for start in (10, 20, 30)),
    ]
    assert len(set(map(str, describe_differences(specs)))) == 4


def test_a_model_is_described_from_the_nearest_earlier_one():
    specs = [build_spec("a", "b"), build_spec("c", "d", "e"), build_spec("a", "b", "f")]
    assert str(describe_differences(specs)[2]) == "Model 1, plus f"


@pytest.fixture(scope="module")
def visits():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.uniform(0, 10, 120), "shop": np.arange(120) % 12, "age": np.arange(120)})
    return frame.assign(y=frame["x"] + rng.normal(size=120), x=frame["x"].mask(frame.index < 5))


def test_methods_state_the_rows_filters_missing_rule_errors_and_validation(visits):
    options = {"filters": [lr.RangeFilter("age", high=99)], "groups": "shop", "missing": "indicator"}
    score = lr.cross_validate(visits, "y", ["x"], **options)
    paragraph = describe_methods(lr.fit(visits, "y", ["x"], **options), score)
    assert_message(paragraph, "were used", used=100, total="120 rows")
    assert_message(paragraph, "Only rows where", count=20)
    assert_message(paragraph, "Missing values were filled", columns=["x"])
    assert_message(paragraph, "grouped by", column="shop")
    assert_message(paragraph, "cluster jackknife")
    assert_message(paragraph, "on new groups")
    assert_message(paragraph, "root mean squared error", error=f"{score.rmse:.3g}")


def test_methods_of_a_searched_model_say_so(visits):
    model = lr.fit(visits, "y", ["x"], without_rows=[7])
    spec = replace(model.spec, optimism=SearchOptimism(1.1, 1.1))
    paragraph = describe_methods(replace(model, encoder=replace(model.encoder, spec=spec)), None)
    for msgid in ("search chose the terms", "are not reported", "with a missing value"):
        assert_message(paragraph, msgid)
    assert_message(paragraph, "deliberately fitted without", rows="row 7")
