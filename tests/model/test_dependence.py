"""Time order and groups are detected, and the validation and the standard errors follow them."""

from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import linreg as lr
from tests.messages import assert_message
from tests.model import simulated_tables as tables
from tests.model.simulated_tables import INPUTS

approx = pytest.approx


def generate_training_rows(generate, seed=0, **options):
    return generate(np.random.default_rng(seed), **options)[0]


def fit_coefficients(frame):
    return sm.OLS(frame["y"], sm.add_constant(frame[INPUTS])).fit().params.to_numpy()


def compute_errors(training, test):
    return test["y"] - sm.add_constant(test[INPUTS], has_constant="add") @ fit_coefficients(training)


def compute_jackknife_covariance(frame, folds):
    shifts = np.array(
        [fit_coefficients(frame[folds != fold]) - fit_coefficients(frame) for fold in np.unique(folds)]
    )
    return shifts.T @ shifts * (len(shifts) - 1) / len(shifts)


@pytest.mark.parametrize(
    ("generate", "scheme"),
    [
        (tables.generate_series, "time"),
        (tables.generate_rising_series, "time"),
        (tables.generate_shuffled_series, "time"),
        (partial(tables.generate_groups, group_count=16), "groups"),
        (partial(tables.generate_pasted_rows, row_count=60), "groups"),
    ],
)
def test_figures_are_true_on_dependent_rows(generate, scheme):
    accuracy = tables.measure_accuracy(generate, 40)
    assert accuracy.schemes == {scheme: 40}
    assert accuracy.significant_share <= 0.1 and accuracy.coverage >= 0.9
    assert 0.8 <= accuracy.error_ratio <= 1.2


def test_a_shared_trend_is_no_effect():
    accuracy = tables.measure_accuracy(tables.generate_trending_series, 20)
    assert accuracy.schemes == {"time": 20} and accuracy.significant_share <= 0.1


@pytest.mark.parametrize("generate", [tables.generate_series, tables.generate_shuffled_series])
@pytest.mark.parametrize(("row_count", "noise"), [(120, 3), (260, 5), (1000, 10)])
def test_a_drift_under_noise_is_no_effect(generate, row_count, noise):
    accuracy = tables.measure_accuracy(partial(generate, row_count=row_count, noise=noise), 40)
    assert accuracy.significant_share <= 0.1 and accuracy.coverage >= 0.9


@pytest.mark.parametrize("generate", [tables.generate_series, tables.generate_shuffled_series])
def test_independent_errors_beside_drifting_inputs_keep_the_textbook_figures(generate):
    frames = [
        generate_training_rows(generate, seed, persistence=0, input_persistence=1) for seed in range(100)
    ]
    assert sum(lr.fit(frame, "y", INPUTS).uncertainty.error_method == "classical" for frame in frames) >= 95


def test_a_table_sorted_by_an_absent_column_is_no_series():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        inputs = np.sort(rng.normal(size=(200, 1)), axis=0) + 0.2 * rng.normal(size=(200, 3))
        frame = pd.DataFrame(inputs, columns=INPUTS)
        frame["y"] = frame["x1"] + 0.4 * frame["x1"] ** 2 + rng.normal(size=200)
        assert lr.fit(frame, "y").uncertainty.dependence.kind == "independent"


def generate_curve_rows(layout, rng, row_count=1000):
    """Independent rows with a mild curve in `x`, which the order of a date or of the rows follows."""
    x = rng.uniform(20, 70, row_count)
    birth_dates = pd.Timestamp("2024-06-01") - pd.to_timedelta((x * 365.25).round(), "D")
    columns = {
        "whole years since a date": {"x": np.floor(x), "birth_date": birth_dates},
        "years since a date": {"x": x.round(1), "birth_date": birth_dates},
        "a sweep up and down": {"x": 20 + np.abs(np.linspace(-50, 50, row_count))},
        "nearly sorted": {"x": np.sort(x) + rng.normal(0, 0.1, row_count)},
    }[layout]
    frame = pd.DataFrame(columns)
    return frame.assign(y=0.5 * frame["x"] + 0.012 * (frame["x"] - 45) ** 2 + rng.normal(0, 10, row_count))


