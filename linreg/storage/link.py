"""An experiment on an example, mock data or drawn points, as the value of one query parameter."""

import re

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.experiment.experiment import Experiment
from linreg.experiment.lessons import restore_lesson
from linreg.storage.compression import compress_to_text, decompress_text
from linreg.storage.errors import (
    build_corruption_error,
    convert_deserialization_errors,
    convert_serialization_errors,
    parse_json,
    validate_version,
)
from linreg.storage.formats import format_1, format_2
from linreg.storage.formats.format_2.experiment import ExperimentSchema
from linreg.storage.formats.migrations.experiment import migrate_experiment
from linreg.storage.mappings.experiment import deserialize_experiment, serialize_experiment

_SOURCE_NAME = Message("This link")
_UPLOAD_MESSAGE = Message(
    "A link cannot carry your own table, only an example, mock data or drawn points. Save a project file "
    "instead."
)


def encode_link(experiment: Experiment) -> str:
    """Encode an experiment in the current format.

    Args:
        experiment: An experiment on an example, mock data or drawn points.

    Returns:
        URL-safe text: the format version, a full stop, and the compressed JSON without its defaults.

    Raises:
        LinregError: If the experiment uses an upload, exceeds a size limit or has an invalid value.
    """
    if experiment.data is None:
        raise LinregError(_UPLOAD_MESSAGE)
    with convert_serialization_errors():
        content = serialize_experiment(experiment).model_dump_json(exclude_defaults=True).encode()
    text = f"{format_2.VERSION}.{compress_to_text(content, level=9)}"
    for limit, size in [(limits.LINK_BYTES, len(content)), (limits.LINK_CHARACTERS, len(text))]:
        limit.enforce(size, Message("Save a project file instead."))
    return text


def decode_link(text: str) -> Experiment:
    """Decode a link of any supported format version.

    Args:
        text: The value of the query parameter.

    Returns:
        The validated experiment.

    Raises:
        LinregError: If `text` is corrupt, exceeds a limit, has a newer format or refers to an upload.
    """
    limits.LINK_CHARACTERS.enforce(len(text))
    match = re.fullmatch(r"(?P<version>[1-9]\d{0,3})\.(?P<payload>[\w-]+)", text.strip(), re.ASCII)
    if not match:
        raise build_corruption_error(_SOURCE_NAME, Message("it is not in the form that linreg writes"))
    version = int(match["version"])
    validate_version(version, _SOURCE_NAME)
    content = decompress_text(match["payload"], limits.LINK_BYTES, _SOURCE_NAME)
    if version == format_1.VERSION:
        schema = migrate_experiment(parse_json(format_1.ExperimentSchema, content, _SOURCE_NAME))
    else:
        schema = parse_json(ExperimentSchema, content, _SOURCE_NAME)
    with convert_deserialization_errors(_SOURCE_NAME):
        experiment = deserialize_experiment(schema)
    if experiment.data is None:
        raise LinregError(_UPLOAD_MESSAGE)
    return restore_lesson(experiment) if version == format_1.VERSION else experiment
