"""The downloads of a batch of predictions keep the original cells."""

import csv
from datetime import datetime

import openpyxl

HEADER = "id,zip,day,area,price\n"
NEW_ROW = '123456789012345678,00501,2024-03-01,"1,650",\n'
TRAINING_ROWS = "".join(
    f"{123456789012345600 + n},{10001 + n % 3},2024-01-{n:02},"
    f"{900 + 50 * (n * n % 13)},{2000 + 100 * n + n * n % 7}\n"
    for n in range(1, 21)
)


def download_first_rows(session, output_directory):
    with session.download_file("CSV", output_directory).open(encoding="utf-8-sig", newline="") as stream:
        csv_row = next(csv.DictReader(stream))
    headings, cells, *_ = openpyxl.load_workbook(
        session.download_file("Excel", output_directory)
    ).active.values
    return csv_row, dict(zip(headings, cells, strict=True))


def test_typed_rows_start_with_the_training_decimal_mark(session_factory, tmp_path):
    (tmp_path / "parts.csv").write_text("mass;cost\n0,5;3,1\n1,286;5,2\n1,286;5,3\n1,286;5,1\n2,072;7,4\n")
    session = (
        session_factory()
        .click_text("Upload")
        .upload_file(tmp_path / "parts.csv")
        .open_page("Predict")
        .click_text("Many cases")
    )
    csv_row, excel_row = download_first_rows(session.click_text("Type or paste"), tmp_path)
    assert (csv_row["mass"], excel_row["mass"]) == ("1,286", 1.286)  # the mean and the median


def test_every_source_of_cases_keeps_its_original_cells(session_factory, tmp_path):
    (tmp_path / "sales.csv").write_text(HEADER + TRAINING_ROWS + NEW_ROW)
    (tmp_path / "next.csv").write_text(HEADER + NEW_ROW)
    session = (
        session_factory()
        .click_text("Upload")
        .upload_file(tmp_path / "sales.csv")
        .open_page("Predict")
        .click_text("Many cases")
    )
    assert "123456789012345678" in session.text and "00501" in session.text
    blank_target_rows = download_first_rows(session, tmp_path)
    uploaded_rows = download_first_rows(
        session.click_text("A file").upload_file(tmp_path / "next.csv"), tmp_path
    )
    for csv_row, excel_row in (blank_target_rows, uploaded_rows):
        names = ["id", "zip", "day", "area", "range_level"]
        assert [csv_row[name] for name in names] == [
            "123456789012345678",
            "00501",
            "2024-03-01",
            "1,650",
            "0.95",
        ]
        assert [excel_row[name] for name in names] == [
            "123456789012345678",
            "00501",
            datetime(2024, 3, 1),
            1650,
            0.95,
        ]
    _, typed_row = download_first_rows(session.click_text("Type or paste"), tmp_path)
    assert isinstance(typed_row["area"], int | float)
