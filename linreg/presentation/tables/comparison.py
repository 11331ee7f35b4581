"""Models side by side, as a paper prints them: the coefficients, and the analysis of variance."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from linreg.core.formatting import MISSING_VALUE_TEXT, format_term_name
from linreg.core.messages import Message, Text
from linreg.evaluation.comparison.models import ComparedModel, ModelComparison
from linreg.evaluation.comparison.nesting import BlockTest
from linreg.model.model import Model
from linreg.presentation.tables.document import (
    Cell,
    DocumentTable,
    NumberCell,
    Row,
    count_decimals,
    create_number_cell,
)
from linreg.presentation.text.comparison_notes import (
    build_anova_notes,
    build_comparison_notes,
    describe_compared_models,
)
from linreg.presentation.text.pins import get_model_label

_STAR_THRESHOLDS = (0.05, 0.01, 0.001)
_DECIMALS = 3
_ERROR_METHOD_LABELS = frozendict(
    classical=Message("Classical"),
    hc3=Message("Robust (HC3)"),
    cluster_jackknife=Message("Cluster jackknife"),
    block_jackknife=Message("Block jackknife"),
    differences=Message("First differences"),
    none=Message("Not reported"),
)


def build_model_tables(
    comparison: ModelComparison, stars: bool = False, standardised: bool = False
) -> list[DocumentTable]:
    """Return the table of `build_regression_table` with these arguments, and then any ANOVA table."""
    anova_table = build_anova_table(comparison)
    return [build_regression_table(comparison, stars, standardised), *([anova_table] if anova_table else [])]


def build_regression_table(comparison: ModelComparison, stars: bool, standardised: bool) -> DocumentTable:
    """Return a column for each model. Its two row groups are the coefficients and the measures of fit.

    Args:
        comparison: The models.
        stars: Whether to mark the coefficients that have small p values.
        standardised: Whether to add each coefficient in standard deviations.
    """
    targets = {entry.model.spec.target_label for entry in comparison}
    title = Message("Linear regression")
    if len(targets) == 1:
        title = Message("Linear regression of {target}", target=targets.pop())
    return DocumentTable(
        title,
        [Message("Term"), *map(get_model_label, range(len(comparison)))],
        [list(_iterate_coefficient_rows(comparison, stars, standardised)), _build_fit_rows(comparison)],
        [*describe_compared_models(comparison), *build_comparison_notes(comparison, stars, standardised)],
    )


def build_anova_table(comparison: ModelComparison) -> DocumentTable | None:
    """Return the sums of squares of each least-squares fit in `comparison`, or None if there is none."""
    row_groups = [
        _build_anova_rows(index, entry)
        for index, entry in enumerate(comparison)
        if not entry.model.spec.penalty and entry.model.status != "unfinished"
    ]
    headings: list[Text] = [
        Message("Source"),
        Message("Sum of squares"),
        Message("df"),
        Message("Mean square"),
    ]
    notes = build_anova_notes(comparison)
    title = Message("Analysis of variance")
    return DocumentTable(title, [*headings, "F", "p"], row_groups, notes) if row_groups else None


def _iterate_coefficient_rows(comparison: ModelComparison, stars: bool, standardised: bool) -> Iterator[Row]:
    models = [entry.model for entry in comparison]
    frames = [_build_coefficient_frame(model) for model in models]
    intercepts = [column.name for model in models for column in model.columns if column.is_intercept]
    names = list(dict.fromkeys([*intercepts, *(name for frame in frames for name in frame.index)]))
    # For each name: the estimates, standard errors, p values and standardised values, each by model.
    values = np.array([frame.reindex(names).to_numpy() for frame in frames]).transpose(1, 2, 0)
    for name, (estimates, errors, p_values, standardised_values) in zip(names, values, strict=True):
        decimals = _count_coefficient_decimals(estimates.tolist(), errors.tolist())
        estimate_cells = [
            _create_optional_cell(estimate, decimals, stars=_format_stars(p_value) if stars else "")
            for estimate, p_value in zip(estimates, p_values, strict=True)
        ]
        yield [format_term_name(name), *estimate_cells]
        if np.isfinite(errors).any():
            yield ["", *(_create_optional_cell(error, decimals, "()") for error in errors)]
        if standardised and np.isfinite(standardised_values).any():
            yield ["", *(_create_optional_cell(value, _DECIMALS, "[]") for value in standardised_values)]


def _build_coefficient_frame(model: Model) -> pd.DataFrame:
    frame = model.coefficients()[["estimate", "std_error", "p"]]
    return frame.assign(
        std_error=frame["std_error"].where(frame["std_error"] > 0),
        standardised=model.standardised()["standardised"],
    )


def _count_coefficient_decimals(estimates: Sequence[float], errors: Sequence[float]) -> int:
    """Three decimals, or fewer for large values, or as many as a small estimate or its error needs."""
    magnitude = max(abs(value) for value in [*estimates, *errors] if not math.isnan(value))
    return max(
        min(count_decimals(magnitude, 5), _DECIMALS),
        count_decimals(magnitude, 3),
        *(count_decimals(error, 2) for error in errors),
    )


def _create_optional_cell(value: float, decimals: int, brackets: str = "", stars: str = "") -> Cell:
    return "" if math.isnan(value) else create_number_cell(value, decimals, brackets, stars)


def _format_stars(p_value: float) -> str:
    return "*" * sum(bool(p_value < threshold) for threshold in _STAR_THRESHOLDS)


def _create_p_cell(p_value: float) -> Cell:
    return MISSING_VALUE_TEXT if math.isnan(p_value) else NumberCell(p_value, _DECIMALS, is_p_value=True)


def _create_amount_cell(value: float) -> Cell:
    return create_number_cell(value, max(min(count_decimals(value, 6), _DECIMALS), count_decimals(value, 3)))


def _build_fit_rows(comparison: ModelComparison) -> list[Row]:
    def build_row(label: Text, create_cell: Callable[[ComparedModel], Cell]) -> Row:
        return [label, *map(create_cell, comparison)]

    def build_test_row(label: Text, create_cell: Callable[[BlockTest], Cell]) -> Row:
        return build_row(label, lambda entry: create_cell(entry.block_test) if entry.block_test else "")

    has_several_targets = len({entry.model.spec.target_label for entry in comparison}) > 1
    rows = [
        build_row(
            Message("Target"), lambda entry: entry.model.spec.target_label if has_several_targets else ""
        ),
        build_row("N", lambda entry: NumberCell(entry.metrics.rows_used, 0)),
        build_row("R²", lambda entry: create_number_cell(entry.metrics.r_squared, _DECIMALS)),
        build_row(
            Message("Adjusted R²"), lambda entry: create_number_cell(entry.metrics.adj_r_squared, _DECIMALS)
        ),
        build_row(Message("RMSE (training rows)"), lambda entry: _create_amount_cell(entry.metrics.rmse)),
        build_row("ΔR²", lambda entry: _create_optional_cell(entry.r_squared_change, _DECIMALS)),
        build_test_row(Message("F of the change"), lambda test: _create_amount_cell(test.f)),
        build_test_row(Message("df of the change"), lambda test: NumberCell(test.column_count, 0)),
        build_test_row(Message("p of the change"), lambda test: _create_p_cell(test.p)),
        build_row(
            Message("Residual df"),
            lambda entry: "" if entry.model.spec.penalty else NumberCell(entry.metrics.df_residual, 0),
        ),
        build_row(Message("Standard errors"), lambda entry: _ERROR_METHOD_LABELS[entry.error_method]),
    ]
    return [row for row in rows if any(row[1:])]


def _build_anova_rows(index: int, entry: ComparedModel) -> list[Row]:
    def build_row(
        label: Text, sum_of_squares: float, df: int, test: tuple[float, float] | None = None
    ) -> Row:
        test_cells = [_create_amount_cell(test[0]), _create_p_cell(test[1])] if test else ["", ""]
        mean_square = _create_amount_cell(sum_of_squares / df) if df else ""
        return [label, _create_amount_cell(sum_of_squares), NumberCell(df, 0), mean_square, *test_cells]

    outcome, metrics = entry.model.outcome, entry.metrics
    explained, residual = outcome.explained_sum_of_squares, outcome.residual_sum_of_squares
    regression_label = Message("{model}: regression", model=get_model_label(index))
    total_df = NumberCell(metrics.df_model + metrics.df_residual, 0)
    rows = [
        build_row(regression_label, explained, metrics.df_model, (metrics.f, metrics.f_p)),
        build_row(Message("Residual"), residual, metrics.df_residual),
        [Message("Total"), _create_amount_cell(explained + residual), total_df, "", "", ""],
    ]
    if test := entry.block_test:
        label = Message("Change from {model}", model=get_model_label(index - 1))
        rows.append(build_row(label, test.sum_of_squares, test.column_count, (test.f, test.p)))
    return rows
