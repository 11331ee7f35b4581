"""The state of one browser session: immutable plain values, which can be compared and serialized."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path

from linreg.core.messages import Text
from linreg.core.table_names import TableName
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.experiment.experiment import Experiment, ShareableData
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.options import ReadOptions

DEFAULT_EXAMPLE = "houses"
# Project files identify pasted cells by this file name, so it is never translated.
PASTED_FILE_NAME = TableName.PASTED_CELLS

# Identifies the data of a session. A string is the name of an example.
type DataKey = ShareableData | Upload | SavedModel
# The name and kind of each column, and the names of the columns that are not inputs by default.
type TableSchema = tuple[tuple[tuple[str, str], ...], frozenset[str]]
type PlainValue = bool | int | float | str | tuple[PlainValue, ...] | None
type BatchCases = CaseFile | TypedRows | BlankTargetRows


class DataSource(StrEnum):
    """The options of the Data page's source selector."""

    EXAMPLE = auto()
    UPLOAD = auto()
    PASTE = auto()
    SYNTHETIC = auto()
    PROJECT = auto()
    PATH = auto()


class CaseSource(StrEnum):
    """The options of the batch prediction's source selector."""

    BLANK_TARGET = auto()
    SHEET = auto()
    FILE = auto()
    TYPED = auto()


@dataclass(frozen=True)
class Upload:
    """A user's file, kept so that it can be read again with other options.

    Attributes:
        name: The file name.
        content: The file's bytes, or its path in local mode.
        options: The reading overrides.
        target_name: The name of a separate file that holds the target column.
        target_content: The bytes of that file.
        is_pasted: Whether `content` was pasted as text.
        revision: Distinguishes two openings of one path, between which the file may have changed.
        absent_digest: If the browser could not keep the file, its digest. `content` is then empty.
    """

    name: str
    content: bytes | Path = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    target_name: str | None = None
    target_content: bytes | None = field(default=None, repr=False)
    is_pasted: bool = False
    revision: int = 0
    absent_digest: str | None = None


@dataclass(frozen=True)
class SavedModel:
    """The bytes of a project file that has a model and no data."""

    content: bytes = field(repr=False)


@dataclass(frozen=True)
class CaseFile:
    """A file of new cases, and the training formats of the input columns with which to read it."""

    upload: Upload
    formats: frozendict[str, ColumnFormat]


