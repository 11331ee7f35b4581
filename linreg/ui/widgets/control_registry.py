"""Per-session record of the rendered controls, which keeps them consistent across interrupted reruns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from linreg.core.languages import get_language
from linreg.ui.dispatch import get_store
from linreg.ui.state.session import SessionState

_STATE_KEY = "control registry"


@dataclass
class BoundControl:
    """A rendered widget whose value is stored in the session state."""

    key: str
    handled_value: Any  # the last value that was rendered or passed to `on_change`
    on_change: Callable[[Any], object]

    def apply_change(self) -> None:
        """Pass the widget's current value to `on_change`."""
        value = st.session_state[self.key]
        self.on_change(value)
        self.handled_value = value


@dataclass
class ControlRegistry:
    """The bound controls and pending downloads of the current page."""

    page_id: str = ""
    language_tag: str = ""
    controls: dict[str, BoundControl] = field(default_factory=dict)
    mounted_keys: set[str] = field(default_factory=set)  # of the last complete run of this page
    rendered_keys: set[str] = field(default_factory=set)  # of the current run
    pending_downloads: dict[str, float] = field(default_factory=dict)  # button key: monotonic click time
    rendered_state: SessionState | None = None  # of the last complete run; None during a run


def get_registry() -> ControlRegistry:
    """Return the session's registry, creating it on first use."""
    registry: ControlRegistry = st.session_state.setdefault(_STATE_KEY, ControlRegistry())
    return registry


@contextmanager
def track_controls(page_id: str) -> Iterator[None]:
    """Wrap one run of the page `page_id`. The code after `yield` is skipped if a rerun interrupts the run."""
    registry = get_registry()
    # A click straight after typing interrupts the field's callback, and Streamlit does not call it again.
    for key, control in list(registry.controls.items()):
        if key in st.session_state and st.session_state[key] != control.handled_value:
            control.apply_change()
    if registry.page_id != page_id:
        registry.page_id, registry.mounted_keys = page_id, set()
        if registry.rendered_state is get_store().state:  # the previous page has shown the notice
            get_store().dismiss_notice()
    # The browser identifies an option, a tab or an expander by its label, so each value is assigned again.
    if registry.language_tag != get_language().tag:
        registry.language_tag, registry.mounted_keys = get_language().tag, set()
    registry.rendered_keys, registry.rendered_state = set(), None
    yield
    registry.rendered_state = get_store().state
    registry.mounted_keys = registry.rendered_keys
    registry.controls = {
        key: registry.controls[key] for key in registry.rendered_keys & set(registry.controls)
    }
    registry.pending_downloads.clear()
