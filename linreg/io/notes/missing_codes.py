"""Notes on the numbers that are, or may be, codes for a missing value."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from linreg.core.formatting import format_list
from linreg.core.messages import Message, PluralMessage, TextList
from linreg.io.notes.note import Choice, Note, format_quoted_list
from linreg.io.read_pass import InferenceResult
from linreg.parsing.cells import format_source_cell


def build_missing_code_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    """Yield the notes on codes in `inference`, for the columns in `names`, which is keyed by index."""
    applied: dict[tuple[str, ...], list[str]] = defaultdict(list)
    suspected: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for index, name in names.items():
        column = inference.columns[index]
        if column.detected_codes:
            applied[column.detected_codes].append(name)
        if column.training_format or column.is_confirmed("missing_codes"):
            continue
        if values := sorted(code.value for code in inference.value_statistics[index].find_missing_codes()):
            suspected[tuple(map(format_source_cell, values))].append(name)
    for codes, columns in applied.items():
        message = Message(
            "In {columns}, these codes are read as missing values: {codes}.",
            codes=format_list(codes),
            columns=format_quoted_list(columns),
        )
        yield Note(message, tuple(columns), choices=(_build_real_value_choice(inference, codes, columns),))
    for codes, columns in suspected.items():
        treat_as_missing = Choice(
            Message("Treat {marker} as missing", marker=format_list(codes)),
            inference.options.with_columns(columns, missing=codes),
        )
        message = Message(
            "{code} may be a code for a missing value in {columns}. It is kept as a number.",
            code=TextList(codes, "or"),
            columns=format_quoted_list(columns),
        )
        choices = (treat_as_missing, _build_real_value_choice(inference, codes, columns))
        yield Note(message, tuple(columns), ambiguous=True, choices=choices)


def _build_real_value_choice(
    inference: InferenceResult, codes: tuple[str, ...], columns: list[str]
) -> Choice:
    label = PluralMessage(
        "{code} is a real value", "{code} are real values", count=len(codes), code=format_list(codes)
    )
    return Choice(label, inference.options.with_columns(columns, rules={"missing_codes": False}))
