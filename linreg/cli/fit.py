"""The command `linreg fit`."""

from typing import Any

import click
import pandas as pd

from linreg.cli.help_text import SectionedCommand
from linreg.cli.options import (
    ALPHA_OPTION,
    DESCENT_OPTIONS,
    JSON_OPTION,
    RANGE_OPTIONS,
    define_choice,
    define_option,
    define_section,
    expand_paths,
    get_solver_options,
)
from linreg.cli.read_options import READ_OPTIONS, ReadArguments, format_receipt
from linreg.cli.search import SEARCH_OPTION, serialize_search
from linreg.cli.spec_options import SPEC_OPTIONS, SpecArguments, load_table_and_spec
from linreg.cli.terminal import Section, join_lines, print_sections, print_text, serialize_json
from linreg.core.errors import LinregError
from linreg.core.formatting import format_iteration_count, format_list, format_row_count
from linreg.core.messages import Message, Text, join_sentences
from linreg.core.validation import validate_level
from linreg.design.spec import PENALTIES
from linreg.evaluation.assessment import Assessment
from linreg.evaluation.diagnostics.finding import Finding
from linreg.evaluation.importance.ranking import InputRanking
from linreg.evaluation.importance.summary import ImportanceSummary
from linreg.export.prediction_display import (
    build_prediction_table,
    describe_predictions,
    select_blank_target_rows,
)
from linreg.model.fitting import FitContext
from linreg.model.model import Model
from linreg.model.notes import describe_filling
from linreg.presentation.tables.model import (
    build_coefficient_table,
    build_importance_table,
    build_metric_table,
    build_term_table,
)
from linreg.presentation.text.effects import describe_effect_conventions, describe_effects
from linreg.presentation.text.equation import format_equation
from linreg.presentation.text.importance import describe_ranking
from linreg.presentation.text.methods import describe_ranges
from linreg.presentation.text.model import (
    build_equation_notes,
    build_table_notes,
    describe_verdict,
    describe_verdict_method,
)
from linreg.solvers.registry import DESCENTS, SOLVERS
from linreg.storage.output_files import (
    check_distinct_paths,
    resolve_model_path,
    resolve_report_path,
    write_atomically,
)
lazy from linreg.cli.fit_json import serialize_fit
lazy from linreg.evaluation.search.search import run_search
lazy from linreg.experiment.experiment import TrainingSettings
lazy from linreg.export.report import serialize_report
lazy from linreg.presentation.text.search import list_search_lines
lazy from linreg.storage.document import encode_model

_MAX_SHOWN_PREDICTIONS = 20


@click.command(
    "fit",
    cls=SectionedCommand,
    options_metavar="--target COL [OPTIONS]",
    paragraphs=[Message("Fit a model, and report its accuracy and checks.")],
    examples=[
        "linreg fit houses.csv --target price",
        "linreg fit houses.csv --target price --log-target --poly area 2 --category bedrooms",
        "linreg fit houses.csv --target price --search --save model.json",
        "linreg fit stores.xlsx --target Sales --without Commission --save model.json --report report.html",
        "linreg fit ex3x.dat --target-file ex3y.dat --solver gd --alpha 1 --iterations 100 --json",
    ],
)
@click.argument("file")
@SPEC_OPTIONS
@define_section(
    Message("Model and solver"),
    SEARCH_OPTION,
    *(
        define_option(
            f"--{name}", None, Message("Shrink the coefficients with a {penalty} penalty.", penalty=name)
        )
        for name in PENALTIES
    ),
    define_option(
        "--strength", "N", Message("The penalty's strength. By default cross-validation chooses."), type=float
    ),
    define_choice("--solver", SOLVERS, Message("How the coefficients are found."), default="exact"),
    ALPHA_OPTION,
    *DESCENT_OPTIONS,
)
@define_section(
    Message("Output"),
    *RANGE_OPTIONS,
    define_option("--save model_file", "FILE", Message("Save the model as JSON, for linreg predict.")),
    define_option(
        "--report report_files",
        "FILE",
        Message("Write the report (.html) or the live workbook (.xlsx). Repeatable."),
        multiple=True,
    ),
    define_option(
        "--no-checks",
        None,
        Message(
            "Skip the cross-validation, the checks and the ranking of inputs, which read the rows again."
        ),
    ),
    JSON_OPTION,
)
@READ_OPTIONS
def run_fit_command(
    *,
    strength: float | None,
    solver: str,
    scaling: str,
    level: float,
    average: bool,
    model_file: str | None,
    report_files: tuple[str, ...],
    no_checks: bool,
    as_json: bool,
    **params: Any,
) -> None:
    """Run `linreg fit`. Each parameter is the value of the option that defines it."""
    level, arguments = validate_level(level), SpecArguments.from_params(params)
    input_paths = expand_paths(arguments.file, arguments.target_file)
    model_path = resolve_model_path(model_file, input_paths) if model_file else None
    report_paths = [resolve_report_path(path, input_paths) for path in report_files]
    check_distinct_paths([model_path, *report_paths] if model_path else report_paths)
    penalties = [name for name in PENALTIES if params[name]]
    if len(penalties) > 1:
        raise LinregError(Message("Choose one penalty, not {penalties}.", penalties=format_list(penalties)))
    if params["search"] and (solver != "exact" or scaling != "zscore"):
        raise LinregError(Message("A searched model has its own solver. Leave out --solver and --scaling."))
    table, source, spec = load_table_and_spec(
        arguments,
        ReadArguments.from_params(params),
        penalty=next(iter(penalties), None),
        strength=strength,
    )
    search = run_search(source, spec, arguments.missing_rule != "drop") if params["search"] else None
    spec = search.model.spec if search else spec
    context = FitContext.create(source, spec) if no_checks else FitContext.create_for_validation(source, spec)
    model = context.build_model(solver, scaling, **get_solver_options(params))
    assessment = None if no_checks else Assessment.create(context)
    ranking = None if no_checks else ImportanceSummary.create(model, context).ranking

    # Every file is serialized before any is written, so that an error leaves no partial output.
    settings = TrainingSettings(solver=solver, scaling=scaling) if solver in DESCENTS else None
    contents = {
        path: serialize_report(
            path, model, table, level=level, average=average, settings=settings, assessment=assessment
        )
        for path in report_paths
    }
    if model_path:
        contents[model_path] = encode_model(model)
    for path, content in contents.items():
        write_atomically(path, content)

    blank_rows = select_blank_target_rows(model, table)
    predictions = model.predict(blank_rows, level, average) if len(blank_rows) else pd.DataFrame()
    if as_json:
        document = serialize_fit(model, table, assessment, ranking, predictions, level)
        print_text(
            serialize_json(document | ({"search": serialize_search(search)} if search else {}), indent=2)
        )
        return
    print_sections(
        format_receipt(table),
        join_lines(list_search_lines(search) if search else []),
        *_build_model_sections(model, table.receipt_messages, assessment, ranking, level),
        *_build_prediction_sections(model, blank_rows, predictions, level, average),
        join_lines(Message("Wrote {path}", path=path) for path in contents),
    )


