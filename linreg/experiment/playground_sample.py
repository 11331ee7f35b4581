"""The points of one input and the target that the playground starts from."""

from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
import pandas as pd

from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text
from linreg.evaluation.samples import sample_fitted_rows
from linreg.experiment.playground import PlaygroundSettings, Point
from linreg.model.model import Model
from linreg.sources.base import Source

_SAMPLE_SIZE = 200  # leaves room under `limits.DRAWN_POINTS` for added points
_DAYS_PER_YEAR = 365.25


@dataclass(frozen=True)
class PlaygroundSample:
    """A sample of the training rows, as points.

    Attributes:
        points: The input and the target of each sampled row that has both.
        input_name: The column of the input.
        input_label: What x is: the column itself, its year, or an indicator of its most common level.
        target_name: The column of the target.
        input_names: Every input that could be selected instead.
        table_name: The name of the table.
        row_count: The number of training rows.
    """

    points: tuple[Point, ...]
    input_name: str
    input_label: Text
    target_name: str
    input_names: tuple[str, ...]
    table_name: str
    row_count: int

    @property
    def digest(self) -> int:
        """A checksum of the points. Rounding makes it the same on every platform."""
        return crc32(" ".join(f"{x:.9g} {y:.9g}" for x, y in self.points).encode())

    def adapt_settings(self, settings: PlaygroundSettings) -> PlaygroundSettings:
        """Return `settings`, without the choices that were made for other points."""
        if settings.sample_digest == self.digest:
            return settings
        return replace(
            settings,
            input_name=self.input_name,
            sample_digest=self.digest,
            points=None,
            is_freehand=False,
            rate=None,
            start=(0.0, 0.0),
        )


def sample_playground_points(model: Model, source: Source, input_name: str | None) -> PlaygroundSample:
    """Sample the rows of `source` that `model` was fitted on.

    `input_name` selects one of the model's inputs. By default, a numeric input is preferred, and then the
    one that is most correlated with the target. Raises LinregError if no input varies in the sample.
    """
    rows = sample_fitted_rows(model, source, max_points=_SAMPLE_SIZE).values
    rows = rows.iloc[np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE_SIZE)).round().astype(int)]
    target = rows[model.spec.target]
    encoded = {name: _encode_input(name, rows[name]) for name in model.spec.inputs}
    inputs = {name: (label, values) for name, (label, values) in encoded.items() if values.nunique() > 1}
    if not inputs:
        raise LinregError(Message("The playground needs an input that varies."))

    @np.errstate(all="ignore")
    def rank_input(name: str) -> tuple[bool, float]:
        values = inputs[name][1]
        return values.nunique() > 2, abs(float(np.nan_to_num(values.corr(target))))

    name = input_name if input_name is not None and input_name in inputs else max(inputs, key=rank_input)
    label, values = inputs[name]
    is_present = values.notna()
    points = tuple(zip(values[is_present].tolist(), target[is_present].tolist(), strict=True))
    training = model.training
    return PlaygroundSample(
        points, name, label, model.spec.target, tuple(inputs), training.name, training.rows_used
    )


def _encode_input(name: str, values: pd.Series) -> tuple[Text, pd.Series]:
    """Return the label of the input `name`, and its `values` as numbers."""
    if values.dtype.kind == "f":
        return name, values.where(np.isfinite(values))
    if values.dtype.kind == "M":
        days = (values - pd.Timestamp(0)) / pd.Timedelta(days=1)
        return Message("{name} (year)", name=name), 1970 + days / _DAYS_PER_YEAR
    level = next(iter(values.mode()), "")
    label = Message("{name} is {level} (1 or 0)", name=name, level=level)
    return label, values.eq(level).astype(float).where(values.notna())
