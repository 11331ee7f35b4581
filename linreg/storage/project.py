"""Project files: the experiment, the model and, optionally, the uploaded data."""

from dataclasses import dataclass, field

from linreg.core import limits
from linreg.core.messages import Message
from linreg.core.table_names import restore_table_name
from linreg.experiment.experiment import Experiment
from linreg.model.model import Model
from linreg.parsing.options import ReadOptions
from linreg.storage.compression import compress_to_text, decompress_text
from linreg.storage.document import parse_document, restore_model
from linreg.storage.errors import convert_deserialization_errors, convert_serialization_errors
from linreg.storage.formats import format_2
from linreg.storage.formats.format_2.documents import ModelDocument, ProjectDocument
from linreg.storage.mappings.experiment import deserialize_experiment, serialize_experiment
from linreg.storage.mappings.model import serialize_model
from linreg.storage.mappings.read_options import deserialize_read_options, serialize_read_options

_SOURCE_NAME = Message("This file")


@dataclass(frozen=True)
class Project:
    """The content of a project file.

    Attributes:
        experiment: Every setting of the app.
        model: The fitted model, or None if the settings give none.
        file_name: The name of the uploaded file.
        options: The reading overrides for the uploaded file.
        content: The bytes of the uploaded file, or None unless the user included the data.
        target_name: The name of a separate file that holds the target column.
        target_content: The bytes of that file, or None unless the user included the data.
    """

    experiment: Experiment
    model: Model | None
    file_name: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    content: bytes | None = field(default=None, repr=False)
    target_name: str | None = None
    target_content: bytes | None = field(default=None, repr=False)


def encode_project(project: Project) -> bytes:
    """Encode a project file in the current format.

    Args:
        project: The project to save.

    Returns:
        UTF-8 JSON.

    Raises:
        LinregError: If the project has a value that the format cannot hold.
    """
    with convert_serialization_errors():
        document = ProjectDocument(
            format="linreg project",
            version=format_2.VERSION,
            experiment=serialize_experiment(project.experiment),
            model=None if project.model is None else serialize_model(project.model),
            file_name=project.file_name,
            options=serialize_read_options(project.options),
            target_name=project.target_name,
            content=_compress_file(project.content),
            target_content=_compress_file(project.target_content),
        )
    return document.model_dump_json(indent=1).encode()


def decode_project(content: bytes) -> Project:
    """Decode a project file of any supported format version.

    Args:
        content: The bytes of a project file, or of a model file, which gives a project with no data.

    Returns:
        The project.

    Raises:
        LinregError: If `content` is not a linreg file, is corrupt, exceeds a limit or has a newer format.
    """
    document = parse_document(content, _SOURCE_NAME)
    if isinstance(document, ModelDocument):
        model = restore_model(document.model, _SOURCE_NAME)
        return Project(experiment=Experiment(data=None, spec=model.spec), model=model)
    with convert_deserialization_errors(_SOURCE_NAME):
        experiment = deserialize_experiment(document.experiment)
    return Project(
        experiment=experiment,
        model=None if document.model is None else restore_model(document.model, _SOURCE_NAME),
        file_name=document.file_name and restore_table_name(document.file_name),
        options=deserialize_read_options(document.options),
        content=_decompress_file(document.content),
        target_name=document.target_name,
        target_content=_decompress_file(document.target_content),
    )


def _compress_file(content: bytes | None) -> str | None:
    return None if content is None else compress_to_text(content, level=1)


def _decompress_file(text: str | None) -> bytes | None:
    return None if text is None else decompress_text(text, limits.FILE_BYTES, _SOURCE_NAME)