def _build_model_sections(
    model: Model,
    receipt: list[Text],
    assessment: Assessment | None,
    ranking: InputRanking | None,
    level: float,
) -> list[Section]:
    term_table = build_term_table(model)
    outcome = [_describe_descent_outcome(model)] if model.outcome.iterations else []
    descriptions = describe_effects(model, level)
    names = ranking.importances if ranking else descriptions
    effects = [f"- {descriptions[name]}" for name in names if name in descriptions]
    table_notes = build_table_notes(model)
    if describe_filling(model):
        table_notes.append(Message("To fit complete rows only, add --missing-rule drop."))
    return [
        join_lines([format_equation(model), *build_equation_notes(model)]),
        join_lines(
            [
                *(note for note in model.note_messages if note not in (*table_notes, *receipt)),
                *outcome,
                describe_ranges(model),
            ]
        ),
        *(_build_assessment_sections(assessment) if assessment else []),
        *(_build_ranking_sections(model, ranking) if ranking else []),
        join_lines([*effects, describe_effect_conventions(model, level)]),
        build_coefficient_table(model, level),
        join_lines(table_notes),
        term_table if len(term_table) < len(model.kept_indices) - model.spec.intercept else "",
        build_metric_table(model, model.metrics()),
    ]


def _build_ranking_sections(model: Model, ranking: InputRanking) -> list[Section]:
    if len(ranking.groups) < 2:
        return []
    return [describe_ranking(model, ranking), build_importance_table(ranking)]


def _describe_descent_outcome(model: Model) -> Message:
    outcome = model.outcome
    params = {
        "solver": SOLVERS[outcome.solver].label,
        "iterations": format_iteration_count(outcome.iterations or 0),
    }
    match outcome.status:
        case "converged":
            return Message("{solver}: converged after {iterations}.", **params)
        case "settled":
            return Message("{solver}: settled after {iterations}.", **params)
        case _:  # a descent that diverges gives no model
            return Message("{solver}: unfinished after {iterations}.", **params)


def _build_assessment_sections(assessment: Assessment) -> list[Section]:
    return [
        join_lines([describe_verdict(assessment), describe_verdict_method(assessment)]),
        join_lines(map(_describe_finding, assessment.findings))
        or Message("The checks found no problem large enough to matter."),
    ]


def _describe_finding(finding: Finding) -> Text:
    if finding.severity == "warning":
        summary = Message(
            "Warning: {title}. {details}", title=finding.title_text, details=finding.message_text
        )
    else:
        summary = Message("Note: {title}. {details}", title=finding.title_text, details=finding.message_text)
    fixes = [Message("To try: {fix}", fix=fix.label) for fix in finding.fixes]
    return join_sentences([summary, *fixes], separator="\n    ")


def _build_prediction_sections(
    model: Model, rows: pd.DataFrame, predictions: pd.DataFrame, level: float, average: bool
) -> list[Section]:
    if not len(rows):
        return []
    max_rows = _MAX_SHOWN_PREDICTIONS
    sentences = [
        Message("{target} is blank in {rows}.", target=model.spec.target, rows=format_row_count(len(rows))),
        describe_predictions(model, level, average),
        Message("The first {count} are shown; linreg predict gives them all.", count=max_rows)
        if len(rows) > max_rows
        else None,
    ]
    return [join_sentences(sentences), build_prediction_table(model, rows[:max_rows], predictions[:max_rows])]
