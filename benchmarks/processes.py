"""The time from a CSV file to coefficients, as whole processes: `python -m benchmarks.processes [ROUNDS]`."""

import compileall
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import linreg
from benchmarks.timing import format_times, generate_frame, print_table

ROW_COUNT = 1_200_000
LEVELS = ("north", "south", "east", "west", "centre")

LINREG_SCRIPT = """
import sys
import linreg as lr
print(lr.fit(lr.{function}(sys.argv[1]), "y").coefficients())
"""
POLARS_SCRIPT = """
import sys
import polars as pl
import polars_ds as pds
frame = pl.read_csv(sys.argv[1]).to_dummies("region", drop_first=True)
inputs = [name for name in frame.columns if name != "y"]
print(frame.select(pds.lin_reg_report(*inputs, target="y", add_bias=True).alias("report")).unnest("report"))
"""
STATSMODELS_SCRIPT = """
import sys
import pandas as pd
import statsmodels.api as sm
frame = pd.get_dummies(pd.read_csv(sys.argv[1]), columns=["region"], drop_first=True, dtype=float)
print(sm.OLS(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit().summary())
"""
# The arguments of the interpreter, which the file's path follows.
COMMANDS = {
    "`lr.read` and `lr.fit`": ["-c", LINREG_SCRIPT.format(function="read")],
    "polars and polars-ds": ["-c", POLARS_SCRIPT],
    "`lr.scan` and `lr.fit`": ["-c", LINREG_SCRIPT.format(function="scan")],
    "pandas and statsmodels": ["-c", STATSMODELS_SCRIPT],
    "`linreg fit`, with validation and checks": ["-m", "linreg", "fit", "--target", "y"],
    "`import linreg`": ["-c", "import linreg; linreg.read, linreg.fit"],
    "`import pandas`": ["-c", "import pandas"],
}
READ, POLARS, SCAN, STATSMODELS, FIT_COMMAND, LINREG_IMPORT, PANDAS_IMPORT = COMMANDS


def write_csv(path):
    """Write 16 inputs and a target with six decimals, and a category that shifts the target."""
    frame = generate_frame(ROW_COUNT, 16)
    codes = np.random.default_rng(0).integers(len(LEVELS), size=ROW_COUNT)
    frame = frame.assign(y=frame["y"] + codes).round(6).assign(region=np.array(LEVELS)[codes])
    pl.from_pandas(frame).write_csv(path)


def measure_process(arguments):
    start_time = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start_time


def measure_commands(path, round_count):
    """Return each command's median time. They alternate, so that background load affects them equally."""
    rounds = [
        {name: measure_process([*arguments, str(path)]) for name, arguments in COMMANDS.items()}
        for _ in range(round_count)
    ]
    return {name: statistics.median(times[name] for times in rounds) for name in COMMANDS}


def run_benchmarks(round_count=7):
    # pip compiles a package when it installs it, as it did the peers. A checkout may have no bytecode.
    compileall.compile_dir(Path(linreg.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as directory:
        write_csv(path := Path(directory) / "table.csv")
        times = measure_commands(path, round_count)
    for name, peer in [(READ, POLARS), (READ, STATSMODELS), (FIT_COMMAND, STATSMODELS)]:
        ratio = times[peer] / times[name]
        yield name, f"{ratio:.2f}× as fast as {peer} {format_times(times[name], times[peer])}"
    for name, baseline in [(SCAN, READ), (LINREG_IMPORT, PANDAS_IMPORT)]:
        ratio = times[name] / times[baseline]
        yield name, f"{ratio:.2f}× the time of {baseline} {format_times(times[name], times[baseline])}"


if __name__ == "__main__":
    print_table(["Work", "Measured"], run_benchmarks(*map(int, sys.argv[1:])))
