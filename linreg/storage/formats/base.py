"""The base class and field types of all formats. Released formats depend on these definitions."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# Without fail_fast, a long invalid list allocates one error for each item.
type Array[T] = Annotated[tuple[T, ...], Field(fail_fast=True)]
type Count = Annotated[int, Field(ge=0, lt=2**63)]
type RowNumber = Annotated[int, Field(gt=-(2**63), lt=2**63)]  # a DataFrame's index may be negative
type PositiveFloat = Annotated[float, Field(gt=0)]
type NonNegativeFloat = Annotated[float, Field(ge=0)]


class Schema(BaseModel):
    """An immutable JSON object that rejects unknown keys and non-finite numbers."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
