"""Detection of totals, subtotals and blocks of statistics."""

import random

import pytest

from tests.io.layout.sample_table import NAMED_ROWS, PLAIN_TABLE, Y_VALUES, read_text
from tests.messages import assert_message, find_messages

POSSIBLE_TOTAL_MSGID = "Kept {rows}, which may be a total and not data."


@pytest.mark.parametrize(
    "footer",
    [
        "Total,21,50",
        "TOTAL:,99,100",
        ",21,50",
        "All shops,21,50",
        "合计,21,50",
        "Total,21,50\nAverage,3.5,8.33\nMax,6,14",
        "Mean,3.5,8.33\nSD,1.87,3.98\nN,6,6",
        "Min,1,3\nMax,6,14\nMedian,3.5,8.5\n%RSD,53.5,47.8",
    ],
)
def test_summary_rows_are_dropped_and_can_be_restored(footer):
    text = f"shop,x,y\n{NAMED_ROWS}{footer}\n"
    table = read_text(text)
    assert table.frame["y"].tolist() == Y_VALUES
    (note,) = [note for note in table.notes if find_messages(note.message, "Left out {row")]
    assert read_text(text, options=note.choices[0].options).row_count == len(text.splitlines()) - 1


@pytest.mark.parametrize(
    "rows",
    [
        f"{NAMED_ROWS},21,50\n{NAMED_ROWS},21,50\n",
        f"{NAMED_ROWS}Result,21,50\n{NAMED_ROWS}Result,21,50\nOverall Result,42,100\n",
        f"North,21,50\n{NAMED_ROWS}South,21,50\n{NAMED_ROWS}Grand Total,42,100\n",
        f"United States,42,100\nNorth,21,50\n{NAMED_ROWS}South,21,50\n{NAMED_ROWS}",
        f"All regions,42,100\n{NAMED_ROWS}{NAMED_ROWS}",
    ],
)
def test_totals_with_any_label_are_detected_by_their_sums(rows):
    assert read_text(f"shop,x,y\n{rows}").frame["y"].tolist() == Y_VALUES + Y_VALUES


@pytest.mark.parametrize(
    ("rows", "expected_rows"),
    [
        (f"{NAMED_ROWS}World,3.5,50\n", "row 8"),
        (NAMED_ROWS.replace("d,", "World,21,50\nd,"), "row 5"),
        ("a,1,3\nb,2,5\n,3,8\nc,4,9\nd,5,11\n,9,20\n", "rows 4 and 7"),
        (f"{NAMED_ROWS}Mean,3.5,8.33\nSD,1.87,3.98\nLimit,9,20\n", "row 10"),
    ],
)
def test_inconclusive_total_is_kept_with_a_caution(rows, expected_rows):
    (caution,) = read_text(f"shop,x,y\n{rows}").get_caution_messages(["x"])
    assert_message(caution, POSSIBLE_TOTAL_MSGID, rows=expected_rows)


def test_random_tables_keep_all_rows_and_rarely_give_a_caution():
    rng, caution_count = random.Random(0), 0
    samplers = [
        lambda: rng.randint(0, 5),
        lambda: rng.gauss(0, 1),
        lambda: round(rng.lognormvariate(3, 2), 1),
    ]
    for trial in range(300):
        row_count, sample_value = rng.randint(6, 30), samplers[trial % 3]
        table = read_text("x,y\n" + "".join(f"{sample_value()},{sample_value()}\n" for _ in range(row_count)))
        assert table.row_count == row_count
        caution_count += bool(find_messages(table.receipt_messages, POSSIBLE_TOTAL_MSGID))
    assert caution_count <= 3


def test_subtotals_and_a_leading_grand_total_are_dropped():
    text = f"shop,x,y\nGrand total,42,100\n{NAMED_ROWS}North total,21,50\n{NAMED_ROWS}Subtotal,21,50\n"
    assert read_text(text).frame["y"].tolist() == Y_VALUES + Y_VALUES


@pytest.mark.parametrize(
    "text",
    [
        f"firm,x,y\n{NAMED_ROWS}Total,4,7\n",
        f"film,x,y\n{NAMED_ROWS}Total Recall,4,7\n",
        f"name,x,y\n{NAMED_ROWS}Max,6,14\n",
        f"grade,x,y\n{NAMED_ROWS}Average,2,9\n",
        f"land,x,y\n{NAMED_ROWS}Saint Vincent and the Grenadines,,\n",
        f"shop,x,y\n{NAMED_ROWS}g,21,51\n",
        PLAIN_TABLE + "7,\n",
        "well,y\nSource A,1\nSource B,\n",
        "Title,Rating\nJaws,lost\nUp,4\nIt,3\nHer,5\n",
        "x,y\n1,1\n2,2\n3,3\n",
        "x,y\n1,2\n2,3\n3,4\n4,5\n10,14\n",
        "x,y\n0,0\n1,1\n0,0\n0,0\n0,0\n1,1\n",
        "x,y\n" + "0,0\n" * 7,
        "y\n1\n2\n3\n4\n5\n15\n",
        "tag,y\n# 1,2\n#2,3\n---,4\n",
    ],
)
def test_data_row_that_resembles_a_non_data_row_is_kept(text):
    assert read_text(text).row_count == len(text.splitlines()) - 1


@pytest.mark.parametrize("level", ["All", "Total", "Average"])
def test_level_that_matches_a_sum_by_chance_is_kept(level):
    rng = random.Random(0)
    rows = [f"{rng.choice(['a', 'b', level])},{rng.randint(1, 4)}\n" for _ in range(500)]
    assert read_text("g,y\n" + "".join(rows)).row_count == 500


def test_total_includes_the_rows_of_a_level_named_average():
    assert (
        read_text(f"grade,x,y\n{NAMED_ROWS.replace('c,', 'Average,')},21,50\n").frame["y"].tolist()
        == Y_VALUES
    )


def test_possible_total_gives_a_caution_for_any_column():
    (caution,) = read_text(f"firm,x,y\n{NAMED_ROWS}Total,4,7\n").get_caution_messages(["x"])
    assert_message(caution, POSSIBLE_TOTAL_MSGID, rows="row 8")
