"""The conversion of a session's state to a snapshot."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.experiment.experiment import Experiment
from linreg.storage.compression import compress_to_text
from linreg.storage.document import enforce_value_limit
from linreg.storage.errors import convert_serialization_errors
from linreg.storage.formats import format_2
from linreg.storage.formats.format_2 import session as schemas
from linreg.storage.formats.format_2.experiment import ExperimentSchema
from linreg.storage.mappings.experiment import serialize_experiment
from linreg.storage.mappings.read_options import serialize_column_format, serialize_read_options
from linreg.ui.state.session import (
    BatchCases,
    BlankTargetRows,
    CaseFile,
    FileReading,
    HistoryEntry,
    SessionState,
    TypedRows,
    Upload,
    ViewState,
)
from linreg.ui.state.store import SessionStore

MAX_STORED_FILE_BYTES = 50 * limits.MB
_MAX_STORED_UNDO_STEPS = 10
# Files that only the undo history references would delay a restore.
_MAX_UNDO_FILE_BYTES = 5 * limits.MB


@dataclass(frozen=True)
class Snapshot:
    """The URL-safe `text` of a state, and the `files` that the tab must store with it, by digest."""

    text: str
    files: dict[str, bytes]


class SnapshotEncoder:
    """Encodes the successive states of one session. It reuses the parts that have not changed."""

    def __init__(self) -> None:
        self._digests: dict[bytes, str] = {}
        # By the `id` of an immutable value: that value, which keeps the `id` in use, and its schema object.
        self._schemas: dict[int, tuple[object, object]] = {}
        self._previous_schemas: dict[int, tuple[object, object]] = {}
        self._last_states: list[SessionState] = []
        self._last_snapshot = Snapshot("", {})

    def encode_store(self, store: SessionStore) -> Snapshot:
        """Return the snapshot of the state and the latest undo steps in `store`."""
        states = [*_select_undo_states(store), store.state]
        if states != self._last_states:
            with convert_serialization_errors():
                self._last_snapshot = self._encode_states(states)
            self._last_states = states
        return self._last_snapshot

    def _encode_states(self, states: list[SessionState]) -> Snapshot:
        self._previous_schemas, self._schemas = self._schemas, {}
        contents = (content for state in states for content in state.list_file_contents())
        self._digests = {content: self._get_digest(content) for content in dict.fromkeys(contents) if content}
        files = {
            digest: content
            for content, digest in self._digests.items()
            if len(content) <= MAX_STORED_FILE_BYTES
        }
        *undo_states, state = (self._reuse_schema(state, self._serialize_state) for state in states)
        document = schemas.SessionDocument(
            version=format_2.VERSION,
            state=state,
            undo_states=tuple(undo_states),
            history=tuple(self._reuse_schema(entry, _serialize_entry) for entry in states[-1].history),
            digests=tuple(files),
        )
        content = document.model_dump_json().encode()
        try:
            enforce_value_limit(content)
        except LinregError:  # a restore would refuse the snapshot
            if not (undo_states or document.history):
                raise
            return self._encode_states([replace(states[-1], history=())])
        return Snapshot(compress_to_text(content, level=1), files)

    def _reuse_schema[T, S](self, value: T, serialize: Callable[[T], S]) -> S:
        entry = self._schemas.get(id(value)) or self._previous_schemas.get(id(value))
        self._schemas[id(value)] = entry = entry or (value, serialize(value))
        return cast(S, entry[1])

    def _get_digest(self, content: bytes) -> str:
        return self._digests.get(content) or hashlib.sha256(content).hexdigest()

    def _serialize_state(self, state: SessionState) -> schemas.StateSchema:
        batch, suspended = state.batch, state.suspended_state
        return schemas.StateSchema(
            experiment=self._reuse_schema(state.experiment, _serialize_whole_experiment),
            is_playground_private=state.experiment.playground.is_private,
            upload=self._serialize_optional_file(state.upload),
            pending_upload=self._serialize_optional_file(state.pending_upload),
            saved_model_digest=self._get_digest(state.saved_model.content) if state.saved_model else None,
            batch=schemas.BatchSchema(
                source=batch.source,
                file=self._serialize_optional_file(batch.file),
                typed_rows=self._reuse_schema(batch.typed_rows, _serialize_rows)
                if batch.typed_rows
                else None,
                predicted_cases=self._serialize_cases(batch.predicted_cases),
            ),
            view=self._serialize_view(state.view),
            suspended_state=self._reuse_schema(suspended, self._serialize_state) if suspended else None,
            last_synthetic=serialize_experiment(Experiment(data=state.last_synthetic_config)),
            is_target_inferred=state.is_target_inferred,
            is_project=state.is_project,
            is_refit_unconfirmed=state.is_refit_unconfirmed,
        )

    def _serialize_optional_file(self, upload: Upload | None) -> schemas.UploadSchema | None:
        return self._serialize_upload(upload) if upload else None

    def _serialize_upload(self, upload: Upload) -> schemas.UploadSchema:
        content, target_content = upload.content, upload.target_content
        return schemas.UploadSchema(
            name=upload.name,
            digest=self._get_digest(content)
            if content and isinstance(content, bytes)
            else upload.absent_digest,
            path=str(content) if isinstance(content, Path) else None,
            options=serialize_read_options(upload.options),
            target_name=upload.target_name,
            target_digest=self._get_digest(target_content) if target_content else None,
            is_pasted=upload.is_pasted,
        )

    def _serialize_cases(
        self, cases: BatchCases | None
    ) -> schemas.CaseFileSchema | schemas.TypedRowsSchema | str | None:
        match cases:
            case CaseFile(upload, formats):
                format_schemas = tuple(
                    (name, serialize_column_format(item)) for name, item in formats.items()
                )
                return schemas.CaseFileSchema(upload=self._serialize_upload(upload), formats=format_schemas)
            case TypedRows():
                return self._reuse_schema(cases, _serialize_rows)
            case BlankTargetRows(target):
                return target
        return None

    def _serialize_view(self, view: ViewState) -> schemas.ViewSchema:
        inverse = view.inverse
        return schemas.ViewSchema(
            data_source=view.data_source,
            typed_texts=tuple(view.typed_texts.items()),
            minmax_values=tuple(view.minmax_values.items()),
            has_trained=view.has_trained,
            inverse=schemas.InverseSchema(
                input_name=inverse.input_name,
                target_text=inverse.target_text,
                replicates=inverse.replicates,
                pasted_text=inverse.pasted_text,
                file=self._serialize_optional_file(inverse.file),
            ),
            choices=tuple(view.choices.items()),
            table_choices=tuple(view.table_choices.items()),
        )


def _select_undo_states(store: SessionStore) -> list[SessionState]:
    current_contents = set(store.state.list_file_contents())
    selected: list[SessionState] = []
    other_contents: set[bytes] = set()
    for state in reversed(store.undo_states[-_MAX_STORED_UNDO_STEPS:]):
        other_contents |= set(state.list_file_contents()) - current_contents
        if sum(map(len, other_contents)) > _MAX_UNDO_FILE_BYTES:
            break
        selected.insert(0, state)
    return selected


def _serialize_whole_experiment(experiment: Experiment) -> ExperimentSchema:
    """Unlike a link or a project, a snapshot may hold points that derive from uploaded rows."""
    playground = replace(experiment.playground, is_private=False)
    return serialize_experiment(replace(experiment, playground=playground))


def _serialize_rows(typed_rows: TypedRows) -> schemas.TypedRowsSchema:
    return schemas.TypedRowsSchema(columns=typed_rows.columns, rows=typed_rows.rows)


def _serialize_entry(entry: HistoryEntry) -> schemas.HistoryEntrySchema:
    kinds, unsuitable_columns = entry.schema
    return schemas.HistoryEntrySchema(
        kinds=kinds,
        unsuitable_columns=tuple(sorted(unsuitable_columns)),
        experiment=serialize_experiment(entry.experiment),
        reading=_serialize_reading(entry.reading) if entry.reading else None,
    )


def _serialize_reading(reading: FileReading) -> schemas.FileReadingSchema:
    options = serialize_read_options(reading.options)
    return schemas.FileReadingSchema(digest=reading.digest, sheet=reading.sheet, options=options)
