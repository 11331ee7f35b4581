"""The conversion of a snapshot, which is untrusted input, to a session's state."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.table_names import restore_table_name
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.storage.compression import decompress_text
from linreg.storage.document import enforce_value_limit
from linreg.storage.errors import convert_deserialization_errors, parse_json
from linreg.storage.formats.format_2 import session as schemas
from linreg.storage.mappings.experiment import deserialize_experiment
from linreg.storage.mappings.read_options import deserialize_column_format, deserialize_read_options
from linreg.ui.state.dataset import require_local_mode
from linreg.ui.state.session import (
    BatchCases,
    BatchState,
    BlankTargetRows,
    CaseFile,
    CaseSource,
    DataSource,
    FileReading,
    HistoryEntry,
    InverseState,
    SavedModel,
    SessionState,
    TypedRows,
    Upload,
    ViewState,
)

SOURCE_NAME = Message("The copy in this browser")
# The digest of a file whose content is unknown.
UNKNOWN_DIGEST = "0" * 64

type Files = Mapping[str, bytes]


def parse_snapshot(text: str) -> schemas.SessionDocument:
    """Validate the snapshot `text`. Raises LinregError if it is corrupt or exceeds a limit."""
    content = decompress_text(text, limits.SAVED_BYTES, SOURCE_NAME)
    enforce_value_limit(content)
    return parse_json(schemas.SessionDocument, content, SOURCE_NAME)


def decode_states(document: schemas.SessionDocument, files: Files) -> list[SessionState]:
    """Return the undo states of `document`, followed by its current state.

    `files` has the content of each file that the tab returned, by digest. Any other upload is absent.
    Raises LinregError if the current state is invalid. An invalid undo state or history entry is omitted.
    """
    history = tuple(_deserialize_valid_items(document.history, _deserialize_entry))
    undo_states = _deserialize_valid_items(
        document.undo_states, lambda schema: _deserialize_state(schema, files, history)
    )
    with convert_deserialization_errors(SOURCE_NAME):
        return [*undo_states, _deserialize_state(document.state, files, history)]


def list_dropped_files(schema: schemas.StateSchema, files: Files) -> list[str]:
    """Return the names of the files of `schema`, other than its table, whose content is not in `files`."""
    uploads = (schema.pending_upload, schema.batch.file, schema.view.inverse.file)
    return [upload.name for upload in uploads if upload and not _deserialize_optional_file(upload, files)]


def _deserialize_valid_items[S, T](items: Iterable[S], deserialize: Callable[[S], T]) -> list[T]:
    values = []
    for item in items:
        with suppress(LinregError), convert_deserialization_errors(SOURCE_NAME):
            values.append(deserialize(item))
    return values


def _deserialize_state(
    schema: schemas.StateSchema, files: Files, history: tuple[HistoryEntry, ...]
) -> SessionState:
    experiment = deserialize_experiment(schema.experiment)
    playground = replace(experiment.playground, is_private=schema.is_playground_private)
    last_config = deserialize_experiment(schema.last_synthetic).data
    if (experiment.data is None) != (schema.upload is not None) or not isinstance(
        last_config, SyntheticDataConfig
    ):
        raise ValueError("data")
    model_content = files.get(schema.saved_model_digest or "")
    upload = _deserialize_upload(schema.upload, files) if schema.upload else None
    pending_upload = _deserialize_optional_file(schema.pending_upload, files)
    batch, suspended = schema.batch, schema.suspended_state
    return SessionState(
        experiment=replace(experiment, playground=playground),
        upload=replace(upload, absent_digest=None) if upload and model_content else upload,
        pending_upload=pending_upload,
        saved_model=SavedModel(model_content) if model_content else None,
        batch=BatchState(
            source=CaseSource(batch.source) if batch.source else None,
            file=_deserialize_optional_file(batch.file, files),
            typed_rows=_deserialize_rows(batch.typed_rows) if batch.typed_rows else None,
            predicted_cases=_deserialize_cases(batch.predicted_cases, files),
        ),
        view=_deserialize_view(schema.view, files),
        history=history,
        suspended_state=_deserialize_state(suspended, files, history) if suspended else None,
        last_synthetic_config=last_config,
        is_target_inferred=schema.is_target_inferred,
        is_project=schema.is_project,
        is_refit_unconfirmed=schema.is_refit_unconfirmed and pending_upload is not None,
    )


def _deserialize_upload(schema: schemas.UploadSchema, files: Files) -> Upload:
    options = deserialize_read_options(schema.options)
    upload = Upload(
        restore_table_name(schema.name), b"", options, schema.target_name, is_pasted=schema.is_pasted
    )
    if schema.path is not None:
        require_local_mode()
        return replace(upload, content=Path(schema.path))
    content, target_content = files.get(schema.digest or ""), files.get(schema.target_digest or "")
    if content is None or (schema.target_digest and target_content is None):
        return replace(upload, absent_digest=schema.digest or UNKNOWN_DIGEST)
    return replace(upload, content=content, target_content=target_content)


def _deserialize_optional_file(schema: schemas.UploadSchema | None, files: Files) -> Upload | None:
    upload = _deserialize_upload(schema, files) if schema else None
    return upload if upload and not upload.absent_digest else None


def _deserialize_cases(
    schema: schemas.CaseFileSchema | schemas.TypedRowsSchema | str | None, files: Files
) -> BatchCases | None:
    match schema:
        case schemas.CaseFileSchema() if upload := _deserialize_optional_file(schema.upload, files):
            return CaseFile(
                upload, frozendict({name: deserialize_column_format(item) for name, item in schema.formats})
            )
        case schemas.TypedRowsSchema():
            return _deserialize_rows(schema)
        case str():
            return BlankTargetRows(schema)
    return None


def _deserialize_rows(schema: schemas.TypedRowsSchema) -> TypedRows:
    if any(len(row) != len(schema.columns) for row in schema.rows):
        raise ValueError("rows")
    return TypedRows(schema.columns, schema.rows)


def _deserialize_view(schema: schemas.ViewSchema, files: Files) -> ViewState:
    inverse = schema.inverse
    data_source = DataSource(schema.data_source) if schema.data_source else None
    return ViewState(
        data_source=None if data_source is DataSource.PATH and limits.is_shared_mode() else data_source,
        typed_texts=frozendict(schema.typed_texts),
        minmax_values=frozendict(schema.minmax_values),
        has_trained=schema.has_trained,
        inverse=InverseState(
            input_name=inverse.input_name,
            target_text=inverse.target_text,
            replicates=inverse.replicates,
            pasted_text=inverse.pasted_text,
            file=_deserialize_optional_file(inverse.file, files),
        ),
        choices=frozendict(schema.choices),
        table_choices=frozendict(schema.table_choices),
    )


def _deserialize_entry(schema: schemas.HistoryEntrySchema) -> HistoryEntry:
    reading = schema.reading
    return HistoryEntry(
        (schema.kinds, frozenset(schema.unsuitable_columns)),
        deserialize_experiment(schema.experiment),
        FileReading(reading.digest, reading.sheet, deserialize_read_options(reading.options))
        if reading
        else None,
    )
