"""Parsing of one input column of new cases, in the format of the training rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.core.messages import Message
from linreg.core.names import normalise_level, normalise_whitespace
from linreg.design.levels import MISSING_LEVEL, NULL_LEVELS, OTHER_LEVEL, Levels, find_boolean_level
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.input_notes import InputNotes, NoteGroup
from linreg.model.prediction.percentages import convert_to_fractions, convert_to_points
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import find_missing_code_cells, parse_date_series, parse_number_series
from linreg.sources.chunk import format_level, to_category_codes, to_column_values


@dataclass(frozen=True)
class FileOrigin:
    """The file that new cases were read from.

    Attributes:
        metadata: Provides the layout and the column formats that the reader inferred.
        changed_cells: The original text of the cells that the reader changed, by column and row index.
    """

    metadata: Table | Scan
    changed_cells: Mapping[str, Mapping[int, str]]


def parse_numeric_input(
    model: ModelParameters, name: str, column: pd.Series[Any], notes: InputNotes, origin: FileOrigin | None
) -> tuple[FloatArray, BoolArray]:
    """Return the values of a number or date input, and whether each can be used.

    A value that cannot be used is NaN, and so is a missing value that the model fills.

    Args:
        model: The fitted model.
        name: The input's name in `model`.
        column: The new values. Dates are converted to days since the epoch.
        notes: Receives a note for each value that is invalid or ambiguous.
        origin: The file that `column` was read from, if any.
    """
    is_date = name in model.encoder.date_columns
    if is_date:
        values = _parse_dates(model, name, column, notes)
    else:
        values = _parse_numbers(model, name, column, notes, origin)
    is_invalid = ~np.isfinite(values)
    is_usable = ~is_invalid
    if is_invalid.any():
        cells = column[is_invalid]
        has_text = is_invalid.copy()
        has_text[is_invalid] = (cells.notna() & (cells.astype("str").str.strip() != "")).to_numpy()
        has_text[[index for index in _get_changed_cells(column, origin) if is_invalid[index]]] = True
        has_text &= ~find_missing_code_cells(column, model.training.formats.get(name))
        if model.spec.missing == "indicator":
            is_usable = ~has_text
        notes.missing.add_note(~is_usable & ~has_text, _describe_missing_input(name))
        notes.unparsable.add_note(
            has_text,
            Message("No prediction: {column} is not a date.", column=name)
            if is_date
            else Message("No prediction: {column} is not a number.", column=name),
        )
    if domain := model.spec.domains.get(name):
        is_outside_domain = ~is_invalid & domain.excludes(values)
        notes.outside_domain.add_note(is_outside_domain, domain.prediction_note)
        is_invalid |= is_outside_domain
        is_usable &= ~is_outside_domain
    return np.where(is_invalid, np.nan, values) if is_invalid.any() else values, is_usable


def _parse_dates(model: ModelParameters, name: str, column: pd.Series[Any], notes: InputNotes) -> FloatArray:
    column_format = model.training.formats.get(name) or ColumnFormat("date")
    dates = parse_date_series(column, column_format)
    if column_format.day_first is None and column.dtype.kind != "M":
        day_first_dates = parse_date_series(column, replace(column_format, day_first=True))
        is_ambiguous = dates.notna() & day_first_dates.notna() & (dates != day_first_dates)
        notes.date_order.add_note(
            is_ambiguous.to_numpy(),
            Message("{column} was read month first. To be sure, write it like 2026-04-03.", column=name),
        )
    return np.asarray(to_column_values(dates))


def _parse_numbers(
    model: ModelParameters, name: str, column: pd.Series[Any], notes: InputNotes, origin: FileOrigin | None
) -> FloatArray:
    training_format = model.training.formats.get(name) or ColumnFormat()
    training_range = model.training.ranges[name]
    values = parse_number_series(column, training_format)
    if column.dtype.kind in "fiubm":
        file_format = origin.metadata.formats.get(str(column.name)) if origin else None
        has_percent_sign = np.full(len(values), bool(file_format and file_format.unit == "%"))
    else:
        has_percent_sign = column.astype("str").str.contains("%", regex=False, na=False).to_numpy()
    if training_format.unit != "%" and has_percent_sign.any():
        return convert_to_fractions(name, values, has_percent_sign, training_range, notes.percentage)
    if training_format.unit == "%" and origin and not has_percent_sign.any():
        is_workbook = bool(origin.metadata.layout.sheet)
        return convert_to_points(name, values, is_workbook, training_range, notes.percentage)
    return values


def parse_categorical_input(
    model: ModelParameters, name: str, column: pd.Series[Any], notes: InputNotes, origin: FileOrigin | None
) -> IntArray:
    """Return the level index of each value of a categorical input, or -1 if no level can serve it.

    Args:
        model: The fitted model.
        name: The input's name in `model`.
        column: The new values.
        notes: Receives a note for each value that is missing, unseen or spelled differently.
        origin: The file that `column` was read from, if any.
    """
    if changed_cells := _get_changed_cells(column, origin):
        column = column.astype(object)
        column.iloc[list(changed_cells)] = list(changed_cells.values())
    categories, levels = to_category_codes(column), model.encoder.levels[name]
    missing_code = len(categories.labels)
    codes = np.where(categories.codes < 0, missing_code, categories.codes.astype(np.int64))

    # A spreadsheet drops the leading zeros of a code such as "02134".
    exact_indices = {normalise_number_label(level): i for i, level in enumerate(levels) if level.isdigit()}
    exact_indices |= {level: index for index, level in enumerate(levels)}
    normalised_indices = _index_normalised_levels(levels)
    level_indices = np.full(missing_code + 1, -1, dtype=np.int16)
    messages_by_group: dict[NoteGroup, dict[int, Message]] = defaultdict(dict)
    missing_codes = [missing_code]
    missing_labels = NULL_LEVELS if MISSING_LEVEL in levels and levels.unseen_index < 0 else ()
    for code, label in enumerate(categories.labels):
        index = exact_indices.get(label, exact_indices.get(normalise_number_label(label), -1))
        if index >= 0 or (index := find_boolean_level(label, levels)) >= 0:
            level_indices[code] = index
        elif (index := normalised_indices.get(normalise_level(label), -1)) >= 0:
            level_indices[code] = index
            if normalise_whitespace(label) != levels[index]:
                messages_by_group[notes.normalised_level][code] = Message(
                    '{column} "{label}" was read as "{level}".', column=name, label=label, level=levels[index]
                )
        elif not label.strip() or label in missing_labels:
            missing_codes.append(code)
        elif levels.unseen_index >= 0:
            level_indices[code] = levels.unseen_index
            messages_by_group[notes.substituted_level][code] = _describe_pooled_level(name, label, levels)
        else:
            messages_by_group[notes.unseen_level][code] = Message(
                'No prediction: {column} "{label}" was never seen in the training rows.',
                column=name,
                label=label,
            )
    level_indices[missing_codes] = levels.missing_index
    if levels.missing_index < 0:
        messages_by_group[notes.missing] = dict.fromkeys(missing_codes, _describe_missing_input(name))
    else:
        messages_by_group[notes.filled] = dict.fromkeys(missing_codes, _describe_filled_level(name, levels))

    for group, messages in messages_by_group.items():
        has_note = np.zeros(missing_code + 1, dtype=bool)
        has_note[list(messages)] = True
        row_indices = np.flatnonzero(has_note[codes])
        message_indices = (np.cumsum(has_note) - 1)[codes[row_indices]]
        group.add_notes(row_indices, message_indices, [messages[code] for code in sorted(messages)])
    return level_indices[codes]


def _index_normalised_levels(levels: Sequence[str]) -> dict[str, int]:
    """Map each normalised level to its index, omitting the keys that several `levels` share."""
    keys = [normalise_level(level) for level in levels]
    key_counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if key_counts[key] == 1}


def normalise_number_label(label: str) -> str:
    """Return `label` as its level would be named if it is a number, so that "2.0" matches "2"."""
    try:
        return format_level(float(label))
    except ValueError:
        return label


def _get_changed_cells(column: pd.Series[Any], origin: FileOrigin | None) -> Mapping[int, str]:
    return origin.changed_cells.get(str(column.name), {}) if origin else {}


def _describe_missing_input(name: str) -> Message:
    return Message("No prediction: {column} is missing.", column=name)


def _describe_pooled_level(name: str, label: str, levels: Levels) -> Message:
    params = {"column": name, "label": label, "level": levels[levels.unseen_index]}
    if params["level"] == OTHER_LEVEL:
        return Message(
            '{column} "{label}" was rare or never seen in the training rows, so it counts as "{level}".',
            **params,
        )
    return Message(
        '{column} "{label}" was never seen, and no level was rare enough to be Other, so it counts as '
        'the most frequent level, "{level}".',
        **params,
    )


def _describe_filled_level(name: str, levels: Levels) -> Message:
    params = {"column": name, "level": levels[levels.missing_index]}
    if params["level"] in {MISSING_LEVEL, OTHER_LEVEL, *NULL_LEVELS}:
        return Message('{column} is missing, so it counts as the level "{level}".', **params)
    return Message(
        "{column} is missing, and no training row lacked it, so it counts as the most frequent level, "
        '"{level}".',
        **params,
    )
