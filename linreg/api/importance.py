"""The public function that ranks a model's inputs."""

import pandas as pd

from linreg.evaluation.assessment import create_training_context
from linreg.evaluation.importance.summary import ImportanceSummary
from linreg.model.model import Model
from linreg.sources.factory import Data


def compute_importance(model: Model, data: Data) -> pd.DataFrame:
    """Rank the inputs of a model by how much of its held-out accuracy rests on them.

    Args:
        model: The fitted model.
        data: Its training rows.

    Returns:
        A row for each input, most important first. The column `importance` is the increase in the held-out
        RMSE, in the target's units, if the input is replaced by its average in all of its terms. Inputs that
        overlap are replaced together: they have the same `rank` and `importance`, and `overlaps` names the
        others.
    """
    groups = ImportanceSummary.create(model, create_training_context(model, data)).ranking.groups
    rows = [
        (name, group.importance, rank, tuple(other for other in group.inputs if other != name))
        for rank, group in enumerate(groups, 1)
        for name in group.inputs
    ]
    return pd.DataFrame(rows, columns=["input", "importance", "rank", "overlaps"]).set_index("input")
