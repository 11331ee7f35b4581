"""Notes on a file's encoding, separator and header."""

from collections.abc import Iterator, Mapping, Sequence

from linreg.core.formatting import format_parenthesized
from linreg.core.messages import Message
from linreg.io.formats.csv.encoding import is_utf8
from linreg.io.formats.csv.encoding_previews import USUAL_ENCODINGS
from linreg.io.layout.head_rows import has_only_years
from linreg.io.notes.note import Choice, Note, format_quoted, format_receipt_list, format_receipt_rows
from linreg.io.read_pass import InferenceResult
from linreg.parsing.overrides.values import ALIGNED_SEPARATOR, NO_SEPARATOR, WHITESPACE_SEPARATOR
from linreg.parsing.tokens import classify_cell
lazy from linreg.parsing.notations.date_names import is_named_date_shape

_MIN_TRANSPOSED_ROWS = 4
# For a detected encoding, the others that can decode the same bytes, each with the label of its choice.
_ALTERNATIVE_ENCODINGS: frozendict[str, tuple[tuple[str, Message], ...]] = frozendict(
    gb18030=(("cp1252", Message("Read as Western European")), ("cp932", Message("Read as Japanese"))),
    cp1252=(
        ("cp1250", Message("Read as Central European")),
        ("cp1251", Message("Read as Cyrillic")),
        ("gb18030", Message("Read as Chinese")),
        ("cp932", Message("Read as Japanese")),
    ),
)
_SEPARATOR_MESSAGES = frozendict(
    {
        ";": Message("Cells are separated by semicolons."),
        "|": Message("Cells are separated by vertical bars (|)."),
        WHITESPACE_SEPARATOR: Message("Cells are separated by spaces."),
        ALIGNED_SEPARATOR: Message("Cells are separated by runs of spaces."),
    }
)


def build_layout_notes(inference: InferenceResult, names: Sequence[str]) -> Iterator[Note]:
    """Yield the notes on the layout in `inference`. `names` are the table's column names."""
    yield from inference.source.notes
    yield from _build_dialect_notes(inference)
    if not inference.source.has_only_records:
        yield from _build_header_notes(inference, names)


def build_transpose_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    """Offer to transpose a table that has names down its side, and periods or many columns across its top."""
    options, formats = inference.options, inference.plan.formats
    kinds = [formats[index].kind for index in names]
    if options.transpose is not None or kinds[0] != "text" or inference.source.has_only_records:
        return
    spellings = inference.value_statistics[min(names)].spellings
    period_count = sum(map(_is_period, names.values()))
    has_periods = period_count >= _MIN_TRANSPOSED_ROWS and 2 * period_count > len(names)
    is_wide = (
        len(names) > max(2 * inference.row_count, _MIN_TRANSPOSED_ROWS)
        and len(spellings or ()) == inference.row_count
    )
    if is_wide or (has_periods and inference.row_count <= 3 * period_count):
        message = Message(
            "The variables may be in rows: the names run from {first} to {last}.",
            first=format_quoted(list(names.values())[-period_count if has_periods else 1]),
            last=format_quoted(list(names.values())[-1]),
        )
        yield Note(
            message, choices=(Choice(Message("Exchange rows and columns"), options.with_transpose(True)),)
        )


def _is_period(label: str) -> bool:
    token = classify_cell(label)
    return (
        token.kind == "date"
        or has_only_years([label[:4]])
        or (token.may_be_marked and is_named_date_shape(label))
    )


def _build_dialect_notes(inference: InferenceResult) -> Iterator[Note]:
    encoding, separator = inference.source.layout.encoding, inference.source.layout.separator
    options = inference.options
    if encoding and not options.encoding and not is_utf8(encoding):
        choices = tuple(
            Choice(label, options.with_changes(encoding=alternative))
            for alternative, label in _ALTERNATIVE_ENCODINGS.get(encoding, ())
        )
        script = USUAL_ENCODINGS.get(encoding)
        message = Message(
            "The file's text encoding appears to be {encoding}. If letters look wrong, choose another.",
            encoding=format_parenthesized(script, encoding) if script else encoding,
        )
        yield Note(message, choices=choices)
    if separator is not None and separator not in (",", "\t", NO_SEPARATOR) and not options.separator:
        yield Note(
            _SEPARATOR_MESSAGES.get(separator)
            or Message("Cells are separated by {separator}.", separator=format_quoted(separator))
        )


def _build_header_notes(inference: InferenceResult, names: Sequence[str]) -> Iterator[Note]:
    layout, options = inference.source.header_layout, inference.options
    if not layout.header_row and options.header is None:
        choice = Choice(
            Message("Use row {row} as the header", row=layout.first_data_row),
            options.with_changes(header=layout.first_data_row),
        )
        message = Message(
            "There is no header, so the columns are called {columns}.", columns=format_receipt_list(names)
        )
        yield Note(message, choices=(choice,))
    choices: tuple[Choice, ...]
    if layout.is_ambiguous:
        choices = (
            Choice(Message("Read it as data"), options.with_changes(header=0, units_row=None)),
            Choice(Message("It is the header"), options.with_changes(header=layout.header_row)),
        )
        message = Message(
            "Row {row} is read as the header, although it holds numbers.", row=layout.header_row
        )
        yield Note(message, ambiguous=True, choices=choices)
    if options.header and options.header != layout.header_row:
        yield Note(
            Message(
                "Row {row} is blank or left out, so the header is row {next_row}.",
                row=options.header,
                next_row=layout.header_row,
            )
        )
    if layout.title_rows:
        title_rows = format_receipt_rows(layout.title_rows)
        if layout.header_row:
            message = Message(
                "The header is on row {row}; left out above it: {rows}.",
                row=layout.header_row,
                rows=title_rows,
            )
        else:
            message = Message(
                "The table starts on row {row}; left out above it: {rows}.",
                row=layout.first_data_row,
                rows=title_rows,
            )
        choices = tuple(
            Choice(
                Message("Use row {row} as the header", row=row),
                options.with_changes(header=row, units_row=None),
            )
            for row in layout.alternative_header_rows[-2:]
        )
        yield Note(message, choices=choices)
    if layout.group_labels:
        row_numbers = range(layout.header_row - len(layout.group_labels), layout.header_row + 1)
        yield Note(Message("The names are joined from {rows}.", rows=format_receipt_rows(row_numbers)))
    if layout.index_label:
        message = Message(
            "Row {row} names the first column {name}.",
            row=layout.first_data_row - 1,
            name=format_quoted(layout.index_label),
        )
        yield Note(
            message,
            choices=(
                Choice(Message("Read it as data"), options.with_kept_rows([layout.first_data_row - 1])),
            ),
        )
    if layout.units_row:
        units = dict.fromkeys(format_quoted(unit.strip()) for unit in layout.units if unit.strip())
        choices = (
            Choice(Message("Read it as data"), options.with_changes(header=layout.header_row, units_row=0)),
            Choice(
                Message("Use it as the header"), options.with_changes(header=layout.units_row, units_row=0)
            ),
        )
        message = Message(
            "Left out row {row}: it gives units or descriptions ({units}).",
            row=layout.units_row,
            units=format_receipt_list(units),
        )
        yield Note(message, choices=choices)
