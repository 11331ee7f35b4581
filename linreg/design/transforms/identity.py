"""A numeric or date column, unchanged."""

from dataclasses import dataclass
from typing import Any

from linreg.design.transforms.base import ResolvedColumns, ScalarTransform, Transform


@dataclass(frozen=True)
class Identity(ScalarTransform):
    """The transform of a bare column name. On a category column it resolves to that category."""

    function_name = "column"

    def apply(self, values: Any) -> Any:
        return values

    def invert(self, values: Any) -> Any:
        return values

    @property
    def label(self) -> str:
        return self.column

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        name = columns.names[self.column]
        return columns.categories.get(name) or Identity(name)
