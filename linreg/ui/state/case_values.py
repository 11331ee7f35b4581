"""The new case: conversions between typed text, the values in `Experiment.case`, and a model's inputs.

A stored value is a float (a number, or a date in days since 1970) or a string (a level, or text that could
not be parsed, which is "" for an emptied field).
"""

import math
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from linreg.core.errors import LinregError
from linreg.datasets.examples import EXAMPLES
from linreg.design.filters import compute_filter_mask
from linreg.design.levels import MISSING_LEVEL
from linreg.evaluation.default_case import compute_default_case
from linreg.experiment.experiment import Experiment
from linreg.model.effects import Case, build_case_frame, build_typical_case
from linreg.model.model import Model
from linreg.model.prediction.cases import ParsedCases, parse_cases
from linreg.model.prediction.row_notes import RowNotes
from linreg.sources.chunk import build_chunk, format_level
from linreg.ui.state.actions import update_batch, update_experiment, update_view
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.number_text import normalise_number_text, parse_number
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import SessionState


def set_case_value(state: SessionState, cache: ResultCache, name: str, value: float | str) -> SessionState:
    """Return `state` with the whole case stored, and `value` for the input `name`. `cache` has the model."""
    case = _complete_case(SessionResults(state, cache)) | {name: value}
    return update_batch(update_experiment(state, case=tuple(case.items())), predicted_cases=None)


def set_case_text(state: SessionState, cache: ResultCache, name: str, text: str) -> SessionState:
    """Return `state` with `text` parsed as the value of the numeric input `name`. `cache` has the model."""
    value = parse_input_text(SessionResults(state, cache).model, name, text)
    state = set_case_value(state, cache, name, value)
    return update_view(state, typed_texts=state.view.typed_texts | {name: (value, text.strip())})


def clear_default_case(state: SessionState, cache: ResultCache) -> SessionState:
    """Return `state` without its case if that is the default, which links and projects store explicitly.

    `cache` has the table.
    """
    with suppress(LinregError):  # there is no table, or the spec is invalid
        case = set(state.experiment.case)
        if case and case <= _get_table_defaults(SessionResults(state, cache)).items():
            return update_experiment(state, case=())
    return state


def get_case_values(results: SessionResults) -> dict[str, float | str]:
    """Return the case of `results` that the fields show and every output uses. It may hold unparsed text."""
    model = results.model
    stored_case, case = _complete_case(results), _get_typical_case(results)
    for name in case:
        value = _convert_stored_value(model, name, stored_case[name])
        # Invalid text stays for the user to correct, which is possible only if the input has a field.
        is_correctable = name in model.inputs and isinstance(stored_case[name], str)
        if is_correctable or _is_valid_value(model, name, value):
            case[name] = value
    return case


def get_parsed_case(results: SessionResults) -> Case:
    """Return `get_case_values(results)`, with NaN for text that is not a number."""
    levels = results.model.encoder.levels
    return {
        name: math.nan if isinstance(value, str) and name not in levels else value
        for name, value in get_case_values(results).items()
    }


def get_encodable_case(results: SessionResults) -> Case | None:
    """Return the case of `results` as `encode_case_list` takes it, or None if it has invalid text."""
    model = results.model
    if not all(_is_valid_value(model, *item) for item in get_case_values(results).items()):
        return None
    case = dict(get_parsed_case(results))
    return case | {
        name: levels[levels.missing_index]
        for name, levels in model.encoder.levels.items()
        if case[name] == ""
    }


def export_experiment(results: SessionResults) -> Experiment:
    """Return the experiment of `results` with a value for every input, as a project without data needs."""
    try:
        case = _complete_case(results)
    except LinregError:  # there is no model
        return results.experiment
    return replace(results.experiment, case=tuple(case.items()))


def build_case_row(model: Model, case: Case) -> pd.DataFrame:
    """Return `case` as a row of `model.inputs`. Unparsed text stays, for an accurate prediction note."""
    values = {name: case[name] for name in model.inputs}
    date_texts = {
        name: text
        for name, text in values.items()
        if isinstance(text, str) and name in model.encoder.date_columns
    }
    row = build_case_frame(model, [values | dict.fromkeys(date_texts, math.nan)])
    for name, text in date_texts.items():
        row[name] = text
    return row


def get_case_row(results: SessionResults) -> pd.DataFrame:
    """Return `build_case_row` for the case of `results`. It is shared, so the caller must not modify it."""
    case = get_case_values(results)
    return results.get_spec_result("case row", lambda: build_case_row(results.model, case), *case.items())


def get_case_inputs(results: SessionResults) -> ParsedCases:
    """Return `get_case_row(results)` as the model parses it, which is slow for many inputs."""
    return results.get_spec_result(
        "case inputs",
        lambda: parse_cases(results.model, get_case_row(results), RowNotes(1)),
        *get_case_values(results).items(),
    )


def _get_typical_case(results: SessionResults) -> dict[str, float | str]:
    return dict(results.get_spec_result("typical case", lambda: build_typical_case(results.model)))


def _complete_case(results: SessionResults) -> dict[str, float | str]:
    """Return the stored values, plus a default that the model accepts for each input that has none."""
    model, case = results.model, _get_typical_case(results)
    defaults = _get_table_defaults(results) if results.state.has_rows else {}
    for name in case.keys() & defaults.keys():
        if _is_valid_value(model, name, _convert_stored_value(model, name, defaults[name])):
            case[name] = defaults[name]
    return case | dict(results.experiment.case)


def _get_table_defaults(results: SessionResults) -> dict[str, float | str]:
    """Return a default for each column in `results`. It ignores the terms, so they change no field."""
    dataset, filters, allows_missing = (
        results.dataset,
        results.spec.filters,
        results.spec.missing == "indicator",
    )

    def compute_defaults() -> dict[str, float | str]:
        example_case = dict(EXAMPLES[dataset.key].case) if isinstance(dataset.key, str) else {}
        own_filters = [row_filter for row_filter in filters if row_filter.column in example_case]
        if not compute_filter_mask(own_filters, build_chunk(pd.DataFrame([example_case]), 0)).all():
            example_case = {}
        return compute_default_case(dataset.source, filters, allows_missing) | example_case

    return results.get_data_result("default case", compute_defaults, filters, allows_missing)


def parse_input_text(model: Model, name: str, text: str) -> float | str:
    """Return the number that `text` means for the numeric input `name` of `model`, or else the text."""
    number = parse_number(text, model.training.formats.get(name))
    if math.isnan(number):
        return text.strip()
    if "%" in (text := normalise_number_text(text)):  # 5% is 5 or 0.05, depending on the training values
        row = build_case_frame(model, [build_typical_case(model)])
        row[name] = text
        scaled_number = float(parse_cases(model, row, RowNotes(1)).values.numbers[name][0])
        return number if math.isnan(scaled_number) else scaled_number
    return number


def _convert_stored_value(model: Model, name: str, value: float | str) -> float | str:
    """Convert between 3.0 and the level "3", because a column can switch between number and category."""
    if levels := model.encoder.levels.get(name):
        return MISSING_LEVEL if value == "" and MISSING_LEVEL in levels else format_level(value)
    if isinstance(value, str) and name not in model.encoder.date_columns:
        # A level always has a decimal point, whatever the column's format is.
        with suppress(ValueError):
            if math.isfinite(number := float(value)) and format_level(number) == value:
                return number
    return value


def _is_valid_value(model: Model, name: str, value: float | str) -> bool:
    if value == "":
        return model.spec.missing == "indicator"
    levels = model.encoder.levels.get(name)
    return value in levels if levels else not isinstance(value, str)
