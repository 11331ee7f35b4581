"""Display hooks. They let a result format itself without importing the presentation layer."""

from functools import singledispatch


@singledispatch
def format_as_text(value: object) -> str:
    """Format `value` for a terminal. `api.fitting` registers the implementation for each result type."""
    raise NotImplementedError(type(value).__name__)


@singledispatch
def format_as_html(value: object) -> str:
    """Format `value` for a notebook. `api.fitting` registers the implementation for each result type."""
    raise NotImplementedError(type(value).__name__)


class Displayable:
    """Base class that routes `repr` and Jupyter's HTML display to the hooks."""

    def __repr__(self) -> str:
        return format_as_text(self)

    def _repr_html_(self) -> str:
        return format_as_html(self)
