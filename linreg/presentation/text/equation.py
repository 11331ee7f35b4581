"""The model's equation as text, with enough precision that evaluating it reproduces the predictions."""

import itertools
import math

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_list, format_number
from linreg.core.messages import Message
from linreg.design.encoder import WorkingFactor
from linreg.design.input_values import InputValues
from linreg.design.transforms.missing import get_variable_label
from linreg.design.transforms.spline import Spline
from linreg.model.model import Model

_MIN_DIGITS, _MAX_DIGITS = 6, 17
# Above this, cancellation between terms exceeds the precision of a calculator or a spreadsheet.
_MAX_UNCENTRED_DIGITS = 14


def format_equation(model: Model) -> str:
    """Return the equation of `model`, in centred form if the uncentred terms would cancel."""
    factors = [model.encoder.get_working_factors(index) for index in model.kept_indices.tolist()]
    uncentred = [[factor._replace(centre=None) for factor in column] for column in factors]
    is_centred = _count_digits(model, model.estimates.original, uncentred) > _MAX_UNCENTRED_DIGITS
    coefficients = model.estimates.working if is_centred else model.estimates.original
    factors = factors if is_centred else uncentred
    digits, parts = _count_digits(model, coefficients, factors), []
    for column, value, column_factors in zip(model.columns, coefficients.tolist(), factors, strict=True):
        if not value and model.spec.penalty:
            continue
        names = [] if column.is_intercept else [column.name]
        if any(factor.centre is not None for factor in column_factors):
            names = [_format_factor(model, factor) for factor in column_factors]
        product = " × ".join([format_number(abs(value), digits), *names])
        parts.append(f"{'−' if value < 0 else '+'} {product}")
    first_part, *other_parts = parts or ["+ 0"]
    leading_term = first_part[0].strip("+") + first_part[2:]
    return f"{model.spec.target_label} = {leading_term} {' '.join(other_parts)}".strip()


def describe_learned_constants(model: Model) -> list[Message]:
    """Return the knots and the fill values that the equation of `model` depends on."""
    encoder = model.encoder
    notes = [
        Message(
            "{spline} has knots at {knots}.",
            spline=transform.label,
            knots=format_list([format_number(float(knot), _MIN_DIGITS) for knot in knots], len(knots)),
        )
        for transform, knots in encoder.states.items()
        if isinstance(transform, Spline)
    ]
    if notes:
        notes.append(
            Message(
                "Each part of a spline is a different cubic between each pair of knots. To evaluate the "
                "equation, use the live workbook, which has their formulas."
            )
        )
    if fills := [
        f"{get_variable_label(variable)} = {format_number(value, _MIN_DIGITS)}"
        for variable, value in encoder.fill_values.items()
        if encoder.fills[variable].missing_count
    ]:
        notes.append(
            Message(
                "Missing values are replaced by the medians: {fills}.", fills=format_list(fills, len(fills))
            )
        )
    return notes


def _count_digits(model: Model, coefficients: FloatArray, factors: list[list[WorkingFactor]]) -> int:
    """Return the digits that keep the rounding error under 1e-4 target SDs, over the training ranges."""
    magnitudes = [math.prod(_estimate_magnitude(model, factor) for factor in column) for column in factors]
    relative_magnitude = np.abs(coefficients) @ magnitudes / model.training.target_sd
    return int(np.clip(5 + np.ceil(np.log10(relative_magnitude + 1)), _MIN_DIGITS, _MAX_DIGITS))


@np.errstate(all="ignore")
def _estimate_magnitude(model: Model, factor: WorkingFactor) -> float:
    """Return the largest absolute value of `factor` at the ends of its inputs' training ranges."""
    transform, output_index = factor.basis
    if transform.is_categorical:
        return 1.0
    ranges = [model.training.ranges[name] for name in transform.input_columns]
    corners = np.array(list(itertools.product(*ranges))).T
    endpoints = InputValues(corners.shape[1], dict(zip(transform.input_columns, corners, strict=True)), {})
    values = transform.encode_chunk(endpoints, model.encoder.get_state(transform))[output_index]
    return (
        float(np.abs(values - (factor.centre or 0.0)).max(initial=0, where=np.isfinite(values)))
        ** factor.exponent
    )


def _format_factor(model: Model, factor: WorkingFactor) -> str:
    base = model.encoder.get_basis_name(factor.basis)
    if centre := factor.centre:
        exact_centre = f"{abs(centre):,}".removesuffix(".0")
        base = f"({base} {'−' if centre > 0 else '+'} {exact_centre})"
    return f"{base}^{factor.exponent}" if factor.exponent > 1 else base
