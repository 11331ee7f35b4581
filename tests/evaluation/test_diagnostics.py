"""The detection rates of the checks, and the content of their findings."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.design.resolution import build_spec
from linreg.evaluation.cross_validation import cross_validate_context
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.registry import detect_findings, run_checks
from linreg.evaluation.importance.summary import ImportanceSummary
from linreg.model.fitting import FitContext
from linreg.sources.factory import create_source
from linreg.sources.sampling import draw_run_positions
from tests.evaluation.simulation import (
    FAULTS,
    collect_warning_codes,
    generate_clean_data,
    generate_faulty_data,
)
from tests.messages import assert_message
from tests.references import generate_shops


@pytest.mark.parametrize(("row_count", "dataset_count"), [(50, 400), (100_000, 16)])
def test_the_false_positive_rate_is_at_most_5_percent(row_count, dataset_count):
    assert (
        np.mean(
            [
                bool(collect_warning_codes(generate_clean_data(row_count, seed)))
                for seed in range(dataset_count)
            ]
        )
        <= 0.05
    )


@pytest.mark.parametrize("code", FAULTS)
def test_an_injected_fault_is_detected(code):
    dataset_count = 3 if code == "too_few_rows" else 60
    assert (
        np.mean(
            [code in collect_warning_codes(generate_faulty_data(code, seed)) for seed in range(dataset_count)]
        )
        >= 0.9
    )


@pytest.mark.parametrize(
    ("code", "columns"),
    [("curvature", {"a"}), ("leakage", {"fee"}), ("collinearity", {"a", "b"}), ("influential_rows", set())],
)
def test_a_finding_names_its_columns_and_its_fix_removes_it(code, columns):
    frame = generate_faulty_data(code, seed=1 if code == "influential_rows" else 2)
    finding = lr.diagnose(lr.fit(frame, "y"), frame)[0]
    assert (finding.code, set(finding.columns)) == (code, columns)
    assert set(finding.rows) == ({0, 1} if code == "influential_rows" else set())
    remaining_findings = run_checks(
        DiagnosticContext(FitContext.create(create_source(frame), finding.fixes[0].spec))
    )
    assert code not in [remaining.code for remaining in remaining_findings]


def test_a_significant_but_negligible_effect_gives_no_warning():
    frame = generate_clean_data(100_000, 0)
    frame["y"] += 0.03 * frame["x0"] ** 2
    assert lr.fit(frame, "y", [lr.poly("x0", 2), "x1", "x2"]).coefficients().loc["x0^2", "p"] < 1e-20
    assert collect_warning_codes(frame) == []


def test_sorting_by_the_target_is_not_autocorrelation():
    assert "autocorrelation" not in collect_warning_codes(generate_shops(300)[["a", "y"]].sort_values("y"))


def test_a_strong_legitimate_predictor_is_not_leakage():
    assert collect_warning_codes(lr.mock(200, noise=0.01, coefficients=[3, 50, 0.5]).frame) == []


def test_leakage_is_detected_with_a_log_target_and_in_an_exact_fit():
    frame = generate_shops().assign(
        y=lambda shops: np.exp(shops["y"] / 12), fee=lambda shops: 0.03 * shops["y"]
    )
    for target in (lr.log("y"), "y"):
        finding = lr.diagnose(lr.fit(frame, target, ["a", "b", "fee"]), frame)[0]
        assert (finding.code, finding.columns) == ("leakage", ("fee",))


def test_powers_and_levels_of_one_input_are_not_collinearity():
    frame = generate_shops(300, seed=1).assign(a=lambda shops: shops["a"] + 2000)
    model = lr.fit(frame, "y", [lr.poly("a", 3), "b", "g", lr.interact("b", "g")])
    assert lr.diagnose(model, frame) == []


@pytest.mark.parametrize(
    ("name", "target", "code"), [("braking", "distance", "curvature"), ("runners", "minutes", "collinearity")]
)
def test_each_example_produces_its_documented_finding(name, target, code):
    table = lr.example(name)
    assert lr.diagnose(lr.fit(table, target), table)[0].code == code


def test_a_fit_worse_than_the_mean_on_held_out_rows_has_no_signal():
    frame = generate_shops(40)[["a", "w", "y"]]
    frame.loc[0, ["w", "y"]] = [3000, 60]
    score = lr.cross_validate(frame, "y")
    assert lr.fit(frame, "y").metrics().f_p < 1e-4 and score.rmse > score.baseline_rmse
    assert "no_signal" in collect_warning_codes(frame)


def test_an_outlier_does_not_also_cause_a_no_signal_finding():
    frame = generate_shops(50)[["a", "b", "y"]]
    frame.loc[7, "y"] *= 1000
    codes = [finding.code for finding in lr.diagnose(lr.fit(frame, "y"), frame)]
    assert codes[0] == "influential_rows" and "no_signal" not in codes


@pytest.mark.parametrize(("seed", "outlier_count"), [(0, 1), (1, 2)])
def test_a_finding_holds_messages_and_renders_its_public_text(seed, outlier_count):
    frame = generate_faulty_data("influential_rows", seed)
    finding = lr.diagnose(lr.fit(frame, "y"), frame)[0]
    assert_message(finding.message_text, "far from the pattern", count=outlier_count, rows=list(finding.rows))
    assert_message(finding.fixes[0].label, "See the fit without", count=outlier_count)
    assert finding.title == "A few rows strongly influence the fit"
    assert finding.message == str(finding.message_text)
    assert f"message={finding.message!r}" in repr(finding) and "msgid" not in repr(finding)


@pytest.mark.parametrize(
    ("compute_scale", "msgid", "params"),
    [
        (lambda a, _: np.exp(a / 2), "is high as where it is low", {"column": "a"}),
        (lambda a, _: np.exp(-a / 2), "is low as where it is high", {"column": "a"}),
        (lambda a, _: 0.2 + a**2, "at the extremes of {column}", {"column": "a"}),
        (lambda a, _: np.exp(-(a**2) / 2), "in the middle of {column}", {"column": "a"}),
        (lambda _, is_q: 1 + 2 * is_q, "is {level} as elsewhere", {"column": "g", "level": "q"}),
        (lambda _, is_q: 3 - 2 * is_q, "elsewhere as where", {"column": "g", "level": "q"}),
    ],
)
def test_uneven_spread_states_where_the_errors_are_larger(compute_scale, msgid, params):
    rng = np.random.default_rng(1)
    a, b, noise = rng.normal(size=(3, 600))
    is_q = np.arange(600) % 2 == 1
    y = 90 + 9 * a + 9 * b + noise * compute_scale(a, is_q)
    frame = pd.DataFrame({"a": a, "b": b, "g": np.where(is_q, "q", "p"), "y": y})
    findings = {finding.code: finding for finding in lr.diagnose(lr.fit(frame, "y"), frame)}
    assert_message(findings["uneven_spread"].message_text, msgid, **params)


@pytest.mark.parametrize(
    ("fault", "code"), [("square", "curvature"), ("cube", "curvature"), ("spread", "uneven_spread")]
)
def test_a_marginal_fault_in_a_large_table_is_found(fault, code):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(120_000, 4)), columns=["a", "b", "c", "y"])
    b, noise = frame["b"], frame["y"]
    errors = {
        "square": noise + 0.11 * b**2,
        "cube": noise + 0.064 * b**3,
        "spread": noise * (1 + 0.15 * b**2),
    }
    frame["y"] = frame["a"] + errors[fault]
    context = DiagnosticContext(FitContext.create(create_source(frame), lr.fit(frame, "y").spec))
    assert [probe.column_index for probe in context.probes] == [2, 2, None]
    assert [(finding.code, finding.columns) for finding in run_checks(context)] == [(code, ("b",))]


def test_a_slight_difference_in_spread_between_two_values_is_no_warning():
    rng = np.random.default_rng(0)
    flag = rng.random(40_000) < 0.48
    frame = pd.DataFrame({"flag": 1.0 * flag, "y": flag + rng.normal(size=len(flag)) * (1 + 0.1 * flag)})
    assert collect_warning_codes(frame) == []


def test_validation_checks_and_ranking_of_a_large_table_take_one_pass(monkeypatch):
    source = create_source(generate_shops(30_000)[["a", "b", "y"]])
    context = FitContext.create_for_validation(source, build_spec(source, "y"))
    model, jobs, run_job = context.build_model(), [], source.run_job
    monkeypatch.setattr(source, "run_job", lambda job: jobs.append(job) or run_job(job))
    diagnostic_context = DiagnosticContext(context)
    detect_findings(diagnostic_context)
    cross_validate_context(context)
    ImportanceSummary.create(model, context)
    assert len(jobs) == 1
    assert np.array_equal(
        diagnostic_context.target_sample.target, DiagnosticContext(context).target_sample.target
    )


def test_curvature_is_found_in_heavily_weighted_rows_that_the_sample_lacks():
    rng, row_count = np.random.default_rng(0), 100_000
    frame = pd.DataFrame({"a": rng.uniform(-1, 1, row_count), "b": rng.normal(size=row_count), "w": 1.0})
    errors = rng.normal(size=row_count)
    indices = np.setdiff1d(np.arange(row_count), draw_run_positions(row_count))[:400]
    frame.loc[indices, "w"] = 1000.0
    errors[indices] = frame["a"][indices] ** 2 - 1 / 3
    frame["y"] = frame["a"] + 5 * frame["b"] + errors
    findings = lr.diagnose(lr.fit(frame, "y", ["a", "b"], weights="w"), frame)
    assert [finding.columns for finding in findings if finding.code == "curvature"] == [("a",)]
