"""Every size limit. docs/limits.md states them, and a test checks that it matches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from linreg.core.capacity import reserve_capacity
from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text, join_sentences

MB = 1024 * 1024


@dataclass(frozen=True)
class Limit:
    """An upper bound, with one value for shared mode and one for local mode.

    `estimate_memory` maps an amount to the peak bytes of the work on it, which a shared server reserves.
    """

    description: Message
    shared: int
    local: int
    unit: int = 1
    estimate_memory: Callable[[float], float] = lambda _: 0

    @property
    def value(self) -> int:
        return self.shared if is_shared_mode() else self.local

    def format_amount(self, amount: float) -> str:
        """Format `amount` in the unit of this limit."""
        return f"{-(-amount // MB):,.0f} MB" if self.unit == MB else f"{amount:,.0f}"

    def enforce(self, amount: float, advice: Text = "") -> None:
        """Raise LinregError with `advice` if `amount` exceeds the limit. Call this before allocating."""
        if amount > self.value:
            message = Message(
                "{limit}: {amount} is past the limit of {maximum}.",
                limit=self.description,
                amount=self.format_amount(amount),
                maximum=self.format_amount(self.value),
            )
            raise LinregError(join_sentences([message, advice]))
        reserve_capacity(int(self.estimate_memory(amount)))


FILE_BYTES = Limit(Message("File size"), 25 * MB, 1024 * MB, MB, lambda size: 10 * size)
UNPACKED_BYTES = Limit(
    Message("Unpacked size of a workbook or Parquet file"), 100 * MB, 4096 * MB, MB, lambda size: 3 * size
)
SHEET_CELLS = Limit(Message("Cells in a sheet"), 1_000_000, 30_000_000)
WORKBOOK_MEMORY = Limit(Message("Memory to open a workbook"), 300 * MB, 4096 * MB, MB)
WORKBOOK_SECONDS = Limit(Message("Seconds to open a workbook"), 30, 600)
LINE_BYTES = Limit(Message("Length of one line of a file"), 8 * MB, 8 * MB, MB)
TABLE_CELLS = Limit(
    Message("Cells in a table"), 6_000_000, 300_000_000, estimate_memory=lambda count: 30 * count
)
FILE_COLUMNS = Limit(Message("Columns in a file"), 5_000, 5_000)
MODEL_COLUMNS = Limit(
    Message("Columns in a model"), 500, 2_000, estimate_memory=lambda count: 1_300 * count**2
)
LEVELS = Limit(Message("Levels of a category"), 100, 1_000)
POWER = Limit(Message("Highest power of an input"), 12, 12)
RATES = Limit(Message("Learning rates compared at once"), 12, 100)
STEPS = Limit(Message("Rates × iterations"), 200_000, 5_000_000)
PATH_VALUES = Limit(
    Message("Rates × iterations × model columns"),
    2_000_000,
    50_000_000,
    estimate_memory=lambda count: 8 * count,
)
BATCH_ROWS = Limit(Message("Rows in a mini-batch"), 1_024, 65_536)
FOLDS = Limit(Message("Folds of a cross-validation"), 20, 100)
SEARCH_ROWS = Limit(Message("Rows on which a model is searched"), 4_000, 10_000)
SEARCH_SECONDS = Limit(Message("Seconds to search for a model"), 90, 3600)
PINS = Limit(Message("Pinned models"), 5, 5)
DRAWN_POINTS = Limit(Message("Points in the playground"), 300, 300)
MOCK_ROWS = Limit(Message("Mock rows"), 100_000, 10_000_000)
MOCK_INPUTS = Limit(Message("Mock inputs"), 20, 200)
SAVED_BYTES = Limit(
    Message("Size of a saved model or project"), 50 * MB, 2048 * MB, MB, lambda size: 5 * size
)
SAVED_VALUES = Limit(
    Message("Values in a saved model or project"),
    500_000,
    15_000_000,
    estimate_memory=lambda count: 200 * count,
)
LINK_CHARACTERS = Limit(Message("Characters in a link"), 8_000, 8_000)
LINK_BYTES = Limit(Message("Unpacked characters in a link"), 100_000, 100_000)
CHART_SECONDS = Limit(Message("Seconds to draw the charts of a report"), 60, 300)
EXCEL_ROWS = Limit(Message("Rows in an Excel file"), 1_048_575, 1_048_575)

# For all visitors together. Local mode has no queue.
HEAVY_JOB_COUNT = 2
MAX_QUEUE_LENGTH = 60

_shared: ContextVar[bool] = ContextVar("shared", default=False)


def is_shared_mode() -> bool:
    """Return whether the limits of a public server apply."""
    return _shared.get()


@contextmanager
def use_shared_mode(is_enabled: bool = True) -> Iterator[None]:
    """Apply the limits of a public server inside the `with` block, if `is_enabled`."""
    with _shared.set(is_enabled):
        yield
