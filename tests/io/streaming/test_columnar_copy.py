"""A scan parses its file once. Its temporary copy is private, always freed, and never stale."""

import copy
import errno
import gc
import os
import pickle
import resource
import signal
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import linreg as lr
from linreg.core import limits
from linreg.io.formats.csv.body_reader import BodyReader
from linreg.io.streaming import columnar_copy
from tests.messages import raises_message

CSV = "x,day,g,y\n" + "".join(
    f"{n % 37},2024-02-{n % 30 + 1:02},{'ab'[n % 2]},{2 * (n % 37) + n % 5}\n" for n in range(400)
)


@pytest.fixture
def copy_directory(tmp_path, monkeypatch):
    (directory := tmp_path / "copies").mkdir()
    monkeypatch.setenv("TMPDIR", str(directory))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return directory


@pytest.fixture
def path(save, small_chunks, copy_directory):
    return save(CSV)


@pytest.fixture
def parse_requests(monkeypatch):
    requests, iterate_blocks = [], BodyReader.iterate_blocks

    def record_request(reader, request):
        requests.append(request)
        return iterate_blocks(reader, request)

    record_request.__name__ = "iterate_blocks"  # pickle finds a method by name
    monkeypatch.setattr(BodyReader, "iterate_blocks", record_request)
    return requests


def list_open_files(directory, pid="self"):
    links = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            if link.readlink().is_relative_to(directory):
                links.append(link)
    return links


def read_all_rows(scan):
    return pd.concat(scan.chunks(), ignore_index=True)


def test_a_fit_with_checks_parses_once(path, parse_requests):
    scan = lr.scan(path)
    model = lr.fit(scan, "y", ["x", "g"])
    lr.diagnose(model, scan)
    assert len(parse_requests) == 1
    pd.testing.assert_frame_equal(model.coefficients(), lr.fit(lr.read(path), "y", ["x", "g"]).coefficients())


def test_the_copy_keeps_missing_dates_and_unreadable_cells(path):
    scan, table = lr.scan(path), lr.read(path)
    pd.testing.assert_frame_equal(read_all_rows(scan), table.frame)
    changes = {
        frame.index[position]: text
        for frame, changed_cells in scan.iterate_chunks_with_changes()
        for position, text in changed_cells["day"].items()
    }
    assert changes == dict.fromkeys(range(31, 402, 30), "2024-02-30")


def test_only_the_last_pass_of_inference_is_kept(path):
    total = sum(2 * (n % 37) + n % 5 for n in range(400))
    path.write_text(f"{CSV},,Total,{total}\n")
    assert len(read_all_rows(lr.scan(path))) == 400


def test_editing_a_chunk_does_not_change_later_passes(path):
    scan = lr.scan(path)
    frame = next(scan.chunks())
    frame.iloc[0, 0] = 99.0
    assert next(scan.chunks()).iloc[0, 0] == 0


def test_the_copy_is_private_and_unnamed_and_is_freed_with_the_scan(path, copy_directory):
    scan = lr.scan(path)
    [link] = list_open_files(copy_directory)
    assert (stat.S_IMODE(link.stat().st_mode), link.stat().st_nlink) == (0o600, 0)
    frames = list(scan.chunks())
    del scan
    gc.collect()
    assert (list_open_files(copy_directory), sum(map(len, frames))) == ([], 400)


@pytest.mark.parametrize("error_type", [KeyboardInterrupt, ValueError])
def test_an_interrupted_scan_frees_the_copy_while_its_traceback_lives(path, copy_directory, error_type):
    def interrupt(task, fraction):
        assert list_open_files(copy_directory)
        raise error_type

    with pytest.raises(error_type) as error_info, lr.on_progress(interrupt):
        lr.scan(path)
    assert error_info.tb
    assert list_open_files(copy_directory) == []


def test_a_killed_process_leaves_no_file(path, copy_directory):
    code = "import sys, linreg; scan = linreg.scan(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        assert len(list_open_files(copy_directory, process.pid)) == 1
        process.kill()
    assert (process.returncode, list(copy_directory.iterdir())) == (-signal.SIGKILL, [])


