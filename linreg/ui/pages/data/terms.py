"""The controls for the target and the inputs, and the options of the whole model."""

from dataclasses import replace
from functools import partial

import streamlit as st

from linreg.core.formatting import format_row_list
from linreg.core.messages import Message, PluralMessage, Text
from linreg.design.rows.counts import count_rows
from linreg.design.transforms.base import ScalarTransform
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.design.transforms.sqrt import Sqrt
from linreg.design.weights import Reciprocal
from linreg.least_squares.solve import PenaltyRequiredError
from linreg.ui.dispatch import bind_action, dispatch
from linreg.ui.pages.common import describe_model_rows, render_cautions
from linreg.ui.pages.data.editor import render_term_editor
from linreg.ui.pages.data.editor_rows import apply_edit, get_ranked_columns
from linreg.ui.pages.data.filters import render_filter_editor
from linreg.ui.state.actions import set_penalty, update_spec
from linreg.ui.state.results import SessionResults
from linreg.ui.state.term_actions import replace_weights, restore_default_inputs, set_inputs, set_target
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_bound_widget, render_select, render_toggle
from linreg.ui.widgets.errors import ErrorNotice, handle_errors, render_error
from linreg.ui.widgets.text import render_caption, render_info, render_label

_SHORTLIST_LENGTH = 6
_TARGET_SCALES: frozendict[type[ScalarTransform], Message] = frozendict(
    {
        Identity: Message("Unchanged"),
        Log: Message("Logarithm"),
        Sqrt: Message("Square root"),
    }
)
_MISSING_RULES = frozendict(drop=Message("Leave the row out"), indicator=Message("Fill it in and flag it"))


def render_term_controls(results: SessionResults) -> None:
    """Render the controls that edit the spec of `results`."""
    spec = results.experiment.spec
    target_column, inputs_column = st.columns([1, 3])
    with target_column:
        render_select(
            Message("Predict (the target)"),
            "target",
            spec.target,
            {name: name for name in results.dataset.source.kinds},
            lambda name: dispatch(set_target, results.cache, name),
        )
        if results.state.is_target_inferred:
            render_caption(
                Message("The target was guessed. Change it if you want to predict another column.")
            )
    with inputs_column:
        _render_input_selector(results)
    with st.container(gap="xsmall"):
        render_lazy_expander(
            Message("Curves, logs, categories, products, weights and missing values"),
            "open transforms",
            partial(_render_editor, results),
        )
        render_lazy_expander(
            Message("Keep rows where…"), "open filters", partial(render_filter_editor, results)
        )
    with st.container(), handle_errors():
        _render_fit_summary(results)


def _render_input_selector(results: SessionResults) -> None:
    spec, source = results.experiment.spec, results.dataset.source
    candidates = [name for name in source.kinds if name != spec.target]
    render_bound_widget(
        partial(
            st.multiselect,
            options=candidates,
            wrap=True,
            placeholder=str(Message("Type a name to add an input")),
        ),
        Message("From (the inputs)"),
        "inputs",
        [name for name in spec.inputs if name in candidates],
        lambda names: dispatch(set_inputs, names),
    )
    if len(candidates) <= _SHORTLIST_LENGTH:
        return

    def select_shortlist() -> None:
        allowed = results.dataset.build_default_spec(spec.target).inputs
        names = [name for name in get_ranked_columns(results) if name in allowed]
        dispatch(
            set_inputs, [name for name in names if name not in spec.reserved_columns][:_SHORTLIST_LENGTH]
        )

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        render_button(Message("Clear"), "clear inputs", bind_action(set_inputs, ()), is_small=True)
        label = Message("The {count} most related", count=_SHORTLIST_LENGTH)
        render_button(label, "shortlist inputs", select_shortlist, is_small=True)
        restore = bind_action(restore_default_inputs, results.cache)
        render_button(Message("All suitable"), "default inputs", restore, is_small=True)
        render_caption(
            Message("{count:,} of {total:,} columns", count=len(spec.inputs), total=len(candidates))
        )


