"""Building a spec from the public arguments, and validating it against a table."""

import difflib
from collections.abc import Iterable
from dataclasses import replace

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.core.names import match_names
from linreg.core.validation import validate_choice, validate_integer, validate_number
from linreg.design.filters import LevelFilter, RangeFilter, RowFilter
from linreg.design.leakage.default_inputs import find_target_copies
from linreg.design.rows.counts import choose_missing_rule
from linreg.design.rows.validation import match_filter_levels, require_rows_exist
from linreg.design.spec import MISSING_RULES, PENALTIES, ModelSpec, SearchOptimism
from linreg.design.terms import Feature, Term, to_term
from linreg.design.transforms.base import ResolvedColumns, ScalarTransform, Transform, build_category_error
from linreg.design.transforms.category import Category
from linreg.design.transforms.number import Number
from linreg.design.transforms.power import build_power, split_power
from linreg.design.transforms.spline import Spline
from linreg.design.weights import Reciprocal
from linreg.sources.base import Source


def build_spec(
    source: Source,
    target: Feature,
    features: Iterable[Feature] | Feature | None = None,
    *,
    intercept: bool = True,
    weights: str | Reciprocal | None = None,
    filters: Iterable[RowFilter] | RowFilter | None = (),
    without_rows: Iterable[int] | int = (),
    missing: str = "auto",
    robust: bool | None = None,
    time: str | bool | None = None,
    groups: str | bool | None = None,
    penalty: str | None = None,
    strength: float | None = None,
    optimism: tuple[float, float] | None = None,
) -> ModelSpec:
    """Return a spec that is resolved against `source`. The other parameters are those of `linreg.fit`."""
    validate_choice("missing", missing, ["auto", *MISSING_RULES])
    target_transform, *other_factors = to_term(target).transforms
    if other_factors or not isinstance(target_transform, ScalarTransform):
        raise LinregError(Message("The target must be a column of numbers, or its log or square root."))
    target_column = find_column(source, target_transform.column)
    weight_exponent = 1.0
    if isinstance(weights, Reciprocal):
        weight_exponent = -weights.power
        weights = weights.column
    row_numbers = without_rows if isinstance(without_rows, Iterable) else [without_rows]
    spec = ModelSpec(
        replace(target_transform, column=target_column),
        (),
        intercept=bool(intercept),
        weights=None if weights is None else find_column(source, str(weights)),
        weight_exponent=weight_exponent,
        filters=_collect_filters(filters),
        without_rows=tuple(sorted({validate_integer("without_rows", number, 0) for number in row_numbers})),
        missing="drop" if missing == "auto" else missing,
        robust=None if robust is None else bool(robust),
        time=time,
        groups=groups,
        penalty=penalty,
        strength=strength,
        optimism=None if optimism is None else _validate_optimism(optimism),
    )
    spec = _resolve_row_options(spec, source)
    spec = replace(spec, filters=tuple(match_filter_levels(item, source) for item in spec.filters))
    if spec.without_rows:
        require_rows_exist(spec, source)
    if features is None:
        return (
            use_default_inputs(spec, source) if missing == "auto" else _resolve_default_inputs(spec, source)
        )
    features = [features] if isinstance(features, str | int | Term) else features
    return resolve_spec(replace(spec, terms=tuple(map(to_term, features))), source)


def use_default_inputs(spec: ModelSpec, source: Source) -> ModelSpec:
    """Return `spec` with the default inputs of `source`, and the missing-value rule that suits them."""
    spec = _resolve_default_inputs(spec, source)
    return replace(spec, missing=choose_missing_rule(source, spec))


def _resolve_default_inputs(spec: ModelSpec, source: Source) -> ModelSpec:
    _require_numeric_roles(spec, source)
    inputs = get_default_inputs(source, spec.target, *spec.reserved_columns)
    return resolve_spec(replace(spec, terms=tuple(map(to_term, inputs))), source)


def get_default_inputs(source: Source, target: str, *excluded_columns: str | None) -> list[str]:
    """Return the columns of `source` that are suitable to predict `target`, except `excluded_columns`."""
    omitted = {target, *excluded_columns, *source.get_unsuitable_inputs()}
    inputs = [name for name in source.kinds if name not in omitted]
    copies = find_target_copies(source, target, inputs)
    return [name for name in inputs if name not in copies]


def resolve_spec(spec: ModelSpec, source: Source) -> ModelSpec:
    """Return `spec` with the column names and the categories of `source`, or raise LinregError."""
    _require_numeric_roles(spec, source)
    if not spec.terms:
        raise _build_no_inputs_error(spec, source)
    limits.MODEL_COLUMNS.enforce(len(spec.terms), Message("Choose fewer inputs."))
    spec = replace(spec, terms=_resolve_terms(spec, source))
    if spec.target in spec.inputs:
        raise LinregError(
            Message("{column} is the target, so it cannot be an input too.", column=spec.target)
        )
    return _resolve_penalty(_resolve_row_options(spec, source))


def find_column(source: Source, name: str) -> str:
    """Return the spelling in `source` of the column `name`, or raise LinregError with a suggestion."""
    if name in source.kinds:
        return name
    columns = list(source.kinds)
    if len(indices := match_names([name], columns).get(name, [])) == 1:
        return columns[indices[0]]
    suggestions = difflib.get_close_matches(name, columns, n=1)
    sentences = [
        Message("There is no column named {name}.", name=name),
        *(Message("Did you mean {name}?", name=suggestion) for suggestion in suggestions),
        Message("The columns are {columns}.", columns=format_list(columns, 30)),
    ]
    raise LinregError(join_sentences(sentences))


