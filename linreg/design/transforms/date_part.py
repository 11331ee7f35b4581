"""Parts of a date: the year as a number, and the recurring parts as categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.errors import LinregError
from linreg.core.messages import ContextMessage, Message, Text
from linreg.core.validation import validate_choice
from linreg.design.input_values import InputValues
from linreg.design.terms import Term, require_column_name
from linreg.design.transforms.base import (
    ResolvedColumns,
    TrainingData,
    Transform,
    TransformArgument,
    TransformState,
)
from linreg.sources.chunk import CategoryCodes, Chunk

# These levels name coefficients and are saved with the model, so they are not translated.
PART_LEVELS: frozendict[str, tuple[str, ...]] = frozendict(
    hour=tuple(map(str, range(24))),
    weekday=("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    weekend=("No", "Yes"),
    month=(
        "January", "February", "March", "April", "May", "June",
        "July", "August", "September", "October", "November", "December",
    ),
    quarter=("Q1", "Q2", "Q3", "Q4"),
)  # fmt: skip
DATE_PARTS = (*PART_LEVELS, "year")

_LEVEL_LABELS = frozendict(
    {
        label.msgid: label
        for label in (
            ContextMessage("date", "Monday"),
            ContextMessage("date", "Tuesday"),
            ContextMessage("date", "Wednesday"),
            ContextMessage("date", "Thursday"),
            ContextMessage("date", "Friday"),
            ContextMessage("date", "Saturday"),
            ContextMessage("date", "Sunday"),
            ContextMessage("date", "No"),
            ContextMessage("date", "Yes"),
            ContextMessage("date", "January"),
            ContextMessage("date", "February"),
            ContextMessage("date", "March"),
            ContextMessage("date", "April"),
            ContextMessage("date", "May"),
            ContextMessage("date", "June"),
            ContextMessage("date", "July"),
            ContextMessage("date", "August"),
            ContextMessage("date", "September"),
            ContextMessage("date", "October"),
            ContextMessage("date", "November"),
            ContextMessage("date", "December"),
        )
    }
)
_SECONDS_PER_DAY = 86_400
_EPOCH_WEEKDAY = 3  # 1970-01-01 was a Thursday


@dataclass(frozen=True)
class DatePart(Transform):
    """The part `part` of the date `column`."""

    column: str
    part: str

    function_name = "date_part"

    @property
    def input_columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def arguments(self) -> tuple[TransformArgument, ...]:
        return (self.column, self.part)

    @property
    def label(self) -> str:
        return f"{self.part}({self.column})"

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        name = columns.names[self.column]
        if columns.kinds[name] != "date":
            raise LinregError(
                Message("{column} does not hold dates, so date_part cannot take it.", column=name)
            )
        return type(self)(name, self.part)

    def extract_part(self, days: FloatArray) -> IntArray:
        """Return the year of each of `days`, or its index in `PART_LEVELS`. A missing date gives -1."""
        is_missing = ~np.isfinite(days)
        seconds = np.round(np.where(is_missing, 0, days) * _SECONDS_PER_DAY).astype(np.int64)
        if self.part == "hour":
            parts = seconds // 3600 % 24
        elif self.part in {"weekday", "weekend"}:
            weekdays = (seconds // _SECONDS_PER_DAY + _EPOCH_WEEKDAY) % 7
            parts = weekdays if self.part == "weekday" else weekdays // 5
        else:
            years, months = np.divmod(seconds.astype("M8[s]").astype("M8[M]").astype(np.int64), 12)
            parts = {"year": 1970 + years, "month": months, "quarter": months // 3}[self.part]
        return np.where(is_missing, -1, parts)


@dataclass(frozen=True)
class Year(DatePart):
    """The calendar year, as a number."""

    def get_column_names(self, state: TransformState) -> Sequence[str]:  # noqa: ARG002
        return [self.label]

    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:  # noqa: ARG002
        days = values.get_numbers(self.column)
        return [np.where(np.isnan(days), np.nan, self.extract_part(days))]


@dataclass(frozen=True)
class RecurringPart(DatePart):
    """An indicator for each hour, weekday and so on. Its state is the levels that the training rows had.

    A level that they lacked is encoded as the mean of the others, so every date has a prediction.
    """

    is_categorical = True

    @property
    def notation_note(self) -> Message:
        return Message("A term written as name[level] is 1 for a case at that level, and 0 otherwise.")

    def get_labels(self, rows: Chunk) -> CategoryCodes:
        return CategoryCodes(self.extract_part(rows.get_floats(self.column)), PART_LEVELS[self.part])

    def learn_state(self, data: TrainingData) -> TransformState:
        counts = data.get_label_counts(self)
        levels = PART_LEVELS[self.part]
        return tuple(level for level in levels if level in counts) or levels[:1]

    def is_valid_state(self, state: TransformState) -> bool:
        return bool(state) and state == tuple(level for level in PART_LEVELS[self.part] if level in state)

    def get_column_names(self, state: TransformState) -> Sequence[str]:
        return [f"{self.label}[{level}]" for level in state]

    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:
        table = np.array([*self.build_level_table(state).values(), np.full(len(state), np.nan)])
        return list(table.T.take(self.extract_part(values.get_numbers(self.column)), axis=1))

    def build_level_table(self, state: TransformState) -> Mapping[str, FloatArray]:
        """Return the outputs for each possible level, in the order of `PART_LEVELS`."""
        indicators = dict(zip(state, np.eye(len(state)), strict=True))
        mean = np.full(len(state), 1 / len(state))
        return {level: indicators.get(level, mean) for level in PART_LEVELS[self.part]}


def format_part_level(level: str) -> Text:
    """Return one of `PART_LEVELS` for a sentence or an axis. A coefficient's name keeps the English."""
    return _LEVEL_LABELS.get(level, level)


def date_part(column: str, part: str) -> Term:
    """Use one part of a date.

    Args:
        column: The name of a column of dates.
        part: "hour", "weekday", "weekend", "month" or "quarter", which are categories, or "year", which is
            a number.
    """
    transform_type = Year if validate_choice("part", part, DATE_PARTS) == "year" else RecurringPart
    return Term((transform_type(require_column_name(column, "date_part"), part),))
