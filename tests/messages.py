"""Assertions on message ids and parameters, which hold in every language."""

from contextlib import contextmanager

import pytest

from linreg.core.errors import LinregError
from linreg.core.messages import Message, Paragraph, TextList


def iterate_messages(value):
    """Yield every Message in an error, a text or a list of them, including nested ones."""
    match value:
        case LinregError(message=inner) | Paragraph(sentences=inner) | TextList(items=inner):
            yield from iterate_messages(inner)
        case Message():
            yield value
            yield from iterate_messages(list(value.params.values()))
        case list() | tuple():
            for item in value:
                yield from iterate_messages(item)


def find_messages(value, msgid, /, **params):
    """Return the messages in `value` whose id contains `msgid`, and that have these `params`.

    A string parameter is compared with the rendered value, and a list with the items of a TextList.
    """
    return [
        message
        for message in iterate_messages(value)
        if (msgid in message.msgid or msgid in getattr(message, "msgid_plural", ""))
        and all(name in message.params and _is_match(message.params[name], params[name]) for name in params)
    ]


def assert_message(value, msgid, /, **params):
    """Assert that `value` contains a message that `find_messages` matches."""
    __tracebackhide__ = True
    actual = [(message.msgid, dict(message.params)) for message in iterate_messages(value)]
    assert find_messages(value, msgid, **params), f"no message {msgid!r} with {params} in {actual}"


@contextmanager
def raises_message(msgid, /, **params):
    """Expect a LinregError whose message `find_messages` matches."""
    __tracebackhide__ = True
    with pytest.raises(LinregError) as error_info:
        yield error_info
    assert_message(error_info.value, msgid, **params)


def _is_match(actual, expected):
    if isinstance(expected, list):
        return isinstance(actual, TextList) and list(map(str, actual.items)) == list(map(str, expected))
    return str(actual) == expected if isinstance(expected, str) else actual == expected
