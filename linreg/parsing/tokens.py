"""Classification of the text of one cell. The format of its column then determines its value."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from linreg.core.names import normalise_name
from linreg.parsing.column_format import DecimalMark
from linreg.parsing.dates import infer_date_patterns

# "plain" has no point or comma. "." and "," allow only that decimal mark, as 1.5 and 1,5 do.
# "1,234" and "1.234" allow both decimal marks, with different values.
type NumberStyle = Literal["plain", ".", ",", "1,234", "1.234"]
type TokenKind = Literal["blank", "missing", "number", "boolean", "date", "word"]
type SummaryKind = Literal["total", "possible_total", "average", "statistic"]

_SPREADSHEET_ERRORS = "#div/0! #n/a #na #name? #null! #num! #ref! #value! #spill! #calc! #error! #nv #wert!"
# Missing values in every column.
MISSING_MARKERS = frozenset(
    f"? ?? ??? n/a n.a. n.a nan nat null <na> (null) \\n {_SPREADSHEET_ERRORS}".split()
)
# Missing values in a number column, but possibly levels in a text column.
AMBIGUOUS_MISSING_MARKERS = frozenset(
    [
        *("na", "none", "nil", "missing", "unknown", "n.d.", "nd", "n/d", "k.a.", "no data", "not available"),
        *("-", "--", "---", "–", "—", "−", ".", "..", "...", "*", "inf", "-inf", "+inf", "infinity"),
        *("-infinity", "+infinity", "∞", "-∞"),
    ]
)
BOOLEANS = frozendict(true=1.0, false=0.0, wahr=1.0, falsch=0.0, vrai=1.0, faux=0.0, verdadero=1.0, falso=0.0)
ACCOUNTING_ZERO_KEY = "$ -"  # the key of a zero that an accounting format displays as `$ -`
THOUSANDS_SEPARATORS = " \xa0\u202f\u2009'’"  # other than the point and the comma
FULL_WIDTH_TO_ASCII = frozendict({code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)})

# 0 is kept because a leading zero is significant, and 2 and 3 because they occur in units.
_DIGIT_MASK = FULL_WIDTH_TO_ASCII | str.maketrans("1456789", "3333333")

CURRENCY_PATTERN = re.compile(
    r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿₦₱₴￥￡]|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|BRL|MXN|ZAR"
    r"|Rs\.?|Rp\.?|kr\.?|Fr\.|zł|Kč|元"
)
# A unit that multiplies its number, as in 1.2k or 3 crore. It is never combined with unitless numbers.
MULTIPLIER_PATTERN = re.compile(
    r"(?:^| )(?:[kmbt]|mm|m[nl]n?|bl?n|tn|mio|mrd|tsd|thousands?|(?:[mb]|tr)il(?:l|lions?)?|la(?:kh|c)s?|cr"
    r"|crores?|[千万亿萬億][元円]?)\.?$|^(?:₹|rs\.?|inr) l$",
    re.IGNORECASE,
)
# A suffix such as %, °C, km/h, sq. ft or m2.
_UNIT_PATTERN = re.compile(
    r"[%‰\"″′]|[°º℃℉/]?(?:[^\W\d_]|[°℃℉㎡€$£])*(?:(?<=[^\d])[ ./·^]{0,2}[^\W\d_]+){0,3}(?:\^?[23]|\.)?"
)
# The prefix, digits and suffix of a text. In `Rs.250`, the point belongs to the prefix.
_NUMBER_PARTS_PATTERN = re.compile(
    r"([^0-9]*?)((?:[0-9]|(?<![A-Za-z])[.,][0-9])"
    rf"(?:[0-9.,]|[{THOUSANDS_SEPARATORS}](?=[0-9]))*(?:[eE][-+]?[0-9]+)?)(.*)",
    re.DOTALL,
)
# Digits that are valid if the decimal mark is a point.
_DECIMAL_POINT_PATTERN = re.compile(
    r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
    rf"|[1-9]\d{{0,2}}(?:([,{THOUSANDS_SEPARATORS}])\d{{3}})(?:\1\d{{3}})*(?:\.\d*)?"
    r"|[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d*)?"  # Indian grouping: 12,34,567
)
_POINT_COMMA_SWAP = str.maketrans(".,", ",.")
_MINUS_PATTERN = re.compile("[-−–]")
_ACCOUNTING_ZERO_PATTERN = re.compile("([$€£¥₹]) ?[-–]|[-–] ?([$€£¥₹])")
_TOTAL_WORDS = (
    r"(?:totals?|totale[sn]?|totaal|totalt|sum|summe|suma|somme|gesamt(?:summe|ergebnis)?|insgesamt|итого|всего"
    r"|合计|总计|合計|總計|小计|sub-? ?totals?|zwischensumme|grand totals?|total général)"
)
AVERAGE_WORDS = "average|avg|mean|mittelwert|moyenne|promedio|平均值?"
STATISTIC_WORDS = r"median|min|minimum|max|maximum|count|sd|stdev|std\.? ?(?:dev)?"
# The first match applies. A possible total is a label such as `North total`, `Total Recall` or `All`.
_SUMMARY_PATTERNS: frozendict[SummaryKind, re.Pattern[str]] = frozendict(
    {
        "total": re.compile(rf"\W*{_TOTAL_WORDS}\W*"),
        "possible_total": re.compile(rf"{_TOTAL_WORDS}\b.*|.*\b{_TOTAL_WORDS}\W*|all|overall"),
        "average": re.compile(rf"(?:{AVERAGE_WORDS})\W*"),
        "statistic": re.compile(rf"(?:{STATISTIC_WORDS})\W*"),
    }
)
_MAX_VALUE_LENGTH = 400
_MAX_UNIT_LENGTH = 16


class CellToken(NamedTuple):
    """The classification of a cell's text. A word is any text that is of no other kind."""

    kind: TokenKind
    key: str = ""  # the normalised text of a word, a boolean or a missing-value marker
    number_style: NumberStyle = "plain"  # the decimal marks that a number allows
    digits: str = ""  # of a number, with its separators and exponent
    prefix_length: int = 0  # the number of characters before the digits
    suffix_length: int = 0  # the number of characters after the digits
    is_negative: bool = False  # the number has a minus sign or parentheses
    unit: str = ""  # the currency and the unit of a number
    date_patterns: tuple[str, str] = ("", "")  # the day-first and month-first strptime patterns of a date
    summary_kind: SummaryKind | None = None  # the kind of summary row that a word could label
    has_digits: bool = False  # of a word

    @property
    def is_value(self) -> bool:
        """Whether the text is a number, a boolean or a date."""
        return self.kind in ("number", "boolean", "date")

    @property
    def may_be_marked(self) -> bool:
        """Whether the text has digits and more, so that a notation may read it: 16*, 1.2M, 5:47, 2024 Q1."""
        return self.has_digits or bool(self.unit)

    @property
    def is_missing_marker(self) -> bool:
        """Whether the text is a missing-value marker, ambiguous or not."""
        return self.kind == "missing"


