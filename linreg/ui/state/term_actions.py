"""Actions that change the target, the inputs and their terms, the weights and the filters."""

from collections.abc import Sequence
from dataclasses import replace

from linreg.core.errors import LinregError
from linreg.core.messages import join_sentences
from linreg.design.filters import RowFilter
from linreg.design.leakage.default_inputs import describe_omitted_copies, find_target_copies
from linreg.design.resolution import resolve_spec, use_default_inputs
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term, to_term
from linreg.design.transforms.base import Transform
from linreg.design.transforms.category import Category
from linreg.design.transforms.date_part import DatePart, date_part
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.number import Number
from linreg.design.transforms.spline import Spline
from linreg.design.weights import Reciprocal
from linreg.least_squares.solve import PenaltyRequiredError
from linreg.ui.state.actions import announce_change, update_batch, update_experiment
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.history import extend_history, find_experiment
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import BlankTargetRows, SessionState


def set_target(state: SessionState, cache: ResultCache, name: str) -> SessionState:
    """Return `state` with the column `name` as its target. `cache` supplies the table.

    If that column was the target before, its spec and pins are restored.
    """
    results = SessionResults(state, cache)
    dataset, previous = results.dataset, state.experiment.spec
    source = dataset.source
    if source.kinds[name] != "number":
        resolve_spec(ModelSpec(Identity(name), previous.terms), source)  # raises, with the reason
    earlier = find_experiment(results, dataset.schema, state.experiment.data, name)
    state = replace(state, history=extend_history(results), is_target_inferred=False)
    if isinstance(cases := state.batch.predicted_cases, BlankTargetRows) and cases.target != name:
        state = update_batch(state, predicted_cases=None)
    if earlier:
        return update_experiment(state, spec=earlier.spec, pins=earlier.pins)
    spec = replace(
        previous.drop_input(name),
        target_transform=Identity(name),
        without_rows=(),
        optimism=None,
        time=None if previous.time == name else previous.time,
        groups=None if previous.groups == name else previous.groups,
    )
    if spec.weights == name and spec.weight_exponent == 1:
        spec = replace(spec, weights=None)
    default_spec = dataset.build_default_spec(previous.target)
    if previous.terms == default_spec.terms:
        spec = use_default_inputs(spec, source)
        if previous.missing != default_spec.missing:
            spec = replace(spec, missing=previous.missing)
    elif copies := find_target_copies(source, name, spec.inputs):
        for copy in copies:
            spec = spec.drop_input(copy)
        state = announce_change(state, join_sentences(describe_omitted_copies(source, spec)))
    return update_experiment(state, spec=spec, pins=())


def set_inputs(state: SessionState, names: Sequence[str]) -> SessionState:
    """Return `state` with the columns `names` as its inputs. An existing input keeps its terms."""
    spec = state.experiment.spec
    kept_terms = [term for term in spec.terms if set(term.input_columns) <= set(names)]
    kept_names = {name for term in kept_terms for name in term.input_columns}
    terms = (*kept_terms, *(to_term(name) for name in names if name not in kept_names))
    return update_experiment(state, spec=replace(spec, terms=terms))


def restore_default_inputs(state: SessionState, cache: ResultCache) -> SessionState:
    """Return `state` with the default inputs, as they are, and their missing-value rule, from `cache`."""
    source = SessionResults(state, cache).dataset.source
    spec = replace(state.experiment.spec, optimism=None)  # no term of a search remains
    return update_experiment(state, spec=use_default_inputs(spec, source))


def edit_spec(state: SessionState, cache: ResultCache, spec: ModelSpec) -> SessionState:
    """Return `state` with `spec`. Raise its error if it cannot be fitted, although the current spec can.

    The error then appears beside the control that caused it, and the model stays usable. The fit is kept
    in `cache` for the page.
    """
    edited = update_experiment(state, spec=spec)
    error = _find_fit_error(edited, cache)
    if error and not isinstance(error, PenaltyRequiredError) and not _find_fit_error(state, cache):
        raise error
    return edited


def find_input_transform(spec: ModelSpec, name: str) -> Transform | None:
    """Return the transform by which the input `name` is a term of `spec` by itself, if it is one."""
    return next((term.transforms[0] for term in spec.terms if _is_input_term(term, name)), None)


def replace_input_transform(spec: ModelSpec, name: str, transform: Transform | None) -> ModelSpec:
    """Return `spec` with `transform` as the own term of the input `name`. None removes that term.

    The input's products follow it, without its powers. They take a new spline only if they had one.
    """

    def replace_factor(factor: Transform) -> Transform:
        is_kept = isinstance(factor, Number) and isinstance(transform, Category)
        if transform is None or is_kept or not _is_input_term(Term((factor,)), name):
            return factor
        return transform if isinstance(factor, Spline) and isinstance(transform, Spline) else transform.root

    own_terms = [Term((transform,))] if transform else []
    terms: list[Term] = []
    for term in spec.terms:
        terms += (
            own_terms if _is_input_term(term, name) else [Term(tuple(map(replace_factor, term.transforms)))]
        )
    return replace(spec, terms=tuple(dict.fromkeys([*terms, *own_terms])))


def list_date_parts(spec: ModelSpec, name: str) -> list[str]:
    """Return the parts of the date `name` that are terms of `spec` by themselves."""
    transforms = (term.transforms[0] for term in spec.terms if not term.is_interaction)
    return [item.part for item in transforms if isinstance(item, DatePart) and item.column == name]


def replace_date_parts(spec: ModelSpec, name: str, parts: Sequence[str]) -> ModelSpec:
    """Return `spec` with `parts` of the date `name` as terms. A removed part takes its products with it."""
    removed = {
        date_part(name, part).transforms[0] for part in list_date_parts(spec, name) if part not in parts
    }
    terms = [term for term in spec.terms if removed.isdisjoint(term.factors)]
    return replace(spec, terms=tuple(dict.fromkeys([*terms, *(date_part(name, part) for part in parts)])))


def replace_weights(spec: ModelSpec, weights: str | Reciprocal | None) -> ModelSpec:
    """Return `spec` with `weights`. A column of plain weights stops being an input."""
    if isinstance(weights, Reciprocal):
        return replace(spec, weights=weights.column, weight_exponent=-weights.power)
    return replace(spec.drop_input(weights or ""), weights=weights, weight_exponent=1.0)


def replace_filter(spec: ModelSpec, index: int, row_filter: RowFilter | None) -> ModelSpec:
    """Return `spec` with `row_filter` at `index`, which may be just past the end. None removes it."""
    filters = spec.filters
    return replace(spec, filters=(*filters[:index], *filter(None, [row_filter]), *filters[index + 1 :]))


def _is_input_term(term: Term, name: str) -> bool:
    transform = term.transforms[0]
    return (
        not term.is_interaction
        and transform.input_columns == (name,)
        and not isinstance(transform.root, DatePart)
    )


def _find_fit_error(state: SessionState, cache: ResultCache) -> LinregError | None:
    try:
        _ = SessionResults(state, cache).fit_context
    except LinregError as error:
        return error
    return None
