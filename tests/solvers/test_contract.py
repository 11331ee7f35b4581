"""The contract of every registered solver, under every scaling."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import linreg as lr
from linreg.core.errors import UnknownOptionError
from linreg.design.resolution import build_spec
from linreg.model.fitting import FitContext
from linreg.solvers.registry import DESCENTS, SOLVERS
from linreg.solvers.scaling import SCALINGS
from linreg.solvers.solution import run_solver
from linreg.sources.factory import create_source
from tests.messages import assert_message
from tests.references import generate_shops


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("variant", ["plain", "weighted", "no intercept"])
def test_every_solver_reaches_the_least_squares_solution(solver, scaling, variant):
    frame = generate_shops(300).assign(a=lambda f: f["a"] / 3 - 1, b=lambda f: f["b"] / 4 - 5)
    weights, intercept = "w" if variant == "weighted" else None, variant != "no intercept"
    formula = "y ~ g + a + b" + " - 1" * (not intercept)
    expected = smf.wls(formula, frame, weights=frame["w"] if weights else 1.0).fit()
    model = lr.fit(frame, "y", ["g", "a", "b"], intercept, solver, scaling, weights=weights)
    assert model.status == ("settled" if solver == "sgd" else "converged")
    # Mini-batch descent guarantees only a cost within 0.1% of the minimum.
    tolerance = 0.5 * expected.bse.max() if solver == "sgd" else 1e-7
    assert model.coefficients()["estimate"].tolist() == approx(expected.params.tolist(), abs=tolerance)
    assert model.predict(frame)["prediction"].tolist() == approx(
        expected.fittedvalues.tolist(), abs=2 * tolerance
    )


def test_compare_has_a_row_for_each_solver():
    table = lr.compare(lr.example("houses"), "price")
    assert table.index.tolist() == list(SOLVERS)
    assert table["agrees"].all() and table["cost"].tolist() == approx(
        [2.0432800506e9] * len(SOLVERS), rel=1e-3
    )


@pytest.mark.parametrize(
    ("scaling", "alpha", "msgid"),
    [("zscore", 0.01, "Too few iterations"), ("zscore", 2, "Rate too high"), ("none", None, "No scaling")],
)
def test_a_disagreeing_descent_has_a_reason_that_compare_renders(scaling, alpha, msgid):
    source = create_source(lr.example("houses"))
    problem = FitContext.create(source, build_spec(source, "price", None)).build_problem(scaling)
    reason = run_solver(problem, "gd", alpha=alpha, iterations=50).reason
    assert_message(reason, msgid)
    row = lr.compare(source, "price", scaling=scaling, alpha=alpha, iterations=50).loc["gd"]
    assert not row["agrees"] and row["reason"] == str(reason)


@pytest.mark.parametrize("solver", SOLVERS)
def test_an_option_of_another_solver_is_rejected(solver):
    name = "beta" if solver == "sgd" else "decay"
    with pytest.raises(UnknownOptionError) as error_info:
        lr.fit(lr.example("houses"), "price", solver=solver, **{name: 0.5})
    msgid = "It takes {options}" if solver in DESCENTS else "Only the descent solvers"
    assert_message(error_info.value, msgid, solver=solver, name=name)


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([40, 2500]), st.sampled_from(["exact", "qr", "svd"]))
def test_order_and_units_do_not_change_predictions(seed, row_count, solver):
    frame, rng = generate_shops(row_count, seed), np.random.default_rng(seed)
    features = [lr.poly("a", 2), "b", "g", lr.interact("a", "b")]
    expected = lr.fit(frame, "y", features).predict(frame).iloc[:, :3].to_numpy()
    units = 10.0 ** rng.integers(-9, 9, 2)
    changed = frame.assign(a=(frame["a"] + 300) * units[0], b=frame["b"] * units[1])
    shuffled = changed.iloc[rng.permutation(row_count), rng.permutation(frame.shape[1])]
    model = lr.fit(shuffled, "y", [features[i] for i in rng.permutation(4)], solver=solver)
    assert model.predict(changed).iloc[:, :3].to_numpy() == approx(expected, rel=1e-8)
