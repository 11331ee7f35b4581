"""Which inputs of the new case matter most, and the training rows that resemble it in them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.errors import LinregError
from linreg.evaluation.comparables import find_comparables, sample_candidates
from linreg.model.what_if.contributions import compute_contribution_variances
from linreg.ui.state.case_values import get_case_inputs
from linreg.ui.state.model_results import get_importance
from linreg.ui.state.results import SessionResults

# A model with more inputs than the first number shows only the second, and folds the others.
_MAX_UNFOLDED_INPUTS, _MAIN_INPUT_COUNT = 8, 6
_COMPARABLE_COUNT = 5


def get_input_weights(results: SessionResults) -> dict[str, float]:
    """Return a non-negative weight for each input of the model of `results`, largest first."""

    def compute_weights() -> dict[str, float]:
        weights = _compute_error_increases(results)
        if not any(weights.values()):
            weights = compute_contribution_variances(results.model)
        return dict(sorted(weights.items(), key=lambda item: -item[1]))

    return results.get_spec_result("input weights", compute_weights)


def _compute_error_increases(results: SessionResults) -> dict[str, float]:
    """Return each input's importance as an increase in squared error, or nothing if it cannot be measured."""
    try:
        ranking = get_importance(results).ranking
    except LinregError:  # the model has no data, or too few rows to hold any out
        return {}
    # An input that overlaps an earlier one mostly repeats it, so it gets a fraction of their importance.
    return {
        name: group.importance * (group.importance + 2 * ranking.rmse) / 4**index
        for group in ranking.groups
        for index, name in enumerate(group.inputs)
        if name in results.model.inputs
    }


def split_inputs(results: SessionResults) -> tuple[list[str], list[str]]:
    """Return the inputs of the model of `results` that a page shows, and those that it folds."""
    inputs = results.model.inputs
    if len(inputs) <= _MAX_UNFOLDED_INPUTS:
        return list(inputs), []
    main_inputs = list(get_input_weights(results))[:_MAIN_INPUT_COUNT]
    return main_inputs, [name for name in inputs if name not in main_inputs]


def get_row_labels(results: SessionResults, row_numbers: Sequence[int]) -> pd.Series[Any] | None:
    """Return the names of the rows `row_numbers` of `results`, if its table is in memory and has names."""
    dataset = results.dataset
    kinds, table = dataset.source.kinds, dataset.table
    names = [
        name
        for name in table.unsuitable_reasons
        if kinds[name] == "text" and name not in results.spec.columns
    ]
    if not names or not dataset.is_in_memory:
        return None
    label_column = results.get_data_result(
        "row label column",
        lambda: next((name for name in names if table.frame[name].nunique() > 1), ""),
        *names,
    )
    if not label_column:  # a constant column identifies no row
        return None
    return table.frame[label_column].iloc[np.searchsorted(table.row_numbers, row_numbers)]


def get_comparables(results: SessionResults) -> tuple[pd.DataFrame, int]:
    """Return the training rows of `results` most similar to its case, and the number searched."""
    model = results.model
    candidates = results.get_spec_result(
        "comparable candidates", lambda: sample_candidates(model, results.dataset.source), max_entries=1
    )
    comparables = find_comparables(
        model, candidates, get_case_inputs(results).values, get_input_weights(results), _COMPARABLE_COUNT
    )
    return comparables, len(candidates.rows)
