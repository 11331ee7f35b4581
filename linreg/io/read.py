"""Reading a whole file into a `Table`."""

from dataclasses import replace

import numpy as np

from linreg.core.errors import LinregError
from linreg.core.formatting import format_row_count
from linreg.core.messages import Message
from linreg.core.names import deduplicate_name
from linreg.core.table_names import TableName
from linreg.io.assembly import infer_file
from linreg.io.cell_source import FileLocation, find_file
from linreg.io.column_names import TrainingFormats, validate_override_names
from linreg.io.notes.note import Choice, Note
from linreg.io.table import Table
from linreg.parsing.options import ReadOptions


def read_table(
    source: FileLocation,
    target_file: FileLocation | None = None,
    *,
    name: str | None = None,
    like: TrainingFormats | None = None,
    options: ReadOptions | None = None,
) -> Table:
    """Read a table into memory.

    Args:
        source: A file's path or its bytes.
        target_file: A second file with one column, which is appended as the last column.
        name: The table's display name. The default is the file's name.
        like: The formats of a training table, with which to read a file of new cases.
        options: Overrides of the inferred layout and formats.
    """
    options = options or ReadOptions()
    inferred_file = infer_file(find_file(source, name), options, like, retain_all_rows=True)
    table = inferred_file.build_table(has_new_cases=like is not None)
    if target_file is not None:
        table = _append_target(table, _read_target(target_file, options, table))
    validate_override_names(options, list(table.formats))
    return table


def _read_target(location: FileLocation, options: ReadOptions, inputs: Table) -> Table:
    """The layout overrides in `options` apply only to the inputs' file; the others apply to both files."""
    file = find_file(location, TableName.TARGET_BYTES if isinstance(location, bytes) else None)
    target_options = replace(
        options,
        transpose=None,
        sheet=None,
        separator=None,
        header=None,
        units_row=None,
        keep_rows=(),
        skip_rows=(),
    )
    target = infer_file(
        file,
        target_options,
        None,
        retain_all_rows=True,
        name_prefix="y",
        expects_one_column=inputs.layout.separator != ",",
    ).build_table(has_new_cases=False)
    _validate_target(inputs, target)
    return target


def _validate_target(inputs: Table, target: Table) -> None:
    if len(target.formats) != 1:
        raise LinregError(
            Message(
                "{file} must hold one column, the target, but it has {count}.",
                file=target.name,
                count=len(target.formats),
            )
        )
    if target.row_count != inputs.row_count:
        raise LinregError(
            Message(
                "{input_file} has {input_rows}, but {target_file} has {target_rows}. "
                "The two files must have one row for each case, in the same order.",
                input_file=inputs.name,
                input_rows=format_row_count(inputs.row_count),
                target_file=target.name,
                target_rows=format_row_count(target.row_count),
            )
        )
    input_steps, target_steps = np.diff(inputs.row_numbers), np.diff(target.row_numbers)
    mismatches = np.flatnonzero(input_steps != target_steps)
    if mismatches.size and (input_steps > 1).any() and (target_steps > 1).any():
        raise LinregError(
            Message(
                "{input_file} and {target_file} have blank lines in different places, from line {line}, so "
                "their rows cannot be paired. Type NA for each missing value.",
                input_file=inputs.name,
                target_file=target.name,
                line=int(inputs.row_numbers[mismatches[0]]) + 1,
            )
        )


def _append_target(inputs: Table, target: Table) -> Table:
    (original_name,) = target.formats
    name = deduplicate_name(original_name, inputs.formats)
    frame = inputs.frame.copy(deep=False)
    frame[name] = target.frame[original_name]
    notes = tuple(
        Note(
            Message("{file}: {note}", file=target.name, note=note.message),
            (name,) if note.columns else (),
            note.ambiguous,
            # Layout overrides do not apply to the target file, so only column choices are offered.
            tuple(
                Choice(choice.message, replace(inputs.options, columns=choice.options.columns))
                for choice in note.choices
                if note.columns
            ),
        )
        for note in target.notes
    )
    (origin,) = target.origins
    origin = replace(
        origin, names=dict.fromkeys(origin.names, name), frame=origin.frame.set_axis([name], axis="columns")
    )
    unsuitable_reasons = dict(inputs.unsuitable_reasons)
    if reason := target.unsuitable_reasons.get(original_name):
        unsuitable_reasons[name] = reason
    return replace(
        inputs,
        origins=(*inputs.origins, origin),
        frame=frame,
        paths=inputs.paths + target.paths,
        formats=inputs.formats | {name: target.formats[original_name]},
        notes=inputs.notes + notes,
        unsuitable_reasons=unsuitable_reasons,
        changed_cells={**inputs.changed_cells, name: target.changed_cells[original_name]},
    )
