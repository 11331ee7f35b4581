"""Text that is saved untranslated, so that each reader sees it in their own language."""

from typing import Annotated, Literal

from pydantic import Field

from linreg.storage.formats.base import Array, Count, Schema

type TextSchema = str | MessageSchema | ListSchema | ParagraphSchema


class MessageSchema(Schema):
    """The English is stored whole, so it is still readable after a release has reworded it."""

    msgid: str
    plural: tuple[str, Count] | None = None  # the English for any count but 1, and the count
    context: str | None = None
    params: Annotated[dict[str, int | float | TextSchema], Field(max_length=20)]


class ListSchema(Schema):
    items: Array[TextSchema]
    style: Literal["standard", "or", "comma"]


class ParagraphSchema(Schema):
    sentences: Array[TextSchema]
    separator: Annotated[str, Field(max_length=5)]
