"""Scatter plots with a point for each sampled row: the data, and the diagnostic plots of a fit."""

from collections.abc import Collection
from typing import Any, Literal

import altair as alt
import numpy as np
import pandas as pd
lazy from scipy.special import ndtri

from linreg.core.column_kinds import ColumnKind, get_column_kind
from linreg.core.formatting import format_cell
from linreg.core.messages import Message, PluralMessage, Text
from linreg.evaluation.diagnostics.finding import Finding
from linreg.evaluation.diagnostics.registry import CHECKS
from linreg.evaluation.samples import FittedSample
from linreg.model.model import Model
from linreg.presentation.charts import style
from linreg.presentation.charts.chart import Chart, cache_template
from linreg.presentation.charts.trend import FIELD_TYPES, encode_input_axis, select_label_angle

type _ReferenceLine = Literal["diagonal", "zero"] | None

_MAX_GROUPS = 15
_RESIDUAL_TITLE = Message("Residual (actual − fitted)")
_STANDARDISED_RESIDUAL_TITLE = Message("Standardised residual")


@cache_template
def _build_scatter_template(x_kind: ColumnKind, reference_line: _ReferenceLine, has_sizes: bool) -> Any:
    x = encode_input_axis(x_kind)
    y = style.encode_y(padding=8)
    points = (
        style.create_layer("points")
        .mark_point(filled=True, opacity=1, fillOpacity=0.65, size=36)
        .encode(
            x,
            y,
            style.encode_condition(
                alt.ColorValue, "datum.highlighted", style.ALERT_COLOUR, style.PRIMARY_COLOUR
            ),
            style.encode_condition(alt.ShapeValue, "datum.highlighted", "diamond", "circle"),
            tooltip=[
                style.encode_tooltip("row"),
                style.encode_tooltip("x", FIELD_TYPES[x_kind]),
                style.encode_tooltip("y"),
            ],
        )
    )
    if x_kind == "text":
        points = points.encode(xOffset=alt.XOffset("jitter:Q", scale={"domain": [-1, 2]}))
    if has_sizes:
        legend = {"orient": "top", "tickCount": 3}
        points = points.encode(
            size=alt.Size("size:Q", title="$size_title", scale={"range": [20, 500]}, legend=legend)
        )
    background = []
    if reference_line == "diagonal":
        diagonal = style.create_layer("diagonal").mark_line(color=style.GUIDE_COLOUR, strokeDash=[4, 4])
        background.append(diagonal.encode(x, y))
    elif reference_line == "zero":
        background.append(style.create_zero_line("y"))
    return alt.layer(*background, points, height=300 if has_sizes else 250)


def _plot_points(
    x: pd.Series[Any],
    y: pd.Series[Any],
    x_title: Text,
    y_title: Text,
    reference_line: _ReferenceLine = None,
    highlighted_rows: Collection[int] = (),
    cook_distances: pd.Series[Any] | None = None,
) -> Chart:
    """All series are indexed by row number. `cook_distances` sets the sizes of the points."""
    points = pd.DataFrame(
        {"x": x.array, "y": y.array, "row": x.index, "highlighted": x.index.isin(highlighted_rows)}
    )
    x_kind = get_column_kind(x.dtype)
    if x_kind == "text":
        points["jitter"] = np.random.default_rng(0).random(len(points))
    if cook_distances is not None:
        points["size"] = cook_distances.array
    data = {"points": points.dropna()}
    if reference_line == "diagonal":
        endpoints = [points[["x", "y"]].min().min(), points[["x", "y"]].max().max()]
        data["diagonal"] = pd.DataFrame({"x": endpoints, "y": endpoints})
    description = PluralMessage(
        "{y_title} against {x_title}, a point for {count:,} row",
        "{y_title} against {x_title}, a point for each of {count:,} rows",
        count=len(data["points"]),
        x_title=x_title,
        y_title=y_title,
    )
    substitutions = {
        "x_title": x_title,
        "y_title": y_title,
        "size_title": Message("Cook's distance"),
        "x_labels": style.select_label_expression(x),
        "x_angle": select_label_angle(x),
        "row_tooltip": Message("Row"),
        "x_tooltip": Message("Horizontal"),
        "y_tooltip": Message("Vertical"),
    }
    template = _build_scatter_template(x_kind, reference_line, cook_distances is not None)
    return Chart.create(template, description, data, substitutions)


def build_scatter_chart(values: pd.DataFrame, x_column: str, y_column: str) -> Chart:
    """Plot `y_column` against `x_column` of `values`, which is indexed by row number."""
    return _plot_points(values[x_column], values[y_column], x_column, y_column)


