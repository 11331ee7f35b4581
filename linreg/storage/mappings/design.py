"""The mapping of `ModelSpec`, its transforms, and `Encoder`."""

from functools import reduce
from typing import Literal, cast

from linreg.core import limits
from linreg.core.messages import Message
from linreg.design.encoder import Encoder
from linreg.design.filters import LevelFilter, RangeFilter, RowFilter
from linreg.design.spec import ModelSpec, SearchOptimism
from linreg.design.terms import Term, interact
from linreg.design.transforms.base import Basis, ScalarTransform, Transform, Variable
from linreg.design.transforms.category import Category
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.missing import Fill
from linreg.design.transforms.registry import TRANSFORMS
from linreg.storage.errors import InconsistentModelError
from linreg.storage.formats.format_2.design import (
    CallSchema,
    CentreSchema,
    DerivedRangeSchema,
    DesignSchema,
    FillSchema,
    LevelFilterSchema,
    RangeFilterSchema,
    SpecSchema,
    StateSchema,
    TransformSchema,
)


def serialize_spec(spec: ModelSpec) -> SpecSchema:
    """Convert `spec` to the current format. Raise ValidationError for a value that it cannot hold."""
    return SpecSchema(
        target=_serialize_transform(spec.target_transform),
        terms=tuple(tuple(map(_serialize_transform, term.transforms)) for term in spec.terms),
        intercept=spec.intercept,
        weights=spec.weights,
        weight_exponent=spec.weight_exponent,
        filters=tuple(map(_serialize_filter, spec.filters)),
        without_rows=spec.without_rows,
        missing=cast(Literal["drop", "indicator"], spec.missing),
        robust=spec.robust,
        time=spec.time,
        groups=spec.groups,
        penalty=cast(Literal["ridge", "lasso", "adaptive"] | None, spec.penalty),  # the schema validates it
        strength=spec.strength,
        optimism=spec.optimism and (spec.optimism.error_ratio, spec.optimism.range_ratio),
    )


def deserialize_spec(schema: SpecSchema) -> ModelSpec:
    """Build an unresolved spec from `schema`. Raise an error if it is invalid."""
    limits.MODEL_COLUMNS.enforce(len(schema.terms))
    target_transform = _deserialize_transform(schema.target)
    if not isinstance(target_transform, ScalarTransform):
        raise InconsistentModelError(Message("its target is not a number"))
    return ModelSpec(
        target_transform=target_transform,
        terms=tuple(map(_deserialize_term, schema.terms)),
        intercept=schema.intercept,
        weights=schema.weights,
        weight_exponent=schema.weight_exponent,
        filters=tuple(map(_deserialize_filter, schema.filters)),
        without_rows=schema.without_rows,
        missing=schema.missing,
        robust=schema.robust,
        time=schema.time,
        groups=schema.groups,
        penalty=schema.penalty,
        strength=schema.strength,
        optimism=schema.optimism and SearchOptimism(*schema.optimism),
    )


def serialize_design(encoder: Encoder) -> DesignSchema:
    """Convert `encoder` to the current format. Raise ValidationError for a value that it cannot hold."""
    return DesignSchema(
        spec=serialize_spec(encoder.spec),
        states=tuple(
            StateSchema(transform=_serialize_transform(transform), values=state)
            for transform, state in encoder.states.items()
            if state
        ),
        dates=tuple(sorted(encoder.date_columns)),
        centres=tuple(
            CentreSchema(transform=_serialize_transform(transform), output=output_index, centre=centre)
            for (transform, output_index), centre in encoder.centres.items()
        ),
        left_out=tuple(sorted(encoder.excluded_indices)),
        fills=tuple(
            FillSchema(
                variable=variable if isinstance(variable, str) else _serialize_transform(variable),
                value=fill.value,
                missing_count=fill.missing_count,
            )
            for variable, fill in encoder.fills.items()
        ),
        filtered_counts=encoder.filtered_counts,
        derived_ranges=tuple(
            DerivedRangeSchema(variable=_serialize_transform(variable), minimum=minimum, maximum=maximum)
            for variable, (minimum, maximum) in encoder.derived_ranges.items()
        ),
    )


