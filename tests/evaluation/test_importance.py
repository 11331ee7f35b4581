"""The ranking of inputs, and the effect curves and their sentences."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import linreg as lr
from linreg.api.importance import compute_importance
from linreg.evaluation.assessment import create_training_context
from linreg.evaluation.importance.effect_curves import compute_effect_curve
from linreg.evaluation.importance.summary import ImportanceSummary
from linreg.presentation.charts.importance import build_effect_chart, build_ranking_chart
from linreg.presentation.text.effects import describe_effects
from linreg.presentation.text.equation import format_equation
from linreg.presentation.text.importance import describe_curve, describe_ranking
from tests.messages import assert_message, raises_message


def generate_rows(row_count=600):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(row_count, 4)), columns=["a", "b", "c", "unused"])
    frame["g"] = rng.choice(list("pqr"), row_count, p=[0.2, 0.5, 0.3])
    signal = 3 * frame["a"] + 1.5 * frame["b"] + 0.7 * frame["c"] + 2 * (frame["g"] == "q")
    return frame.assign(y=50 + signal + rng.normal(size=row_count))


def summarise(frame, *arguments, **options):
    model = lr.fit(frame, *arguments, **options)
    return model, ImportanceSummary.create(model, create_training_context(model, frame))


def test_importance_matches_a_refit_loop():
    frame = generate_rows()
    importance = compute_importance(lr.fit(frame, "y"), frame)["importance"]
    assert list(importance.index) == ["a", "b", "g", "c", "unused"]
    errors = {name: [] for name in ["a", "b", "c", None]}
    for fold in range(10):
        training, test = frame[frame.index % 10 != fold], frame[frame.index % 10 == fold]
        fit = smf.ols("y ~ a + b + c + unused + g", training).fit()
        for name, values in errors.items():
            values += list(
                test["y"] - fit.predict(test.assign(**{name: training[name].mean()}) if name else test)
            )
    rmse = {name: np.sqrt(np.mean(np.square(values))) for name, values in errors.items()}
    assert importance[list("abc")].tolist() == pytest.approx(
        [rmse[name] - rmse[None] for name in "abc"], rel=0.06
    )
    assert importance["unused"] < 0.01


def test_the_ranking_names_its_top_input_unless_none_helps():
    model, summary = summarise(generate_rows(), "y")
    assert_message(describe_ranking(model, summary.ranking), "matters most", inputs=["a"])
    model, summary = summarise(generate_rows(), "y", ["unused"])
    assert_message(describe_ranking(model, summary.ranking), "No input")


def test_an_input_counts_with_all_of_its_terms():
    frame = generate_rows().assign(
        y=lambda rows: rows["y"] + 4 * rows["unused"] ** 2 + 9 * rows["c"] * (rows["g"] == "p")
    )
    model = lr.fit(frame, "y", ["a", "b", "c", "g", lr.poly("unused", 2), lr.interact("c", "g")])
    assert list(compute_importance(model, frame).index) == ["unused", "c", "g", "a", "b"]


@pytest.mark.parametrize("noise", [0, 0.001, 0.2])
def test_inputs_that_overlap_are_ranked_together(noise):
    frame = generate_rows()
    frame["twin"] = frame["a"] + noise * np.random.default_rng(1).normal(size=len(frame))
    importance = compute_importance(lr.fit(frame, "y"), frame)
    assert set(importance.index[:2]) == {"a", "twin"}
    assert importance["rank"].tolist() == [1, 1, 2, 3, 4, 5]
    assert importance.loc["a", "overlaps"] == ("twin",)
    assert importance.loc["twin", "importance"] == importance.loc["a", "importance"]


@pytest.mark.parametrize("rare_count", [1, 2, 5])
def test_a_rare_level_cannot_dominate(rare_count):
    frame = generate_rows().assign(roof=lambda rows: np.where(rows.index < rare_count, "clay", "tile"))
    frame["y"] += 500 * (frame["roof"] == "clay")
    assert list(compute_importance(lr.fit(frame, "y"), frame).index[:4]) == ["a", "b", "g", "c"]


def test_ames_is_led_by_size_quality_and_neighbourhood(reference):
    table = lr.read(reference / "tables" / "AmesHousing.txt")
    names = list(compute_importance(lr.fit(table, "SalePrice"), table).index)
    assert {"Overall Qual", "Gr Liv Area", "Neighborhood"} <= set(names[:6])
    assert not {"Roof Matl", "Misc Feature"} & set(names[:25])


def test_the_ranking_follows_the_validation_scheme():
    frame = generate_rows().assign(y=lambda rows: rows["y"] + 9 * rows["unused"] * (rows.index < 240))
    shuffled, later = (compute_importance(lr.fit(frame, "y", time=time), frame) for time in (False, True))
    assert shuffled.index[0] == "unused"
    assert later.loc["unused", "importance"] == 0


def test_a_frame_and_dask_agree_and_other_rows_are_refused():
    frame = generate_rows(30_000)
    model = lr.fit(frame, "y")
    actual = compute_importance(model, dd.from_pandas(frame, npartitions=3))
    pd.testing.assert_frame_equal(actual, compute_importance(model, frame))
    with raises_message("not fitted on these rows"):
        compute_importance(model, frame[:100])


def test_an_input_that_the_lasso_dropped_has_no_importance():
    frame = generate_rows()
    model = lr.fit(frame, "y", penalty="lasso", strength=0.2)
    assert "unused" not in model.inputs
    assert compute_importance(model, frame).loc["unused", "importance"] == 0


def test_a_curve_its_band_and_its_partial_residuals_match_statsmodels():
    frame = generate_rows(90)
    model, summary = summarise(frame, "y", [lr.poly("a", 2), "b"], robust=False)
    fit = smf.ols("y ~ a + I(a**2) + b", frame).fit()
    data = build_effect_chart(model, compute_effect_curve(summary.sample, "a"), 0.9).data
    expected = fit.get_prediction(pd.DataFrame({"a": data["curve"]["x"], "b": frame["b"].mean()}))
    np.testing.assert_allclose(data["curve"]["y"], expected.predicted_mean)
    np.testing.assert_allclose(data["curve"][["low", "high"]], expected.conf_int(alpha=0.1))
    partial_residuals = fit.resid + fit.predict(frame.assign(b=frame["b"].mean()))
    np.testing.assert_allclose(data["points"]["y"], np.sort(partial_residuals), atol=0.01)


def test_an_interaction_has_a_line_for_each_group():
    frame = generate_rows().assign(y=lambda rows: rows["y"] + 2 * rows["a"] * (rows["g"] == "r"))
    model, summary = summarise(frame, "y", ["a", "g", lr.interact("a", "g")])
    curve = compute_effect_curve(summary.sample, "a")
    lines = build_effect_chart(model, curve).data["curve"]
    assert list(lines["series"].unique()) == ["p", "q", "r"]
    cases = pd.DataFrame({"a": lines["x"], "g": lines["series"]})
    np.testing.assert_allclose(lines["y"], smf.ols("y ~ a * g", frame).fit().predict(cases))
    assert_message(describe_curve(model, curve, 0.95), "where {partner} is {first}", partner="g", first="r")


def test_a_level_is_compared_with_the_average_or_the_commonest_level():
    frame = generate_rows().assign(h=lambda rows: np.where(rows["g"] == "p", "early", "late"))
    model, summary = summarise(frame, "y", ["g"])
    sentence = describe_curve(model, summary.top_curves[0], 0.95)
    excess = frame["y"][frame["g"] == "q"].mean() - frame["y"].mean()
    assert_message(sentence, "Compared with the average", high="q")
    assert_message(sentence, "more in {target}", amount=f"{excess:.3g}")
    model, summary = summarise(frame, "y", ["h"])
    assert_message(
        describe_curve(model, summary.top_curves[0], 0.95), "compared with", level="early", baseline="late"
    )


def test_a_curve_that_turns_names_its_peak():
    x = np.linspace(0, 100, 201)
    model, summary = summarise(pd.DataFrame({"x": x, "y": 900 - (x - 48) ** 2}), "y", [lr.poly("x", 2)])
    assert_message(describe_curve(model, summary.top_curves[0], 0.95), "peaks", end="48")


def generate_dated_rows():
    rng = np.random.default_rng(0)
    frame = generate_rows(400).assign(
        u=rng.uniform(1, 9, 400),
        v=rng.integers(0, 5, 400),
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 30_000, 400), unit="h"),
    )
    frame["y"] += 5 * (frame["day"].dt.day_of_week >= 5) + frame["u"]
    return frame


TERM_LISTS = {
    "spline": [lr.spline("a"), lr.spline(lr.log("u"), 3)],
    "root": [lr.sqrt("u"), "a"],
    "ratio": [lr.ratio("u", "v"), "a"],
    "ratio and operand": [lr.ratio("u", "v"), "u", "v"],
    "curved difference": [lr.spline(lr.difference("a", "b")), lr.poly(lr.ratio("a", "u"), 2)],
    "date parts": ["day", *(lr.date_part("day", part) for part in ("hour", "weekend", "month")), "a"],
    "year": [lr.date_part("day", "year"), "a"],
    "pooled": [lr.category("v", min_count=80), lr.category("g", min_count=100)],
    "products": [
        lr.spline("a"),
        "g",
        lr.interact(lr.spline("a"), "g"),
        lr.interact("u", lr.date_part("day", "weekday")),
        lr.interact(lr.ratio("b", "u"), "c"),
        lr.interact(lr.date_part("day", "quarter"), lr.date_part("day", "weekend")),
    ],
    "number and category": [lr.category("v"), lr.interact(lr.number("v"), "a"), "a"],
}


@pytest.mark.parametrize("has_missing_values", [False, True])
@pytest.mark.parametrize(
    ("kind", "target"), list(zip(TERM_LISTS, ["y", lr.log("y"), lr.sqrt("y")] * 4, strict=False))
)
def test_every_kind_of_term_has_a_curve_and_a_sentence(kind, target, has_missing_values):
    frame = generate_dated_rows()
    if has_missing_values:
        frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.05)
    missing = "indicator" if has_missing_values else "drop"
    model, summary = summarise(frame, target, TERM_LISTS[kind], missing=missing)
    assert set(summary.ranking.importances) == set(summary.plotted_inputs) == set(model.inputs)
    assert build_ranking_chart(model, summary.ranking).data["groups"]["x"].ge(0).all()
    texts = [
        *describe_effects(model).values(),
        format_equation(model),
    ]
    for name in model.inputs:
        curve = compute_effect_curve(summary.sample, name)
        lines = build_effect_chart(model, curve).data["curve"]
        assert (lines["low"] <= lines["y"]).all() and (lines["y"] <= lines["high"]).all()
        texts.append(describe_curve(model, curve, 0.95))
    for text in map(str, texts):
        assert any(map(str.isdigit, text)) and "–" not in text and "∞" not in text, text


def test_one_part_of_a_date_varies_alone():
    frame = generate_dated_rows()
    terms = ["day", lr.date_part("day", "weekend"), lr.date_part("day", "month"), "a", "u"]
    model, summary = summarise(frame, "y", terms)
    amount = f"{model.coefficients().loc['weekend(day)[Yes]', 'estimate']:.3g}"
    sentence = describe_curve(model, compute_effect_curve(summary.sample, "day"), 0.95)
    for text in (sentence, describe_effects(model)["day"]):
        assert_message(text, "compared with {baseline}", name="weekend(day)", level="Yes", baseline="No")
        assert_message(text, "more in {target}", amount=amount)


def test_the_effect_of_a_ratio_is_its_coefficient():
    model = lr.fit(generate_dated_rows(), "y", [lr.ratio("a", "u"), "b"])
    description = describe_effects(model)["a"]
    assert_message(description, "extra", name="(a / u)")
    increment = 1 if "unit" in str(description) else 0.1
    assert_message(
        description, "more in {target}", amount=f"{increment * model.coefficients()['estimate'].iloc[1]:.3g}"
    )


def test_a_sentence_on_a_square_root_target_matches_the_predictions():
    frame = generate_rows().assign(y=lambda rows: (20 + rows["unused"] - 12 * (rows["g"] == "p")) ** 2)
    frame["g"] = frame["g"].replace("r", "q")
    model, summary = summarise(frame, lr.sqrt("y"), ["g"])
    at_p, at_q = (np.sqrt(frame["y"]).groupby(frame["g"]).mean() ** 2).tolist()
    sentence = describe_curve(model, summary.top_curves[0], 0.95)
    assert_message(sentence, "less in {target}", amount=f"{at_q - at_p:.3g}")


def test_an_input_that_is_mostly_zero_is_compared_at_a_typical_other_value():
    frame = generate_rows()
    frame["rain"] = np.append(np.zeros(569), [*np.linspace(1, 5, 30).round(), 40])
    _, summary = summarise(frame, "y", ["a", lr.poly("rain", 2)])
    assert compute_effect_curve(summary.sample, "rain").axis.typical_range == (0, 3)


def test_the_lines_are_spread_over_equally_common_levels():
    frame = generate_rows().assign(hour=np.arange(600) % 24)
    _, summary = summarise(frame, "y", ["a", lr.category("hour"), lr.interact("a", lr.category("hour"))])
    assert compute_effect_curve(summary.sample, "a").partner.levels == ("3", "9", "15", "21")
