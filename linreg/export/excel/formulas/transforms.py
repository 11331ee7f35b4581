"""The spreadsheet formula of each transform."""

from collections.abc import Callable
from typing import Any

import numpy as np

from linreg.core.messages import Message, Text
from linreg.design.transforms.arithmetic import BinaryTransform, Difference, Ratio
from linreg.design.transforms.base import Basis, ScalarTransform, Variable
from linreg.design.transforms.category import Category
from linreg.design.transforms.date_part import DatePart, RecurringPart, Year
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.design.transforms.missing import MissingIndicator, get_variable_label
from linreg.design.transforms.number import Number
from linreg.design.transforms.spline import Spline, compute_spline_pieces
from linreg.design.transforms.sqrt import Sqrt
from linreg.export.excel.formulas.inputs import UNIX_EPOCH_SERIAL, InputFormulas

# The templates of each scalar transform, and of its inverse.
_SCALAR_TEMPLATES: frozendict[type, tuple[str, str]] = frozendict(
    {
        Identity: ("{}", "({})"),
        Number: ("{}", "({})"),
        Log: ("LN({})", "EXP({})"),
        Sqrt: ("SQRT({})", "MAX({},0)^2"),
    }
)
_OPERATORS: frozendict[type, str] = frozendict({Ratio: "/", Difference: "-"})
# Each gives the result of `DatePart.extract_part`. 1970-01-01 was a Thursday.
_DATE_PART_TEMPLATES = frozendict(
    hour="MOD(INT({seconds}/3600),24)",
    weekday="MOD({days}+3,7)",
    weekend="INT(MOD({days}+3,7)/5)",
    month="MONTH({serial})-1",
    quarter="INT((MONTH({serial})-1)/3)",
    year="YEAR({serial})",
)


def build_scalar_formula(transform: ScalarTransform, formula: str) -> str:
    """Return `transform` of `formula`."""
    return _SCALAR_TEMPLATES[type(transform)][0].format(formula)


def build_inverse_formula(transform: ScalarTransform, formula: str) -> str:
    """Return `formula` converted from the scale of `transform` to original units."""
    return _SCALAR_TEMPLATES[type(transform)][1].format(formula)


class TransformFormulas:
    """Builds the formula of each basis from `inputs`. A result that several bases share gets one step."""

    def __init__(self, inputs: InputFormulas) -> None:
        self._inputs, self._constants, self._encoder = inputs, inputs.constants, inputs.model.encoder
        self._shared_cells: dict[str, str] = {}

    def build_basis_formula(self, basis: Basis) -> str:
        """Return the formula of `basis`."""
        return _BASIS_BUILDERS[type(basis.transform)](self, basis.transform, basis.output_index)

    def get_variable(self, variable: Variable) -> str:
        """Return the address of the numeric `variable`, which is blank where it is missing."""
        if not isinstance(variable, BinaryTransform):
            return self._inputs.get_number(get_variable_label(variable))
        first, second = map(self._inputs.get_number, variable.input_columns)
        result = f"{first}{_OPERATORS[type(variable)]}{second}"
        return self._add_shared_step(variable.label, f'IF(COUNT({first},{second})=2,{result},"")')

    def get_date_part(self, transform: DatePart) -> str:
        """Return the address of the year, or of the index in `PART_LEVELS`, that `transform` extracts."""
        seconds = f"ROUND({self._fill_variable(transform.column)}*86400,0)"
        days = f"INT({seconds}/86400)"
        template = _DATE_PART_TEMPLATES[transform.part]
        formula = template.format(seconds=seconds, days=days, serial=f"{days}+{UNIX_EPOCH_SERIAL}")
        return self._add_shared_step(transform.label, formula)

    def _add_shared_step(self, heading: Text, formula: str) -> str:
        if formula not in self._shared_cells:
            self._shared_cells[formula] = self._inputs.steps.add_step(heading, f'IFERROR({formula},"")')
        return self._shared_cells[formula]

    def _fill_variable(self, variable: Variable) -> str:
        if isinstance(variable, str) and variable not in self._inputs.level_ranges:
            return self._inputs.value_cells[variable]
        cell, label = self.get_variable(variable), get_variable_label(variable)
        if (fill_value := self._encoder.fill_values.get(variable)) is None:
            return cell
        fill_cell = self._constants.add_value(Message("Fill value of {name}", name=label), fill_value)
        heading = Message("{name} (filled)", name=label)
        return self._add_shared_step(heading, f"IF(ISNUMBER({cell}),{cell},{fill_cell})")

    def _build_scalar(self, transform: ScalarTransform, _index: int) -> str:
        return build_scalar_formula(transform, self._fill_variable(transform.column))

    def _build_binary(self, transform: BinaryTransform, _index: int) -> str:
        return self._fill_variable(transform)

    def _build_category(self, transform: Category, index: int) -> str:
        return f"IF({self._inputs.value_cells[transform.column]}={index + 1},1,0)"

    def _build_missing_indicator(self, transform: MissingIndicator, _index: int) -> str:
        return f"IF(ISNUMBER({self.get_variable(transform.variable)}),0,1)"

    def _build_year(self, transform: Year, _index: int) -> str:
        return self.get_date_part(transform)

    def _build_recurring_part(self, transform: RecurringPart, index: int) -> str:
        outputs = np.array([*transform.build_level_table(self._encoder.get_state(transform)).values()])
        table = self._constants.add_rows(
            Message("Columns of {name}", name=transform.label), *outputs.tolist()
        )
        return f"INDEX({table},{self.get_date_part(transform)}+1,{index + 1})"

    def _build_spline(self, transform: Spline, index: int) -> str:
        origins, width, coefficients = compute_spline_pieces(self._encoder.get_state(transform))
        x, name, constants = self.build_basis_formula(Basis(transform.base)), transform.label, self._constants
        knots = constants.add_rows(Message("Knots of {name}", name=name), origins[1:].tolist())
        width_cell = constants.add_value(Message("Width of {name}", name=name), width)
        piece = self._add_shared_step(
            Message("{name} (which piece)", name=name), f"SUMPRODUCT(1*({knots}<={x}))"
        )
        offset = self._add_shared_step(
            Message("{name} (distance into it)", name=name),
            f"({x}-INDEX({knots},1,MAX({piece},1)))/{width_cell}",
        )
        column_name = self._encoder.get_basis_name(Basis(transform, index))
        table = constants.add_rows(
            Message("Polynomial pieces of {name}", name=column_name), *coefficients[index].tolist()
        )
        a, b, c, d = (f"INDEX({table},{piece}+1,{number})" for number in range(1, 5))
        return self._add_shared_step(column_name, f"{a}+{offset}*({b}+{offset}*({c}+{offset}*{d}))")


# Each takes the formulas, the transform and an output index.
_BASIS_BUILDERS: frozendict[type, Callable[[TransformFormulas, Any, int], str]] = frozendict(
    {
        **dict.fromkeys(_SCALAR_TEMPLATES, TransformFormulas._build_scalar),
        **dict.fromkeys(_OPERATORS, TransformFormulas._build_binary),
        Category: TransformFormulas._build_category,
        MissingIndicator: TransformFormulas._build_missing_indicator,
        RecurringPart: TransformFormulas._build_recurring_part,
        Spline: TransformFormulas._build_spline,
        Year: TransformFormulas._build_year,
    }
)
