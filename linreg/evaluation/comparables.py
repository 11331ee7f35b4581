"""Comparables: the training rows that are most similar to a case, in the inputs that matter."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.design.input_values import InputValues
from linreg.design.transforms.date_part import RecurringPart
from linreg.evaluation.samples import build_frame
from linreg.model.model import Model
from linreg.sources.base import Source
from linreg.sources.chunk import Chunk
from linreg.sources.sampling import concatenate_chunks, draw_positions, fetch_rows

_MAX_CANDIDATES = 50_000
_MAX_CANDIDATE_VALUES = 3_000_000  # rows × model columns
# The mean squared difference between two standardised values, which a mismatch counts as.
_MISMATCH_DISTANCE = 2.0


@dataclass(frozen=True, eq=False)
class Candidates:
    """The training rows that are searched: all of them, or a bounded sample chosen by position.

    Attributes:
        source: The table.
        rows: Their columns in the table.
        values: Their inputs, as the model reads them.
    """

    source: Source
    rows: Chunk
    values: InputValues


def sample_candidates(model: Model, source: Source) -> Candidates:
    """Return the candidates among the rows of `source` that `model` was fitted on."""
    max_rows = min(_MAX_CANDIDATES, _MAX_CANDIDATE_VALUES // len(model.encoder.columns))
    position_count = max_rows * source.row_count // model.training.rows_used
    positions = draw_positions(source.row_count, position_count, np.random.default_rng(0))
    chunks = fetch_rows(source, model.spec.columns, positions)
    chunk = concatenate_chunks(chunks) if len(chunks) > 1 else chunks[0]
    rows = model.encoder.row_selector(chunk)
    kept_rows = chunk if rows.kept_indices is None else chunk[rows.kept_indices]
    return Candidates(source, kept_rows, rows.get_input_values(model.encoder.levels))


def find_comparables(
    model: Model, candidates: Candidates, case: InputValues, weights: Mapping[str, float], count: int
) -> pd.DataFrame:
    """Return the `count` rows of `candidates` that are nearest to the single `case`, nearest first.

    The distance is the sum over the inputs of `model` of `weights` times the squared standardised difference.
    """
    values = candidates.values
    distances = np.zeros(values.row_count)
    for name, weight in weights.items():
        if name in values.codes:
            distances += weight * _MISMATCH_DISTANCE * (values.codes[name] != case.codes[name])
        else:
            distances += weight * _compare_numbers(model, name, values.numbers[name], case.numbers[name])
    # Sorting every candidate would take longer than the distances. A tie goes to the earlier row.
    cutoff_index = min(count, len(distances)) - 1
    indices = np.flatnonzero(~(distances > np.partition(distances, cutoff_index)[cutoff_index]))
    nearest_indices = indices[np.argsort(distances[indices], kind="stable")[:count]]
    return build_frame(candidates.source, [candidates.rows[nearest_indices]])


def _compare_numbers(model: Model, name: str, values: FloatArray, case_value: FloatArray) -> FloatArray:
    """A date is compared in each recurring part that the model uses, and as a number if it uses that."""
    transforms = [transform for transform in model.spec.transforms if name in transform.input_columns]
    distances = [
        _MISMATCH_DISTANCE * (transform.extract_part(values) != transform.extract_part(case_value))
        for transform in transforms
        if isinstance(transform, RecurringPart)
    ]
    if len(distances) < len(transforms):
        distances.append(_compute_squared_differences(values, case_value[0]))
    mean_distances: FloatArray = np.mean(distances, axis=0)
    return mean_distances


@np.errstate(all="ignore")
def _compute_squared_differences(values: FloatArray, case_value: float) -> FloatArray:
    is_missing = np.isnan(values)
    if np.isnan(case_value) or is_missing.all():
        return _MISMATCH_DISTANCE * (is_missing != np.isnan(case_value))
    scores = (values - case_value) / (np.nanstd(values) or 1)
    return np.where(is_missing, _MISMATCH_DISTANCE, np.minimum(scores**2, 1e100))
