"""The live workbook's notes: formulas that say why a case has no prediction, or an unreliable one."""

from linreg.core.messages import Message, Text, get_sentence_separator
from linreg.design.levels import Levels
from linreg.design.transforms.base import Variable
from linreg.export.excel.formulas.builder import FormulaBuilder
from linreg.export.excel.formulas.case_tests import (
    ConditionalNote,
    build_novelty_test,
    list_date_part_notes,
    list_fill_notes,
    list_filter_notes,
    list_relation_notes,
)
from linreg.export.excel.formulas.inputs import build_blank_test
from linreg.export.excel.formulas.ranges import PredictionFormulas
from linreg.export.prediction_display import NOTE_HEADING
from linreg.model.binary_target import OUTSIDE_SHARE_NOTE, has_binary_target
from linreg.model.prediction.case_notes import describe_zero_denominator
from linreg.model.prediction.cases import describe_extrapolation, list_ranged_variables


def build_note_formula(builder: FormulaBuilder, formulas: PredictionFormulas) -> str:
    """Add a step to `builder` for each possible note on the results `formulas`. Return their joined text."""
    model, inputs, steps = builder.model, builder.inputs, builder.steps
    # Building a condition may add steps, and the notes must be adjacent.
    fill_notes, case_notes = list_fill_notes(builder), _list_case_notes(builder, formulas)
    input_notes = [*_list_denominator_notes(builder), *list_filter_notes(builder)]
    derived_cells = {item: builder.transforms.get_variable(item) for item in list_ranged_variables(model)}
    initial_step_count = len(steps)

    def add_guarded_notes(notes: list[ConditionalNote]) -> None:
        for condition, message in notes:
            builder.add_guarded_step(NOTE_HEADING, f'IF({condition},{add_note(builder, message)},"")')

    for name in model.inputs:
        if name not in inputs.level_ranges:
            steps.add_step(Message("Note on {name}", name=name), _build_number_note(builder, name))
    for variable, cell in derived_cells.items():
        formula = f'IF(ISNUMBER({cell}),{build_range_note(builder, variable, cell)},"")'
        steps.add_step(Message("Note on {name}", name=variable.label), formula)
    add_guarded_notes(fill_notes)
    if novelty_test := build_novelty_test(builder):
        is_in_range = f"SUMPRODUCT(LEN({steps.get_last_steps(len(steps) - initial_step_count)}))=0"
        if len(steps) > initial_step_count:
            novelty_test = f"AND({is_in_range},{novelty_test})"
        message = Message(
            "An unusual combination: each value is in range, but the training rows had none like it."
        )
        case_notes.append((novelty_test, message))
    for name in inputs.level_ranges:
        steps.add_step(Message("Note on {name}", name=name), _build_level_note(builder, name))
    for condition, message in input_notes:
        steps.add_step(NOTE_HEADING, f'IF({condition},{add_note(builder, message)},"")')
    add_guarded_notes(case_notes)
    return f'IF({inputs.is_empty_row},"",{join_notes(steps.get_last_steps(len(steps) - initial_step_count))})'


def add_note(builder: FormulaBuilder, message: Text) -> str:
    """Write `message` among the constants of `builder`, and return its address."""
    return builder.constants.add_value(NOTE_HEADING, message)


def join_notes(arguments: str) -> str:
    """Return the formula that joins the texts in `arguments`, skipping empty ones."""
    return f'_xlfn.TEXTJOIN("{get_sentence_separator()}",TRUE,{arguments})'


def build_range_note(builder: FormulaBuilder, variable: Variable, value: str) -> str:
    """Return the note, if any, on the number at the address `value` for `variable` in `builder`."""
    model = builder.model
    near_note, far_note = (add_note(builder, note) for note in describe_extrapolation(model, variable))
    minimum_cell, maximum_cell = builder.inputs.bound_cells[variable]
    excess = f"MAX({minimum_cell}-{value},{value}-{maximum_cell})"
    if not isinstance(variable, str) or variable in model.encoder.date_columns:
        excess += "-1E-9"  # arithmetic rounds, as does conversion to and from a date's serial number
    return f'IF({excess}>({maximum_cell}-{minimum_cell})/2,{far_note},IF({excess}>0,{near_note},""))'