@pytest.mark.parametrize(
    "layout", ["whole years since a date", "years since a date", "a sweep up and down", "nearly sorted"]
)
def test_a_mild_curve_is_no_drift(layout):
    for seed in range(10):
        model = lr.fit(generate_curve_rows(layout, np.random.default_rng(seed)), "y", ["x"])
        assert model.uncertainty.dependence.kind == "independent"


def test_a_small_real_effect_of_a_drifting_input_is_found_under_mild_autocorrelation():
    generate = partial(tables.generate_series, persistence=0.5, input_persistence=1, effect=0.15)
    assert tables.measure_accuracy(generate, 40).significant_share >= 0.85


def test_a_real_effect_is_found_under_mild_autocorrelation():
    accuracy = tables.measure_accuracy(partial(tables.generate_series, persistence=0.5, effect=0.4), 20)
    assert accuracy.schemes == {"time": 20} and accuracy.significant_share >= 0.9


@pytest.mark.parametrize("row_count", [30, 120, 1500])
def test_sound_rows_keep_the_textbook_figures(row_count):
    kept_count = 0
    for seed in range(100):
        frame = generate_training_rows(tables.generate_sound_rows, seed, row_count=row_count)
        uncertainty = lr.fit(frame.assign(store_id=np.arange(row_count) % 10), "y", INPUTS).uncertainty
        kept_count += uncertainty.error_method == "classical" and uncertainty.held_out_variance is None
    assert kept_count >= 95


def test_groups_match_a_refit_without_each_group():
    frame = generate_training_rows(tables.generate_groups)
    model, patients = lr.fit(frame, "y"), frame["patient"]
    assert model.inputs == tuple(INPUTS) and model.uncertainty.dependence.column == "patient"
    covariance, estimates = compute_jackknife_covariance(frame, patients), fit_coefficients(frame)
    standard_errors = np.sqrt(covariance.diagonal())
    assert model.coefficients()["std_error"].tolist() == approx(standard_errors, rel=1e-6)
    assert model.coefficients()["p"].tolist() == approx(
        2 * stats.t.sf(np.abs(estimates) / standard_errors, 23), rel=1e-5
    )
    hotelling = estimates[1:] @ np.linalg.solve(covariance[1:, 1:], estimates[1:])
    assert model.metrics().f_p == approx(stats.f.sf(hotelling * 21 / (3 * 23), 3, 21), rel=1e-5)
    errors = pd.concat(
        compute_errors(frame[patients != key], frame[patients == key]) for key in set(patients)
    )
    assert lr.cross_validate(frame, "y").rmse == approx(np.sqrt(np.mean(errors**2)))


def test_a_series_is_scored_on_four_later_periods():
    frame = generate_training_rows(tables.generate_series, row_count=200)
    errors = pd.concat(
        compute_errors(frame[:start], frame[start : start + 30]) for start in (80, 110, 140, 170)
    )
    score = lr.cross_validate(frame, "y")
    assert (score.scheme, score.row_count, score.unscored_row_count) == ("time", 120, 0)
    assert score.rmse == approx(np.sqrt(np.mean(errors**2)))


def test_a_penalty_is_chosen_on_the_same_scheme():
    frame = generate_training_rows(tables.generate_groups)
    grouped, ungrouped = (lr.fit(frame, "y", penalty="ridge", groups=groups) for groups in (None, False))
    assert grouped.outcome.strength > 3 * ungrouped.outcome.strength
    assert lr.cross_validate(frame, "y", penalty="ridge").scheme == "groups"


@pytest.mark.parametrize(
    "generate", [tables.generate_series, tables.generate_groups, tables.generate_growing_spread]
)
def test_robust_false_gives_the_textbook_figures(generate):
    frame = generate_training_rows(generate)
    expected = sm.OLS(frame["y"], sm.add_constant(frame[INPUTS])).fit()
    model = lr.fit(frame, "y", INPUTS, robust=False)
    assert model.coefficients()["p"].tolist() == approx(expected.pvalues.tolist())
    assert model.predict(frame)[["low", "high"]].to_numpy() == approx(
        expected.get_prediction().conf_int(obs=True)
    )
    assert lr.cross_validate(frame, "y", INPUTS, robust=False).scheme == "leave_one_out"


