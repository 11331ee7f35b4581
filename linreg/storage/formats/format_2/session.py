"""The app's state as a browser tab keeps it. A file is referenced by its SHA-256, and stored separately."""

from typing import Annotated, Literal

from pydantic import Field

from linreg.storage.formats.base import Array, Count, Schema
from linreg.storage.formats.format_2.experiment import ExperimentSchema
from linreg.storage.formats.format_2.reading import ColumnFormatSchema, ReadOptionsSchema

type Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
type ChoiceValue = bool | int | float | str | tuple[ChoiceValue, ...] | None


class UploadSchema(Schema):
    name: str
    digest: Digest | None = None  # None for a path, and for the file of a project without data
    path: str | None = None
    options: ReadOptionsSchema
    target_name: str | None = None
    target_digest: Digest | None = None
    is_pasted: bool = False


class CaseFileSchema(Schema):
    upload: UploadSchema
    formats: Array[tuple[str, ColumnFormatSchema]]


class TypedRowsSchema(Schema):
    columns: Array[str]
    rows: Array[Array[str | None]]


class BatchSchema(Schema):
    source: str | None
    file: UploadSchema | None
    typed_rows: TypedRowsSchema | None
    predicted_cases: CaseFileSchema | TypedRowsSchema | str | None  # a string is a target column


class InverseSchema(Schema):
    input_name: str | None
    target_text: str | None
    replicates: Annotated[Count, Field(ge=1)]
    pasted_text: str
    file: UploadSchema | None


class ViewSchema(Schema):
    data_source: str | None
    typed_texts: Array[tuple[str, tuple[float | str, str]]]
    minmax_values: Array[tuple[tuple[Count, float], float]]
    has_trained: bool
    inverse: InverseSchema
    choices: Array[tuple[str, ChoiceValue]]
    table_choices: Array[tuple[str, ChoiceValue]]


class FileReadingSchema(Schema):
    digest: Digest
    sheet: str | None
    options: ReadOptionsSchema


class HistoryEntrySchema(Schema):
    kinds: Array[tuple[str, str]]
    unsuitable_columns: Array[str]
    experiment: ExperimentSchema
    reading: FileReadingSchema | None


class StateSchema(Schema):
    experiment: ExperimentSchema
    is_playground_private: bool
    upload: UploadSchema | None
    pending_upload: UploadSchema | None
    saved_model_digest: Digest | None
    batch: BatchSchema
    view: ViewSchema
    suspended_state: StateSchema | None
    last_synthetic: ExperimentSchema  # only its data is used
    is_target_inferred: bool
    is_project: bool
    is_refit_unconfirmed: bool


class SessionDocument(Schema):
    version: Literal[2]
    state: StateSchema
    undo_states: Annotated[Array[StateSchema], Field(max_length=50)]
    history: Annotated[Array[HistoryEntrySchema], Field(max_length=50)]
    digests: Annotated[Array[Digest], Field(max_length=100)]  # of the files that the tab stores
