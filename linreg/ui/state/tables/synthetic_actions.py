"""Actions that regenerate the synthetic table in `cache`. For any other table they return `state`."""

from dataclasses import replace
from itertools import chain, cycle, islice
from typing import Any

from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.loading import open_synthetic_data
from linreg.ui.state.session import SessionState

_NEW_COEFFICIENTS = (2.0, -1.0, 0.8, -0.5, 1.2, 0.0)


def update_synthetic_data(state: SessionState, cache: ResultCache, /, **changes: Any) -> SessionState:
    """Apply `changes` to the fields of the table's configuration."""
    if not isinstance(config := state.experiment.data, SyntheticDataConfig):
        return state
    return open_synthetic_data(state, cache, replace(config, **changes))


def set_input_count(state: SessionState, cache: ResultCache, input_count: int) -> SessionState:
    """Remove or append coefficients, so that the table has `input_count` inputs."""
    if not isinstance(config := state.experiment.data, SyntheticDataConfig):
        return state
    coefficients = islice(chain(config.coefficients, cycle(_NEW_COEFFICIENTS)), input_count + 1)
    return update_synthetic_data(state, cache, coefficients=tuple(coefficients))


def set_coefficient(state: SessionState, cache: ResultCache, index: int, value: float) -> SessionState:
    """Set the coefficient at `index`, where 0 is the intercept, to `value`."""
    if not isinstance(config := state.experiment.data, SyntheticDataConfig):
        return state
    coefficients = (*config.coefficients[:index], value, *config.coefficients[index + 1 :])
    return update_synthetic_data(state, cache, coefficients=coefficients)
