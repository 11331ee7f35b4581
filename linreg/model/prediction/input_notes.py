"""Notes on single inputs. A row keeps the most severe few of each kind, so its note has a bounded length."""

from collections.abc import Callable, Sequence

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.core.messages import Message, PluralMessage
from linreg.model.prediction.row_notes import RowNotes

MAX_NAMED_INPUTS = 3


class NoteGroup:
    """The notes of one kind.

    Args:
        row_count: The number of cases.
        describe_omitted: Returns the message for a count of inputs beyond `MAX_NAMED_INPUTS`.
    """

    def __init__(self, row_count: int, describe_omitted: Callable[[int], Message]) -> None:
        self._row_count, self._describe_omitted = row_count, describe_omitted
        self._messages: list[Message] = []

    def add_note(self, mask: BoolArray, message: Message) -> None:
        """Add `message` to each row where `mask` is true."""
        row_indices = np.flatnonzero(mask)
        self.add_notes(row_indices, np.zeros(len(row_indices), dtype=np.int64), [message])

    def add_notes(
        self,
        row_indices: IntArray,
        message_indices: IntArray,
        messages: Sequence[Message],
        severities: FloatArray | None = None,
    ) -> None:
        """Add `messages[message_indices[i]]` to row `row_indices[i]`.

        Notes are ranked by `severities`, which default to 0. In a tie, the earlier note ranks first.
        """
        if not len(row_indices):
            return
        if not self._messages:  # most groups stay empty, and allocate nothing
            self._counts = np.zeros(self._row_count, dtype=np.int32)
            self._message_indices = np.zeros((MAX_NAMED_INPUTS, self._row_count), dtype=np.int32)
            self._severities = np.full((MAX_NAMED_INPUTS, self._row_count), -np.inf)
        self._counts[row_indices] += 1
        message_indices = len(self._messages) + message_indices
        self._messages += messages
        severities = np.zeros(len(row_indices)) if severities is None else severities
        # One step of an insertion sort: from the insertion point on, each entry moves down a rank.
        is_inserted = np.zeros(len(row_indices), dtype=bool)
        for rank_indices, rank_severities in zip(self._message_indices, self._severities, strict=True):
            previous_indices, previous_severities = rank_indices[row_indices], rank_severities[row_indices]
            is_inserted |= severities > previous_severities
            rank_indices[row_indices] = np.where(is_inserted, message_indices, previous_indices)
            rank_severities[row_indices] = np.where(is_inserted, severities, previous_severities)
            message_indices = np.where(is_inserted, previous_indices, message_indices)
            severities = np.where(is_inserted, previous_severities, severities)

    def write_notes(self, notes: RowNotes) -> None:
        """Append to `notes` each row's retained messages, and then the count of the omitted ones."""
        if not self._messages:
            return
        for rank, message_indices in enumerate(self._message_indices):
            row_indices = np.flatnonzero(self._counts > rank)
            notes.add_notes(row_indices, message_indices[row_indices], self._messages)
        row_indices = np.flatnonzero(self._counts > MAX_NAMED_INPUTS)
        omitted_counts, codes = np.unique(self._counts[row_indices] - MAX_NAMED_INPUTS, return_inverse=True)
        notes.add_notes(row_indices, codes, [self._describe_omitted(int(count)) for count in omitted_counts])


class InputNotes:
    """A NoteGroup for each kind of note on `row_count` cases. Kinds that prevent a prediction come first."""

    def __init__(self, row_count: int) -> None:
        self._groups: list[NoteGroup] = []

        def create_group(describe_omitted: Callable[[int], Message]) -> NoteGroup:
            self._groups.append(NoteGroup(row_count, describe_omitted))
            return self._groups[-1]

        self.missing = create_group(
            lambda count: PluralMessage(
                "{count} more input is missing.", "{count} more inputs are missing.", count=count
            )
        )
        self.unparsable = create_group(
            lambda count: PluralMessage(
                "{count} more input could not be read.", "{count} more inputs could not be read.", count=count
            )
        )
        self.outside_domain = create_group(
            lambda count: PluralMessage(
                "{count} more input is too low for its log or square root.",
                "{count} more inputs are too low for their log or square root.",
                count=count,
            )
        )
        self.unseen_level = create_group(
            lambda count: PluralMessage(
                "{count} more input has a level that was never seen.",
                "{count} more inputs have a level that was never seen.",
                count=count,
            )
        )
        self.outside_filter = create_group(
            lambda count: PluralMessage(
                "It is outside {count} more filter.", "It is outside {count} more filters.", count=count
            )
        )
        self.filled = create_group(
            lambda count: PluralMessage(
                "{count} more missing input was filled.",
                "{count} more missing inputs were filled.",
                count=count,
            )
        )
        self.substituted_level = create_group(
            lambda count: PluralMessage(
                "{count} more input has a rare or unseen level.",
                "{count} more inputs have a rare or unseen level.",
                count=count,
            )
        )
        self.percentage = create_group(
            lambda count: PluralMessage(
                "{count} more input differs from the training data in its use of %.",
                "{count} more inputs differ from the training data in their use of %.",
                count=count,
            )
        )
        self.date_order = create_group(
            lambda count: PluralMessage(
                "{count} more date was read month first.",
                "{count} more dates were read month first.",
                count=count,
            )
        )
        self.normalised_level = create_group(
            lambda count: PluralMessage(
                "{count} more input was read as a level with another spelling.",
                "{count} more inputs were read as levels with another spelling.",
                count=count,
            )
        )
        self.out_of_range = create_group(
            lambda count: PluralMessage(
                "{count} more input is outside the range of the training data.",
                "{count} more inputs are outside the range of the training data.",
                count=count,
            )
        )

    def write_notes(self, notes: RowNotes) -> None:
        """Append the messages of every group to `notes`."""
        for group in self._groups:
            group.write_notes(notes)
