"""Learning an encoder from the training rows: the state of each transform, fill values, and centres."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.messages import Message
from linreg.design.encoder import Encoder
from linreg.design.input_values import InputValues
from linreg.design.rows.counts import build_no_rows_error, count_rows
from linreg.design.rows.selection import EMPTY_COLUMN_VALUE, RowSelector, SelectedRows, fill_empty_ranges
from linreg.design.spec import ModelSpec
from linreg.design.transforms.base import (
    Basis,
    LabelCounts,
    TrainingData,
    Transform,
    TransformState,
    Variable,
)
from linreg.design.transforms.category import Category
from linreg.design.transforms.missing import (
    Fill,
    MissingIndicator,
    compute_variable,
)
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import CategoryCodes, Chunk, to_index_array

_SAMPLE_ROWS = 20_000
_MIN_SAMPLE_ROWS = 2000
_GOLDEN_RATIO = (1 + 5**0.5) / 2

type _Counts = dict[Transform, Counter[str | None]]


def learn_encoder(spec: ModelSpec, source: Source) -> tuple[Encoder, SelectedRows]:
    """Learn the encoder of `spec` from `source`. Also return the sample that its centres came from."""
    data = _SourceTrainingData(spec, source)
    states = {transform: transform.learn_state(data) for transform in spec.transforms}
    encoder = Encoder(
        spec,
        states,
        date_columns=frozenset(name for name in spec.inputs if source.kinds[name] == "date"),
        centres=dict.fromkeys(list_numeric_bases(spec, states), 0.0),
        fills={variable: _learn_fill(variable, data, states) for variable in spec.filled_variables},
        filtered_counts=count_rows(source, spec).filtered if spec.filters else (),
        derived_ranges=_measure_derived_ranges(spec, source),
    )
    sample = encoder.row_selector(source.sample_rows(spec.columns))
    if spec.intercept and len(sample):
        values = InputValues(len(sample), sample.numbers, {}, encoder.fill_values)
        outputs = {
            transform: transform.encode_chunk(values, encoder.get_state(transform))
            for transform in {basis.transform for basis in encoder.centres}
        }
        matrix = np.array([outputs[transform][index] for transform, index in encoder.centres])
        encoder = replace(encoder, centres=dict(zip(encoder.centres, _compute_centres(matrix), strict=True)))
    return encoder, sample


def list_numeric_bases(spec: ModelSpec, states: Mapping[Transform, TransformState]) -> list[Basis]:
    """Return the bases of `spec` that have a centre, given the learned `states`. The target is last."""
    bases = [
        transform.get_basis(index)[0]
        for transform, state in states.items()
        if not transform.is_categorical
        for index in range(len(transform.get_column_names(state)))
    ]
    return list(dict.fromkeys([*bases, Basis(spec.target_transform)]))


def _learn_fill(variable: Variable, data: TrainingData, states: Mapping[Transform, TransformState]) -> Fill:
    if isinstance(variable, Category):
        counts = data.get_label_counts(variable)
        common_level = max(map(str, states[variable]), key=lambda level: counts.get(level, 0))
        return Fill(common_level, counts.get(None, 0))
    counts = data.get_label_counts(MissingIndicator(variable))
    values = compute_variable(variable, data.sample)
    values = values[~np.isnan(values)]
    # The lower median is an observed value, so it is also a valid date or code. If the sample has no
    # value, the indicator absorbs any number.
    median = float(np.quantile(values, 0.5, method="lower")) if len(values) else EMPTY_COLUMN_VALUE
    return Fill(median, counts.get(None, 0))


def _measure_derived_ranges(spec: ModelSpec, source: Source) -> dict[Transform, tuple[float, float]]:
    if not (variables := spec.derived_variables):
        return {}
    measure = partial(_measure_chunk_ranges, RowSelector(spec))
    job: MapReduceJob[FloatArray] = MapReduceJob(
        Message("Finding extremes"), spec.columns, measure, np.fmin, len(spec.columns)
    )
    bounds = fill_empty_ranges(source.run_job(job) * [1, -1]).tolist()
    return {variable: (low, high) for variable, (low, high) in zip(variables, bounds, strict=True)}


def _measure_chunk_ranges(selector: RowSelector, chunk: Chunk) -> FloatArray:
    """Return the minimum and the negated maximum of each derived variable, so that `fmin` merges both."""
    numbers = selector(chunk).numbers
    values = np.array([variable.compute(numbers) for variable in selector.spec.derived_variables])
    return np.asarray(np.fmin.reduce([values, -values], axis=2, initial=np.inf)).T


def _compute_centres(values: FloatArray) -> list[float]:
    """Return a short binary fraction near the mean of each row, so that subtracting it is usually exact."""
    with np.errstate(all="ignore"):
        spread = np.ptp(values, axis=1)
        unit = np.ldexp(1.0, np.frexp(spread)[1] - 6)
        centres = np.where(spread > 0, np.round(values.mean(axis=1) / unit) * unit, values[:, 0])
    return [centre if math.isfinite(centre) else 0.0 for centre in centres.tolist()]


@dataclass(frozen=True)
class _SourceTrainingData:
    """Implements `TrainingData` for `spec` and `source`. Each pass runs only if a transform needs it."""

    spec: ModelSpec
    source: Source

    def get_label_counts(self, transform: Transform) -> LabelCounts:
        """Return the number of rows used that have each label of `transform`."""
        return self._label_counts[transform]

    @cached_property
    def sample(self) -> InputValues:
        """The numeric columns in about `_SAMPLE_ROWS` rows, chosen by position so that all sources agree."""
        selector, fraction = RowSelector(self.spec), _SAMPLE_ROWS / max(self.source.row_count, 1)
        while True:
            select = partial(_select_sample, selector, fraction)
            blocks = self.source.run_job(
                MapReduceJob(Message("Sampling rows"), self.spec.columns, select, add, 1)
            )
            row_count = sum(map(len, blocks))
            if fraction >= 1 or row_count >= _MIN_SAMPLE_ROWS:
                break
            fraction *= _SAMPLE_ROWS / (row_count + 1)  # filters or missing values removed most rows
        if not row_count:
            raise build_no_rows_error(self.spec, self.source)
        numbers = {
            name: np.concatenate([block.numbers[name] for block in blocks])
            for name in selector.numeric_columns
        }
        return InputValues(row_count, numbers, {})

    @cached_property
    def _label_counts(self) -> Mapping[Transform, LabelCounts]:
        spec, source, selector = self.spec, self.source, RowSelector(self.spec)
        transforms = [transform for transform in spec.transforms if transform.is_categorical]
        transforms += [
            MissingIndicator(variable)
            for variable in spec.filled_variables
            if not isinstance(variable, Category)
        ]
        key = (frozenset(transforms), selector.cache_key)
        if key not in source.level_cache:
            count = partial(_count_labels, selector, transforms)
            source.level_cache[key] = source.run_job(
                MapReduceJob(Message("Finding levels"), spec.columns, count, _merge_counts, len(spec.columns))
            )
        counts: _Counts = source.level_cache[key]
        if not any(counts.values()):
            raise build_no_rows_error(spec, source)
        return counts


def _select_sample(selector: RowSelector, fraction: float, chunk: Chunk) -> list[SelectedRows]:
    # Multiples of the golden ratio spread evenly, and coincide with no period in the data.
    priorities = to_index_array(chunk.positions) * _GOLDEN_RATIO
    priorities -= np.floor(priorities)
    return [selector(chunk[np.flatnonzero(priorities < fraction)])]


@np.errstate(all="ignore")  # the fit's own pass reports an invalid value
def _count_labels(selector: RowSelector, transforms: Sequence[Transform], chunk: Chunk) -> _Counts:
    indices = selector.find_usable_rows(chunk)
    names = {name for transform in transforms for name in transform.input_columns}
    rows = replace(chunk, columns={name: chunk.columns[name] for name in names})
    rows = rows if len(indices) == len(rows) else rows[indices]
    counts: _Counts = {}
    for transform in transforms:
        category = transform.get_labels(rows)
        missing_count, *label_counts = _count_codes(category)
        counts[transform] = +Counter[str | None]({None: missing_count})
        for label, count in zip(category.labels, label_counts, strict=False):
            if count:
                counts[transform][label] += count
    return _enforce_label_limits(counts)


def _count_codes(category: CategoryCodes) -> list[int]:
    """Return the number of missing values in `category`, and then the count of each of its first labels."""
    if len(category.labels) == 1:  # as for every indicator; `bincount` would be many times slower
        missing_count = int(np.count_nonzero(category.codes))
        return [missing_count, len(category.codes) - missing_count]
    return np.bincount(category.codes + np.int64(1), minlength=1).tolist()


def _merge_counts(first: _Counts, second: _Counts) -> _Counts:
    return _enforce_label_limits({transform: first[transform] + second[transform] for transform in first})


def _enforce_label_limits(counts: _Counts) -> _Counts:
    for transform, labels in counts.items():
        if isinstance(transform, Category):
            transform.enforce_label_limit(len(labels) - (None in labels))
    return counts
