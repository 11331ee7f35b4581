"""The commands `linreg sweep` and `linreg compare`. Scripts depend on their JSON keys."""

from typing import Any

import click

from linreg.cli.help_text import SectionedCommand
from linreg.cli.options import (
    ALPHA_OPTION,
    DESCENT_OPTIONS,
    JSON_OPTION,
    Params,
    define_choice,
    define_option,
    define_section,
    get_solver_options,
)
from linreg.cli.read_options import READ_OPTIONS, ReadArguments, format_receipt
from linreg.cli.spec_options import SPEC_OPTIONS, SpecArguments, load_table_and_spec
from linreg.cli.terminal import join_lines, print_sections, print_text, serialize_json
from linreg.core.formatting import format_labeled
from linreg.core.messages import Message
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.model.fitting import FitContext, solve_all
from linreg.solvers.descent import Run
from linreg.solvers.registry import DESCENTS, SOLVERS, distribute_options
from linreg.solvers.solution import SolverResult
from linreg.solvers.sweep import EXERCISE_RATES, SweepResult, run_sweep
lazy from linreg.presentation.tables.solvers import (
    SOLVER_TABLE_LEGEND,
    build_solver_coefficient_table,
    build_solver_table,
    describe_solver_agreement,
)
lazy from linreg.presentation.tables.sweep import build_sweep_table
lazy from linreg.presentation.text.sweep import describe_run, describe_stability_limit, describe_sweep

_DEFAULT_SWEEP_ITERATIONS = 100


@click.command(
    "sweep",
    cls=SectionedCommand,
    options_metavar="--target COL [OPTIONS]",
    paragraphs=[Message("Compare learning rates, for 100 iterations by default.")],
    examples=[
        "linreg sweep houses.csv --target price",
        "linreg sweep houses.csv --target price --alpha 0.1 --alpha 1 --iterations 50 --scaling minmax",
        "linreg sweep ex3x.dat --target-file ex3y.dat --json",
    ],
)
@click.argument("file")
@SPEC_OPTIONS
@define_section(
    Message("Learning rates and method"),
    define_option(
        "--alpha alphas",
        "RATE",
        Message("A learning rate to compare. Repeatable."),
        type=float,
        multiple=True,
        default=EXERCISE_RATES,
        show_default=True,
    ),
    define_choice("--solver", DESCENTS, Message("The kind of descent."), default="gd"),
    *DESCENT_OPTIONS,
)
@define_section(Message("Output"), JSON_OPTION)
@READ_OPTIONS
def run_sweep_command(
    *, alphas: tuple[float, ...], solver: str, scaling: str, as_json: bool, **params: Any
) -> None:
    """Run `linreg sweep`. Each parameter is the value of the option that defines it."""
    table, context = _load_table_and_context(params)
    options = get_solver_options(params)
    if "stop" not in options:
        options.setdefault("iterations", _DEFAULT_SWEEP_ITERATIONS)
    result = run_sweep(context.build_problem(scaling), solver, alphas, **options)
    notes = context.build_model().note_messages
    if not as_json:
        print_sections(
            format_receipt(table),
            join_lines(notes),
            describe_sweep(result),
            build_sweep_table(result),
            describe_stability_limit(result),
        )
        return
    document = {
        "receipt": table.receipt,
        "notes": notes,
        "solver": result.solver,
        "scaling": scaling,
        "terms": context.least_squares.column_names,
        "best": result.best and result.best.alpha,
        "limit": result.limit,
        "suggested": result.suggested,
        "runs": [_serialize_run(result, run) for run in result.runs],
    }
    print_text(serialize_json(document))


@click.command(
    "compare",
    cls=SectionedCommand,
    options_metavar="--target COL [OPTIONS]",
    paragraphs=[Message("Solve one problem with every solver, and say whether they agree.")],
    examples=[
        "linreg compare houses.csv --target price",
        "linreg compare houses.csv --target price --scaling none --iterations 1000",
    ],
)
@click.argument("file")
@SPEC_OPTIONS
@define_section(
    Message("The descents (each takes the options that apply to it)"), ALPHA_OPTION, *DESCENT_OPTIONS
)
@define_section(Message("Output"), JSON_OPTION)
@READ_OPTIONS
def run_compare_command(*, scaling: str, as_json: bool, **params: Any) -> None:
    """Run `linreg compare`. Each parameter is the value of the option that defines it."""
    table, context = _load_table_and_context(params)
    solutions = solve_all(context.build_problem(scaling), distribute_options(get_solver_options(params)))
    notes = context.build_model().note_messages
    if as_json:
        solvers = {solution.solver: _serialize_solution(context, solution) for solution in solutions}
        print_text(serialize_json({"receipt": table.receipt, "notes": notes, "solvers": solvers}, indent=2))
        return
    print_sections(
        format_receipt(table),
        join_lines(notes),
        describe_solver_agreement(solutions),
        build_solver_table(context, solutions),
        join_lines(
            format_labeled(SOLVERS[solution.solver].label, solution.reason)
            for solution in solutions
            if solution.reason
        ),
        build_solver_coefficient_table(solutions),
        SOLVER_TABLE_LEGEND,
    )


def _load_table_and_context(params: Params) -> tuple[Table | Scan, FitContext]:
    table, source, spec = load_table_and_spec(
        SpecArguments.from_params(params), ReadArguments.from_params(params)
    )
    return table, FitContext.create(source, spec)


def _serialize_run(result: SweepResult, run: Run) -> dict[str, Any]:
    return {
        "verdict": describe_run(result, run),
        "alpha": run.alpha,
        "status": run.status,
        "costs": run.costs,
        "thetas": run.thetas,
        "converged_at": run.converged_at,
        "settled_at": run.settled_at,
    }


def _serialize_solution(context: FitContext, solution: SolverResult) -> dict[str, Any]:
    return {
        "status": solution.status,
        "iterations": solution.run.iterations if solution.run else None,
        "seconds": context.seconds + solution.seconds,
        "cost": solution.cost,
        "distance": solution.distance,
        "agrees": solution.agrees,
        "reason": solution.reason,
        "coefficients": _serialize_coefficients(solution),
    }


def _serialize_coefficients(solution: SolverResult) -> dict[str, float] | None:
    if solution.status == "diverged":
        return None
    problem = solution.problem
    coefficients = problem.to_original_coefficients(solution.theta)
    return dict(zip(problem.least_squares.column_names, coefficients, strict=True))
