"""Seeded random use of every control: no action may raise, and no result may be stale."""

import math
import os
import random
from dataclasses import replace

import pandas as pd
import pytest

from linreg.core.formatting import format_amount, format_with_unit
from linreg.core.languages import use_language
from linreg.core.messages import Message
from linreg.design.resolution import resolve_spec
from linreg.model.effects import build_case_frame
from linreg.model.fitting import FitContext
from linreg.ui.navigation import PageId
from linreg.ui.state.case_values import get_case_values, get_parsed_case
from linreg.ui.state.dataset import Dataset
from linreg.ui.state.session import DataSource
from linreg.ui.state.snapshot.encoding import SnapshotEncoder
from tests.references import generate_shops
from tests.ui.driver import AppSession, clear_transient_fields, restore_snapshot, unescape_markdown

DATED_FRAME = generate_shops(30).assign(
    day=pd.date_range("2025-01-13", periods=30),
    constant=1,
    collinear=lambda frame: 2 * frame["a"],
    flag=lambda frame: frame["b"] > 20,
)
TYPED_TEXTS = ["0", "1", "3", "12", "64", "0,3", "-2", "1e9", "", "12k"]


def list_controls(test):
    controls = [*test.selectbox, *test.multiselect, *test.toggle, *test.button]
    controls += [field for field in test.text_input if field.key.startswith(("mock", "case", "iteration"))]
    return [
        control
        for control in controls
        if not control.disabled and not control.key.startswith(("lesson", "download"))
    ]


def perform_random_action(app, rng, files):
    controls, draw = list_controls(app.test), rng.random()
    if draw < 0.2 or not controls:
        app.open_page(rng.choice(list(PageId)))
        for key, labels in app.tab_groups.items():
            app.select_tab(key, rng.randrange(len(labels)))
    elif draw < 0.27:
        app.upload_table(*rng.choice(files))
    elif draw < 0.31:
        app.open_page(PageId.DATA).select_source(rng.choice([DataSource.EXAMPLE, DataSource.SYNTHETIC]))
    else:
        change_control(rng.choice(controls), rng)
        app.run_script()


def change_control(control, rng):
    match control.type:
        case "button":
            control.click()
        case "toggle":
            control.set_value(not control.value)
        case "selectbox":
            control.set_value(rng.choice(control.options))
        case "multiselect":
            control.set_value(rng.sample(control.options, rng.randint(0, min(len(control.options), 4))))
        case "text_input":
            control.set_value(rng.choice(TYPED_TEXTS))


def assert_prediction_matches_a_new_fit(app):
    headlines = app.open_page(PageId.COMPARE).test.subheader
    if not headlines:
        assert app.errors or app.has_message("No prediction")
        return
    source, experiment = Dataset(app.state.data_key).source, app.state.experiment
    spec = replace(experiment.spec, robust=None if experiment.spec.penalty else experiment.spec.robust)
    model = FitContext.create(source, resolve_spec(spec, source)).build_model()
    row = build_case_frame(model, [get_parsed_case(app.results)])
    prediction = model.predict(row, average=experiment.average)["prediction"][0]
    # The row has NaN for such text, which a model with missing-value indicators would fill.
    has_invalid_text = any(
        isinstance(value, str) and value.strip() and name not in model.encoder.levels
        for name, value in get_case_values(app.results).items()
    )
    if has_invalid_text or math.isnan(prediction):
        assert headlines[0].value == str(Message("No prediction for this case"))
        return
    expected = format_with_unit(format_amount(prediction), model.get_unit(model.spec.target))
    assert unescape_markdown(headlines[0].value).endswith((f": {expected}", f"：{expected}"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("LINREG_RANDOM_WALKS", 6))))
def test_random_walk_leaves_no_stale_result(seed, cases):
    rng, app, encoder = random.Random(seed), AppSession(expand_all=True), SnapshotEncoder()
    files = [(path.name, path.read_bytes()) for path in sorted(cases.glob("*.*"))]
    files += [("dated.csv", DATED_FRAME.to_csv(index=False))] * 6
    for _ in range(4):
        for _ in range(12):
            perform_random_action(app, rng, files)
        with use_language(app.language):  # the walk switches it too
            assert_prediction_matches_a_new_fit(app)
        restored = restore_snapshot(encoder.encode_store(app.store))
        assert clear_transient_fields(restored.state) == clear_transient_fields(app.state)
