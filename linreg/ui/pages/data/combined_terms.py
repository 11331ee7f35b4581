"""The rows of the editor for products, ratios and differences."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term, interact, label_factor
from linreg.design.transforms.arithmetic import difference, ratio
from linreg.design.transforms.category import Category
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.number import Number
from linreg.ui.dispatch import dispatch
from linreg.ui.pages.data.editor_rows import (
    CONTROL_WIDTH,
    NAME_WIDTH,
    apply_edit,
    open_row,
)
from linreg.ui.state.actions import update_experiment
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.controls import render_view_select
from linreg.ui.widgets.text import render_caption

_OPERATORS = frozendict(
    product=Message("× (product)"), ratio=Message("÷ (ratio)"), difference=Message("− (difference)")
)


def render_combined_terms(results: SessionResults) -> None:
    """Render a row for each term of `results` that combines others, and the controls that add one."""
    spec = results.experiment.spec
    for index, term in enumerate(spec.terms):
        if term.is_interaction or len(term.input_columns) > 1:
            with open_row(_describe_term(term)):
                remaining = replace(spec, terms=spec.terms[:index] + spec.terms[index + 1 :])
                remove = partial(dispatch, update_experiment, spec=remaining)
                render_button(
                    Message("Remove"),
                    f"remove term {index}",
                    remove,
                    icon=":material/close:",
                    is_small=True,
                )
    if spec.terms:
        _render_new_term_controls(results)


def _describe_term(term: Term) -> str:
    return " × ".join(map(label_factor, term.transforms))


def _render_new_term_controls(results: SessionResults) -> None:
    spec, kinds = results.experiment.spec, results.dataset.source.kinds
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        with st.container(width=NAME_WIDTH):
            operator = render_view_select(
                Message("Add a term"), "operator", list(_OPERATORS), get_label=_OPERATORS.__getitem__
            )
        if operator == "product":
            options = _list_factors(spec, kinds)
        else:
            allowed = {"number"} if operator == "ratio" else {"number", "date"}
            options = {
                name: Term((Identity(name),))
                for name, kind in kinds.items()
                if kind in allowed and name != spec.target
            }
        if len(options) < 2:
            render_caption(Message("Choose at least two inputs to combine them."))
            return
        with st.container(width=CONTROL_WIDTH):
            first = render_view_select(Message("First term"), "first factor", list(options))
        with st.container(width=CONTROL_WIDTH):
            second = render_view_select(
                Message("Second term"), "second factor", [name for name in options if name != first]
            )

        def add_term() -> None:
            if operator == "product":
                term = interact(options[first], options[second])
            else:
                term = (ratio if operator == "ratio" else difference)(first, second)
            if any(Counter(term.transforms) == Counter(other.transforms) for other in spec.terms):
                raise LinregError(Message("The model already has {term}.", term=_describe_term(term)))
            apply_edit(results, replace(spec, terms=(*spec.terms, term)))

        render_button(Message("Add"), "add interaction", add_term, icon=":material/add:")
    render_caption(Message("A product (an interaction) lets the slope of one input depend on another."))


def _list_factors(spec: ModelSpec, kinds: Mapping[str, str]) -> dict[str, Term]:
    """Return what a product can take, by label: each term, a curve's straight line, a category's number."""
    factors: dict[str, Term] = {}
    for term in spec.terms:
        first = term.transforms[0]
        if not term.is_interaction:
            factors[first.root.label] = Term((first.root,))
            if isinstance(first, Category) and kinds.get(first.column) == "number":
                factors[f"number({first.column})"] = Term((Number(first.column),))
        factors[_describe_term(term)] = term
    return factors
