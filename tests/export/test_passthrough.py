"""A prediction file preserves every column of its input."""

import csv
import io
import pickle
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
lazy import dask.dataframe as dd

import linreg as lr
from tests.export.helpers import convert_workbooks
from tests.messages import raises_message

COLUMNS = {
    "id": ["123456789012345678", "123456789012345679", "123456789012345680", "123456789012345681"],
    "zip": ["10001", "90210", "", "00501"],
    "turnover": ["4006381333931", "4006381333932", "4006381333933", "4006381333934"],
    "X": ["1", "2.50", "big", "NA"],
    "region": ["North", "north ", "NORTH", "n/a"],
    "cost": ["$1,200", "-$35.50", "($4,000)", "$7"],
    "share": ["1.1%", "20%", "-3%", "100%"],
    "day": ["2024-03-01", "2024-03-02", "", "2024-12-31"],
    "due": ["31/01/2024", "1/2/2024", "soon", "15/03/2024"],
    "count": ["1", "", "-999", "4"],
    "seat": ["12A", "13A", "14A", "1A"],
}
OUTPUT_COLUMNS = ["prediction", "low", "high", "note", "range_level", "range_kind"]
READERS = {
    "read": lr.read,
    "read like": lambda path: lr.read(path, like={"x": lr.read(b"x\n1\n2\n").formats["x"]}),
    "read bytes": lambda path: lr.read(path.read_bytes()),
    "scan": lr.scan,
}


@pytest.fixture(params=READERS)
def case_reader(request, monkeypatch):
    monkeypatch.setattr("linreg.parsing.cells.MAX_BLOCK_CELLS", 25)
    return READERS[request.param]


@pytest.fixture
def csv_path(tmp_path):
    path = tmp_path / "cases.csv"
    with path.open("w", newline="") as stream:
        rows = list(zip(*COLUMNS.values(), strict=True))
        csv.writer(stream).writerows([["Cases for March"], [], COLUMNS, *rows[:2], [], *rows[2:]])
    return path


@pytest.fixture
def output_writer(line_model, tmp_path):
    def write_file(data, suffix, **options):
        lr.write_predictions(line_model, data, path := tmp_path / f"out{suffix}", **options)
        return path

    return write_file


def read_csv_columns(path):
    rows = csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""))
    return {name: values for name, *values in zip(*rows, strict=True)}


def read_xlsx_columns(path, attribute="value"):
    sheet = openpyxl.load_workbook(path).active
    return {heading.value: [getattr(cell, attribute) for cell in cells] for heading, *cells in sheet.columns}


def select_columns(columns, expected):
    return {name: columns[name] for name in expected}


def test_csv_output_preserves_the_text_of_every_cell(case_reader, csv_path, output_writer):
    columns = read_csv_columns(output_writer(case_reader(csv_path), ".csv"))
    assert list(columns) == [*COLUMNS, *OUTPUT_COLUMNS]
    assert select_columns(columns, COLUMNS) == COLUMNS
    assert [value and round(float(value), 6) for value in columns["prediction"]] == [3, 6, "", ""]


def test_excel_output_stores_parsed_text_as_numbers_and_dates(case_reader, csv_path, output_writer):
    columns = read_xlsx_columns(output_writer(case_reader(csv_path), ".xlsx"))
    assert select_columns(columns, COLUMNS) == {
        "id": COLUMNS["id"],
        "zip": ["10001", "90210", None, "00501"],
        "turnover": [4006381333931, 4006381333932, 4006381333933, 4006381333934],
        "X": [1, 2.5, "big", "NA"],
        "region": COLUMNS["region"],
        "cost": [1200, -35.5, -4000, 7],
        "share": [0.011, 0.2, -0.03, 1],
        "day": [datetime(2024, 3, 1), datetime(2024, 3, 2), None, datetime(2024, 12, 31)],
        "seat": COLUMNS["seat"],
        "due": [datetime(2024, 1, 31), datetime(2024, 2, 1), "soon", datetime(2024, 3, 15)],
        "count": [1, None, -999, 4],
    }


