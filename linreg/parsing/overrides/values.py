"""Validation and normalisation of the value of a single reading option."""

import codecs
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, Literal

from linreg.core.errors import LinregError
from linreg.core.messages import Message

WHITESPACE_SEPARATOR = " "  # any run of whitespace
ALIGNED_SEPARATOR = "aligned"  # two or more spaces, so that a cell may contain single spaces
NO_SEPARATOR = "none"
SEPARATORS = frozendict(comma=",", semicolon=";", tab="\t", pipe="|", spaces=WHITESPACE_SEPARATOR)
_SEPARATOR_ALIASES = SEPARATORS | {
    "space": WHITESPACE_SEPARATOR,
    "whitespace": WHITESPACE_SEPARATOR,
    "\\t": "\t",
    "\\s+": WHITESPACE_SEPARATOR,
}
_ROW_NUMBER_LIMIT = 2**53


def validate_flag(name: str, value: object) -> None:
    """Raise LinregError unless `value`, the option `name`, is True, False or None."""
    if value is not None and not isinstance(value, bool):
        raise LinregError(
            Message("The option {name} must be True or False, not {value}.", name=name, value=repr(value))
        )


def convert_to_list(value: Any) -> list[Any]:
    """Return the items of `value`. A single item gives a list of one, and None an empty list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def parse_missing_marker(marker: object) -> str:
    """Return the text or number `marker` as text."""
    if not isinstance(marker, str | Real):
        raise LinregError(
            Message("The option missing must be a list of marks or codes, not {value}.", value=repr(marker))
        )
    return marker.strip() if isinstance(marker, str) else str(marker).removesuffix(".0")


def parse_row_number(name: str, row: Any, minimum: Literal[0, 1]) -> int:
    """Return `row`, the option `name`, or raise LinregError unless it is an integer from `minimum`."""
    if isinstance(row, Integral) and not isinstance(row, bool) and minimum <= int(row) < _ROW_NUMBER_LIMIT:
        return int(row)
    params = {"name": name, "value": repr(row)}
    raise LinregError(
        Message("The option {name} must be a row number of the file, or 0 for none, not {value}.", **params)
        if minimum == 0
        else Message("The option {name} must be a row number of the file, not {value}.", **params)
    )


def is_text_encoding(name: Any) -> bool:
    """Return whether `name` is a codec that decodes bytes to text."""
    try:
        # Unlike `codecs.lookup`, decoding also rejects codecs that are not for text, such as zlib.
        b"    ".decode(name, "ignore")
        return codecs.lookup(name).name not in ("punycode", "unicode-escape", "raw-unicode-escape")
    except LookupError, TypeError, ValueError:
        return False


def parse_separator(value: Any) -> str | None:
    """Return the separator that `value`, a character or a name, stands for."""
    if value in (None, ALIGNED_SEPARATOR, NO_SEPARATOR):
        return value and str(value)
    separator = _SEPARATOR_ALIASES.get(value.lower(), value) if isinstance(value, str) else ""
    if len(separator) == 1 and separator.isascii() and separator not in '"\r\n\0' and not separator.isalnum():
        return separator
    raise LinregError(
        Message(
            "The option separator must be one character, or one of {names}, not {value}.",
            names=", ".join([*SEPARATORS, ALIGNED_SEPARATOR, NO_SEPARATOR]),
            value=repr(value),
        )
    )


def validate_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    """Raise LinregError unless `value`, the option `name`, is None or one of `choices`."""
    if value is not None and value not in choices:
        raise LinregError(
            Message(
                "The option {name} must be one of {choices}, not {value}.",
                name=name,
                choices=", ".join(choices),
                value=repr(value),
            )
        )
