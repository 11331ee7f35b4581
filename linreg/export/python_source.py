"""Python source text for values and calls. A user's text enters it only as a string literal."""

from collections.abc import Iterable, Mapping

import numpy as np

from linreg.core.messages import render_english

_MAX_LINE_LENGTH = 88


class Expression(str):
    """Python source, which `format_literal` does not quote."""


def format_literal(value: object) -> str:
    """Return source that evaluates to `value`. A tuple becomes a list."""
    if isinstance(value, Expression):
        return value
    if isinstance(value, str):
        literal = repr(render_english(value))
        return literal if '"' in literal else f'"{literal[1:-1]}"'
    if isinstance(value, Mapping):
        entries = (f"{format_literal(key)}: {format_literal(item)}" for key, item in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(format_literal, value))}]"
    return repr(value.item() if isinstance(value, np.generic) else value)


def format_inline_call(function: str, /, *args: object, **kwargs: object) -> Expression:
    """Return a call of `function` with `args` and `kwargs`, on one line."""
    return Expression(f"{function}({', '.join(_format_arguments(args, kwargs))})")


def format_call(prefix: str, /, *args: object, **kwargs: object) -> str:
    """Return `prefix(*args, **kwargs)`, with one argument per line if it is too long for one line."""
    arguments = _format_arguments(args, kwargs)
    line = f"{prefix}({', '.join(arguments)})"
    if len(line) <= _MAX_LINE_LENGTH:
        return line
    return "\n".join([f"{prefix}(", *(f"    {argument}," for argument in arguments), ")"])


def _format_arguments(args: Iterable[object], kwargs: Mapping[str, object]) -> list[str]:
    keywords = (f"{keyword}={format_literal(value)}" for keyword, value in kwargs.items())
    return [*map(format_literal, args), *keywords]
