"""The steps from the typed cells of a case to validated numbers and levels, with any substitutes."""

from collections.abc import Mapping

import numpy as np

from linreg.core.messages import Message
from linreg.design.filters import LevelFilter, RangeFilter
from linreg.design.transforms.base import Variable
from linreg.design.transforms.missing import get_variable_label
from linreg.export.excel.constants_sheet import ConstantsSheet
from linreg.export.excel.formulas.percentages import ScaledNumber, scale_cell
from linreg.export.excel.formulas.steps import StepList
from linreg.model.effects import Case
from linreg.model.model import Model
from linreg.model.prediction.cases import get_training_range, list_ranged_variables

UNIX_EPOCH_SERIAL = 25569  # the spreadsheet's serial number of 1970-01-01


def build_blank_test(cell: str) -> str:
    """Return a formula that is true if `cell` is empty, or holds only spaces."""
    return f'IFERROR(TRIM({cell})="",FALSE)'


def build_level_match(levels: str, cell: str) -> str:
    """Return an array formula that compares `cell` with each of `levels`, ignoring case and outer spaces."""
    return f"EXACT(LOWER(TRIM({levels})),LOWER(TRIM({cell})))"


class InputFormulas:
    """Adds the steps that read a case. The last `len(model.inputs)` of them are `value_cells`.

    Args:
        model: The fitted model.
        constants: Receives the levels, bounds and fill values.
        steps: Receives the steps.
        typed_cells: The address of each input, and of any weight and filtered column.
        case: Valid input values, from which the cached values of the first row are computed.

    Attributes:
        text_columns: The names whose cells are formatted as text.
        date_columns: The names whose cells hold dates.
        level_ranges: The address of the levels of each categorical input.
        bound_cells: The addresses of the training minimum and maximum of each numeric variable.
        scaled_numbers: Each typed number, converted to the training scale.
        matched_levels: The address of the number of each typed level. It is blank if there is none.
        is_empty_row: A formula that is true if nothing is typed for the case.
        value_cells: The address of each input's number or level number, after any substitution.
    """

    def __init__(
        self,
        model: Model,
        constants: ConstantsSheet,
        steps: StepList,
        typed_cells: Mapping[str, str],
        case: Case,
    ) -> None:
        self.model, self.constants, self.steps, self.typed_cells = model, constants, steps, typed_cells
        addresses = list(typed_cells.values())
        self.is_empty_row = f"COUNTA({addresses[0]}:{addresses[-1].partition('!')[2]})=0"
        filters = [item for item in model.spec.filters if item.column not in model.inputs]
        self.level_ranges = {
            name: constants.add_rows(Message("Levels of {name}", name=name), levels)
            for name, levels in model.encoder.levels.items()
            if name in model.inputs
        }
        self.text_columns = {
            *self.level_ranges,
            *(item.column for item in filters if isinstance(item, LevelFilter)),
        }
        self.date_columns = model.encoder.date_columns | {
            item.column for item in filters if isinstance(item, RangeFilter) and item.has_date_bounds
        }
        numeric_inputs = [name for name in model.training.ranges if name in model.inputs]
        variables: list[Variable] = [*numeric_inputs, *list_ranged_variables(model)]
        self.bound_cells = {variable: self._add_bounds(variable) for variable in variables}
        self.scaled_numbers: dict[str, ScaledNumber] = {
            name: scale_cell(model, constants, steps, name, cell, self.bound_cells.get(name))
            for name, cell in typed_cells.items()
            if name not in self.text_columns | self.date_columns
        }
        self.matched_levels = {name: self._add_match_step(name, case[name]) for name in self.level_ranges}
        self._number_cells = {
            name: steps.add_step(
                Message("{name} (as typed)", name=name),
                self._build_number(name),
                case[name] if name in model.inputs else "",
            )
            for name in typed_cells
            if name not in self.text_columns
        }
        self.value_cells = {name: self._add_value_step(name, case[name]) for name in model.inputs}

    def get_number(self, name: str) -> str:
        """Return the address of the number in the column `name`. It is blank if missing or invalid."""
        if name not in self._number_cells:
            cell = self.typed_cells[name]
            formula = f'IF({build_blank_test(cell)},"",IFERROR({self._restrict(name, f"VALUE({cell})")},""))'
            if name in self.level_ranges and name in self.model.spec.numeric_inputs:
                levels = self.model.encoder.levels[name]
                numbers = self.constants.add_rows(
                    Message("Levels of {name}, as numbers", name=name),
                    levels.to_numbers(np.arange(len(levels))).tolist(),
                )
                level_number = f"INDEX({numbers},1,{self.value_cells[name]})"
                formula = f"IF(ISNUMBER({level_number}),{level_number},{formula})"
            self._number_cells[name] = self.steps.add_step(
                Message("{name} (as a number)", name=name), formula
            )
        return self._number_cells[name]

    def _add_bounds(self, variable: Variable) -> tuple[str, str]:
        name, (minimum, maximum) = get_variable_label(variable), get_training_range(self.model, variable)
        return (
            self.constants.add_value(Message("Minimum of {name}", name=name), minimum),
            self.constants.add_value(Message("Maximum of {name}", name=name), maximum),
        )

    def _restrict(self, name: str, value: str) -> str:
        """Return `value`, or a blank if it is outside the domain of the input `name`."""
        if not (domain := self.model.spec.domains.get(name)):
            return value
        return f'IF({value}{">=" if domain.includes_minimum else ">"}{domain.minimum:g},{value},"")'

    def _build_number(self, name: str) -> str:
        cell = self.typed_cells[name]
        value = (
            f"{cell}-{UNIX_EPOCH_SERIAL}" if name in self.date_columns else self.scaled_numbers[name].formula
        )
        return f'IF(OR(ISNUMBER({cell}),ISLOGICAL({cell})),{self._restrict(name, value)},"")'

    def _add_match_step(self, name: str, initial_level: float | str) -> str:
        cell, levels = self.typed_cells[name], self.level_ranges[name]
        formula = '""'
        # MATCH would ignore case, and would treat * and ? as wildcards.
        for test in (build_level_match(levels, cell), f"EXACT({levels},{cell})"):
            formula = f"IF(SUMPRODUCT(1*{test})=1,SUMPRODUCT({test}*(COLUMN({levels})-1)),{formula})"
        return self.steps.add_step(
            Message("{name} (which level)", name=name),
            f'IFERROR(IF(ISBLANK({cell}),"",{formula}),"")',
            self.model.encoder.levels[name].index(str(initial_level)) + 1,
        )

    def _add_value_step(self, name: str, initial_value: float | str) -> str:
        cell, missing_value, unknown_value = self.typed_cells[name], '""', '""'
        if levels := self.model.encoder.levels.get(name):
            value, initial_value = self.matched_levels[name], levels.index(str(initial_value)) + 1
            missing_value, unknown_value = (
                str(index + 1) if index >= 0 else '""'
                for index in (levels.missing_index, levels.unseen_index)
            )
        else:
            value = self._number_cells[name]
            if self.model.spec.missing == "indicator":
                # An input that only a ratio or a difference reads has no fill value of its own.
                fill_value = self.model.encoder.fill_values.get(name, 0.0)
                missing_value = self.constants.add_value(
                    Message("Fill value of {name}", name=name), fill_value
                )
        formula = (
            f"IF(ISNUMBER({value}),{value},IF({build_blank_test(cell)},{missing_value},{unknown_value}))"
        )
        return self.steps.add_step(name, formula, initial_value)
