"""Plots of one case's prediction as an input varies, for the profiler and for inverse prediction."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_number
from linreg.core.messages import Message
from linreg.model.model import Model
from linreg.model.prediction.cases import to_timestamp
from linreg.model.what_if.profile import InputProfile
from linreg.model.what_if.solution_notes import to_solved_number
from linreg.presentation.charts import style
from linreg.presentation.charts.chart import COMMON_TEMPLATES, Chart, cache_template
from linreg.presentation.text.cases import format_case_value
from linreg.presentation.text.model import get_prediction_label

# The selection of a profile chart. It has the fields "setting", the input's value, and "revision".
PROFILE_SELECTION = "choice"
# A drag with a finger scrolls the page, so a touch screen selects by a tap only.
_CHOICE_EVENTS = "click, pointermove[event.buttons === 1 && event.pointerType !== 'touch']"
_MAX_UNSORTED_LEVELS = 6
_MAX_LABELLED_LEVELS = 12
TEXT_COLOUR = "#808495"  # legible on the light theme and on the dark one


def _encode_input_axis(field_type: style.FieldType) -> Any:
    if field_type == "T":
        return alt.X(
            "value:T", title="$x_title", scale={"type": "utc"}, axis={"tickCount": 4, "labelOverlap": True}
        )
    if field_type == "N":
        axis = {"labelAngle": "$label_angle", "labelLimit": 70, "labels": "$has_labels", "labelOverlap": True}
        return alt.X("value:N", title="$x_title", scale={"domain": "$levels"}, axis=axis)
    x = style.encode_x("value", nice=False, label_expression="$x_labels")
    x["axis"]["tickMinStep"] = "$tick_step"
    return x


def _get_axis_substitutions(values: FloatArray) -> dict[str, object]:
    return {"x_labels": style.select_label_expression(values), "tick_step": int((values % 1 == 0).all())}


def _create_curve_layers(x: Any, field_type: style.FieldType) -> list[Any]:
    curve = style.create_layer("curve").encode(x)
    if field_type == "N":
        band = curve.mark_rule(color=style.PRIMARY_COLOUR, opacity=0.25, strokeWidth=7)
        line = curve.mark_circle(color=style.PRIMARY_COLOUR, size=45, opacity=1)
    else:
        band = curve.mark_area(color=style.PRIMARY_COLOUR, opacity=0.2)
        line = curve.mark_line(color=style.PRIMARY_COLOUR)
    low, prediction = style.encode_y("low", nice=False), alt.Y("prediction:Q")
    low["axis"]["tickCount"] = 4
    return [band.encode(low, y2=alt.Y2("high")), line.encode(prediction)]


@cache_template
def _build_profile_template(field_type: style.FieldType) -> Any:
    """Everything that an edit changes is data, so that the browser updates a plot without rebuilding it."""
    x, y = _encode_input_axis(field_type), alt.Y("prediction:Q")
    hover = alt.selection_point(
        "hover", fields=["setting"], on="pointermove", clear="pointerout", nearest=True, empty=False
    )
    choice = alt.selection_point(
        PROFILE_SELECTION,
        fields=["setting", "revision"],
        on=_CHOICE_EVENTS,
        clear=False,
        toggle=False,
        nearest=True,
    )
    # An edit leaves the choices unchanged, so the browser keeps their marks and their Voronoi cells.
    choices = style.create_layer("choices")
    hovered = style.create_layer("results").transform_filter(hover)
    marker = style.create_layer("marker")
    return alt.layer(
        *_create_curve_layers(x, field_type),
        style.create_layer("limits").mark_rule(opacity=0).encode(y),
        style.create_layer("case").mark_rule(color=style.ALERT_COLOUR, strokeDash=[3, 3]).encode(y),
        marker.mark_rule(color=style.ALERT_COLOUR, strokeDash=[3, 3]).encode(x),
        marker.mark_circle(color=style.ALERT_COLOUR, size=130, opacity=1).encode(x, y),
        marker.mark_text(
            align=alt.expr("datum.align"),
            dx=alt.expr("datum.dx"),
            dy=-13,
            fontWeight="bold",
            color=style.ALERT_COLOUR,
        ).encode(x, y, text=alt.Text("label:N")),
        hovered.mark_point(color=style.ALERT_COLOUR, size=130, opacity=1).encode(x, y),
        hovered.mark_text(x=0, y=-8, align="left", color=TEXT_COLOUR).encode(text=alt.Text("label:N")),
        choices.mark_rule(opacity=0, cursor="pointer", tooltip=None).encode(x).add_params(hover, choice),
        # An empty title reserves the line on which the hovered value is shown.
        title=alt.Title(" ", fontSize=6, offset=6),
        height=215,
    )


COMMON_TEMPLATES.extend([partial(_build_profile_template, "Q"), partial(_build_profile_template, "N")])


def build_profile_charts(model: Model, profiles: Sequence[InputProfile], revision: int = 0) -> list[Chart]:
    """Plot `profiles` of `model` on one vertical scale.

    The browser reports a selection only if it differs from the last one, so the caller increments `revision`
    after each.
    """
    bounds = np.concatenate([profile.curve[field] for profile in profiles for field in ("low", "high")])
    bounds = bounds[np.isfinite(bounds)]
    limits = np.array([bounds.min(), bounds.max()] if len(bounds) else [])
    return [_build_profile_chart(model, profile, limits, revision) for profile in profiles]


def _build_profile_chart(model: Model, profile: InputProfile, limits: FloatArray, revision: int) -> Chart:
    name, levels = profile.name, model.encoder.levels.get(profile.name)
    ordered_values = _order_values(profile, levels)
    values = profile.choices["value"]
    settings = [levels[int(value)] if levels else value for value in values.tolist()]
    outcomes = np.column_stack([profile.choices[field] for field in ("prediction", "low", "high")])
    labels = [
        str(
            Message(
                "{value}: {prediction} ({low} to {high})",
                value=format_case_value(model, name, setting),
                prediction=format_number(prediction),
                low=format_number(low),
                high=format_number(high),
            )
        )
        for setting, (prediction, low, high) in zip(settings, outcomes.tolist(), strict=True)
    ]
    datasets: dict[str, Mapping[str, Any]] = {
        "curve": profile.curve,
        "choices": {"value": values, "setting": settings, "revision": np.full(len(values), float(revision))},
        "results": {"value": values, "setting": settings, "prediction": outcomes[:, 0], "label": labels},
        "marker": _build_marker(profile, ordered_values),
    }
    data = {key: _convert_values(model, name, columns) for key, columns in datasets.items()}
    ordered_levels = [levels[int(value)] for value in ordered_values] if levels else []
    # A few labels among many unordered levels would look like an axis. Hovering names each level.
    has_labels = (
        len(ordered_levels) <= _MAX_LABELLED_LEVELS or _parse_level_numbers(ordered_levels) is not None
    )
    return Chart.create(
        _build_profile_template(_get_field_type(model, name)),
        Message(
            "The prediction of {target} and its interval, as {name} varies",
            target=model.spec.target,
            name=name,
        ),
        data | {"case": {"prediction": profile.case["prediction"]}, "limits": {"prediction": limits}},
        {
            **_get_axis_substitutions(values),
            "x_title": name
            if has_labels
            else Message("{name}, {count:,} levels", name=name, count=len(ordered_levels)),
            "y_title": model.spec.target,
            "has_labels": has_labels,
            "levels": ordered_levels,
            "label_angle": 0 if style.measure_axis_width(ordered_levels) < 50 else -45,
        },
    )


def _build_marker(profile: InputProfile, ordered_values: list[float]) -> dict[str, Any]:
    """Return the case's point, if it has one, with a label on the side where the curve is lower."""
    value, prediction = float(profile.case["value"][0]), float(profile.case["prediction"][0])
    row_count = int(value in ordered_values)
    position = ordered_values.index(value) / len(ordered_values) if row_count else 0
    end_indices = np.searchsorted(profile.curve["value"], [ordered_values[0], ordered_values[-1]])
    first, last = profile.curve["prediction"][end_indices]
    is_left = position > (0.2 if last > first else 0.75)
    row: dict[str, Any] = {
        "value": value,
        "prediction": prediction,
        "label": format_number(prediction, 5),
        "align": "right" if is_left else "left",
        "dx": -6.0 if is_left else 6.0,
    }
    return {field: np.repeat(cell, row_count) for field, cell in row.items()}


