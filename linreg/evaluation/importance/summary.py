"""The ranking together with the effects of the top inputs, as the Model page and the report show them."""

from dataclasses import dataclass
from functools import cached_property

from linreg.evaluation.importance.effect_curves import (
    EffectCurve,
    compute_effect_curve,
    select_plotted_inputs,
)
from linreg.evaluation.importance.ranking import InputRanking, rank_inputs
from linreg.evaluation.importance.sample import EncodedSample
from linreg.linalg.blas import limit_blas_threads
from linreg.model.fitting import FitContext
from linreg.model.model import Model

TOP_INPUT_COUNT = 3


@dataclass(frozen=True, eq=False)
class ImportanceSummary:
    """The `ranking` of a model's inputs, and the `sample` from which their effects are computed."""

    sample: EncodedSample
    ranking: InputRanking

    @classmethod
    @limit_blas_threads()
    def create(cls, model: Model, context: FitContext) -> ImportanceSummary:
        """Rank the inputs of `model`, whose spec and training rows are those of `context`."""
        sample = EncodedSample(model, context)
        return cls(sample, rank_inputs(sample))

    @cached_property
    def plotted_inputs(self) -> list[str]:
        """The inputs that have an effect curve, in order of importance."""
        return select_plotted_inputs(self.sample, self.ranking)

    @cached_property
    def top_curves(self) -> list[EffectCurve]:
        """The effects of the first `TOP_INPUT_COUNT` of `plotted_inputs`."""
        return [compute_effect_curve(self.sample, name) for name in self.plotted_inputs[:TOP_INPUT_COUNT]]
