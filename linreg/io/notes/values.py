"""Notes on how the cells of each column were converted."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from linreg.core.messages import Message, PluralMessage, Text
from linreg.core.names import normalise_name
from linreg.io.notes.conventions import build_convention_notes
from linreg.io.notes.dates import build_date_notes
from linreg.io.notes.missing_codes import build_missing_code_notes
from linreg.io.notes.notations import build_notation_notes
from linreg.io.notes.note import Choice, Note, format_quoted, format_quoted_list, format_receipt_list
from linreg.io.read_pass import InferenceResult
from linreg.io.value_statistics import ValueStatistics
from linreg.parsing.format_inference import ColumnContext, holds_codes
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.levels import LevelMapping, normalise_spelling
from linreg.parsing.tokens import MISSING_MARKERS
lazy from linreg.parsing.notations.marks import remove_marks

_MAX_NOTES_PER_KIND = 8
_MIN_LOST_NUMBERS = 3
_QUANTITY_PATTERN = re.compile(r"\d|^\s*[<>]")


def build_value_notes(
    inference: InferenceResult, names: Mapping[int, str], levels: Mapping[int, LevelMapping]
) -> Iterator[Note]:
    """Yield the notes on the values in `inference`. `names` and `levels` are keyed by column index."""
    names = {index: name for index, name in names.items() if not inference.columns[index].is_verbatim}
    yield from build_convention_notes(inference, names)
    yield from _build_ambiguous_marker_notes(inference, names)
    yield from _truncate_notes(
        _build_unreadable_cell_notes(inference, names),
        lambda columns: Message("Cells that could not be read are also in {columns}.", columns=columns),
    )
    yield from _truncate_notes(
        _build_mixed_column_notes(inference, names),
        lambda columns: Message(
            "These columns are also read as text, although they hold many numbers: {columns}.",
            columns=columns,
        ),
    )
    yield from _truncate_notes(
        _build_respelling_notes(inference, names, levels),
        lambda columns: Message(
            "Different spellings of a level were also merged in {columns}.", columns=columns
        ),
    )
    yield from build_notation_notes(inference, names)
    yield from build_missing_code_notes(inference, names)
    yield from build_date_notes(inference, names)


def _truncate_notes(notes: Iterable[Note], describe_omitted: Callable[[Text], Message]) -> Iterator[Note]:
    """Yield the first `notes`, then one note that lists the columns of the others."""
    all_notes = list(notes)
    yield from all_notes[:_MAX_NOTES_PER_KIND]
    if columns := tuple(name for note in all_notes[_MAX_NOTES_PER_KIND:] for name in note.columns):
        yield Note(describe_omitted(format_quoted_list(columns)), columns)


def _is_kind_inferred(column: ColumnContext) -> bool:
    return not column.options.kind and not column.training_format


def _build_ambiguous_marker_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    """Cover markers such as NA, which in a text column may be either a level or a missing value."""
    groups: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for index, name in names.items():
        column, column_format = inference.columns[index], inference.plan.formats[index]
        if column_format.kind != "text" or column.options.na_is_level is not None or column.training_format:
            continue
        for key, marker in inference.format_statistics[index].missing_markers.items():
            is_missing = key in map(normalise_name, column_format.missing)
            if key not in MISSING_MARKERS and (key in ("na", "none") or is_missing):
                groups[marker, is_missing].append(name)
    for (marker, is_missing), columns in groups.items():
        params = {"marker": format_quoted(marker), "columns": format_quoted_list(columns)}
        if is_missing:
            message = Message(
                "{marker} is also read as a missing value in {columns}, as it is in the numeric columns.",
                **params,
            )
            choice = Choice(
                Message("Keep {marker} as a level", marker=marker),
                inference.options.with_columns(columns, na_is_level=True),
            )
        else:
            message = Message("{marker} is kept as a level in {columns}.", **params)
            choice = Choice(
                Message("Treat {marker} as missing", marker=marker),
                inference.options.with_columns(columns, missing=(marker,)),
            )
        yield Note(message, tuple(columns), choices=(choice,))


def _build_unreadable_cell_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    for index, name in names.items():
        statistics = inference.value_statistics[index]
        if not (count := statistics.unreadable_rows.count):
            continue
        if "limits" in statistics.format.notations and all(
            remove_marks(text, ("limits",)) for text in statistics.unreadable_texts
        ):
            continue  # the note on that notation covers them
        params = {
            "column": format_quoted(name),
            "texts": format_quoted_list(dict.fromkeys(statistics.unreadable_texts)),
            "rows": statistics.unreadable_rows.format_rows(),
        }
        if statistics.format.kind == "date":
            message = PluralMessage(
                "In {column}, {count:,} cell could not be read as a date and counts as missing: {texts} "
                "({rows}).",
                "In {column}, {count:,} cells could not be read as a date and count as missing: {texts} "
                "({rows}).",
                count=count,
                **params,
            )
        else:
            message = PluralMessage(
                "In {column}, {count:,} cell could not be read as a number and counts as missing: {texts} "
                "({rows}).",
                "In {column}, {count:,} cells could not be read as a number and count as missing: {texts} "
                "({rows}).",
                count=count,
                **params,
            )
        choice = Choice(Message("Read it as text"), inference.options.with_columns([name], kind="text"))
        if _has_lost_numbers(inference.columns[index], statistics):
            confirm = Choice(
                Message("Read it as numbers"), inference.options.with_columns([name], kind="number")
            )
            yield Note(message, (name,), ambiguous=True, choices=(choice, confirm))
        else:
            yield Note(message, (name,), choices=(choice,))


def _has_lost_numbers(column: ColumnContext, statistics: ValueStatistics) -> bool:
    """Several cells such as 90+ or <LOD are a notation, and not typos. Leaving them out can bias a model."""
    return (
        statistics.format.kind == "number"
        and _is_kind_inferred(column)
        and column.is_enabled("number_marks")
        and sum(bool(_QUANTITY_PATTERN.search(text)) for text in statistics.unreadable_texts)
        >= _MIN_LOST_NUMBERS
    )


def find_numeric_text_columns(inference: InferenceResult, names: Mapping[int, str]) -> tuple[str, ...]:
    """Return those of `names` that `inference` found to be text, although half of their cells are numbers."""
    columns = []
    for index, name in names.items():
        column, statistics = inference.columns[index], inference.format_statistics[index]
        if (
            inference.plan.formats[index].kind != "text"
            or column.is_verbatim
            or not _is_kind_inferred(column)
        ):
            continue
        spellings = inference.value_statistics[index].spellings
        # A few repeated levels, such as 1Story and 2Story, are a category and need no note.
        is_category = spellings is not None and 10 * len(spellings) < statistics.filled_count
        number_count = statistics.remove_marks(("flags", "limits")).number_counts.total()
        if 2 * number_count >= statistics.filled_count > 0 and (
            not is_category or holds_codes(column, statistics)
        ):
            columns.append(name)
    return tuple(columns)


def _build_mixed_column_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    columns = find_numeric_text_columns(inference, names)
    for index, name in names.items():
        if name in columns:
            column, statistics = inference.columns[index], inference.format_statistics[index]
            rules = {"identifiers": False} if holds_codes(column, statistics) else {}
            options = inference.options.with_columns([name], kind="number", rules=rules)
            message = _describe_mixed_column(column, statistics)
            yield Note(message, (name,), choices=(Choice(Message("Read it as numbers"), options),))


def _describe_mixed_column(context: ColumnContext, statistics: FormatStatistics) -> Message:
    column = format_quoted(context.name)
    if holds_codes(context, statistics):
        return Message("{column} is read as text: its digits are codes, not amounts.", column=column)
    if statistics.count_number_styles(".") and statistics.count_number_styles(","):
        return Message("{column} is read as text: it mixes decimal points and decimal commas.", column=column)
    if units := dict.fromkeys(unit for _, unit in statistics.number_counts if unit):
        return Message(
            "{column} is read as text: its numbers differ in what follows them ({units}).",
            column=column,
            units=format_quoted_list(units),
        )
    return Message("{column} is read as text: it mixes numbers and words.", column=column)


def _build_respelling_notes(
    inference: InferenceResult, names: Mapping[int, str], levels: Mapping[int, LevelMapping]
) -> Iterator[Note]:
    for index, name in names.items():
        if index not in levels or not (respellings := levels[index].replacements):
            continue
        pairs = format_receipt_list(
            Message(
                "{spelling} is read as {level}", spelling=format_quoted(spelling), level=format_quoted(level)
            )
            for spelling, level in respellings.items()
        )
        message = Message("In {column}, {respellings}.", column=format_quoted(name), respellings=pairs)
        choice = Choice(
            Message("Keep them apart"), inference.options.with_columns([name], keep_spellings=True)
        )
        is_merged = any(normalise_spelling(spelling) != level for spelling, level in respellings.items())
        yield Note(message, (name,), choices=(choice,) if is_merged else ())
