"""The migration of a fitted model."""

from linreg.storage.formats import format_1
from linreg.storage.formats.format_2.design import CentreSchema, StateSchema
from linreg.storage.formats.format_2.model import (
    ModelSchema,
    OutcomeSchema,
    TrainingSchema,
    UncertaintySchema,
)
from linreg.storage.formats.migrations.design import migrate_factor, migrate_spec, migrate_variable
from linreg.storage.formats.migrations.reading import migrate_column_formats


def migrate_model(model: format_1.ModelSchema) -> ModelSchema:
    """Convert the `model` of a model file or a project."""
    categories = {
        factor.column: factor
        for term in model.spec.terms
        for factor in term.factors
        if factor.use == "category"
    }
    return ModelSchema(
        spec=migrate_spec(model.spec),
        states=tuple(
            StateSchema(transform=migrate_factor(factor), values=model.levels.get(column, ()))
            for column, factor in categories.items()
        ),
        dates=model.dates,
        centres=tuple(
            CentreSchema(transform=migrate_variable(entry.column, entry.log), output=0, centre=entry.centre)
            for entry in model.centres
        ),
        left_out=model.left_out,
        kept=model.kept,
        estimates=model.estimates,
        redundant=model.redundant,
        training=_migrate_training(model.training, model.dates),
        outcome=_migrate_outcome(model.outcome),
        uncertainty=UncertaintySchema(error_method="hc3" if model.spec.robust else "classical"),
    )


def _migrate_training(training: format_1.TrainingSchema, date_columns: tuple[str, ...]) -> TrainingSchema:
    return TrainingSchema(
        name=training.name,
        rows_used=training.rows_used,
        rows_total=training.rows_total,
        gap_count=training.gap_count,
        gap_rows=training.gap_rows,
        total_weight=training.total_weight,
        log_weights=training.log_weights,
        ranges=training.ranges,
        working_means=training.working_means,
        sds=training.sds,
        target_mean=training.target_mean,
        target_sd=training.target_sd,
        formats=migrate_column_formats(training.formats, date_columns),
        cautions=training.cautions,
    )


def _migrate_outcome(outcome: format_1.OutcomeSchema) -> OutcomeSchema:
    return OutcomeSchema(
        solver=outcome.solver,
        status=outcome.status,
        iterations=outcome.iterations,
        residual_squares=outcome.residual_squares,
        explained_squares=outcome.explained_squares,
        exact_fit=outcome.exact_fit,
        rmse=outcome.rmse,
        smear=outcome.smear,
        smear_variance=outcome.smear_variance,
        strength=outcome.strength,
    )
