"""A table in memory, with the metadata of how it was read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from linreg.core.arrays import IntArray
from linreg.core.formatting import format_column_count, format_row_count
from linreg.core.messages import Message, Text
from linreg.io.cell_source import Layout
from linreg.io.notes.note import Note, format_quoted_list
from linreg.io.origin import Origin
from linreg.io.suitability import find_unsuitable_inputs
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.options import ReadOptions

_FORMATS_BY_DTYPE_KIND = frozendict(
    dict.fromkeys("fiu", ColumnFormat("number")), b=ColumnFormat("boolean"), M=ColumnFormat("date")
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ReadMetadata:
    """How a file was read. `Table` and `Scan` share these attributes.

    Attributes:
        name: The display name of the data, by default the file's name.
        row_count: The number of data rows.
        formats: The format of each column. Pass it as `like=` to read new cases in the same way.
        notes: What the reader inferred, changed or left out.
        unsuitable_reasons: For each column that is not a default input, the reason.
        options: The overrides that the file was read with.
        paths: The files that were read.
        layout: The sheet, encoding, separator and header row that were used.
        numeric_text_columns: The columns that were inferred to be text, although most cells are numbers.
    """

    name: str
    row_count: int
    formats: dict[str, ColumnFormat] = field(repr=False)
    notes: tuple[Note, ...] = field(repr=False)
    unsuitable_reasons: dict[str, Message] = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions, repr=False)
    paths: tuple[Path, ...] = field(default=(), repr=False)
    layout: Layout = field(default_factory=Layout, repr=False)
    numeric_text_columns: tuple[str, ...] = field(default=(), repr=False)

    @property
    def receipt_messages(self) -> list[Text]:
        """The table's size, followed by the message of each note."""
        size = Message(
            "{rows}, {columns}",
            rows=format_row_count(self.row_count),
            columns=format_column_count(len(self.formats)),
        )
        return [size, *(note.message for note in self.notes)]

    @property
    def receipt(self) -> str:
        """The table's size and the text of each note, one per line."""
        return "\n".join(map(str, self.receipt_messages))

    @property
    def left_out(self) -> dict[str, str]:
        """For each column that is not a default input, the reason as text."""
        return {column: str(reason) for column, reason in self.unsuitable_reasons.items()}

    def get_caution_messages(self, columns: Iterable[str]) -> list[Text]:
        """Return the notes of a model of `columns`: its cautions, and then `get_omission_messages`."""
        names = {columns} if isinstance(columns, str) else set(columns)
        return self._get_ambiguous_messages(names) + self.get_omission_messages(names)

    def get_omission_messages(self, names: Collection[str]) -> list[Text]:
        """Name the columns of numbers that are text, or unsuitable and not among a model's `names`."""
        messages: list[Text] = []
        if self.numeric_text_columns:
            messages.append(
                Message(
                    "These columns were read as text, although most of their cells are numbers: {columns}.",
                    columns=format_quoted_list(self.numeric_text_columns),
                )
            )
        omitted_reasons = {
            name: reason
            for name, reason in self.unsuitable_reasons.items()
            if name not in names and self.formats[str(name)].kind == "number"
        }
        return messages + [note.message for note in build_unsuitable_notes(omitted_reasons)]

    def cautions(self, columns: Iterable[str]) -> list[str]:
        """Return the text of each ambiguous note that affects a result computed from `columns`."""
        names = {columns} if isinstance(columns, str) else set(columns)
        return [str(message) for message in self._get_ambiguous_messages(names)]

    def _get_ambiguous_messages(self, names: set[str]) -> list[Text]:
        return [
            note.describe_columns(names)
            for note in self.notes
            if note.ambiguous and (not note.columns or names & set(note.columns))
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(ReadMetadata):
    """The parsed rows of a file, as `read` returns them. It also has the attributes of `ReadMetadata`.

    Attributes:
        frame: The typed values.
        row_numbers: The number in the file of each row of `frame`.
        changed_cells: For each column, the mapping that `get_changed_cells` returns.
        origins: For each file, what is needed to read its original cells again.
    """

    frame: pd.DataFrame = field(repr=False)
    row_numbers: IntArray = field(repr=False)
    changed_cells: Mapping[str, Mapping[int, str]] = field(default_factory=dict, repr=False)
    origins: tuple[Origin, ...] = field(default=(), repr=False)

    def get_changed_cells(self, column: str) -> dict[int, str]:
        """Return the source text of the respelled or unreadable cells of `column`, by position in `frame`."""
        return dict(self.changed_cells.get(column, {}))

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str) -> Table:
        """Wrap a typed `frame` as a table called `name`. Rows are numbered as in a file with a header."""
        reasons = {column: unsuitable.reason for column, unsuitable in find_unsuitable_inputs(frame).items()}
        return cls(
            name=name,
            row_count=len(frame),
            formats={
                str(label): _FORMATS_BY_DTYPE_KIND.get(dtype.kind, ColumnFormat("text"))
                for label, dtype in frame.dtypes.items()
            },
            notes=build_unsuitable_notes(reasons),
            unsuitable_reasons=reasons,
            frame=frame,
            row_numbers=np.arange(2, len(frame) + 2),
        )


def build_unsuitable_notes(reasons: Mapping[str, Text]) -> tuple[Note, ...]:
    """Return one note for each distinct reason in `reasons`, which is keyed by column name."""
    groups: dict[Text, list[str]] = defaultdict(list)
    for column, reason in reasons.items():
        groups[reason].append(str(column))
    return tuple(
        Note(
            Message(
                "Not an input by default, because {reason}: {columns}.",
                reason=reason,
                columns=format_quoted_list(columns),
            ),
            tuple(columns),
        )
        for reason, columns in groups.items()
    )
