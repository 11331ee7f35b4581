"""The usual encodings of text files, and how each reads a file, so that the user can choose one."""

import codecs
from contextlib import suppress

from linreg.core.messages import Message
from linreg.io.cell_source import InputFile

USUAL_ENCODINGS = frozendict(
    {
        "utf-8": Message("Unicode"),
        "cp932": Message("Japanese"),
        "cp949": Message("Korean"),
        "gb18030": Message("Chinese"),
        "cp950": Message("Traditional Chinese"),
        "cp1252": Message("Western European"),
        "cp1250": Message("Central European"),
        "cp1251": Message("Cyrillic"),
    }
)
_SAMPLE_BYTES = 1 << 20
_PREVIEW_LENGTH = 30


def preview_encodings(file: InputFile) -> frozendict[str, str]:
    """Return the start of the first non-ASCII line of `file` in each usual encoding that can decode it."""
    sample, previews = read_non_ascii_sample(file), {}
    for encoding in USUAL_ENCODINGS if sample else ():
        with suppress(UnicodeError):
            previews[encoding] = sample.decode(encoding).splitlines()[0][:_PREVIEW_LENGTH]
    return frozendict(previews)


def read_non_ascii_sample(file: InputFile) -> bytes:
    """Return the non-ASCII lines of `file`. ASCII lines weaken detection, and slow it down."""
    prefix = file.read(4096)
    if prefix.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or prefix.count(0) > 2:
        return file.read(_SAMPLE_BYTES)  # UTF-16 cannot be split at single bytes
    sample = b""
    with file.open() as stream:
        while (
            not file.byte_statistics.is_ascii
            and len(sample) < _SAMPLE_BYTES
            and (chunk := stream.read(1 << 18))
        ):
            chunk += stream.readline(_SAMPLE_BYTES)
            if not chunk.isascii():
                sample += b"".join(line for line in chunk.splitlines(keepends=True) if not line.isascii())
    return sample
