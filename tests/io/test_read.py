"""Encodings, invalid files and separate target files in `read`."""

import pytest

from linreg import read
from tests.messages import raises_message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encoding_is_detected(encoding):
    frame = read("Größe (°C),région\n1,Zürich\n2,Genève\n".encode(encoding)).frame
    assert frame.to_dict("list") == {"Größe (°C)": [1, 2], "région": ["Zürich", "Genève"]}


def test_encoding_is_detected_after_a_megabyte_of_ascii():
    data = ("x,town\n" + "1234567,Lausanne\n" * 80_000 + "2,Genève\n").encode("cp1252")
    assert read(data).frame["town"].iloc[-1] == "Genève"


def test_encoding_override_is_used():
    assert list(read("цена,y\n1,2\n".encode("cp1251"), encoding="cp1251").frame) == ["цена", "y"]


@pytest.mark.parametrize(
    ("data", "msgid", "params"),
    [
        (b"", "is empty", {}),
        (b"\n \n", "is empty", {}),
        (b"x,y\n", "no rows of data", {}),
        (b"x,y\n1,2\n3,4,5\n6,7\n", "more cells", {"line": 3}),
        (b"x,y\n1,2,5\n2,3,5\n", "more cells", {"line": 2}),
        (b"x y\n1 2\n3\n4 5\n", "fewer cells", {"line": 3}),
        (b'x,y\n1,2\n1,"a\n2,b\n', "never closed", {"line": 3}),
        (b"<html><table></table></html>", "web page", {}),
        (b'[{"x": 1}]', "JSON", {}),
        (b"\x1f\x8b\x08\x00", "compressed", {}),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text", {}),
        (b"PK\x03\x04 and no more", "damaged", {}),
        (b"PAR1\x15 and no more", "damaged", {}),
    ],
)
def test_error_for_an_invalid_file_names_the_cause(data, msgid, params):
    with raises_message(msgid, **params):
        read(data)


def test_decoding_error_names_the_line():
    with raises_message("was not recognised", line=502):
        read(b"x,t\n" + b"1,a\n" * 500 + b"2,\xff\n", encoding="utf-8")


@pytest.mark.parametrize("path", ["absent.csv", "http://localhost/table.csv", "a\0b"])
def test_string_source_is_always_a_local_path(path):
    with raises_message("Give the path of a file", path=path):
        read(path)


def test_target_file_is_appended_as_the_last_column(save):
    table = read(save("1 2\n3 4\n5 7\n", "x.dat"), save("1,5\n2,5\n9\n", "y.dat"))
    assert table.frame.to_dict("list") == {"x1": [1, 3, 5], "x2": [2, 4, 7], "y": [1.5, 2.5, 9]}
    assert table.receipt.startswith("3 rows, 3 columns")


@pytest.mark.parametrize(
    ("inputs", "target", "msgid", "params"),
    [
        (
            b"1 2\n3 4\n",
            b"1\n2\n3\n",
            "one row for each case",
            {"input_rows": "2 rows", "target_rows": "3 rows"},
        ),
        (b"1 2\n3 4\n", b"1\t2\n3\t4\n", "must hold one column", {}),
        (b"1\n\n3\n4\n", b"1\n2\n\n4\n", "blank lines in different places", {}),
    ],
)
def test_mismatched_target_file_is_rejected(inputs, target, msgid, params):
    with raises_message(msgid, **params):
        read(inputs, target)
