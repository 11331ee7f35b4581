"""`scan` gives the same rows and metadata as `read`, wherever the block boundaries fall."""

import numpy as np
import pandas as pd
import pytest

from linreg import read, scan
from linreg.core.errors import LinregError
from linreg.core.progress import on_progress
from tests.messages import raises_message

ROW_COUNT = 400
BODY = "".join(f"{n},{n * 7 % 50},{'ab'[n % 2]},{n * 3 % 11}\n" for n in range(1, ROW_COUNT + 1))
REGULAR_CSV = "id,x,g,y\n" + BODY
SUMS = [sum(n * 7 % 50 for n in range(1, ROW_COUNT + 1)), sum(n * 3 % 11 for n in range(1, ROW_COUNT + 1))]


def assert_scan_equals_table(scanned, table):
    frame = pd.concat(scanned.chunks())
    assert frame.index.tolist() == table.row_numbers.tolist()
    pd.testing.assert_frame_equal(frame.reset_index(drop=True), table.frame, check_exact=True)
    assert (scanned.row_count, scanned.receipt, scanned.notes) == (
        table.row_count,
        table.receipt,
        table.notes,
    )
    assert (scanned.formats, scanned.left_out, scanned.layout) == (
        table.formats,
        table.left_out,
        table.layout,
    )
    last_column = list(table.frame)[-1]
    pd.testing.assert_frame_equal(pd.concat(scanned.chunks([last_column])), frame[[last_column]])


@pytest.mark.parametrize(
    ("ending", "row_count", "last_cells"),
    [
        ("401,1,c,2\n", 401, [1, "c"]),
        ("401,1,A ,2\n", 401, [1, "a"]),
        ("401,oops,a,2\n", 401, [None, "a"]),
        ("401,NA,NA,2\n", 401, [None, None]),
        ('401,"1,5",a,2\n', 401, [1.5, "a"]),
        ("401,-999,a,2\n", 401, [-999, "a"]),
        ('401, "1", "a, b",2\n', 401, [1, "a, b"]),
        ('401, "1", "b",2\n', 401, [1, "b"]),
        ("401,1,a\n", 401, [1, "a"]),
        ('401,1,"two\n' + "more\n" * 300 + 'lines",2\n', 401, [1, "two " + "more " * 300 + "lines"]),
        ("\n" * 1500 + "401,1,a,2\n", 401, [1, "a"]),
        (f",{SUMS[0]},,{SUMS[1]}\n", 400, [0, "a"]),
        (
            f"Total,{SUMS[0]},,{SUMS[1]}\n\nSource: a survey, of shops, in May, of 2020, by post\n",
            400,
            [0, "a"],
        ),
    ],
    ids=range(13),
)
def test_irregular_last_chunk_gives_same_result_as_read(save, request, ending, row_count, last_cells):
    path = save(REGULAR_CSV + ending)
    table = read(path)
    assert table.row_count == row_count
    assert [None if pd.isna(cell) else cell for cell in table.frame[["x", "g"]].iloc[-1]] == last_cells
    request.getfixturevalue("small_chunks")
    assert_scan_equals_table(scan(path), table)
    assert_scan_equals_table(
        scan(path), read(path)
    )  # the file now exceeds a chunk, so read parses it in a single call


def test_decimal_comma_in_last_chunk_applies_to_earlier_rows(save, small_chunks):
    path = save("x;y\n" + "1.250;1\n2.500;2\n" * 200 + "1.000,5;3\n")
    assert pd.concat(scan(path).chunks())["x"].tolist() == [1250, 2500] * 200 + [1000.5]


def test_thousands_points_in_last_chunk_are_detected(save, small_chunks):
    path = save("x;y\n" + "".join(f"{n};1\n" for n in range(700, 1000)) + "1.000;2\n1.001;3\n")
    assert pd.concat(scan(path).chunks())["x"].tolist() == list(range(700, 1002))


def test_date_in_last_chunk_determines_date_order(save, small_chunks):
    scanned = scan(save("d,y\n" + "03/04/2026,1\n" * 300 + "13/04/2026,2\n"))
    assert (scanned.head.frame["d"][0], scanned.cautions(["d"])) == (pd.Timestamp("2026-04-03"), [])


def test_unnamed_column_with_values_only_in_last_chunk_is_kept(save, small_chunks):
    assert list(scan(save("x,y,\n" + "1,2,\n" * 300 + "3,4,5\n")).formats) == ["x", "y", "Unnamed 3"]


@pytest.mark.parametrize(("ending", "cause"), [("1,2,a,3,4\n", "more cells"), ('1,2,"a,3\n', "never closed")])
def test_malformed_row_in_later_chunk_is_rejected_with_its_line_number(save, small_chunks, ending, cause):
    for reader in (read, scan):
        with pytest.raises(LinregError, match=f"Line 402 .*{cause}"):
            reader(save(REGULAR_CSV + ending + BODY))


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_chunk_boundaries_do_not_split_multibyte_characters(save, small_chunks, encoding):
    path = save(("城市,面积\r\n" + "天津,15\r\n北京,20\r\n" * 200).encode(encoding))
    assert pd.concat(scan(path).chunks())["城市"].tolist() == ["天津", "北京"] * 200


def test_parquet_scan_equals_read(tmp_path, small_chunks):
    frame = pd.DataFrame({"x": np.arange(500) / 7, "g": ["a"] * 499 + ["b"]})
    frame.to_parquet(path := tmp_path / "table.parquet", row_group_size=120)
    scanned = scan(path)
    assert pd.concat(scanned.chunks()).to_dict("list") == frame.to_dict("list")
    assert_scan_equals_table(scanned, read(path))


def test_only_head_rows_are_retained(save):
    scanned = scan(save("x,c\n" + "1,1\n2,1\n" * 55_000 + "3,2\n"))
    assert (scanned.row_count, len(scanned.head.frame), scanned.left_out) == (110_001, 100_000, {})


def test_progress_is_reported(save, small_chunks):
    fractions = []
    with on_progress(lambda task, fraction: fractions.append(fraction)):
        scan(save(REGULAR_CSV))
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.5 < fractions[-1] == 1


def test_changed_file_or_unknown_column_is_rejected(save):
    scanned = scan(save(REGULAR_CSV))
    with raises_message("no column {column}", column="“z”"):
        next(scanned.chunks(["z"]))
    save(REGULAR_CSV + "1,2,a,3\n")
    with raises_message("has changed"):
        next(scanned.chunks())
