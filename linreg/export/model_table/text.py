"""Text that every format can hold."""

import re

# XML forbids most of these, and the others would break a line inside a cell.
_UNPRINTABLE_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def render_line(text: object) -> str:
    """Render `text` on one line. Control characters become spaces or replacement characters."""
    return _UNPRINTABLE_CHARACTER.sub(lambda match: " " if match[0].isspace() else "\ufffd", str(text))
