"""`search_model`, on tables whose true form is known."""

from dataclasses import replace

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from linreg.core import limits
from linreg.design.resolution import build_spec
from linreg.evaluation.search.factors import encode_block
from linreg.evaluation.search.selection import select_terms
from linreg.evaluation.search.steps import SearchPlan, SearchStep, Shrinkage
from linreg.evaluation.search.validation import SearchRunner, _cap_extreme_errors
from linreg.model.fitting import FitContext
from linreg.presentation.text.search import describe_initial_error
from linreg.sources.factory import create_source
from tests.evaluation.search.tables import NOISE_SD, generate_frame
from tests.messages import assert_message, raises_message
from tests.model.simulated_tables import generate_series


def predict(model, frame):
    return model.predict(frame)["prediction"].to_numpy()


def compute_rmse(model, frame):
    return np.sqrt(np.mean((predict(model, frame) - frame["y"].to_numpy()) ** 2))


def list_actions(result):
    return [step.action for step in result.steps]


@pytest.fixture(scope="module")
def result():
    return lr.search_model(generate_frame(), "y")


def test_it_finds_the_true_terms(result):
    actions = list_actions(result)
    assert_message(actions, "Fit a curve for {column}", column="a")
    assert_message(actions, "Treat {column} as a category", column="k")
    assert_message(actions, "Add an interaction between {first} and {second}", first="b", second="c")
    assert len(actions) <= 6
    assert compute_rmse(result.model, generate_frame(4000, 1)) < 1.1 * NOISE_SD


def test_its_errors_and_ranges_hold_on_new_rows(result):
    frame, new_rows = generate_frame(), generate_frame(4000, 1)
    assert result.rmse == approx(compute_rmse(result.model, new_rows), rel=0.1)
    assert result.initial_rmse == approx(compute_rmse(lr.fit(frame, "y"), new_rows), rel=0.1)
    ranges = result.model.predict(new_rows)
    assert new_rows["y"].between(ranges["low"], ranges["high"]).mean() == approx(0.95, abs=0.03)
    assert result.model.coefficients()["p"].isna().all()


def test_the_gains_of_the_steps_multiply_to_the_whole(result):
    assert np.prod([1 - step.gain for step in result.steps]) == approx(result.rmse / result.initial_rmse)
    assert result.steps[-1].rmse == approx(result.rmse)
    assert all(str(step.description) in repr(result) for step in result.steps)


def test_a_saved_model_and_a_refit_reproduce_it(result, tmp_path):
    frame, spec = generate_frame(), result.model.spec
    lr.save(result.model, tmp_path / "model.json")
    refit = lr.fit(
        frame, "y", spec.terms, missing=spec.missing, penalty=spec.penalty, strength=spec.strength,
        optimism=spec.optimism,
    )  # fmt: skip
    for model in (lr.load(tmp_path / "model.json"), refit):
        pd.testing.assert_frame_equal(model.predict(frame), result.model.predict(frame))


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"intercept": False}], ids=str)
def test_the_fit_that_is_validated_is_the_one_that_is_returned(options):
    frame = generate_frame().assign(w=lambda rows: 1 + rows["k"] % 3)
    frame.loc[::17, "a"] = np.nan
    model = lr.search_model(frame, "y", **options).model
    source = create_source(frame)
    runner = SearchRunner(FitContext.create(source, build_spec(source, "y", missing="indicator", **options)))
    trial = select_terms(runner.encode_all_rows(), lambda _: None)[1].trial
    for _ in range(5):  # the search stops the iteration early, to save time
        trial = trial.estimate_strengths()
    features = [encode_block(block, slice(None)) for block in trial.blocks]
    design = np.vstack([np.full(len(frame), model.spec.intercept), *features])
    differences = predict(model, frame) - trial.data.centre - trial.coefficients @ design
    assert np.sqrt(np.mean(differences**2)) < 0.01 * NOISE_SD


def test_it_is_the_same_for_a_frame_a_scan_and_dask(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "SEARCH_ROWS", limits.Limit(limits.SEARCH_ROWS.description, 300, 300))
    frame = generate_frame(1500).round(6)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    tables = [frame, lr.scan(tmp_path / "rows.csv"), dd.from_pandas(frame, npartitions=3)]
    first, *others = (lr.search_model(table, "y") for table in tables)
    assert (first.searched_row_count, first.model.training.rows_used) == (300, 1500)
    for other in others:
        assert list_actions(other) == list_actions(first)
        assert other.rmse == approx(first.rmse, rel=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_has_no_gain(seed):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(80, 21))).add_prefix("x")
    result = lr.search_model(frame, "x0")
    assert (result.steps, result.rmse) == ([], result.initial_rmse)


