"""Input widgets. A bound widget displays a value from the session state, and reports changes to it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from linreg.core.messages import Message, Text
from linreg.ui.dispatch import dispatch, get_store
from linreg.ui.state.actions import set_view_choice
from linreg.ui.widgets.control_registry import BoundControl, get_registry
from linreg.ui.widgets.errors import run_callback, show_control_error
from linreg.ui.widgets.text import escape_markdown

# Replaces None as an option of a select box, where Streamlit reads None as "nothing is selected".
NONE_OPTION = sentinel("NONE_OPTION")


def render_bound_widget(
    widget: Callable[..., object],
    label: Text,
    key: str,
    value: object,
    on_change: Callable[[Any], object],
    help_text: Text | None = None,
    *,
    keeps_focus: bool = False,
) -> None:
    """Render a widget that keeps no state of its own.

    Args:
        widget: A Streamlit widget function, with its other arguments bound by `partial`.
        label: The widget's label.
        key: The widget key.
        value: The value to display.
        on_change: Called with a new value. If it raises, `value` is displayed again, above the error.
        help_text: The tooltip.
        keeps_focus: As for `show_control_error`.
    """
    registry = get_registry()
    registry.controls.pop(key, None)
    # The same key on another page is another widget, which starts at its default unless it is assigned.
    # Assigning on every run would erase text that is still being typed.
    if key not in registry.mounted_keys or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    control = BoundControl(key, value, lambda new_value: run_callback(lambda: on_change(new_value), key))
    with show_control_error(key, keeps_focus=keeps_focus):
        control.handled_value = widget(
            escape_markdown(label),
            key=key,
            on_change=control.apply_change,
            help=escape_markdown(help_text) if help_text else None,
        )
    registry.controls[key] = control
    registry.rendered_keys.add(key)


def render_toggle(
    label: Text,
    key: str,
    value: bool,
    on_change: Callable[[bool], object],
    *,
    help_text: Text | None = None,
    is_disabled: bool = False,
) -> None:
    """Render a toggle, greyed out if `is_disabled`. Other arguments are as for `render_bound_widget`."""
    render_bound_widget(partial(st.toggle, disabled=is_disabled), label, key, value, on_change, help_text)


def render_text_field(
    label: Text,
    key: str,
    value: str,
    on_change: Callable[[str], object],
    *,
    placeholder: Text | None = None,
    help_text: Text | None = None,
) -> None:
    """Render a text field with `placeholder`. Other arguments are as for `render_bound_widget`."""
    widget = partial(st.text_input, placeholder=str(placeholder) if placeholder else None)
    render_bound_widget(widget, label, key, value, on_change, help_text, keeps_focus=True)


def render_select[T](
    label: Text,
    key: str,
    value: T | None,
    option_labels: Mapping[T, Text],
    on_change: Callable[[T], object],
    *,
    placeholder: Text | None = None,
    help_text: Text | None = None,
    width: int | None = None,
    is_label_hidden: bool = False,
) -> None:
    """Render a select box.

    Args:
        label: The widget's label.
        key: The widget key.
        value: The selected option. Any other value displays `placeholder`.
        option_labels: The label of each option. None is a valid option.
        on_change: Called with the selected option.
        placeholder: The text that is displayed while no option is selected.
        help_text: The tooltip.
        width: The width in pixels, or None for the container's width.
        is_label_hidden: Whether `label` is for screen readers only.
    """
    options: dict[object, T] = {_encode_option(option): option for option in option_labels}
    texts = {code: str(option_labels[option]) for code, option in options.items()}

    def handle_change(code: object) -> None:
        if code in options:
            on_change(options[code])

    widget = partial(
        st.selectbox,
        options=list(options),
        format_func=texts.__getitem__,
        placeholder=str(placeholder or Message("Choose an option")),
        width=width or "stretch",
        label_visibility="collapsed" if is_label_hidden else "visible",
    )
    selected = _encode_option(value)
    render_bound_widget(
        widget, label, key, selected if selected in options else None, handle_change, help_text
    )


def render_segmented_control[T](
    label: Text, key: str, value: T, option_labels: Mapping[T, Text], on_change: Callable[[T], object]
) -> None:
    """Render a row of options, one of which is always selected. Arguments are as for `render_select`."""
    texts = {option: escape_markdown(text) for option, text in option_labels.items()}
    widget = partial(
        st.segmented_control, options=list(texts), format_func=texts.__getitem__, required=True, wrap=True
    )
    render_bound_widget(widget, label, key, value, on_change)


def render_view_select[T](
    label: Text,
    key: str,
    options: Sequence[T],
    default_index: int = 0,
    get_label: Callable[[T], Text] = str,
) -> T:
    """Render a select box that chooses what to display, and return the selected option.

    The choice is stored in `ViewState.choices`, and applies for as long as it is one of the options.

    Args:
        label: The widget's label.
        key: The widget key.
        options: At least one option.
        default_index: The index of the initial option. It is clamped to the last index.
        get_label: Returns the label of an option.
    """
    stored_text = get_store().state.view.get_choice(key, "")
    default = options[min(default_index, len(options) - 1)]
    selected = next((option for option in options if str(option) == stored_text), default)
    option_labels = {option: get_label(option) for option in options}
    render_select(
        label, key, selected, option_labels, lambda option: dispatch(set_view_choice, key, str(option))
    )
    return selected


def render_view_toggle(label: Text, key: str, default: bool = False, help_text: Text | None = None) -> bool:
    """Render a toggle whose value is stored under `key` in `ViewState.choices`, and return that value."""
    value = get_store().state.view.get_choice(key, default)
    render_toggle(label, key, value, lambda is_on: dispatch(set_view_choice, key, is_on), help_text=help_text)
    return value


def _encode_option(option: object) -> object:
    return NONE_OPTION if option is None else option