def build_predicted_chart(model: Model, sample: FittedSample) -> Chart:
    """Plot actual against predicted values in `sample`: leave-one-out, if that validates `model`."""
    target = model.spec.target
    is_least_squares = not model.spec.penalty and model.status != "unfinished"
    if is_least_squares and not model.spec.optimism and model.uncertainty.dependence.kind == "independent":
        x, x_title = (
            sample.row_results["held_out"],
            Message("Predicted {target}, without that row", target=target),
        )
    else:
        x, x_title = sample.row_results["predicted"], Message("Predicted {target}", target=target)
    y_title = Message("Actual {target}", target=target)
    return _plot_points(x, sample.row_results["actual"], x_title, y_title, "diagonal")


def build_residual_chart(
    model: Model, sample: FittedSample, input_name: str | None = None, highlighted_rows: Collection[int] = ()
) -> Chart:
    """Plot the residuals of `model` in `sample` against `input_name`, or else against the fitted values."""
    x = sample.values[input_name] if input_name else sample.row_results["fitted"]
    x_title = input_name or Message("Fitted {target}", target=model.spec.target_label)
    return _plot_points(x, sample.row_results["residual"], x_title, _RESIDUAL_TITLE, "zero", highlighted_rows)


def _build_row_order_chart(sample: FittedSample, time_column: str | None) -> Chart:
    residuals = sample.row_results["residual"]
    if time_column and time_column in sample.values:
        return _plot_points(sample.values[time_column], residuals, time_column, _RESIDUAL_TITLE, "zero")
    return _plot_points(residuals.index.to_series(), residuals, Message("Row"), _RESIDUAL_TITLE, "zero")


def _build_group_chart(sample: FittedSample, name: str) -> Chart:
    values = sample.values[name]
    is_shown = values.isin(values.value_counts().index[:_MAX_GROUPS]).to_numpy()
    groups = values[is_shown].map(format_cell).str.removesuffix(".0")
    return _plot_points(groups, sample.row_results["residual"][is_shown], name, _RESIDUAL_TITLE, "zero")


def _build_quantile_chart(sample: FittedSample) -> Chart:
    fits = sample.row_results.dropna(subset="standardised").sort_values("standardised")
    # A sampled row represents many rows and an extreme row only itself, so the tail quantiles stay correct.
    weights = fits["sampling_weight"]
    probabilities = (weights.cumsum() - weights / 2) / weights.sum()
    x_title = Message("Normal quantile (Q-Q plot)")
    return _plot_points(
        ndtri(probabilities), fits["standardised"], x_title, _STANDARDISED_RESIDUAL_TITLE, "diagonal"
    )


def _build_influence_chart(sample: FittedSample, highlighted_rows: Collection[int] = ()) -> Chart:
    return _plot_points(
        sample.row_results["leverage"],
        sample.row_results["standardised"],
        Message("Leverage (how unusual the inputs are)"),
        _STANDARDISED_RESIDUAL_TITLE,
        "zero",
        highlighted_rows,
        sample.row_results["cook"],
    )


def build_diagnostic_charts(model: Model, sample: FittedSample) -> list[Chart]:
    """Return the residual and Q-Q plots of `model` for `sample`, and without a penalty the influence plot."""
    charts = [build_residual_chart(model, sample), _build_quantile_chart(sample)]
    return charts if model.spec.penalty else [*charts, _build_influence_chart(sample)]


def build_finding_chart(finding: Finding, model: Model, sample: FittedSample) -> Chart | None:
    """Return the chart of `sample` that illustrates `finding` about `model`, or None if there is none."""
    names, target = finding.columns, model.spec.target
    match CHECKS[finding.code].chart_kind:
        case "target":
            return build_scatter_chart(sample.values, names[0], target)
        case "pair" if len(names) > 1:
            y_column, x_column = sorted(
                names[:2],
                key=lambda name: name not in model.training.ranges or name in model.encoder.date_columns,
            )
            is_numeric = get_column_kind(sample.values[y_column].dtype) == "number"
            return build_scatter_chart(sample.values, x_column, y_column) if is_numeric else None
        case "predicted":
            return build_predicted_chart(model, sample)
        case "residuals":
            return build_residual_chart(model, sample, None if names[0] == target else names[0])
        case "influence" if model.spec.penalty:
            return build_residual_chart(model, sample, highlighted_rows=finding.rows)
        case "influence":
            return _build_influence_chart(sample, finding.rows)
        case "order":
            return _build_row_order_chart(sample, model.uncertainty.dependence.column)
        case "groups" if names and names[0] in sample.values:
            return _build_group_chart(sample, names[0])
        case "quantiles":
            return _build_quantile_chart(sample)
    return None
