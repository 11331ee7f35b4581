"""The `Note` and `Choice` types of a receipt, and the formatting that its notes share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from linreg.core.formatting import format_list, format_row_list
from linreg.core.messages import Message, Text, TextList
from linreg.parsing.options import ReadOptions

_MAX_LISTED_ITEMS = 6
_MAX_QUOTED_LENGTH = 40
_MAX_RETAINED_ROW_NUMBERS = 1000


@dataclass(frozen=True)
class Choice:
    """An alternative reading of a file. To apply it, read the file again with `options`."""

    message: Text
    options: ReadOptions

    @property
    def label(self) -> str:
        """The rendered `message`."""
        return str(self.message)


@dataclass(frozen=True)
class Note:
    """One line of a receipt: something that the reader inferred, changed or left out.

    Args:
        message: One or more whole sentences.
        columns: The columns that the note concerns. Empty if it concerns whole rows or the file.
        ambiguous: Whether the file supports another reading, so that results carry the note as a caution.
        choices: The options that change or confirm the reading.
    """

    message: Text
    columns: tuple[str, ...] = ()
    ambiguous: bool = False
    choices: tuple[Choice, ...] = ()

    @property
    def text(self) -> str:
        """The rendered `message`."""
        return str(self.message)

    def describe_columns(self, names: Collection[str]) -> Text:
        """Return `message`, with its list of columns reduced to those in `names`."""
        message = self.message
        if type(message) is not Message or "columns" not in message.params or not self.columns:
            return message
        columns = format_quoted_list(name for name in self.columns if name in names)
        # Babel extracts the template where the original message is built.
        return type(message)(message.msgid, **(message.params | {"columns": columns}))


@dataclass
class RowCounter:
    """A count of rows, with the numbers of the first 1,000 only, so that memory use is bounded."""

    count: int = 0
    row_numbers: list[int] = field(default_factory=list)

    def add_rows(self, row_numbers: Sequence[int]) -> None:
        """Count `row_numbers`, and retain them up to the limit."""
        self.count += len(row_numbers)
        self.row_numbers += row_numbers[: _MAX_RETAINED_ROW_NUMBERS - len(self.row_numbers)]

    def format_rows(self) -> Message:
        """Return the counted rows as `format_receipt_rows` formats them."""
        return format_receipt_rows(self.row_numbers, self.count)


def format_quoted(text: str) -> Message:
    """Return `text` in quotation marks, on one line and truncated to 40 characters."""
    text = text.replace("\n", " ").replace("\r", " ")
    if len(text) > _MAX_QUOTED_LENGTH:
        text = text[: _MAX_QUOTED_LENGTH - 1] + "…"
    return Message("“{text}”", text=text)


def format_receipt_list(items: Iterable[object]) -> TextList:
    """Return a list that names the first six `items` and counts the others."""
    return format_list(list(items), _MAX_LISTED_ITEMS)


def format_quoted_list(texts: Iterable[str]) -> TextList:
    """Return `format_receipt_list` of `texts`, each in quotation marks."""
    return format_receipt_list(map(format_quoted, texts))


def format_receipt_rows(row_numbers: Sequence[int], total: int | None = None) -> Message:
    """Return ascending `row_numbers` as "rows 4 and 7", or as "rows 3 to 9" if they are consecutive.

    `total` is the number of rows, if `row_numbers` holds only the first of them.
    """
    total = total or len(row_numbers)
    if total == len(row_numbers) > 2 and row_numbers[-1] - row_numbers[0] == total - 1:
        return Message("rows {first} to {last}", first=row_numbers[0], last=row_numbers[-1])
    return format_row_list(row_numbers, total, _MAX_LISTED_ITEMS)
