"""Rows whose own cells show that they are not data: blank rows, rules, comments and repeated headers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow.compute as pc

from linreg.core.arrays import BoolArray
from linreg.core.names import normalise_name
from linreg.io.cell_source import CellSource
from linreg.parsing.cells import CellBlock, to_text_array
from linreg.parsing.options import ReadOptions
from linreg.parsing.tokens import CellToken, is_ruled_line


def find_non_data_rows(block: CellBlock, source: CellSource, options: ReadOptions) -> dict[str, BoolArray]:
    """Find the rows of `block`, from `source`, that are not data or that `options` skips.

    Returns:
        A row mask for each kind that occurs: "blank", "rule", "comment", "header" or "skipped".
    """
    masks = {} if source.has_only_records else _classify_by_content(block, source)
    if masks and (options.keep_rows or options.skip_rows):
        has_no_override = ~np.isin(block.row_numbers, options.keep_rows + options.skip_rows)
        masks = {kind: mask & has_no_override for kind, mask in masks.items()}
    if options.skip_rows:
        masks["skipped"] = np.isin(block.row_numbers, options.skip_rows)
    return {kind: mask for kind, mask in masks.items() if mask.any()}


def drop_non_data_rows(block: CellBlock, masks: Mapping[str, BoolArray]) -> CellBlock:
    """Return `block` without the rows in `masks`, the result of `find_non_data_rows`."""
    return block.filter_rows(~np.logical_or.reduce(list(masks.values()))) if masks else block


def _classify_by_content(block: CellBlock, source: CellSource) -> dict[str, BoolArray]:
    columns = list(block.columns.values())
    if any(cells.finite_range for cells in columns):  # every row has a number, so every row is data
        return {}
    is_blank = ~np.logical_or.reduce([cells.is_filled for cells in columns])
    if block.malformed_rows:
        # A long row has content beyond the last column.
        long_rows = [row for row, defect in block.malformed_rows.items() if defect == "long"]
        is_blank &= ~np.isin(block.row_numbers, long_rows)
    masks = {"blank": is_blank, **{kind: np.zeros_like(is_blank) for kind in ("rule", "comment", "header")}}
    labels = source.header_layout.labels[: source.column_count]
    label_keys = [normalise_name(label) for label in labels]
    for index in np.flatnonzero(_find_candidate_rows(block, labels)).tolist():
        texts = block.get_row_texts(index)
        filled_texts = [text.strip() for text in texts if text.strip()]
        if any(label_keys) and [normalise_name(text) for text in texts] == label_keys:
            masks["header"][index] = True
        elif filled_texts and all(map(is_ruled_line, filled_texts)):
            masks["rule"][index] = True
        elif _is_comment(texts, int(block.row_numbers[index]) in block.malformed_rows):
            masks["comment"][index] = True
    return masks


def _find_candidate_rows(block: CellBlock, labels: Sequence[str]) -> BoolArray:
    """Return a mask of the rows that start like a comment, a rule or the header.

    This vectorised prefilter checks only the first column and the first named column.
    """
    is_candidate = np.zeros(len(block.row_numbers), dtype=bool)
    first_named_column = next((index for index, label in enumerate(labels) if label.strip()), 0)
    for index in {0, first_named_column}:
        cells = block.columns[index]
        if cells.texts is not None:
            is_candidate |= cells.token_groups.build_mask(_is_comment_or_rule)
            if index < len(labels) and labels[index]:
                # In concatenated files, a repeated header may start with a byte order mark.
                header_texts = to_text_array([labels[index], f"\ufeff{labels[index]}"])
                is_candidate |= np.asarray(pc.is_in(cells.texts, header_texts))
    return is_candidate


def _is_comment_or_rule(token: CellToken) -> bool:
    return token.key.startswith("# ") or is_ruled_line(token.key)


def _is_comment(texts: list[str], is_malformed: bool) -> bool:
    """`# checked` is a comment if the row is malformed or otherwise blank. `#12` and `#N/A` are cells."""
    return texts[0].startswith("# ") and len(texts) > 1 and (is_malformed or not any(texts[1:]))
