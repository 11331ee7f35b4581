"""Inference of strptime patterns from date texts, and parsing with those patterns."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linreg.core.arrays import IntArray

type DateArray = NDArray[np.datetime64]

DATE_TYPE = "datetime64[us]"
MONTH_COUNT = 12

_MAX_DATE_LENGTH = 60  # of a text or a pattern
_TIME_PATTERN = re.compile(
    r"(?P<date>.*?)(?P<separator>T|,? +)\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>[.,]\d{1,9})?)?"
    r"(?P<meridiem> ?[AaPp][Mm])?(?P<zone> ?(?:Z|[-+]\d\d(?::?\d\d)?| UTC| GMT))?"
)
OFFSET_PATTERN = r"(?:Z|[-+]\d\d(?::?\d\d)?)$"
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
# "May" is both a full name and an abbreviation, and takes %b.
_MONTH_DIRECTIVES: frozendict[str, str] = frozendict(
    dict.fromkeys(_MONTHS.split(), "%B") | {name[:3]: "%b" for name in _MONTHS.split()}
)
_WEEKDAY_DIRECTIVES: frozendict[str, str] = frozendict(
    dict.fromkeys(_WEEKDAYS.split(), "%A") | {name[:3]: "%a" for name in _WEEKDAYS.split()}
)
# The shape of a date has Y for four digits, n for one or two digits, and M for a month name.
# Each entry is a shape, the directives of its n fields in day-first order, and those in month-first order.
_DATE_SHAPES = (
    (re.compile(r"Y([-/.])n\1n|Y年n月n日"), "md", "md"),  # 2024-03-01
    (re.compile(r"Y[-/]n|Y年n月|n/Y"), "m", "m"),  # 2024-03, 3/2024
    (re.compile(r"n\. ?n\. ?[Yn]"), "dmy", "mdy"),  # 01.03.2024
    (re.compile(r"n([-/])n\1[Yn]"), "dmy", "mdy"),  # 01/03/24
    (re.compile(r"n\.?[-/ ]?M[-/ ,.]*[Yn]|M\.?[-/ ]n[-/ ,]+[Yn]|Y[-/ ]M[-/ ]n"), "dy", "dy"),  # 1 Mar 2024
    (re.compile(r"M\.?[-/ ,]+Y|Y[- ]M"), "", ""),  # March 2024
    (re.compile(r"M-n"), "y", "y"),  # Mar-24, which is how a spreadsheet displays a month
)
_TOKEN_PATTERN = re.compile(r"[0-9]+|[A-Za-z]+|.", re.DOTALL)


def infer_date_patterns(text: str) -> tuple[str, str] | None:
    """Return the day-first and month-first strptime patterns of `text`, or None if it has no date shape."""
    if len(text) > _MAX_DATE_LENGTH:
        return None
    time_pattern = ""
    if time_match := _TIME_PATTERN.fullmatch(text):
        text, time_pattern = time_match["date"], _build_time_pattern(time_match)
    weekday_pattern = ""
    if (prefix := re.match(r"([A-Za-z]+)(,? )", text)) and prefix[1].lower() in _WEEKDAY_DIRECTIVES:
        text, weekday_pattern = text[prefix.end() :], _WEEKDAY_DIRECTIVES[prefix[1].lower()] + prefix[2]
    tokens = _TOKEN_PATTERN.findall(text)
    shape = "".join(map(_get_token_shape, tokens))
    for shape_pattern, day_first_directives, month_first_directives in _DATE_SHAPES:
        if shape_pattern.fullmatch(shape):
            return (
                weekday_pattern + _build_date_pattern(tokens, day_first_directives) + time_pattern,
                weekday_pattern + _build_date_pattern(tokens, month_first_directives) + time_pattern,
            )
    return None


def parse_dates(texts: Any, pattern: str, is_utc: bool = False) -> DateArray:
    """Parse the array or list `texts` with the strptime `pattern`, with NaT where a text does not match.

    A time with a zone keeps its local clock, which date parts need, unless `is_utc`.
    """
    strings = pd.Series(pd.array(texts, dtype="str"))
    if pattern.endswith("%z") and not is_utc:
        strings, pattern = strings.str.replace(OFFSET_PATTERN, "", regex=True), pattern.removesuffix("%z")
    dates = pd.to_datetime(strings.array, format=pattern, errors="coerce", utc=True)
    return np.asarray(dates.tz_localize(None), dtype=DATE_TYPE)


def is_date_pattern(pattern: object) -> bool:
    """Return whether pandas accepts `pattern`. It must have a year, which excludes keywords like `mixed`."""
    if not isinstance(pattern, str) or len(pattern) > _MAX_DATE_LENGTH or "%y" not in pattern.lower():
        return False
    try:
        parse_dates(["x"], pattern)
    except ValueError, re.error:
        return False
    return True


def extract_years(dates: DateArray) -> IntArray:
    """Return the calendar year of each of `dates`."""
    return dates.astype("datetime64[Y]").astype(np.int64) + 1970


def extract_days(dates: DateArray) -> IntArray:
    """Return the day of the month of each of `dates`."""
    offsets: IntArray = (dates.astype("datetime64[D]") - dates.astype("datetime64[M]")).astype(np.int64)
    return offsets + 1


def swap_day_and_month(dates: DateArray) -> DateArray:
    """Exchange the day and the month of each of `dates`, whose days are at most 12."""
    years, days = dates.astype("datetime64[Y]"), dates.astype("datetime64[D]")
    month_offsets = (dates.astype("datetime64[M]") - years).astype(np.int64).astype("timedelta64[D]")
    months = years + (extract_days(dates) - 1).astype("timedelta64[M]")
    return np.asarray(months + month_offsets + (dates - days), dtype=DATE_TYPE)


def shift_to_century(dates: DateArray, last_year: int) -> DateArray:
    """Shift each of `dates` by whole centuries into the 100 years that end with `last_year`."""
    centuries = np.where(np.isnat(dates), 0, (last_year - extract_years(dates)) // 100)
    months = dates.astype("datetime64[M]")
    return np.asarray(
        months + (1200 * centuries).astype("timedelta64[M]") + (dates - months), dtype=DATE_TYPE
    )


def _get_token_shape(token: str) -> str:
    if token.isascii() and token.isdigit():
        return {1: "n", 2: "n", 4: "Y"}.get(len(token), "?")
    if token.lower() in _MONTH_DIRECTIVES:
        return "M"
    return "?" if token.isascii() and token.isalpha() else token


def _build_date_pattern(tokens: list[str], directives: str) -> str:
    """`directives` has one strptime letter for each token of one or two digits, in order."""
    remaining_directives = iter(directives)
    pattern = ""
    for token in tokens:
        match _get_token_shape(token):
            case "n":
                pattern += f"%{next(remaining_directives)}"
            case "Y":
                pattern += "%Y"
            case _:
                pattern += _MONTH_DIRECTIVES.get(token.lower(), token)
    return pattern


def _build_time_pattern(time_match: re.Match[str]) -> str:
    pattern = time_match["separator"] + ("%I:%M" if time_match["meridiem"] else "%H:%M")
    if time_match["seconds"]:
        pattern += ":%S" + (time_match["fraction"][0] + "%f" if time_match["fraction"] else "")
    if time_match["meridiem"]:
        pattern += time_match["meridiem"][:-2] + "%p"
    if zone := time_match["zone"]:
        pattern += zone if zone.strip() in ("UTC", "GMT") else " " * zone.startswith(" ") + "%z"
    return pattern
