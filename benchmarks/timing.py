"""Interleaved timing, test data and Markdown output, shared by the benchmarks."""

import statistics
import time

import numpy as np
import pandas as pd

RATIO_HEADER = ["Work", "Measured"]


def measure_median_times(*functions, seconds=1.0, round_count=3):
    """Return the median time of each of `functions`, over about `seconds` in total.

    The functions alternate for `round_count` rounds, so that background load affects them equally.
    """
    samples = [[] for _ in functions]
    for _ in range(round_count):
        for function, times in zip(functions, samples, strict=True):
            # BLAS threads spin after a call returns, which would slow the next function.
            time.sleep(0.15)
            deadline = time.perf_counter() + seconds / round_count / len(functions)
            while True:
                start_time = time.perf_counter()
                function()
                times.append(time.perf_counter() - start_time)
                if time.perf_counter() > deadline:
                    break
    return [statistics.median(times) for times in samples]


def format_duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def format_times(seconds, other_seconds):
    return f"({format_duration(seconds)}, {format_duration(other_seconds)})"


def generate_frame(row_count, input_count, seed=0):
    """Return mildly correlated inputs with different means and scales, and a noisy linear target `y`."""
    rng = np.random.default_rng([row_count, input_count, seed])
    inputs = rng.normal(size=(input_count, row_count)) + 0.4 * rng.normal(size=row_count)
    columns = {f"x{j}": inputs[j] * rng.uniform(0.5, 50) + rng.uniform(-100, 100) for j in range(input_count)}
    target = 3 + rng.normal(size=input_count) @ inputs + rng.normal(size=row_count)
    return pd.DataFrame({**columns, "y": target})


def print_table(header, rows):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
