"""Number fields that use the cell parser. `st.number_input` drops a typed comma or suffix without notice."""

import math
import re
from collections.abc import Callable
from typing import Any

from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text
from linreg.ui.state.number_text import format_field_number, normalise_number_text, parse_number
from linreg.ui.widgets.controls import render_text_field

# A setting has no unit, so the suffix that the cell parser would strip from "5%" or "12x" is an error.
_UNITLESS_NUMBER = re.compile(r"[-+−]?[\d.,'’\s]+(?:[eE][-+]?\d+)?")


def render_number_field(
    label: Text,
    key: str,
    value: float | None,
    on_change: Callable[[Any], object],
    *,
    is_integer: bool = False,
    is_optional: bool = False,
    min_value: float = -math.inf,
    max_value: float = math.inf,
    placeholder: Text | None = None,
    help_text: Text | None = None,
) -> None:
    """Render a number field. Invalid text shows an error and keeps `value`.

    Args:
        label: The field's label.
        key: The widget key.
        value: The number to display, or None for an empty field.
        on_change: Called with the parsed value: an int, a float or None.
        is_integer: Whether the value must be an integer.
        is_optional: Whether an empty field is valid. It is reported as None.
        min_value: The inclusive lower bound.
        max_value: The inclusive upper bound.
        placeholder: The text that an empty field displays.
        help_text: The tooltip.
    """

    def parse_text(text: str) -> float | None:
        if not text:
            if is_optional:
                return None
            raise LinregError(Message("“{label}” cannot be empty. Type a number.", label=label))
        number = parse_number(text) if _UNITLESS_NUMBER.fullmatch(normalise_number_text(text)) else math.nan
        params = {"label": label, "text": text}
        if math.isnan(number):
            raise LinregError(Message("“{label}” needs a number in digits, not “{text}”.", **params))
        if is_integer and not number.is_integer():
            raise LinregError(Message("“{label}” needs a whole number, not “{text}”.", **params))
        if number < min_value:
            raise LinregError(
                Message("“{label}” must be at least {bound:,.15g}, not “{text}”.", bound=min_value, **params)
            )
        if number > max_value:
            raise LinregError(
                Message("“{label}” must be at most {bound:,.15g}, not “{text}”.", bound=max_value, **params)
            )
        return int(number) if is_integer else number

    render_text_field(
        label,
        key,
        "" if value is None else format_field_number(value),
        lambda text: on_change(parse_text(text.strip())),
        placeholder=placeholder,
        help_text=help_text,
    )
