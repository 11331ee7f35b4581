"""The settings that a link or a project restores."""

from typing import Annotated

from pydantic import Field

from linreg.storage.formats.base import Array, Count, PositiveFloat, Schema
from linreg.storage.formats.format_1 import SettingsSchema as SettingsSchema
from linreg.storage.formats.format_1 import SyntheticDataSchema as SyntheticDataSchema
from linreg.storage.formats.format_2.design import SpecSchema

type _Key = Annotated[str, Field(max_length=40)]


class DrawnPointsSchema(Schema):
    points: Array[tuple[float, float]]
    input_name: str = "x"
    target_name: str = "y"


class PlaygroundSchema(Schema):
    input_name: str | None = None
    sample_digest: Count = 0
    points: Array[tuple[float, float]] | None = None
    is_freehand: bool = False
    rate: PositiveFloat | None = None
    start: tuple[float, float] = (0.0, 0.0)
    scaling: _Key = "minmax"
    method: _Key = "gd"
    beta: float = 0.3
    batch_size: Count = 8
    is_3d: bool = False


class ViewSchema(Schema):
    train_tab: _Key | None = None
    learn_tab: _Key | None = None
    contour_axes: tuple[Count, Count] | None = None
    open_sections: Annotated[Array[_Key], Field(max_length=10)] = ()
    worked_iteration: Count = 1


class ExperimentSchema(Schema):
    data: str | SyntheticDataSchema | DrawnPointsSchema | None
    spec: SpecSchema
    settings: SettingsSchema = Field(default_factory=SettingsSchema)
    followed: PositiveFloat | None = None
    log_axis: bool = False
    points_shown: Count | None = None
    level: float = 0.95
    average: bool = False
    case: Array[tuple[str, float | str]] = ()
    pins: Array[SpecSchema] = ()
    has_tuned_descents: bool = False
    lesson: _Key | None = None
    view: ViewSchema = Field(default_factory=ViewSchema)
    playground: PlaygroundSchema = Field(default_factory=PlaygroundSchema)
