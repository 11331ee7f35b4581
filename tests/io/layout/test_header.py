"""Detection of the header and the units row."""

import pytest

from tests.io.layout.sample_table import DATA_ROWS, X_VALUES, Y_VALUES, read_text


def test_columns_without_a_header_are_numbered():
    table = read_text(DATA_ROWS)
    assert table.frame.to_dict("list") == {"x1": X_VALUES, "x2": Y_VALUES}
    assert table.row_numbers.tolist() == X_VALUES


@pytest.mark.parametrize(
    ("text", "names", "row_count"),
    [
        ("land,2019,2020\na,1.5,2.5\nb,2.5,3\n", ["land", "2019", "2020"], 2),
        ("land,1/22/20,1/23/20\na,1,2\nb,3,4\n", ["land", "1/22/20", "1/23/20"], 2),
        ("0,1,2\n0.5,1.5,2.5\n0.1,0.2,0.4\n", ["0", "1", "2"], 2),
        ("#N/A,2\n4,5\n2,9\n", ["x1", "x2"], 3),
        ("#1,2\n#2,5\n#3,9\n", ["x1", "x2"], 3),
        ("about 21,3,399\n16,3,329\n24,4,369\n14,2,232\n", ["x1", "x2", "x3"], 4),
        ("# rooms,y\n1,2\n3,4\n", ["# rooms", "y"], 2),
        ("g,x,y\n,-,-\na,1,2\nb,3,4\n", ["g", "x", "y"], 2),
        ("1,2,3\n4,5,7\n2,2,9\n", ["x1", "x2", "x3"], 3),
        ("2001,2005\n2002,2003\n1999,2004\n", ["x1", "x2"], 3),
        ("x,x,\n1,2,3\n4,5,7\n", ["x", "x (2)", "Unnamed 3"], 2),
        ('"a","b"\n"1",2,3\n"2",4,5\n', ["Unnamed 1", "a", "b"], 2),
        ('"a" "b"\n"Mazda RX4" 2 3\n"Datsun 710" 4 5\n', ["Unnamed 1", "a", "b"], 2),
        ('"a"\t"b"\n"3"\t2\t3\n"19"\t4\t5\n', ["Unnamed 1", "a", "b"], 2),
        ("g,2023,,2024,\n,Q1,Q2,Q1,Q2\na,1,2,3,4\n", ["g", "2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"], 1),
        ("Sale price   Floor area\n100   20\n200   30\n", ["Sale price", "Floor area"], 2),
        ("town       size\nNew York   30\nOslo       40\n", ["town", "size"], 2),
        ("name,town\nAnn,Oslo\nBob,Rome\n", ["name", "town"], 2),
        ("price\n1,5\n2,25\n", ["price"], 2),
        ('x,t\n1,5" pipe\n2,6" pipe\n', ["x", "t"], 2),
        ("name,x\nAnn,\nBob,lost\nCy,3\nDi,4\nEd,5\n", ["name", "x"], 5),
        ("name,x\nA,lost\nB,2\nC,3\nD,4\n", ["name", "x"], 4),
        ("x,y\nNA,NA\n1,2\n3,4\n", ["x", "y"], 3),
    ],
)
def test_header_is_inferred(text, names, row_count):
    frame = read_text(text).frame
    assert (list(frame), len(frame)) == (names, row_count)
