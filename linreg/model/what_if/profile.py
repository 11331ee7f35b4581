"""Profiles: the prediction and its range through one case, as each input varies."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.transforms.date_part import DatePart
from linreg.model.effects import round_input_value
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.cases import ParsedCases
from linreg.model.prediction.intervals import IntervalEvaluator
from linreg.model.what_if.variation import InputVariation

# The arrays "value", "prediction", "low" and "high", in increasing order of value.
type ProfilePoints = Mapping[str, FloatArray]

_POINT_COUNT = 61


@dataclass(frozen=True, eq=False)
class InputProfile:
    """The prediction and its range at values of one input. A value is a number, days or a level index.

    Attributes:
        name: The input that varies.
        curve: Its levels, or points over its training range, which is extended to the case's value.
            For a date with a daily or weekly cycle, they are the hours or the days around the case.
        choices: Its levels, or the round values in that range.
        case: The case itself. Its value is NaN if it is missing.
    """

    name: str
    curve: ProfilePoints
    choices: ProfilePoints
    case: ProfilePoints


def compute_input_profiles(
    evaluator: IntervalEvaluator, cases: ParsedCases, names: Sequence[str]
) -> list[InputProfile]:
    """Return the profile by `evaluator` of each of the inputs `names`, through the one case in `cases`."""
    model, profiles = evaluator.model, []
    for name in names:
        if name in model.encoder.levels:
            case_value = cases.values.codes[name].astype(float)
            curve = choices = np.arange(len(model.encoder.levels[name]), dtype=float)
        elif (cycle := _build_cycle_grid(model, name, cases.values.numbers[name][0])) is not None:
            case_value, choices = cases.values.numbers[name], cycle
            curve = np.union1d(cycle, case_value[np.isfinite(case_value)])
        else:
            case_value = cases.values.numbers[name]
            curve, choices = _build_number_grids(model, name, case_value)
        values = np.concatenate([curve, choices, case_value])
        fitted = InputVariation(evaluator, cases, name).compute_intervals(np.zeros(1, np.int64), values[None])
        prediction, low, high = evaluator.convert_to_original(fitted[:, 0])
        columns = {"value": values, "prediction": prediction, "low": low, "high": high}
        parts = (slice(len(curve)), slice(len(curve), -1), slice(-1, None))
        points = ({field: column[part] for field, column in columns.items()} for part in parts)
        profiles.append(InputProfile(name, *points))
    return profiles


def _build_cycle_grid(model: ModelParameters, name: str, case_days: float) -> FloatArray | None:
    """Return the hours or days around the case, if the model has a cycle that a coarser grid would alias."""
    parts = {t.part for t in model.spec.transforms if isinstance(t, DatePart) and t.column == name}
    days = model.training.ranges[name][1] if math.isnan(case_days) else case_days
    if "hour" in parts:
        return math.floor(days) + np.arange(24) / 24
    return days + np.arange(-7.0, 8.0) if parts & {"weekday", "weekend"} else None


def _build_number_grids(
    model: ModelParameters, name: str, case_value: FloatArray
) -> tuple[FloatArray, FloatArray]:
    minimum, maximum = model.training.ranges[name]
    grid = np.linspace(minimum, maximum, _POINT_COUNT)
    choices = np.unique([round_input_value(model, name, value) for value in grid.tolist()])
    known_value = case_value[np.isfinite(case_value)]
    limits = np.append([minimum, maximum], known_value)
    return np.union1d(np.linspace(limits.min(), limits.max(), _POINT_COUNT), known_value), choices
