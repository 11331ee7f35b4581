"""Chart data and specs, rendered by Vega with column names that contain special characters."""

import gettext
import html
import json
import re

import altair as alt
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from linreg.core.languages import Language, use_language
from linreg.design.resolution import build_spec
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.registry import run_checks
from linreg.evaluation.importance.summary import ImportanceSummary
from linreg.evaluation.samples import sample_columns, sample_fitted_rows
from linreg.model.fitting import FitContext, solve_all
from linreg.presentation.charts.coefficients import (
    build_coefficient_chart,
    build_penalty_charts,
    build_refit_chart,
    build_solver_chart,
)
from linreg.presentation.charts.contours import build_contour_chart
from linreg.presentation.charts.costs import build_cost_chart, build_rate_map_chart
from linreg.presentation.charts.importance import build_effect_chart, build_ranking_chart
from linreg.presentation.charts.scatter import (
    build_diagnostic_charts,
    build_finding_chart,
    build_predicted_chart,
    build_residual_chart,
    build_scatter_chart,
)
from linreg.presentation.charts.svg import DEFAULT_WIDTH, render_svgs
from linreg.sources.factory import create_source
from tests.evaluation.simulation import FAULTS, generate_faulty_data
from tests.messages import assert_message
from tests.references import generate_shops, scale_columns

QUOTED_NAME, PLACEHOLDER_NAME, IMAGE_NAME, MARKUP_NAME = (
    'Sepal.Length "cm" \\',
    "w[kg]: it's $x_title",
    "image",
    "<b>价格</b> ($)",
)


def create_context(frame, target, features=None, **options):
    source = create_source(frame)
    return FitContext.create(source, build_spec(source, target, features, **options))


def count_marks(chart, shape="symbol"):
    svg = render_svgs({chart: DEFAULT_WIDTH})[chart]
    groups = re.findall(rf'class="mark-{shape} role-mark[^>]*>(.*?)</g>', svg, re.S)
    return sum(group.count("<path") for group in groups)


def build_all_charts():
    """Return each kind of chart, with a text that it must show."""
    frame = generate_shops(40).rename(
        columns={"a": QUOTED_NAME, "b": PLACEHOLDER_NAME, "g": IMAGE_NAME, "y": MARKUP_NAME}
    )
    context = create_context(frame, MARKUP_NAME, [QUOTED_NAME, PLACEHOLDER_NAME, IMAGE_NAME])
    model, sweep = (
        context.build_model(),
        lr.sweep(frame, MARKUP_NAME, [QUOTED_NAME, PLACEHOLDER_NAME, IMAGE_NAME], alphas=[0.1, 1, 50]),
    )
    sample = sample_fitted_rows(model, context.source)
    draws = pd.DataFrame({"draw": [1], "estimate": [1.0], "low": [0.0], "high": [2.0], "covers": [True]})
    terms = [QUOTED_NAME, IMAGE_NAME, lr.interact(QUOTED_NAME, IMAGE_NAME)]
    product_context = create_context(frame, MARKUP_NAME, terms)
    product_model = product_context.build_model()
    summary = ImportanceSummary.create(product_model, product_context)
    return [
        (build_ranking_chart(product_model, summary.ranking), MARKUP_NAME),
        *((build_effect_chart(product_model, curve), curve.axis.name) for curve in summary.top_curves),
        (build_refit_chart(draws, QUOTED_NAME, 1.0), QUOTED_NAME),
        (build_scatter_chart(sample.values, QUOTED_NAME, MARKUP_NAME), QUOTED_NAME),
        (build_scatter_chart(sample.values, IMAGE_NAME, MARKUP_NAME), MARKUP_NAME),
        (build_predicted_chart(model, sample), MARKUP_NAME),
        (build_residual_chart(model, sample, PLACEHOLDER_NAME), PLACEHOLDER_NAME),
        *((chart, "esidual") for chart in build_diagnostic_charts(model, sample)),
        (build_cost_chart(sweep, log_axis=True), "Cost J"),
        (build_rate_map_chart(sweep), "limit"),
        (build_contour_chart(sweep, (1, 2)), QUOTED_NAME),
        (build_coefficient_chart(model), PLACEHOLDER_NAME),
        (build_solver_chart(solve_all(context.build_problem(), {})), QUOTED_NAME),
        (
            build_penalty_charts(
                create_context(
                    frame, MARKUP_NAME, [QUOTED_NAME, PLACEHOLDER_NAME], penalty="ridge"
                ).compute_penalty_path()
            )[0],
            PLACEHOLDER_NAME,
        ),
    ]


def test_every_chart_is_valid_and_shows_column_names_verbatim():
    charts = build_all_charts()
    svgs = render_svgs({chart: DEFAULT_WIDTH for chart, _ in charts})
    for chart, expected_text in charts:
        assert expected_text in html.unescape(svgs[chart]), chart.description
        spec = {**chart.spec, "datasets": {}}
        alt.Root.validate(spec)


