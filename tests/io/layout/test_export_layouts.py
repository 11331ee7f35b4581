"""Second tables, stacked headers, prose above aligned columns, and transposed tables."""

import pandas as pd
import pytest

from linreg import read, scan
from tests.messages import assert_message, find_messages, raises_message

BODY = "1,4,10\n2,3,12\n3,8,19\n4,1,11\n"
WIDE_TABLE = (
    "Labour market\n\n{corner}2019,2020,2021,2022,2023\n"
    "{first}jobs,10.5,11,12.5 p,14,15\n{second}pay,300,310,..,335,350\n"
    "\nSource: a survey\n"
)


@pytest.mark.parametrize(
    ("rest", "columns"),
    [
        ("\nRésumé annuel\na,b,y\n7,8,9\n8,9,1\n", ["a", "b", "y"]),
        ("Table 2\na,b,y\n7,8,9\n8,9,1\n", ["a", "b", "y"]),
        ("\n\n2024\n\na,b,y\n7,8,9\n8,9,1\n", ["a", "b", "y"]),
        ("\nu,v\n7,8\n8,9\n", ["u", "v"]),
        ("\nBy region\nin thousands\nu,g,w,z,t\n7,N,1,2,3\n8,S,4,5,6\n", ["u", "g", "w", "z", "t"]),
        ("Total,16,52\n\nNext\nu,v,w\n7,8,9\n8,9,1\n", ["u", "v", "w"]),
    ],
)
def test_first_table_is_read_and_the_second_is_offered(rest, columns):
    content = f"a,b,y\n{BODY}{rest}".encode()
    table = read(content)
    assert table.frame["y"].tolist() == [10, 12, 19, 11]
    (note,) = [note for note in table.notes if note.ambiguous]
    second = read(content, options=note.choices[0].options).frame
    assert (list(second), second.iloc[:, 0].tolist()) == (columns, [7, 8])


@pytest.mark.parametrize(
    "separator",
    ["a,b,y\n", "\na,b,y\n", "\nSales\na,b,y\n", "\nSales page 2\na,b,y\n", "\n"],
)
def test_later_page_of_the_same_table_is_read(separator):
    table = read(f"Sales\na,b,y\n{BODY}{separator}{BODY}".encode())
    assert table.frame["y"].dropna().tolist() == [10, 12, 19, 11] * 2
    assert table.cautions(table.frame) == []


def test_second_table_is_found_at_any_block_boundary(save, monkeypatch):
    path = save("a,b,y\n" + BODY * 3 + "\nYearly\na,b,y\n700,800,900\n")
    for chunk_bytes in range(20, 32):
        monkeypatch.setattr("linreg.io.formats.csv.body_reader.CHUNK_BYTES", chunk_bytes)
        assert pd.concat(scan(path).chunks())["y"].tolist() == [10, 12, 19, 11] * 3


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Area,Rooms,,,y\n,Bed,Bath,Other,\n", ["Area", "Rooms Bed", "Rooms Bath", "Rooms Other", "y"]),
        ("Area,Up,,Down,\n,Bed,Bath,Bed,Bath\n", ["Area", "Up Bed", "Up Bath", "Down Bed", "Down Bath"]),
        (
            "x,Rooms,,,y\n,Up,,Down,\n,Bed,Bath,Bed,\n",
            ["x", "Rooms Up Bed", "Rooms Up Bath", "Rooms Down Bed", "y"],
        ),
        (",A,,B,\n,in,,in,\nx,p,q,p,q\n", ["x", "A in p", "A in q", "B in p", "B in q"]),
        ("Price,Low,Low,Top,Top\nTicker,A,B,A,B\nDay,,,,\n", ["Day", "Low A", "Low B", "Top A", "Top B"]),
    ],
)
def test_header_rows_are_joined_in_training_data_and_in_new_cases(header, expected):
    content = (header + "1,2,3,4,5\n2,4,1,9,7\n3,1,8,2,6\n4,7,7,1,2\n").encode()
    table = read(content)
    assert (list(table.frame), table.row_count) == (expected, 4)
    pd.testing.assert_frame_equal(read(content, like=table.formats).frame, table.frame)


@pytest.mark.parametrize(
    "prose",
    [
        "Hilltop weather station\n",
        "Location: 4509E 2072N, Lat 51.761 Lon -1.262, 63 metres amsl\n"
        "Estimated data is marked with a * after the value.\n",
        "Messwerte von 2020 bis 2023 an 5 Orten\n\nAlle Angaben ohne Gewähr\n",
    ],
)
@pytest.mark.parametrize("units", ["", "    kg     m    kg\n"])
def test_aligned_columns_under_prose_are_read(prose, units):
    rows = "".join(
        "".join(f"{cell:>6}" for cell in line.split(",")) + "\n" for line in f"{BODY}{BODY}".split()
    )
    frame = read(f"{prose}     a     b     y\n{units}{rows}".encode()).frame
    assert (list(frame), frame["y"].tolist()) == (["a", "b", "y"], [10, 12, 19, 11] * 2)


def test_header_beyond_the_file_is_refused_with_its_length():
    with raises_message("the table ends on row {last_row}", row=500, last_row=5):
        read(f"a,b,y\n{BODY}".encode(), header=500)


def test_blank_header_row_gives_way_to_the_next():
    assert list(read(f"Title\n\na,b,y\n{BODY}".encode(), header=2).frame) == ["a", "b", "y"]


@pytest.mark.parametrize(
    "parts",
    [
        {"corner": "Year,", "first": "", "second": ""},
        {"corner": ",", "first": "", "second": ""},
        {"corner": "Country,Series,", "first": "Chad,", "second": "Chad,"},
    ],
)
def test_transposition_is_offered_and_gives_a_row_for_each_period(save, parts):
    path = save(WIDE_TABLE.format(**parts))
    (note,) = [note for note in read(path).notes if find_messages([note.message], "may be in rows")]
    table = read(path, options=note.choices[0].options)
    assert table.frame.fillna(0).to_numpy().T.tolist() == [
        [2019, 2020, 2021, 2022, 2023],
        [10.5, 11, 12.5, 14, 15],
        [300, 310, 0, 335, 350],
    ]
    assert (list(table.frame)[1:], table.left_out) == (["jobs", "pay"], {})
    pd.testing.assert_frame_equal(scan(path, transpose=True).head.frame, table.frame)


@pytest.mark.parametrize(
    "content", ["x;1,5;2;3,5\ng;a;b;a\ny;4;5;7\n", "g\ta\tb\ta\nx\t1.5\t2\t3.5\ny\t4\t5\t7\n"]
)
def test_transposed_table_needs_no_header_row(content):
    table = read(content.encode(), transpose=True)
    assert table.frame.to_dict("list") == {"x": [1.5, 2, 3.5], "g": ["a", "b", "a"], "y": [4, 5, 7]}
    assert_message(table.receipt_messages, "were exchanged")
