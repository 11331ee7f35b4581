"""A fitted model."""

from typing import Annotated, Literal

from pydantic import Field

from linreg.storage.formats.base import Array, Count, NonNegativeFloat, PositiveFloat, RowNumber, Schema
from linreg.storage.formats.format_1 import EstimatesSchema as EstimatesSchema
from linreg.storage.formats.format_1 import RedundancySchema as RedundancySchema
from linreg.storage.formats.format_1 import compute_checksum as compute_checksum
from linreg.storage.formats.format_2.design import DesignSchema
from linreg.storage.formats.format_2.reading import ColumnFormatSchema
from linreg.storage.formats.format_2.text import TextSchema


class TrainingSchema(Schema):
    name: str
    rows_used: Count
    rows_total: Count
    gap_count: Count
    gap_rows: Array[RowNumber]
    total_weight: PositiveFloat
    log_weights: float
    ranges: dict[str, tuple[float, float]]
    working_means: Array[float]
    sds: Array[NonNegativeFloat]
    target_mean: float
    target_sd: PositiveFloat
    formats: dict[str, ColumnFormatSchema]
    cautions: Array[TextSchema]


class OutcomeSchema(Schema):
    solver: str
    status: Literal["converged", "settled", "unfinished"]
    iterations: Count | None
    residual_squares: NonNegativeFloat
    explained_squares: float
    exact_fit: bool
    rmse: NonNegativeFloat
    smear: PositiveFloat
    smear_variance: NonNegativeFloat
    strength: NonNegativeFloat | None


class DependenceSchema(Schema):
    kind: Literal["independent", "time", "groups"] = "independent"
    column: str | None = None
    detected: bool = False
    correlation: float = 0.0
    group_count: Count = 0
    cluster_column: str | None = None


class VarianceSchema(Schema):
    knots: Annotated[Array[float], Field(min_length=1, max_length=32)]
    log_scales: Array[Annotated[float, Field(ge=-700, le=700)]]
    quantiles: Annotated[Array[float], Field(min_length=15, max_length=15)]
    fit_scale: NonNegativeFloat


class UncertaintySchema(Schema):
    dependence: DependenceSchema = Field(default_factory=DependenceSchema)
    error_method: Literal["classical", "hc3", "cluster_jackknife", "block_jackknife", "differences", "none"]
    degrees_of_freedom: Annotated[Count, Field(ge=1)] | None = None
    variance: VarianceSchema | None = None
    uneven_spread: bool = False
    non_normal: bool = False
    coverage: Annotated[float, Field(ge=0, le=1)] | None = None
    coverage_rows: Count = 0


class ModelSchema(DesignSchema):
    kept: Array[Count]
    estimates: EstimatesSchema
    redundant: Array[RedundancySchema]
    training: TrainingSchema
    outcome: OutcomeSchema
    uncertainty: UncertaintySchema
    checksum: Count = 0
