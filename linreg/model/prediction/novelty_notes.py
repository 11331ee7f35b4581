"""Notes on the unusual combinations of inputs that `novelty` detects."""

import numpy as np
import pandas as pd

from linreg.core.arrays import BoolArray, IntArray
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.design.input_values import InputValues
from linreg.model.parameters import ModelParameters, RedundantColumn
from linreg.model.prediction.novelty import find_unseen_pairs
from linreg.model.prediction.row_notes import RowNotes


def add_anomaly_notes(
    model: ModelParameters, column_indices: IntArray, mask: BoolArray, notes: RowNotes
) -> None:
    """Note each case that has an input inconsistent with its other inputs.

    Args:
        model: The fitted model.
        column_indices: For each case, the index of the anomalous column in `model.columns`, or -1.
        mask: The cases to consider.
        notes: Receives the notes.
    """
    row_indices = np.flatnonzero(mask & (column_indices >= 0))
    message_indices, distinct_indices = pd.factorize(column_indices[row_indices])
    columns = model.columns
    messages = [
        Message(
            "An unusual combination: each value is in range, but no training row had a similar {columns} "
            "together with these other values.",
            columns=format_list(columns[index].input_columns),
        )
        for index in distinct_indices
    ]
    notes.add_notes(row_indices, message_indices, messages)


def add_relation_notes(
    model: ModelParameters, relation_indices: IntArray, mask: BoolArray, notes: RowNotes
) -> None:
    """Note each case that violates the relation of a redundant column.

    Args:
        model: The fitted model.
        relation_indices: For each case, the index of that column in `model.redundant_columns`, or -1.
        mask: The cases to consider.
        notes: Receives the notes.
    """
    row_indices = np.flatnonzero(mask & (relation_indices >= 0))
    messages = [_describe_violation(column) for column in model.redundant_columns]
    notes.add_notes(row_indices, relation_indices[row_indices], messages)


def _describe_violation(column: RedundantColumn) -> Message:
    if not column.depends_on:
        return Message(
            "{column} had the same value in every training row. This case has a different one, so the "
            "prediction may be unreliable.",
            column=column.name,
        )
    return Message(
        "In every training row, {column} followed exactly from {others}. In this case it does not, so the "
        "prediction may be unreliable.",
        column=column.name,
        others=format_list(column.depends_on),
    )


def add_unseen_pair_notes(
    model: ModelParameters, cases: InputValues, mask: BoolArray, notes: RowNotes
) -> None:
    """Add to `notes` the first pair of levels unseen by `model`, for each of `cases` where `mask` is true."""
    levels, is_pending = model.encoder.levels, mask.copy()
    for first, second, is_unseen in find_unseen_pairs(model):
        first_codes, second_codes, level_count = cases.codes[first], cases.codes[second], len(levels[second])
        row_indices = np.flatnonzero(is_unseen[first_codes, second_codes] & is_pending)
        if not len(row_indices):
            continue
        is_pending[row_indices] = False
        message_indices, pairs = pd.factorize(
            first_codes[row_indices].astype(int) * level_count + second_codes[row_indices]
        )
        messages = [
            Message(
                'An unusual combination: no training row had {first} "{first_level}" with {second} '
                '"{second_level}".',
                first=first,
                first_level=levels[first][pair // level_count],
                second=second,
                second_level=levels[second][pair % level_count],
            )
            for pair in pairs.tolist()
        ]
        notes.add_notes(row_indices, message_indices, messages)
