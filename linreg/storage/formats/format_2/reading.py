"""The reading overrides, and the format of each column."""

from typing import Annotated, Literal

from pydantic import Field

from linreg.storage.formats.base import Array, Count, Schema

type RulesSchema = Annotated[dict[str, bool], Field(max_length=64)]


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
    time_unit: Literal["hours", "minutes"] | None = None
    censored: Literal["missing", "limit", "half"] | None = None
    rules: RulesSchema = Field(default_factory=dict)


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
    transpose: bool | None = None
    rules: RulesSchema = Field(default_factory=dict)


class ColumnFormatSchema(Schema):
    kind: Literal["number", "boolean", "date", "text"]
    decimal: Literal[".", ","] = "."
    day_first: bool | None = None
    missing: Array[str] = ()
    unit: str = ""
    keep_spellings: bool = False
    date_pattern: str = ""
    last_year: Annotated[int, Field(ge=1800, le=2200)] = 2039
    notations: Array[
        Literal["multipliers", "debits", "credits", "flags", "limits", "date_names", "swapped_dates"]
    ] = ()
    time_unit: Literal["hours", "minutes"] | None = None
    censored: Literal["missing", "limit", "half"] = "missing"
    is_utc: bool = False
    is_english_only: bool = False
