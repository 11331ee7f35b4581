"""A table that has every kind of column, and a model that uses every kind of term."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from pytest import approx

import linreg as lr

EVERY_TERM = [
    lr.spline("a", df=3),
    lr.sqrt("b"),
    lr.ratio("a", "b"),
    lr.difference("b", "hour"),
    lr.category("hour"),
    lr.category("street", min_count=5),
    lr.date_part("day", "weekend"),
    lr.date_part("day", "year"),
    lr.interact(lr.number("hour"), "a"),
    lr.interact(lr.interact(lr.poly("b", 2), "a"), lr.date_part("day", "weekend")),
]
ROW_OPTIONS = {
    "missing": "indicator",
    "weights": lr.reciprocal("y", power=2),
    "filters": [
        lr.LevelFilter("open", ["Open"]),
        lr.LevelFilter("hour", [0, 1, 2, 3]),
        lr.RangeFilter("day", low="2023-02-01", high="2024-10-31"),
        lr.RangeFilter("y", high=55),
    ],
}


def generate_rentals(row_count=400, seed=0, missing_share=0.0):
    """Return `row_count` rows from `seed`. `missing_share` of a, b, street and day is missing."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": rng.uniform(1, 9, row_count).round(3),
            "b": rng.integers(0, 12, row_count).astype(float),
            "hour": rng.integers(0, 5, row_count),
            "street": rng.choice(["Elm", "High", "Mill"], row_count, p=[0.2, 0.5, 0.3]),
            "open": rng.choice(["Open", "Shut"], row_count, p=[0.85, 0.15]),
            "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700 * 24, row_count), "h"),
        }
    )
    frame.loc[[3, 5, 8, 13], "street"] = ["Quay", "Quay", "Rope", "Sand"]
    signal = 20 + 5 * np.sin(frame["a"]) + frame["b"] + frame["hour"] * frame["a"] / 2
    frame["y"] = (signal + rng.normal(size=row_count)).round(3)
    for name in ("a", "b", "street", "day"):
        frame[name] = frame[name].mask(rng.random(row_count) < missing_share)
    return frame


def assert_same_fit(model, frame, columns, target=None, weights=1.0):
    """Assert that `model` predicts `frame` as statsmodels does from `columns`, ranges included."""
    matrix = np.column_stack([np.ones(len(frame)), *columns]).astype(float)
    expected = sm.WLS(frame["y"] if target is None else target, matrix, weights).fit()
    prediction = expected.get_prediction()
    bounds = np.column_stack([prediction.predicted_mean, prediction.conf_int(obs=True)])
    actual = model.predict(frame)[["prediction", "low", "high"]].to_numpy()
    assert (model.metrics().rows_used, model.metrics().df_residual) == (len(frame), expected.df_resid)
    assert actual == approx(model.spec.target_transform.invert(bounds), rel=1e-7)
    return expected
