"""The contract of every registered transform, and a new transform that only its own class describes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import linreg as lr
from linreg.design.terms import Term
from linreg.design.transforms.base import Transform
from linreg.design.transforms.registry import TRANSFORMS
from linreg.experiment.experiment import Experiment
from linreg.export import script
from linreg.export.excel.live_workbook import build_live_workbook
from linreg.export.script import generate_script
from linreg.sources.factory import create_source
from linreg.storage.document import encode_model
from linreg.storage.mappings import design as design_mapping
from linreg.storage.project import decode_project
from tests import references
from tests.messages import raises_message

# The arguments with which each registered function is tested.
ARGUMENTS = {
    "category": ("g", "south", 45),
    "date_part": ("day", "weekday"),
    "difference": ("a", "b"),
    "log": ("a",),
    "number": ("a",),
    "poly": (lr.log("a"), 3),
    "ratio": ("a", "b"),
    "spline": (lr.sqrt("a"), 3),
    "sqrt": ("a",),
}


def generate_shops(row_count=150):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(row_count) * 37 % 366, "D")
    return references.generate_shops(row_count).assign(day=days)


@dataclass(frozen=True)
class Hinges(Transform):
    """Two numeric outputs, with knots that are learned from the rows."""

    column: str
    function_name = "hinges"

    @property
    def input_columns(self):
        return (self.column,)

    @property
    def arguments(self):
        return (self.column,)

    @property
    def label(self):
        return f"hinges({self.column})"

    def resolve_columns(self, columns):
        return Hinges(columns.require_numeric(self.column, self.function_name))

    def learn_state(self, data):
        return tuple(np.quantile(data.sample.numbers[self.column], [0.3, 0.7]).tolist())

    def get_column_names(self, state):
        return [f"{self.label}[{number}]" for number in (1, 2)]

    def encode_chunk(self, values, state):
        return [np.maximum(values.numbers[self.column] - knot, 0) for knot in state]


def build_hinges(column):
    return Term((Hinges(column),))


@pytest.fixture(params=TRANSFORMS)
def term(request):
    return TRANSFORMS[request.param](*ARGUMENTS[request.param])


def test_the_public_function_is_registered_under_its_name(term):
    name = term.transforms[0].function_name
    assert getattr(lr, name) is TRANSFORMS[name]


def test_coefficients_apply_to_the_columns_of_encode_chunk(term):
    frame = generate_shops()
    model = lr.fit(frame, "y", [term])
    (transform,), encoder = model.spec.transforms, model.encoder
    rows = encoder.row_selector(create_source(frame).read_head(model.spec.columns))
    state = encoder.states[transform]
    outputs = transform.encode_chunk(rows.get_input_values(encoder.levels), state)
    columns = dict(zip(transform.get_column_names(state), outputs, strict=True))
    estimates = model.coefficients()["estimate"]
    matrix = np.column_stack([np.ones(len(frame)), *(columns[name] for name in estimates.index[1:])])
    assert estimates.tolist() == approx(sm.OLS(frame["y"], matrix).fit().params.tolist(), rel=1e-8)


def test_a_transform_survives_saving(term):
    model = lr.fit(generate_shops(), "y", [term])
    loaded = decode_project(encode_model(model)).model
    assert (loaded.spec, loaded.encoder.states) == (model.spec, model.encoder.states)


def test_a_transform_has_a_workbook_formula(term):
    assert build_live_workbook(lr.fit(generate_shops(), "y", [term]))


@pytest.mark.parametrize(
    "build_term",
    [
        lambda: lr.poly(lr.spline("a"), 2),
        lambda: lr.spline(lr.poly("a", 2)),
        lambda: lr.poly(lr.interact("a", "b"), 2),
        lambda: lr.log(lr.log("a")),
    ],
)
def test_terms_do_not_nest(build_term):
    with raises_message("not the term {term}"):
        build_term()


def test_a_power_is_marginal_to_the_interactions_of_its_base():
    frame = generate_shops()
    model = lr.fit(frame, "y", [lr.poly("a", 2), "b", lr.interact("a", "b")])
    a, b = frame["a"], frame["b"]
    full, without_product, without_a = (
        sm.OLS(frame["y"], np.column_stack([np.ones(len(a)), *columns])).fit()
        for columns in ([a, a**2, b, a * b], [a, a**2, b], [b])
    )
    assert model.term_tests()["f"]["a"] == approx((without_a.ssr - without_product.ssr) / 2 / full.scale)


@pytest.mark.parametrize("solver", ["exact", "qr", "momentum"])
@pytest.mark.parametrize("scaling", ["zscore", "minmax"])
def test_a_new_transform_matches_statsmodels(solver, scaling):
    frame = generate_shops(200)
    model = lr.fit(
        frame,
        "y",
        ["a", build_hinges("A"), "b", lr.interact(build_hinges("a"), "b")],
        True,
        solver,
        scaling,
        robust=False,
    )
    hinges = [np.maximum(frame["a"] - knot, 0) for knot in frame["a"].quantile([0.3, 0.7])]
    products = [hinge * frame["b"] for hinge in hinges]
    expected = sm.OLS(
        frame["y"], np.column_stack([np.ones(200), frame["a"], *hinges, frame["b"], *products])
    ).fit()
    assert model.coefficients()["estimate"].tolist() == approx(expected.params.tolist(), rel=1e-6)
    intervals = expected.get_prediction().conf_int(obs=True)
    assert model.predict(frame)[["low", "high"]].to_numpy() == approx(intervals, rel=1e-6)


def test_a_new_transform_works_in_every_output(tmp_path, monkeypatch):
    for module in (design_mapping, script):
        monkeypatch.setattr(module, "TRANSFORMS", TRANSFORMS | {"hinges": build_hinges})
    frame, features = references.generate_shops(25_000).round(4), ["b", build_hinges("a"), "g"]
    frame.to_csv(tmp_path / "shops.csv", index=False)
    model = lr.fit(frame, "y", features)
    assert lr.fit(lr.scan(tmp_path / "shops.csv"), "y", features).encoder.states == model.encoder.states
    assert decode_project(encode_model(model)).model.predict(frame[:5]).equals(model.predict(frame[:5]))
    assert lr.cross_validate(frame, "y", features).rmse == approx(model.metrics().rmse, rel=0.01)
    assert 'lr.hinges("a")' in generate_script(model, Experiment(data=None, spec=model.spec), None)
    lr.write_report(model, frame, tmp_path / "report.html")
    assert "hinges(a)[2]" in (tmp_path / "report.html").read_text("utf-8")
