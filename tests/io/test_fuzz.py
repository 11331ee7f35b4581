"""Fuzz tests: any input gives a well-formed table or a LinregError."""

import io
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linreg import read
from linreg.core.errors import LinregError
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import parse_date_series, parse_number_series

STRUCTURAL_TOKENS = [
    *(",", ",", ";", "\t", "|", " ", "  ", "\n", "\n", "\n", "\r", "\r\n"),
    *('"', '""', "\0", "\x1a", "\ufeff", "#", "# "),
]
CELL_TOKENS = [
    *("1", "2", "0", "1.5", "1,286", "1.234", "-", "(", ")", "$", "%", "e"),
    *("1e999", "1e308", "9" * 25, "-200", "１"),
    *("x", "y", "kg", "NA", "Total", "Average", "Source:", "TRUE", "inf", "é", "价", "---", "sep=", "٣", "²"),
    *("03/04/2026", "2024-01-31", "0000-00-00", " 10:30", "Z", "+02:00", "Jan", "/"),
]
TOKENS = STRUCTURAL_TOKENS + CELL_TOKENS
TRAINING_FORMATS = {
    "x": ColumnFormat("number", ","),
    "y": ColumnFormat("date"),
    "kg": ColumnFormat("boolean"),
}
OVERRIDES = [
    *[{}] * 6,
    *({"header": row} for row in (0, 1, 2)),
    *({"separator": separator} for separator in (",", " ", "aligned", "none")),
    *({"columns": {"x": {"kind": kind}}} for kind in ("number", "text", "date")),
    *({"like": TRAINING_FORMATS}, {"units_row": 2}, {"keep_rows": [1, 2, 3]}, {"skip_rows": [1, 3]}),
    *({"missing": [1, "x"]}, {"decimal": ","}, {"encoding": "utf-16"}),
]


def is_read_or_rejected(data, **overrides):
    """Return whether reading `data` with `overrides` gives a well-formed table or a LinregError."""
    try:
        table = read(data, **overrides)
    except LinregError as error:
        return bool(str(error))
    frame = table.frame
    assert list(frame) == list(table.formats)
    assert len(frame) == len(table.row_numbers) == table.row_count > 0
    assert (np.diff(table.row_numbers) > 0).all()
    assert all(str(dtype) in ("float64", "datetime64[us]", "category", "str") for dtype in frame.dtypes)
    return not np.isinf(frame.select_dtypes(float).to_numpy()).any()


def generate_text(rng):
    def join_random_tokens(max_count):
        return "".join(rng.choices(TOKENS, k=rng.randint(0, max_count)))

    if rng.random() < 0.4:
        return join_random_tokens(40)
    separator, default_cells = rng.choice(",;\t "), rng.choices(CELL_TOKENS, k=3)
    rows = [
        [join_random_tokens(3) if rng.random() < 0.2 else cell for cell in default_cells]
        for _ in range(rng.randint(1, 9))
    ]
    return "\n".join(separator.join(row) for row in [["x", "y", "kg"], *rows])


@pytest.mark.parametrize("seed", range(15))
def test_random_text_is_read_or_rejected(seed):
    rng = random.Random(seed)
    for _ in range(100):
        data, overrides = generate_text(rng).encode(), rng.choice(OVERRIDES)
        assert is_read_or_rejected(data, **overrides), (data, overrides)


@given(st.binary(max_size=200))
def test_random_bytes_are_read_or_rejected(data):
    assert is_read_or_rejected(data)


@pytest.mark.parametrize(
    ("writer", "trial_count"), [("to_parquet", 150), ("to_stata", 150), ("to_excel", 15)]
)
def test_corrupted_files_are_read_or_rejected(writer, trial_count):
    stream, rng = io.BytesIO(), random.Random(0)
    getattr(pd.DataFrame({"x": [1.5, 2, 3], "g": ["a", "b", "é"]}), writer)(stream)
    for _ in range(trial_count):
        data = bytearray(stream.getvalue())
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        assert is_read_or_rejected(bytes(data[: rng.choice([None, None, len(data) // 2])]))


@settings(max_examples=150)
@given(
    st.lists(
        st.one_of(
            st.text(),
            st.lists(st.sampled_from(TOKENS), max_size=4).map("".join),
            st.floats(),
            st.integers(),
        )
    )
)
def test_random_series_cells_are_parsed(cells):
    series = pd.Series(cells, dtype=object)
    assert len(parse_date_series(series)) == len(cells)
    assert not np.isinf(parse_number_series(series)).any()
