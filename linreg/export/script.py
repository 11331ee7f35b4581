"""Python scripts that reproduce a result. Only their comments are translated."""

import inspect
import re
from dataclasses import dataclass, field, replace
from functools import partial, reduce

from linreg.datasets.examples import EXAMPLES
from linreg.datasets.synthetic import DEFAULT_COEFFICIENTS, SyntheticDataConfig
from linreg.design.filters import LevelFilter, RowFilter
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term, to_term
from linreg.design.transforms.base import Transform
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.registry import TRANSFORMS
from linreg.experiment.experiment import Experiment
from linreg.experiment.playground import DrawnPoints
from linreg.export.python_source import Expression, format_call, format_inline_call, format_literal
from linreg.export.script_comments import SCRIPT_COMMENTS
from linreg.export.templates import render_template
from linreg.model.effects import build_typical_case
from linreg.model.model import Model
from linreg.model.prediction.cases import format_input_value
from linreg.parsing.options import ColumnOptions, ReadOptions
from linreg.solvers.registry import DESCENTS
from linreg.solvers.sgd import get_default_batch_size

type Keywords = dict[str, object]

_NUMBER_LEVEL = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")


@dataclass(frozen=True)
class DataOrigin:
    """The user's file, and how it was read.

    Attributes:
        file_name: The name or path that the script reads.
        options: The read options.
        target_name: The name of a separate file that holds the target, if any.
        is_scanned: Whether the file is opened with `scan` instead of `read`.
        pasted_text: Pasted cells, which the script embeds because they have no file.
    """

    file_name: str
    options: ReadOptions = field(default_factory=ReadOptions)
    target_name: str | None = None
    is_scanned: bool = False
    pasted_text: str | None = field(default=None, repr=False)


def generate_script(model: Model, experiment: Experiment, origin: DataOrigin | None) -> str:
    """Return a script that uses linreg to read the data, fit `model` and predict the case of `experiment`.

    `origin` is None for example or synthetic data.
    """
    settings, solver = experiment.settings, model.outcome.solver
    spec_arguments, table = _build_spec_arguments(model.spec), Expression("table")
    lines = [
        "import linreg as lr",
        "",
        _format_read_statement(experiment, origin),
        "print(table.receipt)",
        "",
    ]
    solver_arguments: Keywords = {} if solver == "exact" else {"solver": solver, "scaling": settings.scaling}
    if solver in DESCENTS:
        solver_arguments |= settings.get_solver_options(solver)
    if solver == settings.solver and settings.alphas:
        lines += [
            format_call(
                "race = lr.sweep", table, **spec_arguments, alphas=settings.alphas, **solver_arguments
            ),
            "print(race)",
            "",
        ]
        has_selected_rate = experiment.followed in settings.alphas
        solver_arguments["alpha"] = (
            experiment.followed if has_selected_rate else Expression("race.best.alpha")
        )
    level_argument = _omit_defaults(level=(experiment.level, 0.95))
    average_argument = {"average": True} if experiment.average else {}
    case = {
        name: format_input_value(model, name, value)
        if name in model.encoder.date_columns and not isinstance(value, str)
        else value
        for name, value in _build_case(model, experiment).items()
    }
    lines += [
        format_call("model = lr.fit", table, **spec_arguments, **solver_arguments),
        f"print({format_call('model.coefficients', **level_argument)})",
        "print(model.metrics())",
        "",
        f"case = {format_literal(case)}",
        format_call("found = model.predict", Expression("case"), **level_argument, **average_argument),
        "print(found.to_string())",
    ]
    return "\n".join(lines) + "\n"


