"""A contour plot of the cost over two parameters, with the paths of the descents."""

from typing import Any

import altair as alt
import pandas as pd

from linreg.core.messages import Message
from linreg.presentation.charts import style
from linreg.presentation.charts.chart import Chart, cache_template
from linreg.presentation.charts.contour_data import (
    ParameterPair,
    compute_contours,
    compute_half_width,
    compute_path,
)
from linreg.presentation.charts.costs import select_thinned_indices, select_tick_format
from linreg.solvers.sweep import SweepResult, get_theta_names

_MAX_PATH_POINTS = 101


@cache_template
def _build_contour_template() -> Any:
    position = [
        style.encode_x(domain="$x_domain", nice=False, label_expression="$x_format"),
        style.encode_y(domain="$y_domain", nice=False, label_expression="$y_format"),
    ]
    return alt.layer(
        style.create_layer("contours")
        .mark_line(color=style.GUIDE_COLOUR, strokeWidth=1, opacity=0.6, clip=True)
        .encode(
            *position,
            detail=alt.Detail("contour:N"),
            order=alt.Order("order:Q"),
            tooltip=[style.encode_tooltip("cost")],
        ),
        style.create_layer("optimum")
        .mark_point(shape="cross", size=130, color=style.GUIDE_COLOUR, filled=True, opacity=1)
        .encode(*position),
        style.create_layer("paths")
        .mark_line(clip=True, point={"size": 14, "clip": True})
        .encode(*position, style.encode_series_colour(None, has_legend=False), order=alt.Order("order:Q")),
        height=290,
    )


def build_contour_chart(sweep: SweepResult, pair: ParameterPair) -> Chart:
    """Plot the contours and paths of `sweep` over `pair`, on equal axes so that scalings are comparable."""
    problem, names = sweep.problem, get_theta_names(sweep)
    optimum, half_width = problem.optimum[list(pair)], compute_half_width(problem, pair)
    paths = [
        compute_path(
            run,
            run.thetas[select_thinned_indices(len(run.costs), _MAX_PATH_POINTS)][:, pair],
            optimum,
            half_width,
        )
        for run in sweep.runs
    ]
    data = {
        "contours": compute_contours(problem, pair, half_width),
        "paths": pd.concat(paths, ignore_index=True),
        "optimum": pd.DataFrame([optimum], columns=["x", "y"]),
    }
    x_domain, y_domain = ([centre - half_width, centre + half_width] for centre in optimum.tolist())
    substitutions = {
        "x_domain": x_domain,
        "y_domain": y_domain,
        "x_format": select_tick_format(x_domain),
        "y_format": select_tick_format(y_domain),
        "x_title": names[pair[0]],
        "y_title": names[pair[1]],
        "cost_tooltip": Message("Cost J"),
        **style.assign_rate_colours([run.alpha for run in sweep.runs]),
    }
    description = Message(
        "Cost contours over {x_parameter} and {y_parameter}, with the path of a descent",
        x_parameter=substitutions["x_title"],
        y_parameter=substitutions["y_title"],
    )
    return Chart.create(_build_contour_template(), description, data, substitutions)
