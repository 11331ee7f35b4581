"""Bytes as compressed, URL-safe text: zlib, then Base64 without padding."""

import base64
import zlib

from linreg.core.limits import Limit
from linreg.core.messages import Message, Text
from linreg.storage.errors import build_corruption_error


def compress_to_text(content: bytes, level: int) -> str:
    """Compress bytes and encode them as URL-safe text.

    Args:
        content: The bytes to compress.
        level: The zlib compression level, from 1 (fastest) to 9 (smallest).

    Returns:
        Text that `decompress_text` decodes.
    """
    return base64.urlsafe_b64encode(zlib.compress(content, level)).decode().rstrip("=")


def decompress_text(text: str, size_limit: Limit, source_name: Text) -> bytes:
    """Decode untrusted text, decompressing at most one byte more than `size_limit`.

    Args:
        text: The output of `compress_to_text`.
        size_limit: The limit on the decompressed size, in bytes.
        source_name: The subject of the error message.

    Returns:
        The original bytes.

    Raises:
        LinregError: If `text` is corrupt or truncated, or its content exceeds `size_limit`.
    """
    decompressor = zlib.decompressobj()
    try:
        content = decompressor.decompress(base64.urlsafe_b64decode(text + "=="), size_limit.value + 1)
    except ValueError, zlib.error:
        raise build_corruption_error(source_name, Message("some of it has changed")) from None
    size_limit.enforce(len(content))
    if not decompressor.eof:
        raise build_corruption_error(source_name, Message("its end is missing"))
    return content
