"""The paths for large files give the same table as the path for small ones."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import linreg as lr
from linreg.io.cell_source import InputFile
from linreg.io.formats import parquet
from linreg.io.formats.csv import body_reader
from linreg.io.formats.csv.detection import DELIMITED_TEXT
from linreg.parsing.cells import Cells, to_text_array

ROWS = [
    f"{n % 90}.5,{['north', 'North', 'south'][n % 3]},{n % 28 + 1}/02/2024,${n % 7}\n" for n in range(3000)
]
CSV = "x,g,day,y\n" + "".join(ROWS)


def assert_tables_equal(table, expected):
    pd.testing.assert_frame_equal(table.frame, expected.frame, check_exact=True)
    assert (table.receipt, table.formats) == (expected.receipt, expected.formats)
    assert table.changed_cells == expected.changed_cells


@pytest.mark.parametrize("is_upload", [False, True])
def test_a_regular_file_is_parsed_in_one_call(save, monkeypatch, is_upload):
    monkeypatch.setattr(body_reader, "CHUNK_BYTES", 1000)
    monkeypatch.delattr(body_reader.BodyReader, "_iterate_chunk_blocks")
    frame = lr.read(CSV.encode() if is_upload else save(CSV)).frame
    assert frame.to_dict("list") == {
        "x": [n % 90 + 0.5 for n in range(3000)],
        "g": ["north", "north", "south"] * 1000,
        "day": [pd.Timestamp(2024, 2, n % 28 + 1) for n in range(3000)],
        "y": [n % 7 for n in range(3000)],
    }


@pytest.mark.parametrize("cell", ["oops", "NA", "True", "", '"1,5"', "1" + "0" * 25])
def test_a_late_word_among_numbers_gives_the_same_table_as_chunks(save, monkeypatch, cell):
    # pandas infers types for each 16,384 rows of a table this wide.
    row = ",1" * 39 + "\n"
    header = ",".join(f"c{index}" for index in range(40))
    path = save(f"{header}\n" + f"2.5{row}" * 17_000 + f"{cell}{row}3{row}")
    expected = lr.read(path)
    monkeypatch.setattr(body_reader, "CHUNK_BYTES", 1_000_000)
    assert_tables_equal(lr.read(path), expected)


def test_words_that_pandas_takes_for_numbers_keep_their_text(save, monkeypatch):
    path = save("g,y\n" + "Infinity,1\n+Infinity,2\n" * 200)
    expected = lr.read(path)
    monkeypatch.setattr(body_reader, "CHUNK_BYTES", 1000)
    assert_tables_equal(lr.read(path), expected)


@pytest.mark.parametrize("ending", [b"", b"\n", b"\xe9\n", b"\0\n", b"\r"])
def test_byte_statistics_span_segments(monkeypatch, ending):
    monkeypatch.setattr("linreg.io.cell_source._BUFFER_BYTES", 16)
    monkeypatch.setattr("linreg.io.cell_source._SEGMENT_BYTES", 64)
    data = b"1,2\n" * 100 + b"3,4" + ending
    statistics = InputFile("table.csv", data, len(data)).byte_statistics
    assert (statistics.line_count, statistics.is_ascii) == (101, data.isascii())
    assert statistics.is_regular == (ending not in (b"\0\n", b"\r"))


@pytest.mark.parametrize("separator", ",;\t| ")
def test_the_cells_of_a_long_text_file_are_estimated(separator):
    data = ("a,b,c\n" + "1.5,22,333\n" * 100_000).replace(",", separator).encode()
    assert DELIMITED_TEXT.count_cells(InputFile("table.csv", data, len(data))) == pytest.approx(300_000, 0.01)


@pytest.mark.parametrize(
    "arrow_type",
    [
        pa.date32(),
        pa.timestamp("ms"),
        pa.timestamp("ns"),
        pa.timestamp("us", "UTC"),
        pa.timestamp("us", "Asia/Kolkata"),
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rules": {"local_time": False}},
        {"columns": {"t": "text"}},
        {"missing": "1970-01-04"},
        {"skip_rows": 2},
    ],
    ids=str,
)
def test_stored_timestamps_are_read_as_their_text_would_be(tmp_path, monkeypatch, arrow_type, options):
    counts = [None, 3, -4001, 19_000, None] + ([] if arrow_type == pa.date32() else [1_700_000_123_456])
    table = pa.table({"t": pa.array(counts, arrow_type), "y": range(len(counts))})
    pq.write_table(table, path := tmp_path / "table.parquet")
    result = lr.read(path, **options)
    monkeypatch.setattr(parquet, "build_timestamp_cells", lambda array: Cells(texts=to_text_array(array)))
    assert_tables_equal(result, lr.read(path, **options))


def test_stored_timestamps_are_not_formatted(tmp_path, monkeypatch):
    frame = pd.DataFrame({"t": pd.date_range("2024-03-01", periods=5000, freq="37min", unit="us"), "y": 1.5})
    frame.to_parquet(path := tmp_path / "table.parquet")
    lengths = []
    monkeypatch.setattr(
        "linreg.io.formats.timestamps.to_text_array",
        lambda array: lengths.append(len(array)) or to_text_array(array),
    )
    pd.testing.assert_frame_equal(lr.read(path).frame, frame)
    assert max(lengths) == 1


def test_an_upload_is_parsed_in_chunks_where_no_file_in_memory_is_possible(tmp_path, monkeypatch):
    expected = lr.read(CSV.encode())
    monkeypatch.setattr(body_reader, "CHUNK_BYTES", 10_000)
    monkeypatch.setattr(body_reader, "_MEMORY_DIRECTORY", tmp_path / "absent")
    assert_tables_equal(lr.read(CSV.encode()), expected)
