"""Numbers that stand for a missing value."""

import numpy as np
import pandas as pd
import pytest

from linreg import read, scan
from tests.messages import assert_message

ANSWERS = [1, 2, 3, 4, 5] * 6
AGES = list(range(20, 80, 2))


def read_columns(columns, /, **options):
    return read(pd.DataFrame(columns).to_csv(index=False).encode(), **options)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (ANSWERS, [-9, -9, -8]),
        (ANSWERS, [-99, -99, -98]),
        (ANSWERS, [-88, -77, -88]),
        (AGES, [-9, -9, -9]),
        (AGES, [-250, -250, -250]),
        (AGES, [-999.25, -999.25]),
        (AGES, [-9999, -9999]),
        ([value * 40 for value in AGES], [-200, -200]),
        ([value - 30.5 for value in AGES], [-999, -999]),
        ([value / 2 + 20 for value in AGES], [-1, -1, -1]),
    ],
)
def test_recurring_negative_codes_are_missing_by_default(values, codes):
    table = read_columns({"v": values + codes, "i": range(len(values + codes))})
    assert table.frame["v"].dropna().tolist() == values
    (note,) = table.notes
    assert (
        read_columns({"v": values + codes, "i": 0}, options=note.choices[0].options).frame["v"].notna().all()
    )


def test_code_in_several_columns_is_missing_except_where_it_is_an_ordinary_value():
    table = read_columns({"a": [*ANSWERS, 99, 99], "b": [99, 98, 99, *ANSWERS[1:]], "age": [*AGES, 99, 85]})
    assert table.frame.isna().sum().tolist() == [2, 3, 0]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (ANSWERS, [99]),
        (ANSWERS, [97, 98, 99]),
        (ANSWERS, [9, 9, 9]),
        (AGES, [777, 888]),
        (AGES, [-999]),
        (ANSWERS, [-1] * 3),
    ],
)
def test_doubtful_code_is_a_caution_that_a_confirmed_kind_does_not_dismiss(values, codes):
    columns = {"v": values + codes}
    table = read_columns(columns, columns={"v": "number"})
    assert table.frame["v"].notna().all()
    assert_message(table.get_caution_messages(["v"]), "may be a code", code=sorted(set(map(str, codes))))
    assert read_columns(columns, options=table.notes[0].choices[1].options).cautions(["v"]) == []


def test_caution_names_only_the_columns_of_the_model():
    table = read_columns({"a": [*ANSWERS, 99], "b": [99, *ANSWERS]})
    assert_message(table.get_caution_messages(["b"]), "may be a code", columns=["“b”"])


@pytest.mark.parametrize(
    "values",
    [
        [0] * 10 + [value + 500 for value in AGES],
        [-20, 4, 25] * 8,
        [-80, -20, 4, 25] * 6,
        [-1, 0, 1] * 8,
        [1, 3, 9] * 8,
    ],
)
def test_zeros_and_design_levels_are_not_codes(values):
    assert read_columns({"a": values, "b": values[::-1]}).notes == ()


def test_code_that_first_occurs_in_a_late_block_is_found_by_a_scan(save, small_chunks):
    frame = pd.DataFrame({"v": ANSWERS * 20 + [-99, 3, -98, -99], "w": 1.5})
    result = scan(save(frame.to_csv(index=False)))
    assert pd.concat(result.chunks())["v"].isna().sum() == 3
    assert result.incomplete_columns == {"v"}


@pytest.mark.parametrize("seed", range(12))
def test_nothing_is_invented_in_clean_data(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([12, 30, 100, 400]))
    generators = [
        lambda: rng.normal(rng.uniform(-100, 100), rng.uniform(1, 100), size).round(rng.integers(3)),
        lambda: rng.integers(low := rng.integers(-120, 100), low + rng.integers(2, 1000), size),
        lambda: rng.lognormal(rng.uniform(1, 6), 1, size).round(),
        lambda: rng.poisson(rng.uniform(0.5, 100), size),
        lambda: rng.poisson(6, size) - rng.poisson(2, size),
        lambda: rng.standard_t(3, size).round() * 10,
        lambda: rng.integers(1, rng.choice([6, 8, 10, 11, 100, 101]), size),
        lambda: rng.binomial(1, 0.5, size) * rng.integers(500, 900, size),
    ]
    frame = pd.DataFrame(
        {f"c{index}": generators[index % len(generators)]() for index in range(80)}, dtype=float
    )
    units = {name: rng.choice(["", "", " kg", " m", " s", " K", "%", " p"]) for name in frame}
    texts = pd.DataFrame({name: frame[name].map(f"{{:.15g}}{unit}".format) for name, unit in units.items()})
    table = read(texts.to_csv(index=False).encode())
    pd.testing.assert_frame_equal(table.frame, frame)
    assert table.cautions(frame) == []
