"""The controls that confirm or turn off each inference rule of the reader."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from linreg.core.messages import Message
from linreg.parsing.options import ReadOptions
from linreg.parsing.overrides.rules import Rule
from linreg.ui.widgets.controls import render_select

_SETTING_LABELS: frozendict[bool | None, Message] = frozendict(
    {None: Message("Automatic"), True: Message("Yes"), False: Message("No")}
)
_RULE_LABELS: frozendict[Rule, Message] = frozendict(
    {
        "missing_codes": Message("Codes such as -200 are missing values"),
        "number_marks": Message("1.2M, 50 DR and 16 p are numbers"),
        "thousands_points": Message("1.100 means 1100 among numbers like 850"),
        "durations": Message("Times such as 5:47 are numbers"),
        "date_names": Message("2024 Q1 and März 2024 are dates"),
        "swapped_dates": Message("Repair dates with day and month swapped"),
        "local_time": Message("Times stay in their own time zone"),
        "identifiers": Message("Postcodes and IDs are not amounts"),
        "header_rows": Message("The header may span several rows"),
        "first_table": Message("Stop at a second table"),
        "percent_cells": Message("Percent cells are read as shown"),
        "merged_numbers": Message("Repeat numbers in merged cells"),
        "empty_formulas": Message("Uncalculated formulas are missing values"),
        "visible_rows": Message("Leave out hidden rows"),
    }
)


def render_rule_selects(
    key_prefix: str, options: ReadOptions, on_change: Callable[[ReadOptions], None]
) -> None:
    """Render the rules in `options`, keyed from `key_prefix`, and report changes to `on_change`."""

    def set_rule(rule: Rule, setting: bool | None) -> None:
        on_change(options.with_rule(rule, setting))

    with st.grid(3, min_column_width=250):
        for rule, label in _RULE_LABELS.items():
            render_select(
                label,
                f"{key_prefix} rule {rule}",
                options.rules.get(rule),
                _SETTING_LABELS,
                partial(set_rule, rule),
            )
