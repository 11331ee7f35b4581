import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import linreg as lr
from linreg.core.errors import LinregError
from linreg.design.resolution import build_spec
from linreg.least_squares.solve import solve_least_squares
from linreg.least_squares.splitters import RandomRunSplitter
from linreg.sources.chunk import Chunk
from linreg.sources.factory import create_source

ROW_COUNT = 140_001  # two blocks, the first of which has two tiles


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    columns = {
        "count": rng.integers(-5, 1000, ROW_COUNT),
        "flag": rng.random(ROW_COUNT) < 0.3,
        "size": rng.normal(1e4, 3, ROW_COUNT).astype(np.float32),
    }
    return pd.DataFrame(columns).assign(y=lambda f: f["count"] / 100 + f["flag"] + rng.normal(size=ROW_COUNT))


@pytest.mark.parametrize("missing_rows", [[], [0], [100_000, ROW_COUNT - 1]])
def test_a_large_numeric_table_matches_statsmodels_wherever_a_value_is_missing(frame, missing_rows):
    frame.loc[missing_rows, "size"] = np.nan
    complete = frame.dropna().astype(float)
    expected = sm.OLS(complete["y"], sm.add_constant(complete.drop(columns="y"))).fit(method="qr")
    model = lr.fit(frame, "y", robust=False)
    np.testing.assert_allclose(model.coefficients()["estimate"], expected.params, rtol=1e-8)
    np.testing.assert_allclose(model.coefficients()["std_error"], expected.bse, rtol=1e-8)
    assert model.training.missing_row_numbers == tuple(missing_rows)
    assert model.training.ranges == {name: (cells.min(), cells.max()) for name, cells in complete.items()}


def test_an_infinite_value_in_the_last_tile_is_reported(frame):
    frame.loc[ROW_COUNT - 2, "size"] = -np.inf
    with pytest.raises(LinregError, match=str(ROW_COUNT - 2)):
        lr.fit(frame, "y")


def test_each_fold_of_runs_sums_exactly_its_own_rows(frame):
    source, splitter = create_source(frame), RandomRunSplitter(ROW_COUNT, 5)
    spec = build_spec(source, "y", intercept=False, features=["count", "flag"])
    grams = solve_least_squares(source, spec, splitter).statistics.grams
    folds = splitter.assign_folds(Chunk({}, range(ROW_COUNT), range(ROW_COUNT)))
    assert grams[:, 0, 0].tolist() == np.bincount(folds).tolist()
    assert grams[:, 1, 1].tolist() == np.bincount(folds, frame["count"] ** 2).tolist()
