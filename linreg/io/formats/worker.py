"""A standalone script that parses a file from standard input, and pickles it to standard output.

calamine allocates a whole sheet before its size can be queried, and aborts the process if that fails.
A few bytes can declare terabytes, so it runs in this subprocess, under a memory limit. So does ReadStat,
whose C code can crash on a malformed file.

The first line of the input is a JSON request. The script runs with `-I -S`, and must not import linreg.
"""

import contextlib
import io
import json
import os
import pickle
import sys
lazy import resource  # absent on Windows
lazy from typing import Any  # only annotations use it, and importing it would slow each start

# These are importable only after `main` has set sys.path.
lazy import numpy as np
lazy import pyreadstat
lazy import python_calamine as calamine


def limit_memory(max_bytes: int) -> None:
    """Limit the address space of this process to `max_bytes`, where the system allows it."""
    if sys.platform != "win32":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put the upload on disk
        with contextlib.suppress(ValueError, OSError):  # a lower limit applies, or it is unsupported
            resource.setrlimit(resource.RLIMIT_AS, (max_bytes, max_bytes))


def read_workbook(
    data: bytes, requested_sheet: str | int | None, max_cells: int, max_columns: int, max_characters: int
) -> dict[str, Any]:
    """Return the sheets of a workbook, or else the name and size of the first that exceeds a limit.

    Args:
        data: The bytes of the file.
        requested_sheet: A sheet's name, or its number from 1. None reads every sheet.
        max_cells: The limit on the cells of one sheet.
        max_columns: The limit on the columns of one sheet.
        max_characters: The limit on the total length of the text in one sheet.
    """
    workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    entries = [entry for entry in workbook.sheets_metadata if entry.typ == calamine.SheetTypeEnum.WorkSheet]
    rows_by_sheet: dict[str, list[list[Any]]] = {}
    merged_ranges: dict[str, Any] = {}
    for number, entry in enumerate(entries, 1):
        if not _is_requested(requested_sheet, number, entry.name):
            continue
        try:
            sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=True)
            merged_ranges[entry.name] = sheet.merged_cell_ranges
        except calamine.MergedCellsNotSupported:  # OpenDocument
            sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=False)
        height, width = (sheet.end[0] + 1, sheet.end[1] + 1) if sheet.end else (0, 0)
        if height * width > max_cells or width > max_columns:
            return {"oversized_sheet": entry.name, "cell_count": height * width, "column_count": width}
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        character_count, error_type = 0, calamine.CellError
        for row in rows:
            for index, cell in enumerate(row):
                if type(cell) is str:
                    character_count += len(cell)
                elif type(cell) is error_type:
                    row[index] = cell.value
        if character_count > max_characters:
            return {"oversized_sheet": entry.name, "character_count": character_count}
        rows_by_sheet[entry.name] = rows
    return {
        "sheet_names": tuple(entry.name for entry in entries),
        "hidden_sheets": {
            entry.name for entry in entries if entry.visible != calamine.SheetVisibleEnum.Visible
        },
        "rows_by_sheet": rows_by_sheet,
        "merged_ranges": merged_ranges,
    }


def _is_requested(requested_sheet: str | int | None, number: int, name: str) -> bool:
    if requested_sheet in (None, number, str(number)):
        return True
    return str(requested_sheet).strip().casefold() == name.strip().casefold()


def read_spss(data: bytes, max_cells: int, max_columns: int) -> dict[str, Any]:
    """Return the size of the SPSS file `data`, and its contents if within `max_cells` and `max_columns`."""
    _, metadata = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True, output_format="dict")
    column_count, row_count = max(metadata.number_columns or 0, 1), metadata.number_rows or 0
    if column_count > max_columns or row_count * column_count > max_cells:
        return {"column_count": column_count, "row_count": row_count}
    # A header need not state the number of rows.
    row_limit = 0 if row_count else max_cells // column_count + 1
    columns, metadata = pyreadstat.read_sav(
        io.BytesIO(data), user_missing=True, row_limit=row_limit, output_format="dict"
    )
    return {
        "column_count": column_count,
        "row_count": max(map(len, columns.values()), default=0),
        "columns": {
            name: np.array(values, float) if set(map(type, values)) <= {float, type(None)} else values
            for name, values in columns.items()
        },
        "missing_ranges": metadata.missing_ranges,
        "value_labels": metadata.variable_value_labels,
    }


def main() -> None:
    """Answer the request on standard input."""
    request = json.loads(sys.stdin.buffer.readline())
    sys.path[:] = request.pop("module_path")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread would reserve address space
    limit_memory(request.pop("max_memory_bytes"))
    read_file = globals()[request.pop("function")]
    pickle.dump(read_file(sys.stdin.buffer.read(), **request), sys.stdout.buffer)


if __name__ == "__main__":
    main()
