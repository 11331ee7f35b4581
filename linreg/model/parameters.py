"""The data of a fitted model, and the properties derived from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.formatting import format_list
from linreg.core.messages import Message, Text, join_sentences
from linreg.design.columns import DesignColumn
from linreg.design.encoder import Encoder
from linreg.design.spec import ModelSpec
from linreg.least_squares.residuals import LinearPredictor
from linreg.model.uncertainty.summary import Uncertainty
from linreg.model.variance import ConstantVariance, VarianceModel
from linreg.parsing.column_format import ColumnFormat

_MIN_CONFOUNDING_LEVELS = 10
_MAX_DESCRIPTION_SENTENCES = 4


@dataclass(frozen=True, eq=False)
class Estimates:
    """The coefficients of the kept columns, and the factors of their covariance.

    Attributes:
        original: The coefficients in the units of the table.
        working: The coefficients of the working (centred) columns.
        original_whitener: As `whitener`, for the columns in original units.
        whitener: A matrix S such that S·Sᵀ is the inverse Gram matrix of the working columns.
        robust_root: A matrix K such that the robust covariance is (S·K)(S·K)ᵀ. None for classical errors.
    """

    original: FloatArray
    working: FloatArray
    original_whitener: FloatArray
    whitener: FloatArray
    robust_root: FloatArray | None


@dataclass(frozen=True, eq=False)
class RedundantColumn:
    """A column that was excluded because it is a linear combination of others.

    Attributes:
        name: The name of the design column.
        depends_on: The other columns in the combination. Empty for a constant column.
        relation: The coefficients, on all working columns, of a combination that was zero in every row.
    """

    name: str
    depends_on: tuple[str, ...]
    relation: FloatArray

    @property
    def message(self) -> Message:
        """The note that explains the exclusion."""
        if not self.depends_on:
            return Message("{column} is left out: it has the same value in every row used.", column=self.name)
        return Message(
            "{column} is left out: it follows exactly from {others}, so it adds nothing.",
            column=self.name,
            others=format_list(self.depends_on),
        )


@dataclass(frozen=True, eq=False)
class TrainingSummary:
    """The statistics of the training rows that a model retains."""

    name: str
    rows_used: int
    rows_total: int
    missing_row_count: int
    missing_row_numbers: tuple[int, ...]  # only the first few
    total_weight: float
    log_weight_sum: float
    ranges: Mapping[str, tuple[float, float]]
    working_means: FloatArray
    standard_deviations: FloatArray
    target_mean: float
    target_sd: float
    formats: Mapping[str, ColumnFormat]
    cautions: tuple[Text, ...]  # already rendered if the model was loaded from a file

    @property
    def row_count_text(self) -> Message:
        """A label such as "59 of 60 rows used"."""
        return Message("{used:,} of {total:,} rows used", used=self.rows_used, total=self.rows_total)


@dataclass(frozen=True)
class FitOutcome:
    """The solver's final status, and the goodness of fit of its coefficients."""

    solver: str
    status: Literal["converged", "settled", "unfinished"]
    iterations: int | None
    residual_sum_of_squares: float
    explained_sum_of_squares: float
    is_exact_fit: bool
    rmse: float  # in the original units of the target
    smearing_factor: float = 1.0  # converts a log target's prediction to a mean
    smearing_variance: float = 0.0
    strength: float | None = None  # of the penalty


@dataclass(frozen=True)
class Metrics:
    """Measures of fit. A measure that is undefined, such as F for an exact fit, is NaN."""

    rows_used: int
    rows_total: int
    r_squared: float
    adj_r_squared: float
    r_squared_kind: Literal["centred", "uncentred"]  # uncentred without an intercept; not comparable
    residual_sd: float  # on the log scale for a log target
    rmse: float  # always in the original units of the target
    mae: float | None  # requires the training rows: `model.metrics(data)`
    cost: float  # J, half the mean squared error on the fitted scale
    f: float
    f_p: float
    aic: float
    bic: float
    df_model: int
    df_residual: int
    exact_fit: bool


