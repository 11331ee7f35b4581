"""The ranking of inputs, and the effect plots."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.core.column_kinds import ColumnKind
from linreg.core.formatting import format_cell, format_number
from linreg.core.messages import Message
from linreg.evaluation.importance.effect_curves import EffectCurve
from linreg.evaluation.importance.ranking import InputRanking
from linreg.model.effects import estimate_contrasts
from linreg.model.model import Model
from linreg.model.prediction.cases import to_timestamp
from linreg.presentation.charts import style
from linreg.presentation.charts.chart import Chart, cache_template
from linreg.presentation.charts.trend import MAX_FLAT_LABEL_LENGTH, encode_input_axis
from linreg.presentation.text.importance import get_group_label, list_level_labels

MAX_RANKED_GROUPS = 8
_LINE_COLOURS = (style.PRIMARY_COLOUR, style.PALETTE[2], style.PALETTE[1], style.PALETTE[3])
_MAX_LARGE_LABELS, _MAX_OPAQUE_POINTS = 12, 150
_HIDDEN_POINT_FRACTION = 0.01  # at each end, so that a few rows do not flatten the line


@cache_template
def _build_ranking_template() -> Any:
    bars = style.create_layer("groups").mark_bar(color=style.PRIMARY_COLOUR, height={"band": 0.7})
    tooltip = [style.encode_tooltip("name", "N"), style.encode_tooltip("x")]
    return alt.layer(
        bars.encode(
            style.encode_x(zero=True), style.encode_name_axis().scale(domain="$names"), tooltip=tooltip
        ),
        height="$height",
    )


def build_ranking_chart(model: Model, ranking: InputRanking, max_groups: int = MAX_RANKED_GROUPS) -> Chart:
    """Plot the importance of the first `max_groups` of `ranking`, which ranks the inputs of `model`."""
    groups = ranking.groups[:max_groups]
    names = [str(get_group_label(group)) for group in groups]
    substitutions = {
        "x_title": Message("Added error in {target}", target=model.spec.target),
        "names": names,
        "height": 70 + 22 * len(groups),
        "name_tooltip": Message("Input"),
        "x_tooltip": Message("Added error"),
    }
    return Chart.create(
        _build_ranking_template(),
        Message("The inputs in order of importance"),
        {"groups": pd.DataFrame({"name": names, "x": [group.importance for group in groups]})},
        substitutions,
    )


@cache_template
def _build_effect_template(x_kind: ColumnKind, has_legend: bool) -> Any:
    x = encode_input_axis(x_kind)
    if x_kind == "text":
        axis = {
            "labelAngle": "$label_angle",
            "labelLimit": 70,
            "labelOverlap": False,
            "labelFontSize": "$label_size",
        }
        x = alt.X("x:N", title="$x_title", scale={"domain": "$levels"}, axis=axis)
    y, low = style.encode_y(padding=6), style.encode_y("low", padding=6)
    colour = style.encode_series_colour(None, has_legend=has_legend)
    if has_legend:  # a plot is a third of the page wide, so the partner is named once, above its levels
        colour = colour.legend(title="$partner", orient="top", columns=2, labelLimit=100, symbolOpacity=1)
    curve = style.create_layer("curve").encode(x, colour)
    points = (
        style.create_layer("points")
        .mark_circle(opacity=1, fillOpacity="$opacity", size=20)
        .encode(x, y, colour)
    )
    tooltip = [style.encode_tooltip("label", "N"), *map(style.encode_tooltip, ["y", "low", "high"])]
    if x_kind == "text":
        offset = alt.XOffset("offset:Q", scale={"domain": [0, 1]})
        layers = [
            points.encode(xOffset=offset),
            curve.mark_rule(strokeWidth=2).encode(low, offset, y2=alt.Y2("high")),
            curve.mark_point(filled=True, size=80, opacity=1, stroke="white", strokeWidth=1.2).encode(
                y, offset, tooltip=tooltip
            ),
        ]
    else:
        layers = [
            points,
            curve.mark_area(opacity=0.25).encode(low.stack(None), y2=alt.Y2("high")),
            curve.mark_line(strokeWidth=2.5).encode(y, tooltip=tooltip),
        ]
    return alt.layer(*layers, height=300 if has_legend else 250)


@np.errstate(over="ignore")
def build_effect_chart(model: Model, curve: EffectCurve, level: float = 0.95) -> Chart:
    """Plot `curve`, an effect in `model`, with its band at `level` and its partial residuals."""
    axis, partner, invert = curve.axis, curve.partner, model.spec.target_transform.invert
    series = list(map(str, list_level_labels(partner))) if partner else [axis.label]
    labels = list(map(str, list_level_labels(axis)))
    kind: ColumnKind = (
        "text" if axis.levels else "date" if axis.name in model.encoder.date_columns else "number"
    )

    def build_frame(positions: FloatArray, lines: Any, jitter: Any, **columns: FloatArray) -> pd.DataFrame:
        x: Any = to_timestamp(positions) if kind == "date" else positions
        if axis.levels:
            x = np.array(labels)[positions.astype(int)]
        offsets = 0.15 + 0.7 * (lines + jitter) / len(series)
        values = {name: invert(column) for name, column in columns.items()}
        return pd.DataFrame({"x": x, "series": np.array(series)[lines], "offset": offsets, **values})

    estimates = estimate_contrasts(model, np.hstack(list(curve.line_columns)), level)
    y, low, high = np.array([(item.estimate, item.low, item.high) for item in estimates]).T
    lines = np.repeat(np.arange(len(series)), len(axis.values))
    line_frame = build_frame(np.tile(axis.positions, len(series)), lines, 0.5, y=y, low=low, high=high)
    jitter = np.random.default_rng(0).random(len(curve.point_lines))
    points = build_frame(curve.point_positions, curve.point_lines, jitter, y=curve.partial_residuals)
    hidden_count = int(_HIDDEN_POINT_FRACTION * len(points))
    points = points.sort_values("y").iloc[hidden_count : len(points) - hidden_count]
    order = np.arange(len(axis.levels))
    if (
        axis.name in model.encoder.levels
        and not np.isfinite(pd.to_numeric(axis.levels[:1], errors="coerce")).any()
    ):
        order = np.argsort(model.estimates.working @ curve.columns)  # names have no order of their own
    substitutions = {
        "x_title": axis.label,
        "y_title": model.spec.target,
        "x_labels": style.select_label_expression(line_frame["x"]),
        "levels": [labels[index] for index in order],
        "label_angle": 0 if style.measure_axis_width(labels) <= MAX_FLAT_LABEL_LENGTH else -70,
        "label_size": 12 if len(axis.levels) <= _MAX_LARGE_LABELS else 9,
        "opacity": 0.5 if len(points) < _MAX_OPAQUE_POINTS else 0.22,
        "series": series,
        "partner": partner.label if partner else "",
        "colours": list(_LINE_COLOURS[: len(series)]),
        "label_tooltip": Message("Value"),
        "y_tooltip": Message("Prediction"),
        "low_tooltip": Message("Low"),
        "high_tooltip": Message("High"),
    }
    labels = line_frame["x"].map(format_number if kind == "number" else format_cell).tolist()
    description = Message(
        "The predicted {target} as {name} varies, with the partial residuals",
        target=model.spec.target,
        name=axis.label,
    )
    data = {"curve": line_frame.assign(label=labels), "points": points}
    return Chart.create(_build_effect_template(kind, partner is not None), description, data, substitutions)
