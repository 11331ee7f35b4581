"""All terminal output: escaped text, tables, JSON and the progress bar."""

import codecs
import json
import math
import re
import shutil
import sys
import textwrap
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import date
from typing import Any

import click
import pandas as pd

from linreg.core.formatting import measure_width
from linreg.core.messages import Message, Paragraph, Text, TextList
from linreg.core.progress import on_progress
lazy from linreg.presentation.display import format_text_table

type Section = Text | pd.DataFrame

PROGRESS_DELAY_SECONDS = 1.5  # a command that finishes sooner shows no progress bar
_MAX_LINE_WIDTH = 110
_MAX_TASK_LENGTH = 40
# Control characters, bidirectional overrides, and the surrogates of an undecodable file name.
_UNSAFE_CHARACTER = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ASCII_REPLACEMENTS = str.maketrans(
    {"α": "alpha", "β": "beta", "θ": "theta", "★": "*", "×": "x", "−": "-", "–": "-", "∞": "inf"}
    | {"“": '"', "”": '"', "’": "'", "²": "^2", "…": "..."}
)
_ENCODING_ERROR_HANDLER = "linreg.transliterate"

_progress_stack = ExitStack()  # holds the progress bar while one is displayed


def _transliterate_to_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_ASCII_REPLACEMENTS)
    return unicodedata.normalize("NFKC", text).encode("ascii", "backslashreplace").decode(), error.end


codecs.register_error(_ENCODING_ERROR_HANDLER, _transliterate_to_ascii)


def _escape_text(text: object, to_stderr: bool = False) -> str:
    """Render `text`, escaping unsafe characters and replacing those that the stream cannot encode."""
    encoding = (sys.stderr if to_stderr else sys.stdout).encoding or "utf-8"
    escaped = _UNSAFE_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], str(text))
    return escaped.encode(encoding, _ENCODING_ERROR_HANDLER).decode(encoding)


def join_lines(lines: Iterable[Text]) -> str:
    """Render `lines`, separated by line breaks."""
    return "\n".join(map(str, lines))


def print_text(text: Text, to_stderr: bool = False) -> None:
    """Close any progress bar, and print `text` escaped: to standard error if `to_stderr`."""
    _progress_stack.close()
    click.echo(_escape_text(text, to_stderr), err=to_stderr)


def print_sections(*sections: Section) -> None:
    """Print `sections`, which are paragraphs or tables, with a blank line between. Empty ones are skipped."""
    print_text("\n\n".join(filter(None, map(_format_section, sections))))


def _format_section(section: Section) -> str:
    if not isinstance(section, pd.DataFrame):
        return _wrap_lines(str(section))
    if not len(section):
        return ""
    # Escape before the columns are measured, since a replacement is wider than its character.
    return format_text_table(section.astype(str).map(_escape_text).rename(columns=_escape_text))


def _wrap_lines(text: str) -> str:
    """Wrap at spaces for a terminal. Redirected output is not wrapped."""
    if not sys.stdout.isatty():
        return text
    width = min(shutil.get_terminal_size().columns, _MAX_LINE_WIDTH)
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    # Chinese may break between any two characters, which the terminal does itself.
    return join_lines(
        wrapper.fill(line) if measure_width(line) <= len(line) else line for line in text.split("\n")
    )


def serialize_json(value: object, indent: int | None = None) -> str:
    """Return `value` as strict JSON, indented by `indent`. Messages are rendered; NaN and ±inf are null."""
    return json.dumps(_to_json_value(value), indent=indent, allow_nan=False)


def _to_json_value(value: Any) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Message | Paragraph | TextList):
        return str(value)
    if isinstance(value, Mapping):
        return {str(key): _to_json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_to_json_value(item) for item in value]
    if hasattr(value, "tolist"):
        return _to_json_value(value.tolist())
    if pd.isna(value):
        return None
    return value.isoformat() if isinstance(value, date) else str(value)


@contextmanager
def show_progress() -> Iterator[None]:
    """Show one progress bar on standard error, which restarts for each pass over the rows."""
    display_time = time.monotonic() + PROGRESS_DELAY_SECONDS
    bar: Any = None  # click does not export the class

    def discard_bar() -> None:
        nonlocal bar
        bar = None

    def update_bar(task: str, fraction: float) -> None:
        nonlocal bar
        if time.monotonic() < display_time:
            return
        if bar is None:
            _progress_stack.callback(discard_bar)
            bar = click.progressbar(
                length=100,
                label=str(Message("Working")),
                show_eta=False,
                item_show_func=_format_task,
                file=sys.stderr,
            )
            _progress_stack.enter_context(bar)
        bar.update(round(100 * fraction) - bar.pos, task)

    with _progress_stack, on_progress(update_bar):
        yield


def _format_task(task: str | None) -> str | None:
    return task and _escape_text(task, to_stderr=True)[:_MAX_TASK_LENGTH]
