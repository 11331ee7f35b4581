"""The controls of synthetic data, and the comparison of estimates with the true coefficients."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from linreg.core import limits
from linreg.core.formatting import format_number, format_term_name
from linreg.core.messages import ContextMessage, Message, Text
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.experiment.simulation import simulate_refits
from linreg.presentation.charts.coefficients import build_refit_chart
from linreg.presentation.tables.model import build_true_coefficient_table
from linreg.presentation.text.scaling import describe_coverage
from linreg.ui.dispatch import bind_action, dispatch
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.loading import open_synthetic_data
from linreg.ui.state.results import SessionResults
from linreg.ui.state.tables.synthetic_actions import set_coefficient, set_input_count, update_synthetic_data
from linreg.ui.widgets.buttons import render_button, render_download_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_view_select
from linreg.ui.widgets.number_fields import render_number_field
from linreg.ui.widgets.text import escape_markdown, render_caption, render_chart, render_table, render_text
lazy from linreg.export.tables.writers import serialize_csv


@dataclass(frozen=True)
class _ConfigField:
    """The number field for the attribute `name` of SyntheticDataConfig."""

    name: str
    label: Message
    min_value: float
    max_value: float
    help_text: Message | None = None
    is_integer: bool = False


_NOISE_FIELD = _ConfigField("noise", Message("Noise (standard deviation)"), 0, 1e9)
_SEED_FIELD = _ConfigField(
    "seed", Message("Seed"), 0, 1e9, Message("The same seed always gives the same rows."), is_integer=True
)
_FAULT_FIELDS = (
    _ConfigField(
        "correlation",
        Message("Correlation between inputs"),
        0,
        0.999,
        Message("0 makes the inputs unrelated; 0.99 makes them almost identical."),
    ),
    _ConfigField(
        "scale_ratio",
        Message("Unequal scales"),
        1,
        1e9,
        Message("The range of the last input is this many times that of the first."),
    ),
    _ConfigField(
        "outliers",
        Message("Share of outliers"),
        0,
        0.5,
        Message("In these rows, y is shifted by ten times the standard deviation of the noise."),
    ),
    _ConfigField(
        "curve", Message("Curve"), -1e6, 1e6, Message("Adds (x1 − 0.5)², multiplied by this number, to y.")
    ),
    _ConfigField(
        "uneven",
        Message("Uneven noise"),
        0,
        100,
        Message("How much the noise grows from x1 = 0 to x1 = 1: 0 keeps it constant, and 1 doubles it."),
    ),
)


def render_synthetic_controls(results: SessionResults) -> None:
    """Render the configuration of the synthetic table of `results`, or a button that opens such a table."""
    config, cache = results.experiment.data, results.cache
    if not isinstance(config, SyntheticDataConfig):
        open_data = bind_action(open_synthetic_data, cache, results.state.last_synthetic_config)
        render_button(Message("Replace my table with mock data"), "use mock", open_data)
        return

    def handle_coefficient(index: int, value: float) -> None:
        dispatch(set_coefficient, cache, index, value)

    render_text(_describe_formula(config))
    with st.grid(4, min_column_width=150):
        row_count_field = _ConfigField(
            "row_count", ContextMessage("count", "Rows"), 3, limits.MOCK_ROWS.value, is_integer=True
        )
        _render_config_field(cache, config, row_count_field)
        render_number_field(
            Message("Inputs"),
            "mock input_count",
            len(config.coefficients) - 1,
            lambda input_count: dispatch(set_input_count, cache, input_count),
            is_integer=True,
            min_value=1,
            max_value=limits.MOCK_INPUTS.value,
        )
        _render_config_field(cache, config, _NOISE_FIELD)
        _render_config_field(cache, config, _SEED_FIELD)
        for index, (name, value) in enumerate(config.true_coefficients.items()):
            label = Message("Coefficient of {name}", name=name) if index else Message("Intercept")
            render_number_field(label, f"mock coefficient {index}", value, partial(handle_coefficient, index))
    render_lazy_expander(
        Message("Add complications: correlation, scales, outliers, a curve, uneven noise"),
        "open faults",
        partial(_render_fault_fields, cache, config),
    )
    frame = results.dataset.table.frame
    render_download_button(
        Message("Download this data"), "download mock data", "mock.csv", lambda: serialize_csv(frame)
    )


def _render_fault_fields(cache: ResultCache, config: SyntheticDataConfig) -> None:
    with st.grid(5, min_column_width=150):
        for field in _FAULT_FIELDS:
            _render_config_field(cache, config, field)


def _render_config_field(cache: ResultCache, config: SyntheticDataConfig, field: _ConfigField) -> None:
    render_number_field(
        field.label,
        f"mock {field.name}",
        getattr(config, field.name),
        lambda value: dispatch(update_synthetic_data, cache, **{field.name: value}),
        is_integer=field.is_integer,
        min_value=field.min_value,
        max_value=field.max_value,
        help_text=field.help_text,
    )


def _describe_formula(config: SyntheticDataConfig) -> Text:
    terms = [
        f"{'−' if value < 0 else '+'} {format_number(abs(value), 6)}·{name}"
        for name, value in list(config.true_coefficients.items())[1:]
    ]
    if config.curve:
        terms.append(f"+ {format_number(config.curve)}·(x1 − 0.5)²")
    formula = f"y = {format_number(config.coefficients[0], 6)} {' '.join(terms)}"
    return Message("{formula} + noise", formula=formula) if config.noise else formula


def render_true_coefficients(results: SessionResults, config: SyntheticDataConfig) -> None:
    """Render the estimates of `results` beside the true coefficients of `config`."""
    model, level = results.model, results.experiment.level
    if model.spec.target != "y" or model.spec.is_target_transformed:
        render_text(
            Message(
                "The true coefficients are those of y itself. Make y the target, without a log, to compare "
                "with them."
            )
        )
        return
    render_table(
        build_true_coefficient_table(model, config, level), Message("True and estimated coefficients")
    )
    if not config.noise:
        render_caption(
            Message(
                "With no noise, every sample gives the same answer. Add some noise to see the estimates "
                "scatter."
            )
        )
    if not st.toggle(escape_markdown(Message("Repeat with many new samples")), key="simulate refits"):
        return
    refits = results.get_spec_result("refits", lambda: simulate_refits(config, results.spec, level), level)
    if len(refits):
        names = refits["term"].unique().tolist()
        name = render_view_select(Message("Coefficient"), "refit term", names, 1, format_term_name)
        term_refits = refits[refits["term"] == name]
        label = str(format_term_name(name))
        render_text(describe_coverage(term_refits, label, level))
        render_chart(build_refit_chart(term_refits, label, config.true_coefficients[name]))
