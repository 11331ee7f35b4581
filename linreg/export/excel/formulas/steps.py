"""The columns of the Working sheet. Each holds one step for every case, which keeps each formula short."""

from dataclasses import dataclass

from xlsxwriter.utility import xl_col_to_name

from linreg.core.messages import Text
from linreg.export.excel.cells import get_sheet_prefix

ROW_PLACEHOLDER = "{row}"  # replaced in each formula by the row number of its case


@dataclass(frozen=True)
class Step:
    """A column of the Working sheet. `cached_value` is its value for the initial case, or "" if unknown."""

    heading: Text
    formula: str
    cached_value: float | str = ""


class StepList(list[Step]):
    """The steps, in column order."""

    def add_step(self, heading: Text, formula: str, cached_value: float | str = "") -> str:
        """Append `Step(heading, formula, cached_value)`, and return its address."""
        self.append(Step(heading, formula, cached_value))
        return f"{get_sheet_prefix('working')}${xl_col_to_name(len(self) - 1)}{ROW_PLACEHOLDER}"

    def get_last_steps(self, step_count: int) -> str:
        """Return the address of the range of the last `step_count` steps."""
        first_column, last_column = xl_col_to_name(len(self) - step_count), xl_col_to_name(len(self) - 1)
        return (
            f"{get_sheet_prefix('working')}${first_column}{ROW_PLACEHOLDER}:${last_column}{ROW_PLACEHOLDER}"
        )
