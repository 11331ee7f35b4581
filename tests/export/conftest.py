"""A table of shops, and models of it that cover every kind of term and option."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr

LEVELS = ["a*", "ab", "AB", "a?", 'say "hi", twice', "=1+1", "007", "<r>x</r>"]


@pytest.fixture(scope="session")
def shops():
    rng, row_count = np.random.default_rng(0), 160
    frame = pd.DataFrame(
        {
            "area": rng.uniform(1000, 1100, row_count).round(1),
            "spend": rng.lognormal(3, 1, row_count).round(2),
            "kind": np.resize(LEVELS, row_count),
            "floor": rng.integers(1, 4, row_count),
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, row_count), unit="D"),
            "visits": rng.integers(1, 9, row_count).astype(float),
        }
    )
    frame["twice"] = 2 * frame["area"]
    frame["sales"] = (frame["area"] + 90 * np.log(frame["spend"]) + rng.normal(0, 40, row_count)).round(2)
    frame.loc[5, "spend"] = np.nan
    return frame


@pytest.fixture(scope="session")
def every_term():
    floor = lr.category("floor", baseline=2)
    return [
        lr.poly("area", 3), lr.log("spend"), "kind", floor, "opened", "twice",
        lr.interact("area", floor), lr.interact("area", lr.log("spend")),
    ]  # fmt: skip


@pytest.fixture(scope="session")
def models(shops, every_term):
    features = ["area", "spend", "kind"]
    return {
        "every term": lr.fit(shops, "sales", every_term),
        "log target": lr.fit(shops, lr.log("sales"), every_term, weights="visits", without_rows=[3]),
        "no intercept": lr.fit(shops, "sales", features, intercept=False),
        "robust": lr.fit(shops, "sales", features, robust=True),
        "ridge": lr.fit(shops, "sales", features, penalty="ridge"),
        "unfinished": lr.fit(shops, "sales", features, solver="gd", alpha=0.1, iterations=20),
    }


@pytest.fixture(scope="session")
def new_shops(shops):
    """A case for every level, then one for each kind of out-of-range or invalid input."""
    rows = shops.drop(columns="sales").iloc[8:26].reset_index(drop=True).astype({"spend": object})
    rows.loc[8, "area"] = 1110
    rows.loc[9, "area"] = 5000
    rows.loc[10, "area"] = np.nan
    rows.loc[11, "kind"] = "a"
    rows.loc[12, "kind"] = "aB"
    rows.loc[13, "kind"] = " A* "
    rows.loc[14, "spend"] = 0
    rows.loc[15, "spend"] = "lots"
    rows.loc[16, "visits"] = np.nan
    rows.loc[17, "opened"] = pd.Timestamp("2023-01-01")
    return rows.assign(twice=2 * rows["area"])


@pytest.fixture(scope="session")
def line_model():
    return lr.fit(pd.DataFrame({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}), "y")
