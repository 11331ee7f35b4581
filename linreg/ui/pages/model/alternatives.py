"""Other models of the same target: penalised models, and pinned models side by side."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from linreg.core.formatting import format_number
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.design.spec import ModelSpec
from linreg.evaluation.cross_validation import CrossValidation
from linreg.presentation.charts.coefficients import build_penalty_charts
from linreg.presentation.text.pins import describe_differences
from linreg.ui.dispatch import bind_action, dispatch
from linreg.ui.state.actions import apply_spec, set_penalty, update_experiment
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_select
from linreg.ui.widgets.text import render_caption, render_chart_grid, render_table, render_text

_PENALTY_LABELS = frozendict(
    {
        None: Message("None: least squares"),
        "ridge": Message("Ridge"),
        "lasso": Message("Lasso"),
        "adaptive": Message("Ridge, with a strength for each term"),
    }
)


def render_alternatives(results: SessionResults) -> None:
    """Render the expanders for penalties and pins, if `results` has the training table."""
    if results.state.has_rows:
        render_lazy_expander(Message("Ridge and lasso"), "open penalty", partial(_render_penalty, results))
        render_lazy_expander(
            Message("Pin models and compare them"), "open pins", partial(_render_pins, results)
        )


def _render_penalty(results: SessionResults) -> None:
    render_text(
        Message(
            "With many or correlated inputs, shrinking the coefficients can predict better. Ridge shrinks "
            "them all; the lasso also drops inputs. Cross-validation chooses how much."
        )
    )
    render_select(
        Message("Penalty"),
        "penalty",
        results.spec.penalty,
        _PENALTY_LABELS,
        lambda penalty: dispatch(set_penalty, penalty),
        width=260,
    )
    if results.spec.penalty:
        render_chart_grid("penalty", dict(enumerate(build_penalty_charts(results.penalty_path))))
        render_caption(Message("The dashed line is the chosen strength."))


def _render_pins(results: SessionResults) -> None:
    pins, current_spec = results.experiment.pins, results.spec
    with st.container(horizontal=True):
        render_button(
            Message("Pin this model"),
            "pin",
            bind_action(update_experiment, pins=(*pins, current_spec)),
            icon=":material/push_pin:",
            is_disabled=current_spec in pins,
        )
        render_button(
            Message("Clear the pins"),
            "clear pins",
            bind_action(update_experiment, pins=()),
            is_disabled=not pins,
        )
    if not pins:
        render_text(Message("Pin this model, change its inputs or terms, and come back here to see both."))
        return
    specs = [spec for spec in dict.fromkeys([*pins, current_spec]) if spec.target == current_spec.target]
    # The first spec decides the validation scheme.
    scored_specs = list(dict.fromkeys([current_spec, *specs]))
    scores_by_spec = dict(zip(scored_specs, results.get_validation_scores(*scored_specs), strict=True))
    scores = [scores_by_spec[spec] for spec in specs]
    render_table(_build_pin_table(specs, scores, current_spec), Message("The pinned models"))
    method_note = PluralMessage(
        "All are scored on the same {count:,} row, by {method}.",
        "All are scored on the same {count:,} rows, by {method}.",
        count=scores[0].row_count,
        method=scores[0].method,
    )
    baseline_note = Message(
        "Guessing the average is off by {error}.", error=format_number(scores[0].baseline_rmse)
    )
    report_note = Message("The Report page has their coefficients side by side.")
    render_caption(join_sentences([method_note, baseline_note, report_note]))
    with st.container(horizontal=True):
        for number, spec in enumerate(specs, 1):
            if spec != current_spec:
                label = Message("Use model {number}", number=number)
                render_button(label, f"use pin {number}", bind_action(apply_spec, spec))


def _build_pin_table(
    specs: Sequence[ModelSpec], scores: Sequence[CrossValidation], current_spec: ModelSpec
) -> pd.DataFrame:
    min_rmse = min(score.rmse for score in scores)
    rows = [
        (
            str(Message("{number} (current)", number=number) if spec == current_spec else number),
            str(description),
            f"{format_number(score.rmse)} ★" if score.rmse == min_rmse else format_number(score.rmse),
        )
        for number, (spec, score, description) in enumerate(
            zip(specs, scores, describe_differences(specs), strict=True), 1
        )
    ]
    headings = (Message("Model"), Message("Terms"), Message("Typical error on unseen rows"))
    return pd.DataFrame(rows, columns=list(map(str, headings)))
