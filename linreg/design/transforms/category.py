"""Indicator columns for the levels of a category."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from linreg.core import limits
from linreg.core.messages import Message
from linreg.core.validation import validate_integer
from linreg.design.input_values import InputValues
from linreg.design.levels import MISSING_LEVEL, OTHER_LEVEL, match_level, sort_levels
from linreg.design.terms import Term, require_column_name
from linreg.design.transforms.base import (
    ResolvedColumns,
    TrainingData,
    Transform,
    TransformArgument,
    TransformState,
    Variable,
)
from linreg.sources.chunk import CategoryCodes, Chunk, format_level

# Bounds the memory for counting labels, most of which will be pooled.
_MAX_POOLED_LABELS = 100_000


@dataclass(frozen=True)
class Category(Transform):
    """One indicator for each level of `column`. Its state is the levels, with `baseline` first.

    The levels that have fewer than `min_count` rows are pooled as one.
    """

    column: str
    baseline: str | None = None
    min_count: int | None = None

    function_name = "category"
    is_categorical = True

    @property
    def input_columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def category_columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def arguments(self) -> tuple[TransformArgument, ...]:
        return (self.column, self.baseline, self.min_count)

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self,)

    @property
    def label(self) -> str:
        return self.column

    @property
    def notation_note(self) -> Message:
        return Message("A term written as name[level] is 1 for a case at that level, and 0 otherwise.")

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        return columns.categories[columns.reject_dates(self.column, self.function_name)]

    def get_labels(self, rows: Chunk) -> CategoryCodes:
        return rows.get_codes(self.column)

    def enforce_label_limit(self, label_count: int) -> None:
        """Raise LinregError if `label_count` distinct labels are too many, even before any are pooled."""
        if not self.min_count or label_count > _MAX_POOLED_LABELS:
            self._enforce_level_limit(label_count)

    def learn_state(self, data: TrainingData) -> TransformState:
        counts = data.get_label_counts(self)
        common = [label for label, count in counts.items() if count >= (self.min_count or 1)]
        added_levels = [MISSING_LEVEL] if None in common else []
        added_levels += [OTHER_LEVEL] if len(common) < len(counts) else []
        labels = (label for label in common if label is not None and label not in added_levels)
        levels = [*sort_levels(labels), *added_levels]
        self._enforce_level_limit(len(levels))
        baseline = levels[0] if self.baseline is None else match_level(self.column, self.baseline, levels)
        return (baseline, *(level for level in levels if level != baseline))

    def get_column_names(self, state: TransformState) -> Sequence[str]:
        return [f"{self.column}[{level}]" for level in state]

    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:
        codes = values.codes[self.column]
        return [codes == level_index for level_index in range(len(state))]

    def _enforce_level_limit(self, level_count: int) -> None:
        advice = Message(
            "{column} has too many different values to be a category: leave it out.", column=self.column
        )
        limits.LEVELS.enforce(level_count, advice)


def category(column: str, baseline: object = None, min_count: int | None = None) -> Term:
    """Treat the values of a column as labels.

    Args:
        column: The name of the column.
        baseline: The level that the others are compared with. By default, the first in sorted order.
        min_count: The levels that have fewer rows than this, and unseen levels, become "Other".
    """
    level = None if baseline is None else format_level(baseline)
    min_count = None if min_count is None else validate_integer("min_count", min_count)
    return Term((Category(require_column_name(column, "category"), level, min_count),))
