"""The restoration of a session from a snapshot and from its files, which arrive in chunks."""

import base64
import hashlib
from dataclasses import replace

from linreg.core import limits
from linreg.core.capacity import reserve_file
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.storage.errors import convert_deserialization_errors
from linreg.ui.state.loading import require_spec_columns
from linreg.ui.state.snapshot.decoding import (
    SOURCE_NAME,
    UNKNOWN_DIGEST,
    decode_states,
    list_dropped_files,
    parse_snapshot,
)
from linreg.ui.state.snapshot.encoding import MAX_STORED_FILE_BYTES
from linreg.ui.state.store import SessionStore

# Streamlit closes the connection on a message over 25 MB.
CHUNK_BYTES = 4 * limits.MB
# A state can reference a table, its target's file, a pending upload and two files of cases.
_MAX_FILE_COUNT = 5


class Restoration:
    """Collects the files of the snapshot `text`. The constructor raises LinregError if `text` is invalid."""

    def __init__(self, text: str) -> None:
        self._document = parse_snapshot(text)
        self._pending_digests = list(dict.fromkeys(self._document.digests))
        self._files: dict[str, bytes] = {}
        self._buffer = bytearray()
        self._file_size = 0

    @property
    def next_chunk(self) -> tuple[str, int] | None:
        """The digest of the file and the offset to request next, or None if no file is pending."""
        return (self._pending_digests[0], len(self._buffer)) if self._pending_digests else None

    @property
    def progress(self) -> float:
        """The fraction of the current file that has arrived."""
        return min(len(self._buffer) / self._file_size, 1) if self._file_size else 0

    def add_chunk(self, file_size: int, chunk_text: str) -> None:
        """Append the Base64 `chunk_text` to the file of `next_chunk`, which has `file_size` bytes in all.

        A file that is empty, too large or does not match its digest is skipped.
        """
        remaining_bytes = _MAX_FILE_COUNT * limits.FILE_BYTES.value - sum(map(len, self._files.values()))
        is_valid = 0 < file_size <= min(MAX_STORED_FILE_BYTES, remaining_bytes)
        if is_valid:
            if not self._buffer:
                reserve_file(file_size, owner=self)
            with convert_deserialization_errors(SOURCE_NAME):
                self._buffer += base64.b64decode(chunk_text, validate=True)
            self._file_size = file_size
            if chunk_text and len(self._buffer) < file_size:
                return
        digest = self._pending_digests.pop(0)
        if is_valid and hashlib.sha256(self._buffer).hexdigest() == digest:
            self._files[digest] = bytes(self._buffer)
        self._buffer = bytearray()

    def restore_store(self, store: SessionStore) -> None:
        """Replace the state and the undo history of `store`, and load the table.

        Raises LinregError if the snapshot is invalid, or if its table can no longer be read. In the second
        case the choices are restored, and the file is absent.
        """
        *undo_states, state = decode_states(self._document, self._files)
        store.reset(state, undo_states)
        if dropped_names := list_dropped_files(self._document.state, self._files):
            store.notice = Message(
                "This browser could not keep every file. Upload {names} again.",
                names=format_list(dropped_names),
            )
        if not state.has_rows:
            return
        try:
            require_spec_columns(store.results.dataset, state.experiment.spec)
        except LinregError:
            if state.upload is None:
                store.reset()
            else:
                upload = replace(state.upload, content=b"", target_content=None, absent_digest=UNKNOWN_DIGEST)
                store.reset(replace(state, upload=upload), undo_states)
            raise
