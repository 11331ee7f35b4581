"""The errors that more than one stage of reading delimited text reports."""

from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.io.cell_source import InputFile
from linreg.io.formats.csv.encoding_previews import USUAL_ENCODINGS, preview_encodings
from linreg.io.notes.note import format_quoted

CONVERSION_ADVICE = Message("Save the table as CSV or as an Excel workbook, and try that.")


def build_unknown_format_error(file: InputFile) -> LinregError:
    """Return the error for a binary `file` that no format recognises."""
    message = Message("{file} is not text, a workbook, Parquet, Stata or SPSS.", file=file.name)
    return LinregError(join_sentences([message, CONVERSION_ADVICE]))


def build_decoding_error(file: InputFile, line_number: int) -> LinregError:
    """Return the error for bytes at `line_number` of `file` that its encoding cannot decode."""
    sentences = [
        Message(
            "The encoding of {file} was not recognised: line {line} cannot be read. "
            "Choose the file's encoding, or save it as UTF-8.",
            file=file.name,
            line=line_number,
        ),
        *(
            Message(
                "As {encoding} ({script}), it reads {text}.",
                encoding=encoding,
                script=USUAL_ENCODINGS[encoding],
                text=format_quoted(text),
            )
            for encoding, text in preview_encodings(file).items()
        ),
    ]
    return LinregError(join_sentences(sentences))


def build_open_quote_error(line_number: int) -> LinregError:
    """Return the error for a quoted cell that starts at `line_number` and does not end."""
    return LinregError(
        Message(
            'Line {line} has a quotation mark (") that is never closed, or a cell too long to read. '
            "Correct that line.",
            line=line_number,
        )
    )
