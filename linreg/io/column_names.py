"""Unique, normalised column names, and the overrides and training formats that apply to each."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from linreg.core.messages import Message
from linreg.core.names import deduplicate_name, pair_names
from linreg.io.cell_source import CellSource
from linreg.io.errors import UnknownColumnError
from linreg.io.notes.note import Note, format_quoted, format_quoted_list, format_receipt_list
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.format_inference import ColumnContext
from linreg.parsing.options import ColumnOptions, ReadOptions

type TrainingFormats = Mapping[str, ColumnFormat]


def get_header_labels(source: CellSource) -> list[str]:
    """Return the header text of each column of `source`. A label may be blank or repeated."""
    labels = source.header_layout.join_labels(source.column_count)
    return [unicodedata.normalize("NFC", label) for label in labels]


def name_columns(
    source: CellSource, column_indices: Sequence[int], like: TrainingFormats | None, name_prefix: str
) -> tuple[dict[int, str], list[Note]]:
    """Return a unique name for each column, keyed by index, and notes on the generated names.

    Args:
        source: The opened file.
        column_indices: The columns to name.
        like: The formats of a training table. A column that matches one of its names takes that name.
        name_prefix: The prefix of the generated names, if the file has no header.
    """
    labels = get_header_labels(source)
    if not any(labels):
        if like and len(like) == len(column_indices):
            return dict(zip(column_indices, like, strict=True)), []
        if name_prefix == "y" and len(column_indices) == 1:
            return {column_indices[0]: name_prefix}, []
        return {index: f"{name_prefix}{number}" for number, index in enumerate(column_indices, 1)}, []
    names: dict[int, str] = {}
    existing_names = set(labels)
    occurrences: Counter[str] = Counter()
    for index in column_indices:
        label = labels[index]
        occurrences[label] += 1
        if label and occurrences[label] == 1:
            names[index] = label
        else:
            # Models refer to columns by name, so generated names are not translated.
            candidate = f"{label} ({occurrences[label]})" if label else f"Unnamed {index + 1}"
            names[index] = deduplicate_name(candidate, existing_names)
            existing_names.add(names[index])
    notes = []
    if unnamed := tuple(name for index, name in names.items() if not labels[index]):
        message = Message(
            "Columns with no name in the header were called {columns}.", columns=format_quoted_list(unnamed)
        )
        notes.append(Note(message, unnamed))
    if renamed := tuple(name for index, name in names.items() if labels[index] not in ("", name)):
        message = Message("Repeated names were numbered: {columns}.", columns=format_quoted_list(renamed))
        notes.append(Note(message, renamed))
    training_names = {
        name: training_name for training_name, name in pair_names(like or (), names.values()).items()
    }
    return {index: training_names.get(name, name) for index, name in names.items()}, notes


def build_column_contexts(
    source: CellSource, names: Mapping[int, str], options: ReadOptions, like: TrainingFormats | None
) -> list[ColumnContext]:
    """Return a context for every column of a file, including the blank ones.

    Args:
        source: The opened file.
        names: The names of the non-blank columns, keyed by index.
        options: The user's overrides. Those for a column take precedence over those for the file.
        like: The formats of a training table. If given, a column in neither it nor `options` is verbatim.
    """
    matches = pair_names([column.name for column in options.columns], names.values())
    overrides = {matches[column.name]: column for column in options.columns if column.name in matches}
    contexts = []
    for index in range(source.column_count):
        name = names.get(index, "")
        override = overrides.get(name, ColumnOptions(name))
        training_format = like.get(name) if like else None
        merged_options = replace(
            override,
            name=name,
            kind=override.kind
            or ("text" if index in source.category_indices and not training_format else None),
            decimal=override.decimal or options.decimal,
            day_first=options.day_first if override.day_first is None else override.day_first,
            missing=override.missing + options.missing,
        )
        is_verbatim = like is not None and not training_format and name not in overrides
        displayed_unit = "%" if index in source.percent_indices else ""
        contexts.append(
            ColumnContext(
                merged_options,
                training_format,
                is_verbatim,
                options.rules,
                displayed_unit,
                index in source.duration_indices,
            )
        )
    return contexts


def validate_override_names(options: ReadOptions, names: Sequence[str]) -> None:
    """Raise UnknownColumnError if `options` overrides a column that matches none of `names`."""
    matches = pair_names([column.name for column in options.columns], names)
    for column in options.columns:
        if column.name not in matches:
            valid_columns = tuple(other for other in options.columns if other.name in matches)
            raise UnknownColumnError(
                Message(
                    "There is no column {column} to override. The columns are {columns}.",
                    column=format_quoted(column.name),
                    columns=format_receipt_list(names),
                ),
                replace(options, columns=valid_columns),
            )
