"""Format 1 of models, projects and links. It is frozen: no field name, type or default may change.

Field names are JSON keys. Defaults are part of the format, because a link omits them.
"""

import json
import zlib
from typing import Annotated, Final, Literal, Self

from pydantic import Field, model_validator

from linreg.core import limits
from linreg.storage.formats.base import Array, Count, NonNegativeFloat, PositiveFloat, RowNumber, Schema

VERSION: Final = 1


class FactorSchema(Schema):
    column: str
    use: Literal["plain", "log", "category"] = "plain"
    baseline: str | None = None


class TermSchema(Schema):
    factors: Annotated[Array[FactorSchema], Field(min_length=1, max_length=2)]
    degree: Annotated[Count, Field(ge=1)] = 1

    @model_validator(mode="after")
    def _validate_degree(self) -> Self:
        limits.POWER.enforce(self.degree)
        is_single_number = len(self.factors) == 1 and self.factors[0].use != "category"
        if self.degree > 1 and not is_single_number:
            raise ValueError("only a single number has powers")
        return self


class SpecSchema(Schema):
    target: str
    terms: Array[TermSchema]
    log_target: bool = False
    intercept: bool = True
    weights: str | None = None
    without_rows: Array[Count] = ()
    robust: bool = False
    penalty: Literal["ridge", "lasso"] | None = None
    strength: PositiveFloat | None = None


class SyntheticDataSchema(Schema):
    rows: Count = 100
    noise: float = 0.0
    seed: Count = 0
    coefficients: Array[float] = (3.2, 1.5, 0.3)
    correlation: float = 0.0
    scale_ratio: float = 1.0
    outliers: float = 0.0
    curve: float = 0.0
    uneven: float = 0.0


class SettingsSchema(Schema):
    solver: str = "gd"
    alphas: Array[float] = (0.01, 0.03, 0.1, 0.3, 1.0, 1.3)
    iterations: Count = 100
    scaling: str = "zscore"
    stop: str | None = None
    beta: float | None = None
    batch_size: Count | None = None
    decay: float | None = None
    seed: Count = 0


class ExperimentSchema(Schema):
    data: str | SyntheticDataSchema | None
    spec: SpecSchema
    settings: SettingsSchema = Field(default_factory=SettingsSchema)
    followed: PositiveFloat | None = None
    log_axis: bool = False
    points_shown: Count | None = None
    level: float = 0.95
    average: bool = False
    case: Array[tuple[str, float | str]] = ()
    pins: Array[SpecSchema] = ()


class ColumnOptionsSchema(Schema):
    name: str
    kind: Literal["number", "text", "date"] | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    missing: Array[str] = ()
    na_is_level: bool | None = None
    keep_spellings: bool | None = None
    date_pattern: str | None = None
    last_year: int | None = None


class ReadOptionsSchema(Schema):
    sheet: str | Count | None = None
    encoding: str | None = None
    separator: str | None = None
    header: Count | None = None
    units_row: Count | None = None
    keep_rows: Array[Count] = ()
    skip_rows: Array[Count] = ()
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    missing: Array[str] = ()
    columns: Array[ColumnOptionsSchema] = ()


class CentreSchema(Schema):
    column: str
    log: bool
    centre: float


class EstimatesSchema(Schema):
    original: Array[float]
    working: Array[float]
    original_whitener: Array[Array[float]]
    whitener: Array[Array[float]]
    robust_root: Array[Array[float]] | None


class RedundancySchema(Schema):
    name: str
    depends_on: Array[str]
    relation: Array[float]


class ColumnFormatSchema(Schema):
    kind: Literal["number", "boolean", "date", "text"]
    decimal: Literal[".", ","]
    day_first: bool | None
    missing: Array[str]
    unit: str
    keep_spellings: bool = False
    date_pattern: str = ""
    last_year: Annotated[int, Field(ge=1800, le=2200)] = 2039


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
    cautions: Array[str]


class OutcomeSchema(Schema):
    solver: str
    status: Literal["converged", "unfinished"]
    iterations: Count | None
    residual_squares: NonNegativeFloat
    explained_squares: float
    exact_fit: bool
    rmse: NonNegativeFloat
    smear: PositiveFloat
    smear_variance: NonNegativeFloat
    strength: NonNegativeFloat | None


class ModelSchema(Schema):
    spec: SpecSchema
    levels: dict[str, Annotated[Array[str], Field(min_length=1)]]
    dates: Array[str]
    centres: Array[CentreSchema]
    left_out: Array[Count]
    kept: Array[Count]
    estimates: EstimatesSchema
    redundant: Array[RedundancySchema]
    training: TrainingSchema
    outcome: OutcomeSchema
    checksum: Count = 0


class ModelDocument(Schema):
    format: Literal["linreg model"]
    version: Literal[1]
    model: ModelSchema


class ProjectDocument(Schema):
    format: Literal["linreg project"]
    version: Literal[1]
    experiment: ExperimentSchema
    model: ModelSchema | None
    file_name: str | None
    options: ReadOptionsSchema
    target_name: str | None
    content: str | None  # the file's bytes: zlib, then URL-safe Base64
    target_content: str | None


def compute_checksum(model: Schema) -> int:
    """Compute the checksum that detects an edit which leaves a model valid, such as one changed digit.

    Args:
        model: The `model` object of a document. Only the keys that it was given are included.

    Returns:
        The CRC-32 of every key but `checksum`, serialized by `json.dumps` with sorted keys.
    """
    values = model.model_dump(exclude={"checksum"}, exclude_unset=True)
    return zlib.crc32(json.dumps(values, sort_keys=True).encode())
