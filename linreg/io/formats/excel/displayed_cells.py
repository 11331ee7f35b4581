"""Makes a sheet's stored values agree with what it displays, and notes each change."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from linreg.core.messages import Message, Text
from linreg.io.formats.excel.markup import CellRange, RowsByColumn
from linreg.io.formats.grid import Grid
from linreg.io.notes.note import Choice, Note, format_quoted, format_quoted_list, format_receipt_rows
from linreg.parsing.cells import format_source_cell
from linreg.parsing.options import ReadOptions
from linreg.parsing.overrides.rules import Rule
from linreg.parsing.tokens import classify_cell


@dataclass
class SheetEditor:
    """Changes the `rows` of a sheet in place, from index `body_start`, as the rules in `options` allow."""

    rows: Grid
    body_start: int
    options: ReadOptions
    notes: list[Note] = field(default_factory=list)
    percent_indices: set[int] = field(default_factory=set)  # the columns that now hold percentage points
    # Each builds a note from the names of the columns with these indices, which are known only later.
    _column_notes: list[tuple[list[int], Callable[[tuple[str, ...]], Note]]] = field(default_factory=list)

    def build_column_notes(self, names: Mapping[int, str]) -> Iterator[Note]:
        """Yield the notes that concern columns, whose `names` are keyed by index."""
        for indices, build_note in self._column_notes:
            if columns := tuple(names[index] for index in indices if index in names):
                yield build_note(columns)

    def fill_merged_cells(self, merged_ranges: Iterable[CellRange]) -> None:
        """Copy the value of each of `merged_ranges` that spans several rows of one column into those rows."""
        rows, word_rows = self.rows, set[int]()
        examples: dict[int, str] = {}
        last_bottom: dict[int, int] = {}  # by column, so that overlapping ranges are not traversed twice
        for (top, left), (bottom, right) in sorted(merged_ranges):
            is_in_body = max(self.body_start, last_bottom.get(left, 0)) <= top < min(bottom, len(rows))
            if not (left == right < len(rows[0]) and is_in_body):
                continue
            last_bottom[left], value = bottom, rows[top][left]
            token = classify_cell(format_source_cell(value))
            if isinstance(value, str) and token.kind == "word":
                word_rows.update(range(top + 2, min(bottom + 1, len(rows)) + 1))
            elif value != "" and self.options.is_enabled("merged_numbers"):
                examples.setdefault(left, format_source_cell(value))
            else:
                continue
            for row in rows[top + 1 : bottom + 1]:
                row[left] = value
        if word_rows:
            message = Message(
                "Text in merged cells was repeated in {rows}.",
                rows=format_receipt_rows(sorted(word_rows)),
            )
            self.notes.append(Note(message))
        for index, example in examples.items():
            self._column_notes.append(([index], partial(self._build_merged_note, example)))

    def rescale_percent_cells(self, percent_cells: RowsByColumn) -> None:
        """Multiply `percent_cells` by 100 in each column whose other cells are in percentage points."""
        if not self.options.is_enabled("percent_cells"):
            return
        for index, row_indices in self._select_body_cells(percent_cells).items():
            formatted_rows = [row for row in row_indices if type(self.rows[row][index]) in (float, int)]
            other_rows = sorted(set(range(self.body_start, len(self.rows))) - set(formatted_rows))
            others = [self.rows[row][index] for row in other_rows]
            has_typed_cells = any(
                isinstance(cell, str) and "%" in cell and classify_cell(cell).kind == "number"
                for cell in others
            )
            plain_rows = [row for row in other_rows if type(self.rows[row][index]) in (float, int)]
            plain_numbers = [self.rows[row][index] for row in plain_rows]
            # 0.3 beside 47% is a fraction that lacks the format, as 1.2 is beside 110%.
            max_fraction = 2 * max((abs(self.rows[row][index]) for row in formatted_rows), default=0)
            points = [number for number in plain_numbers if abs(number) > max(max_fraction, 1)]
            # One or two numbers below a column of percentages are a count or a total.
            is_footer = (
                0 < len(plain_rows) <= 2
                and len(formatted_rows) > 10 * len(plain_rows)
                and plain_rows[0] > max(formatted_rows)
            )
            has_points = 2 * len(points) > len(plain_numbers) and not is_footer
            if not formatted_rows or not (has_typed_cells or has_points):
                continue
            for row in formatted_rows:
                self.rows[row][index] = float(f"{self.rows[row][index] * 100:.15g}")
            self.percent_indices.add(index)
            percentage = f"{format_source_cell(self.rows[formatted_rows[0]][index])}%"
            plain_text = format_source_cell((points or plain_numbers or [""])[0])
            self._column_notes.append(([index], partial(self._build_percent_note, percentage, plain_text)))

    def blank_empty_formulas(self, formula_cells: RowsByColumn) -> None:
        """Make `formula_cells`, which have no stored result, blank."""
        cells = self._select_body_cells(formula_cells)
        if cells and self.options.is_enabled("empty_formulas"):
            for index, row_indices in cells.items():
                for row in row_indices:
                    self.rows[row][index] = ""
            row_numbers = sorted({row + 1 for row_indices in cells.values() for row in row_indices})
            self._column_notes.append((sorted(cells), partial(self._build_formula_note, row_numbers)))

    def find_rows_to_omit(self, hidden_rows: Iterable[int]) -> list[int]:
        """Return the numbers of those of `hidden_rows`, which are indices, that are to be left out."""
        row_numbers = [
            row + 1
            for row in hidden_rows
            if self.body_start <= row < len(self.rows) and any(cell != "" for cell in self.rows[row])
        ]
        row_numbers = sorted(set(row_numbers) - {*self.options.skip_rows, *self.options.keep_rows})
        if not row_numbers:
            return []
        setting, rows = self.options.rules.get("visible_rows"), format_receipt_rows(row_numbers)
        omit = Choice(Message("Leave out the hidden rows"), self.options.with_rule("visible_rows", True))
        keep = Choice(Message("Keep the hidden rows"), self.options.with_rule("visible_rows", False))
        if setting:
            self.notes.append(
                Note(Message("Left out {rows}: hidden in the sheet.", rows=rows), choices=(keep,))
            )
            return row_numbers
        message = Message("Kept {rows}, which the sheet hides or filters out.", rows=rows)
        is_ambiguous = setting is None
        self.notes.append(Note(message, (), is_ambiguous, (omit, keep) if is_ambiguous else (omit,)))
        return []

    def _select_body_cells(self, cells: RowsByColumn) -> RowsByColumn:
        selected = {
            index: [row for row in row_indices if self.body_start <= row < len(self.rows)]
            for index, row_indices in cells.items()
            if index < len(self.rows[0])
        }
        return {index: row_indices for index, row_indices in selected.items() if row_indices}

    def _build_rule_note(
        self, rule: Rule, message: Text, columns: tuple[str, ...], confirm: Text | None, undo: Text | None
    ) -> Note:
        """The note is a caution if it has the label `confirm`, until the user confirms `rule`."""
        choices = [Choice(undo, self.options.with_rule(rule, False))] if undo else []
        if confirm and rule not in self.options.rules:
            return Note(
                message, columns, True, (*choices, Choice(confirm, self.options.with_rule(rule, True)))
            )
        return Note(message, columns, choices=tuple(choices))

    def _build_merged_note(self, example: str, columns: tuple[str, ...]) -> Note:
        message = Message(
            "In {columns}, a value that is merged down, such as {example}, is repeated in each of its rows. "
            "That is wrong if it is their total.",
            columns=format_quoted_list(columns),
            example=format_quoted(example),
        )
        return self._build_rule_note(
            "merged_numbers", message, columns, Message("Repeat them"), Message("Use only the first row")
        )

    def _build_percent_note(self, percentage: str, plain_text: str, columns: tuple[str, ...]) -> Note:
        params = {"columns": format_quoted_list(columns), "percentage": format_quoted(percentage)}
        if plain_text:
            message = Message(
                "In {columns}, cells such as {percentage} and {number} are read as shown, on one scale.",
                number=format_quoted(plain_text),
                **params,
            )
        else:
            message = Message(
                "In {columns}, a formatted {percentage} is read as it is shown, like the typed percentages.",
                **params,
            )
        confirm = Message("They are on the same scale") if plain_text else None
        return self._build_rule_note(
            "percent_cells", message, columns, confirm, Message("Read the stored fractions")
        )

    def _build_formula_note(self, row_numbers: list[int], columns: tuple[str, ...]) -> Note:
        message = Message(
            "The formulas in {columns} have no stored result ({rows}), so their values are missing. "
            "Open the workbook in a spreadsheet program, and save it again.",
            columns=format_quoted_list(columns),
            rows=format_receipt_rows(row_numbers),
        )
        # It concerns every model, because the column may be left out as empty.
        return self._build_rule_note("empty_formulas", message, (), Message("Continue without them"), None)
