"""Sections and controls that appear on more than one page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from linreg.core.formatting import format_percent, format_rate
from linreg.core.messages import Message, PluralMessage, Text, join_sentences
from linreg.evaluation.diagnostics.collinearity import describe_redundant_columns
from linreg.experiment.experiment import Experiment
from linreg.experiment.lessons import Lesson
from linreg.model.notes import describe_filling
from linreg.presentation.text.model import describe_spec
from linreg.ui.dispatch import dispatch
from linreg.ui.navigation import PageId, request_page
from linreg.ui.state.actions import update_experiment
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.loading import open_experiment
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_select, render_view_select
from linreg.ui.widgets.text import render_bullets, render_caption, render_warning

CHARTS_PER_PAGE = 6
_LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99, 0.999)
_MAX_UNFOLDED_CAUTIONS = 3
_MAX_BRIEF_TERMS = 4


def render_model_notes(results: SessionResults) -> None:
    """Render the spec of `results`, the rows that it uses, and the cautions about how they were read."""
    render_caption(describe_model_rows(results))
    render_cautions(results)


def describe_model_rows(results: SessionResults, is_brief: bool = False) -> Text:
    """Describe the spec and the rows of `results`. Unless `is_brief`, add filled and redundant columns."""
    model = results.saved_model or results.unpenalised_model
    filling = describe_filling(model)
    omitted = {*model.training.cautions, filling, *(column.message for column in model.redundant_columns)}
    notes = [note for note in model.note_messages if note not in omitted]
    spec_text = describe_spec(results.spec, _MAX_BRIEF_TERMS) if is_brief else describe_spec(results.spec)
    summary = Message("{name}: {spec}.", name=model.training.name, spec=spec_text)
    return join_sentences(
        [summary, *notes, *([] if is_brief else [filling, *describe_redundant_columns(model)])]
    )


def render_cautions(results: SessionResults, is_receipt_shown: bool = False) -> None:
    """Render the cautions about the data of `results` as one warning. All but the first few are folded.

    If `is_receipt_shown`, omit the cautions that repeat the receipt.
    """
    cautions = (results.saved_model or results.unpenalised_model).training.cautions
    omissions: set[str] = set()
    if results.state.has_rows:
        data, columns = results.dataset.data, results.spec.columns
        omissions = set(map(str, data.get_omission_messages(columns)))
        if is_receipt_shown:
            repeated = set(map(str, data.get_caution_messages(columns)))
            cautions = tuple(caution for caution in cautions if str(caution) not in repeated)
    with st.container(gap="xsmall"):
        render_caption(join_sentences(caution for caution in cautions if str(caution) in omissions))
        cautions = tuple(caution for caution in cautions if str(caution) not in omissions)
        if cautions:
            render_warning(join_sentences(cautions[:_MAX_UNFOLDED_CAUTIONS]))
        if others := cautions[_MAX_UNFOLDED_CAUTIONS:]:
            label = PluralMessage("{count} more warning", "{count} more warnings", count=len(others))
            render_lazy_expander(label, "open cautions", partial(render_bullets, others))


def render_level_select(level: float, is_label_hidden: bool = False) -> None:
    """Render the selector of the confidence `level`, without a visible label if `is_label_hidden`."""
    render_select(
        Message("Confidence level"),
        "level",
        level,
        {
            option: Message("{level} interval", level=format_percent(option))
            for option in sorted({*_LEVELS, level})
        },
        lambda new_level: dispatch(update_experiment, level=new_level),
        width=170,
        is_label_hidden=is_label_hidden,
    )


def render_learning_rate_select(label: Text, experiment: Experiment) -> None:
    """Render the selector, with `label`, of the learning rate in `experiment.followed`."""
    option_labels: dict[float | None, Text] = {None: Message("The fastest")}
    option_labels |= {alpha: f"α = {format_rate(alpha)}" for alpha in experiment.settings.alphas}
    render_select(
        label,
        "followed",
        experiment.followed if experiment.followed in option_labels else None,
        option_labels,
        lambda alpha: dispatch(update_experiment, followed=alpha),
        width=360,
    )


def render_input_pager(names: Sequence[str], key: str) -> Sequence[str]:
    """Return one page of `names`, because charts are slow to draw. `key` prefixes the selector's key."""
    total = len(names)
    if total <= CHARTS_PER_PAGE:
        return names

    def get_page_label(start: int) -> Message:
        last = min(start + CHARTS_PER_PAGE, total)
        return Message("Inputs {first} to {last} of {total}", first=start + 1, last=last, total=total)

    # The browser identifies an option by its label, so the key changes whenever the labels do.
    start = render_view_select(
        Message("Show"), f"{key} {total}", range(0, total, CHARTS_PER_PAGE), get_label=get_page_label
    )
    return names[start : start + CHARTS_PER_PAGE]


def start_lesson(cache: ResultCache, lesson: Lesson) -> None:
    """Open `lesson`, whose table is loaded into `cache`, on the Train page. This is for callbacks."""
    dispatch(open_experiment, cache, lesson.experiment)
    request_page(PageId.TRAIN)
