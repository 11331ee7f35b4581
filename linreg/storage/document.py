"""The JSON document that holds a model or a project. docs/saved-files.md describes it."""

import codecs
import re
from typing import Literal

from pydantic import ConfigDict

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text
from linreg.model.model import Model
from linreg.storage.errors import (
    build_corruption_error,
    convert_deserialization_errors,
    convert_serialization_errors,
    parse_json,
    validate_version,
)
from linreg.storage.formats import format_1, format_2
from linreg.storage.formats.base import Count, Schema
from linreg.storage.formats.format_2.documents import ModelDocument, ProjectDocument
from linreg.storage.formats.format_2.model import ModelSchema, compute_checksum
from linreg.storage.formats.migrations.documents import migrate_document
from linreg.storage.mappings.model import deserialize_model, serialize_model

_DOCUMENT_START = re.compile(rb'\s*\{\s*"')
_FORMAT_FIELD = re.compile(rb'"format"\s*:\s*"linreg (?:model|project)"')


class DocumentHeader(Schema):
    """The keys that all format versions share, which distinguish a newer file from a corrupt one."""

    model_config = ConfigDict(extra="ignore")

    format: Literal["linreg model", "linreg project"]
    version: Count


def encode_model(model: Model) -> bytes:
    """Encode a model file in the current format.

    Args:
        model: A fitted model.

    Returns:
        UTF-8 JSON, which holds no training rows.

    Raises:
        LinregError: If the model has a value that the format cannot hold.
    """
    with convert_serialization_errors():
        document = ModelDocument(
            format="linreg model", version=format_2.VERSION, model=serialize_model(model)
        )
    return document.model_dump_json(indent=1).encode()


def is_saved_document(content: bytes) -> bool:
    """Return whether `content` claims to be a model file or a project file. It may still be corrupt."""
    return bool(
        _DOCUMENT_START.match(content.removeprefix(codecs.BOM_UTF8)) and _FORMAT_FIELD.search(content)
    )


def parse_document(content: bytes, source_name: Text) -> ModelDocument | ProjectDocument:
    """Validate a file against its own format version, verify its checksum, and migrate it.

    Args:
        content: The bytes of a model file or a project file.
        source_name: The subject of error messages.

    Returns:
        The document in the current format.

    Raises:
        LinregError: If `content` is not a linreg file, is corrupt, exceeds a limit or has a newer format.
    """
    limits.SAVED_BYTES.enforce(len(content))
    content = content.removeprefix(codecs.BOM_UTF8)
    if b'"linreg ' not in content:
        raise LinregError(
            Message(
                "{source} is not a saved linreg model or project. Choose a file that linreg saved.",
                source=source_name,
            )
        )
    enforce_value_limit(content)
    header = parse_json(DocumentHeader, content, source_name)
    validate_version(header.version, source_name)
    if header.version == format_1.VERSION:
        return migrate_document(_parse_format_1(content, header, source_name))
    return _parse_format_2(content, header, source_name)


def enforce_value_limit(content: bytes) -> None:
    """Raise LinregError if the JSON `content` has too many values, which take far more memory once parsed."""
    limits.SAVED_VALUES.enforce(sum(content.count(delimiter) for delimiter in (b",", b"[", b"{")))


def restore_model(schema: ModelSchema, source_name: Text) -> Model:
    """Build the model that a parsed document holds.

    Args:
        schema: The `model` of a document from `parse_document`.
        source_name: The subject of the error message.

    Returns:
        A model that can predict.

    Raises:
        LinregError: If the model's fields are inconsistent or numerically unusable, or exceed a limit.
    """
    with convert_deserialization_errors(source_name):
        return deserialize_model(schema)


def _parse_format_1(
    content: bytes, header: DocumentHeader, source_name: Text
) -> format_1.ModelDocument | format_1.ProjectDocument:
    document = (
        parse_json(format_1.ModelDocument, content, source_name)
        if header.format == "linreg model"
        else parse_json(format_1.ProjectDocument, content, source_name)
    )
    if document.model is not None:
        _verify_checksum(document.model.checksum, format_1.compute_checksum(document.model), source_name)
    return document


def _parse_format_2(
    content: bytes, header: DocumentHeader, source_name: Text
) -> ModelDocument | ProjectDocument:
    document = (
        parse_json(ModelDocument, content, source_name)
        if header.format == "linreg model"
        else parse_json(ProjectDocument, content, source_name)
    )
    if document.model is not None:
        _verify_checksum(document.model.checksum, compute_checksum(document.model), source_name)
    return document


def _verify_checksum(stored: int, computed: int, source_name: Text) -> None:
    if stored != computed:
        raise build_corruption_error(source_name, Message("its values have changed since it was saved"))
