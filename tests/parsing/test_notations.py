"""Number marks, durations, date names and codes, each decided from a whole column."""

import numpy as np
import pandas as pd
import pytest
from babel.dates import format_date

from linreg import date_part, fit, read
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import parse_number_series
from tests.messages import assert_message
from tests.parsing.column_files import build_column_file, read_column

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.2k", "950", "3M", "2.5B"], [1200, 950, 3e6, 2.5e9]),
        (["$1.2M", "$850K", "-$3k", "($2M)"], [1.2e6, 85e4, -3000, -2e6]),
        (["£1.5m", "£2bn", "£900k"], [1.5e6, 2e9, 9e5]),
        (["1,2 Mio. €", "850 Tsd. €", "1,5 Mrd. €"], [1.2e6, 85e4, 1.5e9]),
        (["3.5万", "1.2亿", "8000", "12万"], [35e3, 1.2e8, 8000, 12e4]),
        (["350万元", "1.2亿元", "980万元"], [35e5, 1.2e8, 98e5]),
        (["1.5 Cr", "85 Lac", "2 Cr"], [1.5e7, 85e5, 2e7]),
        (["₹45 L", "₹50 L", "950000", "₹62 L"], [45e5, 5e6, 95e4, 62e5]),
        (["$850K", "$1.125M"], [85e4, 1125e3]),
        (["1,250K", "2.5M", "0"], [125e4, 25e5, 0]),
        (["120K", "130K", "95K"], [120, 130, 95]),
        (["5 m", "7 m", "8 m"], [5, 7, 8]),
        (["1,200.50 Dr", "300.00 Cr", "20.00 Dr"], [-1200.5, 300, -20]),
        (["$10.00CR", "$25.00", "$30.00"], [-10, 25, 30]),
        (["DR 10.50", "CR 25.00", "DR 30.00"], [-10.5, 25, -30]),
        (["10,50 S", "25,00 H", "30,00 S"], [-10.5, 25, -30]),
        (["10 DR", "20 DR", "30 DR"], [10, 20, 30]),
        (["16.5 p", "17.1 e", "18.0 bep", "19.2"], [16.5, 17.1, 18, 19.2]),
        (["165*", "171**", "180†", "192", "200 (p)", "210[1]", "220p"], [165, 171, 180, 192, 200, 210, 220]),
        (["1.234,5 r", "2.100,0", "990,5"], [1234.5, 2100, 990.5]),
        (["5.5%*", "6.1%", "7.0%"], [5.5, 6.1, 7]),
        (["<0.5", "< 0.5", "0.8", "1.4", ">100", "<0.5"], [NAN, NAN, 0.8, 1.4, NAN, NAN]),
        (["850 €", "1.100 €", "2.350 €"], [850, 1100, 2350]),
        (["850", "1.100", "2.350"], [850, 1100, 2350]),
        (["5:30", "6:15", "45:00"], [5.5, 6.25, 45]),
        (["59:30", "1:02:15", "48:00"], [59.5, 62.25, 48]),
        (["00:36:30", "00:41:15"], [36.5, 41.25]),
        (["1:30.6", "1:45.0"], [1.51, 1.75]),
        (["08:30", "17:45", "23:00"], [8.5, 17.75, 23]),
        (["12:30 AM", "7:15 PM", "12:00 pm"], [0.5, 19.25, 12]),
        (["7h 30m", "45m", "8h", "6h15"], [7.5, 0.75, 8, 6.25]),
        (["PT1H30M", "PT45M", "PT30S"], [90, 45, 0.5]),
        (["0 days 06:00:00", "2 days 01:30:00", "-0:30:00"], [6, 49.5, -0.5]),
    ],
)
def test_marked_numbers_and_durations_are_read(cells, expected):
    np.testing.assert_allclose(read_column(cells), expected, rtol=1e-15)


@pytest.mark.parametrize(
    "cells",
    [
        ["3*", "4*", "5*", "4*"],
        ["<30", "30-40", ">40", "<30"],
        ["1", "2", "3", ">3"] * 4,
        ["512M", "2G", "4G", "256M"],
        ["Q1", "Q2", "Q3", "Q4"],
        ["Store 12", "Lot 14", "Site 15"],
        ["2:1", "0:0", "3:2"],
        ["02134", "10027", "00501"],
    ],
)
def test_labels_stay_text(cells):
    assert read_column(cells).tolist() == cells


