"""Value labels of survey files: whether a column's codes or its labels are the data."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from linreg.parsing.cells import format_source_cell

type ValueLabels = Mapping[float, str]

_DEFINITE_NONRESPONSE = (
    r"(?:(?:do|does|did) ?no?t|not) known?(?: (?:the )?answer)?|dk(?:na)?|refus(?:ed|als?)(?: answer)?"
    r"|(?:refus(?:e[ds]?|al)|declined?|prefers? not) to (?:answer|say|respond|state)"
    r"|(?:answer|interview) refused|no (?:answer|response)(?: given)?"
    r"|not (?:applicable|asked|stated|answered|ascertained)|inapp?(?:licable)?"
)
_ANY_NONRESPONSE = (
    rf"(?:(?:item|schedule|question|system|user|other) )?(?:{_DEFINITE_NONRESPONSE}|na|unknown"
    r"|missing(?: (?:values?|data|answer|response|information|by design|in error))?|(?:value|data) missing)"
)
# A whole clause must match, as "Missing teeth" and "Don't know anyone" are answers. Words that answers also
# use count only in the first clause, which excludes "Decayed/missing/filled".
_NONRESPONSE_CLAUSE = re.compile(rf"(?:.+ or )?(?:{_DEFINITE_NONRESPONSE})(?: or .+)?")
_NONRESPONSE_FIRST_CLAUSE = re.compile(rf"{_ANY_NONRESPONSE}(?: or {_ANY_NONRESPONSE})*")
_CLAUSE_SEPARATOR = re.compile(r"[/,;:.()\[\]=|–—]| - ")


def is_measurement(codes: Sequence[float], labels: ValueLabels) -> bool:
    """Return whether distinct `codes` are a scale or a count, which has `labels` for only a few values."""
    labelled_count = sum(code in labels for code in codes)
    return 0 < labelled_count < len(codes) and 2 * labelled_count <= len(codes) + 1


def is_nonresponse(label: str) -> bool:
    """Return whether `label` marks a nonresponse, whose code is not a measurement."""
    text = re.sub(r"['’‘`´]", "", label.casefold()).replace("_", " ")
    text = re.sub(r"\b([nd])[/.]([ak])\b", r"\1\2", text)  # N/A, n.a., D/K
    text = re.sub(r"^[\W\d]+", "", text)  # a leading code, as in "-9. Refused"
    clauses = [" ".join(re.findall(r"\w+", clause)) for clause in _CLAUSE_SEPARATOR.split(text)]
    return (
        clauses == ["refuse"]
        or bool(_NONRESPONSE_FIRST_CLAUSE.fullmatch(clauses[0]))
        or any(map(_NONRESPONSE_CLAUSE.fullmatch, clauses))
    )


def disambiguate_labels(labels: ValueLabels) -> ValueLabels:
    """Append its code to each of the `labels` that is repeated, so that the codes stay different levels.

    Unused codes count too, so that every subset of a file gets the same levels.
    """
    counts = Counter(labels.values())
    return {
        code: f"{label} ({format_source_cell(code)})"
        if counts[label] > 1 and not is_nonresponse(label)
        else label
        for code, label in labels.items()
    }
