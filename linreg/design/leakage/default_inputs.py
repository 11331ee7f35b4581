"""Omission of the target's copies from the default inputs, and the note that gives the reason."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from linreg.core.formatting import format_list
from linreg.core.messages import Message, PluralMessage
from linreg.design.leakage.copies import find_copies, find_monotone_inputs, has_exact_fit
from linreg.design.leakage.sample import TargetSample, fetch_sample_chunks
from linreg.design.spec import ModelSpec
from linreg.sources.base import Source

# For each source, the copies that were found for a target and its candidate inputs.
_copies_by_source: WeakKeyDictionary[Source, dict[tuple[str, ...], list[str]]] = WeakKeyDictionary()


def find_target_copies(source: Source, target: str, inputs: Sequence[str]) -> list[str]:
    """Return those of `inputs` that are copies of `target` in `source`, and so are not default inputs."""
    cache, key = _copies_by_source.setdefault(source, {}), (target, *inputs)
    if key not in cache:
        cache[key] = _detect_copies(source, target, inputs)
    return cache[key]


def describe_omitted_copies(source: Source, spec: ModelSpec) -> list[Message]:
    """Return a note on the copies that `find_target_copies` found in `source`, unless `spec` uses them."""
    results = _copies_by_source.get(source, {})
    copies = [name for key, names in results.items() if key[0] == spec.target for name in names]
    names = [name for name in dict.fromkeys(copies) if name not in spec.columns]
    note = PluralMessage(
        "{columns} is left out by default: it is a transformed copy of {target}, so it would give the answer "
        "away.",
        "{columns} are left out by default: they are transformed copies of {target}, so they would give the "
        "answer away.",
        count=len(names),
        columns=format_list(names),
        target=spec.target,
    )
    return [note] if names else []


def _detect_copies(source: Source, target: str, inputs: Sequence[str]) -> list[str]:
    numeric_inputs = [name for name in inputs if source.kinds[name] == "number"]
    if source.kinds[target] != "number" or not numeric_inputs or len(inputs) < 2 or not source.row_count:
        return []
    # A copy is monotone in the first rows too. They need no pass, and nearly always rule out every input.
    head = TargetSample.create(source, target, [source.read_head([target, *numeric_inputs])])
    if len(np.unique(head.target)) > 1 and not find_monotone_inputs(head):
        return []
    sample = TargetSample.create(source, target, fetch_sample_chunks(source, [target, *inputs]))
    copies = find_copies(sample)
    return [] if copies and has_exact_fit(sample) else copies
