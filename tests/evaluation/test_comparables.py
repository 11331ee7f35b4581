"""The most similar training rows, against a plain loop."""

import numpy as np
import pandas as pd

import linreg as lr
from linreg.evaluation import comparables
from linreg.evaluation.comparables import find_comparables, sample_candidates
from linreg.evaluation.samples import build_frame
from linreg.model.prediction.cases import parse_cases
from linreg.model.prediction.row_notes import RowNotes
from linreg.sources.factory import create_source


def generate_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.normal(50, 20, 300), "b": rng.random(300), "g": rng.choice(list("pqr"), 300)}
    )
    return frame.assign(y=frame["a"] + frame["b"] + rng.normal(size=300))


def find_row_numbers(model, data, case, weights):
    candidates = sample_candidates(model, create_source(data))
    values = parse_cases(model, pd.DataFrame([case]), RowNotes(1)).values
    return find_comparables(model, candidates, values, weights, 5).index.tolist()


def test_nearest_of_the_rows_used():
    frame, weights = generate_rows(), {"a": 5, "b": 1, "g": 0.1}
    model = lr.fit(frame, "y", filters=[lr.RangeFilter("a", high=55)])
    used = frame[frame["a"] <= 55]

    def compute_distance(index):
        a, b, g, _ = used.loc[index]
        return 5 * (a - 54) ** 2 / np.var(used["a"]) + (b - 0.5) ** 2 / np.var(used["b"]) + 0.2 * (g != "q")

    expected = sorted(used.index, key=compute_distance)[:5]
    assert find_row_numbers(model, frame, {"a": 54, "b": 0.5, "g": "q"}, weights) == expected


def test_missing_value_matches_missing_values():
    frame = generate_rows()
    frame.loc[:9, "b"] = np.nan
    model = lr.fit(frame, "y", ["a", "b"], missing="indicator")
    assert max(find_row_numbers(model, frame, {"a": 50, "b": ""}, {"a": 1, "b": 9})) <= 9


def test_date_is_compared_by_the_part_that_the_model_uses():
    frame = generate_rows().assign(day=pd.date_range("2025-01-01", periods=300))
    model = lr.fit(frame, "y", [lr.date_part("day", "weekday")], time=False)
    indices = find_row_numbers(model, frame, {"day": pd.Timestamp("2025-06-02")}, {"day": 1})
    assert set(frame["day"][indices].dt.day_name()) == {"Monday"}


def test_scan_and_table_search_the_same_bounded_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(comparables, "_MAX_CANDIDATES", 40)
    generate_rows().to_csv(path := tmp_path / "rows.csv", index=False)
    model = lr.fit(lr.read(path), "y")
    table_rows, scan_rows = (
        build_frame(source, [sample_candidates(model, source).rows])
        for source in (create_source(lr.read(path)), create_source(lr.scan(path)))
    )
    assert len(table_rows) == 40 and table_rows.index.max() > 290
    pd.testing.assert_frame_equal(table_rows, scan_rows)