def _list_case_notes(builder: FormulaBuilder, formulas: PredictionFormulas) -> list[ConditionalNote]:
    model, prediction = builder.model, formulas.prediction
    notes = [
        *(note for number in builder.inputs.scaled_numbers.values() for note in number.notes),
        *list_date_part_notes(builder),
        (f"NOT(ISNUMBER({formulas.high}))", Message("No prediction: the result is too large to compute.")),
        *list_relation_notes(builder),
    ]
    if has_binary_target(model):
        notes.append((f"ABS({prediction}-0.5)>0.5+1E-9", OUTSIDE_SHARE_NOTE))
    elif model.has_non_negative_target:
        message = Message(
            "The prediction is below zero, which {target} never was in the training rows.",
            target=model.spec.target,
        )
        tolerance = builder.constants.add_value(Message("Rounding error"), 1e-6 * model.training.target_sd)
        notes.append((f"{prediction}+{tolerance}<0", message))
    if model.status == "unfinished":
        notes.append(
            ("TRUE", Message("The descent is unfinished, so this is not yet the least-squares answer."))
        )
    return notes


def _list_denominator_notes(builder: FormulaBuilder) -> list[ConditionalNote]:
    return [
        (
            f"{builder.inputs.get_number(ratio.second)}=0",
            describe_zero_denominator(ratio),
        )
        for ratio in builder.required_ratios
    ]


def _add_missing_note(builder: FormulaBuilder, name: str) -> str:
    return add_note(builder, Message("No prediction: {name} is missing.", name=name))


def _build_level_note(builder: FormulaBuilder, name: str) -> str:
    inputs, levels = builder.inputs, builder.model.encoder.levels[name]
    level_number, cell = inputs.matched_levels[name], inputs.typed_cells[name]
    respelling_notes = builder.constants.add_rows(
        NOTE_HEADING, [Message('{name} was read as "{level}".', name=name, level=level) for level in levels]
    )
    is_exact = f"EXACT(INDEX({inputs.level_ranges[name]},1,{level_number}),{cell})"
    respelling_note = f'IF({is_exact},"",INDEX({respelling_notes},1,{level_number}))'
    if levels.missing_index < 0:
        missing_note = _add_missing_note(builder, name)
    else:
        level = levels[levels.missing_index]
        missing_note = add_note(
            builder, Message('{name} is missing, so it counts as "{level}".', name=name, level=level)
        )
    unseen_note = add_note(builder, _describe_unseen_level(name, levels))
    unmatched_note = f"IF({build_blank_test(cell)},{missing_note},{unseen_note})"
    return f"IF(ISNUMBER({level_number}),{respelling_note},{unmatched_note})"


def _describe_unseen_level(name: str, levels: Levels) -> Message:
    if levels.unseen_index < 0:
        return Message("No prediction: this {name} was never seen in the training rows.", name=name)
    return Message(
        'This {name} was rare or never seen in the training rows, so it counts as "{level}".',
        name=name,
        level=levels[levels.unseen_index],
    )


def _build_number_note(builder: FormulaBuilder, name: str) -> str:
    spec, value, cell = builder.model.spec, builder.inputs.get_number(name), builder.inputs.typed_cells[name]
    if name in builder.model.encoder.date_columns:
        invalid_note = add_note(builder, Message("No prediction: {name} is not a date.", name=name))
    else:
        invalid_note = add_note(builder, Message("No prediction: {name} is not a number.", name=name))
    if domain := spec.domains.get(name):
        invalid_note = f"IF(ISNUMBER({cell}),{add_note(builder, domain.prediction_note)},{invalid_note})"
    range_note = build_range_note(builder, name, value) if name in spec.ranged_inputs else '""'
    missing_note = '""' if spec.missing == "indicator" else _add_missing_note(builder, name)
    return f"IF(ISNUMBER({value}),{range_note},IF({build_blank_test(cell)},{missing_note},{invalid_note}))"