@pytest.mark.parametrize("noise", [0, 0.01, 0.5, 3])
def test_nothing_is_added_to_the_mock_data(noise):
    table = lr.mock(noise=noise)
    result = lr.search_model(table, "y")
    assert (result.steps, result.model.spec) == ([], lr.fit(table, "y").spec)


def test_unrelated_random_walks_have_no_gain():
    frame, _ = generate_series(np.random.default_rng(0))
    assert lr.search_model(frame, "y").steps == []


def test_a_multiplicative_target_is_fitted_on_another_scale():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(-1, 1, (300, 5))).add_prefix("x")
    frame["y"] = np.exp(frame.sum(axis=1) + rng.normal(0, 0.1, 300))
    assert_message(list_actions(lr.search_model(frame, "y")), "Fit the logarithm of {target}", target="y")


def test_a_target_that_is_never_negative_is_never_predicted_so():
    frame = generate_frame().assign(y=lambda rows: rows["y"].clip(lower=0))
    new_rows = generate_frame(500, 1).assign(b=lambda rows: 3 * rows["b"])
    assert lr.search_model(frame, "y").model.predict(new_rows)[["prediction", "low"]].min().min() == 0


def test_a_weekly_pattern_is_found_under_folds_in_time():
    rng = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=400)
    frame = pd.DataFrame({"day": days, "x": rng.normal(size=400)})
    frame["y"] = np.array([0, 3, -2, 1, 5, -4, 2])[days.day_of_week] + frame["x"] + rng.normal(0, 0.5, 400)
    result = lr.search_model(frame, "y", time="day")
    assert lr.date_part("day", "weekday") in result.model.spec.terms
    assert result.model.uncertainty.dependence.kind == "time"
    assert result.rmse == approx(0.5, rel=0.2)


def test_dependence_that_the_first_model_hid_is_validated():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=400), "x": rng.uniform(-3, 3, 400)})
    frame["y"] = 30 * frame["x"] ** 2 + np.convolve(rng.normal(size=405), np.ones(6), "valid")
    assert lr.cross_validate(frame, "y").scheme == "leave_one_out"
    result = lr.search_model(frame, "y")
    assert_message(result.method, "predicting later rows from earlier ones")


def test_curves_that_only_identify_groups_are_not_added():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(12), 25)
    frame = pd.DataFrame({"site": groups, "size": rng.uniform(size=12)[groups], "x": rng.normal(size=300)})
    frame["y"] = frame["x"] + rng.normal(size=12)[groups] + rng.normal(0, 0.3, 300)
    assert lr.search_model(frame, "y", groups="site").steps == []
    assert lr.search_model(frame.drop(columns="site"), "y", groups=False, time=False).gain > 0.3


def test_a_leak_is_not_used():
    frame = generate_frame().assign(copy=lambda rows: np.exp(rows["y"] / 5))
    result = lr.search_model(frame, "y", ["a", "b", "c", "copy"])
    assert (result.leaking_inputs, set(result.model.inputs)) == (("copy",), {"a", "b", "c"})


def test_no_row_is_dropped_and_every_new_case_is_predicted():
    frame = generate_frame()
    frame.loc[:4, "a"], frame.loc[5:7, "g"] = np.nan, None
    model = lr.search_model(frame, "y").model
    assert model.training.rows_used == 400
    assert np.isfinite(predict(model, frame[:3].assign(g="new", k=77, b=np.nan))).all()
    assert lr.search_model(frame, "y", missing="drop").model.training.rows_used == 392


def test_excluded_rows_have_no_influence():
    frame = generate_frame().assign(w=lambda rows: (rows.index >= 20).astype(float))
    options = {"weights": "w", "filters": [lr.LevelFilter("g", ["p", "q"])], "without_rows": [30, 31]}
    is_excluded = (frame["w"] == 0) | (frame["g"] == "r") | frame.index.isin([30, 31])
    corrupted = frame.assign(y=frame["y"].where(~is_excluded, -1e4))
    first, second = (lr.search_model(table, "y", **options) for table in (frame, corrupted))
    assert first.steps
    assert first.model.training.rows_used == (~is_excluded).sum()
    assert second.rmse == approx(first.rmse)


def test_a_model_through_the_origin_stays_so():
    frame = generate_frame()[["b", "c", "y"]]
    result = lr.search_model(frame, "y", intercept=False)
    assert result.steps
    assert predict(result.model, {"b": [0.0], "c": [0.0]}) == approx([0])


