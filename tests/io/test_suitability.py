"""Detection of the columns that are not default inputs."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg import read
from linreg.io.suitability import find_unsuitable_inputs
from linreg.io.table import Table


def build_mixed_frame(row_count):
    rng, row_numbers = np.random.default_rng(0), np.arange(1, row_count + 1)
    return pd.DataFrame(
        {
            "x": row_numbers,
            "No.": row_numbers,
            "Unnamed: 0": rng.permutation(row_count),
            "customer_id": rng.integers(1000, 1020, row_count),
            "paid": rng.integers(0, 500, row_count),
            "order": rng.integers(0, 5, row_count),
            "index": rng.random(row_count),
            "same": 0.1,
            "same word": "a",
            "nothing": np.nan,
            "few": np.where(row_numbers % 3 == 0, row_numbers, np.nan),
            "half": np.where(row_numbers % 2 == 0, row_numbers, np.nan),
            "rare": (row_numbers == 7).astype(int),
            "name": [f"n{number}" for number in row_numbers],
            "remark": [f"r{number * 2 // 3}" for number in row_numbers],
            "region": rng.choice(["a", "b", "c"], row_count),
            "day": pd.date_range("2020-01-01", periods=row_count),
            "flag": row_numbers % 2 == 0,
        }
    )


EXPECTED_KINDS = {
    **dict.fromkeys(["No.", "Unnamed: 0", "customer_id", "name"], "id"),
    **{"same": "constant", "same word": "constant", "nothing": "empty", "few": "sparse", "remark": "text"},
}


@pytest.mark.parametrize("row_count", [30, 4500])
def test_frame_and_its_csv_have_same_unsuitable_columns(row_count):
    frame = build_mixed_frame(row_count)
    unsuitable_columns = find_unsuitable_inputs(frame)
    assert {name: unsuitable.kind for name, unsuitable in unsuitable_columns.items()} == EXPECTED_KINDS
    assert read(frame.to_csv(index=False).encode()).unsuitable_reasons == {
        name: unsuitable.reason for name, unsuitable in unsuitable_columns.items()
    }


def test_extension_dtypes_and_non_string_labels_are_supported():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, None, None], dtype="Int64"),
            1: [[1], [2], [1], [2]],
            (2, 3): pd.Categorical(["a"] * 4, categories=["a", "b"]),
            4: pd.array([1.5, 2, 3, 4], dtype="double[pyarrow]"),
            5: pd.Series([1.5, 2, 3, 4], dtype=object),
            6: pd.date_range("2020", periods=4, tz="UTC"),
            7: pd.array([True, False, None, True]),
            8: [None] * 4,
        }
    )
    assert {name: unsuitable.kind for name, unsuitable in find_unsuitable_inputs(frame).items()} == {
        0: "sparse",
        (2, 3): "constant",
        8: "empty",
    }


def test_from_frame_wraps_without_copying():
    frame = pd.DataFrame({"x": [1.0, 2.0], "g": ["a", "b"]})
    table = Table.from_frame(frame, "demo")
    assert table.frame is frame
    assert (table.receipt, table.formats["g"].kind) == ("2 rows, 2 columns", "text")


GROUP_NUMBERS = np.repeat(np.arange(12), 10)
IDENTIFIER_COLUMNS = {
    "patient_id": [f"P{number}" for number in GROUP_NUMBERS],
    "store": GROUP_NUMBERS + 1,
    "Subject": GROUP_NUMBERS * 7 + 300,
    "Store No": GROUP_NUMBERS % 3,
    "Kundennummer": GROUP_NUMBERS + 5000,
    "clinic": [f"C{number % 4}" for number in GROUP_NUMBERS],
    "participant": ["abcdefghijkl"[number] for number in GROUP_NUMBERS],
    "Phone Number": 5_550_000 + np.arange(120) * 37,
    "SKU": 100_000 + np.arange(120) * 991,
}
ORDINARY_COLUMNS = {
    "species": ["abcdefghijkl"[number] for number in GROUP_NUMBERS],
    "neighbourhood": [f"N{number}" for number in GROUP_NUMBERS],
    "subject": ["Maths", "Art", "History"] * 40,
    "student": GROUP_NUMBERS % 2,
    "customers": GROUP_NUMBERS * 10,
    "store size": GROUP_NUMBERS * 100,
    "phone": GROUP_NUMBERS % 3,
    "Unnamed: 3": np.arange(120) * 37 % 1000,
}


def test_group_identifiers_and_codes_are_not_inputs_but_ordinary_categories_are():
    frame = pd.DataFrame(IDENTIFIER_COLUMNS | ORDINARY_COLUMNS)
    assert set(find_unsuitable_inputs(frame)) == set(IDENTIFIER_COLUMNS)
    assert set(read(frame.to_csv(index=False).encode()).left_out) == set(IDENTIFIER_COLUMNS)


@pytest.mark.parametrize("name", ["zip", "ZipCode", "customer_postcode", "PLZ", "Código postal"])
def test_numeric_postcodes_are_not_a_slope(name):
    assert name in find_unsuitable_inputs(pd.DataFrame({name: 10_000 + GROUP_NUMBERS * 501}))


@pytest.mark.parametrize(
    ("name", "template", "level_count", "is_input"),
    [
        ("school", "S{}", 12, False),
        ("group", "g{}", 12, False),
        ("group", "g{}", 3, True),
        ("school", "{}", 12, True),
    ],
)
def test_an_ambiguous_name_is_a_group_id_only_with_many_numbered_levels(
    name, template, level_count, is_input
):
    lines = [f"{template.format(index % level_count)},{index**2 % 17},{index**3 % 23}" for index in range(96)]
    table = lr.read("\n".join([f"{name},x,y", *lines]).encode())
    for data in (table, table.frame):
        assert (name in lr.fit(data, "y").inputs) == is_input
