"""Inverse prediction: the values of one input that give a target value.

The range of a solution is the set of values at which `predict` gives a range that contains the target value.
For a straight line with the textbook's ranges, that is Fieller's interval.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message, Text, join_sentences
from linreg.core.names import match_names
from linreg.core.progress import report_progress
from linreg.core.validation import validate_integer, validate_level
from linreg.design.columns import find_sole_transform
from linreg.design.transforms.arithmetic import Difference, Ratio
from linreg.design.transforms.base import ScalarTransform
from linreg.design.transforms.date_part import DatePart
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.missing import MissingIndicator
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.cases import to_timestamp
from linreg.model.prediction.intervals import IntervalEvaluator
from linreg.model.prediction.predict import CaseData
from linreg.model.what_if.roots import Crossings, Interval, SearchGrid, find_crossings
from linreg.model.what_if.solution_notes import SolutionNotes
from linreg.model.what_if.unknowns import (
    Cases,
    combine_cases,
    compute_prediction_notes,
    parse_unknowns,
    to_target_series,
)
from linreg.model.what_if.variation import InputVariation

NO_SOLVABLE_INPUT_MESSAGE = Message(
    "This model has no input to solve for. Solving needs a numeric or date input, not a category or parts "
    "of a date."
)
_BLOCK_ROW_COUNT = 2000
_LINE_CELL_COUNT, _CURVE_CELL_COUNT = 32, 256
# Distances beyond the training range, as multiples of its width. A high power would overflow at the far ones.
_NEAR_DISTANCES = np.geomspace(2.0**-5, 2.0**20, 26)
_FAR_DISTANCES = np.geomspace(1e8, 1e100, 24)
_EDGE_OFFSET = 1e-7  # a point this close to each end of the range reveals a turning point in the end cell
_MAX_DAYS = 100_000.0  # from 1970, within the years that a timestamp can hold


@dataclass(frozen=True)
class _Answer:
    solutions: list[tuple[float, float, float]]  # estimate, low and high
    note: Text = ""


def list_solvable_inputs(model: ModelParameters) -> list[str]:
    """Return the inputs of `model` with which the prediction varies continuously."""
    stepwise = {*model.encoder.levels, *(t.column for t in model.spec.transforms if isinstance(t, DatePart))}
    return [name for name in model.required_inputs if name not in stepwise]


def resolve_unknown(model: ModelParameters, column: str) -> str:
    """Return the spelling in `model` of `column`. Raise LinregError unless it can be solved for."""
    names = list_solvable_inputs(model)
    if indices := match_names([str(column)], names).get(str(column)):
        return names[indices[0]]
    if not names:
        raise LinregError(NO_SOLVABLE_INPUT_MESSAGE)
    raise LinregError(
        Message(
            "{column} cannot be solved for. Choose an input that varies continuously in the model: {inputs}.",
            column=str(column),
            inputs=format_list(names, 30, style="or"),
        )
    )


def solve_input(
    model: ModelParameters,
    column: str,
    target_values: Any,
    fixed: CaseData | None,
    level: float,
    replicates: int,
    every_solution: bool,
) -> pd.DataFrame:
    """Implement `Model.solve_input` for `model`, which documents the other arguments."""
    name, targets = resolve_unknown(model, column), to_target_series(target_values)
    cases = combine_cases(model, targets, fixed)
    solutions = solve_cases(model, name, cases, level, replicates, every_solution)
    return solutions.set_axis(targets.index.take(solutions.index.to_numpy()))


def solve_cases(
    model: ModelParameters, name: str, cases: Cases, level: float, replicates: int, every_solution: bool
) -> pd.DataFrame:
    """Solve for the input `name` in each of `cases`, which hold the target and the other inputs.

    The result is indexed by position in `cases`. The other arguments are as for `Model.solve_input`.
    """
    level, replicates = validate_level(level), validate_integer("replicates", replicates)
    unknowns = parse_unknowns(model, name, cases)
    variation = InputVariation(IntervalEvaluator(model, level, False, replicates), unknowns.cases, name)
    answers = [_Answer([])] * len(unknowns.targets)
    valid_rows = np.flatnonzero(unknowns.cases.is_usable & np.isfinite(unknowns.targets))
    valid_answers = _find_answers(
        variation, unknowns.case_indices[valid_rows], unknowns.targets[valid_rows], every_solution
    )
    for row, answer in zip(valid_rows.tolist(), valid_answers, strict=True):
        answers[row] = answer

    frames = []
    counts = np.array([len(answer.solutions) for answer in answers], dtype=np.int64)
    for rank in range(counts.max(initial=1) if every_solution else 1):
        values = np.full((len(answers), 3), np.nan)
        for row in np.flatnonzero(counts > rank).tolist():
            values[row] = answers[row].solutions[rank]
        # The notes of a prediction at the solution report extrapolation, and a fixed input that is invalid.
        all_notes = compute_prediction_notes(model, name, cases, values[:, 0], level)
        case_notes = np.where((counts > rank) | ~unknowns.cases.is_usable, all_notes, "")
        notes = [
            str(join_sentences(parts))
            for parts in zip(unknowns.notes, (answer.note for answer in answers), case_notes, strict=True)
        ]
        frame = pd.DataFrame(values, columns=["estimate", "low", "high"])
        if name in model.encoder.date_columns:
            frame = frame.where(np.isfinite(values)).apply(to_timestamp)
        frames.append(frame.assign(note=pd.array(notes, dtype="str"))[(counts > rank) | (rank == 0)])
    return pd.concat(frames).sort_index(kind="stable")


def _find_answers(
    variation: InputVariation, case_indices: IntArray, targets: FloatArray, every_solution: bool
) -> Iterator[_Answer]:
    model, name = variation.evaluator.model, variation.name
    is_straight = is_straight_line(model, name)
    grid, notes = _build_grid(model, name, is_straight), SolutionNotes(model, name)
    for start in range(0, len(targets), _BLOCK_ROW_COUNT):
        if start:
            report_progress(Message("Solving"), start / len(targets))
        block = slice(start, start + _BLOCK_ROW_COUNT)
        for crossings in find_crossings(variation, grid, case_indices[block], targets[block]):
            if crossings.is_flat:
                yield _Answer([], notes.describe_no_effect())
            elif is_straight:
                yield _interpret_line(crossings, grid, notes)
            else:
                yield _interpret_curve(crossings, grid, notes, every_solution)


def _interpret_line(crossings: Crossings, grid: SearchGrid, notes: SolutionNotes) -> _Answer:
    if not crossings.roots:
        return _Answer([], notes.describe_unreachable_target())
    root, intervals = crossings.roots[0], crossings.intervals
    interval = _find_nearest_interval(intervals, root)
    # A weak slope leaves two unbounded intervals. Either one alone would cover too few cases.
    if intervals and (intervals[0].low, intervals[-1].high) == grid.domain:
        interval = grid.domain if interval in (intervals[0], intervals[-1]) else interval
    return _Answer([(root, *interval)], notes.describe_unbounded_range(interval))


def _interpret_curve(
    crossings: Crossings, grid: SearchGrid, notes: SolutionNotes, every_solution: bool
) -> _Answer:
    minimum, maximum = grid.training_range
    roots = [root for root in crossings.roots if minimum <= root <= maximum]
    intervals = [_find_nearest_interval(crossings.intervals, root) for root in roots]
    other_intervals = [
        Interval(max(low, minimum), min(high, maximum))
        for low, high in crossings.intervals
        if (low, high) not in intervals and low < maximum and high > minimum
    ]
    solutions = [(root, *interval) for root, interval in zip(roots, intervals, strict=True)]
    sentences = [
        notes.describe_solution_count(solutions, crossings.reach, every_solution),
        *dict.fromkeys(map(notes.describe_unbounded_range, intervals)),
        notes.describe_plausible_values(other_intervals),
    ]
    return _Answer(solutions, join_sentences(sentences))


def _find_nearest_interval(intervals: list[Interval], root: float) -> Interval:
    """At a low level, an asymmetric range may exclude its own prediction. An exact fit has no width."""
    return min(
        intervals, key=lambda bounds: max(bounds.low - root, root - bounds.high), default=Interval(root, root)
    )


def is_straight_line(model: ModelParameters, name: str) -> bool:
    """Return whether the fit of `model` is linear in `name`, or in one increasing function of it."""
    if isinstance(find_sole_transform(model.columns, name), ScalarTransform):
        return True
    for column in model.columns:
        factors = [
            (basis.transform, power)
            for basis, power in column.monomial
            if name in basis.transform.input_columns
        ]
        match factors:
            case [] | [(Identity() | Difference() | MissingIndicator(), 1)]:
                continue
            case [(Ratio(first=numerator), 1)] if numerator == name:
                continue
        return False
    return True


def _build_grid(model: ModelParameters, name: str, is_straight: bool) -> SearchGrid:
    minimum, maximum = model.training.ranges[name]
    width, point_count = maximum - minimum, (_LINE_CELL_COUNT if is_straight else _CURVE_CELL_COUNT) + 1
    distances = np.append(_NEAR_DISTANCES, _FAR_DISTANCES) if is_straight else _NEAR_DISTANCES
    parts = [
        np.linspace(minimum, maximum, point_count),
        np.array([minimum + _EDGE_OFFSET * width, maximum - _EDGE_OFFSET * width]),
        maximum + width * distances,
    ]
    if 0 < 10 * minimum < maximum:  # a logarithm or a ratio varies fastest near the minimum
        parts.append(np.geomspace(minimum, maximum, point_count))
    if domain := model.spec.domains.get(name):
        parts.append(domain.minimum + (minimum - domain.minimum) / (1 + np.append(distances, math.inf)))
    else:
        parts.append(minimum - width * distances)
    points = np.concatenate(parts)
    if any(isinstance(item, Ratio) and item.second == name for item in model.spec.variables):
        points = points[points != 0]  # a missing value, whose prediction is not on the curve
    if domain:
        points = points[~domain.excludes(points)]
    if name in model.encoder.date_columns:
        points = np.clip(points, min(-_MAX_DAYS, minimum), max(_MAX_DAYS, maximum))
    bounds = Interval(domain.minimum if domain else -math.inf, math.inf)
    return SearchGrid(np.unique(points), Interval(minimum, maximum), bounds)