def _order_values(profile: InputProfile, levels: Sequence[str] | None) -> list[float]:
    """Numbers, and levels that are numbers, are in increasing order. Many other levels go by prediction."""
    keys = profile.curve["value"]
    if levels:
        if (numbers := _parse_level_numbers(levels)) is not None:
            keys = numbers
        elif len(levels) > _MAX_UNSORTED_LEVELS:
            keys = profile.curve["prediction"]
    values: list[float] = profile.curve["value"][np.argsort(keys, kind="stable")].tolist()
    return values


def _parse_level_numbers(levels: Sequence[str]) -> FloatArray | None:
    """Return `levels` as numbers if all are, except one that may stand for missing or rare values."""
    numbers = np.asarray(pd.to_numeric(np.array(list(levels), dtype=object), errors="coerce"), dtype=float)
    return numbers if np.count_nonzero(~np.isnan(numbers)) >= max(len(levels) - 1, 2) else None


def _get_field_type(model: Model, name: str) -> style.FieldType:
    return "N" if name in model.encoder.levels else "T" if name in model.encoder.date_columns else "Q"


def _convert_values(model: Model, name: str, columns: Any) -> dict[str, Any]:
    """Return the `ChartColumns` with the level indices or days in "value" as levels or timestamps."""
    values = columns["value"]
    if levels := model.encoder.levels.get(name):
        values = [levels[int(index)] for index in values]
    elif name in model.encoder.date_columns:
        values = to_timestamp(values)
    return {**columns, "value": values}


