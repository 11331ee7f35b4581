"""The migration of a model's specification."""

from linreg.storage.formats import format_1
from linreg.storage.formats.format_2.design import CallSchema, SpecSchema, TransformSchema


def migrate_spec(spec: format_1.SpecSchema) -> SpecSchema:
    """Convert `spec`. Its explicit `robust` keeps the standard errors and ranges that it was saved with."""
    return SpecSchema(
        target=migrate_variable(spec.target, spec.log_target),
        terms=tuple(map(_migrate_term, spec.terms)),
        intercept=spec.intercept,
        weights=spec.weights,
        without_rows=spec.without_rows,
        robust=spec.robust,
        penalty=spec.penalty,
        strength=spec.strength,
    )


def _migrate_term(term: format_1.TermSchema) -> tuple[TransformSchema, ...]:
    factors = tuple(map(migrate_factor, term.factors))
    if term.degree > 1:
        return (CallSchema(function="poly", arguments=(factors[0], term.degree)),)
    return factors


def migrate_factor(factor: format_1.FactorSchema) -> TransformSchema:
    """Convert `factor` to a column name or a call."""
    if factor.use == "category":
        return CallSchema(function="category", arguments=(factor.column, factor.baseline))
    return migrate_variable(factor.column, factor.use == "log")


def migrate_variable(column: str, is_log: bool) -> TransformSchema:
    """Return `column`, or the call of `log` on it if `is_log`."""
    return CallSchema(function="log", arguments=(column,)) if is_log else column
