"""The spreadsheet formulas of each variance model, built from the parameters that `Model.predict` reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from linreg.core.messages import Message
from linreg.design.spec import ModelSpec
from linreg.export.excel.constants_sheet import ConstantsSheet
from linreg.model.variance import NORMAL_SCORES, ConstantVariance, HeldOutVariance, VarianceModel


class VarianceFormulas(Protocol):
    """The counterpart of a `VarianceModel`. Each method adds the parameters that it needs to the sheet."""

    def build_residual_variance(self, fitted: str, weight: str | None, /) -> str:
        """Return the squared residual scale, given the formulas of the `fitted` value and any `weight`."""

    def build_quantiles(self, level: str, /) -> tuple[str, str]:
        """Return the signed lower and upper multiples of the scale that cover `level`."""


@dataclass(frozen=True)
class _ConstantVarianceFormulas:
    parameters: ConstantVariance
    constants: ConstantsSheet

    def build_residual_variance(self, _fitted: str, weight: str | None, /) -> str:
        residual_sd = self.constants.add_value(Message("Residual SD"), self.parameters.residual_sd)
        return f"{residual_sd}^2/{_fill_weight(self.constants, weight, self.parameters.default_weight)}"

    def build_quantiles(self, level: str, /) -> tuple[str, str]:
        return build_t_quantiles(self.constants, level, self.parameters.degrees_of_freedom)


@dataclass(frozen=True)
class _HeldOutVarianceFormulas:
    parameters: HeldOutVariance
    constants: ConstantsSheet

    def build_residual_variance(self, fitted: str, weight: str | None, /) -> str:
        knots, log_scales = self.parameters.knots, self.parameters.log_scales
        interpolate = self._add_curve(Message("Log of the errors' scale, by fitted value"), knots, log_scales)
        filled_weight = _fill_weight(self.constants, weight, self.parameters.default_weight)
        return f"EXP(2*{interpolate(fitted)})/{filled_weight}"

    def build_quantiles(self, level: str, /) -> tuple[str, str]:
        label = Message("Quantiles of the errors, by normal score")
        interpolate = self._add_curve(label, NORMAL_SCORES, self.parameters.quantiles)
        return interpolate(f"NORMSINV((1-{level})/2)"), interpolate(f"(-NORMSINV((1-{level})/2))")

    def _add_curve(self, label: Message, xs: Sequence[float], ys: Sequence[float]) -> Callable[[str], str]:
        """Return the function that gives the formula of `np.interp(x, xs, ys)`, from that of x."""
        first_value = self.constants.add_value(label, ys[0])
        if len(xs) == 1:
            return lambda _x: first_value
        slope_changes = np.diff([0, *(np.diff(ys) / np.diff(xs)), 0])
        knots = self.constants.add_rows(Message("Knots of the curve"), xs)
        changes = self.constants.add_rows(Message("Change of slope at each knot"), slope_changes.tolist())

        def build_formula(x: str) -> str:
            clamped = f"MIN({x},MAX({knots}))"
            return f"({first_value}+SUMPRODUCT(({clamped}>{knots})*({clamped}-{knots})*{changes}))"

        return build_formula


_FACTORIES: frozendict[type, Callable[[Any, ConstantsSheet], VarianceFormulas]] = frozendict(
    {ConstantVariance: _ConstantVarianceFormulas, HeldOutVariance: _HeldOutVarianceFormulas}
)


def build_t_quantiles(constants: ConstantsSheet, level: str, degrees_of_freedom: int) -> tuple[str, str]:
    """Return the two quantiles of Student's t at `level`, adding `degrees_of_freedom` to `constants`."""
    cell = constants.add_value(Message("Degrees of freedom"), degrees_of_freedom)
    return f"-TINV(1-{level},{cell})", f"TINV(1-{level},{cell})"


def build_weight(spec: ModelSpec, value: str) -> str:
    """Return the weight for the formula `value` of the column `spec.weights`. It may be blank."""
    base = value if spec.weight_exponent == 1 else f"ABS({value})"
    return f'IFERROR(IF(AND(ISNUMBER({value}),{base}>0),({base})^({spec.weight_exponent!r}),""),"")'


def _fill_weight(constants: ConstantsSheet, weight: str | None, default_weight: float) -> str:
    default = constants.add_value(Message("Average weight"), default_weight)
    return f"IF(ISNUMBER({weight}),{weight},{default})" if weight else default


def create_variance_formulas(variance_model: VarianceModel, constants: ConstantsSheet) -> VarianceFormulas:
    """Return the formulas of `variance_model`, which write its parameters to `constants`."""
    return _FACTORIES[type(variance_model)](variance_model, constants)
