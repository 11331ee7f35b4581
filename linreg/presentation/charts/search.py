"""The error after each step of a search."""

from typing import Any

import altair as alt
import pandas as pd

from linreg.core.messages import ContextMessage, Message
from linreg.evaluation.search.result import SearchResult
from linreg.presentation.charts import style
from linreg.presentation.charts.chart import Chart, cache_template

_MAX_TICK_COUNT = 10


@cache_template
def _build_search_template() -> Any:
    y = style.encode_y(zero=True)
    steps = style.create_layer("steps").encode(style.encode_x(ticks="$x_ticks", nice=False, padding=12), y)
    tooltip = [style.encode_tooltip("label", "N"), style.encode_tooltip("y")]
    return alt.layer(
        steps.mark_line(color=style.PRIMARY_COLOUR, strokeWidth=2.5),
        steps.mark_circle(color=style.PRIMARY_COLOUR, size=60, opacity=1).encode(tooltip=tooltip),
        style.create_layer("selection").mark_rule(color=style.ALERT_COLOUR, strokeDash=[4, 4]).encode(y),
        height=280,
    )


def build_search_chart(result: SearchResult, selected_rmse: float | None = None) -> Chart:
    """Plot the error after each step of `result`, with a dashed rule at `selected_rmse` if it is given."""
    labels = [Message("Before the search"), *(step.action for step in result.steps)]
    errors = [result.initial_rmse, *(step.rmse for step in result.steps)]
    data = {
        "steps": pd.DataFrame({"x": range(len(errors)), "y": errors, "label": list(map(str, labels))}),
        "selection": pd.DataFrame({"y": [] if selected_rmse is None else [selected_rmse]}, dtype=float),
    }
    substitutions = {
        "x_title": ContextMessage("search", "Step"),
        "y_title": Message("Typical error"),
        "x_ticks": list(range(0, len(errors), 1 if len(errors) <= _MAX_TICK_COUNT else 5)),
        "label_tooltip": ContextMessage("search", "Step"),
        "y_tooltip": Message("Error"),
    }
    description = Message(
        "The error in {target} after each step of the search", target=result.model.spec.target
    )
    return Chart.create(_build_search_template(), description, data, substitutions)
