"""The mapping of messages. A saved template is untrusted, so its placeholders are validated."""

import math
import re
import string
from collections import Counter
from numbers import Integral

from linreg.core.messages import (
    ContextMessage,
    Message,
    Paragraph,
    PluralMessage,
    Text,
    TextList,
    render_english,
)
from linreg.storage.errors import InconsistentModelError
from linreg.storage.formats.format_2.text import ListSchema, MessageSchema, ParagraphSchema, TextSchema

_NUMBER_FORMAT = re.compile(r",?(\.\d{1,2}[fg%])?")
# Nested messages that each repeat a placeholder would render to a length that is exponential in their depth.
_MAX_REPETITIONS = 16
_MAX_LIST_ITEMS = 1000
# Babel would try to extract a template from a call by the class's own name.
_MESSAGE_CLASS, _PLURAL_CLASS, _CONTEXT_CLASS = Message, PluralMessage, ContextMessage


def serialize_text(text: object) -> TextSchema:
    """Convert `text` without rendering any message in it. Any other value becomes its `str`."""
    match text:
        case Message():
            return MessageSchema(
                msgid=text.msgid,
                plural=(text.msgid_plural, text.count) if isinstance(text, PluralMessage) else None,
                context=text.context if isinstance(text, ContextMessage) else None,
                params={name: _serialize_parameter(value) for name, value in text.params.items()},
            )
        case TextList():
            return ListSchema(items=tuple(map(serialize_text, text.items)), style=text.style)
        case Paragraph():
            return ParagraphSchema(
                sentences=tuple(map(serialize_text, text.sentences)), separator=text.separator
            )
        case _:
            return render_english(text).encode(errors="replace").decode()  # a file name may have surrogates


def deserialize_text(schema: TextSchema, repetitions: int = 1) -> Text:
    """Build the text of `schema`, which its enclosing messages render up to `repetitions` times.

    Raises:
        InconsistentModelError: If a template cannot be rendered, or would be rendered at great length.
    """
    match schema:
        case MessageSchema():
            return _deserialize_message(schema, repetitions)
        case ListSchema(items=items) if len(items) <= _MAX_LIST_ITEMS:
            return TextList(tuple(deserialize_text(item, repetitions) for item in items), schema.style)
        case ParagraphSchema(sentences=items) if len(items) <= _MAX_LIST_ITEMS:
            return Paragraph(tuple(deserialize_text(item, repetitions) for item in items), schema.separator)
        case str():
            return schema
        case _:
            raise _build_text_error()


def _serialize_parameter(value: object) -> int | float | TextSchema:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    return float(value) if isinstance(value, float) and math.isfinite(value) else serialize_text(value)


def _deserialize_message(schema: MessageSchema, repetitions: int) -> Message:
    values = schema.params | ({"count": schema.plural[1]} if schema.plural else {})
    templates = [schema.msgid, *(schema.plural[:1] if schema.plural else ())]
    repetitions *= max(_count_repetitions(template, values) for template in templates)
    if repetitions > _MAX_REPETITIONS:
        raise _build_text_error()
    params: dict[str, object] = {
        name: value if isinstance(value, int | float) else deserialize_text(value, repetitions)
        for name, value in values.items()
    }
    if schema.plural:
        del params["count"]
        return _PLURAL_CLASS(schema.msgid, schema.plural[0], count=schema.plural[1], **params)
    if schema.context is not None:
        return _CONTEXT_CLASS(schema.context, schema.msgid, **params)
    return _MESSAGE_CLASS(schema.msgid, **params)


def _count_repetitions(template: str, values: dict[str, int | float | TextSchema]) -> int:
    """Validate each placeholder of `template` against `values`, and return the most uses of any one."""
    names = []
    for _, name, format_spec, conversion in string.Formatter().parse(template):
        if name is None:
            continue
        if not name.isidentifier() or name not in values or conversion:
            raise _build_text_error()
        if format_spec:
            if not (isinstance(values[name], int | float) and _NUMBER_FORMAT.fullmatch(format_spec)):
                raise _build_text_error()
            format(values[name], format_spec)  # raises OverflowError for an integer past the range of a float
        names.append(name)
    return max(Counter(names).values(), default=1)


def _build_text_error() -> InconsistentModelError:
    return InconsistentModelError(Message("the text of a caution cannot be used"))
