"""Forward selection of terms, on each scale of the target.

The marginal likelihood ranks the candidates, since it is cheap and sets each one's strength. A candidate is
added only if it also lowers the held-out error, in the target's original units.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from linreg.core import limits
from linreg.core.arrays import FloatArray
from linreg.evaluation.search.candidates import CandidateScorer, count_columns, is_compatible, list_products
from linreg.evaluation.search.factors import Block, Factor
from linreg.evaluation.search.trial import Trial, TrialData, TrialUpdate

_MAX_STEP_COUNT = 24
_ROUND_COUNT, _STEPS_PER_ROUND, _MAX_REJECTIONS = 4, 8, 5
_MAX_ADDED_COLUMNS = 400
# Log Bayes factors. There are more products than curves to choose from, so a product needs more.
_MIN_EVIDENCE, _PRODUCT_EVIDENCE = 2.0, 2.0
# A rejected block is tried again once the error has fallen to this share.
_RETRY_RATIO = 0.8
# A step must meet one of these: the share of the RMSE that it saves, and that gain in standard errors.
_MIN_GAINS = ((0.01, 0.5), (0.004, 1.2))
# Another scale of the target must lower the error by this share.
_MIN_SCALE_GAIN = 0.002
_SMALL_DESIGN_SIZE = 100_000


class Addition(NamedTuple):
    """A block that a search added, and the held-out error before and after."""

    block: Block
    previous_error: float
    error: float


class Selection:
    """The progress of the search on one scale.

    Attributes:
        base_trial: The fit before any addition.
        trial: The current fit.
        additions: The blocks that were added, in order.
    """

    def __init__(self, base_trial: Trial) -> None:
        self.base_trial = self.trial = base_trial
        self.additions: list[Addition] = []
        self._column_count = sum(map(count_columns, base_trial.blocks))
        self._max_column_count = min(self._column_count + _MAX_ADDED_COLUMNS, limits.MODEL_COLUMNS.value)
        self._rejection_errors: dict[frozenset[Factor], float] = {}
        self._is_finished = False

    @property
    def _added_blocks(self) -> list[Block]:
        return [addition.block for addition in self.additions]

    def run_round(self, has_products: bool) -> None:
        """Add the best few candidates, which include products if `has_products`."""
        if self._is_finished:
            return
        # A block that was rejected gets another chance once the noise that hid its gain has fallen.
        excluded = {*map(frozenset, self.trial.blocks)} | {
            key for key, error in self._rejection_errors.items() if self.trial.error > _RETRY_RATIO * error
        }
        options = self.trial.data.table.options
        blocks: list[Block] = [(factor,) for factor in options if frozenset([factor]) not in excluded]
        if has_products:
            blocks += list_products(self.trial, self._added_blocks, excluded)
        previous_count = len(self.additions)
        if blocks := [block for block in blocks if self._is_allowed(block)]:
            self._add_best_blocks(blocks, min(previous_count + _STEPS_PER_ROUND, _MAX_STEP_COUNT))
        if len(self.additions) > previous_count:
            self.trial = self.trial.estimate_strengths()
        is_exhausted = has_products and len(self.additions) == previous_count
        self._is_finished = is_exhausted or len(self.additions) == _MAX_STEP_COUNT

    def _add_best_blocks(self, blocks: Sequence[Block], max_addition_count: int) -> None:
        scorer = CandidateScorer(self.trial, blocks)

        def compute_margin(block: Block) -> tuple[float, float]:
            evidence, strength = scorer.score_block(self.trial, block)
            return evidence - _MIN_EVIDENCE - _PRODUCT_EVIDENCE * (len(block) - 1), strength

        # An addition rarely raises another block's evidence, so only the leader is scored again.
        margins = {block: margin for block in blocks if (margin := compute_margin(block)[0]) > 0}
        rejection_count = 0
        while margins and len(self.additions) < max_addition_count and rejection_count < _MAX_REJECTIONS:
            block = max(margins, key=margins.__getitem__)
            del margins[block]
            margin, strength = compute_margin(block)
            if margin <= 0 or not self._is_allowed(block):
                continue
            if margin < max(margins.values(), default=0):
                margins[block] = margin
            elif not self._try_block(block, strength, scorer):
                rejection_count += 1

    def _is_allowed(self, block: Block) -> bool:
        has_room = self._column_count + count_columns(block) <= self._max_column_count
        return has_room and is_compatible(block, self._added_blocks)

    def _try_block(self, block: Block, strength: float, scorer: CandidateScorer) -> bool:
        """Add `block` if it lowers the held-out error beyond the noise, and return whether it did."""
        previous, update = self.trial, TrialUpdate(self.trial, block, strength)
        if not _is_gain_clear(previous.losses, update.losses):
            self._rejection_errors[frozenset(block)] = previous.error
            return False
        self.trial = update.build_trial()
        self.additions.append(Addition(block, previous.error, self.trial.error))
        self._column_count += count_columns(block)
        scorer.add_rows(update.whitened_features)
        return True


def _is_gain_clear(previous_losses: FloatArray, losses: FloatArray) -> bool:
    gains = previous_losses - losses
    standard_error = gains.std() / math.sqrt(len(gains))
    return any(
        gains.mean() > max(2 * share * previous_losses.mean(), min_t * standard_error)
        for share, min_t in _MIN_GAINS
    )


def select_terms(
    scales: Sequence[TrialData], report_progress: Callable[[float], None]
) -> tuple[Trial, Selection]:
    """Search on each of `scales`, of which the first is the user's.

    Args:
        scales: The training rows on each scale of the target.
        report_progress: Called with the completed fraction. It may raise an exception to cancel the search.

    Returns:
        The fit on the first scale before any addition, and the search on the best scale.
    """
    selections = [Selection(trial) for trial in Trial.create_all(scales)]
    first = selections[0]

    def compute_error(selection: Selection) -> float:
        return selection.trial.error * (1 if selection is first else 1 + _MIN_SCALE_GAIN)

    # Products can change the best scale, so a small search tries them before it settles on one.
    last_shared_round = 1 if first.base_trial.design.size <= _SMALL_DESIGN_SIZE else 0
    for round_index in range(_ROUND_COUNT):
        for selection in selections:
            report_progress(round_index / _ROUND_COUNT)
            selection.run_round(has_products=round_index > 0)
        if round_index == last_shared_round:
            selections = [min(selections, key=compute_error)]
    return first.base_trial, selections[0]
