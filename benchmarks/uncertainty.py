"""How true the stated error, ranges and p values are, in seeded simulations and on the reference tables."""

from functools import partial

import numpy as np
import pandas as pd

import linreg as lr
from benchmarks.reference_tables import REFERENCE_DIRECTORY, REFERENCE_TABLES, split_randomly
from benchmarks.timing import print_table
from tests.model import simulated_tables as tables

RUN_COUNT = 200
SIMULATIONS = {
    "Unrelated random walks": tables.generate_series,
    "The same, always rising": tables.generate_rising_series,
    "The same, shuffled, with a date column": tables.generate_shuffled_series,
    "The same, growing by percentages": tables.generate_growth_series,
    "Dated series that share a straight trend": tables.generate_trending_series,
    "A random walk under five times as much noise": partial(tables.generate_series, noise=5),
    "The same, under ten times as much": partial(tables.generate_series, noise=10),
    "Autocorrelation of 0.5": partial(tables.generate_series, persistence=0.5),
    "The same, with a real effect": partial(tables.generate_series, persistence=0.5, effect=0.3),
    "12 rows for each of 24 patients, shuffled": tables.generate_groups,
    "Rows pasted twice": tables.generate_pasted_rows,
    "Spread that grows with the prediction": tables.generate_growing_spread,
    "Sound data": tables.generate_sound_rows,
}


def run_simulations():
    for name, generate in SIMULATIONS.items():
        default, textbook = (
            tables.measure_accuracy(generate, RUN_COUNT, robust=robust) for robust in (None, False)
        )
        yield (
            name,
            f"{default.significant_share:.0%} ({textbook.significant_share:.0%})",
            f"{default.coverage:.0%} ({textbook.coverage:.0%})",
            f"{default.worst_fifth_coverage:.0%} ({textbook.worst_fifth_coverage:.0%})",
            f"{default.error_ratio:.2f} ({textbook.error_ratio:.2f})",
            f"{default.textbook_share:.0%}",
        )


def measure_coverage(frame, target, **options):
    """Return the shares of held-out rows that are predicted, covered, and covered in the worst fifth."""
    results = pd.concat(
        lr.fit(training, target, **options).predict(test) for training, test in split_randomly(frame)
    ).dropna(subset="prediction")
    is_covered = frame[target][results.index].between(results["low"], results["high"]).to_numpy()
    worst_fifth = tables.compute_worst_fifth_coverage(results["prediction"].to_numpy(), is_covered)
    return np.array([len(results) / len(frame), is_covered.mean(), worst_fifth])


def run_reference_tables():
    for table in REFERENCE_TABLES:
        frame, target = table.load_frame()
        # The test rows are drawn at random, so the question is about rows like these, not about later ones.
        default = measure_coverage(frame, target, time=False)
        textbook = measure_coverage(frame, target, robust=False, missing="drop")
        shares = [f"{new:.0%} ({old:.0%})" for new, old in zip(default, textbook, strict=True)]
        model = lr.fit(frame, target)
        fitted_share = f"{model.training.rows_used / len(frame):.0%}"
        yield table.name, f"{len(frame):,}", model.uncertainty.dependence.kind, fitted_share, *shares


def describe_default_inputs():
    table = lr.read(REFERENCE_DIRECTORY / "WAGE1.DTA")
    model = lr.fit(table, "wage")
    return f"lwage is a default input for wage: {'lwage' in model.inputs}. " + " ".join(model.notes[1:])


if __name__ == "__main__":
    print("In parentheses: the classical figures.\n")
    headings = [
        "Data",
        "p < .05",
        "95% interval covers",
        "Worst fifth",
        "Real ÷ stated error",
        "Classical figures kept",
    ]
    print_table(headings, run_simulations())
    headings = ["Table", "Rows", "Dependence", "Fitted", "Predicted", "95% interval covers", "Worst fifth"]
    print_table(headings, run_reference_tables())
    print(describe_default_inputs())