def deserialize_design(schema: DesignSchema) -> Encoder:
    """Build an encoder from `schema`. `validate_model_schema` checks its consistency."""
    spec = deserialize_spec(schema.spec)
    states = {_deserialize_transform(entry.transform): entry.values for entry in schema.states}
    encoder = Encoder(
        spec=spec,
        states=dict.fromkeys(spec.transforms, ()) | states,
        date_columns=frozenset(schema.dates),
        centres={
            Basis(_deserialize_transform(entry.transform), entry.output): entry.centre
            for entry in schema.centres
        },
        excluded_indices=frozenset(schema.left_out),
        fills={
            _deserialize_variable(entry.variable): Fill(entry.value, entry.missing_count)
            for entry in schema.fills
        },
        filtered_counts=schema.filtered_counts,
        derived_ranges={
            _deserialize_transform(entry.variable): (entry.minimum, entry.maximum)
            for entry in schema.derived_ranges
        },
    )
    _validate_learned_values(encoder)
    return encoder


def _validate_learned_values(encoder: Encoder) -> None:
    spec = encoder.spec
    if not all(transform.is_valid_state(state) for transform, state in encoder.states.items()):
        raise InconsistentModelError(Message("a term is invalid"))
    if set(encoder.fills) != set(spec.filled_variables) or not all(
        value in encoder.states[variable] if isinstance(variable, Category) else isinstance(value, float)
        for variable, (value, _) in encoder.fills.items()
    ):
        raise InconsistentModelError(Message("the fill values do not match"))
    if len(encoder.filtered_counts) != len(spec.filters):
        raise InconsistentModelError(Message("the filters do not match"))
    if set(encoder.derived_ranges) != set(spec.derived_variables) or any(
        minimum > maximum for minimum, maximum in encoder.derived_ranges.values()
    ):
        raise InconsistentModelError(Message("the ranges do not match"))


def _serialize_filter(row_filter: RowFilter) -> LevelFilterSchema | RangeFilterSchema:
    if isinstance(row_filter, LevelFilter):
        return LevelFilterSchema(column=row_filter.column, levels=row_filter.levels)
    return RangeFilterSchema(column=row_filter.column, low=row_filter.low, high=row_filter.high)


def _deserialize_filter(schema: LevelFilterSchema | RangeFilterSchema) -> RowFilter:
    if isinstance(schema, LevelFilterSchema):
        return LevelFilter(schema.column, schema.levels)
    return RangeFilter(schema.column, schema.low, schema.high)


def _deserialize_variable(schema: TransformSchema) -> Variable:
    return schema if isinstance(schema, str) else _deserialize_transform(schema)


def _serialize_transform(transform: Transform) -> TransformSchema:
    if isinstance(transform, Identity):
        return transform.column
    arguments = tuple(
        _serialize_transform(argument) if isinstance(argument, Transform) else argument
        for argument in transform.arguments
    )
    return CallSchema(function=transform.function_name, arguments=arguments)


def _deserialize_transform(schema: TransformSchema) -> Transform:
    """Call the transform's public function, which validates the arguments."""
    if isinstance(schema, str):
        return Identity(schema)
    arguments = [
        Term((_deserialize_transform(argument),)) if isinstance(argument, CallSchema) else argument
        for argument in schema.arguments
    ]
    try:
        return TRANSFORMS[schema.function](*arguments).transforms[0]
    except KeyError, TypeError:
        raise InconsistentModelError(Message("a term is invalid")) from None


def _deserialize_term(schema: tuple[TransformSchema, ...]) -> Term:
    factors = [Term((_deserialize_transform(transform),)) for transform in schema]
    return reduce(interact, factors)
