"""Prediction without the inputs whose coefficients the lasso set to zero."""

from collections.abc import Collection

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray
from linreg.model.parameters import ModelParameters


def find_computable_columns(model: ModelParameters, inputs: Collection[str]) -> BoolArray:
    """Return a mask of the `model.columns` that depend only on `inputs`."""
    available = set(inputs)
    return np.array([available.issuperset(column.input_columns) for column in model.columns])


def compute_reduced_whitener(model: ModelParameters, inputs: Collection[str]) -> FloatArray:
    """Return the whitener of `model` restricted to `inputs`, padded with zeros for the other columns.

    A substitute for a missing input would inflate the leverage if another input is correlated with it.
    """
    is_computable = find_computable_columns(model, inputs)
    if is_computable.all():
        return model.estimates.whitener
    whitener = np.zeros_like(model.estimates.whitener)
    root = np.linalg.qr(model.gram_root[:, is_computable], mode="r")
    whitener[np.ix_(is_computable, is_computable)] = np.linalg.inv(root)
    return whitener
