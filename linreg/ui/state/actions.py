"""Actions that replace fields of the state and need no data."""

from dataclasses import replace
from typing import Any

from linreg.core.messages import Text, join_sentences
from linreg.design.spec import ModelSpec
from linreg.ui.state.session import PlainValue, SessionState


def announce_change(state: SessionState, notice: Text) -> SessionState:
    """Return `state` with `notice`, whole sentences that the page displays beside an Undo button."""
    return replace(state, notice=join_sentences([state.notice, notice]))


def update_experiment(state: SessionState, /, **changes: Any) -> SessionState:
    """Return `state` with `changes` to the fields of its experiment, after validating them."""
    experiment = replace(state.experiment, **changes)
    experiment.validate_fields()
    return replace(state, experiment=experiment)


def update_settings(state: SessionState, /, **changes: Any) -> SessionState:
    """Return `state` with `changes` to the fields of its training settings."""
    return update_experiment(state, settings=replace(state.experiment.settings, **changes))


def update_spec(state: SessionState, /, **changes: Any) -> SessionState:
    """Return `state` with `changes` to the fields of its spec. Another target discards `optimism`."""
    spec = replace(state.experiment.spec, **changes)
    if spec.target != state.experiment.spec.target:
        spec = replace(spec, optimism=None)
    return update_experiment(state, spec=spec)


def update_batch(state: SessionState, /, **changes: Any) -> SessionState:
    """Return `state` with `changes` to the fields of its batch choices."""
    return replace(state, batch=replace(state.batch, **changes))


def update_view(state: SessionState, /, **changes: Any) -> SessionState:
    """Return `state` with `changes` to the fields of its display choices."""
    return replace(state, view=replace(state.view, **changes))


def set_view_choice(state: SessionState, key: str, value: PlainValue) -> SessionState:
    """Return `state` with `value` under `key` in `ViewState.choices`."""
    return update_view(state, choices=state.view.choices | {key: value})


def set_table_choice(state: SessionState, key: str, value: PlainValue) -> SessionState:
    """Return `state` with `value` under `key` in `ViewState.table_choices`."""
    return update_view(state, table_choices=state.view.table_choices | {key: value})


def apply_spec(state: SessionState, spec: ModelSpec) -> SessionState:
    """Return `state` with `spec`, which may be resolved, as the spec of a fix or a pin is."""
    if spec.penalty and state.experiment.spec.robust:  # in a resolved spec, a penalty suspends `robust`
        spec = replace(spec, robust=True)
    return update_experiment(state, spec=spec)


def set_penalty(state: SessionState, penalty: str | None) -> SessionState:
    """Return `state` with `penalty` at an automatic strength."""
    return update_spec(state, penalty=penalty, strength=None)


def set_minmax_value(state: SessionState, key: tuple[int, float], value: float) -> SessionState:
    """Return `state` with `value` under `key` in `ViewState.minmax_values`."""
    return update_view(state, minmax_values=state.view.minmax_values | {key: value})
