"""A model's specification, and what its columns learned from the training rows."""

from typing import Annotated, Literal

from pydantic import Field

from linreg.storage.formats.base import Array, Count, PositiveFloat, Schema

# A column name, or a call of one of the public functions in `TRANSFORMS`.
type TransformSchema = str | CallSchema


class CallSchema(Schema):
    function: str
    arguments: Annotated[Array[TransformSchema | int | float | None], Field(max_length=8)]


class LevelFilterSchema(Schema):
    column: str
    levels: Array[str]


class RangeFilterSchema(Schema):
    column: str
    low: float | str | None
    high: float | str | None


class SpecSchema(Schema):
    target: TransformSchema
    terms: Array[Annotated[Array[TransformSchema], Field(min_length=1, max_length=6)]]
    intercept: bool = True
    weights: str | None = None
    weight_exponent: Annotated[float, Field(gt=-10, le=1)] = 1.0
    filters: Annotated[Array[LevelFilterSchema | RangeFilterSchema], Field(max_length=1000)] = ()
    without_rows: Array[Count] = ()
    missing: Literal["drop", "indicator"] = "drop"
    robust: bool | None = None
    time: str | bool | None = None
    groups: str | bool | None = None
    penalty: Literal["ridge", "lasso", "adaptive"] | None = None
    strength: PositiveFloat | None = None
    optimism: tuple[PositiveFloat, PositiveFloat] | None = None


class StateSchema(Schema):
    transform: TransformSchema
    values: Array[float | str]


class CentreSchema(Schema):
    transform: TransformSchema
    output: Count
    centre: float


class FillSchema(Schema):
    variable: TransformSchema
    value: float | str
    missing_count: Count


class DerivedRangeSchema(Schema):
    variable: TransformSchema
    minimum: float
    maximum: float


class DesignSchema(Schema):
    """The keys of a model that describe its columns."""

    spec: SpecSchema
    states: Array[StateSchema]
    dates: Array[str]
    centres: Array[CentreSchema]
    left_out: Array[Count]
    fills: Array[FillSchema] = ()
    filtered_counts: Array[Count] = ()
    derived_ranges: Array[DerivedRangeSchema] = ()
