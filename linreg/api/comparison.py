"""The public function that compares fitted models."""

from collections.abc import Iterable

import pandas as pd

from linreg.evaluation.comparison.models import (
    build_model_comparison_frame,
    compare_on_training_data,
    validate_models,
)
from linreg.model.model import Model
from linreg.sources.factory import Data


def compare_models(models: Iterable[Model], data: Data) -> pd.DataFrame:
    """Return a row for each model, with its F test against the row above if one is nested in the other.

    A model is refitted if it uses rows that another does not. The test uses the standard errors of the
    larger model, so it is the classical F test only if those are classical.

    Args:
        models: Fitted models, usually the smallest first.
        data: The table on which they were fitted.
    """
    return build_model_comparison_frame(compare_on_training_data(validate_models(models), data))
