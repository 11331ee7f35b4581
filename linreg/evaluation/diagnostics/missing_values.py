"""Check for rows that the fit dropped because an input is missing."""

import math
from dataclasses import replace
from functools import partial
from operator import add

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_list, format_parenthesized, format_percent, format_rounded
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.design.filters import compute_filter_mask
from linreg.design.rows.counts import count_rows, find_missing_inputs
from linreg.design.spec import ModelSpec
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding, Fix, build_drop_input_fix
from linreg.model.distributions import compute_t_p_value
from linreg.sources.base import MapReduceJob
from linreg.sources.chunk import Chunk, to_index_array

_MAX_NAMED_COLUMNS = 3
_MIN_COMPARED_ROWS = 5
_SIGNIFICANCE_LEVEL = 0.01
_MIN_DIFFERENCE = 0.1  # in SDs of the target


def check_missing_values(context: DiagnosticContext) -> list[Finding]:
    """Report the rows of `context` that lack an input. It is a warning if they are many, or are different."""
    spec = context.spec
    if spec.missing != "drop" or not context.model.training.missing_row_count:
        return []
    counts = count_rows(context.fit_context.source, spec)
    if not counts.incomplete_count:  # only the target is missing, so those rows are cases to predict
        return []
    costs = counts.missing_by_column.most_common()
    description = PluralMessage(
        "{count:,} row ({percent}) is left out of the fit, because it has a missing value in {columns}.",
        "{count:,} rows ({percent}) are left out of the fit, because they have missing values in {columns}.",
        count=counts.incomplete_count,
        percent=format_percent(counts.incomplete_count / counts.candidate_count, 2),
        columns=format_list(
            [format_parenthesized(name, f"{count:,}") if costs[1:] else name for name, count in costs],
            _MAX_NAMED_COLUMNS,
        ),
    )
    is_different, comparison = _compare_targets(context)
    label = PluralMessage("Keep this row", "Keep these rows", count=counts.incomplete_count)
    fixes = [Fix(label, replace(spec, missing="indicator"), is_scored=False)]
    for name, count in counts.sole_cause_by_column.most_common(1):
        if counts.is_loss_large and 2 * count >= counts.incomplete_count and spec.drop_input(name).terms:
            fixes.append(build_drop_input_fix(spec, name))
    return [
        Finding(
            "missing_values",
            "warning" if counts.is_loss_large or is_different else "info",
            tuple(name for name, _ in costs),
            Message("Rows are lost to missing values"),
            join_sentences([description, comparison]),
            fixes=tuple(fixes),
        )
    ]


def _compare_targets(context: DiagnosticContext) -> tuple[bool, Message]:
    """Return whether the dropped rows' mean target differs, by Welch's test, and a sentence on it."""
    spec = context.spec
    centre = float(spec.target_transform.invert(context.model.training.target_mean))
    job = MapReduceJob(Message("Checking"), spec.columns, partial(_compute_target_sums, spec, centre), add, 1)
    counts, sums, squares = context.fit_context.source.run_job(job)
    means = sums / counts
    digits = 3 + int(math.log10(abs(centre) / (abs(means[1] - means[0]) or math.inf) / 10 + 1))
    used_mean, dropped_mean = (format_rounded(mean + centre, min(digits, 9)) for mean in means.tolist())
    params = {"target": spec.target, "dropped": dropped_mean, "used": used_mean}
    if counts.min() < _MIN_COMPARED_ROWS:
        return False, Message(
            "The average {target} is {dropped} in those rows and {used} in the rows used, but there are too "
            "few to tell whether they differ.",
            **params,
        )
    variances = np.maximum(squares - sums * means, 0) / (counts - 1)
    difference = abs(float(means[1] - means[0]))
    t = difference / math.sqrt(np.sum(variances / counts))
    is_significant = compute_t_p_value(t, int(counts.min()) - 1) < _SIGNIFICANCE_LEVEL
    if is_significant and difference > _MIN_DIFFERENCE * math.sqrt(variances[0]):
        return True, Message(
            "They differ from the rest: their average {target} is {dropped}, against {used} in the rows "
            "used, so the results may not hold for such cases.",
            **params,
        )
    return False, Message(
        "They do not clearly differ from the rest: their average {target} is {dropped}, against {used} in "
        "the rows used.",
        **params,
    )


def _compute_target_sums(spec: ModelSpec, centre: float, chunk: Chunk) -> FloatArray:
    """Return the count, sum and squares of the target minus `centre`, for used and dropped rows."""
    target = chunk.get_floats(spec.target) - centre
    is_candidate = np.isfinite(target) & compute_filter_mask(spec.filters, chunk)
    is_candidate &= ~np.isin(to_index_array(chunk.row_numbers), spec.without_rows)
    is_incomplete = np.any(list(find_missing_inputs(spec, chunk).values()), axis=0)[is_candidate]
    return np.array(
        [np.bincount(is_incomplete, target[is_candidate] ** power, 2) for power in range(3)], float
    )
