"""The mapping of a fitted model."""

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.table_names import restore_table_name
from linreg.model.model import Model
from linreg.model.parameters import Estimates, FitOutcome, RedundantColumn, TrainingSummary
from linreg.storage.formats.format_2.model import (
    EstimatesSchema,
    ModelSchema,
    OutcomeSchema,
    RedundancySchema,
    TrainingSchema,
    compute_checksum,
)
from linreg.storage.mappings.design import deserialize_design, serialize_design
from linreg.storage.mappings.read_options import deserialize_column_format, serialize_column_format
from linreg.storage.mappings.text import deserialize_text, serialize_text
from linreg.storage.mappings.uncertainty import deserialize_uncertainty, serialize_uncertainty
from linreg.storage.model_validation import validate_model_numerics, validate_model_schema


def serialize_model(model: Model) -> ModelSchema:
    """Convert a model to the current format.

    Args:
        model: A fitted model.

    Returns:
        The schema object, with its checksum.

    Raises:
        ValidationError: If `model` has a value that the format cannot hold.
    """
    design_schema = serialize_design(model.encoder)
    schema = ModelSchema(
        **dict(design_schema),
        kept=tuple(model.kept_indices.tolist()),
        estimates=_serialize_estimates(model.estimates),
        redundant=tuple(_serialize_redundancy(redundancy) for redundancy in model.redundant_columns),
        training=_serialize_training(model.training),
        outcome=_serialize_outcome(model.outcome),
        uncertainty=serialize_uncertainty(model.uncertainty),
    )
    return schema.model_copy(update={"checksum": compute_checksum(schema)})


def deserialize_model(schema: ModelSchema) -> Model:
    """Build a model from the current format.

    Args:
        schema: The saved model.

    Returns:
        A model that can predict.

    Raises:
        LinregError: If the model exceeds a limit.
        ValueError: If the fields are inconsistent.
        ArithmeticError: If evaluating the model overflows or is undefined.
    """
    encoder = deserialize_design(schema)
    validate_model_schema(schema, encoder)
    model = Model(
        encoder=encoder,
        kept_indices=np.array(schema.kept),
        estimates=_deserialize_estimates(schema.estimates),
        redundant_columns=tuple(_deserialize_redundancy(redundancy) for redundancy in schema.redundant),
        training=_deserialize_training(schema.training),
        outcome=_deserialize_outcome(schema.outcome),
        uncertainty=deserialize_uncertainty(schema.uncertainty, schema.training),
    )
    validate_model_numerics(model)
    return model


def _serialize_vector(vector: FloatArray) -> tuple[float, ...]:
    return tuple(vector.tolist())


def _serialize_matrix(matrix: FloatArray) -> tuple[tuple[float, ...], ...]:
    return tuple(_serialize_vector(row) for row in matrix)


def _serialize_estimates(estimates: Estimates) -> EstimatesSchema:
    return EstimatesSchema(
        original=_serialize_vector(estimates.original),
        working=_serialize_vector(estimates.working),
        original_whitener=_serialize_matrix(estimates.original_whitener),
        whitener=_serialize_matrix(estimates.whitener),
        robust_root=None if estimates.robust_root is None else _serialize_matrix(estimates.robust_root),
    )


def _deserialize_estimates(schema: EstimatesSchema) -> Estimates:
    return Estimates(
        original=np.array(schema.original),
        working=np.array(schema.working),
        original_whitener=np.array(schema.original_whitener),
        whitener=np.array(schema.whitener),
        robust_root=None if schema.robust_root is None else np.array(schema.robust_root),
    )


def _serialize_redundancy(redundancy: RedundantColumn) -> RedundancySchema:
    return RedundancySchema(
        name=redundancy.name,
        depends_on=redundancy.depends_on,
        relation=_serialize_vector(redundancy.relation),
    )


def _deserialize_redundancy(schema: RedundancySchema) -> RedundantColumn:
    return RedundantColumn(name=schema.name, depends_on=schema.depends_on, relation=np.array(schema.relation))


def _serialize_training(training: TrainingSummary) -> TrainingSchema:
    return TrainingSchema(
        name=training.name.encode(errors="replace").decode(),  # a file name may contain surrogate escapes
        rows_used=training.rows_used,
        rows_total=training.rows_total,
        gap_count=training.missing_row_count,
        gap_rows=training.missing_row_numbers,
        total_weight=training.total_weight,
        log_weights=training.log_weight_sum,
        ranges=dict(training.ranges),
        working_means=_serialize_vector(training.working_means),
        sds=_serialize_vector(training.standard_deviations),
        target_mean=training.target_mean,
        target_sd=training.target_sd,
        formats={name: serialize_column_format(entry) for name, entry in training.formats.items()},
        cautions=tuple(map(serialize_text, training.cautions)),
    )


def _deserialize_training(schema: TrainingSchema) -> TrainingSummary:
    return TrainingSummary(
        name=restore_table_name(schema.name),
        rows_used=schema.rows_used,
        rows_total=schema.rows_total,
        missing_row_count=schema.gap_count,
        missing_row_numbers=schema.gap_rows,
        total_weight=schema.total_weight,
        log_weight_sum=schema.log_weights,
        ranges=schema.ranges,
        working_means=np.array(schema.working_means),
        standard_deviations=np.array(schema.sds),
        target_mean=schema.target_mean,
        target_sd=schema.target_sd,
        formats={name: deserialize_column_format(entry) for name, entry in schema.formats.items()},
        cautions=tuple(map(deserialize_text, schema.cautions)),
    )


def _serialize_outcome(outcome: FitOutcome) -> OutcomeSchema:
    return OutcomeSchema(
        solver=outcome.solver,
        status=outcome.status,
        iterations=outcome.iterations,
        residual_squares=outcome.residual_sum_of_squares,
        explained_squares=outcome.explained_sum_of_squares,
        exact_fit=outcome.is_exact_fit,
        rmse=outcome.rmse,
        smear=outcome.smearing_factor,
        smear_variance=outcome.smearing_variance,
        strength=outcome.strength,
    )


def _deserialize_outcome(schema: OutcomeSchema) -> FitOutcome:
    return FitOutcome(
        solver=schema.solver,
        status=schema.status,
        iterations=schema.iterations,
        residual_sum_of_squares=schema.residual_squares,
        explained_sum_of_squares=schema.explained_squares,
        is_exact_fit=schema.exact_fit,
        rmse=schema.rmse,
        smearing_factor=schema.smear,
        smearing_variance=schema.smear_variance,
        strength=schema.strength,
    )
