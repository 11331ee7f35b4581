"""The prediction interval of a new case comes from the variance model alone."""

from dataclasses import fields

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import linreg as lr
from linreg.model.model import Model
from linreg.model.variance import ConstantVariance, VarianceModel
from tests.references import generate_shops


class SkewedProportionalVariance(VarianceModel):
    def compute_residual_scale(self, fitted, weights):
        return 0.1 * fitted / (1 if weights is None else weights)

    def compute_quantiles(self, level):
        return -level, 3 * level


class SkewedModel(Model):
    variance_model = SkewedProportionalVariance()


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("is_log_target", [False, True])
def test_predict_follows_an_asymmetric_variance_model_that_depends_on_the_fitted_value(
    is_weighted, is_log_target
):
    target = lr.log("y") if is_log_target else "y"
    model = lr.fit(generate_shops(), target, ["a", "b"], weights="w" if is_weighted else None)
    skewed_model = SkewedModel(*(getattr(model, field.name) for field in fields(model)))
    cases = generate_shops(20, seed=1)

    def predict_on_fitted_scale(candidate, average):
        values = candidate.predict(cases, 0.8, average)[["prediction", "low", "high"]].to_numpy().T
        return np.log(values) if is_log_target else values

    weights = cases["w"].to_numpy() if is_weighted else 1
    fitted, _, high = predict_on_fitted_scale(model, average=False)
    total_variance = ((high - fitted) / stats.t.ppf(0.9, 150 - 3)) ** 2
    fit_variance = total_variance - model.metrics().residual_sd ** 2 / weights
    scale = np.sqrt(fit_variance + (0.1 * fitted / weights) ** 2)
    expected = np.array([fitted, fitted - 0.8 * scale, fitted + 2.4 * scale])
    assert predict_on_fitted_scale(skewed_model, average=False) == approx(expected)
    assert skewed_model.predict(cases, average=True).equals(model.predict(cases, average=True))


def test_constant_variance_uses_the_default_for_a_missing_or_invalid_weight():
    variance_model = ConstantVariance(residual_sd=6, degrees_of_freedom=10, default_weight=4)
    weights = np.array([9, np.nan, 0, -1])
    assert variance_model.compute_residual_scale(np.zeros(4), weights).tolist() == [2, 3, 3, 3]
    assert variance_model.compute_residual_scale(np.zeros(2), None).tolist() == [3, 3]
    assert variance_model.compute_quantiles(0.9) == approx(stats.t.ppf([0.05, 0.95], 10))


def test_the_default_weight_is_the_mean_training_weight():
    frame = generate_shops()
    assert lr.fit(frame, "y", ["a"], weights="w").variance_model.default_weight == approx(frame["w"].mean())