# Represents all words of a free-text column, which are not classified individually.
FREE_TEXT_TOKEN = CellToken("word", "(many)")
# Unicode letter classes would make NON_WORD_PATTERN ten times slower.
_LETTER, _NON_LETTER = "[a-z一-鿿]", "[^a-z一-鿿]"
_KEYWORDS = "|".join(
    re.escape(key).replace("\\ ", " ")
    for key in sorted({*MISSING_MARKERS, *AMBIGUOUS_MISSING_MARKERS, *BOOLEANS})
)
# A case-insensitive RE2 prefilter. It matches every text that is more than an ordinary word, and few others.
NON_WORD_PATTERN = (
    rf"^{_NON_LETTER}*(?:{_KEYWORDS}|{AVERAGE_WORDS}|{STATISTIC_WORDS}|all|overall)?{_NON_LETTER}*$"
    rf"|^\s*[#`]|{_TOTAL_WORDS}"
    rf"|^{_NON_LETTER}*(?:{_LETTER}+{_NON_LETTER}+)?{_LETTER}*{_NON_LETTER}*[0-9]"
    rf"{_NON_LETTER}*(?:{_LETTER}+{_NON_LETTER}+){{0,4}}{_LETTER}*$"
)


def allows_decimal_mark(style: NumberStyle, decimal: DecimalMark) -> bool:
    """Return whether a number in `style` is valid if the decimal mark is `decimal`."""
    return style not in (".", ",") or style == decimal