def test_kelvin_is_not_a_multiplier():
    table = read(build_column_file(["300 K", "295", "310", "305"], "temperature"))
    assert 300_000 not in table.frame["temperature"].tolist()


@pytest.mark.parametrize(
    "locale",
    [
        "de",
        "fr",
        "es",
        "it",
        "pt",
        "nl",
        "sv",
        "da",
        "nb",
        "fi",
        "pl",
        "cs",
        "ru",
        "tr",
        "hu",
        "ja",
        "zh",
        "ko",
    ],
)
def test_month_names_of_each_language_are_read(locale):
    dates = pd.date_range("2025-01-01", periods=12, freq="MS")
    is_asian = locale in ("ja", "zh", "ko")
    for pattern in ("long",) if is_asian else ("long", "MMM y", "LLLL y", "d MMM y", "dd-MMM-yy", "MMM-yy"):
        cells = [format_date(date, pattern, locale=locale) for date in dates]
        assert read_column(cells).tolist() == dates.tolist(), cells


@pytest.mark.parametrize(
    "template",
    [
        *(
            "{y}Q{q}",
            "{y}-Q{q}",
            "Q{q} {y}",
            "Q{q}/{y}",
            "{q}Q{y}",
            "{q}Q{s}",
            "Q{q}-{s}",
            "Q{q}'{s}",
            "{s}Q{q}",
        ),
        *(
            "FY{y} Q{q}",
            "{y} q{q}",
            "T{q} {y}",
            "{y}K{q}",
            "{q}. Quartal {y}",
            "{y}年第{q}季度",
            "Quarter {q}, {y}",
        ),
        *("{y} {r} kw.", "{q}º trimestre de {y}", "Q{q} FY{s}", "{y}:Q{q}", "{y} Qtr {q}"),
    ],
)
def test_quarters_are_their_first_days(template):
    dates = pd.date_range("2019-01-01", periods=8, freq="QS")
    cells = [
        template.format(
            y=date.year, s=date.year % 100, q=date.quarter, r=["I", "II", "III", "IV"][date.quarter - 1]
        )
        for date in dates
    ]
    assert read_column(cells).tolist() == dates.tolist()


@pytest.mark.parametrize(
    "cell", ["2026年4月", "2026年04月", "２０２６年４月", "2026M04", "2026년 4월", "1st April 2026"]
)
def test_other_spellings_of_a_month_are_read(cell):
    assert read_column([cell, cell]).tolist() == [pd.Timestamp("2026-04-01")] * 2


def test_time_with_a_zone_keeps_its_weekday_in_a_file_and_in_a_frame():
    times = pd.date_range("2026-04-06 07:00+08:00", periods=28, freq="D")
    frame = pd.DataFrame({"time": times, "y": 10.0 * (times.day_of_week == 0)})
    for data in (frame, read(frame.to_csv(index=False).encode()), read(frame.to_parquet())):
        model = fit(data, "y", [date_part("time", "weekday")])
        predictions = model.predict({"time": ["2026-05-04", "2026-05-04T07:00+08:00", "2026-05-03"]})
        assert predictions["prediction"].tolist() == pytest.approx([10, 10, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("name", "unit", "cell", "expected"),
    [
        ("weight", "kg", "12 lb", NAN),
        ("weight (kg)", "", "12 lb", NAN),
        ("weight_kg", "", "12 lb", NAN),
        ("weight (kg)", "", "12 kg", 12),
        ("Area [m2]", "", "12 m²", 12),
        ("price", "", "$12", 12),
    ],
)
def test_lone_new_case_needs_the_training_unit(name, unit, cell, expected):
    np.testing.assert_array_equal(
        parse_number_series(pd.Series([cell], name=name), ColumnFormat(unit=unit)), [expected]
    )


def test_lost_number_columns_are_named_in_the_model_notes():
    frame = pd.DataFrame(
        {"x": range(12), "mixed": [f"{index}{['kg', 'lb'][index % 2]}" for index in range(12)]}
    )
    frame = frame.assign(sparse=frame["x"][:4], y=frame["x"] * 7 % 11)
    notes = fit(read(frame.to_csv(index=False).encode()), "y").note_messages
    assert_message(notes, "most of their cells are numbers", columns=["“mixed”"])
    assert_message(notes, "Not an input by default", columns=["“sparse”"])
