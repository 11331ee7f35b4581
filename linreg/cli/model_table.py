"""The command `linreg table`."""

from typing import Any

import click

from linreg.cli.help_text import SectionedCommand
from linreg.cli.options import JSON_OPTION, define_option, define_section, expand_paths
from linreg.cli.read_options import READ_OPTIONS, ReadArguments, format_receipt, open_table
from linreg.cli.terminal import Section, join_lines, print_sections, print_text, serialize_json
from linreg.core.messages import Message
from linreg.presentation.tables.cells import render_rows
from linreg.storage.output_files import check_distinct_paths, resolve_table_path, write_atomically
lazy from linreg.evaluation.comparison.models import build_model_comparison_frame, compare_on_training_data
lazy from linreg.export.model_table.writer import TABLE_SERIALIZERS
lazy from linreg.presentation.tables.comparison import build_model_tables
lazy from linreg.presentation.tables.document import DocumentTable
lazy from linreg.storage.model_file import load


@click.command(
    "table",
    cls=SectionedCommand,
    options_metavar="[OPTIONS]",
    paragraphs=[
        Message("Show saved models side by side, and test each against the one before it."),
        Message("FILE is the table on which they were fitted. All are compared on the same rows."),
    ],
    examples=[
        "linreg table wages.csv small.json large.json",
        "linreg table wages.csv small.json large.json --stars --output table.docx --output table.tex",
    ],
)
@click.argument("file")
@click.argument("model_files", metavar="MODEL...", nargs=-1, required=True)
@define_section(
    Message("Table and output"),
    define_option(
        "--target-file", "FILE", Message("A second file that holds the target, a row for each row.")
    ),
    define_option("--stars", None, Message("Mark p values below 0.05, 0.01 and 0.001.")),
    define_option("--standardised", None, Message("Add each coefficient in standard deviations.")),
    define_option(
        "--output -o output_files",
        "FILE",
        Message("Write the table: .docx, .tex, .html or .xlsx. Repeatable."),
        multiple=True,
    ),
    JSON_OPTION,
)
@READ_OPTIONS
def run_table_command(
    *,
    file: str,
    model_files: tuple[str, ...],
    target_file: str | None,
    stars: bool,
    standardised: bool,
    output_files: tuple[str, ...],
    as_json: bool,
    **params: Any,
) -> None:
    """Run `linreg table`. Each parameter is the value of the option that defines it."""
    input_paths = expand_paths(file, target_file, *model_files)
    output_paths = [resolve_table_path(path, input_paths, TABLE_SERIALIZERS) for path in output_files]
    check_distinct_paths(output_paths)
    models = [load(path) for path in model_files]
    data = open_table(file, ReadArguments.from_params(params), target_file=target_file)
    comparison = compare_on_training_data(models, data)
    tables = build_model_tables(comparison, stars, standardised)
    contents = {path: TABLE_SERIALIZERS[path.suffix.lower()](tables) for path in output_paths}
    for path, content in contents.items():
        write_atomically(path, content)
    if as_json:
        records = build_model_comparison_frame(comparison).to_dict("records")
        print_text(serialize_json({"models": records, "notes": list(tables[0].notes)}, indent=2))
        return
    print_sections(
        format_receipt(data),
        *(section for table in tables for section in _build_table_sections(table)),
        join_lines(Message("Wrote {path}", path=path) for path in contents),
    )


def _build_table_sections(table: DocumentTable) -> list[Section]:
    rows = [list(map(str, row)) for group in table.row_groups for row in group]
    return [table.title, render_rows(table.headings, rows), join_lines(table.notes)]
