"""The editor of terms: a row for each input, and for each product, ratio and difference."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from linreg.core import limits
from linreg.core.messages import Message, Text
from linreg.design.spec import ModelSpec
from linreg.design.transforms.base import Transform
from linreg.design.transforms.category import Category
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.design.transforms.power import build_power, split_power
from linreg.design.transforms.spline import DEFAULT_SPLINE_DF, Spline
from linreg.design.transforms.sqrt import Sqrt
from linreg.ui.dispatch import dispatch
from linreg.ui.pages.data.combined_terms import render_combined_terms
from linreg.ui.pages.data.editor_rows import (
    CONTROL_WIDTH,
    apply_edit,
    get_levels,
    get_ranked_columns,
    open_row,
)
from linreg.ui.state.actions import set_table_choice
from linreg.ui.state.results import SessionResults
from linreg.ui.state.term_actions import (
    find_input_transform,
    list_date_parts,
    replace_date_parts,
    replace_input_transform,
)
from linreg.ui.widgets.controls import render_bound_widget, render_select

# The class of a transform, and its highest power. None for an input that has no term of its own.
type _Form = tuple[Callable[..., Transform], int] | None

_MAX_LISTED_INPUTS = 8
_SPLINE_SIZES = (2, 3, 4, 5, 6, 8, 10)
_MIN_COUNTS = (2, 3, 5, 10, 20, 50, 100)
_NUMBER_FORMS: Mapping[_Form, Message] = {
    (Identity, 1): Message("Unchanged"),
    (Spline, 1): Message("Smooth curve (spline)"),
    (Log, 1): Message("Logarithm"),
    (Sqrt, 1): Message("Square root"),
    (Category, 1): Message("As a category"),
    (Identity, 2): Message("With its square"),
    (Identity, 3): Message("With its square and cube"),
    (Log, 2): Message("Logarithm, with its square"),
    **{
        (Identity, degree): Message("With powers up to {degree}", degree=degree)
        for degree in range(4, limits.POWER.value + 1)
    },
}
_DATE_PARTS = frozendict(
    hour=Message("Hour"),
    weekday=Message("Weekday"),
    weekend=Message("Weekend"),
    month=Message("Month"),
    quarter=Message("Quarter"),
    year=Message("Year"),
)


def render_term_editor(results: SessionResults) -> None:
    """Render the editor of the terms of `results`."""
    spec = results.experiment.spec
    with st.container(gap="xsmall"):
        names = _list_shown_inputs(results)
        for name in names:
            with open_row(name):
                _render_input_controls(results, name)
        if others := [name for name in spec.inputs if name not in names]:
            with open_row(Message("{count:,} more", count=len(others))):
                render_select(
                    Message("Show another input"),
                    "shown input",
                    None,
                    {name: name for name in others},
                    lambda name: dispatch(
                        set_table_choice, "shown inputs", (*_get_pinned_inputs(results), name)
                    ),
                    placeholder=Message("Find an input to change"),
                    width=CONTROL_WIDTH,
                    is_label_hidden=True,
                )
        render_combined_terms(results)


def _get_pinned_inputs(results: SessionResults) -> tuple[str, ...]:
    return results.state.view.get_choice("shown inputs", ())


def _list_shown_inputs(results: SessionResults) -> list[str]:
    """Of many inputs, show the strongest, those that were changed, and those that the user looked for."""
    spec, kinds = results.experiment.spec, results.dataset.source.kinds
    if len(spec.inputs) <= _MAX_LISTED_INPUTS:
        return [name for name in spec.inputs if name in kinds]
    ranked, pinned = (
        [name for name in get_ranked_columns(results) if name in spec.inputs],
        _get_pinned_inputs(results),
    )

    def is_changed(name: str) -> bool:
        plain_forms = {Identity(name), Category(name)} if kinds[name] == "text" else {Identity(name)}
        return find_input_transform(spec, name) not in plain_forms or bool(list_date_parts(spec, name))

    shown = [
        name
        for rank, name in enumerate(ranked)
        if name not in pinned and (rank < _MAX_LISTED_INPUTS or is_changed(name))
    ]
    return list(dict.fromkeys([*shown, *(name for name in pinned if name in ranked)]))


def _render_input_controls(results: SessionResults, name: str) -> None:
    spec, kind = results.experiment.spec, results.dataset.source.kinds[name]
    transform = find_input_transform(spec, name)

    def render_option[T](
        key: str, label: Message, value: T, labels: Mapping[T, Text], build: Callable[[T], Transform | None]
    ) -> None:
        render_select(
            label,
            f"{key} {name}",
            value,
            labels,
            lambda option: apply_edit(results, replace_input_transform(spec, name, build(option))),
            width=CONTROL_WIDTH,
            is_label_hidden=True,
        )

    if kind != "text":
        form, forms = _list_forms(spec, name, kind == "date")
        render_option(
            "transform", Message("Use {name}", name=name), form, forms, partial(_build_transform, name)
        )
    if isinstance(spline := transform, Spline):
        sizes = {df: Message("{count} coefficients", count=df) for df in sorted({*_SPLINE_SIZES, spline.df})}
        label = Message("Flexibility of {name}", name=name)
        render_option("df", label, spline.df, sizes, lambda df: replace(spline, df=df))
    if kind == "text" or isinstance(transform, Category):
        category = transform if isinstance(transform, Category) else Category(name)
        baselines: dict[str | None, Text] = {None: Message("Baseline: the first level")}
        baselines |= {level: Message("Baseline: {level}", level=level) for level in get_levels(results, name)}
        label = Message("Baseline level of {name}", name=name)
        render_option(
            "baseline", label, category.baseline, baselines, lambda level: replace(category, baseline=level)
        )
        min_counts: dict[int | None, Text] = {None: Message("Keep every level")}
        for count in sorted({*_MIN_COUNTS, *filter(None, [category.min_count])}):
            min_counts[count] = Message("Pool levels with under {count:,} rows", count=count)
        label = Message("Rare levels of {name}", name=name)
        render_option(
            "min count",
            label,
            category.min_count,
            min_counts,
            lambda count: replace(category, min_count=count),
        )
    if kind == "date":
        texts = {part: str(label) for part, label in _DATE_PARTS.items()}
        widget = partial(
            st.multiselect,
            options=list(texts),
            format_func=texts.__getitem__,
            placeholder=str(Message("Add its weekday, month or hour")),
            width=2 * CONTROL_WIDTH + 8,
            label_visibility="collapsed",
        )
        render_bound_widget(
            widget,
            Message("Parts of {name}", name=name),
            f"parts {name}",
            list_date_parts(spec, name),
            lambda parts: apply_edit(results, replace_date_parts(spec, name, parts)),
        )


def _list_forms(spec: ModelSpec, name: str, is_date: bool) -> tuple[_Form, dict[_Form, Text]]:
    """Return the current form of the input `name`, and the label of each form that it may take."""
    labels: dict[_Form, Text] = {
        form: label
        for form, label in _NUMBER_FORMS.items()
        if not is_date or (form and form[0] in {Identity, Spline})
    }
    if is_date:
        labels[Identity, 1] = Message("As a trend over time")
    if name in replace_input_transform(spec, name, None).inputs:
        labels[None] = Message("Only its date parts") if is_date else Message("Only in other terms")
    if (transform := find_input_transform(spec, name)) is None:
        return None, labels
    base, degree = split_power(transform)
    form: _Form = (type(base), degree)
    labels.setdefault(form, transform.description)
    return form, labels


def _build_transform(name: str, form: _Form) -> Transform | None:
    if form is None:
        return None
    transform_type, degree = form
    return (
        Spline(Identity(name), DEFAULT_SPLINE_DF)
        if transform_type is Spline
        else build_power(transform_type(name), degree)
    )
