"""Render charts as SVG in a child process, so that no chart can terminate or block this one."""

import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from linreg.core import limits
from linreg.core.capacity import reserve_capacity
from linreg.core.messages import Message
from linreg.core.paths import FONT_DIRECTORY
from linreg.presentation.charts.chart import Chart

DEFAULT_WIDTH = 560
RENDER_FAILURE_MESSAGE = Message("This chart could not be drawn. The numbers are not affected.")

_WORKER_PATH = Path(__file__).with_name("svg_worker.py")
_WORKER_MEMORY_BYTES = 200 * limits.MB


def render_svgs(chart_widths: Mapping[Chart, int]) -> dict[Chart, str]:
    """Render each chart in `chart_widths` at its width in pixels, all in one child process.

    A chart that fails or times out is absent from the result.
    """
    reserve_capacity(_WORKER_MEMORY_BYTES)
    import_paths = list(map(str, sys.path))
    specs = [chart.build_standalone_spec(width) for chart, width in chart_widths.items()]
    request = "\n".join(
        json.dumps(item, default=lambda scalar: scalar.item()) for item in [import_paths, *specs]
    )
    *complete_lines, _ = _run_worker(request.encode()).split(b"\n")
    svgs = map(json.loads, complete_lines)
    return {chart: svg for chart, svg in zip(chart_widths, svgs, strict=False) if svg}


def _run_worker(request: bytes) -> bytes:
    """Return what the worker wrote before it exited or timed out. Its stderr may quote the user's data."""
    timeout = limits.CHART_SECONDS.value
    try:
        command = [sys.executable, "-I", "-S", str(_WORKER_PATH), str(FONT_DIRECTORY)]
        return subprocess.run(
            command, input=request, capture_output=True, timeout=timeout, check=False
        ).stdout
    except subprocess.TimeoutExpired as error:
        return error.stdout or b""
    except OSError:
        return b""