def test_a_failed_write_is_a_clear_error_and_frees_the_copy(path, copy_directory):
    file_size_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with raises_message("too full", directory=str(copy_directory), file="table.csv"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (5000, file_size_limits[1]))
            lr.scan(path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, file_size_limits)
    assert list_open_files(copy_directory) == []


@pytest.mark.parametrize(
    ("code", "message"), [(errno.ENOSPC, "too full"), (errno.EROFS, "cannot be written")]
)
def test_a_copy_that_cannot_be_created_is_a_clear_error(path, monkeypatch, code, message):
    def raise_os_error(**arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(tempfile, "TemporaryFile", raise_os_error)
    with raises_message(message):
        lr.scan(path)


def test_shared_mode_writes_no_copy(path, copy_directory):
    with limits.use_shared_mode():
        scan = lr.scan(path)
    assert list_open_files(copy_directory) == []
    pd.testing.assert_frame_equal(read_all_rows(scan), lr.read(path).frame)


def test_a_write_that_restores_the_size_and_time_bypasses_the_copy(path):
    scan, status = lr.scan(path), path.stat()
    (replacement := path.with_name("new.csv")).write_text(CSV.replace("\n0,", "\n7,", 1))
    os.utime(replacement, ns=(status.st_atime_ns, status.st_mtime_ns))
    replacement.replace(path)
    assert read_all_rows(scan)["x"][0] == 7


@pytest.mark.parametrize("duplicate", [lambda scan: pickle.loads(pickle.dumps(scan)), copy.deepcopy])
def test_a_duplicate_outlives_the_original(path, duplicate):
    scan = duplicate(lr.scan(path))
    gc.collect()
    pd.testing.assert_frame_equal(read_all_rows(scan), lr.read(path).frame)


def test_concurrent_passes_are_independent(path):
    expected = lr.read(path).frame
    with ThreadPoolExecutor(4) as pool:
        for frame in pool.map(read_all_rows, [lr.scan(path)] * 4):
            pd.testing.assert_frame_equal(frame, expected)


@pytest.mark.parametrize(
    ("memory_names", "is_set", "expected_name"),
    [
        ([], False, "copies"),
        (["copies"], False, "large"),
        (["copies"], True, "copies"),
        (["copies", "large"], False, None),
        (["."], False, None),
    ],
)
def test_a_default_directory_in_memory_is_avoided(
    path, tmp_path, copy_directory, monkeypatch, memory_names, is_set, expected_name
):
    (tmp_path / "large").mkdir()
    lines = ["/dev/vda / ext4 rw", *(f"tmpfs {tmp_path.resolve() / name} tmpfs rw" for name in memory_names)]
    (tmp_path / "mounts").write_text("\n".join(lines))
    monkeypatch.setattr(columnar_copy, "_MOUNT_TABLE", tmp_path / "mounts")
    monkeypatch.setattr(columnar_copy, "_LARGE_FILE_DIRECTORY", str(tmp_path / "large"))
    monkeypatch.setattr(tempfile, "tempdir", str(copy_directory))
    for variable in () if is_set else ("TMPDIR", "TEMP", "TMP"):
        monkeypatch.delenv(variable, raising=False)
    scan = lr.scan(path)
    used_names = [name for name in ("copies", "large") if list_open_files(tmp_path / name)]
    assert used_names == ([expected_name] if expected_name else [])
    assert len(read_all_rows(scan)) == 400


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("open_table", [lr.read, lr.scan])
def test_predictions_parse_the_values_once_and_the_text_once(
    path, monkeypatch, parse_requests, suffix, open_table
):
    monkeypatch.setattr("linreg.io.origin.MAX_RETAINED_BYTES", 0)
    path.write_text(CSV + "1.50,,a,\n")
    cases, output = open_table(path), path.with_name(f"output.{suffix}")
    lr.write_predictions(lr.fit(cases, "y", ["x"]), cases, output)
    assert [request.is_verbatim for request in parse_requests] == [False, True]
    written = pd.read_csv(output) if suffix == "csv" else pd.read_parquet(output)
    pd.testing.assert_frame_equal(written.iloc[:, :4], pd.read_csv(path), check_dtype=False)
