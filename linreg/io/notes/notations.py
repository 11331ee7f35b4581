"""Notes on number marks, durations, date names and swapped dates. Each quotes a cell of its column."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from linreg.core.messages import Message, PluralMessage, Text
from linreg.io.notes.note import Choice, Note, format_quoted, format_quoted_list
from linreg.io.read_pass import InferenceResult
from linreg.parsing.cells import Cells, to_text_array
from linreg.parsing.column_format import ColumnFormat, TimeUnit
from linreg.parsing.conversion import convert_to_dates, convert_to_numbers
from linreg.parsing.format_inference import ColumnContext
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.options import ReadOptions
from linreg.parsing.overrides.rules import ColumnRule
lazy from linreg.parsing.notations.marks import MarkKind, get_mark_kinds, is_credit, remove_marks

# With this many dates of each kind, their pattern is no accident.
_MIN_CONCLUSIVE_DATES = 5


def build_notation_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    """Yield the notes on notations in `inference`, for the columns in `names`, which is keyed by index."""
    formats = inference.plan.formats
    if day_columns := tuple(
        name
        for index, name in names.items()
        if inference.columns[index].is_in_days and not formats[index].time_unit
    ):
        message = Message(
            "Lengths of time are read in days in {columns}.", columns=format_quoted_list(day_columns)
        )
        yield Note(message, day_columns)
    for index in names:
        column_format = formats[index]
        if column_format.notations or column_format.time_unit:
            builder = _NoteBuilder(
                inference.columns[index], column_format, inference.format_statistics[index], inference.options
            )
            yield from builder.build_mark_notes()
            yield from builder.build_limit_notes()
            yield from builder.build_duration_notes()
            yield from builder.build_date_notes()


@dataclass(frozen=True)
class _NoteBuilder:
    column: ColumnContext
    format: ColumnFormat
    statistics: FormatStatistics
    options: ReadOptions

    def build_mark_notes(self) -> Iterator[Note]:
        undo = self._build_rule_choice(Message("Do not read the marks"), "number_marks", False)
        notations = self.format.notations
        if "multipliers" in notations and (cells := self._find_marked_cells("multipliers")):
            yield self._build_note(self._describe_number(next(iter(cells))), undo)
        if "flags" in notations and (cells := self._find_marked_cells("flags")):
            message = Message(
                "In {column}, footnote marks were removed from cells such as {cells}.",
                column=format_quoted(self.column.name),
                cells=format_quoted_list(list(cells)[:3]),
            )
            yield self._build_note(message, undo)
        if {"debits", "credits"} & set(notations) and (cells := self._find_marked_cells("sign")):
            negative_cells = (
                cell
                for cell in cells
                if (number := remove_marks(cell, ("sign",)))
                and is_credit(number.marks["sign"]) == ("credits" in notations)
            )
            yield self._build_note(self._describe_number(next(negative_cells, next(iter(cells)))), undo)

    def build_limit_notes(self) -> Iterator[Note]:
        if "limits" not in self.format.notations or not (cells := self._find_marked_cells("limits")):
            return
        labels = {
            "limit": Message("Use the limit"),
            "half": Message("Use half of a lower limit"),
            "missing": Message("Leave them out"),
        }
        is_ambiguous = not self.column.options.censored and not self.column.training_format
        choices = [
            self._build_choice(label, censored=value)
            for value, label in labels.items()
            if is_ambiguous or value != self.format.censored
        ]
        if self.format.censored != "missing":
            yield self._build_note(self._describe_number(next(iter(cells))), *choices)
            return
        count = sum(cells.values())
        params = {"column": format_quoted(self.column.name), "cells": format_quoted_list(cells)}
        if all(cell[0] in "<≤" for cell in cells):
            message = PluralMessage(
                "In {column}, {count:,} cell gives only a limit: {cells}. "
                "It is the lowest value, and is left out.",
                "In {column}, {count:,} cells give only a limit: {cells}. "
                "They are the lowest values, and are left out.",
                count=count,
                **params,
            )
        else:
            message = PluralMessage(
                "In {column}, {count:,} cell gives only a limit: {cells}. "
                "It is an extreme value, and is left out.",
                "In {column}, {count:,} cells give only a limit: {cells}. "
                "They are extreme values, and are left out.",
                count=count,
                **params,
            )
        yield self._build_note(message, *choices, is_ambiguous=is_ambiguous)

    def build_duration_notes(self) -> Iterator[Note]:
        unit, durations = self.format.time_unit, self.statistics.durations
        if not unit or not durations.example:
            return
        params = {
            "column": format_quoted(self.column.name),
            "cell": format_quoted(durations.example),
            "value": f"{convert_to_numbers(self._to_cells(durations.example), self.format)[0]:.4g}",
        }
        labels: dict[TimeUnit, Message] = {
            "hours": Message("Read it in hours"),
            "minutes": Message("Read it in minutes"),
        }
        if unit == "hours":
            message = Message("{column} is read in hours: {cell} is {value}.", **params)
        else:
            message = Message("{column} is read in minutes: {cell} is {value}.", **params)
        # The unit is more than a scale if 5:47 stands beside 1:02:10, or beside a plain number.
        is_mixed = len(+durations.counts) > 1 or self.statistics.max_unmarked_digits > 0
        is_ambiguous = is_mixed and not (self.column.options.time_unit or self.column.training_format)
        choices = [
            self._build_choice(label, time_unit=other_unit)
            for other_unit, label in labels.items()
            if is_ambiguous or other_unit != unit
        ]
        choices.append(self._build_choice(Message("Read it as text"), kind="text"))
        yield self._build_note(
            message, *(() if self.column.training_format else choices), is_ambiguous=is_ambiguous
        )

    def build_date_notes(self) -> Iterator[Note]:
        column, statistics = format_quoted(self.column.name), self.statistics
        if "date_names" in self.format.notations:
            [date] = convert_to_dates(self._to_cells(statistics.date_name_example), self.format)
            message = Message(
                "In {column}, {cell} is read as {value}.",
                column=column,
                cell=format_quoted(statistics.date_name_example),
                value=str(date.astype("datetime64[D]")),
            )
            yield self._build_note(message, self._build_choice(Message("Read it as text"), kind="text"))
        if "swapped_dates" in self.format.notations:
            text_count = statistics.date_count - statistics.iso_date_count
            is_ambiguous = min(
                text_count, statistics.iso_date_count
            ) < _MIN_CONCLUSIVE_DATES and not self.column.is_confirmed("swapped_dates")
            message = PluralMessage(
                "In {column}, a spreadsheet exchanged day and month in {count:,} date, "
                "and left those with a day above 12 as text. It was changed back.",
                "In {column}, a spreadsheet exchanged day and month in {count:,} dates, "
                "and left those with a day above 12 as text. They were changed back.",
                count=statistics.iso_date_count,
                column=column,
            )
            choices = [self._build_rule_choice(Message("Keep the stored dates"), "swapped_dates", False)]
            if is_ambiguous:
                choices.append(self._build_rule_choice(Message("Change them back"), "swapped_dates", True))
            yield self._build_note(message, *choices, is_ambiguous=is_ambiguous)

    def _find_marked_cells(self, kind: MarkKind) -> dict[str, int]:
        """Return the first cell of each shape that has a mark of `kind`, with the number of such cells."""
        return {
            self.statistics.mark_examples[shape]: count
            for shape, count in self.statistics.marked_shapes.items()
            if (number := remove_marks(shape, get_mark_kinds(self.format.notations))) and kind in number.marks
        }

    def _describe_number(self, cell: str) -> Message:
        return Message(
            "In {column}, {cell} is read as {value}.",
            column=format_quoted(self.column.name),
            cell=format_quoted(cell),
            value=f"{convert_to_numbers(self._to_cells(cell), self.format)[0]:,.15g}",
        )

    @staticmethod
    def _to_cells(text: str) -> Cells:
        return Cells(texts=to_text_array([text]))

    def _build_note(self, message: Text, *choices: Choice, is_ambiguous: bool = False) -> Note:
        return Note(message, (self.column.name,), is_ambiguous, choices)

    def _build_choice(self, label: Text, **changes: object) -> Choice:
        return Choice(label, self.options.with_columns([self.column.name], **changes))

    def _build_rule_choice(self, label: Text, rule: ColumnRule, setting: bool) -> Choice:
        return self._build_choice(label, rules={rule: setting})
