"""The top-level objects of a model file and a project file."""

from typing import Literal

from linreg.storage.formats.base import Schema
from linreg.storage.formats.format_2.experiment import ExperimentSchema
from linreg.storage.formats.format_2.model import ModelSchema
from linreg.storage.formats.format_2.reading import ReadOptionsSchema


class ModelDocument(Schema):
    format: Literal["linreg model"]
    version: Literal[2]
    model: ModelSchema


class ProjectDocument(Schema):
    format: Literal["linreg project"]
    version: Literal[2]
    experiment: ExperimentSchema
    model: ModelSchema | None
    file_name: str | None
    options: ReadOptionsSchema
    target_name: str | None
    content: str | None  # the file's bytes: zlib, then URL-safe Base64
    target_content: str | None