def generate_numpy_script(
    model: Model, experiment: Experiment, alpha: float, origin: DataOrigin | None
) -> str | None:
    """Return a script that runs gradient descent on the rows in NumPy.

    Args:
        model: The model to fit.
        experiment: Supplies the solver settings and the case to predict.
        alpha: The learning rate.
        origin: The user's file, or None for example or synthetic data.

    Returns:
        None if `model` has a penalty, or an input that is not an untransformed number.
    """
    spec, settings = model.spec, experiment.settings
    is_supported = all(term == to_term(term.input_columns[0]) for term in spec.terms)
    if not is_supported or model.encoder.date_columns or spec.penalty:
        return None
    case = _build_case(model, experiment)
    inputs = model.inputs
    indicated_inputs = [column.input_columns[0] for column in model.columns if column.is_missing_indicator]
    in_memory_origin = origin and replace(origin, is_scanned=False)
    return render_template(
        "descent.py.jinja",
        read_statement=_format_read_statement(experiment, in_memory_origin),
        spec=spec,
        inputs=inputs,
        conditions=[condition for item in spec.filters for condition in _format_conditions(item)],
        fill_values=[model.encoder.fill_values[name] for name in inputs if name in model.encoder.fills],
        indicated_indices=[inputs.index(name) for name in indicated_inputs],
        case=[Expression("np.nan") if isinstance(value, str) else value for value in case.values()],
        has_constant=not model.training.standard_deviations[int(spec.intercept) :].all(),
        settings=settings,
        batch_size=min(
            settings.batch_size or get_default_batch_size(len(model.kept_indices)), model.training.rows_used
        ),
        alpha=alpha,
        format_literal=format_literal,
        comments=SCRIPT_COMMENTS,
    )


def _build_case(model: Model, experiment: Experiment) -> dict[str, float | str]:
    """Invalid values are kept, so that the script gives no prediction where the page gives none."""
    example_case = EXAMPLES[experiment.data].case if isinstance(experiment.data, str) else {}
    case = {**build_typical_case(model), **example_case, **dict(experiment.case)}
    return {name: case[name] for name in model.inputs}


def _format_read_statement(experiment: Experiment, origin: DataOrigin | None) -> str:
    if origin is None and isinstance(experiment.data, SyntheticDataConfig):
        return format_call("table = lr.mock", **_build_mock_arguments(experiment.data))
    if origin is None and isinstance(experiment.data, DrawnPoints):
        table = experiment.data.generate_table()
        origin = DataOrigin(table.name, pasted_text=table.frame.to_csv(index=False, lineterminator="\n"))
    if origin is None and isinstance(experiment.data, str):
        return format_call("table = lr.example", experiment.data)
    origin = origin or DataOrigin("your-table.csv")
    arguments = _omit_defaults(target_file=(origin.target_name, None)) | _build_read_arguments(origin.options)
    if origin.pasted_text is None:
        return format_call(
            f"table = lr.{'scan' if origin.is_scanned else 'read'}", origin.file_name, **arguments
        )
    literals = [f"    {format_literal(line)}" for line in origin.pasted_text.splitlines(keepends=True)]
    read_call = format_call(
        "table = lr.read", Expression("cells.encode()"), name=origin.file_name, **arguments
    )
    return "\n".join(["cells = (", *literals, ")", read_call])


# The keywords in the functions below are the public API's. They are independent of the fields' names.


def _build_mock_arguments(config: SyntheticDataConfig) -> Keywords:
    return {"rows": config.row_count} | _omit_defaults(
        noise=(config.noise, 0),
        seed=(config.seed, 0),
        coefficients=(config.coefficients, DEFAULT_COEFFICIENTS),
        correlation=(config.correlation, 0),
        scale_ratio=(config.scale_ratio, 1),
        outliers=(config.outliers, 0),
        curve=(config.curve, 0),
        uneven=(config.uneven, 0),
    )


def _build_read_arguments(options: ReadOptions) -> Keywords:
    return _omit_defaults(
        sheet=(options.sheet, None),
        encoding=(options.encoding, None),
        separator=(options.separator, None),
        header=(options.header, None),
        units_row=(options.units_row, None),
        keep_rows=(options.keep_rows, ()),
        skip_rows=(options.skip_rows, ()),
        decimal=(options.decimal, None),
        day_first=(options.day_first, None),
        missing=(options.missing, ()),
        transpose=(options.transpose or None, None),
        rules=(dict(options.rules), {}),
        columns=({column.name: _build_column_arguments(column) for column in options.columns}, {}),
    )


