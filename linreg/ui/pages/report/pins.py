"""The pinned models: their list, the buttons that change it, and their comparison."""

from dataclasses import replace

import streamlit as st

from linreg.core.messages import Message
from linreg.design.spec import ModelSpec
from linreg.evaluation.comparison.models import ComparedModel, ModelComparison, compare_on_common_rows
from linreg.model.model import Model
from linreg.presentation.text.pins import describe_differences, get_model_label
from linreg.ui.dispatch import bind_action
from linreg.ui.state.actions import update_experiment
from linreg.ui.state.results import SessionResults, get_fit_context
from linreg.ui.state.session import SessionState
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.text import render_caption, render_text

_MAX_CACHED_MODELS = 8  # the pins, and the last few current models


def list_compared_specs(results: SessionResults) -> list[ModelSpec]:
    """Return the pins that have the current target, and then the current spec unless it is among them."""
    specs = dict.fromkeys([*results.experiment.pins, results.spec])
    return [spec for spec in specs if spec.target == results.spec.target]


def get_comparison(results: SessionResults) -> ModelComparison:
    """Return the comparison of `list_compared_specs(results)`, or of a saved model by itself."""
    if model := results.saved_model:
        return [ComparedModel(model, model.training.rows_used, model.metrics())]
    specs = list_compared_specs(results)
    return results.get_data_result(
        "model comparison",
        lambda: compare_on_common_rows([_get_model(results, spec) for spec in specs], results.dataset.source),
        *specs,
    )


def render_pin_list(results: SessionResults) -> None:
    """Render each compared model of `results`, with the buttons that pin, unpin or move it."""
    pins, specs = results.experiment.pins, list_compared_specs(results)
    if not results.state.has_rows:
        return
    for index, (spec, description) in enumerate(zip(specs, describe_differences(specs), strict=True)):
        params = {"model": get_model_label(index), "description": description}
        with st.container(horizontal=True, vertical_alignment="center"):
            if spec in pins:
                unpin = bind_action(update_experiment, pins=tuple(pin for pin in pins if pin != spec))
                render_button(
                    Message("Unpin"), f"unpin {index}", unpin, icon=":material/close:", is_small=True
                )
            else:
                pin = bind_action(update_experiment, pins=(*pins, spec))
                render_button(Message("Pin"), "pin", pin, icon=":material/push_pin:", is_small=True)
            with st.container(width="stretch"):
                if spec == results.spec:
                    render_text(Message("{model} (current): {description}", **params))
                else:
                    render_text(Message("{model}: {description}", **params))
            if index and spec in pins:
                swaps = {spec: specs[index - 1], specs[index - 1]: spec}
                move_up = bind_action(update_experiment, pins=tuple(swaps.get(pin, pin) for pin in pins))
                render_button(
                    Message("Move up"),
                    f"move pin {index}",
                    move_up,
                    icon=":material/arrow_upward:",
                    is_small=True,
                )
    if len(specs) == 1:
        render_caption(
            Message(
                "To compare models side by side, pin this one, change its inputs on the Data page, and come "
                "back."
            )
        )


def render_textbook_button(results: SessionResults, comparison: ModelComparison) -> None:
    """Offer classical standard errors for every model of `results`, if one in `comparison` has others."""
    if results.state.has_rows and any(
        entry.error_method not in ("classical", "none") for entry in comparison
    ):
        label = Message("Use classical standard errors throughout")
        render_button(label, "textbook pins", bind_action(_use_textbook_errors), is_small=True)


def _use_textbook_errors(state: SessionState) -> SessionState:
    spec, *pins = (replace(spec, robust=False) for spec in (state.experiment.spec, *state.experiment.pins))
    return update_experiment(state, spec=spec, pins=tuple(dict.fromkeys(pins)))


def _get_model(results: SessionResults, spec: ModelSpec) -> Model:
    def fit_model() -> Model:
        if spec == results.spec:
            return results.model
        dataset = results.dataset
        return get_fit_context(results.cache, dataset, dataset.resolve_spec(spec)).build_model()

    return results.get_data_result("pinned model", fit_model, spec, max_entries=_MAX_CACHED_MODELS)
