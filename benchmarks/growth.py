"""Growth of time and memory with the row count, for the operations that benchmarks.fits omits.

`python -m benchmarks.growth` prints the CPU time of what follows a fit, on tables of different shapes.
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import linreg as lr
from benchmarks.timing import format_duration, format_times, generate_frame, measure_median_times, print_table
from linreg.model.prediction.cases import parse_cases
from linreg.model.prediction.intervals import IntervalEvaluator
from linreg.model.prediction.row_notes import RowNotes
from linreg.model.what_if.profile import compute_input_profiles
from linreg.presentation.charts.contours import build_contour_chart

HEADER = ["Work", "Rows", "Time", "Time at 10× the rows", "Growth in time", "Growth in memory"]


def generate_mixed_frame(row_count):
    return (
        generate_frame(row_count, 10, seed=7)
        .round(4)
        .assign(g=np.array(["north", "south", "east"])[np.arange(row_count) * 7 % 3])
    )


def add_faults(frame):
    """Return `frame` with a positive target, a curve and uneven spread, so that there are fixes to score."""
    scores = (frame["x0"] - frame["x0"].mean()) / frame["x0"].std()
    noise = np.random.default_rng(1).normal(size=len(frame)) * np.exp(scores / 3)
    return frame.assign(y=frame["y"] - frame["y"].min() + 40 + scores**2 / 2 + noise)


def add_groups(frame, group_count):
    rng = np.random.default_rng(2)
    groups = rng.integers(group_count, size=len(frame))
    return frame.assign(patient_id=groups, y=frame["y"] + 2 * rng.normal(size=group_count)[groups])


def add_levels(frame, level_count):
    rng = np.random.default_rng(3)
    codes = rng.integers(level_count, size=len(frame))
    labels = [chr(97 + index // 26) + chr(97 + index % 26) for index in range(level_count)]
    return frame.assign(
        g=pd.Categorical.from_codes(codes, labels), y=frame["y"] + rng.normal(size=level_count)[codes]
    )


def add_drift(frame):
    drift = np.cumsum(np.random.default_rng(4).normal(0, 0.02, len(frame)))
    return frame.assign(date=pd.date_range("2000", periods=len(frame), freq="h"), y=frame["y"] + drift)


def add_missing_values(frame):
    inputs = frame.drop(columns=["x0", "y"])
    return frame.assign(**inputs.mask(np.random.default_rng(5).random(inputs.shape) < 0.05))


def solve_rows(model, frame):
    return model.solve_input("x0", frame["y"], frame.drop(columns=["x0", "y"]))


def compute_profiles(model, frame):
    cases = parse_cases(model, frame[:1], RowNotes(1))
    return compute_input_profiles(IntervalEvaluator(model, 0.95, False), cases, model.inputs[:6])


def build_read_setup(suffix, write):
    def prepare_operation(frame, directory):
        write(frame, directory / f"table{suffix}")
        return lambda: lr.read(directory / f"table{suffix}")

    return prepare_operation


def write_messy_csv(frame, path):
    priced = frame.assign(x0=frame["x0"].map("{:.2f} €".format).str.replace(".", ","))
    path.write_text("Sales, draft\n\n" + priced.to_csv(sep=";", decimal=",", index=False), encoding="cp1252")


def build_model_setup(operation):
    def prepare_operation(frame, directory):
        model = lr.fit(frame, "y")
        return lambda: operation(model, frame, directory)

    return prepare_operation


def build_comparison_setup(operation):
    def prepare_operation(frame, directory):
        models = [lr.fit(frame, "y", ["x0"]), lr.fit(frame, "y")]
        return lambda: operation(models, frame, directory)

    return prepare_operation


def prepare_grouped_fit(frame, _):
    grouped_frame = add_groups(frame, len(frame) // 100)
    return lambda: lr.fit(grouped_frame, "y")


def build_command_setup(*arguments):
    def prepare_operation(frame, directory):
        frame.to_csv(directory / "table.csv", index=False)
        lr.save(lr.fit(frame, "y"), directory / "model.json")
        command_line = [sys.executable, "-m", "linreg", *(a.replace("@", f"{directory}/") for a in arguments)]
        return lambda: subprocess.run(command_line, check=True, capture_output=True)

    return prepare_operation


OPERATIONS = {
    "Read CSV": (100_000, build_read_setup(".csv", lambda frame, path: frame.to_csv(path, index=False))),
    "Read a messy CSV": (50_000, build_read_setup(".csv", write_messy_csv)),
    "Read Parquet": (100_000, build_read_setup(".parquet", pd.DataFrame.to_parquet)),
    "Read Stata": (
        50_000,
        build_read_setup(".dta", lambda frame, path: frame.to_stata(path, write_index=False)),
    ),
    "Read xlsx": (3000, build_read_setup(".xlsx", lambda frame, path: frame.to_excel(path, index=False))),
    "Read ods": (500, build_read_setup(".ods", lambda frame, path: frame.to_excel(path, index=False))),
    "Checks": (100_000, build_model_setup(lambda model, frame, _: lr.diagnose(model, frame))),
    "Batch prediction": (100_000, build_model_setup(lambda model, frame, _: model.predict(frame))),
    "Robust errors": (100_000, lambda frame, _: lambda: lr.fit(frame, "y", robust=True)),
    "Lasso": (100_000, lambda frame, _: lambda: lr.fit(frame, "y", penalty="lasso")),
    "Automatic errors, for groups": (100_000, prepare_grouped_fit),
    "`compute_importance`": (
        100_000,
        build_model_setup(lambda model, frame, _: lr.compute_importance(model, frame)),
    ),
    "`solve_input`, for every row": (
        10_000,
        build_model_setup(lambda model, frame, _: solve_rows(model, frame)),
    ),
    "`compare_models`": (
        100_000,
        build_comparison_setup(lambda models, frame, _: lr.compare_models(models, frame)),
    ),
    "`write_model_table`": (
        100_000,
        build_comparison_setup(
            lambda models, frame, directory: lr.write_model_table(models, frame, directory / "t.docx")
        ),
    ),
    "`search_model`": (100_000, lambda frame, _: lambda: lr.search_model(frame, "y")),
    "QR": (100_000, lambda frame, _: lambda: lr.fit(frame, "y", solver="qr")),
    "Mini-batch descent": (100_000, lambda frame, _: lambda: lr.fit(frame, "y", solver="sgd")),
    "Sweep and contours": (
        100_000,
        lambda frame, _: lambda: build_contour_chart(lr.sweep(frame, "y"), (1, 2)).spec,
    ),
    "Report": (
        100_000,
        build_model_setup(
            lambda model, frame, directory: lr.write_report(model, frame, directory / "r.html")
        ),
    ),
    "`linreg fit`": (100_000, build_command_setup("fit", "@table.csv", "--target", "y")),
    "`linreg predict --output`": (
        100_000,
        build_command_setup("predict", "@model.json", "@table.csv", "--output", "@out.csv"),
    ),
}


def measure_peak_memory(operation):
    """Return the peak bytes that `operation` allocates, excluding Arrow's buffers and child processes."""
    tracemalloc.start()
    operation()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run_benchmarks():
    for name, (row_count, prepare_operation) in OPERATIONS.items():
        with (
            tempfile.TemporaryDirectory() as small_directory,
            tempfile.TemporaryDirectory() as large_directory,
        ):
            small, large = (
                prepare_operation(generate_mixed_frame(row_count), Path(small_directory)),
                prepare_operation(generate_mixed_frame(10 * row_count), Path(large_directory)),
            )
            memory = (
                ""
                if name.startswith("`")
                else f"{measure_peak_memory(large) / measure_peak_memory(small):.1f}×"
            )
            times = measure_median_times(small, large, seconds=0.5)
        yield name, f"{row_count:,}", *map(format_duration, times), f"{times[1] / times[0]:.1f}×", memory


