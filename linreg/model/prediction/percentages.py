"""Conversion of percentages to the training scale: 20% is 20 in a text file, but 0.2 in a workbook."""

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray
from linreg.core.messages import Message
from linreg.model.prediction.input_notes import NoteGroup

_MAX_FRACTION = 1.5


def convert_to_fractions(
    name: str,
    values: FloatArray,
    has_percent_sign: BoolArray,
    training_range: tuple[float, float],
    notes: NoteGroup,
) -> FloatArray:
    """Divide percentages by 100, if the input held fractions without a % sign in training.

    Args:
        name: The input's name.
        values: The new values, with 5% as 5.
        has_percent_sign: Which of `values` were written with a % sign.
        training_range: The input's minimum and maximum in training.
        notes: Receives a note for each value with a % sign.
    """

    def is_in_range(numbers: FloatArray) -> BoolArray:
        return (training_range[0] <= numbers) & (numbers <= training_range[1])

    is_percentage = has_percent_sign & ~np.isnan(values)
    has_fraction_range = max(map(abs, training_range)) <= _MAX_FRACTION
    is_divided = is_percentage & has_fraction_range & (is_in_range(values / 100) | ~is_in_range(values))
    notes.add_note(
        is_divided,
        Message("{column} held fractions in the training data, so 5% counts as 0.05.", column=name),
    )
    notes.add_note(
        is_percentage & ~is_divided,
        Message(
            "The % in {column} was ignored, so 5% counts as 5: the training data had no % signs in that "
            "column.",
            column=name,
        ),
    )
    return np.where(is_divided, values / 100, values)


def convert_to_points(
    name: str, values: FloatArray, is_workbook: bool, training_range: tuple[float, float], notes: NoteGroup
) -> FloatArray:
    """Multiply a workbook's fractions by 100, for an input that had % signs in training.

    Args:
        name: The input's name.
        values: The new values, from a file without % signs.
        is_workbook: Whether that file is a workbook. Values from any other file are not changed.
        training_range: The input's minimum and maximum in training.
        notes: Receives a note for each nonzero value that may be a fraction.
    """
    is_possible_fraction = 100 * np.abs(values) <= 2 * max(map(abs, training_range))
    is_ambiguous = is_possible_fraction & (values != 0)
    if is_workbook and (is_possible_fraction | np.isnan(values)).all():
        message = Message(
            "A workbook stores 5% as 0.05, so {column} was multiplied by 100 to match the training data.",
            column=name,
        )
        notes.add_note(is_ambiguous, message)
        return np.round(values * 100, 12)
    message = Message(
        "{column} had % signs in the training data, so 0.05 counts as 0.05%. For 5%, write 5.", column=name
    )
    notes.add_note(is_ambiguous, message)
    return values
