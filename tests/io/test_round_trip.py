"""Random tables, written in random formats and layouts, are read back with the same values."""

import csv
import datetime
import io
import random

import pandas as pd
import pytest

from linreg import read, scan

LEVELS = ["North", "South East", "Zürich", "a, b; c", 'the "best"']
DATE_PATTERNS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]


def build_number_formatter(rng, decimal):
    """Return a random number of decimals, and a function that formats numbers with it and `decimal`."""
    decimal_count = rng.choice([0, 1, 2, 4])
    thousands_separator = rng.choice(["", "", " ", "'", "." if decimal == "," else ","])
    unit_template = rng.choice(["{}", "{}", "{}", "${}", "{} €", "{}%", "{} kg", " {} "])
    negative_template = rng.choice(["-{}", "-{}", "−{}", "({})"])

    def format_value(value):
        text = f"{abs(value):,.{decimal_count}f}".translate(
            str.maketrans({",": thousands_separator, ".": decimal})
        )
        return (
            negative_template.format(unit_template.format(text).strip())
            if value < 0
            else unit_template.format(text)
        )

    return decimal_count, format_value


def generate_column(rng, kind, row_count, decimal):
    """Return the values of a random column, their texts, and the text of their total."""
    if kind == "text":
        values = [rng.choice(LEVELS) for _ in range(row_count)]
        return values, list(values), ""
    if kind == "date":
        days = [
            datetime.datetime(2020, 1, 1) + datetime.timedelta(rng.randrange(2000)) for _ in range(row_count)
        ]
        days[rng.randrange(row_count)] = datetime.datetime(2021, 3, 25)  # proves the date order
        pattern = rng.choice(DATE_PATTERNS)
        return days, [day.strftime(pattern) for day in days], ""
    decimal_count, format_value = build_number_formatter(rng, decimal)
    scale, missing_marker = 10 ** rng.randint(1, 7), rng.choice(["", "?", "n/a", "NA", "#DIV/0!"])
    values = [round(rng.uniform(-0.2, 1) * scale, decimal_count) for _ in range(row_count)]
    values[rng.randrange(row_count)] = 1_234_567  # proves the thousands separator
    for index in rng.sample(range(row_count), rng.choice([0, 0, 1, row_count // 6])):
        values[index] = values[index] if values[index] == 1_234_567 else None
    total = format_value(sum(filter(None, values)))
    return values, [missing_marker if value is None else format_value(value) for value in values], total


def generate_file(rng):
    """Return the bytes of a random file, and its expected values by column name."""
    row_count, decimal = rng.choice([8, 12, 40, 250]), rng.choice(".,")
    kinds = ["number", "number", *rng.choices(["number", "text", "date"], k=rng.randint(0, 4))]
    rng.shuffle(kinds)
    values, texts, totals = zip(
        *(generate_column(rng, kind, row_count, decimal) for kind in kinds), strict=True
    )
    lines = [list(row) for row in zip(*texts, strict=True)]
    is_data = [any(line) for line in lines]
    names = [f"x{index + 1}" for index in range(len(kinds))]
    if rng.random() < 0.3:
        lines.insert(rng.randrange(row_count), [])
    if rng.random() < 0.3:
        lines.append([rng.choice(["Total", totals[0]]), *totals[1:]])
    if rng.random() < 0.3:
        lines += [[]] * rng.randint(0, 1) + [["Source: a survey of shops"]]
    if rng.random() < 0.8:
        names = [f"{rng.choice(['Größe', 'net sales', 'a.b'])} {letter}" for letter in "pqrstu"[: len(kinds)]]
        units = [["(kg)" if kind == "number" else "" for kind in kinds]] * (rng.random() < 0.2)
        titles = rng.choice([[], [], [["Quarterly report"]], [["Report"], ["All shops"], []]])
        lines = [*titles, names, *units, *lines]
    if rng.random() < 0.2:
        lines = [["", *line, ""] for line in lines]
    stream = io.StringIO()
    writer = csv.writer(
        stream,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows(lines)
    text = stream.getvalue()
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-8" if "−" in text else "cp1252"])
    expected_columns = [
        [value for value, is_kept in zip(column, is_data, strict=True) if is_kept] for column in values
    ]
    return text.encode(encoding), dict(zip(names, expected_columns, strict=True))


def extract_values(frame):
    return {name: [None if pd.isna(cell) else cell for cell in column] for name, column in frame.items()}


@pytest.mark.parametrize("seed", range(200))
def test_read_recovers_the_values(seed):
    data, expected = generate_file(random.Random(seed))
    assert extract_values(read(data).frame) == expected


@pytest.mark.parametrize("seed", range(200, 230))
def test_scan_recovers_the_values(seed, save, small_chunks):
    data, expected = generate_file(random.Random(seed))
    assert extract_values(pd.concat(scan(save(data)).chunks())) == expected
