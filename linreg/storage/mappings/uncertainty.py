"""The mapping of the methods behind a model's standard errors and ranges."""

from linreg.model.uncertainty.summary import Dependence, Uncertainty
from linreg.model.variance import HeldOutVariance
from linreg.storage.formats.format_2.model import (
    DependenceSchema,
    TrainingSchema,
    UncertaintySchema,
    VarianceSchema,
)


def serialize_uncertainty(uncertainty: Uncertainty) -> UncertaintySchema:
    """Convert `uncertainty` to the current format."""
    dependence, variance = uncertainty.dependence, uncertainty.held_out_variance
    return UncertaintySchema(
        dependence=DependenceSchema(
            kind=dependence.kind,
            column=dependence.column,
            detected=dependence.is_detected,
            correlation=dependence.correlation,
            group_count=dependence.group_count,
            cluster_column=dependence.cluster_column,
        ),
        error_method=uncertainty.error_method,
        degrees_of_freedom=uncertainty.degrees_of_freedom,
        variance=None if variance is None else _serialize_variance(variance),
        uneven_spread=uncertainty.has_uneven_spread,
        non_normal=uncertainty.has_non_normal_shape,
        coverage=uncertainty.coverage,
        coverage_rows=uncertainty.coverage_row_count,
    )


def deserialize_uncertainty(schema: UncertaintySchema, training: TrainingSchema) -> Uncertainty:
    """Build the methods from `schema`. `training` supplies the mean weight."""
    dependence, variance = schema.dependence, schema.variance
    return Uncertainty(
        dependence=Dependence(
            kind=dependence.kind,
            column=dependence.column,
            is_detected=dependence.detected,
            correlation=dependence.correlation,
            group_count=dependence.group_count,
            cluster_column=dependence.cluster_column,
        ),
        error_method=schema.error_method,
        degrees_of_freedom=schema.degrees_of_freedom,
        held_out_variance=None if variance is None else _deserialize_variance(variance, training),
        has_uneven_spread=schema.uneven_spread,
        has_non_normal_shape=schema.non_normal,
        coverage=schema.coverage,
        coverage_row_count=schema.coverage_rows,
    )


def _serialize_variance(variance: HeldOutVariance) -> VarianceSchema:
    return VarianceSchema(
        knots=variance.knots,
        log_scales=variance.log_scales,
        quantiles=variance.quantiles,
        fit_scale=variance.fit_scale,
    )


def _deserialize_variance(schema: VarianceSchema, training: TrainingSchema) -> HeldOutVariance:
    return HeldOutVariance(
        knots=schema.knots,
        log_scales=schema.log_scales,
        quantiles=schema.quantiles,
        fit_scale=schema.fit_scale,
        default_weight=training.total_weight / training.rows_used,
    )
