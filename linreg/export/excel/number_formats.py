"""Excel number formats: for a parsed number or date as it was typed, and for computed values."""

import math
import re

from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.tokens import ACCOUNTING_ZERO_KEY, CURRENCY_PATTERN, CellToken

GENERAL_FORMAT = "General"
MAX_EXCEL_DIGITS = 15

_MAX_GENERAL_LENGTH = 11  # General displays a longer integer in scientific notation
_MAX_FLOAT_DIGITS = 19  # as in 1.234567890123456789e+00, which NumPy writes
_DATE_CODES = frozendict({
    "%Y": "yyyy", "%y": "yy", "%m": "mm", "%d": "dd", "%H": "hh", "%I": "hh", "%M": "mm", "%S": "ss",
    "%f": "000", "%b": "mmm", "%B": "mmmm", "%a": "ddd", "%A": "dddd", "%p": "AM/PM",
})  # fmt: skip


def select_precision_format(scale: float, max_magnitude: float) -> str:
    """Return a format with at least two decimals and four digits of `scale`, for up to `max_magnitude`."""
    decimal_count = max(2, 3 - math.floor(math.log10(scale or 1)))
    return "#,##0." + "0" * decimal_count if decimal_count < 9 and max_magnitude < 1e11 else "0.0000E+00"


def build_number_format(text: str, token: CellToken, column_format: ColumnFormat) -> str | None:
    """Return the format that displays a number as `text`, or None if none does and the cell must stay text.

    `token` is the parsed form of `text`, and `column_format` is the format of its column.
    """
    # Any other unit may be part of a code, such as 12A.
    has_known_unit = token.unit in ("", "%") or CURRENCY_PATTERN.fullmatch(token.unit)
    if token.kind != "number" or token.key == ACCOUNTING_ZERO_KEY or not has_known_unit:
        return None
    prefix, suffix = text[: token.prefix_length].lstrip(), text[len(text) - token.suffix_length :].rstrip()
    mantissa, _, exponent = token.digits.lower().partition("e")
    integer_part, _, fraction = mantissa.partition(column_format.decimal)
    integer_digits = re.sub(r"\D", "", integer_part)
    digit_count = len((integer_digits + fraction).strip("0"))
    if (
        re.match(r"0\d", integer_part)
        or len(integer_digits) > MAX_EXCEL_DIGITS
        or digit_count > _MAX_FLOAT_DIGITS
    ):
        return None
    is_plain = prefix in ("", "-") and not suffix
    if exponent:
        return GENERAL_FORMAT if is_plain else None
    if is_plain and " " in integer_part and not fraction:  # may be a telephone number
        return None
    is_short = is_plain and integer_part == integer_digits and len(integer_part) <= _MAX_GENERAL_LENGTH
    if is_short and not 0 < len(fraction) <= _MAX_GENERAL_LENGTH:
        return GENERAL_FORMAT
    digits = "0" if integer_part == integer_digits else "#,##0"
    if fraction:
        digits += "." + "0" * len(fraction[:30])
    if is_plain:
        return digits
    code = _quote_literal(prefix) + digits + _quote_literal(suffix)
    # The section for negative numbers displays no sign of its own, so it keeps the typed one.
    return f"{digits};{code}" if token.is_negative else code


def build_date_format(text: str, token: CellToken, column_format: ColumnFormat) -> str | None:
    """Return the format that displays a date as `text`, or None if the cell must stay text.

    `token` is the parsed form of `text`, and `column_format` is the format of its column.
    Excel cannot store a time zone.
    """
    pattern = token.date_patterns[not column_format.day_first]
    if token.kind != "date" or re.search("%z|UTC|GMT", pattern):
        return None
    fields = iter(re.findall("[0-9]+", text))
    codes = []
    for part in re.findall("%.|[^%]+", pattern):
        code = _DATE_CODES.get(part) or (part if part in "-:. " else _quote_literal(part))
        is_unpadded = part[1:] in tuple("YymdHIMSf") and part[0] == "%" and len(next(fields, "")) == 1
        codes.append(code[0] if is_unpadded else "." if part == "," and "%f" in pattern else code)
    return "".join(codes)


def _quote_literal(text: str) -> str:
    """A percent sign is not quoted: it multiplies the stored fraction by 100 for display."""
    return re.sub(r'"|[^%"]+', lambda match: '\\"' if match[0] == '"' else f'"{match[0]}"', text)
