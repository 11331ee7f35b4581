"""The public interface of a fitted model."""

import pandas as pd
from numpy.typing import ArrayLike

from linreg.core.display import Displayable
from linreg.core.messages import Text
from linreg.model.inference import (
    compute_coefficient_frame,
    compute_metrics,
    compute_standardised_frame,
    compute_term_tests,
)
from linreg.model.parameters import Metrics, ModelParameters
from linreg.sources.factory import Data
lazy from linreg.model.notes import build_model_notes
lazy from linreg.model.prediction.predict import CaseData, predict_rows
lazy from linreg.model.what_if.inversion import solve_input


class Model(ModelParameters, Displayable):
    """A fitted model, as `fit` and `load` return it. Its fields are those of `ModelParameters`."""

    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """Return the columns estimate, std_error, t, p, low and high, in original units.

        Args:
            level: The confidence level of the interval from low to high.
        """
        return compute_coefficient_frame(self, level)

    def standardised(self) -> pd.DataFrame:
        """Return each column's coefficient in standard deviations, and its variance inflation factor."""
        return compute_standardised_frame(self)

    def term_tests(self) -> pd.DataFrame:
        """Return a type II F test of each term: given the other terms, except its own interactions."""
        return compute_term_tests(self)

    def metrics(self, data: Data | None = None) -> Metrics:
        """Return the measures of fit.

        Args:
            data: The training rows. Without them, `mae` is None.
        """
        return compute_metrics(self, data)

    def predict(self, rows: CaseData, level: float = 0.95, average: bool = False) -> pd.DataFrame:
        """Return the columns prediction, low, high and note, with one row for each case.

        Args:
            rows: The new cases: a DataFrame, a Series, a dict, or the result of `read` or `scan`.
                For a Dask DataFrame, the result is a lazy Dask DataFrame.
            level: The coverage of the interval from low to high.
            average: If true, the interval is for the mean of all such cases instead of one new case,
                and a log target's prediction is the mean instead of the median.
        """
        return predict_rows(self, rows, level, average)

    def solve_input(
        self,
        column: str,
        target_values: ArrayLike,
        fixed: CaseData | None = None,
        level: float = 0.95,
        replicates: int = 1,
        *,
        every_solution: bool = False,
    ) -> pd.DataFrame:
        """Return the value of one input that gives each target value: columns estimate, low, high and note.

        From low to high, the range of `predict` contains the target value. A bound is infinite if the slope
        is too weak. A straight line is extrapolated; a curve is solved within the training range only, and
        the estimate is its lowest solution, or NaN if it has none. The note lists any other solutions.

        Args:
            column: The input to solve for: a number or a date.
            target_values: One value or a sequence, in the target's units. A Series keeps its index.
            fixed: The other inputs, as for `predict`: one case, or one for each target value.
            level: The coverage of the interval from low to high.
            replicates: The number of readings of which each target value is the mean, on the fitted scale.
            every_solution: If true, each solution has a row, with the index of its target value.
        """
        return solve_input(self, column, target_values, fixed, level, replicates, every_solution)

    @property
    def notes(self) -> list[str]:
        """The caveats to show with any result of this model. The first is always the row count."""
        return [str(message) for message in self.note_messages]

    @property
    def note_messages(self) -> list[Text]:
        """`notes` before rendering: the row count, one for each redundant column, then the cautions."""
        return build_model_notes(self)
