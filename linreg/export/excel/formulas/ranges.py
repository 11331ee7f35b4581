"""A prediction and its range as formulas: the counterpart of `IntervalEvaluator`."""

from dataclasses import dataclass

from linreg.core.messages import Message
from linreg.design.transforms.sqrt import Sqrt
from linreg.export.excel.formulas.builder import FormulaBuilder
from linreg.export.excel.formulas.transforms import build_inverse_formula
from linreg.export.excel.formulas.variance import build_t_quantiles, build_weight, create_variance_formulas
from linreg.model.prediction.dropped_inputs import compute_reduced_whitener


@dataclass(frozen=True)
class PredictionFormulas:
    """The formulas of a case's results. They are all numbers, or all blank."""

    prediction: str
    low: str
    high: str


def build_prediction_formulas(builder: FormulaBuilder, level_cell: str, average: bool) -> PredictionFormulas:
    """Add to `builder` the range at the level in `level_cell`, for one new case or their `average`."""
    model, constants, transform = builder.model, builder.constants, builder.model.spec.target_transform
    variance_formulas = create_variance_formulas(model.variance_model, constants)
    coefficients = constants.add_rows(
        Message("Coefficients of the working columns"), model.estimates.working.tolist()
    )
    centre = fitted = builder.add_guarded_step(
        Message("Fitted value"), f"SUMPRODUCT({builder.encoded_range},{coefficients})"
    )
    variance = _build_fit_variance(builder, average)
    if average:
        quantiles = build_t_quantiles(constants, level_cell, model.inference_degrees_of_freedom)
        if model.spec.penalty and model.uncertainty.held_out_variance:
            variance = f"MIN({variance},{variance_formulas.build_residual_variance(fitted, None)})"
        if transform.is_multiplicative:
            smearing_factor = constants.add_value(Message("Smearing factor"), model.outcome.smearing_factor)
            smearing_variance = constants.add_value(
                Message("Variance of its log"), model.outcome.smearing_variance
            )
            centre, variance = f"{fitted}+LN({smearing_factor})", f"{variance}+{smearing_variance}"
    else:
        quantiles = variance_formulas.build_quantiles(level_cell)
        variance += f"+{variance_formulas.build_residual_variance(fitted, _add_weight_step(builder, fitted))}"
    scale = builder.add_guarded_step(Message("Scale of the interval"), f"SQRT({variance})")

    def add_result_step(heading: Message, value: str) -> str:
        result = build_inverse_formula(transform, value)
        if average and isinstance(transform, Sqrt):
            result += f"+{variance_formulas.build_residual_variance(fitted, None)}"
        return builder.add_guarded_step(heading, f"MAX({result},0)" if model.has_prediction_floor else result)

    prediction = add_result_step(Message("Prediction"), centre)
    low = add_result_step(Message("Low"), f"{centre}+({quantiles[0]})*{scale}")
    high = add_result_step(Message("High"), f"{centre}+({quantiles[1]})*{scale}")
    is_complete = f"COUNT({scale},{prediction},{low},{high})=4"
    if model.has_range_floor:
        low = f"IF({prediction}>=0,MAX({low},0),{low})"
    return PredictionFormulas(*(f'IF({is_complete},{value},"")' for value in (prediction, low, high)))


def _build_fit_variance(builder: FormulaBuilder, average: bool) -> str:
    model = builder.model
    root = model.compute_range_root(compute_reduced_whitener(model, model.inputs), average)
    if not root.any():
        return "0"
    root_range = builder.constants.add_rows(Message("Square root of the covariance matrix"), *root.tolist())
    return f"SUMPRODUCT(MMULT({builder.encoded_range},{root_range})^2)"


def _add_weight_step(builder: FormulaBuilder, fitted: str) -> str | None:
    spec = builder.model.spec
    if spec.weights is None:
        return None
    if spec.weights == spec.target:
        value = build_inverse_formula(spec.target_transform, fitted)
    else:
        value = builder.inputs.get_number(spec.weights)
    return builder.add_guarded_step(Message("Weight"), build_weight(spec, value))
