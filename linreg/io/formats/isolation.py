"""Runs a native parser in a subprocess, so that a malformed file cannot abort this process."""

import json
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from linreg.core import limits
from linreg.core.capacity import reserve_capacity
from linreg.io.cell_source import InputFile

_WORKER_PATH = Path(__file__).with_name("worker.py")
# What Rust and Python write to standard error when an allocation fails.
_OUT_OF_MEMORY_MARKERS = (b"memory allocation", b"MemoryError", b"capacity overflow", b"limit exceeded")
# A shared server reserves the subprocess's whole memory cap, so it first tries those that should suffice.
_TRIAL_CAPS_BYTES = (96 * limits.MB, 192 * limits.MB)
_MIN_MEMORY_PER_FILE_BYTE = 20


def run_worker(
    function: Literal["read_workbook", "read_spss"], file: InputFile, max_memory_bytes: int, **arguments: Any
) -> dict[str, Any]:
    """Return the result of `function` in worker.py, for the bytes of `file` and the JSON `arguments`.

    Raises:
        MemoryError: The subprocess needed more than `max_memory_bytes`.
        subprocess.TimeoutExpired: It ran for longer than `limits.WORKBOOK_SECONDS`.
        subprocess.CalledProcessError: It failed for any other reason.
    """
    for cap_bytes in _TRIAL_CAPS_BYTES if limits.is_shared_mode() else ():
        if _MIN_MEMORY_PER_FILE_BYTE * file.size <= cap_bytes < max_memory_bytes:
            with suppress(MemoryError, subprocess.CalledProcessError):
                return _run_subprocess(function, file, cap_bytes, arguments)
    return _run_subprocess(function, file, max_memory_bytes, arguments)


def _run_subprocess(
    function: str, file: InputFile, max_memory_bytes: int, arguments: dict[str, Any]
) -> dict[str, Any]:
    reserve_capacity(max_memory_bytes)
    request = {
        "function": function,
        "module_path": [str(entry) for entry in sys.path],
        "max_memory_bytes": max_memory_bytes,
        **arguments,
    }
    process = subprocess.run(
        [sys.executable, "-I", "-S", str(_WORKER_PATH)],
        input=json.dumps(request).encode() + b"\n" + file.read(),
        capture_output=True,
        timeout=limits.WORKBOOK_SECONDS.value,
        check=False,
    )
    if any(marker in process.stderr for marker in _OUT_OF_MEMORY_MARKERS):
        raise MemoryError
    process.check_returncode()
    response: dict[str, Any] = pickle.loads(process.stdout)
    return response
