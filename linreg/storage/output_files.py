"""Validation of output paths, and atomic writes. No other module writes to disk."""

import os
import secrets
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from linreg.core.errors import LinregError
from linreg.core.formatting import describe_os_error, format_list
from linreg.core.messages import Message
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.model.model import Model
from linreg.storage.output_kinds import OutputKind, detect_output_kind

type FilePath = str | PathLike[str]

REPORT_KINDS = frozendict(
    {".html": OutputKind.HTML_REPORT, ".htm": OutputKind.HTML_REPORT, ".xlsx": OutputKind.LIVE_WORKBOOK}
)


def resolve_model_path(path: FilePath, input_paths: Iterable[Path]) -> Path:
    """Return `path` if a model may be written to it. It must not be one of `input_paths`."""
    return _require_replaceable(_validate_path(path, input_paths), OutputKind.MODEL)


def resolve_report_path(path: FilePath, input_paths: Iterable[Path]) -> Path:
    """Return `path` if a report or a live workbook may be written to it. It must not be in `input_paths`."""
    output_path = _validate_path(path, input_paths, REPORT_KINDS)
    return _require_replaceable(output_path, REPORT_KINDS[output_path.suffix.lower()])


def resolve_predictions_path(path: FilePath, input_paths: Iterable[Path], suffixes: Collection[str]) -> Path:
    """Return `path` for predictions, if it has one of `suffixes` and is not in `input_paths`."""
    return _require_replaceable(_validate_path(path, input_paths, suffixes), OutputKind.PREDICTIONS)


def resolve_table_path(path: FilePath, input_paths: Iterable[Path], suffixes: Collection[str]) -> Path:
    """Return `path` for a table of models, if it has one of `suffixes` and is not in `input_paths`."""
    return _require_replaceable(_validate_path(path, input_paths, suffixes), OutputKind.MODEL_TABLE)


def check_distinct_paths(paths: Iterable[Path]) -> None:
    """Raise LinregError if two of `paths` are the same file, by name or through a link."""
    for first, second in combinations(paths, 2):
        with _convert_os_errors(second):
            is_same_file = first.exists() and second.exists() and first.samefile(second)
            if is_same_file or _normalise_path(first) == _normalise_path(second):
                raise LinregError(
                    Message(
                        "{first} and {second} are the same file. Give each output its own name.",
                        first=first,
                        second=second,
                    )
                )


def get_input_paths(path: FilePath, model: Model, *tables: object) -> list[Path]:
    """Return the files that `model` and `tables` were read from.

    A model stores only its training file's name, so that file is assumed to be in the directory of `path`.
    """
    with _convert_os_errors(path):
        training_path = Path(str(path)).expanduser().parent / model.training.name
    return [
        training_path,
        *(file for table in tables if isinstance(table, Table | Scan) for file in table.paths),
    ]


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream to a temporary file, which replaces `path` only if the block raises no exception."""
    with _convert_os_errors(path):
        final_path = path.resolve()
        temporary_path = final_path.with_name(f".linreg-{secrets.token_hex(8)}.part")
        try:
            with temporary_path.open("xb") as stream:
                if final_path.exists():
                    temporary_path.chmod(final_path.stat().st_mode)  # a private file stays private
                yield stream
            temporary_path.replace(final_path)
        finally:
            temporary_path.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path` through `open_atomically`."""
    with open_atomically(path) as stream:
        stream.write(content)


def _normalise_path(path: Path) -> str:
    """The default file systems of macOS and Windows ignore case."""
    resolved = str(path.resolve())
    return resolved.casefold() if sys.platform in ("darwin", "win32") else resolved


def _require_replaceable(path: Path, kind: OutputKind) -> Path:
    """An existing `path` must be writable, and either empty or an output of this `kind`."""
    with _convert_os_errors(path):
        if not path.exists():
            return path
        status = path.stat()
        # A rename ignores the file's permissions, and os.access is always true for root.
        if not (status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            raise LinregError(
                Message("{path} is read-only. Choose another name, or make it writable.", path=path)
            )
        if status.st_size and detect_output_kind(path) is not kind:
            raise LinregError(_describe_conflict(path, kind))
    return path


def _describe_conflict(path: Path, kind: OutputKind) -> Message:
    match kind:
        case OutputKind.MODEL:
            return Message("{path} exists and is not a saved model. Choose another name.", path=path)
        case OutputKind.HTML_REPORT:
            return Message("{path} exists and is not a linreg report. Choose another name.", path=path)
        case OutputKind.LIVE_WORKBOOK:
            return Message("{path} exists and is not a live workbook. Choose another name.", path=path)
        case OutputKind.MODEL_TABLE:
            return Message(
                "{path} exists and is not a table of models as linreg wrote it. Choose another name.",
                path=path,
            )
        case OutputKind.PREDICTIONS:
            return Message("{path} exists and is not a prediction file. Choose another name.", path=path)


def _validate_path(path: FilePath, input_paths: Iterable[Path], suffixes: Collection[str] = ()) -> Path:
    if not isinstance(path, str | PathLike):
        raise LinregError(
            Message("Expected the path of a file to write, not a {type}.", type=type(path).__name__)
        )
    with _convert_os_errors(path):
        output_path = Path(path).expanduser()
        if output_path.exists() and not output_path.is_file():
            raise LinregError(
                Message("{path} is a folder or a device. Give the name of a file to write.", path=output_path)
            )
        if output_path.exists() and any(file.exists() and output_path.samefile(file) for file in input_paths):
            raise LinregError(
                Message(
                    "{path} is an input file, or is named like one, so it will not be overwritten. Choose "
                    "another name.",
                    path=output_path,
                )
            )
        directory = (output_path.resolve() if output_path.is_symlink() else output_path).parent
        if not directory.is_dir():
            raise LinregError(
                Message(
                    "The folder {directory} does not exist. Create it, or choose another.",
                    directory=directory,
                )
            )
    if suffixes and output_path.suffix.lower() not in suffixes:
        raise LinregError(
            Message(
                "The file name {name} must end in {suffixes}.",
                name=output_path.name,
                suffixes=format_list(list(suffixes), style="or"),
            )
        )
    return output_path


@contextmanager
def _convert_os_errors(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LinregError(
            Message(
                "{path} cannot be written: {reason}. Close it if another program has it open, or choose "
                "another location.",
                path=str(path),
                reason=describe_os_error(error),
            )
        ) from error
