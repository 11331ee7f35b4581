"""Vectorised parsing of dates that are written in digits. pandas takes microseconds for each."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.core.arrays import IntArray
from linreg.parsing.dates import DATE_TYPE, MONTH_COUNT, OFFSET_PATTERN, DateArray, parse_dates
from linreg.parsing.token_groups import get_utf8_buffers

_ISO_PATTERN = re.compile(r"%Y-%m-%d(?:[ T]%H:%M(?::%S(?:\.%f)?)?(?P<zone>%z)?)?")
_NUMERIC_DIRECTIVES = frozenset("YymdHIMS")
_LAST_SHORT_YEAR = 68  # strptime reads 69 as 1969


def parse_matching_dates(texts: pa.Array, pattern: str, is_utc: bool) -> DateArray:
    """Like `parse_dates`, for untrimmed `texts` from each of which `infer_date_patterns` gives `pattern`."""
    if match := _ISO_PATTERN.fullmatch(pattern):
        with suppress(pa.ArrowInvalid):
            return _cast_iso_dates(texts, bool(match["zone"]), is_utc)
    dates = _parse_digit_fields(texts, pattern)
    return parse_dates(pc.utf8_trim_whitespace(texts), pattern, is_utc) if dates is None else dates


def _cast_iso_dates(texts: pa.Array, has_zone: bool, is_utc: bool) -> DateArray:
    """Raise ArrowInvalid if any text is invalid. Arrow's strptime would turn 30 February into 2 March."""
    timestamps = texts.cast(pa.timestamp("us", "UTC" if has_zone else None))
    if has_zone and not is_utc and pc.ends_with(texts, "Z").false_count:
        timestamps = pc.replace_substring_regex(texts, OFFSET_PATTERN, "").cast(pa.timestamp("us"))
    return np.asarray(timestamps)


def _parse_digit_fields(texts: pa.Array, pattern: str) -> DateArray | None:
    """Return None if `pattern` has a name, a fraction or a zone, or if a text has a leap second or year 0."""
    directives = [directive for directive in re.findall("%(.)", pattern) if directive != "p"]
    if not _NUMERIC_DIRECTIVES.issuperset(directives):
        return None
    numbers = _extract_numbers(texts)
    if len(numbers) != len(texts) * len(directives):
        return None
    fields = dict(zip(directives, numbers.reshape(len(texts), len(directives)).T, strict=True))
    zeros = np.zeros(len(texts), dtype=np.int64)
    year = (
        fields["Y"] if "Y" in fields else fields["y"] + np.where(fields["y"] > _LAST_SHORT_YEAR, 1900, 2000)
    )
    month, day = fields["m"], fields.get("d", zeros + 1)
    hour, minute, second = (fields.get(directive, zeros) for directive in "HMS")
    if (second >= 60).any() or not year.all():
        return None
    is_valid = (month >= 1) & (month <= MONTH_COUNT) & (day >= 1) & (hour < 24) & (minute < 60)
    if "I" in fields:
        is_valid &= (fields["I"] >= 1) & (fields["I"] <= 12)
        hour = fields["I"] % 12 + 12 * np.asarray(pc.match_substring(pc.ascii_lower(texts), "p"))
    months = ((year - 1970) * MONTH_COUNT + month - 1).astype("datetime64[M]")
    days = months + (day - 1).astype("timedelta64[D]")
    is_valid &= days < months + np.timedelta64(1, "M")
    dates = np.asarray(days + ((hour * 60 + minute) * 60 + second).astype("timedelta64[s]"), dtype=DATE_TYPE)
    dates[~is_valid] = "NaT"
    return dates


def _extract_numbers(texts: pa.Array) -> IntArray:
    """Return the value of each run of up to four ASCII digits in `texts`, in order."""
    offsets, data = get_utf8_buffers(texts)
    digits = data - np.uint8(ord("0"))
    is_digit = digits < 10
    # `is_joined[i]` is whether bytes i - 1 and i are digits of one number.
    is_joined = np.zeros(len(data) + 1, dtype=bool)
    is_joined[1:-1] = is_digit[:-1] & is_digit[1:]
    is_joined[offsets] = False
    values = digits.astype(np.uint16)
    values[1:] += is_joined[1:-1] * digits[:-1] * np.uint16(10)
    values[2:] += (is_joined[1:-2] & is_joined[2:-1]) * values[:-2] * np.uint16(100)
    return np.compress(is_digit & ~is_joined[1:], values).astype(np.int64)
