"""The accuracy of predictions for new cases whose target is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.core.formatting import format_percent, format_rounded, format_row_count
from linreg.core.messages import Message, Paragraph, join_sentences
from linreg.model.model import Model
from linreg.model.prediction.cases import match_columns
from linreg.parsing.series import parse_number_series

_MIN_REPORTED_BIAS = 0.01  # as a fraction of the RMSE


@dataclass(frozen=True)
class PredictionAccuracy:
    """Sums of the errors (actual − predicted). The results of separate chunks can be added."""

    row_count: int = 0
    error_sum: float = 0.0
    squared_error_sum: float = 0.0
    covered_count: int = 0  # of actual values inside their interval

    def __add__(self, other: PredictionAccuracy) -> PredictionAccuracy:
        return PredictionAccuracy(
            self.row_count + other.row_count,
            self.error_sum + other.error_sum,
            self.squared_error_sum + other.squared_error_sum,
            self.covered_count + other.covered_count,
        )

    @property
    def rmse(self) -> float:
        """The root mean squared error."""
        return float(np.sqrt(self.squared_error_sum / self.row_count))

    def describe_accuracy(self, level: float, average: bool) -> Paragraph:
        """Describe the errors. The result is empty if no row had an actual value.

        Args:
            level: The nominal coverage of the intervals.
            average: Whether the intervals were for a mean. If so, their coverage is not reported.
        """
        if not self.row_count:
            return join_sentences([])
        coverage = Message(
            "{count:,} ({fraction:.0%}) fell inside their {level} prediction interval.",
            count=self.covered_count,
            fraction=self.covered_count / self.row_count,
            level=format_percent(level),
        )
        return join_sentences([self._describe_errors(), None if average else coverage])

    def _describe_errors(self) -> Message:
        bias = self.error_sum / self.row_count
        params = {
            "rows": format_row_count(self.row_count),
            "rmse": format_rounded(self.rmse, 2),
            "bias": format_rounded(abs(bias), 2),
        }
        if bias > _MIN_REPORTED_BIAS * self.rmse:
            return Message(
                "On the {rows} with an actual value, the predictions were typically off by about {rmse}, and "
                "on average {bias} too low.",
                **params,
            )
        if bias < -_MIN_REPORTED_BIAS * self.rmse:
            return Message(
                "On the {rows} with an actual value, the predictions were typically off by about {rmse}, and "
                "on average {bias} too high.",
                **params,
            )
        return Message(
            "On the {rows} with an actual value, the predictions were typically off by about {rmse}.",
            **params,
        )


def measure_accuracy(model: Model, rows: pd.DataFrame, predictions: pd.DataFrame) -> PredictionAccuracy:
    """Compare the `predictions` of `model` with the target column of `rows`, if there is one."""
    target = model.spec.target
    column_indices = match_columns([target], rows)
    if target not in column_indices:
        return PredictionAccuracy()
    actual = parse_number_series(rows.iloc[:, column_indices[target]], model.training.formats.get(target))
    errors = actual - predictions["prediction"].to_numpy()
    errors = errors[np.isfinite(errors)]
    is_covered = (predictions["low"].to_numpy() <= actual) & (actual <= predictions["high"].to_numpy())
    return PredictionAccuracy(len(errors), float(errors.sum()), float(errors @ errors), int(is_covered.sum()))
