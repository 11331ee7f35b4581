"""The steps from the typed cells of a case to the model's working columns."""

from collections.abc import Mapping

from linreg.core.formatting import format_term_name
from linreg.core.messages import Message, Text
from linreg.design.transforms.arithmetic import Ratio
from linreg.export.excel.constants_sheet import ConstantsSheet
from linreg.export.excel.formulas.inputs import InputFormulas
from linreg.export.excel.formulas.steps import StepList
from linreg.export.excel.formulas.transforms import TransformFormulas
from linreg.model.effects import Case, encode_case_list
from linreg.model.model import Model


class FormulaBuilder:
    """Encodes a case. `model`, `constants`, `typed_cells` and `case` are as for `InputFormulas`.

    Attributes:
        steps: The steps added so far.
        inputs: The addresses of the validated inputs.
        transforms: Builds the formulas of the transforms.
        required_ratios: The ratios that have no fill value, so that a denominator of 0 prevents a prediction.
        encoded_range: The address of the case's working columns.
    """

    def __init__(
        self, model: Model, constants: ConstantsSheet, typed_cells: Mapping[str, str], case: Case
    ) -> None:
        self.model, self.constants, self.steps = model, constants, StepList()
        self.inputs = InputFormulas(model, constants, self.steps, typed_cells, case)
        value_range = self.steps.get_last_steps(len(model.inputs))
        self.transforms = TransformFormulas(self.inputs)
        self.required_ratios = [
            variable
            for variable in model.spec.variables
            if isinstance(variable, Ratio)
            and model.spec.missing == "drop"
            and self.has_inputs(variable.input_columns)
        ]
        counted = [value_range, *map(self.transforms.get_variable, self.required_ratios)]
        count = "+".join(f"COUNT({address})" for address in counted)
        is_complete = f"{count}={len(model.inputs) + len(self.required_ratios)}"
        self._validity_cell = self.steps.add_step(
            Message("Every input is usable"),
            f"IF({self.inputs.is_empty_row},0,IF({is_complete},1,0))",
            1,
        )
        # Building a formula may add steps, and the working columns must be adjacent.
        formulas = {index: self.build_column_formula(index) for index in model.kept_indices.tolist()}
        encoded = encode_case_list(model, [case])[:, 0].tolist()
        for index, formula in formulas.items():
            self.add_guarded_step(
                format_term_name(model.encoder.columns[index].name), formula, encoded[index]
            )
        self.encoded_range = self.steps.get_last_steps(len(formulas))

    def has_inputs(self, names: tuple[str, ...]) -> bool:
        """Return whether the workbook has all the inputs `names`. It lacks those that the lasso dropped."""
        return set(names) <= self.inputs.value_cells.keys()

    def add_guarded_step(self, heading: Text, formula: str, cached_value: float | str = "") -> str:
        """As `StepList.add_step(heading, formula, cached_value)`, but blank on an error or a bad input."""
        return self.steps.add_step(
            heading, f'IF({self._validity_cell}=1,IFERROR({formula},""),"")', cached_value
        )

    def build_column_formula(self, column_index: int) -> str:
        """Return the formula of the encoder's working column at `column_index`."""
        encoder, factors = self.model.encoder, []
        if not self.has_inputs(encoder.columns[column_index].input_columns):
            return "0"
        for basis, centre, exponent in encoder.get_working_factors(column_index):
            factor = self.transforms.build_basis_formula(basis)
            if centre is not None:
                label = Message("Centre of {name}", name=encoder.get_basis_name(basis))
                factor = f"({factor}-{self.constants.add_value(label, centre)})"
            factors.append(f"{factor}^{exponent}" if exponent > 1 else factor)
        return "*".join(factors) or "1"
