"""Marks around a number: multipliers (1.2M), debit and credit (50 DR), flags (16 p) and limits (<30).

A mark can also be a unit or part of a label, so it is removed only if its column has that notation.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Literal, NamedTuple

from linreg.parsing.tokens import CURRENCY_PATTERN, CellToken, classify_text

type MarkKind = Literal["multipliers", "sign", "flags", "limits"]

_MULTIPLIERS_BY_EXPONENT = frozendict(
    {
        3: "k mil thousand thousands tsd tys тыс 千 천",
        4: "万 萬 만",
        5: "l lakh lakhs lac lacs",
        6: "m mm mn mln mio mill million millions millionen mi millón millones milhão milhões млн 百万",
        7: "cr crore crores 千万",
        8: "亿 億 억",
        9: "b bn bln mrd mld md billion billions milliarden bi bilhão bilhões млрд",
        12: "t tn trn trillion trillions 万亿 兆",
    }
)
_EXPONENTS = frozendict(
    {word: exponent for exponent, words in _MULTIPLIERS_BY_EXPONENT.items() for word in words.split()}
)
_SUFFIX = r"(?<=\d)\s?"
_PATTERNS: frozendict[MarkKind, re.Pattern[str]] = frozendict(
    {
        "limits": re.compile(r"^\s*([<>]=?|[≤≥])\s*"),
        # Statistics offices mark a value as provisional, estimated, revised, a break in the series and so on.
        "flags": re.compile(
            r"(?<=[\d%KMB])(?:\s?([*†‡§¹²³⁴⁵ᵃᵇᶜᵉᵖʳ]{1,3}|[#^]|\(\w{1,4}\.?\)|\[(?:note )?\w{1,3}\]|[a-z]\))"
            r"|\s([abcdefinprsuvxz]{1,3}|[EFPR]|est\.?|prov\.?)|([epr]))\s*$"
        ),
        "sign": re.compile(
            r"(?i:(?:^\s*|(?<=[\d€$£])\s*)(dr|db|cr|debit|credit)\.?\s*(?=$|[\d€$£]))"
            r"|\s?(?:([SHDC])|\(((?i:dr|cr))\.?\))\s*$"
        ),
        "multipliers": re.compile(
            rf"{_SUFFIX}((?i:{'|'.join(sorted(_EXPONENTS, key=len, reverse=True))}))\.?"
            rf"(?=$|[\s)円]|(?:{CURRENCY_PATTERN.pattern}))"
        ),
    }
)
_CREDIT_MARKS = ("cr", "credit", "c", "h")


class MarkedNumber(NamedTuple):
    """A number without its marks."""

    token: CellToken  # its prefix and suffix lengths include the marks
    marks: frozendict[MarkKind, str]

    @property
    def exponent(self) -> int:
        """The power of ten of the multiplier, or 0."""
        return get_exponent(self.marks.get("multipliers", ""))

    @property
    def digit_count(self) -> int:
        """The number of digits before the first point or comma."""
        return len(re.split("[.,]", self.token.digits)[0])


def get_exponent(multiplier: str) -> int:
    """Return the power of ten that `multiplier` stands for, or 0 if it is no multiplier."""
    return _EXPONENTS.get(multiplier.casefold().rstrip("."), 0)


def is_credit(sign_mark: str) -> bool:
    """Return whether `sign_mark` means credit, as CR and the German H do, and not debit."""
    return sign_mark.casefold() in _CREDIT_MARKS


def get_mark_kinds(notations: Collection[str]) -> tuple[str, ...]:
    """Return the kinds of mark that a column with `notations` has."""
    return tuple("sign" if notation in ("debits", "credits") else notation for notation in notations)


@lru_cache(maxsize=4096)
def remove_marks(text: str, kinds: Collection[str] = tuple(_PATTERNS)) -> MarkedNumber | None:
    """Return the number in `text` without its marks of the hashable `kinds`, or None if it has none."""
    remainder, marks = text, {}
    for kind, pattern in _PATTERNS.items():
        if kind in kinds and (match := pattern.search(remainder)):
            marks[kind] = next(filter(None, match.groups()))
            remainder = remainder[: match.start()] + remainder[match.end() :]
    token = classify_text(remainder) if marks else None
    if not token or token.kind != "number" or (start := text.find(token.digits)) < 0:
        return None
    token = token._replace(prefix_length=start, suffix_length=len(text) - start - len(token.digits))
    return MarkedNumber(token, frozendict(marks))
