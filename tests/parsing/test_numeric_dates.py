"""The vectorised date parsers agree with the standard library, and reject impossible dates."""

import random
from datetime import datetime

import numpy as np
import pytest

from linreg.parsing.cells import Cells, to_text_array

DATES = ["{Y}-{m}-{d}", "{Y}/{m}/{d}", "{d}.{m}.{Y}", "{d}. {m}. {y}", "{d}/{m}/{y}", "{Y}年{m}月{d}日"]
TIMES = ["", " {H}:{M}", "T{H}:{M}:{S}", ", {I}:{M} {p}", " {I}:{M}:{S}{p}"]
DIRECTIVES = {name: f"%{name}" for name in "YymdHIMSp"}


def parse_texts(texts, is_utc=False):
    return Cells(texts=to_text_array(texts)).parse_dates(day_first=True, is_utc=is_utc).tolist()


def parse_reference(text, pattern):
    try:
        return datetime.strptime(text.strip(), pattern)
    except ValueError:
        return None


def draw_fields(rng):
    fields = {
        name: f"{rng.randrange(stop):0{rng.choice([1, 2])}}"
        for name, stop in zip("mdHI", (14, 33, 26, 14), strict=True)
    }
    fields |= {name: f"{rng.randrange(stop):02}" for name, stop in zip("yMS", (100, 62, 60), strict=True)}
    return fields | {
        "Y": rng.choice([1900, 1969, 2000, 2023, 2024, 9999]),
        "p": rng.choice(["AM", "pm", "PM"]),
    }


@pytest.mark.parametrize("date", DATES)
@pytest.mark.parametrize("time", TIMES)
def test_random_fields_agree_with_strptime(date, time):
    rng, template = random.Random(date + time), date + time
    texts = [rng.choice(["", " "]) + template.format(**draw_fields(rng)) for _ in range(300)]
    expected = [parse_reference(text, template.format(**DIRECTIVES)) for text in texts]
    assert 0 < expected.count(None) < 200
    assert parse_texts(texts) == expected


@pytest.mark.parametrize("invalid", ["2023-02-29", "2024-02-30", "2024-04-31", "2024-13-01", "2024-00-10"])
def test_an_impossible_iso_date_is_missing_and_its_neighbours_are_kept(invalid):
    assert parse_texts(["2024-02-29", invalid, "1999-12-31"]) == [
        datetime(2024, 2, 29),
        None,
        datetime(1999, 12, 31),
    ]


@pytest.mark.parametrize(
    ("text", "local", "utc"),
    [
        ("2024-03-01T23:30:00+02:00", "2024-03-01T23:30", "2024-03-01T21:30"),
        ("2024-03-01 23:30-0130", "2024-03-01T23:30", "2024-03-02T01:00"),
        ("2024-03-01T23:30:00.25Z", "2024-03-01T23:30:00.25", "2024-03-01T23:30:00.25"),
        ("2024-03-01 23:30:00.123456789", "2024-03-01T23:30:00.123456", "2024-03-01T23:30:00.123456"),
        ("3/2024", "2024-03-01", "2024-03-01"),
    ],
)
def test_zones_fractions_and_months(text, local, utc):
    assert parse_texts([text]) == [np.datetime64(local, "us").item()]
    assert parse_texts([text], is_utc=True) == [np.datetime64(utc, "us").item()]
