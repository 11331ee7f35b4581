"""The contract of every registered file format, and the registration of a new one."""

import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import linreg as lr
from linreg.io.cell_source import BlockRequest, InputFile
from linreg.io.formats import registry
from linreg.io.formats.csv.detection import DELIMITED_TEXT
from linreg.io.formats.file_format import SIGNATURE_BYTES, FileFormat
from linreg.io.formats.records import build_record_source, translate_read_errors
from linreg.parsing.cells import CellBlock, Cells
from linreg.parsing.options import ReadOptions

FRAME = pd.DataFrame({"x": [1.5, 2.0, 4.0, 7.0], "y": [4.0, 5.0, 9.0, 15.0]})
FORMATS = registry.FILE_FORMATS | {"text": DELIMITED_TEXT}


def write_spss(stream):
    with tempfile.TemporaryDirectory() as directory:
        pyreadstat.write_sav(FRAME, path := Path(directory, "sample.sav"))
        stream.write(path.read_bytes())


# A newly registered format needs a writer here.
WRITERS = {
    "workbook": lambda stream: FRAME.to_excel(stream, index=False),
    "parquet": FRAME.to_parquet,
    "stata": lambda stream: FRAME.to_stata(stream, write_index=False),
    "spss": write_spss,
    "text": lambda stream: FRAME.to_csv(stream, index=False),
}


def build_sample_file(format_name, byte_count=None):
    stream = io.BytesIO()
    WRITERS[format_name](stream)
    data = stream.getvalue()[:byte_count]
    return InputFile("sample.bin", data, len(data))


def open_source(file):
    return registry.open_cell_source(file, ReadOptions(), (), is_in_memory=True, expects_one_column=False)


@pytest.mark.parametrize("name", FORMATS)
def test_a_signature_matches_only_its_own_format(name):
    file = build_sample_file(name)
    prefix = file.read(SIGNATURE_BYTES)
    matches = [key for key, file_format in registry.FILE_FORMATS.items() if file_format.has_signature(prefix)]
    assert matches == ([] if name == "text" else [name])
    assert registry.detect_file_format(file) is FORMATS[name]
    assert registry.is_scannable(file) == FORMATS[name].is_scannable


@pytest.mark.parametrize("name", registry.FILE_FORMATS)
@pytest.mark.parametrize("prefix", [b"", b"P", b"PAR1,PAR2\n1,2\n", b"PAR10;y\n", b"PK,y\n1,2\n"])
def test_short_or_similar_text_has_no_signature(name, prefix):
    assert not FORMATS[name].has_signature(prefix)


@pytest.mark.parametrize("name", FORMATS)
def test_a_source_supports_repeated_passes(name):
    source = open_source(build_sample_file(name))
    assert (source.header_layout.labels, source.column_count) == (("x", "y"), 2)
    for _ in range(2):
        row_numbers = np.concatenate([block.row_numbers for block in source.iterate_blocks(BlockRequest())])
        assert row_numbers.tolist() == source.head.row_numbers.tolist()
        assert len(row_numbers) == len(FRAME)


@pytest.mark.parametrize("name", registry.FILE_FORMATS)
def test_original_frames_are_indexed_by_row_number_and_column_index(name):
    source = open_source(build_sample_file(name))
    frame = pd.concat(source.iterate_original_frames())
    assert (frame.index.tolist(), frame.columns.tolist()) == (source.head.row_numbers.tolist(), [0, 1])
    assert frame.to_numpy().tolist() == FRAME.to_numpy().tolist()


@pytest.mark.parametrize("name", FORMATS)
def test_read_and_scan_give_the_same_frame(name, save):
    path = save(build_sample_file(name).content, "sample.bin")
    pd.testing.assert_frame_equal(lr.read(path).frame, FRAME)
    pd.testing.assert_frame_equal(pd.concat(lr.scan(path).chunks(), ignore_index=True), FRAME)


@pytest.mark.parametrize("name", registry.FILE_FORMATS)
def test_a_truncated_file_raises_linreg_error(name):
    with pytest.raises(lr.LinregError):
        open_source(build_sample_file(name, byte_count=40))


@pytest.mark.parametrize("name", [name for name, file_format in FORMATS.items() if file_format.count_cells])
def test_count_cells_reads_the_size_and_tolerates_damage(name):
    count_cells = FORMATS[name].count_cells
    assert count_cells(build_sample_file(name)) == FRAME.size
    assert count_cells(build_sample_file(name, byte_count=0 if name == "text" else 40)) == 0


def open_npy_source(file, request):
    """Open a NumPy structured array of floats."""
    with translate_read_errors(file, "NumPy"), file.open() as stream:
        records = np.load(stream)
    row_numbers = np.arange(len(records)) + 1
    columns = {index: records[name].copy() for index, name in enumerate(records.dtype.names)}
    block = CellBlock(row_numbers, {index: Cells(values) for index, values in columns.items()})
    return build_record_source(
        records.dtype.names, lambda _: iter([block]), lambda: iter([pd.DataFrame(columns, row_numbers)])
    )


def test_a_registered_format_is_read_fitted_and_written_with_predictions(tmp_path, monkeypatch):
    npy_format = FileFormat(
        has_signature=lambda prefix: prefix.startswith(b"\x93NUMPY"),
        open_source=open_npy_source,
        is_scannable=False,
    )
    monkeypatch.setattr(registry, "FILE_FORMATS", registry.FILE_FORMATS | {"npy": npy_format})
    np.save(tmp_path / "train.npy", np.array(list(FRAME.itertuples(False, None)), [("x", "f8"), ("y", "f8")]))
    np.save(tmp_path / "new.npy", np.array([(0.25, 10), (0.5, 20)], [("other", "f8"), ("x", "f8")]))

    table = lr.read(tmp_path / "train.npy")
    pd.testing.assert_frame_equal(table.frame, FRAME)
    model = lr.fit(table, "y")
    lr.write_predictions(
        model, lr.read(tmp_path / "new.npy", like=table.formats), tmp_path / "predictions.csv"
    )
    output = pd.read_csv(tmp_path / "predictions.csv")
    assert output[["other", "x"]].to_numpy().tolist() == [[0.25, 10], [0.5, 20]]
    assert output["prediction"].tolist() == pytest.approx([21, 41])
