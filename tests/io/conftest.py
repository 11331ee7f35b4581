"""Fixtures for the tests of file reading."""

import pytest

from linreg.io.formats.csv import body_reader
from linreg.parsing import cells


@pytest.fixture
def save(tmp_path):
    """A function that writes text or bytes to a temporary file and returns its path."""

    def write_file(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def small_chunks(monkeypatch):
    """Reduce the block sizes, so that a small file is read in several blocks."""
    monkeypatch.setattr(body_reader, "CHUNK_BYTES", 701)
    monkeypatch.setattr(cells, "MAX_BLOCK_CELLS", 200)
