"""Numbers, quantities and lists formatted for display."""

import errno
import math
import unicodedata
from collections.abc import Sequence
from typing import Literal

from linreg.core.messages import Message, Paragraph, PluralMessage, Text, TextList

MISSING_VALUE_TEXT = "–"
_PREFIX_UNITS = ("$", "£", "¥", "₹")
_INTERCEPT_LABEL = Message("Intercept")
_OS_ERROR_CAUSES = frozendict(
    {
        errno.ENOENT: Message("No such file or directory"),
        errno.EACCES: Message("Permission denied"),
        errno.EPERM: Message("Operation not permitted"),
        errno.EISDIR: Message("Is a directory"),
        errno.ENOTDIR: Message("Not a directory"),
        errno.ENOSPC: Message("No space left on device"),
        errno.EROFS: Message("Read-only file system"),
        errno.ENAMETOOLONG: Message("File name too long"),
    }
)


def format_number(value: float | None, digits: int = 4, decimals: int = 0) -> str:
    """Format `value` with thousands separators, and at least `digits` significant digits and `decimals`."""
    if value is None or math.isnan(value):
        return MISSING_VALUE_TEXT
    if value == 0:
        return "0"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if not 1e-4 <= abs(value) < 1e15:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{_strip_trailing_zeros(mantissa)}e{int(exponent)}"
    precision = max(digits - 1 - math.floor(math.log10(abs(value))), decimals)
    text = f"{value:,.{precision}f}"
    return text if precision == decimals and not text.endswith(".00") else _strip_trailing_zeros(text)


def format_rounded(value: float, digits: int = 3) -> str:
    """Format an estimate `value`, rounded to `digits` significant digits."""
    return format_number(float(f"{value:.{digits}g}"), digits)


def format_amount(value: float | None) -> str:
    """Format a predicted `value` with at least two decimals and five significant digits."""
    return format_number(value, 5, 2)


def format_percent(fraction: float, digits: int = 3) -> str:
    """Format `fraction` as a percentage with `digits` significant digits."""
    return f"{format_rounded(100 * fraction, digits)}%"


def format_rate(alpha: float) -> str:
    """Format the learning rate `alpha` as the shortest text that parses to the same float."""
    return repr(float(alpha)).removesuffix(".0").replace("e-0", "e-")


def format_cell(value: object) -> str:
    """Format any cell `value`. A timestamp at midnight is shown as a date."""
    return str(value).removesuffix(" 00:00:00")


def format_with_unit(amount: str, unit: str, is_difference: bool = False) -> Text:
    """Attach `unit` to a formatted `amount`: $12, 12% or 12 kg.

    With `is_difference`, percentages are given in points, because "12% more" would mean a ratio.
    """
    if unit == "%" and is_difference:
        count = 1 if amount == "1" else 2
        return PluralMessage(
            "{amount} percentage point", "{amount} percentage points", count=count, amount=amount
        )
    if unit == "%":
        return f"{amount}%"
    if unit in _PREFIX_UNITS:
        return f"-{unit}{amount[1:]}" if amount.startswith("-") else unit + amount
    return f"{amount} {unit}".strip()


def format_labeled(label: Text, value: object) -> Message:
    """Return "label: value", with the language's colon."""
    return Message("{label}: {value}", label=label, value=value)


def format_parenthesized(text: Text, detail: object) -> Message:
    """Return "text (detail)", with the language's parentheses."""
    return Message("{text} ({detail})", text=text, detail=detail)


def format_term_name(name: str) -> Text:
    """Return the `name` of a coefficient for display. Only the intercept's is ours to translate."""
    return _INTERCEPT_LABEL if name == _INTERCEPT_LABEL.msgid else name


def format_row_count(count: int) -> Message:
    """Return `count` with its unit, such as "47 rows"."""
    return PluralMessage("{count:,} row", "{count:,} rows", count=count)


def format_column_count(count: int) -> Message:
    """Return `count` with its unit, such as "3 columns"."""
    return PluralMessage("{count:,} column", "{count:,} columns", count=count)


def format_iteration_count(count: int) -> Message:
    """Return `count` with its unit, such as "100 iterations"."""
    return PluralMessage("{count:,} iteration", "{count:,} iterations", count=count)


def format_list(
    items: Sequence[object],
    max_items: int = 8,
    total: int | None = None,
    *,
    style: Literal["standard", "or", "comma"] = "standard",
) -> TextList:
    """Return a list such as "a, b and 12 more".

    Args:
        items: Messages, or values to convert with `str`.
        max_items: The number of items to name. The others are counted.
        total: The length of the whole list, if `items` holds only its start.
        style: "standard" joins with "and"; "or" with "or"; "comma" with commas only.
    """
    shown: list[Text] = [
        item if isinstance(item, Message | TextList | Paragraph) else str(item) for item in items[:max_items]
    ]
    if omitted_count := (len(items) if total is None else total) - len(shown):
        shown.append(Message("{count:,} more", count=omitted_count))
    return TextList(tuple(shown), style)


def format_row_list(row_numbers: Sequence[int], total: int | None = None, max_items: int = 8) -> Message:
    """Return `row_numbers` as "rows 4, 7 and 9". `total` and `max_items` are as for `format_list`."""
    shown = tuple(map(str, row_numbers[:max_items]))
    total = total or len(row_numbers)
    if shown and total > len(shown):
        return Message(
            "rows {rows} and {count:,} more", rows=TextList(shown, "comma"), count=total - len(shown)
        )
    return PluralMessage("row {rows}", "rows {rows}", count=total, rows=TextList(shown))


def describe_os_error(error: OSError) -> Text:
    """Return the cause of `error`. The operating system's own text, for a rare cause, is not translated."""
    return _OS_ERROR_CAUSES.get(error.errno or 0) or error.strerror or str(error)


def measure_width(text: object) -> int:
    """Render `text`, and return its width in Latin characters. A Chinese character counts as two."""
    rendered = str(text)
    if rendered.isascii():
        return len(rendered)
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in rendered
        if not unicodedata.combining(character)
    )


def _strip_trailing_zeros(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text
