"""The controls of the Train page."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import streamlit as st

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.formatting import format_number, format_rate
from linreg.core.messages import Message
from linreg.experiment.lessons import LESSONS
from linreg.presentation.text.tuning import OPTION_LABELS, STOP_RULE_LABELS
from linreg.solvers.registry import DESCENTS
from linreg.solvers.scaling import SCALINGS
from linreg.ui.dispatch import bind_action, dispatch
from linreg.ui.pages.shared_view import render_shared_expander
from linreg.ui.state.actions import update_experiment, update_settings
from linreg.ui.state.loading import open_experiment
from linreg.ui.state.number_text import normalise_number_text
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.controls import render_bound_widget, render_select
from linreg.ui.widgets.number_fields import render_number_field
from linreg.ui.widgets.text import escape_markdown


@dataclass(frozen=True)
class _OptionField:
    """The number field for an option of a descent solver."""

    help_text: Message | None = None
    is_integer: bool = False
    is_optional: bool = True


_EXERCISE_NAMES = ("houses", "mock")
_SUGGESTED_RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 1.3, 3.0, 10.0)
# Enter selects the first option that matches the typed text. With this prefix on each label, and matching
# by prefix, no typed number matches an option, so Enter adds the number itself.
_RATE_LABEL_PREFIX = "α = "
_OPTION_FIELDS = frozendict(
    beta=_OptionField(Message("The share of the last step that is carried into the next.")),
    batch_size=_OptionField(is_integer=True),
    decay=_OptionField(Message("Step k uses the rate α ÷ (1 + decay · k).")),
    seed=_OptionField(
        Message("The same seed always gives the same batches."), is_integer=True, is_optional=False
    ),
)


def render_lesson_bar(results: SessionResults) -> None:
    """Render a button for each exercise, and the instructions of the lesson that `results` has open."""
    with st.container(horizontal=True, gap="xsmall"):
        for name in _EXERCISE_NAMES:
            open_lesson = bind_action(open_experiment, results.cache, LESSONS[name].experiment)
            render_button(
                LESSONS[name].title, f"exercise {name}", open_lesson, icon=":material/science:", is_small=True
            )
        if lesson := LESSONS.get(results.experiment.lesson or ""):
            leave_lesson = bind_action(update_experiment, lesson=None)
            render_button(
                Message("Leave the lesson"),
                "leave lesson",
                leave_lesson,
                icon=":material/close:",
                is_small=True,
            )
    # The slot is always present, so that leaving a lesson does not remount the charts.
    slot = st.empty()
    if lesson:
        question, explanation = escape_markdown(lesson.question), escape_markdown(lesson.explanation)
        slot.info(f"**{question}** {explanation}", icon=":material/school:")


def render_training_controls(results: SessionResults) -> None:
    """Render the controls that edit the training settings of `results`."""
    settings = results.experiment.settings
    rates_column, options_column = st.columns([4, 2.6])
    with rates_column:
        _render_rate_select(settings.alphas)
    with options_column, st.grid(2, min_column_width=120):
        render_number_field(
            Message("Iterations"),
            "iterations",
            settings.iterations,
            partial(_change_setting, "iterations"),
            is_integer=True,
            min_value=1,
            max_value=limits.STEPS.value,
        )
        render_select(
            Message("Scaling"),
            "scaling",
            settings.scaling,
            {name: scaling.label for name, scaling in SCALINGS.items()},
            partial(_change_setting, "scaling"),
            help_text=Message(
                "Z-score: (x − mean) ÷ standard deviation. Min-max: (x − min) ÷ (max − min). The target is "
                "never scaled."
            ),
        )
    render_shared_expander(
        Message("Momentum, mini-batches and when to stop"),
        "open descent options",
        partial(_render_descent_options, results),
    )


def _change_setting(name: str, value: object) -> None:
    dispatch(update_settings, **{name: value})


def _render_rate_select(alphas: tuple[float, ...]) -> None:
    widget = partial(
        st.multiselect,
        options=[format_rate(alpha) for alpha in sorted({*_SUGGESTED_RATES, *alphas})],
        format_func=lambda option: _RATE_LABEL_PREFIX + option,
        filter_mode="prefix",
        accept_new_options=True,
        select_all=False,
        wrap=True,
        placeholder=str(Message("Choose or type a rate")),
    )
    render_bound_widget(
        widget,
        Message("Learning rates α (pick, or type your own)"),
        "rates",
        [format_rate(alpha) for alpha in alphas],
        lambda entries: dispatch(update_settings, alphas=_parse_rates(entries)),
        Message("The size of each step downhill. Too small is slow; too large overshoots."),
    )


def _render_descent_options(results: SessionResults) -> None:
    settings = results.experiment.settings
    values_in_effect: Mapping[str, float] = {}
    with suppress(LinregError):  # the page shows this error in place of the curves
        values_in_effect = results.sweep.settings
    with st.grid(4, min_column_width=170):
        render_select(
            Message("Method"),
            "descent",
            settings.solver,
            {name: solver.label for name, solver in DESCENTS.items()},
            partial(_change_setting, "solver"),
        )
        render_select(
            Message("Stop"), "stop", settings.stop, STOP_RULE_LABELS, partial(_change_setting, "stop")
        )
        for name in DESCENTS[settings.solver].option_names:
            field = _OPTION_FIELDS[name]
            render_number_field(
                OPTION_LABELS[name],
                f"descent {name}",
                getattr(settings, name),
                partial(_change_setting, name),
                is_integer=field.is_integer,
                is_optional=field.is_optional,
                placeholder=_describe_default(values_in_effect.get(name)) if field.is_optional else None,
                help_text=field.help_text,
            )


def _describe_default(value: float | None) -> Message:
    return (
        Message("Automatic")
        if value is None
        else Message("Automatic: {value}", value=format_number(value, 3))
    )


def _parse_rates(entries: list[str]) -> tuple[float, ...]:
    alphas = sorted(map(_parse_rate, entries))
    for alpha, next_alpha in pairwise(alphas):
        if alpha == next_alpha:
            raise LinregError(
                Message("α = {rate} is already one of the learning rates.", rate=format_rate(alpha))
            )
    return tuple(alphas)


def _parse_rate(text: str) -> float:
    try:
        return float(normalise_number_text(text).removeprefix(_RATE_LABEL_PREFIX).replace(",", "."))
    except ValueError:
        message = Message("“{text}” is not a number. Type a learning rate such as 0.05 or 1e-7.", text=text)
        raise LinregError(message) from None
