"""Synthetic data from a known formula, with optional violations of the regression assumptions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from scipy.special import ndtr

from linreg.core import limits
from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.table_names import TableName
from linreg.core.validation import validate_integer, validate_number
from linreg.io.table import Table

DEFAULT_COEFFICIENTS = (3.2, 1.5, 0.3)


@dataclass(frozen=True)
class SyntheticDataConfig:
    """The parameters of a synthetic table, whose inputs are uniform on [0, 1) before scaling."""

    row_count: int = 100
    noise: float = 0.0  # the SD of the errors
    seed: int = 0
    coefficients: tuple[float, ...] = DEFAULT_COEFFICIENTS  # the intercept, then one for each input
    correlation: float = 0.0  # between every pair of inputs
    scale_ratio: float = 1.0  # the last input's range divided by the first's
    outliers: float = 0.0  # the fraction of rows whose target is shifted
    curve: float = 0.0  # adds curve · (x1 − 0.5)²
    uneven: float = 0.0  # the noise at x1 = 1 is 1 + uneven times that at x1 = 0

    def validate_fields(self) -> None:
        """Raise LinregError if a field is invalid. The error names the parameter of `linreg.mock`."""
        limits.MOCK_ROWS.enforce(validate_integer("rows", self.row_count))
        validate_integer("seed", self.seed, 0)
        if len(self.coefficients) < 2:
            raise LinregError(Message("Mock data needs an intercept and at least one more coefficient."))
        limits.MOCK_INPUTS.enforce(len(self.coefficients) - 1)
        limits.TABLE_CELLS.enforce(
            self.row_count * len(self.coefficients), Message("Use fewer rows or inputs.")
        )
        for coefficient in self.coefficients:
            validate_number("coefficients", coefficient, above=-1e15, below=1e15)
        validate_number("curve", self.curve, above=-1e15, below=1e15)
        validate_number("noise", self.noise, minimum=0, below=1e15)
        validate_number("correlation", self.correlation, minimum=0, below=1)
        validate_number("scale_ratio", self.scale_ratio, minimum=1, below=1e15)
        validate_number("outliers", self.outliers, minimum=0, below=1)
        validate_number("uneven", self.uneven, minimum=0, below=1e6)

    @property
    def true_coefficients(self) -> dict[str, float]:
        names = ["Intercept", *(f"x{j}" for j in range(1, len(self.coefficients)))]
        return dict(zip(names, self.coefficients, strict=True))

    def generate_table(self) -> Table:
        """Return a table with the columns x1, x2, … and y."""
        self.validate_fields()
        row_count, rng = int(self.row_count), np.random.default_rng(int(self.seed))
        inputs = self._generate_uniform_inputs(rng, row_count)
        first_input = inputs[0].copy()
        inputs *= np.geomspace(1, self.scale_ratio, len(inputs))[:, None]
        target = self.coefficients[0] + np.array(self.coefficients[1:]) @ inputs
        if self.curve:
            target += self.curve * (first_input - 0.5) ** 2
        if self.noise:
            target += self.noise * (1 + self.uneven * first_input) * rng.standard_normal(row_count)
        if self.outliers:
            outlier_indices = rng.choice(row_count, max(round(self.outliers * row_count), 1), replace=False)
            target[outlier_indices] += rng.choice([-1, 1], len(outlier_indices)) * (
                10 * self.noise or 3 * target.std()
            )
        columns = dict(zip([*list(self.true_coefficients)[1:], "y"], [*inputs, target], strict=True))
        return Table.from_frame(pd.DataFrame(columns, copy=False), TableName.SYNTHETIC)

    def _generate_uniform_inputs(self, rng: np.random.Generator, row_count: int) -> FloatArray:
        shape = (len(self.coefficients) - 1, row_count)
        if not self.correlation:
            return rng.random(shape)
        # Gaussian copula: normal variables with this correlation give uniform ones with `self.correlation`.
        normal_correlation = 2 * np.sin(np.pi * self.correlation / 6)
        uniform: FloatArray = ndtr(
            np.sqrt(normal_correlation) * rng.standard_normal(row_count)
            + np.sqrt(1 - normal_correlation) * rng.standard_normal(shape)
        )
        return uniform
