"""Inference of a file's column formats and summary rows, shared by `read` and `scan`.

The first rows determine an initial plan. A pass converts every block with that plan and accumulates
statistics. If these imply a different plan, the pass is repeated. A regular file needs one pass.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from linreg.core.messages import Text
from linreg.io.cell_source import BlockRequest, CellSource
from linreg.io.layout.non_data_rows import drop_non_data_rows, find_non_data_rows
from linreg.io.layout.row_statistics import find_summary_labels
from linreg.io.layout.summary_rows import RowClassification, classify_rows
from linreg.io.missing_codes import select_default_codes
from linreg.io.read_pass import InferenceResult, ReadPlan, prepare_cells, run_pass
from linreg.io.streaming.columnar_copy import ColumnarCopy
from linreg.parsing.cells import format_source_cell
from linreg.parsing.conventions import DecisionBasis
from linreg.parsing.format_inference import ColumnContext, FormatDecision, infer_formats
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.options import ReadOptions

_MAX_PASSES = 6


def infer_table(
    source: CellSource,
    columns: Sequence[ColumnContext],
    options: ReadOptions,
    *,
    has_new_cases: bool,
    max_retained_rows: int | None,
    copy: ColumnarCopy | None,
    task: Text,
) -> InferenceResult:
    """Infer the formats of a file's first table, without its missing-value codes.

    Args:
        source: The opened file.
        columns: The context of each of its columns.
        options: The user's overrides.
        has_new_cases: Whether the rows are cases to predict. If so, only a label marks a summary row.
        max_retained_rows: The number of leading rows to retain, or None for all.
        copy: Receives every converted row of the last pass.
        task: The name under which progress is reported.
    """
    converge = partial(
        _converge_plan,
        options=options,
        has_new_cases=has_new_cases,
        max_retained_rows=max_retained_rows,
        copy=copy,
        task=task,
    )
    result = converge(source, columns)
    if (next_table := result.next_table) and options.is_enabled("first_table"):
        source = source.filter_rows(lambda row_numbers: row_numbers < next_table.first_row)
        result = converge(source, columns)
    candidates = {
        index: statistics.find_missing_codes()
        for index, (column, statistics) in enumerate(zip(columns, result.value_statistics, strict=True))
        if not has_new_cases and column.is_enabled("missing_codes")
    }
    codes = select_default_codes(candidates, [column.name for column in columns]) | {
        index: tuple(format_source_cell(code.value) for code in column_codes)
        for index, column_codes in candidates.items()
        if column_codes and columns[index].is_confirmed("missing_codes")
    }
    if codes:
        del result  # its rows would stay in memory during the next pass
        result = converge(
            source,
            [replace(column, detected_codes=codes.get(index, ())) for index, column in enumerate(columns)],
        )
    result.next_table = next_table
    return result


def _converge_plan(
    source: CellSource,
    columns: Sequence[ColumnContext],
    options: ReadOptions,
    has_new_cases: bool,
    max_retained_rows: int | None,
    copy: ColumnarCopy | None,
    task: Text,
) -> InferenceResult:
    """Repeat passes until the plan converges, and return the result of the last."""
    separator = source.layout.separator
    head_statistics = _compute_head_statistics(source, columns, options)
    decisions = infer_formats(columns, head_statistics, separator)
    request = _build_request(source, columns, decisions, head_statistics, head_statistics, frozenset())
    plan = ReadPlan(decisions, request, RowClassification())
    for _ in range(_MAX_PASSES):
        result, row_statistics = run_pass(
            source, columns, options, plan, head_statistics, max_retained_rows, copy, task
        )
        if result.next_table and options.is_enabled("first_table"):
            break
        classification = classify_rows(
            row_statistics, options.keep_rows, has_new_cases or source.has_only_records
        )
        # Totals and footnotes are removed first, because they would distort the format statistics.
        if classification.dropped_rows != plan.row_classification.dropped_rows:
            plan = replace(plan, row_classification=classification)
            continue
        decisions = infer_formats(columns, result.format_statistics, separator)
        request = _build_request(
            source, columns, decisions, result.format_statistics, head_statistics, plan.request.text_indices
        )
        plan = ReadPlan(decisions, request, classification)
        if _is_plan_equivalent(result, plan):
            result.plan = plan
            break
    return result


def _compute_head_statistics(
    source: CellSource, columns: Sequence[ColumnContext], options: ReadOptions
) -> list[FormatStatistics]:
    head = drop_non_data_rows(source.head, find_non_data_rows(source.head, source, options))
    filled_counts = np.sum([cells.is_filled for cells in head.columns.values()], axis=0)
    # Exclude possible totals and footnotes, since only a full pass can classify them.
    is_likely_data = (filled_counts > 1) | (filled_counts == filled_counts.max(initial=0))
    for mask in find_summary_labels(head).values():
        is_likely_data &= ~mask
    is_likely_data &= ~np.isin(head.row_numbers, list(head.malformed_rows))
    if is_likely_data.any():
        head = head.filter_rows(is_likely_data)
    head_statistics = [column.create_statistics() for column in columns]
    for statistics, column, cells in zip(head_statistics, columns, head.columns.values(), strict=True):
        statistics.add_cells(prepare_cells(cells, column))
    return head_statistics


def _build_request(
    source: CellSource,
    columns: Sequence[ColumnContext],
    decisions: Sequence[FormatDecision],
    format_statistics: Sequence[FormatStatistics],
    head_statistics: Sequence[FormatStatistics],
    previous_text_indices: frozenset[int],
) -> BlockRequest:
    """Request text except for columns of plain numbers, which the parser converts several times faster."""
    if source.layout.separator is None:
        return BlockRequest()
    is_decimal_comma_likely = source.layout.separator == ";" or any(
        decision.format.decimal == "," for decision in decisions
    )
    text_indices = set(previous_text_indices)
    for index, (decision, statistics) in enumerate(zip(decisions, format_statistics, strict=True)):
        is_plain_number = (
            decision.format.kind == "number"
            and decision.format.decimal == "."
            and decision.decimal_basis is DecisionBasis.COLUMN
        )
        # Unless the first rows prove that the point is a decimal mark, a later 1.234 may mean 1234.
        is_point_ambiguous = (
            statistics.has_lost_text
            and is_decimal_comma_likely
            and not head_statistics[index].count_number_styles(".")
        )
        has_commas = statistics.count_number_styles(",", "1,234") > 0
        if not is_plain_number or is_point_ambiguous or has_commas or columns[index].is_verbatim:
            text_indices.add(index)
    missing_markers = {
        index: tuple(statistics.missing_markers.values())
        for index, statistics in enumerate(head_statistics)
        if statistics.missing_markers and index not in text_indices
    }
    row_count = max(statistics.filled_count for statistics in head_statistics)
    word_indices = frozenset(
        index
        for index in text_indices
        if 2 * (head_statistics[index].word_count + head_statistics[index].date_count) > row_count
    )
    return BlockRequest(frozenset(text_indices), missing_markers, word_indices=word_indices)


def _is_plan_equivalent(result: InferenceResult, plan: ReadPlan) -> bool:
    """Return whether a pass with `plan` would reproduce the values and statistics of `result`."""
    new_text_indices = plan.request.text_indices - result.plan.request.text_indices
    statistics = result.format_statistics
    if any(
        statistics[index].stored_number_count or statistics[index].has_lost_text for index in new_text_indices
    ):
        return False
    return result.plan.formats == plan.formats
