"""The adaptive penalty."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import minimize
from scipy.stats import multivariate_normal

import linreg as lr
from linreg.solvers.adaptive import evidence
from linreg.solvers.adaptive.evidence import BlockSystem, invert_root

TERM_LISTS = {
    "lines": ["a", "b", "g"],
    "curves": [lr.spline("a"), lr.poly("b", 2), lr.category("k"), lr.log("a")],
    "products": [lr.spline("a", 3), "b", "g", lr.interact(lr.spline("a", 3), "g"), lr.interact("a", "b")],
    "categories": ["g", lr.category("k"), lr.interact("g", "k")],
    "product alone": ["a", lr.interact("a", "b")],
}


def generate_frame(row_count=300, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({
        "a": rng.uniform(1, 9, row_count),
        "b": rng.normal(50, 4, row_count),
        "g": rng.choice(["p", "q", "r"], row_count),
        "k": rng.choice([2, 5, 10, 20], row_count),
        "w": rng.uniform(0.5, 2, row_count),
    })  # fmt: skip
    signal = np.sin(frame["a"]) * (1 + (frame["g"] == "q")) + frame["b"] / 4 + np.sqrt(frame["k"])
    return frame.assign(y=signal + rng.normal(0, 0.3, row_count))


def predict(frame, terms, **options):
    return lr.fit(frame, "y", terms, **options).predict(frame)["prediction"].to_numpy()


def test_strengths_maximise_the_marginal_likelihood(monkeypatch):
    monkeypatch.setattr(evidence, "_POOLING_WEIGHT", 0.0)
    rng = np.random.default_rng(0)
    blocks = [rng.normal(size=(3, 60)), rng.normal(size=(4, 60))]
    target = 5 + rng.normal(0, 2, 3) @ blocks[0] + rng.normal(0, 0.5, 4) @ blocks[1] + rng.normal(size=60)
    design = np.vstack([np.ones(60), *blocks])
    system = BlockSystem(design @ design.T, design @ target, target @ target, 60, np.array([1, 3, 4]))
    contrasts = np.linalg.svd(np.ones((1, 60)))[2][1:]  # the intercept has a flat prior

    def compute_cost(log_variances):
        noise, first, second = np.exp(log_variances)
        covariance = noise * np.eye(60) + first * blocks[0].T @ blocks[0] + second * blocks[1].T @ blocks[1]
        return -multivariate_normal.logpdf(contrasts @ target, cov=contrasts @ covariance @ contrasts.T)

    noise, *variances = np.exp(minimize(compute_cost, np.zeros(3)).x)
    assert system.estimate_strengths(50)[1:] == approx(noise / np.array(variances), rel=1e-3)


def test_a_matrix_that_rounding_made_indefinite_has_a_root():
    assert np.isfinite(invert_root(np.array([[1.0, 1.0], [1.0, 1 - 1e-15]]))).all()


@pytest.mark.parametrize("name", TERM_LISTS)
@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"weights": "w"}], ids=str)
def test_a_vanishing_strength_gives_least_squares(name, options):
    frame, terms = generate_frame(), TERM_LISTS[name]
    actual = predict(frame, terms, penalty="adaptive", strength=1e-9, **options)
    assert actual == approx(predict(frame, terms, **options), abs=1e-3)


def test_the_fit_does_not_depend_on_units_or_the_baseline():
    frame, terms = generate_frame(), TERM_LISTS["products"]
    changed = frame.assign(a=1000 * frame["a"] + 7, b=-frame["b"], y=frame["y"] / 50)
    options = {"penalty": "adaptive", "strength": 1}
    actual = predict(changed, [*terms, lr.category("g", "r")], **options)
    assert 50 * actual == approx(predict(frame, terms, **options), rel=1e-6)


def test_it_shrinks_useless_inputs_more_than_ridge_can():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(80, 30))).add_prefix("x")
    frame["y"] = 10 * frame["x0"] + rng.normal(size=80)
    adaptive, ridge = (
        lr.fit(frame, "y", penalty=penalty).coefficients()["estimate"] for penalty in ("adaptive", "ridge")
    )
    assert adaptive["x0"] == approx(10, abs=0.3)
    assert np.linalg.norm(adaptive[2:]) < 0.7 * np.linalg.norm(ridge[2:])


def test_its_cross_validation_is_not_flattered_on_noise():
    frame = pd.DataFrame(np.random.default_rng(2).normal(size=(60, 41))).add_prefix("x")
    score = lr.cross_validate(frame, "x0", penalty="adaptive", strength=1)
    assert score.rmse > 0.98 * score.baseline_rmse