def test_more_columns_than_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(50, 60))).add_prefix("x")
    frame["y"] = 5 * frame["x0"] + rng.normal(size=50)
    result = lr.search_model(frame, "y")
    assert result.rmse < 0.7 * result.initial_rmse


@pytest.mark.parametrize("row_count", [8, 12, 20])
@pytest.mark.parametrize("options", [{}, {"time": True}, {"groups": "g"}], ids=str)
def test_a_few_rows_give_a_result(row_count, options):
    frame = generate_frame(row_count).assign(y=lambda rows: rows["a"] ** 2 + 0.01 * rows["b"])
    result = lr.search_model(frame, "y", ["a"], **options)
    assert 0 < result.rmse <= result.initial_rmse


def test_the_column_limit_is_respected(monkeypatch):
    monkeypatch.setattr(limits, "MODEL_COLUMNS", limits.Limit(limits.MODEL_COLUMNS.description, 12, 2000))
    with limits.use_shared_mode():
        result = lr.search_model(generate_frame(), "y")
    assert result.steps
    assert len(result.model.kept_indices) <= 13


def test_a_slow_search_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_SECONDS", limits.Limit(limits.SEARCH_SECONDS.description, -1, -1))
    with raises_message("{limit}: {amount} is past the limit of {maximum}."):
        lr.search_model(generate_frame(), "y")


def test_progress_rises_and_the_listener_can_cancel():
    fractions = []

    def record_progress(task, fraction):
        if task == "Searching for a better model":
            fractions.append(fraction)
            if fraction > 0.5:
                raise KeyboardInterrupt

    with lr.on_progress(record_progress), pytest.raises(KeyboardInterrupt):
        lr.search_model(generate_frame(), "y")
    assert len(fractions) > 5
    assert fractions == sorted(fractions)


def test_a_product_falls_back_to_the_input_when_its_curve_is_disabled():
    spec = build_spec(create_source(generate_frame()), "y", ["a", "b"])
    curve = lr.spline("a")
    changes = [Shrinkage(1.0), curve, lr.interact(curve, "b")]
    plan = SearchPlan(spec, tuple(SearchStep(change, 0.1, 1.0) for change in changes), spec)
    assert plan.build_spec([1]).terms == (*spec.terms, lr.interact("a", "b"))
    assert (plan.build_spec([1]).penalty, plan.build_spec([0]).penalty) == ("adaptive", None)
    assert plan.build_spec([0, 1, 2]) == spec


def test_an_initial_error_that_differs_from_the_verdict_is_explained(result):
    verdict = lr.cross_validate(generate_frame(), "y")
    assert describe_initial_error(result, verdict) is None
    note = describe_initial_error(result, replace(verdict, rmse=1.0, unscored_row_count=3))
    assert "estimate above omits" in str(note)


def test_only_one_outer_error_in_a_thousand_is_capped():
    errors = np.append([-90.0, 80.0], np.ones(1500))
    assert _cap_extreme_errors(errors, np.array([3.0, -7.0]))[:3].tolist() == [-7, 80, 1]
    assert _cap_extreme_errors(errors[:999], np.array([7.0]))[0] == -90


@pytest.mark.parametrize("column", ["y", "a"])
def test_a_column_that_is_constant_in_the_sample_gives_the_initial_model(monkeypatch, column):
    monkeypatch.setattr(limits, "SEARCH_ROWS", limits.Limit(limits.SEARCH_ROWS.description, 50, 50))
    frame = generate_frame(3000)
    frame[column] = 1.0 * (frame.index == 7)
    result = lr.search_model(frame, "y", ["a"])
    assert (result.steps, result.rmse) == ([], approx(lr.cross_validate(frame, "y", ["a"]).rmse))


def test_a_baseline_that_the_sample_lacks_is_kept(monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_ROWS", limits.Limit(limits.SEARCH_ROWS.description, 200, 200))
    frame = generate_frame(3000)
    frame.loc[7, "g"] = "z"
    result = lr.search_model(frame, "y", ["a", lr.category("g", baseline="z")])
    assert result.steps and result.model.encoder.levels["g"][0] == "z"


def test_a_first_period_of_one_row_is_refused_as_in_cross_validation():
    frame = generate_frame(60).assign(t=lambda rows: np.minimum(rows.index, 1))
    with raises_message("cannot be predicted from the earlier ones"):
        lr.search_model(frame, "y", ["a", "b"], time="t")
