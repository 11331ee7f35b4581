"""The average prediction as one input varies, with its band and the partial residuals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.input_values import InputValues
from linreg.design.transforms.arithmetic import Ratio
from linreg.design.transforms.base import Transform
from linreg.design.transforms.date_part import PART_LEVELS, RecurringPart
from linreg.evaluation.importance.ranking import InputRanking, count_few_rows
from linreg.evaluation.importance.sample import EncodedSample
from linreg.evaluation.samples import MAX_POINTS
from linreg.model.effects import round_input_value
from linreg.model.factors import (
    TransformOutputs,
    compute_outputs,
    multiply_factors,
    split_transforms,
)
from linreg.model.prediction.cases import format_input_value
from linreg.sources.sampling import draw_positions

_MAX_GRID_SIZE = 90
_MIN_LEVELS, _MAX_LEVELS, _MAX_LINES = 12, 31, 4
_MIN_TIED_FRACTION = 0.8  # of the commonest level's rows
_TYPICAL_QUANTILES = (0.1, 0.9)


@dataclass(frozen=True, eq=False)
class EffectAxis:
    """The values at which an input, or one recurring part of a date, is evaluated.

    Attributes:
        name: The input.
        label: The input, or a label such as "hour(day)".
        values: The numbers, or for levels a raw value that has each level.
        levels: The name of each value. Empty for a number.
        row_positions: For each sampled row, its number or the index of its level. NaN if it has neither.
        transforms: The transforms that vary along it.
        typical_range: For a number, a low and a high round value, which are among `values`.
    """

    name: str
    label: str
    values: FloatArray
    levels: tuple[str, ...]
    row_positions: FloatArray
    transforms: tuple[Transform, ...]
    typical_range: tuple[float, float] = (0.0, 0.0)

    @property
    def positions(self) -> FloatArray:
        """The position of each of `values`, on the scale of `row_positions`."""
        return np.arange(len(self.levels), dtype=float) if self.levels else self.values


@dataclass(frozen=True, eq=False)
class EffectCurve:
    """The effect of one input. Values of the target are on the fitted scale.

    Attributes:
        axis: The values of the input.
        columns: The mean kept working columns of the training rows, if all had each value of `axis`.
        partner: The values of the input that it interacts with, each with its name. None if there is none.
        line_columns: As `columns`, for each value of `partner`. Without a partner, it holds only `columns`.
        typical_indices: The values that a sentence may compare: the common levels with the commonest first,
            or the numbers between a low and a high quantile.
        point_positions: The position on `axis` of each plotted row.
        point_lines: The line that each plotted row belongs to.
        partial_residuals: The residual of each plotted row, added to its line.
    """

    axis: EffectAxis
    columns: FloatArray
    partner: EffectAxis | None
    line_columns: FloatArray
    typical_indices: IntArray
    point_positions: FloatArray
    point_lines: IntArray
    partial_residuals: FloatArray


def select_plotted_inputs(sample: EncodedSample, ranking: InputRanking) -> list[str]:
    """Return the inputs that have an effect: the first of each group of `ranking`, and then the others."""
    numbers = sample.values.numbers
    fixed = {name for name, values in numbers.items() if len(np.unique(values[~np.isnan(values)])) < 2}
    names = set(sample.model.required_inputs) - fixed
    groups = [[name for name in group.inputs if name in names] for group in ranking.groups]
    return [name for group in groups for name in group[:1]] + [name for group in groups for name in group[1:]]


def compute_effect_curve(sample: EncodedSample, name: str) -> EffectCurve:
    """Return the effect of the input `name` in the model of `sample`."""
    model = sample.model
    transforms = sample.find_transforms([name])
    axis = _build_axis(sample, name, _select_strongest(sample, split_transforms(transforms), ()))
    outputs = _compute_axis_outputs(sample, axis)
    columns = _compute_mean_columns(sample, outputs, len(axis.values))
    line_columns: FloatArray = columns[None]
    row_lines: FloatArray = np.zeros(len(sample.target))
    if partner := _find_partner(sample, axis):
        row_lines = partner.row_positions
        line_columns = np.array(
            [
                _compute_mean_columns(
                    sample,
                    {**outputs, **_compute_axis_outputs(sample, replace(partner, values=value[None]))},
                    len(axis.values),
                )
                for value in partner.values
            ]
        )
    rows = np.flatnonzero(~np.isnan(axis.row_positions + row_lines))
    rows = rows[draw_positions(len(rows), MAX_POINTS, np.random.default_rng(0))]
    positions, lines = axis.row_positions[rows], row_lines[rows].astype(np.int64)
    curves = np.array(
        [np.interp(positions, axis.positions, model.estimates.working @ line) for line in line_columns]
    )
    partial_residuals = sample.residuals[rows] + curves[lines, np.arange(len(rows))]
    return EffectCurve(
        axis, columns, partner, line_columns, _find_typical_indices(axis), positions, lines, partial_residuals
    )


def _select_strongest(
    sample: EncodedSample, options: Sequence[list[Transform]], required: Sequence[Transform]
) -> list[Transform]:
    """Return the one of `options` whose columns vary the prediction most, of those that have `required`."""

    def compute_variance(transforms: list[Transform]) -> float:
        indices = sample.find_columns(transforms)
        indices = sorted(set(indices) & set(sample.find_columns(required))) if required else indices
        return float(np.var(sample.coefficients[indices] @ sample.columns[indices]))

    return max(options, key=compute_variance) if options[1:] else options[0]


def _build_axis(
    sample: EncodedSample, name: str, transforms: Sequence[Transform], max_levels: int = _MAX_LEVELS
) -> EffectAxis:
    model, first = sample.model, transforms[0]
    if isinstance(first, RecurringPart):
        raw_values = sample.values.numbers[name]
        label, codes, names = first.label, first.extract_part(raw_values), PART_LEVELS[first.part]
    elif name in model.encoder.levels:
        label, codes, names = name, sample.values.codes[name], tuple(model.encoder.levels[name])
        raw_values = codes.astype(float)
    else:
        return _build_numeric_axis(sample, name, transforms)
    present, first_rows, counts = np.unique(codes, return_index=True, return_counts=True)
    order = [index for index in np.argsort(-counts, kind="stable") if present[index] >= 0]
    # Among many levels, the uncertain effect of a rare one would set the scale of the plot.
    common_count = int(np.sum(counts > count_few_rows(len(codes))))
    kept = np.sort(order[: min(max(common_count, _MIN_LEVELS), max_levels)])
    tied = np.sort([index for index in order if counts[index] >= _MIN_TIED_FRACTION * counts[order[0]]])
    if len(tied) > len(kept):  # spread over equally common levels, such as the hours of the day
        kept = tied[(2 * np.arange(len(kept)) + 1) * len(tied) // (2 * len(kept))]
    indices = np.full(len(names) + 1, np.nan)
    indices[present[kept]] = np.arange(len(kept))
    levels = tuple(names[code] for code in present[kept])
    return EffectAxis(name, label, raw_values[first_rows[kept]], levels, indices[codes], tuple(transforms))


def _build_numeric_axis(sample: EncodedSample, name: str, transforms: Sequence[Transform]) -> EffectAxis:
    numbers = sample.values.numbers[name]
    grid: FloatArray = np.unique(numbers[~np.isnan(numbers)])
    if len(grid) > 2:
        grid = _build_grid(float(grid[0]), float(grid[-1]))
    low, high = _compute_typical_range(sample, name)
    if any(isinstance(item, Ratio) and item.second == name for item in transforms):
        grid = grid[grid != 0]
        low, high = low or float(grid[grid > 0].min()), high or float(grid[grid < 0].max())
    return EffectAxis(
        name, name, np.union1d(grid, np.array([low, high])), (), numbers, tuple(transforms), (low, high)
    )


def _build_grid(minimum: float, maximum: float) -> FloatArray:
    """Return `minimum`, `maximum` and round numbers between them, which a sentence can quote."""
    min_step = (maximum - minimum) / _MAX_GRID_SIZE
    unit = 10.0 ** math.floor(math.log10(min_step))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= min_step)
    inner = np.arange(math.floor(minimum / step) + 1, math.ceil(maximum / step)) * step
    return np.union1d(inner, [minimum, maximum])


def _compute_typical_range(sample: EncodedSample, name: str) -> tuple[float, float]:
    """Return a low and a high round value of the numeric input `name`."""
    numbers = sample.values.numbers[name]
    quantiles = np.nanquantile(numbers, _TYPICAL_QUANTILES, method="nearest")
    others = numbers[~np.isnan(numbers) & (numbers != quantiles[0])]
    if quantiles[0] == quantiles[1] and len(others):  # mostly one value, as rainfall is mostly 0
        quantiles = np.sort([quantiles[0], np.quantile(others, 0.5, method="nearest")])
    low, high = (round_input_value(sample.model, name, value) for value in quantiles.tolist())
    return (low, high) if low < high else (float(np.nanmin(numbers)), float(np.nanmax(numbers)))


def _find_typical_indices(axis: EffectAxis) -> IntArray:
    if not axis.levels:
        low, high = axis.typical_range
        return np.flatnonzero((low <= axis.values) & (axis.values <= high))
    counts = np.bincount(axis.row_positions[~np.isnan(axis.row_positions)].astype(np.int64))
    common_count = int(np.sum(counts > count_few_rows(len(axis.row_positions))))
    return np.argsort(-counts, kind="stable")[: common_count if common_count > 1 else None]


def _find_partner(sample: EncodedSample, axis: EffectAxis) -> EffectAxis | None:
    """Return a few values of the input that interacts most with `axis`, with a level for each."""
    model = sample.model
    columns = model.encoder.columns
    indices = set(sample.find_columns(axis.transforms)).intersection(model.kept_indices.tolist())
    factors = {transform for index in indices for transform in columns[index].transforms}
    names = {name for item in factors for name in item.input_columns}
    options = [
        (name, transforms)
        for name in model.spec.inputs
        if name in names
        for transforms in split_transforms(
            [item for item in sample.find_transforms([name]) if item not in axis.transforms]
        )
        if factors & set(transforms)
    ]
    if not options:
        return None
    transforms = _select_strongest(sample, [option for _, option in options], axis.transforms)
    name = next(name for name, option in options if option is transforms)
    partner = _build_axis(sample, name, transforms, _MAX_LINES)
    if partner.levels:
        return partner
    values = np.unique(partner.typical_range)
    return replace(
        partner,
        values=values,
        levels=tuple(format_input_value(model, name, value) for value in values.tolist()),
        row_positions=np.where(
            np.isnan(partner.row_positions), np.nan, partner.row_positions > values.mean()
        ),
    )


def _compute_axis_outputs(sample: EncodedSample, axis: EffectAxis) -> TransformOutputs:
    """Evaluate the transforms of `axis`. The other operand of a ratio or a difference is at its median."""
    encoder, count = sample.model.encoder, len(axis.values)
    if axis.name in encoder.levels:
        numbers, codes = {}, {axis.name: axis.values.astype(np.int64)}
    else:
        numbers, codes = {axis.name: axis.values}, {}
    for name in {name for item in axis.transforms for name in item.input_columns} - {axis.name}:
        others = sample.values.numbers[name]
        others = others[~np.isnan(others)]
        numbers[name] = np.full(count, np.median(others) or np.abs(others).mean())
    return compute_outputs(encoder, InputValues(count, numbers, codes), axis.transforms)


def _compute_mean_columns(sample: EncodedSample, outputs: TransformOutputs, count: int) -> FloatArray:
    """Return the mean of each kept working column if every row had each of the `count` cases in `outputs`."""
    model = sample.model
    means = np.repeat(model.training.working_means[:, None], count, axis=1)
    varied_indices = set(sample.find_columns(outputs))
    for row, index in enumerate(model.kept_indices.tolist()):
        if index in varied_indices:
            others = [item for item in model.encoder.columns[index].transforms if item not in outputs]
            fixed_mean = sample.multiply_factors(index, others) @ sample.weights
            means[row] = multiply_factors(model.encoder, index, outputs) * fixed_mean
    return means
