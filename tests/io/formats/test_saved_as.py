"""Sheets of y = 5 + 2a + 3b that LibreOffice converted from xlsx, and malformed binary files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from linreg import LinregError, read
from linreg.io.formats import isolation

CASES = Path(__file__).parents[2] / "cases" / "saved_as"


@pytest.mark.parametrize("suffix", ["ods", "xls"])
@pytest.mark.parametrize(
    ("name", "row_count"), [("percent_cells", 24), ("merged_numbers", 24), ("hidden_rows", 21)]
)
def test_each_workbook_format_is_read_as_displayed(name, row_count, suffix):
    table = read(CASES / f"{name}.{suffix}", rules={"visible_rows": True})
    frame = table.frame
    assert len(frame) == row_count
    assert frame["y"].tolist() == (5 + 2 * frame["a"] + 3 * frame["b"]).tolist()
    assert table.receipt == read(CASES / f"{name}.xlsx", rules={"visible_rows": True}).receipt


def test_merged_cells_of_an_ods_file_are_read_as_stored_without_the_rule():
    assert read(CASES / "merged_numbers.ods", rules={"merged_numbers": False}).notes == ()


def test_malformed_spss_file_is_rejected(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"a": np.arange(50.0)}), tmp_path / "a.sav")
    content = (tmp_path / "a.sav").read_bytes()
    for malformed in (content[:200], content[:-100], content[:176] + b"\xff" * 400):
        with pytest.raises(LinregError, match="damaged SPSS file"):
            read(malformed)


def test_crash_of_the_spss_parser_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "worker.py").write_text("import os\nos._exit(139)")
    monkeypatch.setattr(isolation, "_WORKER_PATH", tmp_path / "worker.py")
    with pytest.raises(LinregError, match="damaged SPSS file"):
        read(b"$FL2@(#)" + bytes(200))