def is_ruled_line(text: str) -> bool:
    """Return whether `text` is a horizontal rule such as `-----`, or a Markdown code fence."""
    is_rule = not text.strip("-=_*~+|:─━═ ") and len(text.strip("+|: ")) > 2
    return is_rule or (text.startswith("```") and len(text) < 12)


def classify_text(text: str) -> CellToken:
    """Classify `text`. One that is too long to be a value is a word, and is not cached."""
    return CellToken("word") if len(text) > _MAX_VALUE_LENGTH else _classify_short_text(text)


def classify_cell(text: str) -> CellToken:
    """Classify the `text` of a single cell. Its digits are masked first, so most calls hit the cache."""
    return classify_text(text[: _MAX_VALUE_LENGTH + 1].translate(_DIGIT_MASK))


@lru_cache(maxsize=4096)
def _classify_short_text(text: str) -> CellToken:
    key = normalise_name(text)
    if not key:
        return CellToken("blank")
    # A spreadsheet displays #### for a value that is wider than its column.
    if key in MISSING_MARKERS or key in AMBIGUOUS_MISSING_MARKERS or not key.strip("#"):
        return CellToken("missing", key)
    if zero_match := _ACCOUNTING_ZERO_PATTERN.fullmatch(key):
        return CellToken("number", ACCOUNTING_ZERO_KEY, digits="0", unit=zero_match[1] or zero_match[2])
    if key in BOOLEANS:
        return CellToken("boolean", key)
    if parts := _NUMBER_PARTS_PATTERN.fullmatch(text):
        if date_patterns := infer_date_patterns(text.strip()):
            return CellToken("date", date_patterns=date_patterns)
        if token := _classify_number(*parts.groups()):
            return token
    summary_kind = next((kind for kind, pattern in _SUMMARY_PATTERNS.items() if pattern.fullmatch(key)), None)
    return CellToken("word", key, summary_kind=summary_kind, has_digits=bool(parts))


def _classify_number(raw_prefix: str, digits: str, raw_suffix: str) -> CellToken | None:
    """Return the token of a text with these three parts, or None if it is not a number."""
    style = _find_number_style(digits)
    prefix = raw_prefix.strip().lstrip("'\ufeff\u200b\u200e")
    suffix = raw_suffix.strip().rstrip("\u200b\u200e")
    if prefix == '="' and suffix == '"':  # some programs write ="007" so that Excel keeps the zeros
        prefix = suffix = ""
    minus_count = 0
    if "(" in prefix and ")" in suffix:  # (5) is -5
        prefix, suffix, minus_count = prefix.replace("(", "", 1), suffix.replace(")", "", 1), 1
    if _MINUS_PATTERN.fullmatch(suffix[:1]) and digits.endswith((",", ".")):  # the price 120,- is 120
        suffix = suffix[1:]
    elif suffix in ("/-", "/=", "/–"):  # the price 120/- is 120
        suffix = ""
    elif _MINUS_PATTERN.fullmatch(suffix[-1:]):  # 5- is -5
        suffix, minus_count = suffix[:-1], minus_count + 1
    prefix, leading_minus_count = _MINUS_PATTERN.subn("", prefix)
    minus_count += leading_minus_count
    prefix, suffix = prefix.replace("+", "", 1).strip(), suffix.strip()
    if style is None or minus_count > 1 or len(suffix) > _MAX_UNIT_LENGTH:
        return None
    if suffix.lower().replace(".", "") in ("am", "pm"):  # 1 PM is a time of day, and not 1 with a unit
        return None
    if prefix and prefix != "%" and not CURRENCY_PATTERN.fullmatch(prefix):
        return None
    if suffix and not (CURRENCY_PATTERN.fullmatch(suffix) or _UNIT_PATTERN.fullmatch(suffix)):
        return None
    unit = f"{prefix} {suffix}".strip()
    return CellToken("number", "", style, digits, len(raw_prefix), len(raw_suffix), minus_count == 1, unit)


def _find_number_style(digits: str) -> NumberStyle | None:
    allows_point = _DECIMAL_POINT_PATTERN.fullmatch(digits)
    allows_comma = _DECIMAL_POINT_PATTERN.fullmatch(digits.translate(_POINT_COMMA_SWAP))
    if allows_point and allows_comma:
        return "1,234" if "," in digits else "1.234" if "." in digits else "plain"
    return "." if allows_point else "," if allows_comma else None