def test_a_spreadsheet_displays_each_cell_as_typed(csv_path, output_writer, tmp_path):
    path = output_writer(lr.read(csv_path), ".xlsx")
    convert_workbooks([path], "csv:Text - txt - csv (StarCalc):44,34,76", tmp_path)
    assert select_columns(read_csv_columns(tmp_path / "out.csv"), COLUMNS) == COLUMNS


def test_parquet_types_a_text_column_only_without_loss(case_reader, csv_path, output_writer):
    columns = pq.read_table(output_writer(case_reader(csv_path), ".parquet")).to_pydict()
    assert select_columns(columns, COLUMNS) == COLUMNS | {
        "zip": ["10001", "90210", None, "00501"],
        "turnover": [4006381333931, 4006381333932, 4006381333933, 4006381333934],
        "day": [date(2024, 3, 1), date(2024, 3, 2), None, date(2024, 12, 31)],
        "count": [1, None, -999, 4],
    }


def test_decimal_commas_are_parsed_and_ambiguous_dates_stay_text(output_writer):
    content = b"x;cost;when\n1,5;1.200,50;03/04/2026\n2;1.000;04/05/2026\n"
    columns = read_xlsx_columns(output_writer(READERS["read like"](content), ".xlsx"))
    assert [columns[name] for name in ("x", "cost", "when")] == [
        [1.5, 2],
        [1200.5, 1000],
        ["03/04/2026", "04/05/2026"],
    ]


WORKBOOK_COLUMNS = {
    "id": COLUMNS["id"][:3],
    "zip": ["00501", 10001, None],
    "turnover": [4006381333931, 4006381333932, None],
    "x": [1, 2.5, "big"],
    "day": [datetime(2024, 3, 1), datetime(2024, 3, 2, 12, 30), None],
    "start": [time(9, 30), time(17), None],
    "paid": [True, False, None],
}


@pytest.mark.parametrize("reader_name", ["read", "read like"])
def test_a_workbook_keeps_the_type_of_each_cell(reader_name, output_writer, tmp_path):
    workbook = openpyxl.Workbook()
    for row in [list(WORKBOOK_COLUMNS), *zip(*WORKBOOK_COLUMNS.values(), strict=True)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "cases.xlsx")
    table = READERS[reader_name](tmp_path / "cases.xlsx")
    path = output_writer(table, ".xlsx")
    assert select_columns(read_xlsx_columns(path), WORKBOOK_COLUMNS) == WORKBOOK_COLUMNS
    assert read_xlsx_columns(path, "number_format")["turnover"][:2] == ["0", "0"]
    columns = pq.read_table(output_writer(table, ".parquet")).to_pydict()
    mixed_columns = {"zip": ["00501", "10001", None], "x": ["1", "2.5", "big"]}
    assert select_columns(columns, WORKBOOK_COLUMNS) == WORKBOOK_COLUMNS | mixed_columns
    columns = read_csv_columns(output_writer(table, ".csv"))
    assert columns["turnover"] == ["4006381333931", "4006381333932", ""]
    assert columns["day"] == ["2024-03-01", "2024-03-02 12:30:00", ""]


TYPED_TABLE = pa.table(
    {
        "x": pa.array([1, 2, 3], pa.int8()),
        "id": [123456789012345678, None, 123456789012345679],
        "zip": ["00501", "10001", None],
        "turnover": [4006381333931.0, None, 0.1 + 0.2],
        "ratio": pa.array([0.1, 0.5, None], pa.float32()),
        "cost": [Decimal("1200.50"), None, Decimal("1234567890123456.78")],
        "day": [date(2024, 3, 1), None, date(2024, 3, 3)],
        "wait": [timedelta(hours=36), None, timedelta(0)],
        "paid": [True, None, False],
    }
)