def _build_column_arguments(options: ColumnOptions) -> Keywords:
    return _omit_defaults(
        kind=(options.kind, None),
        decimal=(options.decimal, None),
        day_first=(options.day_first, None),
        missing=(options.missing, ()),
        na_is_level=(options.na_is_level, None),
        keep_spellings=(options.keep_spellings, None),
        date_pattern=(options.date_pattern, None),
        last_year=(options.last_year, None),
        time_unit=(options.time_unit, None),
        censored=(options.censored, None),
        rules=(dict(options.rules), {}),
    )


def _build_spec_arguments(spec: ModelSpec) -> Keywords:
    required_arguments: Keywords = {
        "target": _format_transform(spec.target_transform),
        "features": [_format_term(term) for term in spec.terms],
    }
    return required_arguments | _omit_defaults(
        intercept=(spec.intercept, True),
        weights=(_format_weights(spec), None),
        filters=([_format_filter(row_filter) for row_filter in spec.filters], []),
        without_rows=(spec.without_rows, ()),
        missing=(spec.missing, "drop"),
        robust=(spec.robust, None),
        time=(spec.time, None),
        groups=(spec.groups, None),
        penalty=(spec.penalty, None),
        strength=(spec.strength, None),
        optimism=(spec.optimism, None),
    )


def _format_weights(spec: ModelSpec) -> str | None:
    if spec.weight_exponent == 1:
        return spec.weights
    return format_inline_call("lr.reciprocal", spec.weights, power=-spec.weight_exponent)


def _format_filter(row_filter: RowFilter) -> str:
    if isinstance(row_filter, LevelFilter):
        return format_inline_call("lr.LevelFilter", row_filter.column, row_filter.levels)
    bounds = _omit_defaults(low=(row_filter.low, None), high=(row_filter.high, None))
    return format_inline_call("lr.RangeFilter", row_filter.column, **bounds)


def _format_conditions(row_filter: RowFilter) -> list[str]:
    """Return pandas expressions on `rows` that together select what `row_filter` keeps."""
    column = f"rows[{format_literal(row_filter.column)}]"
    if isinstance(row_filter, LevelFilter):
        # A column of numbers has levels too, and the script cannot tell which kind it will read.
        numbers = [float(level) for level in row_filter.levels if _NUMBER_LEVEL.fullmatch(level)]
        return [f"{column}.isin({format_literal([*row_filter.levels, *numbers])})"]
    upper_column = f"{column}.dt.normalize()" if row_filter.has_whole_last_day else column
    comparisons = [(column, ">=", row_filter.low), (upper_column, "<=", row_filter.high)]
    return [
        f"{left} {sign} {format_literal(bound)}" for left, sign, bound in comparisons if bound is not None
    ]


def _format_term(term: Term) -> str:
    return reduce(partial(format_inline_call, "lr.interact"), map(_format_transform, term.transforms))


def _format_transform(transform: Transform) -> str:
    if isinstance(transform, Identity):
        return transform.column
    parameters = inspect.signature(TRANSFORMS[transform.function_name]).parameters.values()
    args, kwargs = [], {}
    for parameter, argument in zip(parameters, transform.arguments, strict=True):
        value = _format_transform(argument) if isinstance(argument, Transform) else argument
        if parameter.default is parameter.empty:
            args.append(value)
        elif value is not None:
            kwargs[parameter.name] = value
    return format_inline_call(f"lr.{transform.function_name}", *args, **kwargs)


def _omit_defaults(**arguments: tuple[object, object]) -> Keywords:
    """Each keyword maps to its value and the public API's default. Return the values that differ."""
    return {keyword: value for keyword, (value, default) in arguments.items() if value != default}
