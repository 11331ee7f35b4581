"""Grouping of cell texts by shape, so that each shape is classified once.

The shape of a text is the text with its digits masked: `$12.50` and `$98.75` both have the shape `$11.11`.
A million prices have about a dozen shapes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linreg.core.arrays import BoolArray, IntArray
from linreg.parsing.tokens import FREE_TEXT_TOKEN, NON_WORD_PATTERN, CellToken, classify_text

# With more shapes than this that can only be words, those shapes are not classified individually.
_MAX_WORD_SHAPES = 1_000


@dataclass(frozen=True)
class TokenGroups:
    """The cells of a column, grouped by shape."""

    codes: NDArray[np.int32]  # the group index of each cell
    texts: list[str]  # the shape of each group
    tokens: list[CellToken]  # the classification of each group
    counts: list[int]  # the number of cells in each group

    def build_mask(self, predicate: Callable[[CellToken], object]) -> BoolArray:
        """Return a mask of the cells whose token satisfies `predicate`."""
        matches: BoolArray = np.array([bool(predicate(token)) for token in self.tokens], dtype=bool)
        if matches.any() and not matches.all():
            return matches[self.codes]
        return np.full(len(self.codes), matches.any())

    def group_indices[K](self, get_key: Callable[[CellToken], K | None]) -> Iterator[tuple[K, IntArray]]:
        """Yield each result of `get_key` other than None, with the indices of the cells that have it."""
        keys = [get_key(token) for token in self.tokens]
        for group_key in dict.fromkeys(keys):
            if group_key is not None:
                yield group_key, np.flatnonzero(np.array([key == group_key for key in keys])[self.codes])


def group_by_shape(texts: pa.Array) -> TokenGroups:
    """Group and classify `texts`, a large_string array without nulls."""
    offsets, data = get_utf8_buffers(texts)
    previous = np.concatenate([np.zeros(1, np.uint8), data])
    previous[offsets] = 0
    previous = previous[:-1]
    # Each range test is one comparison, because uint8 subtraction wraps around.
    # A leading zero is not masked: it shows that `0,435` has no thousands separator.
    is_leading_zero = (data == ord("0")) & (previous - ord("0") > 9)
    # A digit after a letter or a caret is not masked: it is part of a unit, as in `m2` or `m^2`.
    is_in_unit = ((previous | 0x20) - ord("a") < 26) | (previous == ord("^"))
    shapes = np.where((data - ord("0") < 10) & ~(is_leading_zero | is_in_unit), np.uint8(ord("1")), data)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(shapes)]
    encoded = pa.Array.from_buffers(pa.large_string(), len(texts), buffers).dictionary_encode()
    return _classify_shapes(encoded.indices.to_numpy(), encoded.dictionary)


def get_utf8_buffers(texts: pa.Array) -> tuple[IntArray, NDArray[np.uint8]]:
    """Return the zero-based offsets and the bytes of the large_string array `texts`."""
    _, offset_buffer, data_buffer = texts.buffers()
    if not len(texts):
        return np.zeros(1, dtype=np.int64), np.zeros(0, dtype=np.uint8)
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, texts.offset * 8)
    return offsets - offsets[0], np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]


def _classify_shapes(codes: NDArray[np.int32], shapes: pa.Array) -> TokenGroups:
    tokens = []
    if len(shapes) > _MAX_WORD_SHAPES:
        # In free text, one vectorised match merges all shapes that can only be words into group 0.
        may_be_non_word = pc.match_substring_regex(shapes, NON_WORD_PATTERN, ignore_case=True)
        if may_be_non_word.false_count > _MAX_WORD_SHAPES:
            is_kept = np.asarray(may_be_non_word)
            codes = (np.cumsum(is_kept) * is_kept).astype(np.int32)[codes]
            shapes, tokens = shapes.filter(may_be_non_word), [FREE_TEXT_TOKEN]
    texts = shapes.to_pylist()
    return TokenGroups(
        codes,
        [""] * len(tokens) + texts,
        tokens + [classify_text(text) for text in texts],
        np.bincount(codes).tolist(),
    )
