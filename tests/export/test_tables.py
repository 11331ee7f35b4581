"""Tables and predictions written as CSV, Excel and Parquet."""

import csv
import io
from datetime import datetime
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
lazy import dask.dataframe as dd

import linreg as lr
from linreg.core.errors import UnknownOptionError
from linreg.export.tables.columns import are_all_matches
from linreg.export.tables.writers import append_predictions, serialize_csv, serialize_xlsx

TEXTS = [
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    " +A1",
    "-5",
    'a,"b"\nc',
    "<r>x</r>",
    "http://example.com",
    "{=A1}",
    "价格",
]
SPECIAL_VALUES_FRAME = pd.DataFrame(
    {
        "=name": TEXTS,
        "number": [-1.5, np.nan, np.inf, *[0.1] * 7],
        "day": pd.to_datetime(["2024-03-01", None, *["1850-01-02"] * 8]),
        "id": 12345678901234567,
    }
)


def test_csv_escapes_formulas_but_not_numbers():
    content = serialize_csv(SPECIAL_VALUES_FRAME)
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row[0] for row in rows] == ["'=name", *("'" + text for text in TEXTS[:4]), *TEXTS[4:]]
    assert [row[1:3] for row in rows[1:3]] == [["-1.5", "2024-03-01"], ["", ""]]


def test_excel_keeps_text_as_text_and_numbers_as_numbers():
    sheet = openpyxl.load_workbook(io.BytesIO(serialize_xlsx(SPECIAL_VALUES_FRAME))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=name", *TEXTS]
    ]
    assert [cell.value for cell in sheet[2]][1:] == [-1.5, datetime(2024, 3, 1), "12345678901234567"]
    assert [cell.value for cell in sheet[3]][1:3] == [None, None]
    assert [cell.value for cell in sheet[4]][1:3] == ["inf", "1850-01-02 00:00:00"]


def test_only_a_named_index_is_written():
    frame = pd.DataFrame({"x": pd.Categorical(["a", None])}, index=[7, 9])
    assert serialize_csv(frame.rename_axis("Row")).decode("utf-8-sig") == '"Row","x"\n7,"a"\n9,\n'
    assert serialize_csv(frame[:0]).decode("utf-8-sig") == '"x"\n'


def test_name_collision_renames_the_prediction_column():
    rows = pd.DataFrame({"note": ["user"], "note (2)": ["user 2"]}, index=[5])
    joined = append_predictions(rows, pd.DataFrame({"prediction": [1.0], "note": ["model"]}))
    assert joined.loc[5].to_dict() == {
        "note": "user",
        "note (2)": "user 2",
        "prediction": 1,
        "note (3)": "model",
    }


@pytest.mark.parametrize(
    ("extension", "output_reader"),
    [("csv", pd.read_csv), ("xlsx", partial(pd.read_excel, engine="openpyxl")), ("parquet", pd.read_parquet)],
)
@pytest.mark.parametrize("case_reader", [lr.read, lr.scan, pd.read_csv])
def test_predictions_are_written_beside_their_rows(case_reader, extension, output_reader, cases, tmp_path):
    model = lr.fit(lr.read(cases / "levels.csv"), "y")
    lr.write_predictions(model, case_reader(cases / "levels_new.csv"), tmp_path / f"out.{extension}")
    written = output_reader(tmp_path / f"out.{extension}")
    assert list(written.columns) == [
        *pd.read_csv(cases / "levels_new.csv"),
        "prediction",
        "low",
        "high",
        "note",
        "range_level",
        "range_kind",
    ]
    assert written["prediction"].tolist() == pytest.approx([21, np.nan, 21], nan_ok=True)
    assert "West" in written["note"][1]


@pytest.mark.parametrize(("extension", "output_reader"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_partitions_with_different_types_are_written_to_one_file(extension, output_reader, tmp_path):
    model = lr.fit(pd.DataFrame({"x": [1, 2, 3], "y": [3, 5, 7]}), "y")
    frame = pd.DataFrame({"x": [2.0, 3.0, np.nan, 9.0], "tag": [None, None, "a", "b"]})
    lr.write_predictions(model, dd.from_pandas(frame, npartitions=2), tmp_path / f"out.{extension}")
    written = output_reader(tmp_path / f"out.{extension}")
    assert written["prediction"].tolist() == pytest.approx([5, 7, np.nan, 19], nan_ok=True)
    assert written["tag"].fillna("").tolist() == ["", "", "a", "b"]


def test_write_predictions_rejects_an_unknown_keyword(line_model, tmp_path):
    with pytest.raises(UnknownOptionError, match="levle"):
        lr.write_predictions(line_model, {"x": 1}, tmp_path / "out.csv", levle=0.9)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1", None, "22"], True),
        ([None], True),
        (["1", "2\n3"], False),
        (["1", ""], False),
        (["1x", "2"], False),
    ],
)
def test_joined_matching_treats_each_cell_separately(texts, expected):
    assert are_all_matches(pa.array(texts, pa.large_string()), r"0|\d+") == expected
