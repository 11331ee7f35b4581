"""Small files that would need a lot of memory are rejected before it is allocated."""

import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from linreg.core import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory limit needs Linux")

READ_SCRIPT = """
import json, resource, sys
from linreg import LinregError, read
from linreg.core import limits
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
results = {}
for path in sys.argv[1:]:
    try:
        with limits.use_shared_mode():
            results[path] = read(path).receipt
    except LinregError as error:
        results[path] = str(error)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([results, int(peak.split()[1]) // 1024]))
"""


def build_workbook(cells):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for row, column, value in cells:
            sheet.write(row, column, value)
    return stream.getvalue()


def build_zip_bomb():
    stream = io.BytesIO(build_workbook([(0, 0, 1)]))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(101 << 20))
    return stream.getvalue()


def build_ods_with_repeated_rows():
    original, stream = io.BytesIO(), io.BytesIO()
    pd.DataFrame({"x": [1]}).to_excel(original, engine="odf", index=False)
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(stream, "w") as archive:
        for name in source.namelist():
            data = source.read(name).replace(
                b"<table:table-row", b'<table:table-row table:number-rows-repeated="500000"'
            )
            archive.writestr(
                name,
                data.replace(b"<table:table-cell", b'<table:table-cell table:number-columns-repeated="90"'),
            )
    return stream.getvalue()


def build_parquet(array, **options):
    stream = io.BytesIO()
    pq.write_table(pa.table({"x": array}), stream, store_schema=False, compression="zstd", **options)
    return stream.getvalue()


def build_stata_with_many_rows():
    stream = io.BytesIO()
    pd.DataFrame({"x": [1.0]}).to_stata(stream, byteorder="<")
    return stream.getvalue()[:6] + (2_000_000_000).to_bytes(4, "little") + stream.getvalue()[10:]


OVERSIZED_FILES = {
    "large.csv": (lambda: b"1,2\n" * (7 << 20), limits.FILE_BYTES),
    "wide.csv": (lambda: b"1," * 6000, limits.FILE_COLUMNS),
    "one_line.csv": (lambda: b"a" * (20 << 20), limits.LINE_BYTES),
    "many_cells.csv": (lambda: b"1,2\n" * 3_100_000, limits.TABLE_CELLS),
    "padded.csv": (lambda: (b"1," * 3999 + b"1\n") * 100 + b"1\n" * 1_000_000, limits.TABLE_CELLS),
    "zip.xlsx": (build_zip_bomb, limits.UNPACKED_BYTES),
    "far.xlsx": (lambda: build_workbook([(0, 0, 1), (1_048_575, 16_383, 1)]), limits.SHEET_CELLS),
    "lone.xlsx": (lambda: build_workbook([(1_048_575, 16_383, 1)]), limits.SHEET_CELLS),
    "one_text.xlsx": (
        lambda: build_workbook((row, 0, "a" * 32_000) for row in range(20_000)),
        limits.WORKBOOK_MEMORY,
    ),
    "repeated.ods": (build_ods_with_repeated_rows, limits.SHEET_CELLS),
    "rows.parquet": (lambda: build_parquet(pa.nulls(7_000_000, pa.int8())), limits.TABLE_CELLS),
    "coded.parquet": (
        lambda: build_parquet(pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["a" * 500_000])),
        limits.UNPACKED_BYTES,
    ),
    "rows.dta": (build_stata_with_many_rows, limits.TABLE_CELLS),
}


def test_each_file_is_rejected_by_its_limit_with_low_peak_memory(save):
    expected = {
        str(save(build_file(), name)): str(limit.description)
        for name, (build_file, limit) in OVERSIZED_FILES.items()
    }
    process = subprocess.run(
        [sys.executable, "-c", READ_SCRIPT, *expected], capture_output=True, text=True, timeout=120
    )
    assert process.returncode == 0, process.stderr
    messages, peak_megabytes = json.loads(process.stdout)
    assert {path: message for path, message in messages.items() if expected[path] not in message} == {}
    assert peak_megabytes < 450