@dataclass(frozen=True, eq=False, repr=False)
class ModelParameters:
    """Everything that inference and prediction read. It holds no rows, and is independent of scaling.

    Attributes:
        encoder: Converts input values to working columns.
        kept_indices: The indices in `encoder.columns` of the columns that have a coefficient.
        estimates: The coefficients and the factors of their covariance.
        redundant_columns: The columns that were excluded as linear combinations of others.
        training: Statistics of the training rows.
        outcome: The solver's status and the goodness of fit.
        uncertainty: The methods behind the standard errors and the ranges.
    """

    encoder: Encoder
    kept_indices: IntArray
    estimates: Estimates
    redundant_columns: tuple[RedundantColumn, ...]
    training: TrainingSummary
    outcome: FitOutcome
    uncertainty: Uncertainty

    @property
    def spec(self) -> ModelSpec:
        """The specification that was fitted."""
        return self.encoder.spec

    @property
    def status(self) -> str:
        """The solver's final status: "converged", "settled" or "unfinished"."""
        return self.outcome.status

    @cached_property
    def columns(self) -> list[DesignColumn]:
        """The design columns that have a coefficient."""
        return [self.encoder.columns[index] for index in self.kept_indices]

    @cached_property
    def fitted_inputs(self) -> tuple[str, ...]:
        """The table's columns that have a coefficient, even one of 0."""
        fitted = {name for column in self.columns for name in column.input_columns}
        return tuple(name for name in self.spec.inputs if name in fitted)

    @cached_property
    def required_inputs(self) -> tuple[str, ...]:
        """`fitted_inputs` without those that the lasso dropped, which may be all of them."""
        if self.spec.penalty != "lasso":
            return self.fitted_inputs
        active_columns = compress(self.columns, self.estimates.original != 0)
        required = {name for column in active_columns for name in column.input_columns}
        return tuple(name for name in self.spec.inputs if name in required)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The table's columns that a prediction needs. Never empty, so that a form always has a field."""
        return self.required_inputs or self.fitted_inputs

    @property
    def is_wide(self) -> bool:
        """Whether it has as many coefficients as rows, or more. Only a penalty can fit that."""
        return len(self.kept_indices) >= self.training.rows_used

    @property
    def degrees_of_freedom(self) -> int:
        """The residual degrees of freedom. A wide model has none to count, so only its intercept counts."""
        return self.training.rows_used - (self.spec.intercept if self.is_wide else len(self.kept_indices))

    @property
    def inference_degrees_of_freedom(self) -> int:
        """The degrees of freedom of the standard errors, for tests and for the range of an average."""
        return self.uncertainty.degrees_of_freedom or self.degrees_of_freedom

    @property
    def residual_sd(self) -> float:
        """The residual standard deviation on the fitted scale, at a weight of 1."""
        return math.sqrt(self.outcome.residual_sum_of_squares / self.degrees_of_freedom)

    @property
    def variance_model(self) -> VarianceModel:
        """The distribution of a new case around its fitted value."""
        mean_weight = self.training.total_weight / self.training.rows_used
        held_out_variance = self.uncertainty.held_out_variance
        return held_out_variance or ConstantVariance(self.residual_sd, self.degrees_of_freedom, mean_weight)

    @property
    def has_inference(self) -> bool:
        """Whether standard errors are valid. If not, `inference_description` gives the reason."""
        is_least_squares = self.spec.penalty is None and self.status != "unfinished"
        return is_least_squares and not self.spec.optimism and self.uncertainty.error_method != "none"

    @property
    def inference_description(self) -> Text:
        """The sentence that names the method of the standard errors, or says why they are withheld."""
        if self.spec.optimism:
            return Message(
                "Standard errors and p values are not reported: a search chose the terms on these same rows."
            )
        if self.spec.penalty:
            return Message("A penalised fit has no standard errors or p values.")
        if self.status == "unfinished":
            return Message("The descent is unfinished, so there are no standard errors or p values.")
        sentences = [self.uncertainty.error_description]
        for column, category in self.confounded_columns.items():
            sentences.append(
                Message(
                    "{column} has no p value: it never varies within a level of {category}, so no test can "
                    "separate the two.",
                    column=column,
                    category=category,
                )
            )
        return join_sentences(sentences[:_MAX_DESCRIPTION_SENTENCES])

    @cached_property
    def confounded_columns(self) -> Mapping[str, str]:
        """Each numeric column that is constant within the many levels of a category, with that category.

        It takes the place of a redundant level, so its test would only compare a few of the levels.
        """
        if not self.redundant_columns or self.spec.robust is not None:
            return {}
        columns, levels = {column.name: column for column in self.encoder.columns}, self.encoder.levels
        confounded: dict[str, str] = {}
        for redundant in self.redundant_columns:
            level_column = columns[redundant.name]
            if level_column.level_index is None or not level_column.is_main_effect:
                continue
            category = level_column.input_columns[0]
            members = [columns[name] for name in redundant.depends_on]
            if len(levels[category]) >= _MIN_CONFOUNDING_LEVELS:
                confounded |= {member.name: category for member in members if member.has_numeric_factor}
        return confounded

    @property
    def has_non_negative_target(self) -> bool:
        """Whether the target was never below 0 in the training rows."""
        return self.training.ranges[self.spec.target][0] >= 0

    @property
    def has_prediction_floor(self) -> bool:
        """Whether a prediction or a bound below 0 becomes 0, as it does in a searched model."""
        return self.spec.optimism is not None and self.has_non_negative_target

    @property
    def has_range_floor(self) -> bool:
        """Whether a lower bound below 0 becomes 0, unless the prediction is below 0 too."""
        return self.uncertainty.held_out_variance is not None and self.has_non_negative_target

    @property
    def predictor(self) -> LinearPredictor:
        """The evaluator of fitted values and residuals for chunks of training rows."""
        return LinearPredictor(
            self.encoder, self.kept_indices, self.estimates.working, self.estimates.whitener
        )

    @cached_property
    def gram_root(self) -> FloatArray:
        """A matrix R such that Rᵀ·R is the Gram matrix of the kept working columns."""
        return np.linalg.inv(self.estimates.whitener)

    def get_unit(self, column: str) -> str:
        """Return the unit that the numbers of `column` had in the training file, or an empty string."""
        column_format = self.training.formats.get(column)
        return column_format.unit if column_format else ""

    def compute_covariance_root(self, whitener_rows: FloatArray) -> FloatArray:
        """Convert `whitener_rows` to rows whose dot products are the covariances of their coefficients."""
        robust_root = self.estimates.robust_root
        return whitener_rows * self.residual_sd if robust_root is None else whitener_rows @ robust_root

    def compute_range_root(self, whitener_rows: FloatArray, average: bool) -> FloatArray:
        """As `compute_covariance_root`, for the fitted value's share of the variance in a range.

        Held-out errors already hold the effect of any dependence or penalty, so the range of one case
        (not `average`) adds only its leverage.
        """
        if (variance := self.uncertainty.held_out_variance) and not average:
            return whitener_rows * variance.fit_scale
        return self.compute_covariance_root(whitener_rows)
