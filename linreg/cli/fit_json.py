"""The output of `linreg fit --json`. Scripts depend on its keys, so none is derived from a field's name."""

from typing import Any

import pandas as pd

from linreg.evaluation.assessment import Assessment
from linreg.evaluation.cross_validation import CrossValidation
from linreg.evaluation.diagnostics.finding import Finding
from linreg.evaluation.importance.ranking import InputRanking
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.model.model import Model
from linreg.presentation.text.effects import describe_effects
from linreg.presentation.text.equation import format_equation
from linreg.presentation.text.methods import describe_standard_errors
from linreg.presentation.text.model import build_fit_notes, describe_spec, describe_verdict


def serialize_fit(
    model: Model,
    table: Table | Scan,
    assessment: Assessment | None,
    ranking: InputRanking | None,
    predictions: pd.DataFrame,
    level: float,
) -> dict[str, Any]:
    """Return the value to pass to `serialize_json`, which renders the messages in it.

    Args:
        model: The fitted model.
        table: The table that it was fitted on.
        assessment: The verdict and the findings, or None if the checks were skipped.
        ranking: The importance of the inputs, or None if the checks were skipped.
        predictions: The predictions for rows whose target is blank, indexed by row number.
        level: The confidence level of every range.
    """
    outcome = model.outcome
    return {
        "target": model.spec.target,
        "inputs": model.inputs,
        "description": describe_spec(model.spec),
        "receipt": table.receipt,
        "notes": [*model.notes, *build_fit_notes(model)],
        "solver": outcome.solver,
        "status": outcome.status,
        "iterations": outcome.iterations,
        "strength": outcome.strength,
        "level": level,
        "equation": format_equation(model),
        "coefficients": _serialize_coefficients(model, level),
        "metrics": _serialize_metrics(model),
        "sentences": describe_effects(model, level),
        "verdict": assessment and describe_verdict(assessment),
        "cross_validation": assessment and _serialize_cross_validation(assessment.score),
        "findings": assessment and [_serialize_finding(finding) for finding in assessment.findings],
        "predictions": _serialize_predictions(predictions),
        "uncertainty": _serialize_uncertainty(model),
        "missing": model.spec.missing,
        "importance": ranking
        and [{"inputs": group.inputs, "importance": group.importance} for group in ranking.groups],
    }


def _serialize_coefficients(model: Model, level: float) -> dict[str, Any]:
    return {
        str(term): {
            "estimate": row["estimate"],
            "std_error": row["std_error"],
            "t": row["t"],
            "p": row["p"],
            "low": row["low"],
            "high": row["high"],
        }
        for term, row in model.coefficients(level).to_dict("index").items()
    }


def _serialize_uncertainty(model: Model) -> dict[str, Any]:
    uncertainty = model.uncertainty
    return {
        "dependence": uncertainty.dependence.kind,
        "dependence_column": uncertainty.dependence.column,
        "error_method": uncertainty.error_method if model.has_inference else "none",
        "error_description": describe_standard_errors(model),
        "range_method": "textbook" if uncertainty.held_out_variance is None else "held_out",
        "coverage": uncertainty.coverage,
        "coverage_rows": uncertainty.coverage_row_count,
    }


def _serialize_metrics(model: Model) -> dict[str, Any]:
    metrics = model.metrics()
    return {
        "rows_used": metrics.rows_used,
        "rows_total": metrics.rows_total,
        "r_squared": metrics.r_squared,
        "adj_r_squared": metrics.adj_r_squared,
        "r_squared_kind": metrics.r_squared_kind,
        "residual_sd": metrics.residual_sd,
        "rmse": metrics.rmse,
        "mae": metrics.mae,
        "cost": metrics.cost,
        "f": metrics.f,
        "f_p": metrics.f_p,
        "aic": metrics.aic,
        "bic": metrics.bic,
        "df_model": metrics.df_model,
        "df_residual": metrics.df_residual,
        "exact_fit": metrics.exact_fit,
    }


def _serialize_cross_validation(score: CrossValidation | None) -> dict[str, Any] | None:
    if score is None:
        return None
    return {
        "rmse": score.rmse,
        "baseline_rmse": score.baseline_rmse,
        "rows": score.row_count,
        "folds": score.fold_count,
        "unscored": score.unscored_row_count,
        "on_kept_rows": _serialize_cross_validation(score.on_kept_rows),
        "scheme": score.scheme,
    }


def _serialize_finding(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "columns": finding.columns,
        "rows": finding.rows,
        "title": finding.title,
        "message": finding.message,
        "handled": finding.is_handled,
        "fixes": [fix.label for fix in finding.fixes],
    }


def _serialize_predictions(predictions: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {
            "row": row_number,
            "prediction": row["prediction"],
            "low": row["low"],
            "high": row["high"],
            "note": row["note"],
        }
        for row_number, row in zip(predictions.index, predictions.to_dict("records"), strict=True)
    ]
