"""The names of tables that have no file."""

from enum import StrEnum

from linreg.core.messages import Message


class TableName(StrEnum):
    """A name that is saved and compared as its English value, and that `str` and `format` translate."""

    SYNTHETIC = "Mock data"
    DRAWN_POINTS = "Drawn points"
    PASTED_CELLS = "Pasted cells"
    BYTES = "Pasted data"
    TARGET_BYTES = "Target data"
    FRAME = "the table"

    __repr__ = str.__repr__

    def __str__(self) -> str:
        return str(_LABELS[self])

    def __format__(self, format_spec: str) -> str:
        return format(str(self), format_spec)


_LABELS = frozendict(
    {
        TableName.SYNTHETIC: Message("Mock data"),
        TableName.DRAWN_POINTS: Message("Drawn points"),
        TableName.PASTED_CELLS: Message("Pasted cells"),
        TableName.BYTES: Message("Pasted data"),
        TableName.TARGET_BYTES: Message("Target data"),
        TableName.FRAME: Message("the table"),
    }
)


def restore_table_name(name: str) -> str:
    """Return the `TableName` whose value is the saved `name`, or else `name`."""
    return TableName(name) if name in TableName else name
