import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import Lasso, Ridge

import linreg as lr
from linreg.core.progress import on_progress
from linreg.least_squares.splitters import RandomSplitter
from linreg.linalg.lasso import solve_lasso_path
from linreg.sources.chunk import Chunk
from tests.references import generate_shops


def create_reference_model(penalty, strength, row_count):
    return (
        Ridge(alpha=strength * row_count)
        if penalty == "ridge"
        else Lasso(alpha=strength, tol=1e-13, max_iter=10**5)
    )


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("row_count", [80, 3000])
def test_fits_and_their_cross_validation_equal_scikit_learn(penalty, row_count):
    frame = generate_shops(row_count)[["a", "b", "w", "y"]]
    inputs = frame.iloc[:, :3]
    z = (inputs - inputs.mean()) / inputs.std()
    model = lr.fit(frame, "y", penalty=penalty, strength=0.4)
    expected = create_reference_model(penalty, 0.4, row_count).fit(z, frame["y"])
    assert model.coefficients()["estimate"][1:].tolist() == approx(
        (expected.coef_ / inputs.std()).tolist(), abs=1e-7
    )
    assert model.predict(frame)["prediction"].tolist() == approx(expected.predict(z).tolist())
    assert model.coefficients().iloc[:, 1:].isna().all(axis=None)

    folds = RandomSplitter(row_count, 10).assign_folds(Chunk({}, range(row_count), range(row_count)))
    errors = []
    for is_held_out in (folds == fold for fold in range(10)):
        fitted = create_reference_model(penalty, 0.4, (~is_held_out).sum()).fit(
            z[~is_held_out], frame["y"][~is_held_out]
        )
        errors += list(frame["y"][is_held_out] - fitted.predict(z[is_held_out]))
    assert lr.cross_validate(frame, "y", penalty=penalty, strength=0.4).rmse == approx(
        np.sqrt(np.mean(np.square(errors)))
    )


def test_a_cross_validated_lasso_drops_irrelevant_inputs_and_reduces_the_error():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2060, 30)))
    frame["y"] = 3 * frame[0] - 2 * frame[1] + rng.normal(size=2060)
    lasso, unpenalised = lr.fit(frame[:60], "y", penalty="lasso"), lr.fit(frame[:60], "y")
    assert (lasso.coefficients()["estimate"] == 0).sum() > 12
    errors = [
        (model.predict(frame[60:])["prediction"] - frame["y"][60:]).std() for model in (lasso, unpenalised)
    ]
    assert errors[0] < 0.9 * errors[1]


def test_dropped_lasso_slopes_are_exactly_zero_among_collinear_inputs():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(80, 1)) + 1e-3 * rng.normal(size=(80, 6)) + 50)
    frame["y"] = 3 * frame[0] + rng.normal(size=80)
    slopes = lr.fit(frame, "y", penalty="lasso", strength=0.5).coefficients()["estimate"][1:].abs()
    assert (slopes == 0).any() and not slopes.between(0, 1e-6, inclusive="neither").any()


def generate_hard_inputs(kind):
    rng = np.random.default_rng(2)
    inputs = rng.normal(size=(25 if kind == "wide" else 120, 60))
    if kind == "correlated":
        inputs = 0.01 * inputs + rng.normal(size=(120, 1))
    elif kind == "powers":
        inputs = np.hstack([(inputs[:, :5] + 4) ** power for power in range(1, 13)])
    elif kind == "duplicates":
        inputs[:, 30:] = np.hstack([inputs[:, :15], inputs[:, :15] - inputs[:, 15:30]])
    inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    return inputs, np.sin(3 * inputs[:, 0]) + inputs[:, 1:9].sum(axis=1) + 0.1 * rng.normal(size=len(inputs))


@pytest.mark.parametrize("kind", ["independent", "correlated", "powers", "duplicates", "wide"])
@pytest.mark.parametrize("strength_count", [1, 30])
def test_the_lasso_meets_the_optimality_conditions(kind, strength_count):
    inputs, target = generate_hard_inputs(kind)
    strengths = np.geomspace(1e-5, 10, strength_count)[::-1]
    path = solve_lasso_path(inputs.T @ inputs / len(target), target @ inputs / len(target), strengths)
    for slopes, strength in zip(path, strengths, strict=True):
        correlations = (target - inputs @ slopes) @ inputs / len(target) / strength
        assert correlations[slopes != 0] == approx(np.sign(slopes[slopes != 0]), abs=1e-6)
        assert np.abs(correlations).max() < 1 + 1e-6


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "adaptive"])
def test_a_progress_listener_can_cancel_a_penalised_fit(penalty):
    fractions = []

    def cancel_halfway(task, fraction):
        fractions.append(fraction)
        if fraction > 0.5:
            raise InterruptedError(task)

    with on_progress(cancel_halfway), pytest.raises(InterruptedError):
        lr.fit(generate_shops(80)[["a", "b", "y"]], "y", penalty=penalty)
    assert fractions == approx([fold / 11 for fold in range(7)])


@pytest.mark.parametrize(("offset", "strength"), [(1e9, 0.1), (1e5, 1e-6)])
def test_ridge_without_an_intercept_validates_inputs_whose_mean_is_far_from_zero(offset, strength):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(60, 3)) + np.array([offset, offset / 10, 0])
    target = inputs[:, 2] + rng.normal(size=60)
    z = inputs / inputs.std(axis=0, ddof=1)
    folds = RandomSplitter(60, 10).assign_folds(Chunk({}, range(60), range(60)))
    errors = []
    for is_held_out in (folds == fold for fold in range(10)):
        reference = Ridge(alpha=strength * 54, fit_intercept=False, solver="svd")
        reference.fit(z[~is_held_out], target[~is_held_out])
        errors += list(target[is_held_out] - reference.predict(z[is_held_out]))
    frame = pd.DataFrame(inputs).assign(y=target)
    score = lr.cross_validate(frame, "y", intercept=False, penalty="ridge", strength=strength)
    assert score.rmse == approx(np.sqrt(np.mean(np.square(errors))))
