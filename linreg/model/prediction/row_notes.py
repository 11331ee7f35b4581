"""The note of each row of a batch. Rows share few distinct notes, so each is stored and rendered once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from linreg.core.arrays import BoolArray, IntArray
from linreg.core.messages import Message, get_sentence_separator


@dataclass(frozen=True)
class _NoteBatch:
    """New notes. Note `i` is the earlier note `prefix_indices[i]`, then `messages[message_indices[i]]`."""

    prefix_indices: IntArray
    message_indices: IntArray
    messages: Sequence[Message]


class RowNotes:
    """Collects a sequence of messages for each of `row_count` rows."""

    def __init__(self, row_count: int) -> None:
        self._batches: list[_NoteBatch] = []
        self._note_count = 1  # note 0 is empty
        self._note_indices = np.zeros(row_count, dtype=np.int64)

    def add_note(self, mask: BoolArray, message: Message) -> None:
        """Append `message` to the note of each row where `mask` is true."""
        row_indices = np.flatnonzero(mask)
        self.add_notes(row_indices, np.zeros(len(row_indices), dtype=np.int64), [message])

    def add_notes(
        self, row_indices: IntArray, message_indices: IntArray, messages: Sequence[Message]
    ) -> None:
        """Append `messages[message_indices[i]]` to the note of row `row_indices[i]`."""
        if not len(row_indices):
            return
        codes, pairs = pd.factorize(self._note_indices[row_indices] * len(messages) + message_indices)
        self._note_indices[row_indices] = self._note_count + codes
        self._note_count += len(pairs)
        self._batches.append(_NoteBatch(pairs // len(messages), pairs % len(messages), messages))

    def render_notes(self) -> ExtensionArray:
        """Return the note of each row as a string array."""
        render_message = cache(str)
        notes, separator = [""], get_sentence_separator()
        for batch in self._batches:
            used_indices, codes = np.unique(batch.message_indices, return_inverse=True)
            texts = [render_message(batch.messages[index]) for index in used_indices.tolist()]
            notes += [
                f"{notes[prefix_index]}{separator}{texts[code]}".strip()
                for prefix_index, code in zip(batch.prefix_indices.tolist(), codes.tolist(), strict=True)
            ]
        return pd.array(notes, dtype="str").take(self._note_indices)
