"""Time and peak memory of the command line on a large file: `python -m benchmarks.large [GIGABYTES]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from benchmarks.timing import format_duration, generate_frame, print_table


def write_csv(path, gigabytes, is_repeated):
    """Write blocks of rows, with a new level and an invalid cell in the last rows.

    If `is_repeated`, the blocks are identical, so a fit detects groups of duplicates and makes more passes.
    """
    block = generate_frame(100_000, 20).assign(g=np.array(["north", "south", "east"])[np.arange(100_000) % 3])
    numbers, rng = block.drop(columns="g"), np.random.default_rng(0)
    noise_scales = 0.1 * numbers.std().to_numpy()
    with path.open("wb") as file:
        file.write(block[:0].to_csv(index=False).encode())
        while file.tell() < gigabytes * 1e9:
            rows = numbers if is_repeated else numbers + noise_scales * rng.normal(size=numbers.shape)
            pl.from_pandas(rows.round(6).assign(g=block["g"])).write_csv(file, include_header=False)
        last_rows = block[:50].round(6).astype({"x3": object}).assign(g="west")
        last_rows.loc[49, "x3"] = "oops"
        file.write(last_rows.to_csv(index=False, header=False).encode())


def measure_command(name, *arguments):
    start_time, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "linreg", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.poll() is None:
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{name} failed")
    return name, format_duration(time.perf_counter() - start_time), f"{peak_bytes / 1e6:.0f} MB"


def run_benchmarks(gigabytes):
    with tempfile.TemporaryDirectory() as directory:
        data, model, output = (Path(directory) / file for file in ("large.csv", "model.json", "out.parquet"))
        for is_repeated, label in [(True, "one block of rows repeated"), (False, "distinct rows")]:
            write_csv(data, gigabytes, is_repeated)
            name = f"`fit`, with cross-validation and checks, on {label}"
            yield measure_command(name, "fit", data, "--target", "y", "--save", model)
        yield measure_command("`sweep`", "sweep", data, "--target", "y")
        yield measure_command("`predict --output`", "predict", model, data, "--output", output)


if __name__ == "__main__":
    size = float(sys.argv[1]) if len(sys.argv) > 1 else 5.0
    print_table([f"On a {size:g} GB CSV", "Time", "Peak memory"], run_benchmarks(size))
