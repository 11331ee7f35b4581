"""Descriptions of several models of one table, by how each differs from an earlier one."""

from collections.abc import Iterator, Sequence

from linreg.core.formatting import format_list, format_number, format_row_list
from linreg.core.messages import Message, Text, join_sentences
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term
from linreg.design.transforms.base import Transform
from linreg.design.transforms.category import Category
from linreg.design.transforms.spline import Spline
from linreg.presentation.text.methods import format_weights
from linreg.presentation.text.model import PENALTY_LABELS, describe_spec

type _OptionLabels = frozendict[str | bool | None, Message]

_ROBUST_LABELS: _OptionLabels = frozendict(
    {
        None: Message("with standard errors chosen automatically"),
        True: Message("with robust standard errors"),
        False: Message("with classical standard errors"),
    }
)
_TIME_LABELS: _OptionLabels = frozendict(
    {
        None: Message("with any time order detected automatically"),
        True: Message("as a series in row order"),
        False: Message("not as a series"),
    }
)
_GROUP_LABELS: _OptionLabels = frozendict(
    {
        None: Message("with any groups detected automatically"),
        True: Message("with identical rows grouped"),
        False: Message("with no groups"),
    }
)


def get_model_label(index: int) -> Message:
    """Return the name of the model at the zero-based `index`."""
    return Message("Model {number}", number=index + 1)


def describe_differences(specs: Sequence[ModelSpec]) -> list[Text]:
    """Describe the first of `specs` in full, and each other one by its changes from the nearest earlier one.

    No two different specs get the same text.
    """
    descriptions: list[Text] = [describe_spec(spec) for spec in specs[:1]]
    for index, spec in enumerate(specs[1:], 1):
        base_indices = sorted(range(index), key=lambda base: (_count_changes(specs[base], spec), -base))
        candidates = (_describe_changes(base, specs[base], spec) for base in base_indices)
        # Long lists are truncated, so two texts may coincide. No text refers to the previous spec yet.
        descriptions.append(next(text for text in candidates if text not in descriptions))
    return descriptions


def _count_changes(base: ModelSpec, spec: ModelSpec) -> int:
    return len(set(base.terms) ^ set(spec.terms)) + len(list(_iterate_option_changes(base, spec)))


def _describe_changes(base_index: int, base: ModelSpec, spec: ModelSpec) -> Message:
    changes = [*_iterate_term_changes(base, spec), *_iterate_option_changes(base, spec)]
    if not changes:
        return Message("the same terms and options as {model}", model=get_model_label(base_index))
    return Message(
        "{model}, {changes}", model=get_model_label(base_index), changes=join_sentences(changes, "; ")
    )


def _iterate_term_changes(base: ModelSpec, spec: ModelSpec) -> Iterator[Message]:
    added = [term for term in spec.terms if term not in base.terms]
    removed = [term for term in base.terms if term not in spec.terms]
    replacements = []
    for new_term in added[:]:
        if old_term := next((term for term in removed if term.input_columns == new_term.input_columns), None):
            added.remove(new_term)
            removed.remove(old_term)
            replacements.append(
                Message(
                    "{new} instead of {old}",
                    new=_describe_term(new_term, old_term),
                    old=_describe_term(old_term, new_term),
                )
            )
    if added:
        yield Message("plus {terms}", terms=format_list([term.description for term in added]))
    if removed:
        yield Message("without {terms}", terms=format_list([term.description for term in removed]))
    if replacements:
        yield Message("with {replacements}", replacements=format_list(replacements, 4))


def _describe_term(term: Term, other_term: Term) -> Text:
    """A category and a number have the same label, as do categories with different baselines."""
    if term.description != other_term.description:
        return term.description
    return join_sentences(map(_describe_transform, term.transforms), " × ")


def _describe_transform(transform: Transform) -> Text:
    match transform:
        case Spline(df=df):
            return Message("{label} with {df} degrees of freedom", label=transform.label, df=df)
        case Category(column, baseline, min_count):
            labels = [
                Message("{column} as a category", column=column),
                None if baseline is None else Message("(baseline {level})", level=baseline),
                Message("(levels with under {count:,} rows pooled)", count=min_count) if min_count else None,
            ]
            return join_sentences(labels)
    return transform.description


def _iterate_option_changes(base: ModelSpec, spec: ModelSpec) -> Iterator[Text]:
    if spec.target_transform != base.target_transform:
        yield Message("predicting {target}", target=spec.target_label)
    if spec.intercept != base.intercept:
        yield Message("with an intercept") if spec.intercept else Message("with no intercept")
    if (spec.weights, spec.weight_exponent) != (base.weights, base.weight_exponent):
        yield (
            Message("weighted by {column}", column=format_weights(spec))
            if spec.weights
            else Message("unweighted")
        )
    if added_filters := [item.description for item in spec.filters if item not in base.filters]:
        yield Message("only where {conditions}", conditions=format_list(added_filters))
    if removed_filters := [item.description for item in base.filters if item not in spec.filters]:
        yield Message("not only where {conditions}", conditions=format_list(removed_filters))
    if excluded_rows := sorted(set(spec.without_rows) - set(base.without_rows)):
        yield Message("without {rows}", rows=format_row_list(excluded_rows))
    if restored_rows := sorted(set(base.without_rows) - set(spec.without_rows)):
        yield Message("with {rows}", rows=format_row_list(restored_rows))
    if spec.missing != base.missing:
        is_filled = spec.missing == "indicator"
        yield Message("with missing values filled in") if is_filled else Message("on complete rows only")
    if (spec.penalty, spec.strength) != (base.penalty, base.strength):
        yield _describe_penalty(spec)
    if spec.robust != base.robust:
        yield _ROBUST_LABELS[spec.robust]
    if spec.time != base.time:
        yield _TIME_LABELS.get(spec.time) or Message("as a series ordered by {column}", column=spec.time)
    if spec.groups != base.groups:
        yield _GROUP_LABELS.get(spec.groups) or Message("grouped by {column}", column=spec.groups)
    if bool(spec.optimism) != bool(base.optimism):
        yield Message("chosen by a search") if spec.optimism else Message("chosen manually")


def _describe_penalty(spec: ModelSpec) -> Message:
    if not spec.penalty:
        return Message("with no penalty")
    penalty = PENALTY_LABELS[spec.penalty]
    if spec.strength is None:
        return Message("with a {penalty} penalty", penalty=penalty)
    return Message(
        "with a {penalty} penalty of strength {strength}",
        penalty=penalty,
        strength=format_number(spec.strength),
    )
