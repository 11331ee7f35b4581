"""Detection of the columns that are unsuitable as default inputs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pandas as pd

from linreg.core import limits
from linreg.core.arrays import FloatArray, IntArray
from linreg.core.messages import Message
from linreg.parsing.levels import MAX_SPELLINGS
from linreg.parsing.notations.codes import is_code_name, split_name_words

_ID_NAME = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|uuid|guid)|id[\W_].*|pid|identifier|rownames?|__index_level_\d+__"
    r"|(?:user|customer|cust|order|store|product|item|patient|employee|student|row|record|passenger)id"
    r"|.*(?:编号|序号))|.*[a-z](?:ID|Id)"
)
_BLANK_NAME = re.compile(r"(?:unnamed\W*\d*)?", re.IGNORECASE)
# Units that are often observed repeatedly. A column with one of these names may also be an ordinary category.
_GROUP_NOUNS = (
    "patient|subject|subj|participant|respondent|person|individual|customer|client|user|employee|worker"
    "|student|pupil|store|shop|outlet|branch|firm|clinic|hospital|site|batch|cluster|chick|rat|mouse"
    "|proband|kunde|filiale|paciente|sujeto|cliente|tienda|loja|sujet|magasin|paziente|negozio|winkel"
    "|患者|门店|店舗|被试"
)
_GROUP_NAME = re.compile(_GROUP_NOUNS)
# Without a suffix or many numbered levels, these can name a measurement or an ordinary category.
_AMBIGUOUS_GROUP_NOUNS = (
    "school|household|family|company|team|animal|plot|lot|machine|device|sensor|station|farm|cent(?:er|re)"
    "|driver|vehicle|player|member|supplier|vendor"
)
_AMBIGUOUS_GROUP_NAME = re.compile(f"{_AMBIGUOUS_GROUP_NOUNS}|group|unit|class|classroom|village|ward")
_NUMBERED_GROUP_NAME = re.compile(
    rf"(?:.* )?(?:{_GROUP_NOUNS}|{_AMBIGUOUS_GROUP_NOUNS})"
    r"(?:n|en)? ?(?:id|no|nr|num|number|nummer|code|key|ref)"
)
# With fewer levels, none of them numbered, `store` or `subject` is an ordinary category.
_MIN_NAMED_GROUPS = 10
_YEARS = range(1800, 2200)
# Measurements can have these names too, so a column is excluded only if its values also count the rows.
_COUNTER_NAME = re.compile(
    r"(?:.*[\W_])?(?:no|nr|num|number|#|№)\.?|#|index|idx|row|rownum(?:ber)?|order|obs|observation|case|rec "
    r"ord"
    r"|serial|seq|s/?no?|key|instant|subject|participant|respondent|entry|column1|\.\.\.1",
    re.IGNORECASE,
)
_NUMBER_SAMPLE_SIZE = 128
_TEXT_SAMPLE_SIZE = 4096


@dataclass(frozen=True)
class Unsuitable:
    """Why a column is not a default input. Branch on `kind`; `reason` is a clause that follows "because"."""

    kind: Literal["id", "text", "constant", "empty", "sparse"]
    reason: Message


_ROW_COUNTER = Unsuitable("id", Message("it only numbers the rows"))
_GROUP_ID = Unsuitable("id", Message("it is an ID that groups the rows"))


@dataclass(frozen=True, kw_only=True)
class ColumnSummary:
    """The statistics of a column that `assess_suitability` uses."""

    row_count: int
    filled_count: int
    is_constant: bool
    level_count: int | None = None  # None for numbers and dates
    is_integer: bool = False
    is_increasing: bool = False
    # The next three fields describe integers whose name passes `is_possible_id_name`.
    minimum: float = 0
    maximum: float = 0
    distinct_count: int = 0  # capped at MAX_SPELLINGS
    has_numbered_levels: bool = False  # every level contains a digit, as S01 does


def is_group_id_name(name: str) -> bool:
    """Return whether `name` looks like an ID that can group rows: `patient_id`, `Store No`, `subject`."""
    return _is_explicit_id_name(name) or bool(_GROUP_NAME.fullmatch(split_name_words(name)))


def _is_ambiguous_group_name(name: str) -> bool:
    return bool(_AMBIGUOUS_GROUP_NAME.fullmatch(split_name_words(name)))


def are_levels_numbered(levels: Iterable[object]) -> bool:
    """Return whether each of `levels` contains a digit."""
    return all(any(map(str.isdigit, str(level))) for level in levels)


def is_possible_id_name(name: str) -> bool:
    """Return whether a column called `name` could be an ID, a code or a row counter."""
    return bool(
        is_group_id_name(name)
        or _is_ambiguous_group_name(name)
        or is_code_name(name)
        or _COUNTER_NAME.fullmatch(name)
        or _BLANK_NAME.fullmatch(name)
    )


def assess_suitability(name: str, summary: ColumnSummary, detects_codes: bool = True) -> Unsuitable | None:
    """Return why the column with this `name` and `summary` is not a default input, or None if it is one.

    Unless `detects_codes`, only row counters and integers with the name of an ID or no name are identifiers.
    """
    filled_count, level_count = summary.filled_count, summary.level_count
    if not filled_count:
        return Unsuitable("empty", Message("it is empty"))
    if 2 * filled_count < summary.row_count:
        return Unsuitable("sparse", Message("more than half of its values are missing"))
    if summary.is_constant:
        if summary.row_count > 1:
            return Unsuitable("constant", Message("it has the same value in every row"))
        return None
    if level_count is None:
        return _assess_integers(name, summary, detects_codes) if summary.is_integer else None
    if level_count == filled_count > 2:
        return Unsuitable("id", Message("it is different in every row, like a name or an ID"))
    if level_count > (limit := limits.LEVELS.value):
        return Unsuitable(
            "text", Message("it is text with more than {limit:,} different values", limit=limit)
        )
    if (level_count > 5 and 2 * level_count > filled_count) or (
        level_count > 30 and 5 * level_count > filled_count
    ):
        return Unsuitable("text", Message("it is text with too many different values for so few rows"))
    is_id_like = _is_explicit_id_name(name) or summary.has_numbered_levels or level_count >= _MIN_NAMED_GROUPS
    if detects_codes and level_count > 2 and is_id_like and is_group_id_name(name):
        return _GROUP_ID
    has_many_numbered_levels = summary.has_numbered_levels and level_count >= _MIN_NAMED_GROUPS
    return (
        _GROUP_ID if detects_codes and has_many_numbered_levels and _is_ambiguous_group_name(name) else None
    )


def _is_explicit_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name) or _NUMBERED_GROUP_NAME.fullmatch(split_name_words(name)))


def _assess_integers(name: str, summary: ColumnSummary, detects_codes: bool) -> Unsuitable | None:
    is_unnamed = bool(_BLANK_NAME.fullmatch(name))
    # Row numbers stay dense if up to half of the rows have been deleted.
    is_dense = summary.maximum - summary.minimum < 2 * summary.filled_count
    if detects_codes and is_unnamed:
        is_distinct = summary.distinct_count == min(summary.filled_count, MAX_SPELLINGS)
        are_years = int(summary.minimum) in _YEARS and int(summary.maximum) in _YEARS
        return _ROW_COUNTER if is_dense and is_distinct and not are_years else None
    has_id_name = is_unnamed or _ID_NAME.fullmatch(name)
    if _is_ambiguous_group_name(name):
        return None
    if summary.is_increasing and is_dense and (detects_codes or has_id_name or _COUNTER_NAME.fullmatch(name)):
        return _ROW_COUNTER
    if has_id_name:
        return Unsuitable("id", Message("it is an ID"))
    if not detects_codes:
        return None
    if is_code_name(name, len(str(int(max(summary.maximum, 0))))):
        return Unsuitable("id", Message("its numbers are codes, not amounts"))
    is_repeated = 4 * summary.distinct_count <= 3 * summary.filled_count
    is_id_like = summary.distinct_count > 2 and summary.minimum >= 0 and (is_repeated or is_dense)
    if _is_explicit_id_name(name) or (is_id_like and is_group_id_name(name)):
        return _GROUP_ID if is_repeated else Unsuitable("id", Message("it is an ID"))
    return None


def find_unsuitable_inputs(frame: pd.DataFrame | Mapping[str, pd.Series[Any]]) -> dict[str, Unsuitable]:
    """Return the columns of `frame` that are not default inputs, keyed by their original labels."""
    result: dict[Any, Unsuitable] = {}
    for label, column in frame.items():
        name = str(label).strip()
        is_numeric = column.dtype.kind in "fiubmM"
        summary = _summarise_numbers(name, column) if is_numeric else _summarise_texts(name, column)
        if summary and (unsuitable := assess_suitability(name, summary)):
            result[label] = unsuitable
    return result


@lru_cache(maxsize=8)
def _get_sample_indices(row_count: int, sample_size: int) -> slice | IntArray:
    """The indices are pseudo-random, because evenly spaced ones could alias a period in the rows."""
    if row_count <= sample_size:
        return slice(None)
    return np.sort(np.random.default_rng(0).integers(row_count, size=sample_size))


def _extract_finite_floats(values: Any) -> FloatArray:
    """Dates and durations are replaced by codes, which preserve only equality."""
    floats: FloatArray
    if isinstance(values, np.ndarray) and values.dtype.kind not in "mM":
        floats = values.astype(float, copy=False)
    elif values.dtype.kind in "mM":
        floats = np.where(pd.isna(values), np.nan, pd.factorize(values)[0])
    else:
        floats = values.to_numpy(dtype=float, na_value=np.nan)
    return floats[np.isfinite(floats)]


def _summarise_numbers(name: str, column: pd.Series[Any]) -> ColumnSummary | None:
    """Return None if a sample already shows that the column is suitable."""
    values: Any = column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    row_count = len(column)
    sample = _extract_finite_floats(values[_get_sample_indices(row_count, _NUMBER_SAMPLE_SIZE)])
    is_id_candidate = (
        column.dtype.kind in "fiu" and bool((sample == np.floor(sample)).all()) and is_possible_id_name(name)
    )
    is_mostly_filled = len(sample) > 0.75 * min(row_count, _NUMBER_SAMPLE_SIZE)
    if not is_id_candidate and is_mostly_filled and (sample != sample[0]).any():
        return None
    numbers = _extract_finite_floats(values)
    if not len(numbers):
        return ColumnSummary(row_count=row_count, filled_count=0, is_constant=False)
    minimum, maximum = float(numbers.min()), float(numbers.max())
    is_integer = is_id_candidate and bool((numbers == np.floor(numbers)).all())
    return ColumnSummary(
        row_count=row_count,
        filled_count=len(numbers),
        is_constant=minimum == maximum,
        is_integer=is_integer,
        is_increasing=is_integer and bool((numbers[1:] > numbers[:-1]).all()),
        minimum=minimum,
        maximum=maximum,
        distinct_count=min(len(pd.unique(numbers)), MAX_SPELLINGS) if is_integer else 0,
    )


def _summarise_texts(name: str, column: pd.Series[Any]) -> ColumnSummary | None:
    """Return None if a sample already shows that the column is suitable."""
    row_count = len(column)
    sample_indices = _get_sample_indices(row_count, _TEXT_SAMPLE_SIZE)
    if column.dtype == object:
        inferred_type = pd.api.types.infer_dtype(column.to_numpy()[sample_indices])
        if inferred_type in ("integer", "floating", "mixed-integer-float", "decimal"):
            return _summarise_numbers(name, pd.to_numeric(column, errors="coerce").astype(float))
        if inferred_type in ("date", "datetime"):
            return ColumnSummary(
                row_count=row_count, filled_count=int(column.count()), is_constant=column.nunique() == 1
            )
    is_id_candidate = is_group_id_name(name) or _is_ambiguous_group_name(name)
    if row_count > _TEXT_SAMPLE_SIZE and not is_id_candidate:
        counts = _count_levels(column.array[sample_indices])
        # If no level is rare in the sample, few levels can be absent from it.
        if (
            1 < len(counts) <= limits.LEVELS.value / 2
            and counts.min() > 2
            and counts.sum() > 0.6 * _TEXT_SAMPLE_SIZE
        ):
            return None
    counts = _count_levels(column.array)
    return ColumnSummary(
        row_count=row_count,
        filled_count=int(counts.sum()),
        is_constant=len(counts) == 1,
        level_count=len(counts),
        has_numbered_levels=is_id_candidate and are_levels_numbered(column.dropna().astype(str).unique()),
    )


def _count_levels(values: Any) -> IntArray:
    """Return the frequency of each distinct value, excluding missing values."""
    try:
        codes = values.codes if isinstance(values, pd.Categorical) else values.factorize()[0]
    except TypeError, NotImplementedError:  # unhashable values, such as lists
        codes = pd.factorize(np.array([str(value) for value in values], dtype=object))[0]
    counts = np.bincount(codes[codes >= 0])
    return counts[counts > 0]
