"""A column as a number, in a model that also uses it as a category."""

from dataclasses import dataclass
from typing import Any

from linreg.design.terms import Term, require_column_name
from linreg.design.transforms.base import ResolvedColumns, ScalarTransform, Transform, build_category_error
from linreg.design.transforms.identity import Identity


@dataclass(frozen=True)
class Number(ScalarTransform):
    """The values of `column`. It resolves to `Identity` unless another term makes `column` a category."""

    function_name = "number"

    def apply(self, values: Any) -> Any:
        return values

    def invert(self, values: Any) -> Any:
        return values

    @property
    def label(self) -> str:
        return self.column

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        name = columns.names[self.column]
        if columns.kinds[name] == "text":
            raise build_category_error(name)
        return Number(name) if name in columns.categories else Identity(name)


def resolve_as_number(transform: Transform, columns: ResolvedColumns) -> Transform:
    """Resolve the argument `transform` of a power or a spline, which must be one column of numbers."""
    if isinstance(transform, Identity):
        transform = Number(transform.column)
    if transform.is_categorical:
        raise build_category_error(transform.label)
    return transform.resolve_columns(columns)


def number(column: str) -> Term:
    """Use a column as a number, even if another term uses it as a category.

    Args:
        column: The name of a column of numbers.
    """
    return Term((Number(require_column_name(column, "number")),))
