"""The waterfall: the steps from the average to one prediction."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from linreg.core.messages import Message
from linreg.model.model import Model
from linreg.presentation.charts import style
from linreg.presentation.charts.cases import TEXT_COLOUR
from linreg.presentation.charts.chart import COMMON_TEMPLATES, Chart, cache_template
from linreg.presentation.text.cases import WaterfallRow


@cache_template
def _build_waterfall_template() -> Any:
    axis = {
        "labelOverlap": False,
        "labelBaseline": "middle",
        "labelExpr": style.build_truncation_expression(30),
    }
    rows = style.create_layer("rows").encode(alt.Y("name:N", title=None, sort={"field": "order"}, axis=axis))
    steps, totals = rows.transform_filter("!datum.is_total"), rows.transform_filter("datum.is_total")
    colour = style.encode_condition(
        alt.ColorValue, "datum.end >= datum.start", style.PRIMARY_COLOUR, style.ALERT_COLOUR
    )
    end = style.encode_x("end", padding=8, nice=False)
    tooltip = [
        style.encode_tooltip("name", "N"),
        style.encode_tooltip("amount", "N"),
        style.encode_tooltip("end"),
    ]
    amounts = {
        "x": "width",
        "dx": alt.expr("datum.offset"),
        "align": "right",
        "color": TEXT_COLOUR,
        "fontSize": 12,
    }
    return alt.layer(
        rows.transform_filter("datum.next_name")
        .mark_rule(color=style.GUIDE_COLOUR)
        .encode(end, y2=alt.Y2("next_name")),
        steps.mark_bar(size=16).encode(end, x2=alt.X2("start"), color=colour, tooltip=tooltip),
        totals.mark_point(shape="diamond", filled=True, size=150, opacity=1, color=style.GUIDE_COLOUR).encode(
            end
        ),
        steps.mark_text(**amounts).encode(text=alt.Text("amount:N")),
        totals.mark_text(**amounts, fontWeight="bold").encode(text=alt.Text("amount:N")),
        height="$height",
    )


COMMON_TEMPLATES.append(_build_waterfall_template)


def build_waterfall_chart(model: Model, rows: Sequence[WaterfallRow]) -> Chart:
    """Plot `rows`, the steps from the average to one prediction of `model`, beside a column of amounts."""
    offset = 12.0 + 7 * max(len(row.amount) for row in rows)  # the column's width in pixels
    names = [str(row.label) for row in rows]
    columns = {
        "name": names,
        "next_name": [*names[1:], None],
        "start": [row.start for row in rows],
        "end": [row.end for row in rows],
        "amount": [row.amount for row in rows],
        "is_total": [row.is_total for row in rows],
        "order": np.arange(len(rows), dtype=float),
        "offset": np.full(len(rows), offset),
    }
    substitutions = {
        "x_title": model.spec.target,
        "name_tooltip": Message("Input"),
        "amount_tooltip": Message("Contribution"),
        "end_tooltip": Message("Running total"),
        "height": 95 + 28 * len(rows),
    }
    description = Message(
        "The contribution of each input to this prediction of {target}, starting from the average",
        target=model.spec.target,
    )
    return Chart.create(_build_waterfall_template(), description, {"rows": columns}, substitutions)
