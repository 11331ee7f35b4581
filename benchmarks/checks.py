"""False-positive and detection rates of the checks, and interval coverage, by seeded simulation."""

import numpy as np

import linreg as lr
from benchmarks.timing import print_table
from tests.design.test_leakage import COPIES, generate_salaries
from tests.evaluation.simulation import (
    FAULTS,
    collect_warning_codes,
    generate_clean_data,
    generate_faulty_data,
)


def run_benchmarks():
    for row_count, dataset_count in [(50, 2000), (200, 1000), (100_000, 200)]:
        rate = np.mean(
            [
                bool(collect_warning_codes(generate_clean_data(row_count, seed)))
                for seed in range(dataset_count)
            ]
        )
        yield (f"Any warning on clean data, {row_count:,} rows", f"{dataset_count:,}", f"{rate:.1%}")
    for code in FAULTS:
        rate = np.mean(
            [code in collect_warning_codes(generate_faulty_data(code, seed)) for seed in range(300)]
        )
        yield f"`{code}` found when planted, 200 rows", 300, f"{rate:.1%}"
    frames = [generate_salaries(200, seed) for seed in range(30)]
    results = [
        "copy" not in lr.fit(frame.assign(copy=compute_copy(frame["y"])), "y").inputs
        for frame in frames
        for compute_copy in COPIES.values()
    ]
    yield ("A transformed copy of the target left out, 200 rows", len(results), f"{np.mean(results):.1%}")
    coverages = []
    for seed in range(2000):
        frame = generate_clean_data(150, seed)
        predictions = lr.fit(frame[:50], "y").predict(frame[50:])
        coverages.append(frame["y"][50:].between(predictions["low"], predictions["high"]).mean())
    yield "New cases inside their 95% interval, 50 rows", "2,000", f"{np.mean(coverages):.1%}"


if __name__ == "__main__":
    print_table(["Measure", "Data sets", "Result"], run_benchmarks())
