"""Models for the live workbook's tests. A scenario is a model, its cases, and the argument `average`."""

from dataclasses import replace

import numpy as np
import pandas as pd

import linreg as lr
from linreg.design.spec import SearchOptimism
from linreg.model.fitting import FitContext
from linreg.sources.factory import create_source


def generate_rentals():
    """Return rows whose target is skewed and never negative, with a spread that grows with its mean."""
    rng, row_count = np.random.default_rng(1), 600
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 5000, row_count), unit="h")
    frame = pd.DataFrame(
        {
            "a": rng.uniform(1, 30, row_count).round(2),
            "b": rng.integers(0, 12, row_count).astype(float),
            "size": rng.choice([1, 2, 3, 9], row_count, p=[0.4, 0.3, 0.29, 0.01]),
            "street": rng.choice(["High", "Low", "Mill", "Rare"], row_count, p=[0.4, 0.3, 0.29, 0.01]),
            "open": rng.choice(["Yes", "No"], row_count, p=[0.9, 0.1]),
            "start": start + pd.to_timedelta(rng.choice([0, 366], row_count), unit="D"),
            "end": pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 90, row_count), unit="D"),
        }
    )
    return frame.assign(y=frame["a"] * rng.gamma(3, 1, row_count))


def build_cases(frame):
    """Return rows of `frame`, changed to hold each kind of unusual value."""
    cases = frame.drop(columns="y")[:20].astype({"size": float, "a": object})
    changes = [
        ("a", 0.0), ("a", 45.0), ("a", np.nan), ("a", "many"), ("b", 0.0), ("b", -1.0), ("b", np.nan),
        ("street", "Rare"), ("street", "New"), ("street", None), ("size", 9), ("size", 5), ("size", np.nan),
        ("start", pd.Timestamp("2020-11-30 23:00")), ("start", pd.NaT), ("open", "No"),
        ("end", pd.Timestamp("2022-03-01 23:00")), ("end", pd.Timestamp("2022-03-02")),
    ]  # fmt: skip
    for row, (name, value) in enumerate(changes):
        cases.loc[row, name] = value
    return cases


def fit_as_searched(frame, target, features, **options):
    """Return the model that a search would give, had it chosen these terms."""
    spec = replace(lr.fit(frame, target, features, **options).spec, optimism=SearchOptimism(1.1, 1.2))
    return FitContext.create(create_source(frame), spec).build_model()


def build_term_scenarios():
    """Return scenarios for every transform, for filled values and for filters."""
    frame = generate_rentals()
    incomplete = frame.copy()
    for offset, name in enumerate(["a", "street", "size", "start"]):
        incomplete.loc[offset::13, name] = None
    size, weekend = lr.category("size", min_count=20), lr.date_part("start", "weekend")
    terms = [
        lr.spline(lr.log("a"), 3), lr.sqrt("b"), lr.ratio("a", "b"), lr.difference("end", "start"),
        size, weekend, lr.category("street", min_count=20), lr.interact(lr.spline("a", 2), weekend),
        lr.interact(lr.interact(lr.number("size"), lr.sqrt("b")), weekend),
    ]  # fmt: skip
    date_parts = [lr.date_part("start", part) for part in ("hour", "weekday", "month", "year")]
    filters = [
        lr.LevelFilter("open", ["Yes"]),
        lr.LevelFilter("street", ["High", "Low", "Rare"]),
        lr.RangeFilter("a", low=2),
        lr.RangeFilter("size", high=3),
        lr.RangeFilter("end", "2022-01-05", "2022-03-01"),
    ]
    models = {
        "transforms": lr.fit(frame, "y", terms, missing="drop"),
        "filled": lr.fit(incomplete, "y", terms, missing="indicator"),
        "date parts": lr.fit(frame, "y", [*date_parts, lr.date_part("end", "quarter"), "b"]),
        "ratio": lr.fit(frame[frame["a"] < 4 * frame["b"]], "y", [lr.ratio("a", "b")]),
        "category and number": lr.fit(
            frame, "y", [size, lr.difference("size", "b"), "a"], penalty="lasso", strength=0.01
        ),
        "filters": lr.fit(frame, "y", ["a", "street"], filters=filters),
    }
    return {name: (model, build_cases(frame), False) for name, model in models.items()}


def build_range_scenarios():
    """Return scenarios for every variance model, floor and kind of weight."""
    frame = generate_rentals()
    cases, inputs = build_cases(frame), ["a", "b"]
    cases.loc[19, "a"] = -20.0
    grouped = frame.assign(shop=np.arange(len(frame)) % 20)
    models = {
        "held out": lr.fit(frame, "y", inputs),
        "root target": lr.fit(frame, lr.sqrt("y"), inputs),
        "searched": fit_as_searched(frame, "y", inputs, penalty="ridge"),
        "groups": lr.fit(grouped, "y", inputs, groups="shop"),
        "reciprocal of an input": lr.fit(frame, "y", inputs, weights=lr.reciprocal("a", 2)),
        "reciprocal of the target": lr.fit(frame, lr.sqrt("y"), inputs, weights=lr.reciprocal("y")),
        "weights that are a category": lr.fit(frame, "y", ["a", lr.category("size")], weights="size"),
        "share": lr.fit(frame.assign(y=1 * (frame["y"] > 40)), "y", inputs),
    }
    assert len(models["held out"].variance_model.knots) > 1
    averages = {
        f"average, {name}": (models[name], cases, True) for name in ("root target", "searched", "groups")
    }
    return {name: (model, cases, False) for name, model in models.items()} | averages


def build_wide_scenario():
    """Return a scenario like a searched model of house prices: over 300 columns, with a ridge penalty."""
    rng = np.random.default_rng(2)
    numbers = pd.DataFrame(rng.normal(size=(700, 8))).add_prefix("x")
    categories = pd.DataFrame(rng.choice(list("abcdefghijklmnopqrst"), (700, 14))).add_prefix("c")
    frame = numbers.mask(rng.random(numbers.shape) < 0.03).join(categories)
    frame["y"] = np.exp(numbers.sum(axis=1) / 8 + rng.normal(0, 0.1, 700))
    splines = [lr.spline(name) for name in numbers]
    terms = [*splines, *categories, lr.interact(splines[0], splines[1])]
    model = fit_as_searched(frame, lr.log("y"), terms, penalty="ridge", strength=0.1, missing="indicator")
    return {"wide": (model, frame[:6], False)}
