"""The levels of a text column. Spellings that differ in case, spacing or final punctuation are merged."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.core.arrays import BoolArray, IntArray
from linreg.core.names import normalise_level, normalise_name, normalise_whitespace
from linreg.parsing.cells import TextArray, to_text_array
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.token_groups import get_utf8_buffers
from linreg.parsing.tokens import MISSING_MARKERS

# A column with more distinct texts is free text, and has no levels.
MAX_SPELLINGS = 5_000


@dataclass(frozen=True)
class LevelMapping:
    """The mapping from the distinct texts of a column to its levels."""

    dtype: pd.CategoricalDtype  # the levels, sorted
    spellings: TextArray  # the distinct texts
    codes: IntArray  # the level index of each spelling, or -1 for a missing value
    replacements: dict[str, str]  # the level of each spelling that differs from its level
    filled_count: int  # the number of cells that have a level

    def to_categorical(self, arrays: Sequence[pa.Array]) -> pd.Categorical[Any]:
        """Convert the concatenation of `arrays`, whose texts may be dictionary-encoded, to levels."""
        codes = np.concatenate([self._find_codes(texts) for texts in arrays])
        return pd.Categorical.from_codes(codes, dtype=self.dtype, validate=False)

    def _find_codes(self, texts: pa.Array) -> IntArray:
        if pa.types.is_dictionary(texts.type):
            return self._find_codes(texts.dictionary).take(np.asarray(texts.indices))
        # An unknown spelling becomes a missing value. It occurs only if the file changed after inference.
        indices = np.asarray(pc.index_in(texts, self.spellings).fill_null(-1))
        codes: IntArray = np.append(self.codes, np.int16(-1)).take(indices)
        return codes

    def find_replaced_cells(self, texts: TextArray) -> BoolArray:
        """Return a mask of the `texts` that differ from their level."""
        return np.asarray(pc.is_in(texts, to_text_array(list(self.replacements))))


def find_levels(spelling_counts: Counter[str], column_format: ColumnFormat) -> LevelMapping:
    """Merge the texts in `spelling_counts` into levels, as `column_format` permits.

    Each level is named by its most frequent spelling. In a tie, the first in the file is used.
    """
    missing_keys = _get_missing_keys(column_format)
    get_key = normalise_spelling if column_format.keep_spellings else normalise_level
    keys = {text: None if normalise_name(text) in missing_keys else get_key(text) for text in spelling_counts}
    counts_by_key: dict[str | None, Counter[str]] = defaultdict(Counter)
    for text, count in spelling_counts.items():
        if keys[text] is not None:
            counts_by_key[keys[text]][normalise_spelling(text)] += count
    levels = {key: max(counts, key=counts.__getitem__) for key, counts in counts_by_key.items()}
    indices = {level: index for index, level in enumerate(sorted(levels.values()))}
    return LevelMapping(
        pd.CategoricalDtype(pd.Index(list(indices), dtype="str")),
        to_text_array(list(spelling_counts)),
        np.array([indices[levels[key]] if key in levels else -1 for key in keys.values()], dtype=np.int16),
        {text: levels[key] for text, key in keys.items() if levels.get(key, text) != text},
        sum(counts.total() for counts in counts_by_key.values()),
    )


def normalise_spelling(text: str) -> str:
    """Return `text` with normalised whitespace and Unicode composition. Its case is kept."""
    return unicodedata.normalize("NFC", normalise_whitespace(text))


def convert_free_text(texts: TextArray, column_format: ColumnFormat, verbatim: bool) -> Any:
    """Convert `texts` to a pandas string array, in which blank cells are missing values.

    Unless `verbatim`, texts are trimmed, and the standard and `column_format` markers are missing too.
    """
    if verbatim:
        return pd.array(_nullify_blanks(to_text_array(texts)), dtype="str")
    trimmed = pc.utf8_trim_whitespace(texts)
    is_missing = pc.is_in(pc.utf8_lower(trimmed), to_text_array(list(_get_missing_keys(column_format))))
    return pd.array(pc.if_else(is_missing, None, trimmed), dtype="str")


def _nullify_blanks(texts: TextArray) -> pa.Array:
    """Return `texts` with a null for each empty string. Unlike `if_else`, this copies no text."""
    offsets, data = get_utf8_buffers(texts)
    is_filled = offsets[1:] > offsets[:-1]
    if is_filled.all():
        return texts
    buffers = (np.packbits(is_filled, bitorder="little"), offsets, data)
    return pa.Array.from_buffers(texts.type, len(texts), list(map(pa.py_buffer, buffers)))


def _get_missing_keys(column_format: ColumnFormat) -> set[str]:
    return {"", *MISSING_MARKERS, *map(normalise_name, column_format.missing)}
