"""The playground's points and settings on the server: sampling, links and privacy."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from linreg.core.errors import LinregError
from linreg.experiment.experiment import Experiment
from linreg.experiment.playground import DrawnPoints, PlaygroundSettings
from linreg.storage.link import decode_link, encode_link
from linreg.storage.project import Project, decode_project, encode_project
from linreg.ui.components.playground.labels import PLAYGROUND_LABELS, render_labels
from linreg.ui.pages.playground.actions import (
    get_playground_sample,
    open_drawn_points,
    set_playground_settings,
)
from linreg.ui.state.actions import update_spec
from linreg.ui.state.loading import open_example, open_text_table
from linreg.ui.state.store import SessionStore

POINTS = ((1.0, 3.0), (2.0, 5.0), (4.0, 9.0))


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    weak, strong = rng.normal(size=(2, 5000)).round(3)
    kind = rng.choice(["a", "b", "c"], 5000, p=[0.2, 0.6, 0.2])
    y = (weak + 5 * strong + rng.normal(size=5000)).round(3)
    return pd.DataFrame({"weak": weak, "strong": strong, "kind": kind, "y": y})


@pytest.fixture
def store(frame):
    store = SessionStore()
    store.dispatch(open_text_table, store.cache, "own.csv", frame.to_csv(index=False))
    return store


def edit_settings(store, **changes):
    sample, _ = get_playground_sample(store.results)
    settings = replace(sample.adapt_settings(store.state.experiment.playground), **changes)
    store.dispatch(set_playground_settings, settings)
    return settings


def test_large_table_is_sampled_on_its_strongest_input(store, frame):
    sample, fallback_reason = get_playground_sample(store.results)
    assert (sample.input_name, len(sample.points), sample.row_count, fallback_reason) == (
        "strong",
        200,
        5000,
        None,
    )
    assert set(sample.points) <= set(zip(frame["strong"], frame["y"], strict=True))
    edit_settings(store, input_name="kind")
    sample, _ = get_playground_sample(store.results)
    assert set(sample.points) <= set(zip(frame["kind"].eq("b").astype(float), frame["y"], strict=True))


def test_table_without_a_model_falls_back_to_the_houses(store):
    store.dispatch(update_spec, terms=())
    sample, fallback_reason = get_playground_sample(store.results)
    assert fallback_reason and sample.points[0] == (2104, 399_900)


def test_edits_apply_only_to_the_points_that_they_were_made_on(store):
    settings = edit_settings(store, points=POINTS, rate=0.5, start=(1.0, 1.0), method="race")
    assert get_playground_sample(store.results)[0].adapt_settings(settings) == settings
    edit_settings(store, input_name="weak")
    adapted = get_playground_sample(store.results)[0].adapt_settings(settings)
    assert (adapted.points, adapted.rate, adapted.start, adapted.method) == (None, None, (0, 0), "race")


def test_edited_upload_reaches_no_link_or_project(store):
    settings = edit_settings(store, points=get_playground_sample(store.results)[0].points[1:], rate=0.123)
    experiment = store.state.experiment
    assert experiment.playground.points == settings.points
    saved = decode_project(encode_project(Project(experiment, None)))
    assert saved.experiment.playground == PlaygroundSettings()
    assert decode_link(encode_link(replace(experiment, data="houses"))).playground == PlaygroundSettings()
    store.dispatch(open_drawn_points, store.cache, settings)
    assert store.results.dataset.source.row_count == 199
    with pytest.raises(LinregError, match="cannot carry"):
        encode_link(store.state.experiment)
    store.dispatch(open_example, store.cache, "rents")
    assert decode_link(encode_link(store.state.experiment)).playground.points is None


def test_freehand_points_become_a_table_that_a_link_restores(store):
    store.dispatch(open_drawn_points, store.cache, edit_settings(store, points=POINTS, is_freehand=True))
    assert store.results.model.coefficients()["estimate"].tolist() == pytest.approx([1, 2])
    assert decode_link(encode_link(store.state.experiment)).data == DrawnPoints(POINTS)
    assert store.state.suspended_state.upload.name == "own.csv"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"playground": PlaygroundSettings(points=POINTS * 101)}, "past the limit of 300"),
        ({"playground": PlaygroundSettings(points=((1e200, 0.0),))}, "points must be"),
        ({"playground": PlaygroundSettings(method="adam")}, "method"),
        ({"playground": PlaygroundSettings(batch_size=10**9)}, "past the limit of 300"),
        ({"playground": PlaygroundSettings(beta=1.0)}, "beta must be"),
        ({"data": DrawnPoints(POINTS * 101)}, "past the limit of 300"),
        ({"data": DrawnPoints(POINTS[:1])}, "at least two points"),
        ({"data": DrawnPoints(POINTS, "y", "y")}, "different names"),
    ],
)
def test_invalid_link_is_refused(changes, reason):
    link = encode_link(Experiment(**changes))
    with pytest.raises(LinregError, match=reason):
        decode_link(link)


def test_labels_keep_their_placeholders():
    assert render_labels(PLAYGROUND_LABELS)["converged"] == "{method}: converges at step {step}"
