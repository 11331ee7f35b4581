"""Conversion of typed numbers to the training scale. A spreadsheet stores 20% as 0.2 in a percent format."""

from dataclasses import dataclass

from linreg.core.messages import Message
from linreg.export.excel.constants_sheet import ConstantsSheet
from linreg.export.excel.formulas.steps import StepList
from linreg.model.model import Model

_MAX_FRACTION = 1.5


@dataclass(frozen=True)
class ScaledNumber:
    """The `formula` of a converted number, and its `notes`, each after the formula of its condition."""

    formula: str
    notes: list[tuple[str, Message]]


def has_percent_unit(model: Model, name: str) -> bool:
    """Return whether the column `name` had % signs in the training table of `model`."""
    column_format = model.training.formats.get(name)
    return column_format is not None and column_format.unit == "%"


def _build_percent_test(cell: str, reference_cell: str, default: bool) -> str:
    """Return a formula that is true if `cell` has a percent format, or `default` where CELL is unsupported.

    Format codes depend on Excel's language, so the code is compared with that of `reference_cell`.
    """
    is_same_format = f'LEFT(CELL("format",{cell}),1)=LEFT(CELL("format",{reference_cell}),1)'
    return f"IF(ISNUMBER({cell}),IFERROR({is_same_format},{str(default).upper()}),FALSE)"


def scale_cell(
    model: Model,
    constants: ConstantsSheet,
    steps: StepList,
    name: str,
    cell: str,
    bounds: tuple[str, str] | None,
) -> ScaledNumber:
    """Return the conversion of a typed number to the training scale.

    Args:
        model: The fitted model.
        constants: Holds the cell whose format is compared.
        steps: Receives the test of the format.
        name: The name of the column.
        cell: The address of the typed number.
        bounds: The addresses of the training minimum and maximum, if they are known.
    """
    is_percent = steps.add_step(
        Message("{name} (has a percent format)", name=name),
        _build_percent_test(cell, constants.percent_cell, has_percent_unit(model, name)),
    )
    points = f"ROUND(100*{cell},12)"

    def build_range_test(value: str) -> str:
        return f"AND({value}>={bounds[0]},{value}<={bounds[1]})" if bounds else "TRUE"

    if has_percent_unit(model, name):
        # A 20 that is pasted as a value into a percent cell appears as 2000%.
        is_pasted = (
            f"AND({is_percent},ABS({cell})>{_MAX_FRACTION},"
            f"{build_range_test(cell)},NOT({build_range_test(points)}))"
        )
        is_possible_fraction = f"AND(NOT({is_percent}),{cell}<>0,ABS({cell})<=1,{build_range_test(points)})"
        is_scaled = f"AND({is_percent},NOT({is_pasted}))"
        notes = [
            (is_pasted, Message("{name} appears 100 times too large, so 500% counts as 5%.", name=name)),
            (
                is_possible_fraction,
                Message(
                    "{name} had % signs in the training data, so 0.05 counts as 0.05%. For 5%, type 5%.",
                    name=name,
                ),
            ),
        ]
    else:
        is_scaled = is_percent
        if bounds and max(map(abs, model.training.ranges[name])) <= _MAX_FRACTION:
            is_scaled = f"AND({is_percent},{build_range_test(points)},NOT({build_range_test(cell)}))"
        note = Message(
            "The % in {name} was ignored, so 5% counts as 5: the training data had no % signs in that "
            "column.",
            name=name,
        )
        notes = [(is_scaled, note)]
        if is_scaled != is_percent:
            note = Message("{name} held fractions in the training data, so 5% counts as 0.05.", name=name)
            notes.append((f"AND({is_percent},NOT({is_scaled}))", note))
    return ScaledNumber(f"IF({is_scaled},{points},1*{cell})", notes)
