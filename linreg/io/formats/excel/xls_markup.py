"""The percent cells and hidden rows of an .xls sheet, from its BIFF8 records ([MS-XLS] and [MS-CFB])."""

import re
import struct
from collections.abc import Iterator

from linreg.io.formats.excel.markup import BUILTIN_PERCENT_FORMATS, SheetMarkup, is_percent_format

_END, _SHEET, _FORMAT, _STYLE, _ROW, _NUMBER_RUN = 0x0A, 0x85, 0x41E, 0xE0, 0x208, 0xBD
_NUMBER_RECORDS = (0x203, 0x27E, 0x06)  # Number, RK and Formula
_BIFF8_START = b"\x09\x08\x10\x00\x00\x06"
_HIDDEN_ROW_FLAG, _NAMED_STYLE_FLAG = 0x20, 0x04
_HIDDEN_ROW = re.compile(rb"\x08\x02\x10\x00.{12}[\x20-\x3f\x60-\x7f\xa0-\xbf\xe0-\xff]", re.DOTALL)
_MIN_REGULAR_STREAM_BYTES, _MINI_SECTOR_BYTES, _ENTRY_BYTES = 4096, 64, 128


def read_xls_markup(data: bytes, sheet: str) -> SheetMarkup:
    """Return the markup of `sheet` in the compound file `data`. It is empty for formats before Excel 97."""
    stream, markup = _read_workbook_stream(data), SheetMarkup()
    if not stream.startswith(_BIFF8_START):
        return markup
    sheet_offset, percent_styles = _read_globals(stream, sheet)
    if not (percent_styles or _HIDDEN_ROW.search(stream)):
        return markup
    for record_type, body in _iterate_records(stream, sheet_offset):
        if record_type == _ROW and body[12] & _HIDDEN_ROW_FLAG:
            markup.hidden_rows.append(int.from_bytes(body[:2], "little"))
        elif record_type == _NUMBER_RUN or record_type in _NUMBER_RECORDS:
            row, first_column = struct.unpack_from("<HH", body)
            cells = body[4:-2] if record_type == _NUMBER_RUN else body[4:10]
            for column, (style,) in enumerate(struct.iter_unpack("<H4x", cells), first_column):
                if style in percent_styles:
                    markup.percent_cells.setdefault(column, []).append(row)
    return markup


def _read_globals(stream: bytes, sheet: str) -> tuple[int, set[int]]:
    """Return the offset of `sheet` in `stream`, and the index of each cell style with a percent format."""
    offsets, styles, format_ids = {}, [], set(BUILTIN_PERCENT_FORMATS)
    for record_type, body in _iterate_records(stream, 0):
        if record_type == _SHEET:
            offsets[_decode_string(body[7:])] = int.from_bytes(body[:4], "little")
        elif record_type == _FORMAT and is_percent_format(_decode_string(body[4:])):
            format_ids.add(int.from_bytes(body[:2], "little"))
        elif record_type == _STYLE:
            styles.append(struct.unpack_from("<2xHH", body))
    return offsets[sheet], {
        index
        for index, (format_id, flags) in enumerate(styles)
        if format_id in format_ids and not flags & _NAMED_STYLE_FLAG
    }


def _decode_string(flagged_text: bytes) -> str:
    return flagged_text[1:].decode("utf-16-le" if flagged_text[0] & 1 else "latin-1", "replace")


def _iterate_records(stream: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    while (header := struct.unpack_from("<HH", stream, offset))[0] != _END:
        start, offset = offset + 4, offset + 4 + header[1]
        yield header[0], stream[start:offset]


def _read_workbook_stream(data: bytes) -> bytes:
    sector_shift, directory_start, mini_table_start, next_index_sector = struct.unpack_from(
        "<30xH16xI8xI4xI", data
    )
    sector_size = 1 << sector_shift
    sectors = _split_bytes(data, sector_size)[1:]
    # The header lists the first sectors of the allocation table, and a chain of sectors lists the others.
    table_indices, visited = _unpack_indices(data[76:512]), set[int]()
    while next_index_sector < len(sectors) and next_index_sector not in visited:
        visited.add(next_index_sector)
        *indices, next_index_sector = _unpack_indices(sectors[next_index_sector])
        table_indices += indices
    table = _unpack_indices(
        b"".join(sectors[index] for index in dict.fromkeys(table_indices) if index < len(sectors))
    )
    entries = _split_bytes(_join_chain(sectors, table, directory_start), _ENTRY_BYTES)
    for entry in entries:
        if entry[:18].decode("utf-16-le", "replace").casefold() == "workbook\0":
            start, size = struct.unpack_from("<116xII", entry)
            if size < _MIN_REGULAR_STREAM_BYTES:
                mini_stream = _join_chain(sectors, table, *struct.unpack_from("<116xI", entries[0]))
                table = _unpack_indices(_join_chain(sectors, table, mini_table_start))
                sectors = _split_bytes(mini_stream, _MINI_SECTOR_BYTES)
            return _join_chain(sectors, table, start)
    return b""


def _join_chain(sectors: list[bytes], table: list[int], index: int) -> bytes:
    chain: dict[int, bytes] = {}
    while index < len(sectors) and index not in chain:
        chain[index], index = sectors[index], table[index]
    return b"".join(chain.values())


def _split_bytes(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def _unpack_indices(data: bytes) -> list[int]:
    return list(struct.unpack_from(f"<{len(data) // 4}I", data))