@pytest.mark.parametrize("reader_name", [*READERS, "pandas", "dask"])
def test_typed_columns_keep_their_types(reader_name, output_writer, tmp_path):
    pq.write_table(TYPED_TABLE, source_path := tmp_path / "cases.parquet")
    if reader_name in READERS:
        data = READERS[reader_name](source_path)
    elif reader_name == "pandas":
        data = TYPED_TABLE.to_pandas(integer_object_nulls=True)
    else:
        data = dd.from_pandas(TYPED_TABLE.to_pandas(types_mapper=pd.ArrowDtype), npartitions=2)
    path = output_writer(data, ".parquet")
    assert pq.read_table(path).select(TYPED_TABLE.column_names).to_pydict() == TYPED_TABLE.to_pydict()
    assert pd.read_parquet(path)["id"].dropna().tolist() == [123456789012345678, 123456789012345679]
    expected = {
        "id": ["123456789012345678", None, "123456789012345679"],
        "zip": ["00501", "10001", None],
        "turnover": [4006381333931, None, 0.1 + 0.2],
        "ratio": [0.1, 0.5, None],
        "cost": [1200.5, None, "1234567890123456.78"],
        "day": [datetime(2024, 3, 1), None, datetime(2024, 3, 3)],
        "wait": [timedelta(hours=36), None, timedelta(0)],
        "paid": [True, None, False],
    }
    assert select_columns(read_xlsx_columns(output_writer(data, ".xlsx")), expected) == expected
    columns = read_csv_columns(output_writer(data, ".csv"))
    assert columns["id"] == ["123456789012345678", "", "123456789012345679"]
    assert columns["turnover"] == ["4006381333931", "", "0.30000000000000004"]


def test_a_stata_file_keeps_its_labels_and_types(output_writer, tmp_path):
    frame = pd.DataFrame(
        {
            "x": pd.array([0.1, 2, 3], "float32").to_numpy(),
            "zip": ["00501", "10001", "00601"],
            "region": pd.Categorical(["North", None, "north"]),
            "day": pd.to_datetime(["2024-03-01", None, "2024-03-03"]),
        }
    )
    frame.to_stata(tmp_path / "cases.dta", write_index=False, convert_dates={"day": "td"})
    columns = read_xlsx_columns(output_writer(lr.read(tmp_path / "cases.dta"), ".xlsx"))
    assert select_columns(columns, frame) == {
        "x": [0.1, 2, 3],
        "zip": ["00501", "10001", "00601"],
        "region": ["North", None, "north"],
        "day": [datetime(2024, 3, 1), None, datetime(2024, 3, 3)],
    }


def test_text_of_a_target_file_is_preserved(output_writer):
    table = lr.read(b"x,zip\n1,00501\n2,00601\n3,00701\n", b"y\n\n$1.50\n$2\ntbd\n")
    assert read_csv_columns(output_writer(table, ".csv"))["y"] == ["$1.50", "$2", "tbd"]


def test_a_column_that_the_caller_edited_is_written_as_edited(csv_path, output_writer):
    table = lr.read(csv_path)
    table.frame["X"] = [5.0, 6.0, 7.0, 8.0]
    table.frame.loc[0, "count"] = 9
    table.frame["added"] = "a"
    columns = read_csv_columns(output_writer(table, ".csv"))
    assert columns["X"] == ["5", "6", "7", "8"]
    assert (columns["count"][0], columns["added"][0], columns["id"]) == ("9", "a", COLUMNS["id"])


def test_small_table_is_written_after_its_file_is_deleted(csv_path, output_writer):
    table = pickle.loads(pickle.dumps(lr.read(csv_path)))
    csv_path.unlink()
    assert read_csv_columns(output_writer(table, ".csv"))["id"] == COLUMNS["id"]


def test_large_file_that_changed_is_rejected(csv_path, output_writer, monkeypatch):
    monkeypatch.setattr("linreg.io.origin.MAX_RETAINED_BYTES", 0)
    table = lr.read(csv_path)
    csv_path.write_text("X\n1\n")
    with raises_message("changed or removed"):
        output_writer(table, ".csv")


@pytest.mark.parametrize(
    ("log_target", "average", "expected"),
    [
        (False, False, "one new case"),
        (False, True, "average of such cases"),
        (True, False, "one new case; typical (median) prediction"),
        (True, True, "average of such cases"),
    ],
)
def test_the_file_records_the_level_and_kind_of_its_range(log_target, average, expected, tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [3, 5, 8, 9]})
    model = lr.fit(frame, lr.log("y") if log_target else "y")
    lr.write_predictions(model, frame, tmp_path / "out.csv", level=0.8, average=average)
    columns = read_csv_columns(tmp_path / "out.csv")
    assert (columns["range_level"], columns["range_kind"]) == (["0.8"] * 4, [expected] * 4)
