"""The only mutable holder of a session's state, with its undo history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Concatenate

from linreg.core import limits
from linreg.core.messages import Text
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import SessionState
from linreg.ui.state.tables.uploads import stage_upload

type Action[**P] = Callable[Concatenate[SessionState, P], SessionState]

MAX_UNDO_STEPS = 50
# The files that the undo history references may total this many times `limits.FILE_BYTES`.
_MAX_UNDO_FILE_RATIO = 2


@dataclass
class SessionStore:
    """The current state of a session, the states before and after it, and its cache.

    Attributes:
        state: The current state.
        cache: The tables and results of `state`.
        undo_states: The states that `undo` restores, latest last.
        redo_states: The states that `redo` restores, next last.
        notice: The description that the last change gave of itself with `announce_change`.
    """

    state: SessionState = field(default_factory=SessionState)
    cache: ResultCache = field(default_factory=ResultCache)
    undo_states: list[SessionState] = field(default_factory=list)
    redo_states: list[SessionState] = field(default_factory=list)
    notice: Text | None = None

    @property
    def results(self) -> SessionResults:
        """The results for the current state."""
        return SessionResults(self.state, self.cache)

    @property
    def is_pristine(self) -> bool:
        """Whether the user has changed nothing."""
        state = replace(self.state, generation=0, view=replace(self.state.view, has_trained=False))
        return not (self.undo_states or self.redo_states) and state == SessionState()

    def dispatch[**P](self, action: Action[P], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Store `action(state, *args, **kwargs)`. A change of the user's work becomes an undo step."""
        previous, previous_notice = self.state, self.notice
        self.amend(action, *args, **kwargs)
        if _get_undoable_fields(previous) == _get_undoable_fields(self.state):
            return
        if self.notice is previous_notice:
            self.notice = None
        self.undo_states.append(stage_upload(previous, None))
        self.redo_states.clear()
        self._trim_history()

    def amend[**P](self, action: Action[P], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Store `action(state, *args, **kwargs)` without an undo step."""
        try:
            state = action(self.state, *args, **kwargs)
            if state.notice:
                self.notice, state = state.notice, replace(state, notice=None)
            self.state = state
        finally:  # a failed action may have loaded a table
            self._evict_unused_tables()

    def undo(self) -> None:
        """Restore the state before the last change, if there is one."""
        self._move_state(self.undo_states, self.redo_states)

    def redo(self) -> None:
        """Restore the state before the last `undo`, unless a change has followed it."""
        self._move_state(self.redo_states, self.undo_states)

    def reset(self, state: SessionState | None = None, undo_states: Sequence[SessionState] = ()) -> None:
        """Replace the state with `state`, or with the default, and the history with `undo_states`."""
        self.state = replace(state or SessionState(), generation=self.state.generation + 1)
        self.undo_states, self.redo_states, self.notice = list(undo_states), [], None
        self._evict_unused_tables()

    def list_file_contents(self) -> list[bytes]:
        """Return the content of every file that a state references, possibly with duplicates."""
        return _list_file_contents([self.state, *self.undo_states, *self.redo_states])

    def dismiss_notice(self) -> None:
        """Clear `notice`."""
        self.notice = None

    def _move_state(self, source: list[SessionState], destination: list[SessionState]) -> None:
        if not source:
            return
        current, restored = self.state, source.pop()
        destination.append(stage_upload(current, None))
        view = replace(restored.view, data_source=None, choices=current.view.choices)
        if restored.data_key == current.data_key:
            view = replace(view, table_choices=current.view.table_choices)
        self.state = replace(restored, view=view, generation=current.generation + 1)
        self.notice = None
        self._evict_unused_tables()

    def _evict_unused_tables(self) -> None:
        states = (self.state, self.state.suspended_state)
        self.cache.retain_data([state.data_key for state in states if state])

    def _trim_history(self) -> None:
        del self.undo_states[:-MAX_UNDO_STEPS]
        max_bytes = _MAX_UNDO_FILE_RATIO * limits.FILE_BYTES.value
        while (
            len(self.undo_states) > 1
            and sum(map(len, set(_list_file_contents(self.undo_states)))) > max_bytes
        ):
            del self.undo_states[0]


def _get_undoable_fields(state: SessionState) -> tuple[object, ...]:
    cases = state.batch.file, state.batch.typed_rows, state.view.inverse, state.view.minmax_values
    return state.experiment, state.upload, state.saved_model, cases


def _list_file_contents(states: list[SessionState]) -> list[bytes]:
    return [content for state in states for content in state.list_file_contents()]