@cache_template
def _build_solution_template(field_type: style.FieldType) -> Any:
    x, y = _encode_input_axis(field_type), alt.Y("prediction:Q")
    estimates = style.create_layer("estimates")
    return alt.layer(
        *_create_curve_layers(x, field_type),
        style.create_layer("target").mark_rule(color=style.ALERT_COLOUR, strokeDash=[3, 3]).encode(y),
        style.create_layer("ranges")
        .mark_line(color=style.ALERT_COLOUR, strokeWidth=4)
        .encode(x, y, detail=alt.Detail("solution:N")),
        estimates.mark_rule(color=style.ALERT_COLOUR, strokeDash=[3, 3], y2="height").encode(x, y),
        estimates.mark_circle(color=style.ALERT_COLOUR, size=130, opacity=1).encode(x, y),
        height=320,
    )


def build_solution_chart(
    model: Model, profile: InputProfile, target_value: float, solutions: pd.DataFrame
) -> Chart:
    """Plot where `profile` of `model` meets `target_value`, at `solutions` from `solve_input`.

    The range of each solution is drawn as far as the plot extends.
    """
    name, limits = profile.name, profile.curve["value"][[0, -1]]
    numbers = solutions[solutions["estimate"].notna()].reset_index(drop=True)[["estimate", "low", "high"]]
    numbers = numbers.astype(object).map(to_solved_number).astype(float)
    bounds = numbers[["low", "high"]].fillna({"low": -np.inf, "high": np.inf}).clip(*limits)
    frames = {
        "curve": profile.curve,
        "estimates": pd.DataFrame({"value": numbers["estimate"], "prediction": target_value}),
        "ranges": bounds.reset_index(names="solution").melt("solution").assign(prediction=target_value),
    }
    return Chart.create(
        _build_solution_template(_get_field_type(model, name)),
        Message("Where the prediction and its interval meet the target value, as {name} varies", name=name),
        {key: _convert_values(model, name, frame) for key, frame in frames.items()}
        | {"target": pd.DataFrame({"prediction": [target_value]})},
        {
            "x_title": name,
            "y_title": get_prediction_label(model, False),
            **_get_axis_substitutions(profile.choices["value"]),
        },
    )
