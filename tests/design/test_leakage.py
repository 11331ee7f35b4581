"""Copies of the target, formulas that rebuild it and bands cut from it, and the tables that resemble them."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.design.leakage.default_inputs import find_target_copies
from linreg.evaluation.diagnostics.leakage import find_leaking_inputs
from linreg.model.fitting import FitContext
from linreg.sources.factory import create_source
from tests.messages import assert_message

COPIES = {
    "log": np.log,
    "log to two decimals": lambda y: np.log(y).round(2),
    "float32 log": lambda y: np.log(y).astype("float32"),
    "root": np.sqrt,
    "square": lambda y: y**2,
    "reciprocal": lambda y: 1 / y,
    "thousands": lambda y: (y / 1000).round(1),
    "tax": lambda y: (0.2 * y + 0.2 * np.maximum(y - 50_000, 0)).round(2),
    "rank": lambda y: y.rank(),
    "percentile": lambda y: y.rank(pct=True),
    "log with missing values": lambda y: np.log(y).where(np.arange(len(y)) % 9 > 0),
}


def generate_salaries(row_count, seed=0):
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, row_count))
    g = rng.choice(list("pqr"), row_count)
    y = np.exp(10.8 + 0.35 * a + 0.2 * b + 0.2 * (g == "q") + 0.25 * noise).round()
    return pd.DataFrame({"a": a, "b": b, "g": g, "y": y})


def detect_copies(data, target="y"):
    source = create_source(data)
    return find_target_copies(source, target, [name for name in source.kinds if name != target])


def find_leaks(frame, target="y"):
    inputs = [name for name in frame if name != target]
    findings = lr.diagnose(lr.fit(frame, target, inputs), frame)
    leaks = [finding for finding in findings if finding.code == "leakage"]
    assert findings[: len(leaks)] == leaks
    return leaks


@pytest.mark.parametrize("row_count", [40, 300, 5000])
@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_detected_in_both_directions(kind, row_count):
    for seed in range(3):
        frame = generate_salaries(row_count, seed)
        frame["copy"] = COPIES[kind](frame["y"])
        assert detect_copies(frame) == ["copy"]
        if kind not in {"rank", "percentile"}:
            assert detect_copies(frame, "copy") == ["y"]


def test_several_copies_are_detected_in_a_table_sorted_by_the_target():
    frame = generate_salaries(300).sort_values("y")
    frame = frame.assign(log=np.log(frame["y"]).round(3), root=np.sqrt(frame["y"]))
    assert detect_copies(frame) == ["log", "root"]


def test_a_frame_a_scan_and_dask_agree(tmp_path):
    frame = generate_salaries(6000).assign(copy=lambda rows: np.log(rows["y"]))
    frame.to_csv(tmp_path / "salaries.csv", index=False)
    for data in (frame, lr.scan(tmp_path / "salaries.csv"), dd.from_pandas(frame, npartitions=4)):
        assert detect_copies(data) == ["copy"]


def test_a_table_without_a_copy_costs_no_pass(monkeypatch):
    source = create_source(generate_salaries(50_000))
    monkeypatch.setattr(source, "run_job", lambda _: pytest.fail("a pass was made"))
    assert find_target_copies(source, "y", ["a", "b", "g"]) == []


def test_a_column_that_is_a_copy_only_in_the_first_rows_is_kept():
    frame = generate_salaries(9000)
    assert detect_copies(frame.assign(x=np.where(frame.index < 2500, np.log(frame["y"]), frame["a"]))) == []


def test_wage_and_lwage_are_copies_of_each_other(reference):
    table = lr.read(reference / "tables" / "WAGE1.DTA")
    assert (detect_copies(table, "wage"), detect_copies(table, "lwage")) == (["lwage"], ["wage"])


@pytest.mark.parametrize("name", ["gbk.csv", "mixedscale.csv"])
def test_a_perfect_rank_correlation_in_a_small_exact_table_is_no_leak(cases, name):
    frame = lr.read(cases / name).frame
    assert detect_copies(frame, frame.columns[-1]) == find_leaks(frame, frame.columns[-1]) == []


def test_no_input_is_dropped_from_an_exact_fit():
    frame = generate_salaries(200).assign(x=lambda rows: rows["y"] / 1000)
    assert detect_copies(frame) == []
    assert [leak.columns for leak in find_leaks(frame)] == [("x",)]


@pytest.mark.parametrize("replicate_count", [1, 3])
@pytest.mark.parametrize("standards", [np.arange(1.0, 21), 0.5 * 1.4 ** np.arange(15), [1, 2, 5, 10, 20, 50]])
def test_a_calibration_keeps_its_input(standards, replicate_count):
    for seed in range(10):
        rng, x = np.random.default_rng(seed), np.repeat(standards, replicate_count)
        signal = (0.05 * x * (1 + 0.01 * rng.normal(size=len(x)))).round(4)
        temperature = 20 + np.linspace(0, 3, len(x)) + 0.3 * rng.normal(size=len(x))
        frame = pd.DataFrame({"x": x, "temperature": temperature, "y": signal})
        assert detect_copies(frame) == detect_copies(frame, "x") == []


@pytest.mark.parametrize("row_count", [15, 60, 400, 3000])
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_series_that_rise_together_are_no_copies(row_count, is_shuffled):
    for seed in range(10):
        increments = np.random.default_rng(seed).uniform(0.2, 2, (row_count, 3))
        frame = pd.DataFrame(increments.cumsum(axis=0).round(2), columns=["a", "b", "y"])
        frame["year"] = 1700 + np.arange(row_count)
        assert detect_copies(frame.sample(frac=1, random_state=0) if is_shuffled else frame) == []


def test_an_input_to_which_another_adds_is_no_copy():
    rng = np.random.default_rng(0)
    a, shift, noise = rng.normal(size=(3, 30))
    frame = pd.DataFrame({"a": a, "b": a + shift, "y": 100 * a + 0.001 * shift + 1e-5 * noise})
    assert frame["a"].rank().equals(frame["y"].rank())
    assert detect_copies(frame) == []


def test_a_chosen_copy_is_flagged_and_its_square_is_not_advised():
    frame = generate_salaries(300).assign(copy=lambda rows: np.log(rows["y"]))
    findings = lr.diagnose(lr.fit(frame, "y", ["a", "b", "copy"]), frame)
    assert_message(findings[0].message_text, "transformed copy", column="copy")
    assert not [finding for finding in findings if finding.code == "curvature" and "copy" in finding.columns]


@pytest.mark.parametrize(
    ("compute_operand", "msgid"),
    [
        (lambda y, size: (y - size).round(2), "addition"),
        (lambda y, size: (size - y).round(2), "addition"),
        (lambda y, size: ((y - size) / 1000).round(2), "addition"),
        (lambda y, size: (y / size).round(3), "multiplication"),
        (lambda y, size: (100 * size / y).round(1), "multiplication"),
    ],
)
def test_inputs_that_rebuild_the_target_are_flagged_first(compute_operand, msgid):
    frame = generate_salaries(300)
    frame["size"] = np.exp(10.5 + 0.35 * frame["a"] + 0.2 * frame["b"]).round(2)
    frame["margin"] = compute_operand(frame["y"], frame["size"]).where(frame.index % 25 > 0)
    [leak] = find_leaks(frame)
    assert set(leak.columns) == {"margin", "size"}
    assert_message(leak.message_text, msgid)
    context = FitContext.create(create_source(frame), lr.fit(frame, "y").spec)
    assert find_leaking_inputs(context) == leak.columns


def test_a_total_of_four_parts_is_flagged():
    frame = pd.DataFrame(np.random.default_rng(0).gamma(2, 50, (80, 6)).round(2), columns=list("abcdef"))
    [leak] = find_leaks(frame.assign(y=frame[list("acdf")].sum(axis=1)))
    assert set(leak.columns) == set("acdf")


def test_a_noisy_sum_or_product_is_no_leak():
    a, b, noise = np.random.default_rng(0).uniform(1, 9, (3, 200)).round(2)
    for y in (a + b + 0.05 * (noise - 5), a * b * (1 + 0.005 * (noise - 5)), 3 * a + 2 * b):
        assert find_leaks(pd.DataFrame({"a": a, "b": b, "y": y})) == []


@pytest.mark.parametrize(
    "cut_band",
    [
        lambda y: pd.qcut(y, 3, ["low", "middle", "high"]).astype(str),
        lambda y: pd.qcut(y, 10, labels=False),
        lambda y: (y > 60_000).astype(int),
        lambda y: pd.cut(y, [0, 3e4, 5e4, 1e5, np.inf], labels=list("wxyz")).astype(str),
    ],
)
@pytest.mark.parametrize("row_count", [60, 3000])
def test_a_band_is_flagged_first_and_stays_an_input(cut_band, row_count):
    frame = generate_salaries(row_count).assign(band=lambda rows: cut_band(rows["y"]))
    [leak] = find_leaks(frame)
    assert_message(leak.message_text, "its levels are ranges", column="band")
    assert detect_copies(frame) == []


def test_levels_that_are_far_apart_are_no_band():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        level, x, noise = rng.integers(0, 3, 120), *rng.normal(size=(2, 120))
        frame = pd.DataFrame({"x": x, "g": np.array(list("pqr"))[level], "y": 10 * level + x + noise / 2})
        assert not [leak for leak in find_leaks(frame) if leak.columns == ("g",)]


def test_a_level_in_which_the_target_is_always_zero_is_no_band():
    frame = generate_salaries(300).assign(status=lambda rows: np.where(rows.index % 7, "open", "closed"))
    frame["y"] = (frame["y"] - frame["y"].min() + 1).where(frame["status"] == "open", 0)
    assert find_leaks(frame) == []


@pytest.mark.parametrize("row_count", [40, 400])
@pytest.mark.parametrize(
    "compute_copy",
    [
        lambda y, noise: np.log(y) + 0.01 * noise,
        lambda y, noise: (1 + 0.01 * noise) / y,
        lambda y, _: pd.qcut(y, 20, labels=False),
    ],
)
def test_a_noisy_nonlinear_copy_is_flagged_and_stays_an_input(compute_copy, row_count):
    frame = generate_salaries(row_count)
    frame["copy"] = compute_copy(frame["y"], np.random.default_rng(1).normal(size=row_count))
    assert [leak.columns for leak in find_leaks(frame)] == [("copy",)]
    assert detect_copies(frame) == []


@pytest.mark.parametrize("row_count", [40, 400, 3000])
def test_a_strong_nonlinear_input_is_no_leak(row_count):
    for seed in range(5):
        a, b, noise = np.random.default_rng(seed).normal(size=(3, row_count))
        for y in (np.exp(a + 0.03 * noise), np.exp(a + 0.07 * b + 0.03 * noise)):
            assert find_leaks(pd.DataFrame({"a": a, "b": b, "y": y})) == []


def test_a_shared_trend_is_no_leak_but_a_copy_in_a_series_is():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(1, 2, (400, 3)).cumsum(axis=0), columns=["a", "b", "y"])
    assert find_leaks(frame) == []
    frame["fee"] = 0.03 * frame["y"] * (1 + 0.001 * rng.normal(size=400))
    assert [leak.columns for leak in find_leaks(frame)] == [("fee",)]


@pytest.mark.parametrize("row_count", [40, 400])
@pytest.mark.parametrize(
    "compute_total",
    [
        lambda price, count, rate: price * (1 + rate / 100),
        lambda price, count, rate: price * count * (1 - rate / 100),
        lambda price, count, rate: price * count + rate,
    ],
)
def test_a_total_with_a_rate_or_a_fee_is_flagged(compute_total, row_count):
    rng, frame = np.random.default_rng(0), generate_salaries(row_count)
    frame = frame.assign(
        price=rng.uniform(5, 60, row_count).round(2),
        count=rng.integers(1, 9, row_count),
        rate=rng.choice([0, 5, 10, 25], row_count),
    )
    frame["y"] = compute_total(frame["price"], frame["count"], frame["rate"]).round(2)
    [leak] = find_leaks(frame)
    assert {"price", "rate"} <= set(leak.columns) <= {"price", "count", "rate"}
    frame["y"] *= 1 + 0.1 * rng.normal(size=row_count)
    assert find_leaks(frame) == []


@pytest.mark.parametrize("row_count", [40, 400])
def test_a_band_with_a_mislabelled_row_is_flagged(row_count):
    frame = generate_salaries(row_count)
    frame["band"] = pd.qcut(frame["y"], 3, ["low", "middle", "high"]).astype(str)
    frame.loc[frame["y"].idxmax(), "band"] = "low"
    assert [leak.columns for leak in find_leaks(frame)] == [("band",)]


def test_a_binary_target_that_was_cut_from_an_input_is_flagged():
    frame = generate_salaries(300).rename(columns={"y": "salary"})
    frame["y"] = (frame["salary"] > 60_000).astype(int)
    [leak] = find_leaks(frame)
    assert_message(leak.message_text, "one threshold", column="salary")
    assert find_leaks(frame.drop(columns="salary")) == []