def compare_csv_reading():
    frame = generate_frame(1_000_000, 20).round(6)
    for label, data in [
        ("numbers", frame),
        ("numbers and a category", frame.assign(x0=generate_mixed_frame(len(frame))["g"])),
    ]:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "table.csv"
            data.to_csv(path, index=False)
            linreg_seconds, pandas_seconds = measure_median_times(
                lambda path=path: lr.read(path), lambda path=path: pd.read_csv(path), round_count=5
            )
            times = format_times(linreg_seconds, pandas_seconds)
            measured = f"{linreg_seconds / pandas_seconds:.2f}× the time of pandas.read_csv {times}"
            yield f"Read a clean {path.stat().st_size / 1e6:.0f} MB CSV of {label}", measured


SHAPES = {
    "47 × 2": (47, 2, lambda frame: frame),
    "1,000,000 × 10": (1_000_000, 10, lambda frame: frame),
    "5,000 × 200": (5000, 200, lambda frame: frame),
    "30,000 × 5, 300 levels": (30_000, 4, lambda frame: add_levels(frame, 300)),
    "200,000 × 5, dated": (200_000, 5, add_drift),
    "200,000 × 5, 2,000 groups": (200_000, 5, lambda frame: add_groups(frame, 2000)),
    "200,000 × 10, 5% missing": (200_000, 10, add_missing_values),
}


def measure_operations(frame, directory):
    """Return the CPU seconds of each operation on `frame`. Files go in `directory`."""
    model = lr.fit(frame, "y")
    models = [lr.fit(frame, "y", ["x0"]), model]
    operations = {
        "`fit`, with automatic errors": lambda: lr.fit(frame, "y"),
        "`fit`, with the lasso": lambda: lr.fit(frame, "y", penalty="lasso"),
        "`cross_validate`": lambda: lr.cross_validate(frame, "y"),
        "`diagnose`, with scored fixes": lambda: lr.diagnose(model, frame),
        "`compute_importance`": lambda: lr.compute_importance(model, frame),
        "`predict`, every row": lambda: model.predict(frame),
        "Profiles of up to six inputs": lambda: compute_profiles(model, frame),
        "`solve_input`, up to 1,000 rows": lambda: solve_rows(model, frame[:1000]),
        "`compare_models`": lambda: lr.compare_models(models, frame),
        "`write_model_table`, Word": lambda: lr.write_model_table(models, frame, directory / "table.docx"),
        "`search_model`": lambda: lr.search_model(frame, "y"),
    }
    seconds = {}
    for name, operation in operations.items():
        start_time = time.process_time()
        operation()
        seconds[name] = time.process_time() - start_time
    return seconds


def main():
    with tempfile.TemporaryDirectory() as directory, threadpool_limits(1):
        measure_operations(add_faults(generate_frame(100, 2)), Path(directory))  # loads the lazy imports
        columns = [
            measure_operations(modify(add_faults(generate_frame(row_count, input_count))), Path(directory))
            for row_count, input_count, modify in SHAPES.values()
        ]
    rows = ([name, *(format_duration(column[name]) for column in columns)] for name in columns[0])
    print_table(["Work", *SHAPES], rows)


if __name__ == "__main__":
    main()
