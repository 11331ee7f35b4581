"""Findings that say what was done about them, rows lost to missing values, and which fixes are offered."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.evaluation.samples import sample_fitted_rows
from linreg.presentation.text.model import describe_fix_scores, describe_validation
from linreg.sources.factory import create_source
from tests.evaluation.simulation import generate_clean_data, generate_faulty_data, generate_grouped_data
from tests.messages import assert_message
from tests.model.simulated_tables import generate_series


def diagnose_by_code(data, target="y", features=None, **options):
    return {finding.code: finding for finding in lr.diagnose(lr.fit(data, target, features, **options), data)}


@pytest.mark.parametrize(
    ("code", "msgid"),
    [
        ("autocorrelation", "measured on later rows"),
        ("grouped_rows", "unseen groups"),
        ("uneven_spread", "intervals therefore follow the size"),
        ("non_normal", "intervals therefore follow the shape"),
    ],
)
def test_a_finding_says_whether_the_figures_allow_for_it(code, msgid):
    frame = generate_faulty_data(code, seed=1)
    automatic, textbook = diagnose_by_code(frame)[code], diagnose_by_code(frame, robust=False)[code]
    assert_message(automatic.message_text, msgid)
    assert (automatic.severity, textbook.severity) == ("warning", "warning")
    assert (automatic.is_handled, textbook.is_handled) == (True, False)
    assert code == "non_normal" or textbook.fixes[-1].spec.robust is None


def test_rows_that_were_pasted_twice_are_reported():
    frame = pd.concat([generate_clean_data(80, 0)] * 2, ignore_index=True)
    assert_message(diagnose_by_code(frame)["grouped_rows"].message_text, "pasted twice")


def test_a_named_order_that_the_residuals_do_not_follow_is_no_finding():
    assert diagnose_by_code(generate_clean_data(200, 0), time=True) == {}


def test_alternating_residuals_are_reported_but_change_nothing():
    frame = generate_clean_data(200, 0).assign(y=lambda rows: rows["y"] + 0.9 * (-1) ** rows.index.to_numpy())
    assert_message(diagnose_by_code(frame)["autocorrelation"].message_text, "left as they are")


@pytest.mark.parametrize("name", ["Fish.csv", "Concrete_Data.xls", "ENB2012_data.xlsx"])
def test_a_table_that_is_listed_in_blocks_is_no_series(reference, name):
    table = lr.read(reference / "tables" / name)
    target = {"Fish.csv": "Weight", "ENB2012_data.xlsx": "Y1"}.get(name, table.frame.columns[-1])
    assert "autocorrelation" not in diagnose_by_code(table, target)


def test_a_drift_under_noise_is_not_reported_as_curvature():
    frames = [generate_series(np.random.default_rng(seed), noise=5)[0] for seed in range(40)]
    assert sum("curvature" in diagnose_by_code(frame) for frame in frames) <= 4


@pytest.mark.parametrize("kind", ["series", "groups"])
def test_dependence_is_not_reported_as_curvature_but_a_real_curve_is(kind):
    false_count = 0
    for seed in range(30):
        frame = generate_grouped_data(seed)
        if kind == "series":
            walks = np.random.default_rng(seed).normal(size=(2, len(frame))).cumsum(axis=1)
            frame = pd.DataFrame({"a": frame["a"], "b": walks[0], "y": 3 * frame["a"] + walks[1]})
        false_count += "curvature" in diagnose_by_code(frame)
    assert false_count <= 1
    assert diagnose_by_code(frame.assign(y=frame["y"] + 2 * frame["a"] ** 2))["curvature"].columns == ("a",)


@pytest.mark.parametrize(
    ("options", "msgid"),
    [({}, "For a new {column}"), ({"time": True}, "On later rows"), ({"time": "a"}, "On later dates")],
)
def test_the_verdict_names_the_question_that_it_answers(options, msgid):
    assert_message(describe_validation(lr.cross_validate(generate_grouped_data(0), "y", **options)), msgid)


def test_lost_rows_are_reported_with_their_columns_and_their_targets():
    frame = generate_clean_data(300, 0)
    frame.loc[frame["y"].nlargest(45).index, "x1"] = np.nan
    frame.loc[:4, "x2"] = np.nan
    is_dropped = frame.isna().any(axis=1)
    finding = diagnose_by_code(frame, missing="drop")["missing_values"]
    assert (finding.severity, finding.columns) == ("warning", ("x1", "x2"))
    assert_message(finding.message_text, "left out", count=is_dropped.sum(), columns=["x1 (45)", "x2 (5)"])
    used, dropped = (f"{mean:.3g}" for mean in frame["y"].groupby(is_dropped).mean())
    assert_message(finding.message_text, "They differ", used=used, dropped=dropped)
    assert "indicator" in [fix.spec.missing for fix in finding.fixes]
    assert "missing_values" not in diagnose_by_code(frame)


def test_a_few_lost_rows_are_a_note_and_a_missing_target_is_none():
    frame = generate_clean_data(300, 0)
    assert diagnose_by_code(frame.assign(y=frame["y"].where(frame.index > 40))) == {}
    finding = diagnose_by_code(frame.assign(x0=frame["x0"].where(frame.index > 9)))["missing_values"]
    assert (finding.severity, len(finding.fixes)) == ("info", 1)
    assert_message(finding.message_text, "do not clearly differ")


def test_a_fix_that_raises_the_held_out_error_is_not_offered():
    frame = generate_faulty_data("collinearity", seed=0)
    frame["y"] += 20 * (frame["a"] - frame["b"])
    assert lr.cross_validate(frame, "y", ["a", "c"]).rmse > 2 * lr.cross_validate(frame, "y").rmse
    finding = diagnose_by_code(frame)["collinearity"]
    assert finding.fixes == ()
    assert_message(finding.message_text, "is not offered")


def test_an_offered_fix_has_the_errors_that_cross_validation_gives():
    frame = generate_faulty_data("curvature", seed=0)
    fix = diagnose_by_code(frame)["curvature"].fixes[0]
    expected = [lr.cross_validate(frame, "y", terms).rmse for terms in (None, [lr.poly("a", 2), "b", "c"])]
    assert [score.rmse for score in fix.scores] == pytest.approx(expected)


def test_a_binary_target_is_recognised():
    frame = generate_clean_data(300, 0).assign(y=lambda rows: (rows["y"] > 20).astype(int))
    model = lr.fit(frame, "y")
    outside_fraction = 1 - model.predict(frame)["prediction"].between(0, 1).mean()
    findings = diagnose_by_code(frame)
    assert_message(
        findings["binary_target"].message_text, "below 0", percent=f"{100 * outside_fraction:.2g}%"
    )
    assert_message(model.note_messages, "is the proportion", target="y")
    frame["y"] = frame["y"].where(frame.index > 0, 0.5)
    assert "binary_target" not in diagnose_by_code(frame)


def test_many_redundant_columns_are_one_finding():
    frame = generate_clean_data(100, 0).assign(
        **{f"sum{k}": lambda rows, k=k: rows["x0"] + k * rows["x1"] for k in range(1, 5)}
    )
    [finding] = lr.diagnose(lr.fit(frame, "y"), frame)
    assert_message(finding.message_text, "are left out", columns=["sum1", "sum2", "sum3", "1 more"])


def test_a_penalised_fit_with_more_columns_than_rows_is_only_warned_of_that():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 21))).add_prefix("x")
    assert list(diagnose_by_code(frame, "x0", penalty="ridge")) == ["too_few_rows"]


def test_a_copy_of_the_target_is_left_out_with_its_reason(reference):
    model = lr.fit(lr.read(reference / "tables" / "WAGE1.DTA"), "wage")
    assert "lwage" not in model.inputs
    assert_message(model.note_messages, "transformed copy", columns=["lwage"], target="wage")


def test_the_fixes_of_a_wide_design_with_redundant_columns_are_scored_correctly():
    rng = np.random.default_rng(0)
    frame = generate_faulty_data("curvature", seed=0, row_count=600).assign(
        total=lambda rows: rows["b"] + rows["c"]
    )
    frame["g"] = [f"level {index}" for index in rng.integers(0, 70, 600)]
    terms = ["b", "c", "total", "g"]
    fix = diagnose_by_code(frame, "y", ["a", *terms])["curvature"].fixes[0]
    assert fix.scores[1].rmse == pytest.approx(lr.cross_validate(frame, "y", [lr.poly("a", 2), *terms]).rmse)


def test_a_penalised_fit_is_not_warned_of_what_the_penalty_remedies():
    frame = generate_faulty_data("collinearity", seed=0)
    assert "collinearity" in diagnose_by_code(frame)
    assert diagnose_by_code(frame, penalty="ridge") == {}
    frame = generate_faulty_data("too_few_rows", seed=0)
    assert "too_few_rows" not in diagnose_by_code(frame, penalty="adaptive")


def test_a_penalised_fit_with_one_useful_input_among_many_has_signal():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 58))).add_prefix("x")
    frame["y"] = 2 * frame["x0"] + frame.pop("x57")
    assert "no_signal" in diagnose_by_code(frame)
    assert "no_signal" not in diagnose_by_code(frame, penalty="lasso")
    assert "no_signal" in diagnose_by_code(frame.assign(y=rng.normal(size=60)), penalty="lasso")


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "adaptive"])
@pytest.mark.parametrize("column_count", [29, 30, 80])
def test_a_leak_is_flagged_with_about_as_many_columns_as_rows_or_more(penalty, column_count):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30, column_count))).add_prefix("x")
    frame["y"] = (frame["x0"] * 100).round() + frame["x1"].round(2)
    frame["x0"], frame["x1"] = (frame["x0"] * 100).round(), frame["x1"].round(2)
    assert "x0" in diagnose_by_code(frame, penalty=penalty)["leakage"].columns


def test_the_residuals_of_a_penalised_fit_are_standardised_by_their_own_size():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 29))).add_prefix("x")
    model = lr.fit(frame, "x0", penalty="ridge")
    residuals = (frame["x0"] - model.predict(frame)["prediction"]).to_numpy()
    results = sample_fitted_rows(model, create_source(frame)).row_results
    assert results["standardised"].to_numpy() == pytest.approx(residuals / np.sqrt(np.mean(residuals**2)))


def test_setting_outliers_aside_is_offered_if_it_helps_the_other_rows():
    frame = generate_faulty_data("influential_rows", seed=2)
    finding = diagnose_by_code(frame)["influential_rows"]
    before, after = finding.fixes[0].scores
    assert sorted(finding.rows) == [0, 1, 2]
    assert after.rmse > 1.01 * before.rmse and after.row_count == len(frame)
    assert after.on_kept_rows.rmse == pytest.approx(lr.cross_validate(frame.iloc[3:], "y").rmse)
    assert after.on_kept_rows.rmse < before.on_kept_rows.rmse
    assert_message(describe_fix_scores(finding.fixes[0], finding), "On all rows")
