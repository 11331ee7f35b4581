"""The column that is the target until the user chooses one."""

import re

import pandas as pd

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.io.table import Table
from linreg.parsing.notations.codes import split_name_words
from linreg.sources.base import Source

_YEARS = (1800, 2200)
_TIME_UNITS = (
    "year|yr|quarter|qtr|month|mo|mnth|week|wk|weekday|day|dow|hour|date|season|period|wave"
    "|jahr|monat|woche|tag|año|ano|mes|mês|día|dia|année|annee|mois|jour|anno|mese|jaar|maand|年份?|月份?"
)
# `year` and `Mo Sold` label a row. `sales per year` and `years` measure it.
_CALENDAR_NAME = re.compile(
    rf"(?:(?:model|fiscal|calendar|birth|survey|sale) )?(?:{_TIME_UNITS})"
    r"(?: (?:no|nr|num|number|index|sold|built|of \w+))?"
)
_LABEL_NAME = re.compile(
    r"(?:.* )?(?:code|id|date|timestamp|datetime|epoch|unix ?time|yyyymm(?:dd)?)"
    r"|latitude|longitude|lat|lon|lng"
)
# Integers under such a name are codes of levels.
_CATEGORY_NAME = re.compile(r"(?:.* )?(?:type|category|group|region|origin|status|sex|gender)")
_MAX_CATEGORY_CODE = 20
_YEAR_WORD = re.compile(r"year|yr|jahr|año|année|anno|jaar|年")
# Without such a word, integers in the range of years are years only if they are all recent.
_RECENT_YEARS = (1950, 2050)


def choose_default_target(source: Source, table: Table) -> str:
    """Return the last column of `source` that measures something. `table` has its rows, or the first ones.

    A year, a date, an ID or a code is returned only if every numeric column is one.
    """
    numeric_columns = [name for name, kind in source.kinds.items() if kind == "number"]
    if not numeric_columns:
        raise LinregError(
            Message(
                "{name} holds only text or dates, so there is no column of numbers to predict.",
                name=source.name,
            )
        )
    unsuitable = source.get_unsuitable_inputs()
    suitable_columns = [
        name for name in numeric_columns if name not in unsuitable and source.formats[name].kind == "number"
    ]
    measurements = (name for name in reversed(suitable_columns) if not _is_label(name, table.frame[name]))
    return next(measurements, (suitable_columns or numeric_columns)[-1])


def _is_label(name: str, column: pd.Series[float]) -> bool:
    words, values = split_name_words(name), column.dropna()
    if _LABEL_NAME.fullmatch(words):
        return True
    if values.empty or (values % 1 != 0).any():
        return words == "year"  # a decimal year
    year_range = _YEARS if _YEAR_WORD.search(words) else _RECENT_YEARS
    is_category = _CATEGORY_NAME.fullmatch(words) and values.max() <= _MAX_CATEGORY_CODE
    return bool(is_category or _CALENDAR_NAME.fullmatch(words) or values.between(*year_range).all())
