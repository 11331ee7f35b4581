"""Cost curves, and the chart of required iterations against the learning rate."""

import json
import re
from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.formatting import format_number, format_rate
from linreg.core.languages import get_language, list_compact_units
from linreg.core.messages import Message
from linreg.presentation.charts import style
from linreg.presentation.charts.chart import Chart, cache_template
from linreg.solvers.descent import Run
from linreg.solvers.gd import compute_required_iterations
from linreg.solvers.sweep import SweepResult

_MAX_CURVE_POINTS = 250


def select_thinned_indices(count: int, max_count: int) -> IntArray:
    """Select at most `max_count` of the indices below `count`, including the first and the last.

    They are densest at the start, where a descent changes fastest.
    """
    if count <= max_count:
        return np.arange(count)
    geometric = np.geomspace(1, count - 1, max_count // 2)
    linear = np.linspace(0, count - 1, max_count // 2)
    return np.unique(np.concatenate([geometric, linear]).round().astype(int))


def compute_cost_domain(
    sweep: SweepResult, log_axis: bool, point_count: int | None = None
) -> tuple[float, float]:
    """Return the domain of a cost axis, from the stable runs so that a diverging run does not compress them.

    Args:
        sweep: The runs to plot.
        log_axis: Whether the axis is logarithmic.
        point_count: The number of leading points of each run to include, or None for all.
    """
    stable_runs = [run for run in sweep.runs if run.status != "diverged"]
    costs = np.concatenate([run.costs[:point_count] for run in stable_runs or sweep.runs])
    max_growth = 3 if stable_runs else 1e12 if log_axis else 20
    maximum = min(float(costs.max()), float(costs[0]) * max_growth)
    if 0 < len(stable_runs) < len(sweep.runs):
        maximum *= 10 if log_axis else 1.4  # a margin in which the diverging curves are visible
    return (float(costs[costs > 0].min()) / 1.5, maximum * 3) if log_axis else (0.0, maximum * 1.1)


def select_tick_format(domain: Sequence[float], is_log: bool = False) -> str:
    """Return a label expression that writes every tick of an axis over `domain` in the same notation.

    `is_log` tells whether the axis is logarithmic, so that its smallest tick is near the lower bound.
    """
    largest = max(map(abs, domain))
    smallest = domain[0] if is_log else largest / 10
    if smallest < 1e-4 or largest >= 1e15:
        return "datum.value ? replace(format(datum.value, '.5~e'), '+', '') : '0'"
    grouped = "format(datum.value, ',.10~r')"
    if largest < 1e4:
        return grouped
    # The tolerance keeps a tick that is rounded to just below a power of ten in that power's unit.
    branches = [
        f"abs(datum.value) >= {magnitude * (1 - 1e-12)} ? "
        f"format(datum.value / {magnitude}, ',.10~r') + {json.dumps(suffix, ensure_ascii=False)}"
        for magnitude, suffix in list_compact_units(get_language())
    ]
    return " : ".join([*branches, grouped])


@cache_template
def _build_cost_template(log_axis: bool) -> Any:
    """The colours and the domain are in the data, so that a browser updates the chart without a rebuild."""
    x = style.encode_x("step", nice=False)
    y = style.encode_y(
        "clipped_cost",
        "$cost_title",
        type="log" if log_axis else "linear",
        nice=False,
        ticks="$cost_ticks" if log_axis else None,
        label_expression="$cost_format",
    )
    dash = alt.StrokeDash(
        "diverged:N", scale={"domain": [False, True], "range": [[1, 0], [6, 3]]}, legend=None
    )
    width = style.encode_condition(alt.StrokeWidthValue, "datum.best", 4, 2)
    # Vega-Lite sorts a data-driven colour range by series name, so each name has a three-digit index prefix.
    colour = style.encode_series_colour("$rate_title", label_expression="slice(datum.label, 3)").scale(
        range={"field": "colour"}
    )
    return alt.layer(
        style.create_layer("bounds").mark_point(opacity=0).encode(x, y),
        style.create_layer("costs").mark_line().encode(x, y, colour, strokeDash=dash, strokeWidth=width),
        style.create_layer("tooltips")
        .mark_rule(opacity=0.001, strokeWidth=12, tooltip={"content": "data"})
        .encode(style.encode_x("$iteration_field", nice=False)),
        height=340,
    )


def build_cost_chart(sweep: SweepResult, log_axis: bool = False, point_count: int | None = None) -> Chart:
    """Plot the cost of each run of `sweep`. `log_axis` and `point_count` are as for `compute_cost_domain`."""
    domain, best_run = compute_cost_domain(sweep, log_axis, point_count), sweep.best
    steps = select_thinned_indices(max(len(run.costs[:point_count]) for run in sweep.runs), _MAX_CURVE_POINTS)
    curves = [_clip_curve(run, steps, domain, log_axis) for run in sweep.runs]
    run_attributes: dict[str, list[Any]] = {
        "series": [f"{index:03}{format_rate(run.alpha)}" for index, run in enumerate(sweep.runs)],
        "colour": style.assign_rate_colours([run.alpha for run in sweep.runs])["colours"],
        "diverged": [run.status == "diverged" for run in sweep.runs],
        "best": [run is best_run for run in sweep.runs],
    }
    curve_lengths = [curve.shape[1] for curve in curves]
    columns = {name: np.repeat(values, curve_lengths) for name, values in run_attributes.items()}
    columns["step"], columns["clipped_cost"] = np.concatenate(curves, axis=1)
    tooltips = _build_cost_tooltips(sweep, steps)
    data = {
        "costs": columns,
        "tooltips": tooltips,
        "bounds": {"step": [0.0, max(float(steps[-1]), 1.0)], "clipped_cost": list(domain)},
    }
    substitutions = {
        "x_title": sweep.step_name,
        "cost_title": Message("Cost J"),
        "rate_title": Message("Rate α"),
        "cost_format": select_tick_format(domain, log_axis),
        "cost_ticks": style.compute_log_ticks(domain) if log_axis else None,
        # Vega-Lite parses these characters in a field name as a path, and a translation may contain them.
        "iteration_field": re.sub(r"""[.\[\]'"]""", r"\\\g<0>", next(iter(tooltips))),
    }
    # It does not depend on `sweep`: a browser rebuilds a chart whose description has changed.
    description = Message("Cost curves: the cost at each iteration, with a line for each learning rate")
    return Chart.create(_build_cost_template(log_axis), description, data, substitutions)


def _build_cost_tooltips(sweep: SweepResult, steps: IntArray) -> dict[str, Any]:
    """The tooltip shows the column names as titles. The first column holds `steps`."""
    columns: dict[str, Any] = {str(Message("Iteration")): steps}
    for run in sweep.runs:
        costs = [f"{cost:.6g}" for cost in run.costs[steps[steps <= run.iterations]].tolist()]
        title = Message("Cost at α = {alpha}", alpha=format_rate(run.alpha))
        columns[str(title)] = costs + [str(Message("ended"))] * (len(steps) - len(costs))
    return columns


def _clip_curve(run: Run, steps: IntArray, domain: tuple[float, float], log_axis: bool) -> FloatArray:
    """Return the steps and the costs as two rows. A diverging curve ends at the upper bound of `domain`."""
    minimum, maximum = domain
    steps = np.unique(np.minimum(steps, run.iterations))
    curve = np.array([steps, np.maximum(run.costs[steps], minimum)])
    if run.status == "diverged" and (is_above := curve[1] > maximum).any():
        curve = curve[:, : is_above.argmax() + 1]
        to_axis_scale = np.log if log_axis else np.asarray
        curve[0, -1] = np.interp(to_axis_scale(maximum), to_axis_scale(curve[1, -2:]), curve[0, -2:])
    curve[1] = np.minimum(curve[1], maximum)
    return curve


@cache_template
def _build_rate_map_template() -> Any:
    x = style.encode_x(
        "alpha", type="log", domain="$x_domain", nice=False, ticks="$x_ticks", label_expression="$x_format"
    )
    y = style.encode_y(
        "steps", type="log", domain="$y_domain", nice=False, ticks="$y_ticks", label_expression="$y_format"
    )
    tooltip = [style.encode_tooltip("alpha"), style.encode_tooltip("iterations", "N")]
    annotations = style.create_layer("annotations").encode(x)
    return alt.layer(
        style.create_layer("unstable_range")
        .mark_rect(color=style.ALERT_COLOUR, opacity=0.12)
        .encode(x, x2=alt.X2("end")),
        style.create_layer("curve").mark_line(color=style.GUIDE_COLOUR, clip=True).encode(x, y),
        annotations.mark_rule(color=style.GUIDE_COLOUR, strokeDash=[4, 4]),
        annotations.mark_text(align="right", dx=-5, color=style.GUIDE_COLOUR, fontWeight="bold").encode(
            text=alt.Text("label:N"), y=alt.Y("top:Q", scale=None)
        ),
        style.create_layer("rates")
        .mark_circle(size=150, opacity=1)
        .encode(x, y, style.encode_series_colour("$rate_title"), tooltip=tooltip),
        height=360,
    )


def build_rate_map_chart(sweep: SweepResult) -> Chart:
    """Plot required iterations against the rate. `sweep` must use batch descent, which has a formula."""
    problem, run_rates = sweep.problem, np.array([run.alpha for run in sweep.runs])
    limit, optimal_rate = problem.stability_limit, problem.optimal_rate
    x_domain = [min(limit / 3000, run_rates.min() / 1.5), max(limit * 3.4, run_rates.max() * 1.5)]
    curve_rates = np.unique(
        [
            *np.geomspace(x_domain[0], optimal_rate, 120),
            *(limit - (limit - optimal_rate) * np.geomspace(1e-6, 1, 60)),
        ]
    )
    curve_counts = np.maximum(compute_required_iterations(problem, curve_rates), 1)
    run_counts = compute_required_iterations(problem, run_rates)
    visible_counts = np.append(curve_counts[curve_rates <= optimal_rate], run_counts[np.isfinite(run_counts)])
    y_domain = [max(visible_counts.min(), 1) / 2, min(visible_counts.max() * 4, 1e300)]
    count_labels = [
        f"{count:,.0f}" if np.isfinite(count) else str(Message("never: it diverges")) for count in run_counts
    ]
    annotations = [
        str(Message("best {alpha}", alpha=format_number(optimal_rate))),
        str(Message("limit {alpha}", alpha=format_number(limit))),
    ]
    data = {
        "curve": pd.DataFrame({"alpha": curve_rates, "steps": np.minimum(curve_counts, y_domain[1] * 10)}),
        "unstable_range": pd.DataFrame({"alpha": [limit], "end": [x_domain[1]]}),
        "annotations": pd.DataFrame({"alpha": [optimal_rate, limit], "label": annotations, "top": [34, 14]}),
        "rates": pd.DataFrame(
            {
                "alpha": run_rates,
                "steps": np.clip(run_counts, 1, y_domain[1]),
                "iterations": count_labels,
                "series": [format_rate(alpha) for alpha in run_rates],
            }
        ),
    }
    description = Message(
        "The iterations needed fall as the rate rises to its best value, {optimal_rate}, then climb steeply "
        "towards the limit, {limit}",
        optimal_rate=format_number(optimal_rate),
        limit=format_number(limit),
    )
    substitutions = {
        "x_title": Message("Learning rate α"),
        "y_title": Message("Iterations needed to converge"),
        "rate_title": Message("Rate α"),
        "alpha_tooltip": Message("Rate α"),
        "iterations_tooltip": Message("Iterations needed"),
        "x_domain": x_domain,
        "y_domain": y_domain,
        "x_format": select_tick_format(x_domain, is_log=True),
        "y_format": select_tick_format(y_domain, is_log=True),
        "x_ticks": style.compute_log_ticks(x_domain),
        "y_ticks": style.compute_log_ticks(y_domain),
        **style.assign_rate_colours(run_rates.tolist()),
    }
    return Chart.create(_build_rate_map_template(), description, data, substitutions)
