"""Memory use, escaping and limits of the streaming Excel writer."""

import errno
import io
import tempfile
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
lazy import dask.dataframe as dd

import linreg as lr
from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.export.tables import writers
from tests.messages import raises_message


@pytest.fixture
def output_directory(tmp_path, monkeypatch):
    """Also the directory for temporary files."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def read_rows(content):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_a_download_holds_no_object_per_cell_and_uses_no_temporary_file(monkeypatch):
    writers.serialize_xlsx(pd.DataFrame({"x": [1]}))  # resolves the lazy imports
    monkeypatch.setattr(tempfile, "mkstemp", pytest.fail)
    frame = pd.DataFrame(np.arange(300_000).reshape(-1, 5) % 10, columns=list("abcde"))
    tracemalloc.start()
    try:
        content = writers.serialize_xlsx(frame)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 30 * frame.size
    assert read_rows(content) == [list(frame), *frame.to_numpy().tolist()]


def test_text_that_xml_cannot_hold_is_escaped():
    texts = ["a\x02b", "_x0041_", "a\r\nb", " <&> ", "\x1a"]
    content = writers.serialize_xlsx(pd.DataFrame({"\x01": texts}))
    assert read_rows(content) == [[text] for text in ["\x01", *texts]]


@pytest.mark.parametrize("capacity", [0, 200, 20_000])
def test_full_disk_raises_linreg_error_and_leaves_no_file(
    capacity, line_model, output_directory, monkeypatch
):
    class FullFile(io.FileIO):
        def write(self, data):
            if self.tell() + len(data) > capacity:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    with monkeypatch.context() as patch, pytest.raises(LinregError, match="No space left"):
        writers.serialize_xlsx(pd.DataFrame({"x": [1]}))  # resolves the lazy imports
        patch.setattr("pathlib.Path.open", lambda path, mode: FullFile(path, mode))
        lr.write_predictions(line_model, pd.DataFrame({"x": range(2000)}), output_directory / "out.xlsx")
    assert list(output_directory.iterdir()) == []


def test_limit_exceeded_in_a_later_chunk_leaves_no_file(line_model, output_directory, monkeypatch):
    monkeypatch.setattr(limits, "EXCEL_ROWS", limits.Limit(Message("Rows in an Excel file"), 5, 5))
    data = dd.from_pandas(pd.DataFrame({"x": range(8)}), npartitions=2)
    with raises_message("past the limit", limit="Rows in an Excel file"):
        lr.write_predictions(line_model, data, output_directory / "out.xlsx")
    assert list(output_directory.iterdir()) == []


def test_cell_that_excel_would_truncate_is_rejected(line_model, output_directory):
    with raises_message("an Excel cell holds at most", length=40_000, maximum=32_767):
        lr.write_predictions(line_model, {"x": 1, "text": "a" * 40_000}, output_directory / "out.xlsx")
    assert list(output_directory.iterdir()) == []
