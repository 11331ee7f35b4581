"""Notes on the rows that were left out, on retained rows that may not be data, and on malformed rows."""

from collections.abc import Iterator, Sequence

from linreg.core.errors import LinregError
from linreg.core.formatting import format_column_count
from linreg.core.messages import Message
from linreg.io.cell_source import InputFile
from linreg.io.notes.note import Choice, Note, format_quoted, format_receipt_list, format_receipt_rows
from linreg.io.read_pass import InferenceResult
from linreg.parsing.options import ReadOptions
from linreg.parsing.overrides.values import ALIGNED_SEPARATOR, WHITESPACE_SEPARATOR

_MAX_UNREPORTED_TRAILING_BLANKS = 3


def build_row_notes(inference: InferenceResult) -> Iterator[Note]:
    """Yield the notes on the non-data, summary and malformed rows in `inference`."""
    yield from _build_non_data_notes(inference)
    yield from _build_summary_row_notes(inference)
    yield from _build_malformed_row_notes(inference)
    yield from _build_second_table_notes(inference)


def reject_malformed_rows(file: InputFile, inference: InferenceResult) -> None:
    """Raise LinregError if the cells of any row cannot be assigned to columns with certainty."""
    columns = format_column_count(inference.source.column_count)
    if long_rows := inference.malformed_rows.get("long"):
        raise LinregError(
            Message(
                "Line {line} of {file} has more cells than the table's {columns}. "
                "Put quotation marks around any cell that holds the separator, "
                "choose another separator or header row, or skip {rows}.",
                line=long_rows.row_numbers[0],
                file=file.name,
                columns=columns,
                rows=long_rows.format_rows(),
            )
        )
    short_rows = inference.malformed_rows.get("short")
    if short_rows and inference.source.layout.separator in (WHITESPACE_SEPARATOR, ALIGNED_SEPARATOR):
        raise LinregError(
            Message(
                "Line {line} of {file} has fewer cells than the table's {columns}, and spaces cannot show "
                "which is missing. Type NA for each missing value, or skip {rows}.",
                line=short_rows.row_numbers[0],
                file=file.name,
                columns=columns,
                rows=short_rows.format_rows(),
            )
        )


def _build_keep_choice(options: ReadOptions, row_numbers: Sequence[int]) -> Choice:
    label = Message("Keep {rows}", rows=format_receipt_rows(row_numbers))
    return Choice(label, options.with_kept_rows(row_numbers))


def _build_skip_choice(options: ReadOptions, row_numbers: Sequence[int], total: int | None = None) -> Choice:
    label = Message("Leave out {rows}", rows=format_receipt_rows(row_numbers, total))
    return Choice(label, options.with_skipped_rows(row_numbers))


def _build_non_data_notes(inference: InferenceResult) -> Iterator[Note]:
    if counter := inference.non_data_rows.get("blank"):
        # Many files end with a few blank lines.
        is_trailing = counter.row_numbers[0] > inference.last_row
        if not is_trailing or counter.count > _MAX_UNREPORTED_TRAILING_BLANKS:
            yield Note(Message("Left out {rows}: blank.", rows=counter.format_rows()))
    for kind in ("rule", "comment", "header", "skipped"):
        if counter := inference.non_data_rows.get(kind):
            rows = counter.format_rows()
            messages = {
                "rule": Message("Left out {rows}: only a ruled line.", rows=rows),
                "comment": Message("Left out {rows}: a comment.", rows=rows),
                "header": Message("Left out {rows}: a repeat of the header.", rows=rows),
                "skipped": Message("Left out {rows}, as you asked.", rows=rows),
            }
            yield Note(messages[kind], choices=(_build_keep_choice(inference.options, counter.row_numbers),))


def _build_summary_row_notes(inference: InferenceResult) -> Iterator[Note]:
    options, classification = inference.options, inference.plan.row_classification
    if rows := [row for row, label in classification.summary_labels.items() if label]:
        labels = dict.fromkeys(format_quoted(classification.summary_labels[row]) for row in rows)
        message = Message(
            "Left out {rows}: totals, labelled {labels}.",
            rows=format_receipt_rows(rows),
            labels=format_receipt_list(labels),
        )
        yield Note(message, choices=(_build_keep_choice(options, rows),))
    if rows := [row for row, label in classification.summary_labels.items() if not label]:
        message = Message("Left out {rows}: a total, the sum of other rows.", rows=format_receipt_rows(rows))
        yield Note(message, choices=(_build_keep_choice(options, rows),))
    if rows := list(classification.footnote_rows):
        message = Message("Left out {rows}: notes below the table.", rows=format_receipt_rows(rows))
        yield Note(message, choices=(_build_keep_choice(options, rows),))
    if rows := list(classification.ambiguous_rows):
        message = Message("Kept {rows}, which may be a total and not data.", rows=format_receipt_rows(rows))
        choices = (_build_skip_choice(options, rows), _build_keep_choice(options, rows))
        yield Note(message, ambiguous=True, choices=choices)


def _build_malformed_row_notes(inference: InferenceResult) -> Iterator[Note]:
    options = inference.options
    for kind in ("short", "joined"):
        counter = inference.malformed_rows.get(kind)
        if not counter or set(counter.row_numbers) <= set(options.keep_rows):
            continue
        if kind == "short":
            message = Message(
                "There are too few cells in {rows}, so the last columns are read as missing values there.",
                rows=counter.format_rows(),
            )
        else:
            message = Message(
                "A quotation mark in {rows} puts several lines in one cell. If it is a typing mistake, "
                "those lines are missing from the table.",
                rows=counter.format_rows(),
            )
        choices = (
            _build_skip_choice(options, counter.row_numbers, counter.count),
            _build_keep_choice(options, counter.row_numbers),
        )
        yield Note(message, ambiguous=kind == "joined", choices=choices)


def _build_second_table_notes(inference: InferenceResult) -> Iterator[Note]:
    if not (table := inference.next_table):
        return
    options, setting = inference.options, inference.options.rules.get("first_table")
    other_options = options.with_changes(header=table.header_row, units_row=None, columns=())
    other = Choice(Message("Read the second table"), other_options.with_rule("first_table", None))
    first = Choice(Message("Read only the first table"), options.with_rule("first_table", True))
    params = {"caption": format_quoted(table.caption), "row": table.first_row}
    if setting is False:
        message = Message(
            "A second table, {caption}, may start on row {row}. Its rows are read as part of the first "
            "table.",
            **params,
        )
        confirm = () if table.has_same_header else (_build_keep_choice(options, [table.header_row]),)
        yield Note(message, ambiguous=not table.has_same_header, choices=(first, other, *confirm))
        return
    message = Message("A second table, {caption}, starts on row {row}. Only the first is read.", **params)
    both = Choice(Message("Read them as one table"), options.with_rule("first_table", False))
    yield Note(message, ambiguous=not setting, choices=(other, both) if setting else (other, both, first))
