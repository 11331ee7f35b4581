import pytest

from linreg.core.names import deduplicate_name, match_names, pair_names


@pytest.mark.parametrize(
    ("requested", "available", "expected"),
    [
        (["Area"], ["area", "Area"], {"Area": [1]}),
        (["floor area"], ["x", " Floor  AREA"], {"floor area": [1]}),
        (["area"], ["Area", "AREA"], {"area": [0, 1]}),
        (["a", "A"], ["A"], {"A": [0]}),
        (["x"], ["y"], {}),
    ],
)
def test_an_exact_match_takes_precedence(requested, available, expected):
    assert match_names(requested, available) == expected


def test_no_name_is_paired_twice():
    assert pair_names(["AREA", "Area"], ["area"]) == {"AREA": "area"}


def test_a_duplicate_gets_the_first_unused_number():
    assert [deduplicate_name(name, {"x", "x (2)"}) for name in "xy"] == ["x (3)", "y"]
