"""Rewrites quarters, and dates with month names in other languages, into forms that `parse_dates` reads."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

lazy from babel.dates import get_day_names, get_month_names

from linreg.parsing.dates import infer_date_patterns

_LOCALES = "en de de_AT fr es it pt nl sv da nb fi pl cs sk hu ro tr ru uk el ca id bg sl et"
# Spellings that spreadsheets use, and CLDR does not.
_OTHER_SPELLINGS = frozendict(mrz=3, sept=9, fev=2)
_ENGLISH_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ROMAN_NUMERALS = ("i", "ii", "iii", "iv")

_WORD = r"(?P<month>[^\W\d_]{3,14})\.?"
_YEAR, _ANY_YEAR = r"(?P<year>\d{4})", r"'?(?P<year>\d{4}|\d\d)"
_TIME = r"(?P<time>,? \d\d?:\d\d(?::\d\d)?)?"
_GAP = r"[-/ .,_:]{0,2}"
_QUARTER_WORD = (
    r"(?:q|qtr|qrt|quarter|quartal|kwartaal|kvartal|kwartał|kw|kv|vj|k|t|trim|trimestre|кв|квартал)\.?"
)
_QUARTER = (
    rf"(?:{_QUARTER_WORD} ?(?P<quarter>\d)"
    rf"|(?P<ordinal>\d|i{{1,3}}|iv)(?:st|nd|rd|th|er?|ème|[.ºo°])? ?{_QUARTER_WORD})"
)
# The patterns accept any digit, because they are also matched against shapes, whose digits are masked.
_PATTERNS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:fy ?)?{_YEAR}{_GAP}{_QUARTER}",
        rf"{_QUARTER}(?: of | de |{_GAP})(?:fy ?)?{_YEAR}",
        r"(?:q(?P<quarter>\d)(?:[-/ ]|(?='|fy))|(?P<ordinal>\d)[qt][- ]?)(?:fy ?)?'?(?P<year>\d\d)",
        r"(?:fy)?(?P<year>\d\d)[- ]?q(?P<quarter>\d)",
        rf"{_YEAR} ?[年년] ?第?(?P<quarter>[\d一二三四]) ?(?:季度?|四半期|분기)",
        rf"{_YEAR} ?[年년] ?(?P<number>\d\d?) ?[月월]份?(?: ?(?P<day>\d\d?) ?[日号일])?{_TIME}",
        rf"{_YEAR}[- ]?M(?P<number>\d\d)",
        rf"(?:(?P<weekday>[^\W\d_][-\w]+)\.?,? )?(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?(?: de | of |{_GAP})"
        rf"{_WORD}(?: del? |{_GAP}){_ANY_YEAR}(?: ?[грr]\.?)?{_TIME}",
        rf"{_WORD} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}{_TIME}",
        rf"{_WORD}(?: del? |{_GAP}){_YEAR}(?: ?[гр]\.?)?",
        rf"{_YEAR}{_GAP}{_WORD}(?: (?P<day>\d\d?)\.?)?",
        # Only an abbreviation precedes a space, so that `Store 12` does not load the locale data.
        r"(?P<month>[^\W\d_]{3,6}(?=[-.])|[^\W\d_]{3,4})\.?[-/ ]'?(?P<year>\d\d)",
    )
)
_MAX_DATE_LENGTH = 60
_NAMED_ZONE = re.compile(r"(.*:\d\d(?: [AP]M)?) (?!GMT$)(?:[A-Z]{2,4}T|MSK|(?:GMT|UTC)[-+][\d:]{1,5})")
_YEAR_PATTERN = re.compile(r"(?:1[6-9]|2[01])?\d\d")  # excludes product codes such as T2 3000


@lru_cache(maxsize=4096)
def is_named_date_shape(shape: str) -> bool:
    """Return whether texts of this `shape` may be dates that `rewrite_date` changes."""
    if len(shape) <= _MAX_DATE_LENGTH and (zone_match := _NAMED_ZONE.fullmatch(shape)):
        return infer_date_patterns(zone_match[1]) is not None
    return any(not fields.get("month") or _find_month(fields["month"]) for fields in _match_fields(shape))


def rewrite_date(text: str) -> str:
    """Return `text` with an English month name, or unchanged if it is no such date.

    A quarter becomes its first month. A two-digit year stays, so that the usual rule chooses its century.
    A time loses the name of its zone, such as CET or GMT+8, and keeps its local clock.
    """
    if zone_match := _NAMED_ZONE.fullmatch(text):
        return zone_match[1]
    for fields in _match_fields(text):
        if _YEAR_PATTERN.fullmatch(fields["year"]) and (month := _get_month_number(fields)):
            day = fields.get("day") or "1"
            return f"{day} {_ENGLISH_MONTHS[month - 1]} {fields['year']}{fields.get('time') or ''}"
    return text


def _match_fields(text: str) -> list[dict[str, str]]:
    if len(text) > _MAX_DATE_LENGTH:
        return []
    text = " ".join(unicodedata.normalize("NFC", text).split())
    matches = [match.groupdict() for pattern in _PATTERNS if (match := pattern.fullmatch(text))]
    return [
        fields
        for fields in matches
        if not fields.get("weekday") or _fold(fields["weekday"]) in _get_weekdays()
    ]


def _get_month_number(fields: dict[str, str]) -> int | None:
    if fields.get("month"):
        return _find_month(fields["month"])
    if fields.get("number"):
        return month if (month := int(fields["number"])) <= len(_ENGLISH_MONTHS) else None
    text = (fields["quarter"] or fields["ordinal"]).casefold()
    quarter = _ROMAN_NUMERALS.index(text) + 1 if text in _ROMAN_NUMERALS else unicodedata.numeric(text, 0)
    return 3 * int(quarter) - 2 if 1 <= quarter <= len(_ROMAN_NUMERALS) else None


def _fold(word: str) -> str:
    """Ignore case, accents and a final point, which exports drop."""
    letters = unicodedata.normalize("NFD", word.casefold().replace("ı", "i").rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _find_month(word: str) -> int | None:
    return _get_month_numbers().get(_fold(word))


@cache
def _get_month_numbers() -> dict[str, int]:
    """A word that names different months in two languages is omitted."""
    numbers_by_word = defaultdict(set)
    for locale in _LOCALES.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, locale).items():
                    numbers_by_word[_fold(name.split()[-1])].add(number)
    return {word: min(numbers) for word, numbers in numbers_by_word.items() if len(numbers) == 1} | dict(
        _OTHER_SPELLINGS
    )


@cache
def _get_weekdays() -> set[str]:
    return {
        _fold(name)
        for locale in _LOCALES.split()
        for width in ("wide", "abbreviated")
        for name in get_day_names(width, locale=locale).values()
    }
