"""Scatter plots of the target against one input, with the fitted line."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from linreg.core.arrays import BoolArray
from linreg.core.column_kinds import ColumnKind, get_column_kind
from linreg.core.formatting import format_number
from linreg.core.messages import Message
from linreg.model.model import Model
from linreg.presentation.charts import style
from linreg.presentation.charts.chart import Chart, cache_template
from linreg.presentation.text.equation import format_equation

FIELD_TYPES: frozendict[str, style.FieldType] = frozendict(number="Q", date="T", text="N")
MAX_FLAT_LABEL_LENGTH = 24  # characters across the axis
_MAX_EQUATION_LENGTH = 70


def encode_input_axis(kind: ColumnKind) -> Any:
    """Return the x encoding for a column of `kind`, with placeholders $x_title, $x_labels and $x_angle."""
    if kind == "number":
        return style.encode_x(padding=8, label_expression="$x_labels")
    if kind == "date":
        return alt.X("x:T", title="$x_title", scale={"type": "utc", "padding": 8})
    axis = {"labelAngle": "$x_angle", "labelLimit": 110, "labelOverlap": True}
    return alt.X("x:N", title="$x_title", axis=axis)


def select_label_angle(values: pd.Series[Any]) -> int:
    """Return $x_angle for an axis of `values`, in degrees: 0 unless they are levels that could overlap."""
    if get_column_kind(values.dtype) != "text":
        return 0
    labels = [str(level) for level in values.dropna().unique()]
    return 0 if style.measure_axis_width(labels) <= MAX_FLAT_LABEL_LENGTH else -30


@cache_template
def _build_template(x_kind: ColumnKind, has_line: bool, has_band: bool) -> Any:
    x, y = encode_input_axis(x_kind), style.encode_y(padding=8)
    points = (
        style.create_layer("points")
        .mark_point(filled=True, opacity=1, size=36)
        .encode(
            x,
            y,
            style.encode_condition(alt.ColorValue, "datum.used", style.PRIMARY_COLOUR, style.GUIDE_COLOUR),
            style.encode_condition(alt.FillOpacityValue, "datum.used", 0.6, 0.25),
            tooltip=[
                style.encode_tooltip("row"),
                style.encode_tooltip("x", FIELD_TYPES[x_kind]),
                style.encode_tooltip("y"),
            ],
        )
    )
    line = style.create_layer("line")
    if x_kind == "text":
        offset = alt.XOffset("jitter:Q", scale={"domain": [-1, 2]})
        points, line = (
            points.encode(xOffset=offset),
            line.transform_calculate(jitter="0.5").encode(xOffset=offset),
        )
        band = line.mark_rule(color=style.ALERT_COLOUR, opacity=0.25, strokeWidth=12)
        line = line.mark_point(color=style.ALERT_COLOUR, shape="diamond", filled=True, size=110, opacity=1)
    else:
        band = line.mark_area(color=style.ALERT_COLOUR, opacity=0.14)
        line = line.mark_line(color=style.ALERT_COLOUR, strokeWidth=2.5)
    if not has_band:
        return alt.layer(points, *([line.encode(x, y)] if has_line else []), height=280)
    title = {"text": ["$title", "$subtitle"], "anchor": "start", "fontSize": 14, "lineHeight": 20}
    band = band.encode(x, style.encode_y("low", padding=8), y2=alt.Y2("high:Q"))
    return alt.layer(band, points, line.encode(x, y), height=400, title=title)


@dataclass(frozen=True, eq=False)
class TrendPoints:
    """The points of a plot of `target` against the input `name`. They do not depend on the fit."""

    name: str
    target: str
    x_kind: ColumnKind
    label_expression: str
    label_angle: int
    columns: Mapping[str, Any]

    @classmethod
    def create(cls, points: pd.DataFrame, is_used: BoolArray) -> TrendPoints:
        """Take the input and then the target from `points`, by row number. Points not `is_used` are grey."""
        (name, x), (target, y) = points.items()
        x_kind = get_column_kind(x.dtype)
        columns = {"x": x.to_numpy(), "y": y.to_numpy(), "row": points.index.to_numpy(), "used": is_used}
        if x_kind == "text":
            columns["jitter"] = np.random.default_rng(0).random(len(points))
        is_complete = pd.notna(columns["x"]) & pd.notna(columns["y"])
        complete_columns = {field: values[is_complete] for field, values in columns.items()}
        label_expression, label_angle = style.select_label_expression(x), select_label_angle(x)
        return cls(str(name), str(target), x_kind, label_expression, label_angle, complete_columns)


def build_trend_chart(points: TrendPoints, line: Mapping[str, Any] | None, model: Model | None) -> Chart:
    """Plot the target against one input.

    Args:
        points: The sampled rows.
        line: The result of `TrendEvaluator.compute_line`, or None if there is no fit.
        model: The fit. Its equation and R² are the title, if `line` has a range.
    """
    name, target, has_band = points.name, points.target, line is not None and "low" in line
    substitutions: dict[str, object] = {
        "x_title": name,
        "y_title": target,
        "x_labels": points.label_expression,
        "x_angle": points.label_angle,
        "row_tooltip": Message("Row"),
        "x_tooltip": Message("Horizontal"),
        "y_tooltip": Message("Vertical"),
    }
    if model and has_band:
        equation = format_equation(model)
        long_title = Message("{target} from {name}", target=model.spec.target_label, name=name)
        substitutions["title"] = equation if len(equation) <= _MAX_EQUATION_LENGTH else long_title
        substitutions["subtitle"] = Message("R² = {value}", value=format_number(model.metrics().r_squared, 3))
    if line is None:
        description = Message("{target} against {name}", target=target, name=name)
    else:
        description = Message("{target} against {name}, with the fitted line", target=target, name=name)
    data = {"points": points.columns} | ({} if line is None else {"line": line})
    template = _build_template(points.x_kind, line is not None, has_band)
    return Chart.create(template, description, data, substitutions)
