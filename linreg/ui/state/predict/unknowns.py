"""The inverse prediction that the session state describes: its unknown input and its target values."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from linreg.core import limits
from linreg.model.effects import round_input_value
from linreg.model.what_if.inversion import list_solvable_inputs
from linreg.model.what_if.unknowns import Cases, get_unknown_formats
from linreg.ui.state.actions import update_view
from linreg.ui.state.batch_cases import read_case_file
from linreg.ui.state.case_values import get_case_row
from linreg.ui.state.predict.inputs import get_input_weights
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import CaseFile, SessionState, Upload

_VALUE_SEPARATOR = re.compile(r"\r?\n|[\t;；、]")  # never a comma, which may be part of a number


def update_inverse(state: SessionState, /, **changes: Any) -> SessionState:
    """Return `state` with `changes` to the fields of its choices for inverse prediction."""
    return update_view(state, inverse=replace(state.view.inverse, **changes))


def rank_solvable_inputs(results: SessionResults) -> list[str]:
    """Return the inputs that the model of `results` can be solved for, most important first."""
    names = list_solvable_inputs(results.model)
    return [name for name in get_input_weights(results) if name in names] if names[1:] else names


def get_default_target(results: SessionResults) -> float:
    """Return a round target value of the model of `results`, somewhat above its average."""
    model = results.model
    training = model.training
    value = model.spec.target_transform.invert(training.target_mean + training.target_sd / 4)
    return round_input_value(model, model.spec.target, float(value))


def get_fixed_inputs(results: SessionResults, name: str) -> dict[str, object]:
    """Return the inputs of the case of `results` other than `name`, as `Model.predict` takes them."""
    row = get_case_row(results)
    return {other: row[other].iloc[0] for other in results.model.inputs if other != name}


def build_unknowns_file(results: SessionResults, name: str, upload: Upload) -> CaseFile:
    """Return `upload` with the training formats of `results`, to be read as cases whose `name` is unknown."""
    return CaseFile(upload, frozendict(get_unknown_formats(results.model, name)))


def load_unknowns(results: SessionResults, name: str) -> Cases | None:
    """Return the batch of target values in `results` for the unknown input `name`, or None if it is empty."""
    inverse = results.state.view.inverse
    if inverse.file:
        return read_case_file(results, build_unknowns_file(results, name, inverse.file))
    if not (text := inverse.pasted_text.strip()):
        return None
    limits.TABLE_CELLS.enforce(len(texts := _VALUE_SEPARATOR.split(text)))
    return pd.DataFrame({results.spec.target: texts}, dtype="str")