def test_options_override_the_detection():
    series, sound = map(generate_training_rows, (tables.generate_shuffled_series, tables.generate_sound_rows))
    sound = sound.assign(batch=np.arange(len(sound)) % 8, day=np.arange(len(sound)))
    assert lr.cross_validate(series, "y", INPUTS, time=False).scheme == "leave_one_out"
    assert lr.cross_validate(sound, "y", INPUTS, time="day").scheme == "time"
    assert lr.cross_validate(sound, "y", INPUTS, groups="batch").fold_count == 8
    both = lr.fit(sound, "y", INPUTS, time="day", groups="batch").uncertainty
    assert (both.dependence.kind, both.error_method, both.degrees_of_freedom) == (
        "time",
        "cluster_jackknife",
        7,
    )


@pytest.mark.parametrize("option", ["time", "groups"])
def test_a_constant_column_cannot_order_or_group_the_rows(option):
    frame = generate_training_rows(tables.generate_sound_rows).assign(constant=1)
    with pytest.raises(lr.LinregError) as error:
        lr.fit(frame, "y", INPUTS, **{option: "constant"})
    assert_message(error.value.message, "has the same value in every row", column="constant")


def test_a_group_that_is_an_input_cannot_be_left_out():
    frame = generate_training_rows(tables.generate_groups)
    with pytest.raises(lr.LinregError) as error:
        lr.cross_validate(frame, "y", ["x1", lr.category("patient")], groups="patient")
    assert_message(error.value.message, "cannot predict a new group", column="patient")


@pytest.mark.parametrize("sort_column", ["y", "x1"])
def test_a_sorted_table_is_no_series(sort_column):
    for seed in range(10):
        frame = generate_training_rows(tables.generate_sound_rows, seed)
        frame = frame.assign(y=frame["y"] + frame["x1"] ** 2).sort_values(sort_column)
        assert lr.fit(frame, "y").uncertainty.dependence.kind == "independent"


@pytest.mark.parametrize(
    ("convert_target", "sort_key"),
    [
        pytest.param(lambda y: (y > 0).astype(int), lambda y: -y, id="cases and then controls"),
        pytest.param(lambda y: y.clip(0), lambda y: y == 0, id="zeros last"),
        pytest.param(lambda y: np.digitize(y, [-0.5, 0.5]), lambda y: (y + 1) % 3, id="grades in any order"),
        pytest.param(lambda y: y, lambda y: y > 0, id="losses and then profits"),
    ],
)
def test_a_table_listed_in_blocks_of_its_target_is_no_series(convert_target, sort_key):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(400, 3)), columns=INPUTS)
        frame["y"] = convert_target(0.7 * frame["x1"] + rng.normal(size=400))
        frame = frame.sort_values("y", key=sort_key, kind="stable")
        assert lr.fit(frame, "y").uncertainty.dependence.kind == "independent"


def test_a_target_that_rises_in_steps_beside_random_walks_is_a_series():
    for seed in range(10):
        frame = generate_training_rows(tables.generate_series, seed)
        frame["y"] = np.arange(len(frame)) // 50
        assert lr.fit(frame, "y").uncertainty.dependence.kind == "time"


def test_an_omitted_measurement_and_chance_ties_are_no_groups():
    rng = np.random.default_rng(0)
    dose, rooms = rng.integers(0, 3, 600), rng.integers(1, 20, 600)
    frame = pd.DataFrame(
        {"dose": dose, "rooms": rooms, "y": np.round(30 * dose + rooms + rng.normal(size=600))}
    )
    assert lr.fit(frame, "y", ["dose"]).uncertainty.dependence.kind == "independent"


def test_a_numbered_group_is_found_even_as_an_input():
    frame = generate_training_rows(tables.generate_groups, name="g")
    assert lr.fit(frame, "y", [*INPUTS, "g"]).uncertainty.dependence.column == "g"