def _render_fit_summary(results: SessionResults) -> None:
    if not results.experiment.spec.terms:
        render_info(
            Message(
                "Choose at least one input to predict {target} from.", target=results.experiment.spec.target
            )
        )
        return
    try:
        render_caption(describe_model_rows(results))
        render_cautions(results, is_receipt_shown=True)
    except PenaltyRequiredError as error:
        render_error(ErrorNotice(error.message))
        with st.container(horizontal=True):
            render_button(Message("Use ridge"), "use ridge", bind_action(set_penalty, "ridge"))
            render_button(Message("Use the lasso"), "use lasso", bind_action(set_penalty, "lasso"))


def _render_editor(results: SessionResults) -> None:
    spec = results.experiment.spec
    render_term_editor(results)
    render_label(Message("The whole model"))
    with st.grid(3, min_column_width=200):
        render_select(
            Message("Scale of the target"),
            "target scale",
            type(spec.target_transform),
            _TARGET_SCALES,
            lambda scale: apply_edit(results, replace(spec, target_transform=scale(spec.target))),
            help_text=Message(
                "The log suits a target that grows by percentages, and the square root suits counts with "
                "zeros. Predictions are still given in the original units."
            ),
        )
        _render_weight_select(results)
        with st.container(gap="xsmall"):
            _render_missing_rule(results)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_toggle(
            Message("No intercept (advanced)"),
            "no intercept",
            not spec.intercept,
            lambda is_on: dispatch(update_spec, intercept=not is_on),
            help_text=Message(
                "Forces the prediction to be 0 when every input is 0. This is rarely appropriate."
            ),
        )
        if spec.without_rows:
            render_button(
                Message("Put back {rows}", rows=format_row_list(spec.without_rows)),
                "restore rows",
                bind_action(update_spec, without_rows=()),
            )


def _render_weight_select(results: SessionResults) -> None:
    spec = results.experiment.spec
    numeric_columns = [name for name, kind in results.dataset.source.kinds.items() if kind == "number"]
    labels: dict[str | Reciprocal | None, Text] = {None: Message("(all rows count equally)")}
    for name in numeric_columns:
        labels |= {Reciprocal(name, 1): f"1 / {name}", Reciprocal(name, 2): f"1 / {name}²"}
    labels |= {name: name for name in numeric_columns if name != spec.target}
    selected: str | Reciprocal | None = spec.weights
    if spec.weights and spec.weight_exponent != 1:
        selected = Reciprocal(spec.weights, -spec.weight_exponent)
        labels.setdefault(selected, f"1 / {selected.column}^{selected.power:g}")
    render_select(
        Message("Row weights"),
        "weights",
        selected,
        labels,
        lambda weights: apply_edit(results, replace_weights(spec, weights)),
        help_text=Message(
            "A row with twice the weight counts as twice as precise. Choose 1 / x or 1 / x² if the errors "
            "grow with x, as in a calibration."
        ),
    )


def _render_missing_rule(results: SessionResults) -> None:
    spec = results.experiment.spec
    render_select(
        Message("If an input is missing"),
        "missing rule",
        spec.missing,
        _MISSING_RULES,
        lambda rule: apply_edit(results, replace(spec, missing=rule)),
        help_text=Message(
            "Filling keeps the row. A missing number is replaced by the median and flagged in an extra "
            "column; a missing category becomes the level Missing. This suits prediction, but can bias the "
            "coefficients of correlated inputs."
        ),
    )
    with handle_errors(lambda _: None):  # the summary below reports an invalid spec
        counts = results.get_spec_result(
            "row counts", lambda: count_rows(results.dataset.source, results.spec)
        )
        render_caption(
            PluralMessage(
                "{count:,} of {total:,} rows has a missing input.",
                "{count:,} of {total:,} rows have a missing input.",
                count=counts.incomplete_count,
                total=counts.candidate_count,
            )
        )
