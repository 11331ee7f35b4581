"""A temporary file of Arrow record batches, from which later passes read instead of parsing again."""

import errno
import mmap
import os
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

import pyarrow as pa

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.formatting import describe_os_error
from linreg.core.messages import Message

_DIRECTORY_VARIABLES = ("TMPDIR", "TEMP", "TMP")
_LARGE_FILE_DIRECTORY = "/var/tmp"  # on disk, even where /tmp is in memory
_MOUNT_TABLE = Path("/proc/self/mounts")
_MEMORY_FILE_SYSTEMS = ("tmpfs", "ramfs")
_NO_SPACE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class ColumnarCopy:
    """Batches that one thread appends, and that any thread or forked process can then read.

    The file has no name (on Windows, it is deleted on close) and only its owner's permissions. So the
    operating system frees it when this object is closed or collected, or however the process ends.

    Args:
        directory: Where to create the file.
        source_name: The name of the copied file, for error messages.
    """

    def __init__(self, directory: str, source_name: str) -> None:
        self._directory, self._source_name = directory, source_name
        self._extents: list[tuple[int, int]] = []  # the start and end offset of each batch
        with self._translate_write_errors():
            self._file = tempfile.TemporaryFile(prefix="linreg-", dir=directory)  # noqa: SIM115
        self.close = weakref.finalize(self, _discard_file, self._file)

    @classmethod
    def create(cls, source_name: str) -> Self | None:
        """Return an empty copy of the file `source_name`, or None if each pass must parse it again.

        A shared server stores no visitor's data, and a copy in memory would defeat the purpose of a scan.
        """
        directory = None if limits.is_shared_mode() else _find_directory()
        return cls(directory, source_name) if directory else None

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """Pickle as None, because another process cannot open the file."""
        return type(None), ()

    def clear(self) -> None:
        """Remove every batch. Their space is reused: ext4 would write a truncated file to disk on close."""
        self._extents.clear()
        self._file.seek(0)

    def append_batch(self, batch: pa.RecordBatch) -> None:
        """Write `batch`, whose schema may differ from the others', or raise LinregError."""
        with self._translate_write_errors():
            start = self._file.tell()
            with pa.ipc.new_stream(self._file, batch.schema) as writer:
                writer.write_batch(batch)
            self._file.flush()
            self._extents.append((start, self._file.tell()))

    def iterate_batches(self) -> Iterator[pa.RecordBatch]:
        """Yield the batches in order. Each is memory-mapped, so only the columns that are used are read."""
        for start, end in self._extents:
            offset = start - start % mmap.ALLOCATIONGRANULARITY
            mapping = mmap.mmap(self._file.fileno(), end - offset, access=mmap.ACCESS_READ, offset=offset)
            yield pa.ipc.open_stream(pa.py_buffer(mapping)[start - offset :]).read_next_batch()

    @contextmanager
    def _translate_write_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            params = {"file": self._source_name, "directory": self._directory}
            if error.errno in _NO_SPACE_ERRORS:
                message = Message(
                    "The disk of {directory} is too full for a temporary copy of {file}. Free some space, "
                    "or set the environment variable TMPDIR to a folder on another disk.",
                    **params,
                )
            else:
                message = Message(
                    "A temporary copy of {file} cannot be written in {directory}: {cause}. "
                    "Set the environment variable TMPDIR to another folder.",
                    cause=describe_os_error(error),
                    **params,
                )
            raise LinregError(message) from error


def _discard_file(file: IO[bytes]) -> None:
    with suppress(OSError):  # after a failed write, closing fails to flush but still frees the file
        file.close()


def _find_directory() -> str | None:
    """Return the temporary directory that the user has set, or else a default one that is on disk."""
    try:
        default_directory = tempfile.gettempdir()
    except FileNotFoundError:  # no directory is writable
        return None
    if any(map(os.environ.get, _DIRECTORY_VARIABLES)):
        return default_directory
    for directory in (default_directory, _LARGE_FILE_DIRECTORY):
        if os.access(directory, os.W_OK) and not _is_in_memory(Path(directory).resolve()):
            return directory
    return None


def _is_in_memory(directory: Path) -> bool:
    """Return whether `directory` is on a file system in RAM. Only Linux has one there by default."""
    try:
        mounts = [line.split() for line in _MOUNT_TABLE.read_text("utf-8", "replace").splitlines()]
    except OSError:
        return False
    types_by_path = {Path(mount_point): file_system for _, mount_point, file_system, *_ in mounts}
    types = (types_by_path[path] for path in (directory, *directory.parents) if path in types_by_path)
    return next(types, None) in _MEMORY_FILE_SYSTEMS
