"""A DataFrame, a scanned file and a Dask cluster give the same results."""

import os
import time

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import linreg as lr
from linreg.io.formats.csv import body_reader
from linreg.parsing import cells
from tests.references import generate_shops

FEATURES = [lr.poly("a", 2), "b", "g", lr.interact("b", "g")]


@pytest.fixture(scope="module")
def frame():
    """A level and a missing value occur only in the last rows. A quadratic term causes a finding."""
    frame = generate_shops(30_000).assign(y=lambda f: f["y"] + 0.5 * (f["b"] - 20) ** 2)
    frame.loc[29_990:, "g"] = "west"
    frame.loc[29_999, "a"] = np.nan
    return frame


@pytest.fixture(scope="module")
def cluster():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"}, **options
        ) as workers,
        Client(workers) as client,
    ):
        yield client


def compute_results(data):
    model = lr.fit(data, "y", FEATURES, weights="w", robust=True)
    return [
        *model.coefficients()[["estimate", "std_error"]].to_numpy().ravel(),
        model.metrics(data).mae,
        model.metrics().rows_used,
        *lr.fit(data, "y").coefficients()["estimate"],
        *lr.fit(data, lr.log("y"), ["a", "b"], solver="qr").coefficients()["estimate"],
        lr.cross_validate(data, "y", ["a", "b"]).rmse,
        lr.cross_validate(data, "y", ["a", "g"], penalty="ridge").rmse,
        *lr.sweep(data, "y", ["a", "b"], alphas=[0.3], iterations=20, solver="sgd").runs[0].costs,
    ], [finding.message for finding in lr.diagnose(model, data) if not finding.rows]


def assert_same_results(data, frame):
    (values, messages), (expected, expected_messages) = compute_results(data), compute_results(frame)
    assert values == approx(expected, rel=1e-9)
    assert messages == expected_messages != []


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_scanned_file_matches_a_frame(frame, tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(body_reader, "CHUNK_BYTES", 400_000)
    monkeypatch.setattr(cells, "MAX_BLOCK_CELLS", 25_000)
    path = tmp_path / f"shops.{suffix}"
    if suffix == "csv":
        path.write_text(frame.to_csv(index=False).replace("\n,", "\noops,"))
    else:
        frame.to_parquet(path, row_group_size=4000)
    scan = lr.scan(path)
    assert sum(1 for _ in scan.chunks()) > 3
    assert_same_results(scan, frame)
    model = lr.fit(scan, "y", FEATURES)
    pd.testing.assert_frame_equal(model.predict(scan), model.predict(lr.read(path)))
    pd.testing.assert_frame_equal(model.predict(scan).iloc[:, :3], model.predict(frame).iloc[:, :3])


def test_a_dask_cluster_matches_a_frame(frame, cluster):
    dask_frame = dd.from_pandas(frame, npartitions=11)
    assert_same_results(dask_frame, frame)
    model = lr.fit(dask_frame, "y", FEATURES)
    pd.testing.assert_frame_equal(
        model.predict(dask_frame).compute(), model.predict(frame), check_dtype=False
    )


def generate_partition(seed, log_directory):
    """Run on a worker, so the client never holds the rows. Exit on the second call for seed 5, mid-fit."""
    log_path = log_directory / f"calls {seed}"
    with log_path.open("a") as log:
        log.write(f"{os.getpid()}\n")
    if seed == 5 and len(log_path.read_text().split()) == 2:
        os._exit(1)
    time.sleep(0.01)
    return generate_shops(1000, seed)[["a", "b", "y"]]


def test_a_fit_recovers_from_a_worker_exit(cluster, tmp_path):
    dask_frame = dd.from_map(
        generate_partition,
        range(12),
        log_directory=tmp_path,
        meta=generate_shops(1)[["a", "b", "y"]].iloc[:0],
    )
    actual = lr.fit(dask_frame, "y", ["a", "b"]).coefficients()
    pd.testing.assert_frame_equal(
        actual,
        lr.fit(pd.concat(generate_shops(1000, seed) for seed in range(12)), "y", ["a", "b"]).coefficients(),
        rtol=1e-10,
    )
    worker_pids = (tmp_path / "calls 5").read_text().split()
    assert len(worker_pids) == 3 and worker_pids[1] != worker_pids[2] and str(os.getpid()) not in worker_pids


@settings(max_examples=12)
@given(st.sampled_from([30, 2500]), st.lists(st.floats(0, 1), max_size=5), st.sampled_from(["exact", "qr"]))
def test_partition_boundaries_do_not_change_predictions(row_count, split_fractions, solver):
    frame = generate_shops(row_count)
    edges = [0, *sorted(int(fraction * row_count) for fraction in split_fractions), row_count]
    with dask.config.set(scheduler="sync"):
        dask_frame = dd.from_map(
            lambda start, stop: frame.iloc[start:stop], edges[:-1], edges[1:], meta=frame.iloc[:0]
        )
        actual = lr.fit(dask_frame, "y", FEATURES, solver=solver).predict(frame)
    pd.testing.assert_frame_equal(actual, lr.fit(frame, "y", FEATURES).predict(frame), rtol=1e-10)
