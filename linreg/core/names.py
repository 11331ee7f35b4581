"""Comparison, matching and de-duplication of column names and category levels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

_INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\xad\x00"))
_TRAILING_PUNCTUATION = re.compile(r"(?<=[^\W\d_])[.,;]$")


def normalise_whitespace(text: str) -> str:
    """Return `text` without padding, line breaks, repeated spaces or invisible characters."""
    return " ".join((text if text.isprintable() else text.translate(_INVISIBLE_CHARACTERS)).split())


def normalise_name(text: str) -> str:
    """Return a comparison key for `text` that ignores case, spacing and Unicode form."""
    return normalise_whitespace(unicodedata.normalize("NFKC", text)).casefold()


def normalise_level(level: str) -> str:
    """Return `normalise_name(level)` without a full stop, comma or semicolon after its last word."""
    return _TRAILING_PUNCTUATION.sub("", normalise_name(level))


def match_names(requested: Iterable[str], available: Sequence[str]) -> dict[str, list[int]]:
    """Find each of the `requested` names in `available`.

    An exact match takes precedence. Otherwise names are compared by `normalise_name`, excluding any
    that another requested name matches exactly.

    Returns:
        The indices of the matches, for each requested name that has any. More than one is ambiguous.
    """
    names = dict.fromkeys(requested)
    exact: dict[str, list[int]] = defaultdict(list)
    similar: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(available):
        if name in names:
            exact[name].append(index)
    if len(exact) < len(names):
        for index, name in enumerate(available):
            if name not in names:
                similar[normalise_name(name)].append(index)
    return {
        name: indices for name in names if (indices := exact.get(name) or similar.get(normalise_name(name)))
    }


def pair_names(requested: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Map each of the `requested` names to its first match in `available`, using no match twice."""
    candidates = list(available)
    owners: dict[int, str] = {}
    for name, indices in match_names(requested, candidates).items():
        owners.setdefault(indices[0], name)
    return {name: candidates[index] for index, name in owners.items()}


def deduplicate_name(name: str, existing_names: Container[str]) -> str:
    """Return `name`, or the first of "name (2)", "name (3)", … that is not in `existing_names`."""
    candidate, suffix = name, 1
    while candidate in existing_names:
        suffix += 1
        candidate = f"{name} ({suffix})"
    return candidate