@dataclass(frozen=True)
class TypedRows:
    """The cells of the case editor. None is an empty cell."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]


@dataclass(frozen=True)
class BlankTargetRows:
    """The rows of the training table in which the column `target` is missing."""

    target: str


@dataclass(frozen=True)
class BatchState:
    """The choices for batch prediction.

    Attributes:
        source: The selected source, or None for the first available one.
        file: The uploaded file of cases.
        initial_rows: The rows that the editor was mounted with. Its edits are relative to them.
        typed_rows: The editor's rows after the edits, including the hidden columns of removed inputs.
        predicted_cases: The cases last predicted. The report uses them until a single case is edited.
    """

    source: CaseSource | None = None
    file: Upload | None = None
    initial_rows: TypedRows | None = None
    typed_rows: TypedRows | None = None
    predicted_cases: BatchCases | None = None


@dataclass(frozen=True)
class InverseState:
    """The choices for inverse prediction.

    Attributes:
        input_name: The input to solve for, or None for the most important one.
        target_text: The target value as typed, or None for the default.
        replicates: The number of readings of which each target value is the mean.
        pasted_text: A batch of target values, one on each line.
        file: A batch of target values in a file, which takes precedence over `pasted_text`.
    """

    input_name: str | None = None
    target_text: str | None = None
    replicates: int = 1
    pasted_text: str = ""
    file: Upload | None = None


@dataclass(frozen=True)
class ViewState:
    """Choices that change what is displayed, and are not part of the experiment.

    Attributes:
        data_source: The selected source, or None for the source of the current data.
        typed_texts: For each numeric input of the new case, the parsed value and the text as typed.
        minmax_values: The values typed in the min-max demonstration, by column index and default value.
        target_uploader_index: Part of the target uploader's key. Incrementing it empties that uploader.
        has_trained: Whether a page has shown a descent on the current table.
        inverse: The choices for inverse prediction.
        choices: The pages' own display choices, by key.
        table_choices: Like `choices`, but cleared by a change of table.
    """

    data_source: DataSource | None = None
    typed_texts: frozendict[str, tuple[float | str, str]] = field(default_factory=frozendict)
    minmax_values: frozendict[tuple[int, float], float] = field(default_factory=frozendict)
    target_uploader_index: int = 0
    has_trained: bool = False
    inverse: InverseState = field(default_factory=InverseState)
    choices: frozendict[str, PlainValue] = field(default_factory=frozendict)
    table_choices: frozendict[str, PlainValue] = field(default_factory=frozendict)

    def get_choice[T: PlainValue](self, key: str, default: T) -> T:
        """Return the choice stored under `key` if it has the type of `default`, or else `default`."""
        value = self.table_choices.get(key, self.choices.get(key))
        return value if isinstance(value, type(default)) else default


@dataclass(frozen=True)
class FileReading:
    """Identifies the rows of an upload: the `digest` of its content, its `sheet` and its `options`."""

    digest: str
    sheet: str | None
    options: ReadOptions


@dataclass(frozen=True)
class HistoryEntry:
    """An earlier experiment, the schema of its table, and for an upload how it was read."""

    schema: TableSchema
    experiment: Experiment
    reading: FileReading | None = None


@dataclass(frozen=True)
class SessionState:
    """Everything that the user has supplied or chosen. Computed results are in `ResultCache`.

    Attributes:
        experiment: The choices that a link or a project restores.
        upload: The user's file. With `saved_model`, it has the file's name and options but no content.
        pending_upload: The file that is being opened or failed to open, kept for a retry.
        saved_model: The model of a project that was saved without its data.
        batch: The choices for batch prediction.
        view: The display choices.
        history: The experiments on earlier tables and targets, latest first.
        suspended_state: The state with the user's own table, while an example or a lesson is open.
        last_synthetic_config: The configuration of the last synthetic table.
        is_target_inferred: Whether the target was chosen by default.
        is_project: Whether the table or the model came from a project file.
        is_refit_unconfirmed: Whether `pending_upload` has other rows for the project's model, so that the
            user must choose between predicting them and fitting again.
        generation: Counts changes of table. Widget keys include it, so that a control rendered for one
            table never acts on the next.
        notice: The current action's description of its change. The store removes and displays it.
    """

    experiment: Experiment = field(default_factory=Experiment)
    upload: Upload | None = None
    pending_upload: Upload | None = None
    saved_model: SavedModel | None = None
    batch: BatchState = field(default_factory=BatchState)
    view: ViewState = field(default_factory=ViewState)
    history: tuple[HistoryEntry, ...] = ()
    suspended_state: SessionState | None = None
    last_synthetic_config: SyntheticDataConfig = field(default_factory=SyntheticDataConfig)
    is_target_inferred: bool = False
    is_project: bool = False
    is_refit_unconfirmed: bool = False
    generation: int = 0
    notice: Text | None = None

    @property
    def has_rows(self) -> bool:
        """Whether the training table is available."""
        return self.saved_model is None and not (self.upload and self.upload.absent_digest)

    @property
    def data_key(self) -> DataKey:
        """The key under which the current data and its results are cached."""
        return self.saved_model or self.upload or self.experiment.data or DEFAULT_EXAMPLE

    def list_file_contents(self) -> list[bytes]:
        """Return the content of every file that this state references, possibly with duplicates."""
        uploads = filter(None, (self.upload, self.pending_upload, self.batch.file, self.view.inverse.file))
        contents = [content for upload in uploads for content in (upload.content, upload.target_content)]
        contents += [self.saved_model.content] if self.saved_model else []
        contents += self.suspended_state.list_file_contents() if self.suspended_state else []
        return [content for content in contents if isinstance(content, bytes)]
