"""With `like=`, a file of new cases is read with the formats of the training file."""

import pandas as pd

from linreg import read
from linreg.parsing.column_format import ColumnFormat
from tests.messages import assert_message

TRAINING_CSV = b"Size;Day;Region;Class\n0,5;13/04/2026;NA;a\n1,25;14/04/2026;EU;01\n2;15/04/2026;EU;b\n"
NUMBER_FORMATS = {"x": ColumnFormat(), "z": ColumnFormat()}


def test_single_row_is_parsed_with_training_formats():
    table = read(
        b'ref, size ,DAY,region,class\n00123,"1,286",03/04/2026,NA,01\n', like=read(TRAINING_CSV).formats
    )
    assert table.frame.iloc[0].to_dict() == {
        "ref": "00123",
        "Size": 1.286,
        "Day": pd.Timestamp("2026-04-03"),
        "Region": "NA",
        "Class": "01",
    }
    assert table.cautions(table.frame) == []


def test_unambiguous_cells_override_training_formats():
    content = b"Size,Day\n1.5,04/13/2026\n1.286,04/03/2026\n2.5,04/14/2026\n"
    frame = read(content, like=read(TRAINING_CSV).formats).frame
    assert frame["Size"].tolist() == [1.5, 1.286, 2.5]
    assert frame["Day"].dt.month.tolist() == [4, 4, 4]


def test_one_contradicting_cell_does_not_change_an_ambiguous_cell():
    table = read(b"Size,Day\n1.5,04/13/2026\n1.286,04/03/2026\n", like=read(TRAINING_CSV).formats)
    assert table.frame.iloc[0].isna().all()
    assert table.frame.iloc[1].tolist() == [1286, pd.Timestamp("2026-03-04")]
    assert len(table.cautions(["Size", "Day"])) == 2


def test_conflict_with_training_format_gives_a_caution():
    dates = read(b"Size,Day\n1,02/03/2026\n2,03/15/2026\n3,03/16/2026\n", like=read(TRAINING_CSV).formats)
    assert_message(dates.get_caution_messages(["Day"])[0], "could be day first")
    numbers = read(b"x;z\n1.250;3\n", like=read(b"x;z\n1200;1\n2500;2\n").formats)
    assert_message(numbers.get_caution_messages(["x"])[0], "could mean {alternative}", alternative="1234")


def test_training_missing_markers_apply_to_new_cases():
    formats = read(b"g,x\nNA,NA\na,1\nb,-200\n", missing=[-200]).formats
    assert read(b"g,x\nNA,-200\n", like=formats).frame.isna().all(axis=None)


def test_other_unit_or_word_is_missing_and_keeps_its_source_text():
    table = read(b"w,i\n5 lb,1\n6 kg,2\nheavy,3\n7,4\n", like=read(b"w\n1 kg\n2 kg\n").formats)
    assert table.frame["w"].fillna(0).tolist() == [0, 6, 0, 7]
    assert table.get_changed_cells("w") == {0: "5 lb", 2: "heavy"}


def test_columns_without_training_format_are_verbatim():
    table = read(b"x,note\n1,n/a\n2,EU \n3,eu\n4,1.50\n", like=NUMBER_FORMATS)
    assert table.frame["note"].tolist() == ["n/a", "EU ", "eu", "1.50"]


def test_only_labelled_summary_rows_are_dropped():
    content = b"who,x,z\na,1,2\nb,2,3\nc,3,4\nd,4,5\ne,5,6\n"
    assert read(content + b"f,15,20\n", like=NUMBER_FORMATS).row_count == 6
    assert read(content + b"\nthe new shop,,\n", like=NUMBER_FORMATS).row_count == 6
    assert read(content + b"Total,15,20\n", like=NUMBER_FORMATS).row_count == 5


def test_headerless_file_takes_training_names_in_order():
    assert read(b"1650 3\n", like=NUMBER_FORMATS).frame.to_dict("list") == {"x": [1650], "z": [3]}
    assert read(b"South\n", like={"g": ColumnFormat("text")}).frame.to_dict("list") == {"g": ["South"]}
    assert list(read(b"1,2,3\n", like=NUMBER_FORMATS).frame) == ["x1", "x2", "x3"]


def test_single_decimal_comma_format_does_not_merge_two_columns():
    table = read(b"x,y\n1,2\n3,4\n", like={"x": ColumnFormat("number", ",")})
    assert table.frame["x"].tolist() == [1, 3]