class BracketTranslations(gettext.NullTranslations):
    def gettext(self, message):
        return f"«{message}.»"

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


def test_cached_templates_contain_no_rendered_text():
    english_charts = [chart for chart, _ in build_all_charts()]
    for chart in english_charts:
        titles = re.findall(r'"title": "(.*?)"', json.dumps(chart.template))
        assert titles and all(title.startswith("$") for title in titles)
    with use_language(Language(BracketTranslations(), "en_GB")):
        assert all("«" in chart.description for chart, _ in build_all_charts())
        cost_chart = build_cost_chart(lr.sweep(lr.example("houses"), "price"))
    assert "«Cost J.»" in render_svgs({cost_chart: DEFAULT_WIDTH})[cost_chart]
    tooltip_layer = cost_chart.spec["layer"][-1]
    assert tooltip_layer["encoding"]["x"]["field"] == r"«Iteration\.»"


def test_special_characters_in_names_drop_no_points(cases):
    table = lr.read(cases / "names.csv")
    sample = sample_columns(create_source(table), list(table.frame))
    charts = [build_scatter_chart(sample.values, name, "y") for name in table.frame.columns[:3]]
    assert [count_marks(chart) for chart in charts] == [5, 5, 5]


@pytest.mark.parametrize("code", FAULTS[:-1])
def test_each_warning_has_a_chart(code):
    context = create_context(generate_faulty_data(code, 1), "y")
    diagnostic_context = DiagnosticContext(context)
    finding = next(finding for finding in run_checks(diagnostic_context) if finding.code == code)
    assert count_marks(
        build_finding_chart(
            finding,
            diagnostic_context.model,
            sample_fitted_rows(diagnostic_context.model, context.source, diagnostic_context),
        )
    ) == (15 * 8 if code == "grouped_rows" else 200)


def test_cost_domain_is_set_by_stable_runs():
    sweep = lr.sweep(lr.example("houses"), "price", alphas=[0.1, 10])
    assert build_cost_chart(sweep).data["costs"]["clipped_cost"].max() == approx(1.54 * 6.5591548106e10)


def test_changing_the_rates_changes_only_the_data_of_the_cost_chart():
    sweeps = [lr.sweep(lr.example("houses"), "price", alphas=alphas) for alphas in ([0.01], [0.1, 0.3, 10])]
    first, second = (chart.spec | {"datasets": chart.description} for chart in map(build_cost_chart, sweeps))
    assert first == second


@pytest.mark.parametrize(("row_count", "renderer"), [(47, None), (500, "canvas")])
def test_many_points_are_drawn_on_a_canvas(row_count, renderer):
    spec = build_scatter_chart(generate_shops(row_count), "a", "y").spec
    assert spec.get("usermeta", {}).get("embedOptions", {}).get("renderer") == renderer


def test_zero_cost_is_clipped_on_a_log_axis():
    frame = pd.DataFrame({"x": [-1.0, 1.0, -1.0, 1.0], "y": [1.0, 3.0, 1.0, 3.0]})
    sweep = lr.sweep(frame, "y", alphas=[0.5], scaling="none")
    assert (
        sweep.runs[0].costs.min() < 1e-30
        and build_cost_chart(sweep, log_axis=True).data["costs"]["clipped_cost"].min() > 0
    )


@pytest.mark.parametrize("scaling", ["zscore", "minmax", "none"])
def test_contour_costs_match_direct_computation(scaling):
    frame = generate_shops(60)
    sweep = lr.sweep(frame, "y", ["a", "b", "w"], scaling=scaling)
    design_matrix = scale_columns(frame[["a", "b", "w"]], scaling)
    contours = build_contour_chart(sweep, (0, 2)).data["contours"]
    thetas = np.tile(np.linalg.lstsq(design_matrix, frame["y"])[0], (len(contours), 1))
    thetas[:, [0, 2]] = contours[["x", "y"]]
    assert ((thetas @ design_matrix.T - frame["y"].to_numpy()) ** 2).mean(axis=1) / 2 == approx(
        contours["cost"].to_numpy()
    )


def test_samples_include_extreme_rows():
    frame = generate_shops(50_000)
    frame.loc[31_337, "y"], frame.loc[777, "a"], frame.loc[5, "a"] = 900, -40, np.nan
    context = create_context(frame, "y", ["a", "b"])
    for sample in (
        sample_columns(context.source, ["a", "y"]),
        sample_fitted_rows(context.build_model(), context.source, DiagnosticContext(context)),
    ):
        assert {31_337, 777} <= set(sample.values.index) and len(sample.values) < 600
        assert_message(sample.caption, "even sample")