def test_a_panel_with_a_coefficient_for_each_unit_has_clustered_errors():
    p_values = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x, y = rng.normal(size=(2, 20, 30)).cumsum(axis=2).reshape(2, -1)
        units, weeks = np.divmod(np.arange(600), 30)
        frame = pd.DataFrame({"city": [f"city {unit}" for unit in units], "week": weeks, "x": x, "y": y})
        model = lr.fit(frame.sample(frac=1, random_state=seed), "y", ["x", "city"])
        assert model.uncertainty.dependence.cluster_column == "city"
        p_values.append(model.coefficients().loc["x", "p"])
    assert np.mean(np.array(p_values) < 0.05) <= 0.15


def test_p_values_are_withheld_for_a_series_whose_changes_drift_too():
    *inputs, target = np.random.default_rng(0).normal(size=(4, 300)).cumsum(axis=1).cumsum(axis=1)
    model = lr.fit(pd.DataFrame(dict(zip(INPUTS, inputs, strict=True), y=target)), "y")
    assert model.coefficients()[["std_error", "p"]].isna().all(axis=None) and np.isnan(model.metrics().f_p)
    assert_message(model.inference_description, "the series is so smooth")


@pytest.mark.parametrize(
    ("generate", "options", "kind"),
    [
        (tables.generate_shuffled_series, {"row_count": 15_000}, "time"),
        (tables.generate_groups, {"group_count": 1500, "group_size": 10}, "groups"),
        (tables.generate_pasted_rows, {"row_count": 8000}, "groups"),
    ],
)
def test_a_frame_a_scan_dask_and_a_saved_model_agree(generate, options, kind, tmp_path):
    frame = generate_training_rows(generate, **options)
    if "patient" in frame:
        frame = frame.assign(patient="P" + frame["patient"].astype(str))
    frame.to_parquet(tmp_path / "rows.parquet")
    expected = lr.fit(frame, "y", INPUTS)
    assert expected.uncertainty.dependence.kind == kind
    lr.save(expected, tmp_path / "model.json")
    sources = [lr.scan(tmp_path / "rows.parquet"), dd.from_pandas(frame, npartitions=3)]
    for model in [lr.load(tmp_path / "model.json"), *(lr.fit(source, "y", INPUTS) for source in sources)]:
        pd.testing.assert_frame_equal(model.coefficients(), expected.coefficients(), rtol=1e-6)
        pd.testing.assert_frame_equal(model.predict(frame[:5]), expected.predict(frame[:5]), rtol=1e-6)


@pytest.mark.parametrize(
    ("file_name", "target", "inputs", "kind"),
    [
        ("Auto.csv", 0, slice(1, 8), "independent"),
        ("Fish.csv", 1, slice(2, None), "independent"),
        ("Fish.csv", 1, slice(3, 4), "independent"),
        ("Concrete_Data.xls", 8, slice(8), "independent"),
        ("Concrete_Data.xls", 8, slice(5, 8), "independent"),
        ("ENB2012_data.xlsx", 8, slice(8), "independent"),
        ("SeoulBikeData.csv", 1, slice(2, None), "time"),
    ],
)
def test_reference_tables_in_file_order(reference, file_name, target, inputs, kind):
    table = lr.read(reference / "tables" / file_name)
    columns = list(table.frame.columns)
    assert lr.fit(table, columns[target], columns[inputs]).uncertainty.dependence.kind == kind


def test_an_input_that_is_constant_within_many_levels_has_no_p_value():
    frame = generate_training_rows(tables.generate_groups, name="city")
    frame = frame.assign(
        city="city " + frame["city"].astype(str), x1=frame.groupby("city")["x1"].transform("mean")
    )
    model = lr.fit(frame, "y", [*INPUTS, "city"])
    assert model.coefficients()["p"][INPUTS].isna().tolist() == [True, False, False]
    assert model.term_tests()["p"][INPUTS].isna().tolist() == [True, False, False]
    assert_message(model.inference_description, "never varies within a level", column="x1", category="city")


@pytest.mark.parametrize(
    ("inputs", "expected_column"),
    [
        (["Gr Liv Area", "Overall Qual"], "Neighborhood"),
        (["Neighborhood", "Overall Qual", "Year Built", "Gr Liv Area"], None),
    ],
)
def test_a_repeated_measurement_is_no_group(reference, inputs, expected_column):
    model = lr.fit(lr.read(reference / "tables/AmesHousing.txt"), "SalePrice", inputs)
    assert model.uncertainty.dependence.column == expected_column
