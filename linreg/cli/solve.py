"""The command `linreg solve`. Scripts depend on its JSON keys."""

from typing import Any

import click
import pandas as pd

from linreg.cli.help_text import SectionedCommand
from linreg.cli.options import JSON_OPTION, RANGE_OPTIONS, define_option, define_section, expand_paths
from linreg.cli.predict import format_model_description, parse_assignment
from linreg.cli.read_options import READ_OPTIONS, ReadArguments, format_receipt
from linreg.cli.terminal import Section, print_sections, print_text, serialize_json
from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.export.prediction_display import MAX_SHOWN_ROWS, NOTE_HEADING, VALUE_HEADINGS, format_column
from linreg.io.read import read_table
from linreg.io.table import Table
from linreg.model.model import Model
from linreg.model.prediction.cases import match_columns
from linreg.storage.output_files import get_input_paths, open_atomically, resolve_predictions_path
lazy from linreg.export.solutions import write_solutions
lazy from linreg.export.tables.writers import WRITERS, append_predictions
lazy from linreg.model.what_if.inversion import resolve_unknown, solve_cases
lazy from linreg.model.what_if.unknowns import Cases, complete_cases, get_frame, get_unknown_formats
lazy from linreg.presentation.text.cases import (
    describe_replicate_mean,
    describe_solution_counts,
    format_solutions,
    get_solution_range_label,
)
lazy from linreg.storage.model_file import load


@click.command(
    "solve",
    cls=SectionedCommand,
    options_metavar="[OPTIONS]",
    paragraphs=[
        Message("Find the value of one input that gives a target value."),
        Message("FILE has a column of target values, and may have columns for the other inputs."),
    ],
    examples=[
        "linreg solve model.json area --value 350000 --set bedrooms=3",
        "linreg solve assay.json concentration readings.csv --replicates 3 --output results.xlsx",
    ],
)
@click.argument("model_file", metavar="MODEL")
@click.argument("column", metavar="INPUT")
@click.argument("file", required=False)
@define_section(
    Message("Target values and output"),
    define_option(
        "--value values", "VALUE", Message("A target value, in place of FILE. Repeatable."), multiple=True
    ),
    define_option(
        "--set assignments",
        "NAME=VALUE",
        Message("Fix another input, which FILE does not have. Repeatable."),
        multiple=True,
    ),
    define_option(
        "--replicates",
        "N",
        Message("Each target value is the mean of this many readings."),
        type=int,
        default=1,
        show_default=True,
    ),
    RANGE_OPTIONS[0],
    define_option("--every-solution", None, Message("Give each solution of a curve its own row.")),
    define_option(
        "--output -o", "FILE", Message("Write every row with its solution: .csv, .xlsx or .parquet.")
    ),
    JSON_OPTION,
)
@READ_OPTIONS
def run_solve_command(
    *,
    model_file: str,
    column: str,
    file: str | None,
    values: tuple[str, ...],
    assignments: tuple[str, ...],
    replicates: int,
    level: float,
    every_solution: bool,
    output: str | None,
    as_json: bool,
    **params: Any,
) -> None:
    """Run `linreg solve`. Each parameter is the value of the option that defines it."""
    model = load(model_file)
    name, target, output_path = resolve_unknown(model, column), model.spec.target, None
    if output:
        input_paths = [*expand_paths(file, model_file), *get_input_paths(output, model)]
        output_path = resolve_predictions_path(output, input_paths, WRITERS)
    cases = _open_cases(model, name, file, values, ReadArguments.from_params(params))
    completed = complete_cases(model, cases, _parse_fixed_inputs(model, name, assignments, cases))
    solutions = solve_cases(model, name, completed, level, replicates, every_solution)
    if output_path:
        with open_atomically(output_path) as stream:
            write_solutions(stream, output_path.suffix.lower(), model, cases, solutions, level, replicates)
    frame = get_frame(completed)
    targets = frame.iloc[solutions.index, match_columns([target], frame)[target]]
    if as_json:
        fields = {
            "solutions": [
                {"row": index + 1, "target_value": value, **solution}
                for index, value, solution in zip(
                    solutions.index, targets, solutions.to_dict("records"), strict=True
                )
            ],
            "input": name,
            "target": target,
            "level": level,
            "replicates": replicates,
            "notes": model.notes,
            "receipt": cases.receipt if isinstance(cases, Table) else None,
            "output": output_path,
        }
        print_text(serialize_json(fields, indent=2))
        return
    caption = Message(
        "{name}, with the {label}.", name=name, label=get_solution_range_label(level, replicates)
    )
    counts = describe_solution_counts(name, solutions[~solutions.index.duplicated()])
    print_sections(
        format_receipt(cases) if isinstance(cases, Table) else "",
        format_model_description(model),
        join_sentences([caption, describe_replicate_mean(model, replicates), counts]),
        *(
            [Message("Wrote {path}", path=output_path)]
            if output_path
            else _build_table_sections(model, name, targets, solutions)
        ),
    )


def _open_cases(
    model: Model, name: str, file: str | None, values: tuple[str, ...], arguments: ReadArguments
) -> Cases:
    if (file is None) == (not values):
        raise LinregError(
            Message("Give either a file of values of {target}, or --value VALUE.", target=model.spec.target)
        )
    if arguments.scan:
        raise LinregError(Message("linreg solve reads the whole file into memory. Leave out --scan."))
    if file is None:
        return pd.DataFrame({model.spec.target: values}, dtype="str")
    return read_table(file, like=get_unknown_formats(model, name), options=arguments.options)


def _parse_fixed_inputs(
    model: Model, name: str, assignments: tuple[str, ...], cases: Cases
) -> dict[str, str]:
    columns = [column for column in model.spec.columns if column not in (name, model.spec.target)]
    fixed = dict(parse_assignment(assignment, columns) for assignment in assignments)
    if duplicates := list(match_columns(list(fixed), get_frame(cases))):
        raise LinregError(
            Message("The file already has {column}. Leave out its --set.", column=duplicates[0])
        )
    return fixed


def _build_table_sections(
    model: Model, name: str, targets: pd.Series[Any], solutions: pd.DataFrame
) -> list[Section]:
    shown = solutions[:MAX_SHOWN_ROWS]
    headings = [name, str(VALUE_HEADINGS["low"]), str(VALUE_HEADINGS["high"])]
    results = format_solutions(model, name, shown).set_axis(headings, axis="columns")
    if (shown["note"] != "").any():
        results.insert(3, str(NOTE_HEADING), shown["note"].to_numpy(), allow_duplicates=True)
    rows = format_column(targets[:MAX_SHOWN_ROWS]).reset_index(drop=True).to_frame()
    sections: list[Section] = [append_predictions(rows, results)]
    if len(solutions) > len(shown):
        sections.append(
            Message("These are the first {count} rows. --output FILE writes them all.", count=len(shown))
        )
    return sections
