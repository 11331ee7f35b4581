"""The palette and the encodings that charts share. A `title` argument is a placeholder, never text.

Marks for many points set `fillOpacity` and an `opacity` of 1: a browser composites each translucent element.
A channel is an object, such as `alt.Y2("high")`. Altair validates a string or a dictionary, which is slow.
"""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any, Literal

import altair as alt
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_rate, measure_width
from linreg.solvers.registry import SOLVERS
from linreg.solvers.sweep import EXERCISE_RATES

type FieldType = Literal["Q", "T", "N"]  # Vega-Lite's quantitative, temporal and nominal types

# Okabe and Ito's colours and then Paul Tol's: distinct with colour blindness, on white and on black.
PALETTE = (
    "#56B4E9", "#009E73", "#E69F00", "#CC79A7", "#0072B2", "#D55E00",
    "#999933", "#AA4499", "#44AA99", "#CC6677", "#7F6FD9", "#8C8C8C",
)  # fmt: skip
PRIMARY_COLOUR, ALERT_COLOUR, GUIDE_COLOUR = "#2B83BA", "#D55E00", "#8C8C8C"
SOLVER_COLOURS = frozendict(zip(SOLVERS, cycle(PALETTE[4::-1] + PALETTE[5:])))

# Scientific notation for very large and very small values, and thousands separators for the others.
_NUMBER_LABEL_EXPRESSION = (
    "datum.value != 0 && (abs(datum.value) >= 1e15 || abs(datum.value) < 1e-7)"
    " ? format(datum.value, '.5~e') : format(datum.value, ',.10~r')"
)


def create_layer(dataset_name: str) -> Any:
    """Return a chart without marks that reads `Chart.data[dataset_name]`."""
    return alt.Chart(alt.NamedData(dataset_name))


def create_zero_line(channel: Literal["x", "y"]) -> Any:
    """Return a layer with a dashed rule at 0 on `channel`."""
    return (
        alt.Chart(alt.SequenceGenerator({"start": 0, "stop": 1}))
        .mark_rule(color=GUIDE_COLOUR, strokeDash=[4, 4])
        .encode(alt.XDatum(0) if channel == "x" else alt.YDatum(0))
    )


def encode_x(field: str = "x", title: str = "$x_title", **options: Any) -> Any:
    """Return a quantitative x encoding of `field` with `title`. `options` are as for `_encode_position`."""
    return _encode_position(alt.X, field, title, **options)


def encode_y(field: str = "y", title: str = "$y_title", **options: Any) -> Any:
    """Return a quantitative y encoding of `field` with `title`. `options` are as for `_encode_position`."""
    return _encode_position(alt.Y, field, title, **options)


def _encode_position(
    channel: Any,
    field: str,
    title: str,
    *,
    label_expression: str = _NUMBER_LABEL_EXPRESSION,
    ticks: str | None = None,
    **scale: Any,
) -> Any:
    """`ticks` is a placeholder for the tick values, and `scale` holds Vega-Lite scale properties."""
    axis = {"labelExpr": label_expression, "labelOverlap": True, "labelSeparation": 6, "tickCount": 6}
    if ticks:
        axis["values"] = ticks
    if scale.get("type") != "log":
        scale.setdefault("zero", False)
    return channel(f"{field}:Q", title=title, scale=scale, axis=axis)


def encode_name_axis() -> Any:
    """Return a nominal y encoding of the field "name", in data order."""
    axis = {"labelOverlap": False, "labelExpr": build_truncation_expression(32)}
    return alt.Y("name:N", title=None, sort=None, axis=axis)


def encode_series_colour(
    title: str | None, *, has_legend: bool = True, label_expression: str = "datum.label"
) -> Any:
    """Return a colour encoding of the field "series", with the placeholders $series and $colours.

    Args:
        title: The title of a legend of learning rates, or None for a legend of names.
        has_legend: Whether to show the legend.
        label_expression: The Vega expression for a legend label.
    """
    narrow_columns, wide_columns = (3, 8) if title else (2, 2)  # names are longer than rates
    legend = {
        "orient": "top",
        "columns": {"expr": f"windowSize()[0] < 700 ? {narrow_columns} : {wide_columns}"},
        "titleOrient": "left",
        "symbolOpacity": 1,
        "labelExpr": label_expression,
    }
    return alt.Color(
        "series:N",
        title=title,
        scale={"domain": "$series", "range": "$colours"},
        legend=legend if has_legend else None,
    )


def encode_condition(channel: Any, test: str, if_true: object, if_false: object) -> Any:
    """Return an encoding of the class `channel`, such as `alt.ColorValue`, that depends on `test`."""
    return channel(if_false, condition={"test": test, "value": if_true})


def encode_tooltip(field: str, field_type: FieldType = "Q") -> Any:
    """Return a tooltip entry for `field` of `field_type`, titled by the placeholder $<field>_tooltip.

    Never substitute a column name: a tooltip entry with the title "image" loads its value as a URL.
    """
    number_format = ",.7~g" if field_type == "Q" else alt.Undefined
    return alt.Tooltip(f"{field}:{field_type}", title=f"${field}_tooltip", format=number_format)


def build_truncation_expression(max_length: int) -> str:
    """Return a label expression that truncates to `max_length` in the middle, as names share prefixes."""
    return f"truncate(datum.label, windowSize()[0] < 700 ? 16 : {max_length}, 'center', '…')"


def select_label_expression(values: pd.Series[Any] | FloatArray) -> str:
    """Return the label expression for an axis of `values`. Years have no thousands separator."""
    is_year = values.dtype.kind in "fi" and 1800 <= values.min() <= values.max() <= 2200
    return "format(datum.value, '.10~r')" if is_year else _NUMBER_LABEL_EXPRESSION


def assign_rate_colours(alphas: Sequence[float]) -> dict[str, list[str]]:
    """Return the $series and $colours substitutions for `alphas`. `EXERCISE_RATES` have fixed colours."""
    fixed_colours = {
        alpha: colour for alpha, colour in zip(EXERCISE_RATES, PALETTE, strict=False) if alpha in alphas
    }
    unused_colours = cycle([colour for colour in PALETTE if colour not in fixed_colours.values()])
    return {
        "series": [format_rate(alpha) for alpha in alphas],
        "colours": [fixed_colours.get(alpha) or next(unused_colours) for alpha in alphas],
    }


def compute_log_ticks(domain: Sequence[float]) -> list[float]:
    """Return ticks at powers of ten over `domain`, or at 1, 2 and 5 times them if it is narrow."""
    min_exponent, max_exponent = (math.floor(math.log10(max(bound, 1e-300))) for bound in domain)
    mantissas = (1,) if max_exponent - min_exponent > 2 else (1, 2, 5)
    stride = (max_exponent - min_exponent) // 8 + 1
    return [
        float(f"{mantissa}e{exponent}")
        for exponent in range(min_exponent, max_exponent + 1)
        if exponent % stride == 0
        for mantissa in mantissas
    ]


def measure_axis_width(labels: Sequence[str]) -> int:
    """Return the width, in characters, that an axis needs to show `labels` without rotation."""
    return len(labels) * max(map(measure_width, labels), default=0)
