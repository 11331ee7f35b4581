"""Lengths of time and times of day, such as 5:47, 00:36:26, 7:30 PM and 1h 30m."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.core.arrays import FloatArray, IntArray
from linreg.parsing.cells import Cells
from linreg.parsing.column_format import TimeUnit
from linreg.parsing.notations.codes import split_name_words

SECONDS_PER_DAY = 86_400
SECONDS_BY_UNIT: frozendict[TimeUnit, int] = frozendict({"hours": 3600, "minutes": 60})

_INCHES_PER_FOOT = 12
_MAX_GAME_SCORE = 45
_DECIMAL = r"[0-9]{1,9}(?:[.,][0-9]{1,9})?"
_CLOCK_PATTERN = re.compile(
    r"\s*(?P<minus>[-−])?(?:(?P<d>[0-9]{1,6}) (?:days?,?|d) )?(?:(?P<h>[0-9]{1,6}):(?=.*:))?"
    r"(?P<m>(?(h)[0-9]{2}|[0-9]{1,6})):(?P<s>[0-9]{2}(?:[.,][0-9]{1,9})?)"
    r" ?(?:(?P<meridiem>[ap])\.?m\.?|(?P<hours>h|hrs?|uhr)|(?P<minutes>min))?\s*",
    re.IGNORECASE,
)
_WORDS_PATTERN = re.compile(
    rf"\s*(?P<minus>-)?P?(?:(?P<d>{_DECIMAL}) ?d(?:ays?)?,? ?)?T?"
    rf"(?:(?P<h>{_DECIMAL}) ?(?:h(?:(?:ou)?rs?)?|std|stunden?|heures?|horas?|小时|時間|시간)[.,]? ?)?"
    rf"(?:(?P<m>{_DECIMAL}) ?(?:m(?:in(?:ut[eo])?[sn]?)?|分钟?|분|(?P<prime>['′])|(?(h)$|(?!)))[.,]? ?)?"
    rf"(?:(?P<s>{_DECIMAL}) ?(?:s(?:ec(?:ond)?s?|ek)?\.?|秒|초|[\"″]))?\s*",
    re.IGNORECASE,
)
_FIELD_SECONDS = frozendict(d=SECONDS_PER_DAY, h=3600, m=60, s=1)
_MINUTES_NAME = re.compile(r"\b(?:min|mins|minutes?|minuten|mm ss|pace|lap|split|song|track)\b")
_HOURS_NAME = re.compile(r"\b(?:h|hh|hrs?|hours?|stunden|uhrzeit|heures?|horas?|clock|start|end|sleep)\b")
_TIME_NAME = re.compile(rf"time|duration|zeit|dauer|{_MINUTES_NAME.pattern}|{_HOURS_NAME.pattern}")
_RATIO_NAME = re.compile(r"\b(?:ratio|tit(?:er|re)|verse|scale|aspect)s?\b|dilution|score|odds|verhältnis")
_RESULT_NAME = re.compile(r"result|ergebnis")


class _Shape(NamedTuple):
    fields: tuple[tuple[int, int, int], ...]  # the start, the stop and the seconds of each number
    is_clock: bool
    is_ambiguous: bool  # h:mm or m:ss; `fields` assumes m:ss
    is_negative: bool
    meridiem: str  # "a", "p" or ""
    has_primes: bool  # 5'30", which is also feet and inches


@lru_cache(maxsize=4096)
def _classify_shape(text: str) -> _Shape | None:
    match = _CLOCK_PATTERN.fullmatch(text) or _WORDS_PATTERN.fullmatch(text)
    if not match or not any(match[name] for name in _FIELD_SECONDS):
        return None
    groups, is_clock = match.groupdict(), match.re is _CLOCK_PATTERN
    has_two_fields = is_clock and not match["h"]
    has_hours = has_two_fields and bool(match["d"] or match["meridiem"] or match["hours"])
    fields = tuple(
        (*match.span(name), seconds * (60 if has_hours and name != "d" else 1))
        for name, seconds in _FIELD_SECONDS.items()
        if match[name]
    )
    is_ambiguous = has_two_fields and not (has_hours or match["minutes"]) and match["s"].isdigit()
    meridiem, has_primes = (groups.get("meridiem") or "").lower(), bool(groups.get("prime"))
    return _Shape(fields, is_clock, is_ambiguous, bool(match["minus"]), meridiem, has_primes)


def is_duration_shape(text: str) -> bool:
    """Return whether `text` is written like a length of time or a time of day."""
    return _classify_shape(text) is not None


def _iterate_seconds(cells: Cells) -> Iterator[tuple[_Shape, IntArray, FloatArray]]:
    """Yield each shape of duration in `cells`, with its indices and its seconds, which are NaN if invalid."""
    groups, codes_by_shape = cells.token_groups, defaultdict(list)
    for code, text in enumerate(groups.texts):
        if shape := _classify_shape(text):
            codes_by_shape[shape].append(code)
    for shape, codes in codes_by_shape.items():
        indices = np.flatnonzero(np.isin(groups.codes, codes))
        texts, seconds = cells.normalised_texts.take(indices), np.zeros(len(indices))
        for field_index, (start, stop, field_seconds) in enumerate(shape.fields):
            digits = pc.replace_substring(pc.utf8_slice_codeunits(texts, start, stop), ",", ".")
            values = digits.cast(pa.float64()).to_numpy()
            if shape.meridiem and not field_index:
                values = values % 12 + 12 * (shape.meridiem == "p")
            is_invalid = (values >= 60) & (shape.is_clock and field_index > 0)
            seconds += np.where(is_invalid, np.nan, values) * field_seconds
        yield shape, indices, -seconds if shape.is_negative else seconds


def fill_durations(values: FloatArray, cells: Cells, unit: TimeUnit) -> None:
    """Write into `values` each duration in `cells`, in `unit`. The first field of 5:47 is in `unit`."""
    for shape, indices, seconds in _iterate_seconds(cells):
        values[indices] = seconds / (60 if shape.is_ambiguous else SECONDS_BY_UNIT[unit])


@dataclass
class DurationStatistics:
    """The counts and ranges of the durations in one column. Both are keyed by whether they are like 5:47."""

    counts: Counter[bool] = field(default_factory=Counter)
    max_seconds: Counter[bool] = field(default_factory=Counter)
    has_compound_cells: bool = False  # some duration has several fields, so that it is no number with a unit
    has_meridiem: bool = False
    has_invalid_cells: bool = False
    has_only_lookalikes: bool = True  # every cell could be a height (5'11") or a ratio (1:20, 60:40)
    max_last_field: int = 0  # of the cells like 5:47
    example: str = ""

    def add_cells(self, cells: Cells) -> None:
        """Update the statistics with the texts of `cells`."""
        for shape, indices, seconds in _iterate_seconds(cells):
            valid_seconds = seconds[~np.isnan(seconds)]
            self.has_invalid_cells |= len(valid_seconds) < len(seconds)
            self.counts[shape.is_ambiguous] += len(valid_seconds)
            maximum = int(valid_seconds.max(initial=0))
            self.max_seconds[shape.is_ambiguous] = max(self.max_seconds[shape.is_ambiguous], maximum)
            first_fields, last_fields = np.divmod(valid_seconds, 60)
            is_lookalike = (
                last_fields < _INCHES_PER_FOOT if shape.has_primes else np.zeros(len(last_fields), bool)
            )
            if shape.is_ambiguous:
                is_lookalike = ((first_fields == 1) & (last_fields % 5 == 0)) | (
                    first_fields + last_fields == 100
                )
                self.max_last_field = max(self.max_last_field, int(last_fields.max(initial=0)))
            self.has_only_lookalikes &= bool(is_lookalike.all())
            self.has_meridiem |= bool(shape.meridiem)
            if len(shape.fields) > 1:
                self.has_compound_cells = True
                self.example = self.example or cells.get_text(int(indices[0])).strip()

    def is_plausible(self, name: str) -> bool:
        """Return whether the cells of the column `name` can be durations, and not ratios such as 1:20."""
        words = split_name_words(name)
        if not self.has_compound_cells or (self.has_only_lookalikes and not _TIME_NAME.search(words)):
            return False
        is_ratio = (
            bool(_RATIO_NAME.search(words))
            or (bool(_RESULT_NAME.search(words)) and self.max_last_field <= _MAX_GAME_SCORE)
            or (self.has_invalid_cells and self.max_seconds[True] < 120)
        )
        return bool(self.counts[False]) or not is_ratio

    def infer_unit(self, name: str) -> TimeUnit:
        """Return the unit in which to read the column `name`."""
        words = split_name_words(name)
        if self.has_meridiem:
            return "hours"
        # Race times change from 59:30 to 1:02:10.
        if self.counts[True] and self.counts[False]:
            is_short = self.max_seconds[False] < 3 * 3600
            return "minutes" if is_short or self.max_seconds[True] > 24 * 60 else "hours"
        if _MINUTES_NAME.search(words):
            return "minutes"
        if _HOURS_NAME.search(words):
            return "hours"
        if self.counts[True]:
            return "hours" if 12 * 60 < self.max_seconds[True] <= 24 * 60 else "minutes"
        return "minutes" if self.max_seconds[False] < 3 * 3600 else "hours"
