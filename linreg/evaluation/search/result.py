"""What a search returns."""

from dataclasses import dataclass

from linreg.core.display import Displayable
from linreg.core.messages import Message
from linreg.evaluation.search.steps import SearchPlan, SearchStep
from linreg.model.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult(Displayable):
    """The best model that a search found.

    Attributes:
        model: That model, fitted on every row. If there are no steps, it is the initial one.
        plan: The steps, and the means to leave some out.
        rmse: The error of the whole search on held-out rows, in the target's original units.
        initial_rmse: That of the initial model, on the same rows.
        method: The label of the validation scheme.
        searched_row_count: The number of rows that were searched.
        leaking_inputs: The inputs that were left out of both models, because they may give the answer away.
    """

    model: Model
    plan: SearchPlan
    rmse: float
    initial_rmse: float
    method: Message
    searched_row_count: int
    leaking_inputs: tuple[str, ...] = ()

    @property
    def steps(self) -> list[SearchStep]:
        """The changes to the initial model. Empty if no gain was larger than chance would give."""
        return list(self.plan.steps)

    @property
    def gain(self) -> float:
        """The share by which `rmse` is below `initial_rmse`."""
        return 1 - self.rmse / self.initial_rmse if self.plan.steps else 0.0