def _collect_filters(filters: object) -> tuple[RowFilter, ...]:
    items = list(filters) if isinstance(filters, Iterable) else [] if filters is None else [filters]
    valid_items = tuple(item for item in items if isinstance(item, LevelFilter | RangeFilter))
    if len(valid_items) < len(items):
        raise LinregError(
            Message(
                "filters must be a list of LevelFilter and RangeFilter, got {value}.", value=repr(filters)
            )
        )
    return valid_items


def _validate_optimism(optimism: object) -> SearchOptimism:
    if not isinstance(optimism, tuple | list) or len(optimism) != 2:
        raise LinregError(Message("optimism must be a pair of numbers, got {value}.", value=repr(optimism)))
    return SearchOptimism(*(validate_number("optimism", ratio, above=0) for ratio in optimism))


def _resolve_row_options(spec: ModelSpec, source: Source) -> ModelSpec:
    """Resolve the columns that `spec` names in `filters`, `time` and `groups`."""

    def resolve_role(value: str | bool | None) -> str | bool | None:
        if value is None or isinstance(value, bool):
            return value
        if (name := find_column(source, str(value))) == spec.target:
            raise LinregError(
                Message("{column} is the target, so it cannot order or group the rows.", column=name)
            )
        return name

    time, groups = resolve_role(spec.time), resolve_role(spec.groups)
    if isinstance(time, str) and source.kinds[time] == "text":
        raise LinregError(
            Message("time must name a column of dates or numbers, but {column} holds text.", column=time)
        )
    names = [find_column(source, row_filter.column) for row_filter in spec.filters]
    filters = (
        item.resolve_column(name, source.kinds[name]) for item, name in zip(spec.filters, names, strict=True)
    )
    return replace(spec, filters=tuple(filters), time=time, groups=groups)


def _require_numeric_roles(spec: ModelSpec, source: Source) -> None:
    target, weights = spec.target, spec.weights
    target_kind = source.kinds[find_column(source, target)]
    weights_kind = "number" if weights is None else source.kinds[find_column(source, weights)]
    if target_kind == "text":
        problem = Message("The target {column} holds text, not numbers.", column=target)
    elif target_kind == "date":
        problem = Message("The target {column} holds dates, not numbers.", column=target)
    elif weights_kind == "text":
        problem = Message("The weights column {column} holds text, not numbers.", column=weights)
    elif weights_kind == "date":
        problem = Message("The weights column {column} holds dates, not numbers.", column=weights)
    else:
        return
    raise LinregError(join_sentences([problem, Message("Choose a column of numbers.")]))


def _build_no_inputs_error(spec: ModelSpec, source: Source) -> LinregError:
    summary = Message("There is no input to predict {target} from. Choose at least one.", target=spec.target)
    causes: list[Message] = [
        Message("{column} is left out by default: {reason}.", column=name, reason=reason)
        for name, reason in source.get_unsuitable_inputs().items()
        if name != spec.target
    ]
    if source.row_count < 3:
        causes = [
            PluralMessage(
                "The table has only {count:,} row, and at least 3 are needed.",
                "The table has only {count:,} rows, and at least 3 are needed.",
                count=source.row_count,
            )
        ]
    return LinregError(join_sentences([summary, *causes[:3]]))


def _resolve_penalty(spec: ModelSpec) -> ModelSpec:
    if spec.penalty is None:
        if spec.strength is not None:
            raise LinregError(Message("A strength applies only to a penalty. Choose ridge or lasso."))
        return spec
    validate_choice("penalty", spec.penalty, PENALTIES)
    if spec.robust:
        raise LinregError(
            Message(
                "A {penalty} fit has no standard errors to make robust. Choose one or the other.",
                penalty=spec.penalty,
            )
        )
    strength = None if spec.strength is None else validate_number("strength", spec.strength, above=0)
    return replace(spec, strength=strength)


def _resolve_terms(spec: ModelSpec, source: Source) -> tuple[Term, ...]:
    names = {name: find_column(source, name) for name in spec.inputs}
    # A column that is a category in one term has the same levels in all, with the last options given.
    categories = {name: Category(name) for name in names.values() if source.kinds[name] == "text"}
    requested = [transform for transform in spec.transforms if isinstance(transform, Category)]
    for category in sorted(requested, key=lambda category: category != Category(category.column)):
        categories[names[category.column]] = replace(category, column=names[category.column])
    columns = ResolvedColumns(names, source.kinds, categories)

    # A column that is listed both alone and with powers is one term.
    degrees: dict[tuple[Transform, ...], int] = {}
    for term in spec.terms:
        first, *others = _resolve_factors(term, columns)
        base, degree = split_power(first)
        degrees[base, *others] = max(degree, degrees.get((base, *others), 1))
    # A spline includes the straight line.
    for key in [(key[0].base,) for key in degrees if len(key) == 1 and isinstance(key[0], Spline)]:
        if degrees.get(key) == 1:
            del degrees[key]
    # Interactions go last, so that each follows its own factors.
    return tuple(Term((build_power(key[0], degrees[key]), *key[1:])) for key in sorted(degrees, key=len))


def _resolve_factors(term: Term, columns: ResolvedColumns) -> list[Transform]:
    factors: list[Transform] = []
    for transform in (transform.resolve_columns(columns) for transform in term.transforms):
        if not transform.is_categorical or transform not in factors:  # an indicator is its own square
            factors.append(transform)
    first = factors[0]
    if term.is_interaction and len(factors) == 1:
        raise LinregError(
            Message("{column} cannot interact with itself. Choose two different inputs.", column=first.label)
        )
    # A category's indicators already span every function of its column alone.
    is_curve = len(factors) == len(first.input_columns) == 1 and not isinstance(first, Category | Number)
    if is_curve and first.input_columns[0] in columns.categories:
        raise build_category_error(first.input_columns[0])
    return factors
