"""Tables of a model's coefficients, tests and metrics."""

import math

import pandas as pd

from linreg.core.formatting import (
    format_list,
    format_number,
    format_percent,
    format_rounded,
    format_term_name,
)
from linreg.core.messages import ContextMessage, Message
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.evaluation.importance.ranking import InputRanking
from linreg.model.model import Model
from linreg.model.parameters import Metrics
from linreg.presentation.tables.cells import TableColumn, format_numbers, render_columns, render_rows

_MIN_DISPLAYED_P_VALUE = 1e-4


def _format_p_value(p_value: float) -> str:
    return f"< {_MIN_DISPLAYED_P_VALUE}" if p_value < _MIN_DISPLAYED_P_VALUE else format_number(p_value, 2)


def build_coefficient_table(model: Model, level: float = 0.95) -> pd.DataFrame:
    """Return a row for each coefficient of `model`, with its interval at `level` if it has one."""
    coefficients, percentage = model.coefficients(level), format_percent(level)
    columns: list[TableColumn] = [
        (Message("Term"), map(format_term_name, coefficients.index)),
        (Message("Estimate"), format_numbers(coefficients["estimate"], 7)),
    ]
    if model.has_inference and not model.outcome.is_exact_fit:
        columns += [
            (Message("Std. error"), format_numbers(coefficients["std_error"])),
            ("t", format_numbers(coefficients["t"], 3)),
            ("p", map(_format_p_value, coefficients["p"])),
            (Message("{level} low", level=percentage), format_numbers(coefficients["low"])),
            (Message("{level} high", level=percentage), format_numbers(coefficients["high"])),
        ]
    standardised = model.standardised().reindex(coefficients.index)
    columns += [
        (Message("Standardised"), format_numbers(standardised["standardised"], 3)),
        (Message("VIF"), format_numbers(standardised["vif"], 3)),
    ]
    return render_columns(columns)


def build_term_table(model: Model) -> pd.DataFrame:
    """Return the F test of each term of `model`. The table is empty if the model has no tests."""
    rows = [
        (term, f"{column_count:.0f}", format_number(f_statistic), _format_p_value(p_value))
        for term, column_count, f_statistic, p_value in model.term_tests().dropna().itertuples()
    ]
    return render_rows([Message("Term"), ContextMessage("count", "Columns"), "F", "p"], rows)


def build_importance_table(ranking: InputRanking) -> pd.DataFrame:
    """Return a row for each input of `ranking`, or for each group of inputs that overlap."""
    rows = [
        (format_list(group.inputs, len(group.inputs)), format_rounded(group.importance))
        for group in ranking.groups
    ]
    return render_rows([Message("Input"), Message("Added error without it")], rows)


def build_metric_table(model: Model, metrics: Metrics) -> pd.DataFrame:
    """Return a row for each of the `metrics` of `model` that is neither None nor NaN."""
    spec = model.spec
    r_squared_label, adjusted_label = (
        (Message("R²"), Message("Adjusted R²"))
        if spec.intercept
        else (Message("R² (uncentred)"), Message("Adjusted R² (uncentred)"))
    )
    entries = [
        (
            _add_target_scale(r_squared_label, spec),
            metrics.r_squared,
            Message("The share of the variation that the model accounts for"),
        ),
        (
            _add_target_scale(adjusted_label, spec),
            metrics.adj_r_squared,
            Message("R², corrected for the number of inputs"),
        ),
        (
            _add_target_scale(Message("Residual SD"), spec),
            metrics.residual_sd,
            Message("The estimated standard deviation of the errors"),
        ),
        (Message("RMSE"), metrics.rmse, Message("The root mean squared error on the training rows")),
        (Message("MAE"), metrics.mae, Message("The mean absolute error on the training rows")),
        (
            _add_target_scale(Message("Cost J"), spec),
            metrics.cost,
            Message("Half the mean squared error, which descent minimises"),
        ),
        (Message("F"), metrics.f, _describe_f_test(metrics)),
        (
            Message("AIC"),
            metrics.aic,
            Message("Lower is better, among models of the same target on the same rows"),
        ),
        (Message("BIC"), metrics.bic, Message("Like AIC, with a larger penalty for each input")),
    ]
    rows = [
        (label, format_number(value, 6), explanation)
        for label, value, explanation in entries
        if value is not None and not math.isnan(value)
    ]
    return render_rows([Message("Measure"), Message("Value"), Message("Meaning")], rows)


def _add_target_scale(label: Message, spec: ModelSpec) -> Message:
    if not spec.is_target_transformed:
        return label
    return Message("{metric} ({function} scale)", metric=label, function=spec.target_transform.function_name)


def _describe_f_test(metrics: Metrics) -> Message:
    p_value = _format_p_value(metrics.f_p)
    return Message(
        "All inputs together, on {df_model} and {df_residual:,} degrees of freedom: {test_result}",
        df_model=metrics.df_model,
        df_residual=metrics.df_residual,
        test_result=f"p {p_value}" if metrics.f_p < _MIN_DISPLAYED_P_VALUE else f"p = {p_value}",
    )


def build_true_coefficient_table(model: Model, config: SyntheticDataConfig, level: float) -> pd.DataFrame:
    """Compare the estimates of `model`, and their intervals at `level`, with the true values in `config`."""
    rows = [
        (
            format_term_name(name),
            format_number(config.true_coefficients.get(name), 6),
            format_number(estimate, 6),
            Message("{low} to {high}", low=format_number(low), high=format_number(high)),
        )
        for name, estimate, low, high in model.coefficients(level)[["estimate", "low", "high"]].itertuples()
    ]
    range_heading = Message("{level} interval", level=format_percent(level))
    return render_rows([Message("Term"), Message("True"), Message("Estimated"), range_heading], rows)
