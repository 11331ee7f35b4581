"""The notes of an inverse prediction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from linreg.core.formatting import format_list, format_number
from linreg.core.messages import Message, Text, join_sentences
from linreg.design.transforms.date_part import RecurringPart
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.cases import format_input_value
from linreg.model.what_if.roots import Interval
from linreg.sources.chunk import EPOCH


def to_solved_number(value: float | pd.Timestamp) -> float:
    """Return an estimate or a bound from `solve_input` as a number: a date in days since the epoch."""
    if pd.isna(value):
        return math.nan
    return (value - EPOCH) / pd.Timedelta(days=1) if isinstance(value, pd.Timestamp) else float(value)


def has_time_of_day(model: ModelParameters, name: str) -> bool:
    """Return whether the time of day matters to `model` in its date input `name`."""
    return RecurringPart(name, "hour") in model.spec.transforms or not all(
        bound.is_integer() for bound in model.training.ranges[name]
    )


def format_solved_value(model: ModelParameters, name: str, value: float) -> str:
    """Format an estimate or a bound of the input `name`. A date has a time only if training dates did."""
    if math.isinf(value):
        return format_number(value)
    if name in model.encoder.date_columns and not has_time_of_day(model, name):
        value = float(round(value))
    return format_input_value(model, name, value)


@dataclass(frozen=True)
class SolutionNotes:
    """Builds the notes on solving `model` for its input `name`."""

    model: ModelParameters
    name: str

    def describe_no_effect(self) -> Message:
        """Return the note for a prediction that is the same at every value of the input."""
        return Message(
            "No solution: for this case, the prediction does not change with {column}.", column=self.name
        )

    def describe_unreachable_target(self) -> Message:
        """Return the note for a target value that no value of the input gives."""
        return Message(
            "No solution: no value of {column} gives this {target}.",
            column=self.name,
            target=self.model.spec.target,
        )

    def describe_solution_count(
        self, solutions: Sequence[tuple[float, float, float]], reach: Interval, every_solution: bool
    ) -> Text:
        """Return the note for a curve that has no solution or several.

        Args:
            solutions: The estimate, low and high of each solution in the training range.
            reach: The lowest and the highest fitted value over the training range.
            every_solution: Whether each solution has a row. Otherwise the note lists them.
        """
        spec = self.model.spec
        params = {"column": self.name, "target": spec.target, "count": len(solutions)}
        if not solutions:
            lowest, highest = (format_number(float(spec.target_transform.invert(end)), 5) for end in reach)
            return Message(
                "No solution: none of the values of {column} in the range of the training data ({seen}) "
                "gives this {target}. The prediction stays between {lowest} and {highest}.",
                seen=self._format_interval(*self.model.training.ranges[self.name]),
                lowest=lowest,
                highest=highest,
                **params,
            )
        if len(solutions) == 1:
            return ""
        if every_solution:
            return Message("This is one of {count} values of {column} that give this {target}.", **params)
        items = [
            Message(
                "{estimate} ({interval})",
                estimate=format_solved_value(self.model, self.name, estimate),
                interval=self._format_interval(low, high),
            )
            for estimate, low, high in solutions
        ]
        return join_sentences(
            [
                Message(
                    "{count} values of {column} give this {target}: {solutions}.",
                    solutions=format_list(items, len(items)),
                    **params,
                ),
                Message("The estimate is the lowest of them."),
            ]
        )

    def describe_unbounded_range(self, interval: Interval) -> Text:
        """Return the note for `interval` if it lacks a bound, as one that reaches 0 does for a logarithm."""
        domain = self.model.spec.domains.get(self.name)
        has_low = not (domain.excludes(interval.low) if domain else math.isinf(interval.low))
        match has_low, math.isfinite(interval.high):
            case False, False:
                return Message(
                    "The slope of {column} is too weak to bound the estimate: the interval is unbounded.",
                    column=self.name,
                )
            case True, False:
                return Message(
                    "The slope of {column} is too weak to bound the estimate from above.", column=self.name
                )
            case False, True:
                return Message(
                    "The slope of {column} is too weak to bound the estimate from below.", column=self.name
                )
        return ""

    def describe_plausible_values(self, intervals: Sequence[Interval]) -> Text:
        """Return the note for `intervals` that hold no solution, but whose ranges hold the target value."""
        if not intervals:
            return ""
        return Message(
            "This {target} could still occur by chance with {column} from {intervals}.",
            target=self.model.spec.target,
            column=self.name,
            intervals=format_list([self._format_interval(*interval) for interval in intervals], style="or"),
        )

    def _format_interval(self, low: float, high: float) -> Message:
        low_text, high_text = (format_solved_value(self.model, self.name, value) for value in (low, high))
        return Message("{low} to {high}", low=low_text, high=high_text)
