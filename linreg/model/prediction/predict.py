"""Predictions with intervals and notes. An invalid row gets a note, and never fails the batch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.validation import validate_level
from linreg.design.input_values import InputValues
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.model.binary_target import OUTSIDE_SHARE_NOTE, has_binary_target
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.cases import match_columns, parse_cases
from linreg.model.prediction.input_parsing import FileOrigin
from linreg.model.prediction.intervals import IntervalEvaluator
from linreg.model.prediction.novelty import InputRelations, find_relation_violations
from linreg.model.prediction.novelty_notes import add_anomaly_notes, add_relation_notes, add_unseen_pair_notes
from linreg.model.prediction.row_notes import RowNotes
from linreg.sources.base import MapReduceJob
from linreg.sources.chunk import Chunk
from linreg.sources.conversion import normalise_data
from linreg.sources.factory import Data, is_dask_frame
from linreg.sources.threads import run_on_threads

# Besides a table, new cases may be one row as a Series, or a list of records.
type CaseData = Data | pd.Series[Any] | Sequence[Mapping[Any, object]]


@dataclass(frozen=True)
class _FittedCases:
    fitted: FloatArray
    variances: FloatArray  # the sampling variance of `fitted`
    anomalous_indices: IntArray  # into `model.columns`, or -1
    violated_indices: IntArray  # into `model.redundant_columns`, or -1


def predict_rows(model: ModelParameters, rows: CaseData, level: float, average: bool) -> pd.DataFrame:
    """Implement `Model.predict` for `model`, which documents `rows`, `level` and `average`."""
    level = validate_level(level)
    if is_dask_frame(rows):
        dtypes = {"prediction": "float64", "low": "float64", "high": "float64", "note": "str"}
        dask_frame: pd.DataFrame = rows.map_partitions(
            partial(predict_rows, model, level=level, average=average), meta=dtypes
        )
        return dask_frame
    if isinstance(rows, Scan):
        chunks = predict_chunks(model, rows, level, average)
        return pd.concat([predictions for _, predictions in chunks], ignore_index=True)
    if isinstance(rows, Table):
        changed_cells = {name: rows.get_changed_cells(name) for name in rows.frame.columns}
        return _predict_frame(model, rows.frame, level, average, FileOrigin(rows, changed_cells))
    return _predict_frame(model, to_case_frame(rows), level, average, None)


def predict_chunks(
    model: ModelParameters, scan: Scan, level: float, average: bool
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield each chunk of `scan` with the predictions of `model`, at `level` and `average`."""
    for frame, changed_cells in scan.iterate_chunks_with_changes():
        origin = FileOrigin(scan, changed_cells)
        yield frame, _predict_frame(model, frame, validate_level(level), average, origin)


def to_case_frame(rows: CaseData) -> pd.DataFrame:
    """Convert the in-memory cases `rows` to a DataFrame, or raise LinregError. A Series is one case."""
    data: Any = normalise_data(rows.to_dict() if isinstance(rows, pd.Series) else rows)
    if isinstance(data, pd.DataFrame):
        return data
    try:
        return pd.DataFrame(data)
    except (TypeError, ValueError) as error:
        raise LinregError(
            Message("Give the new cases as a DataFrame, a table from lr.read, or a dict of values.")
        ) from error


@np.errstate(all="ignore")
def _predict_frame(
    model: ModelParameters, frame: pd.DataFrame, level: float, average: bool, origin: FileOrigin | None
) -> pd.DataFrame:
    notes = RowNotes(len(frame))
    cases = parse_cases(model, frame, notes, origin)
    evaluator = IntervalEvaluator(model, level, average)
    absent_inputs = set(model.spec.inputs) - match_columns(model.spec.inputs, frame).keys()
    fitted_cases = _evaluate_cases(evaluator, cases.values, absent_inputs)
    intervals = evaluator.compute_intervals(fitted_cases.fitted, fitted_cases.variances, cases.weights)
    values = evaluator.convert_to_original(intervals)

    is_usable = cases.is_usable & np.isfinite(values).all(axis=0)
    notes.add_note(
        cases.is_usable & ~is_usable, Message("No prediction: the result is too large to compute.")
    )
    values[:, ~is_usable] = np.nan
    add_anomaly_notes(model, fitted_cases.anomalous_indices, is_usable & cases.is_in_range, notes)
    add_relation_notes(model, fitted_cases.violated_indices, is_usable, notes)
    add_unseen_pair_notes(model, cases.values, is_usable & (fitted_cases.violated_indices < 0), notes)
    if has_binary_target(model):
        notes.add_note((values[0] < -1e-9) | (values[0] > 1 + 1e-9), OUTSIDE_SHARE_NOTE)
    elif model.has_non_negative_target:
        target = model.spec.target
        is_negative = values[0] < -1e-6 * model.training.target_sd
        notes.add_note(
            is_negative,
            Message(
                "The prediction is below zero, which {target} never was in the training rows.", target=target
            ),
        )
    if model.status == "unfinished":
        notes.add_note(
            is_usable, Message("The descent is unfinished, so this is not yet the least-squares answer.")
        )
    columns = {"prediction": values[0], "low": values[1], "high": values[2], "note": notes.render_notes()}
    return pd.DataFrame(columns, index=frame.index, copy=False)


def _evaluate_cases(
    evaluator: IntervalEvaluator, cases: InputValues, absent_inputs: set[str]
) -> _FittedCases:
    model = evaluator.model
    encoder, relations = model.encoder, InputRelations(model)
    column_magnitudes = np.zeros(len(encoder.columns))
    if model.redundant_columns:
        column_norms = np.linalg.norm(model.gram_root, axis=0)
        column_magnitudes[model.kept_indices] = column_norms / np.sqrt(model.training.total_weight)

    def evaluate_chunk(chunk: Chunk) -> list[FloatArray]:
        row_slice = slice(chunk.positions[0], chunk.positions[-1] + 1)
        codes = {name: values[row_slice] for name, values in cases.codes.items()}
        numbers = {name: chunk.get_floats(name) for name in cases.numbers}
        encoded = encoder.encode_cases(InputValues(len(chunk), numbers, codes))
        violated_indices = np.full(len(chunk), -1)
        for index, column in enumerate(model.redundant_columns):
            member_indices = np.flatnonzero(column.relation)
            inputs = {name for member in member_indices for name in encoder.columns[member].input_columns}
            if inputs & absent_inputs:
                continue
            # The substitute for an input that the prediction does not need says nothing about the case.
            optional_numbers = (inputs & numbers.keys()).difference(model.required_inputs)
            is_known = [codes[name] >= 0 for name in inputs & codes.keys()]
            is_known += [~np.isnan(numbers[name]) for name in optional_numbers]
            is_violated = find_relation_violations(column.relation, column_magnitudes, encoded)
            violated_indices[is_violated & np.all(is_known, axis=0)] = index
        if len(model.kept_indices) < len(encoded):
            encoded = encoded[model.kept_indices]
        fitted, variances = evaluator.compute_moments(encoded, codes)
        anomalous_indices = relations.find_most_anomalous_feature(encoded)
        return [np.array([fitted, variances, anomalous_indices, violated_indices])]

    results = np.zeros((4, 0))
    if cases.row_count:
        all_rows = Chunk(cases.numbers, range(cases.row_count), range(cases.row_count))
        job = MapReduceJob(Message("Predicting"), (), evaluate_chunk, add, 2 * len(encoder.columns))
        results = np.concatenate(run_on_threads(job, all_rows, cases.row_count), axis=1)
    return _FittedCases(results[0], results[1], results[2].astype(np.int32), results[3].astype(np.int32))
