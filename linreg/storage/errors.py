"""Conversion of schema and version failures into errors for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from linreg.core.errors import LinregError
from linreg.core.formatting import format_labeled
from linreg.core.languages import ENGLISH, get_language
from linreg.core.messages import Message, Text
from linreg.storage.formats import format_2
from linreg.storage.formats.base import Schema

MAX_LOCATION_LENGTH = 100
MAX_REASON_LENGTH = 200


class InconsistentModelError(ValueError):
    """The fields of a saved model contradict one another. `reason` names the check that failed."""

    def __init__(self, reason: Text) -> None:
        super().__init__(reason)
        self.reason = reason


def build_corruption_error(source_name: Text, reason: Text) -> LinregError:
    """Build the error for a corrupt file or link.

    Args:
        source_name: The subject of the message: a file name, "This file" or "This link".
        reason: The check that failed.

    Returns:
        The error, for the caller to raise.
    """
    return LinregError(
        Message(
            "{source} is damaged ({reason}). Use another copy, or make it again.",
            source=source_name,
            reason=reason,
        )
    )


def validate_version(version: int, source_name: Text) -> None:
    """Reject a format version that is newer than the current one.

    Args:
        version: The format version of the file or link.
        source_name: The subject of the error message.

    Raises:
        LinregError: If `version` is greater than the current version.
    """
    if version > format_2.VERSION:
        raise LinregError(
            Message(
                "{source} was made by a newer linreg, in format {version}; this one reads format {current}. "
                "Update linreg to open it.",
                source=source_name,
                version=version,
                current=format_2.VERSION,
            )
        )


def parse_json[S: Schema](schema_class: type[S], content: bytes, source_name: Text) -> S:
    """Parse JSON and validate it without type coercion.

    Args:
        schema_class: The schema that `content` must match.
        content: UTF-8 JSON.
        source_name: The subject of the error message.

    Returns:
        An instance of `schema_class`.

    Raises:
        LinregError: If `content` is not JSON or does not match the schema.
    """
    try:
        return schema_class.model_validate_json(content, strict=True)
    except ValidationError as error:
        raise build_corruption_error(source_name, _format_first_error(error)) from None


@contextmanager
def convert_deserialization_errors(source_name: Text) -> Iterator[None]:
    """Report inconsistent or numerically unusable values inside the block as corruption of `source_name`."""
    try:
        yield
    except InconsistentModelError as error:
        raise build_corruption_error(source_name, error.reason) from None
    except (ValueError, ArithmeticError) as error:
        raise build_corruption_error(source_name, _describe_library_error("", str(error))) from None


@contextmanager
def convert_serialization_errors() -> Iterator[None]:
    """Convert a schema violation inside the block into an error for the user.

    Raises:
        LinregError: If the block builds a schema object from a value that the format cannot hold.
    """
    try:
        yield
    except ValidationError as error:
        raise LinregError(
            Message("This cannot be saved: {reason}.", reason=_format_first_error(error))
        ) from None


def _format_first_error(error: ValidationError) -> Text:
    details = error.errors(include_url=False, include_input=False)[0]
    location = ".".join(map(str, details["loc"]))[:MAX_LOCATION_LENGTH]
    return _describe_library_error(location, details["msg"].removeprefix("Value error, "))


def _describe_library_error(location: str, english_reason: str) -> Text:
    """A library's reason is in English, so other languages get a general one."""
    reason = english_reason[:MAX_REASON_LENGTH] if get_language() is ENGLISH else Message("invalid content")
    return format_labeled(location, reason) if location else reason
