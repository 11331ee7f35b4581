"""Encoding detection, and transcoding to UTF-8 in chunks of whole lines."""

import codecs
from collections.abc import Iterator

lazy import chardet

from linreg.core import limits
from linreg.io.cell_source import InputFile
from linreg.io.formats.csv.encoding_previews import read_non_ascii_sample
from linreg.io.formats.csv.errors import CONVERSION_ADVICE, build_unknown_format_error

_CANDIDATE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030")


class UndecodableError(Exception):
    """Raised by `iterate_utf8_chunks` after it has yielded every line before the invalid one."""


def detect_encoding(file: InputFile) -> str:
    """Return the name of the likeliest encoding of `file`, or raise LinregError if it is binary."""
    sample = read_non_ascii_sample(file)
    if not sample:
        return "utf-8"
    result = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=_CANDIDATE_ENCODINGS, compat_names=False
    )
    if not result["encoding"]:
        raise build_unknown_format_error(file)
    return result["encoding"]


def is_decodable(file: InputFile, encoding: str | None) -> bool:
    """Return whether a sample of the text `file` is valid in `encoding`, by default the detected one."""
    try:
        codecs.getincrementaldecoder(encoding or detect_encoding(file))().decode(read_non_ascii_sample(file))
    except UnicodeError:
        return False
    return True


def is_utf8(encoding: str) -> bool:
    """Return whether `encoding` names UTF-8, with or without a byte order mark."""
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def iterate_utf8_chunks(file: InputFile, encoding: str, chunk_bytes: int) -> Iterator[tuple[bytes, float]]:
    """Yield whole lines of `file` as UTF-8, with the fraction of the file that has been read.

    The file is decoded from `encoding`, `chunk_bytes` at a time.
    """
    decoder = codecs.getincrementaldecoder(encoding)()
    partial_line, is_first = b"", True
    with file.open() as stream:
        while True:
            raw = stream.read(chunk_bytes)
            progress = stream.tell() / max(file.size, 1)
            state = decoder.getstate()
            try:
                is_ascii = is_utf8(encoding) and not state[0] and not is_first and raw.isascii()
                data = raw if is_ascii else decoder.decode(raw, final=not raw).encode()
            except UnicodeError as error:
                decoder.setstate(state)
                valid = partial_line + _decode_valid_prefix(decoder, raw, error)
                yield valid[: max(valid.rfind(b"\n"), valid.rfind(b"\r")) + 1], progress
                raise UndecodableError from error
            if is_first:
                data, is_first = data.removeprefix(codecs.BOM_UTF8), False
            if not raw:
                # Old programs end a file with Ctrl-Z, and some pad it with zeros.
                if last_line := (partial_line + data).rstrip(b"\x1a\0"):
                    yield last_line + b"\n", 1.0
                return
            end = (data.rfind(b"\n") + 1) or (data.rfind(b"\r", 0, -1) + 1)
            if end:
                yield b"".join([partial_line, memoryview(data)[:end]]), progress
            partial_line = data[end:] if end else partial_line + data
            limits.LINE_BYTES.enforce(len(partial_line), CONVERSION_ADVICE)


def _decode_valid_prefix(decoder: codecs.IncrementalDecoder, raw: bytes, error: UnicodeError) -> bytes:
    if not isinstance(error, UnicodeDecodeError):
        return b""
    try:
        return decoder.decode(raw[: max(len(raw) - len(error.object) + error.start, 0)]).encode()
    except UnicodeError:
        return b""
