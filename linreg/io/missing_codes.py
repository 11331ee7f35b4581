"""Detection of numbers that stand for a missing value, such as -200 and 99, among a column's extremes."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from linreg.core.arrays import FloatArray
from linreg.parsing.cells import format_source_cell
from linreg.parsing.notations.codes import split_name_words

_CONVENTIONAL_CODE = re.compile(
    r"-?(?:[7-9]|9+[4-9]|9{2,}\.9+|9+90|([5-8])\1+)|-(?:[1-6]|([1-4])\2+|[12]00|10{3,}|32768|999\.25)|32767|65535"
    r"|(?:1|9\.9+\d*)e\+[23]\d"
)
# Quantities that are often negative, so that being the only negative value proves nothing.
_SIGNED_NAME = re.compile(
    r"\b(?:temp\w*|t(?:min|max)|celsius|amount|betrag|montant|importe|payments?|refunds?|profit|gewinn|balance"
    r"|saldo|net|cash ?flow|change|diff\w*|delta|growth|returns?|margin|offset|adjustment|volt\w*"
    r"|elevation|altitude)\b|温度|气温|金额|利润"
)
_ROUND_CODES = (-100, -200)
_MAX_CODES_PER_SIDE = 6
_MAX_SCALE_RANGE = 6
_NEAR_DISTANCE = 7
# An unusual or one-digit code needs this many cells, and at most this share of the column.
_MIN_WEAK_COUNT, _MAX_WEAK_SHARE = 3, 0.25


class CodeCandidate(NamedTuple):
    """A value of one column that may be a code."""

    value: float
    cell_count: int
    is_far: bool  # far outside the other values, and not only apart from them
    is_conclusive: bool  # it recurs, and is far below values that are otherwise not negative
    is_extreme: bool = False  # it is implausible even for a quantity that can be negative


@dataclass
class ExtremeValues:
    """The smallest distinct values of a column multiplied by `sign`. A `sign` of -1 tracks the largest.

    It holds each that could be a code, with its exact count, and then the first that cannot.
    """

    sign: int
    counts: dict[float, int] = field(default_factory=dict)  # by signed value, ascending

    @property
    def value(self) -> float:
        """The smallest signed value, or infinity if there is none."""
        return next(iter(self.counts), math.inf)

    def add_block(self, block_minimum: float, values: FloatArray) -> None:
        """Merge a block of `values`, whose minimum after multiplication by `sign` is `block_minimum`."""
        counts, extreme = Counter(self.counts), block_minimum
        for depth in range(_MAX_CODES_PER_SIDE + 1):
            if not self._may_be_code(extreme, depth):
                counts[extreme] += 0
                break
            if not depth:  # the next extremes are usually near, so only those values are searched again
                bound = self.sign * (extreme + _NEAR_DISTANCE)
                near_values = values[values <= bound if self.sign > 0 else values >= bound]
            other_values = near_values[near_values != self.sign * extreme]
            counts[extreme] += len(near_values) - len(other_values)
            near_values = other_values if len(other_values) else values[self.sign * values > extreme]
            if not len(near_values):
                break
            extreme = float(near_values.min() if self.sign > 0 else -near_values.max())
        self.counts = {}
        for depth, extreme in enumerate(sorted(counts)):
            self.counts[extreme] = counts[extreme]
            if not self._may_be_code(extreme, depth):
                break

    def _may_be_code(self, extreme: float, depth: int) -> bool:
        """The minimum may be any negative integer. The others need the digits of a code."""
        is_negative_minimum = not depth and self.sign > 0 and extreme < 0 and extreme.is_integer()
        return depth < _MAX_CODES_PER_SIDE and (is_negative_minimum or _is_conventional(self.sign * extreme))


def find_code_candidates(
    lower: ExtremeValues, upper: ExtremeValues, filled_count: int
) -> list[CodeCandidate]:
    """Return the possible codes among the `lower` and `upper` extremes of `filled_count` values."""
    candidates = []
    for side, opposite in ((lower, upper), (upper, lower)):
        # The other end of the range may be codes too, which would hide these.
        opposite_values = list(opposite.counts)
        tentative_count = max(
            (len(_find_side_codes(opposite, -bound, filled_count)) for bound in side.counts), default=0
        )
        if opposite_values:
            candidates += _find_side_codes(side, -opposite_values[tentative_count], filled_count)
    return candidates


def select_default_codes(
    candidates: Mapping[int, list[CodeCandidate]], names: Sequence[str]
) -> dict[int, tuple[str, ...]]:
    """Return those of `candidates` that are missing values by default. Both are keyed by index in `names`."""
    evidence = [
        code
        for index, codes in candidates.items()
        for code in codes
        if code.value > 0 or code.is_extreme or not _SIGNED_NAME.search(split_name_words(names[index]))
    ]
    recurring_columns = Counter(code.value for code in evidence if code.is_far and code.cell_count > 1)
    values = {value for value, column_count in recurring_columns.items() if column_count > 1}
    values |= {code.value for code in evidence if code.is_conclusive}
    selected = {
        # Beside -99, a single -98 is a code too.
        index: tuple(
            format_source_cell(code.value)
            for code in codes
            if any(other.value in values and other.value * code.value > 0 for other in codes)
        )
        for index, codes in candidates.items()
    }
    return {index: codes for index, codes in selected.items() if codes}


@lru_cache(maxsize=256)
def _is_conventional(value: float) -> bool:
    return bool(_CONVENTIONAL_CODE.fullmatch(format_source_cell(value)))


def _find_side_codes(side: ExtremeValues, opposite_bound: float, filled_count: int) -> list[CodeCandidate]:
    """Return the longest run of extremes that is apart from the rest, which ends at `opposite_bound`."""
    extremes = list(takewhile(lambda extreme: extreme < opposite_bound, side.counts))
    for code_count in range(len(extremes) - 1, 0, -1):
        codes = {side.sign * extreme: side.counts[extreme] for extreme in extremes[:code_count]}
        nearest, next_value = extremes[code_count - 1 : code_count + 1]
        verdict = _assess_codes(
            codes, side.sign * next_value, next_value - nearest, opposite_bound - next_value, filled_count
        )
        if verdict:
            return [CodeCandidate(value, count, *verdict) for value, count in codes.items()]
    return []


def _assess_codes(
    codes: dict[float, int], next_value: float, distance: float, spread: float, filled_count: int
) -> tuple[bool, ...] | None:
    """Return the flags of a `CodeCandidate` for `codes`, or None if they are ordinary values.

    `distance` separates them from `next_value`, the nearest of the other values, whose range is `spread`.
    """
    nearest, cell_count = list(codes)[-1], sum(codes.values())
    is_below = nearest < next_value
    is_only_negative = nearest < 0 <= next_value
    is_far = distance > spread * (1 if cell_count > 1 else 3)
    has_weak_evidence = _MIN_WEAK_COUNT <= cell_count <= _MAX_WEAK_SHARE * filled_count
    is_symmetric = nearest in _ROUND_CODES and next_value + spread == -nearest  # -100, 0 and 100
    if is_below != (nearest < 0) or is_symmetric:
        return None
    # -20 beside 4 and 25 is a temperature.
    if not all(map(_is_conventional, codes)):
        is_apart = is_only_negative and is_far and has_weak_evidence
        return (True, distance > 2 * spread) if is_apart else None
    is_recurring = max(codes.values()) >= _MIN_WEAK_COUNT
    if 0 < nearest < 10:  # 8 and 9 beside answers from 1 to 5
        is_apart = 9 in codes and nearest >= 8 and 1 <= next_value <= 5 and is_recurring and has_weak_evidence
        return (False, False) if is_apart else None
    if -10 < nearest <= -7:
        is_far = distance > spread / 4 and cell_count >= _MIN_WEAK_COUNT
        return (is_far, is_far) if is_only_negative and cell_count > 1 else None
    if -7 < nearest < 0:  # these may also continue a scale or a difference
        is_apart = distance > 2 or (distance == 2 and len(codes) == 1 and spread <= _MAX_SCALE_RANGE)
        return (is_far, is_far) if is_only_negative and is_apart and is_recurring and spread > 2 else None
    # Among large positive values, -200 is not far by distance, but nothing else is nearly as negative.
    is_far |= is_only_negative and nearest <= -55
    is_far |= nearest <= -99 and next_value > nearest / 4 and (cell_count > 1 or nearest <= -999)
    is_conclusive = cell_count > 1 and (is_only_negative or (nearest <= -999 and distance > 3 * spread))
    # A round number may continue values that reach down to zero, as a refund does.
    if nearest in _ROUND_CODES and distance <= spread and next_value < spread / 4:
        is_conclusive = False
    is_extreme = nearest <= -999 or (distance > 2 * spread and nearest != -100)
    return (True, is_conclusive, is_extreme) if is_far else None
