"""Argument validation. Each error names the parameter and the rejected value."""

import inspect
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from numbers import Real
from typing import Any

from linreg.core.errors import LinregError, UnknownOptionError
from linreg.core.formatting import format_list
from linreg.core.messages import Message

_MAX_MAGNITUDE = 1e100


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def validate_integer(name: str, value: Any, minimum: int = 1) -> int:
    """Return `value` as an int, or raise LinregError for parameter `name` if it is below `minimum`."""
    if _is_number(value) and value % 1 == 0 and value >= minimum:
        return int(value)
    raise LinregError(
        Message(
            "{name} must be an integer of at least {minimum}, got {value}.",
            name=name,
            minimum=minimum,
            value=repr(value),
        )
    )


def validate_number(
    name: str,
    value: Any,
    *,
    above: float | None = None,
    minimum: float | None = None,
    below: float = _MAX_MAGNITUDE,
) -> float:
    """Return `value` as a float, or raise LinregError.

    Args:
        name: The parameter's name, for the error message.
        value: The argument. Its magnitude must be below 1e100.
        above: An exclusive lower bound.
        minimum: An inclusive lower bound. Give at most one of `above` and `minimum`.
        below: An exclusive upper bound.
    """
    if _is_number(value) and abs(value) < _MAX_MAGNITUDE:
        number = float(value)
        if (above is None or number > above) and (minimum is None or number >= minimum) and number < below:
            return number
    params = {"name": name, "value": repr(value), "above": above, "minimum": minimum, "below": below}
    has_upper_bound = below < _MAX_MAGNITUDE
    if above is not None and has_upper_bound:
        message = Message(
            "{name} must be a number above {above:g} and below {below:g}, got {value}.", **params
        )
    elif above is not None:
        message = Message("{name} must be a number above {above:g}, got {value}.", **params)
    elif minimum is not None and has_upper_bound:
        message = Message(
            "{name} must be a number of at least {minimum:g} and below {below:g}, got {value}.", **params
        )
    elif minimum is not None:
        message = Message("{name} must be a number of at least {minimum:g}, got {value}.", **params)
    else:
        message = Message("{name} must be a number of magnitude below {below:g}, got {value}.", **params)
    raise LinregError(message)


def validate_level(value: object) -> float:
    """Return `value` as a confidence level between 0 and 1, or raise LinregError."""
    try:
        return validate_number("level", value, above=0, below=1)
    except LinregError:
        message = Message(
            "level must be a number above 0 and below 1, such as 0.95 for 95%, got {value}.",
            value=repr(value),
        )
        raise LinregError(message) from None


def validate_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`, or raise LinregError for parameter `name`."""
    if isinstance(value, str) and value in choices:
        return value
    raise LinregError(
        Message(
            "{name} must be {choices}, got {value}.",
            name=name,
            choices=format_list(list(choices), 20, style="or"),
            value=repr(value),
        )
    )


def validate_option_names(owner: str, names: Iterable[str], accepted: Collection[str]) -> None:
    """Raise UnknownOptionError if any of `names` is not among the `accepted` options of `owner`."""
    for name in names:
        if name not in accepted:
            raise UnknownOptionError(
                Message(
                    "{owner} has no option {name}. Its options are {options}.",
                    owner=owner,
                    name=name,
                    options=format_list(list(accepted), 30),
                )
            )


def reject_unknown_keywords[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a public `function`, so that a mistyped keyword raises a LinregError like any bad input."""
    accepted = dict.fromkeys(inspect.signature(function).parameters)

    @wraps(function)
    def call_function(*args: P.args, **kwargs: P.kwargs) -> R:
        validate_option_names(function.__name__, kwargs, accepted)
        return function(*args, **kwargs)

    return call_function
