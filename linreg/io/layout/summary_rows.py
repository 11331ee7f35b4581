"""Detection of totals and footnotes, which only a comparison with the other rows can identify.

The footer is the run of labelled rows and possible footnotes at the end of the table.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from linreg.io.layout.row_arithmetic import (
    MIN_SUMMED_ROWS,
    STATISTIC_TOLERANCE,
    SUM_TOLERANCE,
    find_sum_rows,
    has_multiple_terms,
    identify_statistic,
    is_close,
    is_sum,
)
from linreg.io.layout.row_statistics import CandidateRow, ColumnMoments, RowStatistics
from linreg.parsing.tokens import AVERAGE_WORDS, STATISTIC_WORDS, classify_cell

_SUM_KINDS = ("total", "possible_total")
_MAX_STATISTIC_ROWS = 15
# The labels in a block of statistics. Elsewhere fewer are recognised, because N or SE is usually a level.
_STATISTIC_PATTERN = re.compile(
    rf"\W*(?:{AVERAGE_WORDS}|{STATISTIC_WORDS}"
    r"|n|cv|rsd|se|sem|var(?:iance)?|range|mode|sum|q[13]|iqr|(?:25|50|75)%"
    r"|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)|skew(?:ness)?|kurtosis)\W*",
    re.IGNORECASE,
)
# A database client ends its output with `(6 rows)`.
_ROW_COUNT_PATTERN = re.compile(r"\(\d+ rows?.*")
# The start of a footnote, such as `Source: a survey`, `Exported by Ann`, `* provisional` or `(a) estimate`.
_FOOTNOTE_PATTERN = re.compile(
    r"(?:(?:data )?sources?|notes?|quelle|fuente|注|来源|数据来源) ?\d?[:：].*|.*:"
    r"|(?:data from|copyright|(?:exported|generated|prepared) (?:by|on|at|from)|last updated|end of)\b.*"
    rf"|[*†‡©¹²³].*|[(\[]?\w[)\]] .+|{_ROW_COUNT_PATTERN.pattern}",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class RowClassification:
    """The summary rows and footnotes of a table, by their row numbers in the file."""

    summary_labels: dict[int, str] = field(
        default_factory=dict
    )  # the label of each summary row, or "" for none
    footnote_rows: tuple[int, ...] = ()  # the notes below the table
    ambiguous_rows: tuple[int, ...] = ()  # the rows that are kept as data, but may be totals

    @property
    def dropped_rows(self) -> list[int]:
        """The summary rows and the footnotes, in order."""
        return sorted([*self.summary_labels, *self.footnote_rows])


@np.errstate(all="ignore")
def classify_rows(
    statistics: RowStatistics, keep_rows: Collection[int], has_new_cases: bool
) -> RowClassification:
    """Find the summary rows and the footnotes of a table.

    Args:
        statistics: The state after a complete pass over the table.
        keep_rows: Rows that the user has declared to be data.
        has_new_cases: If True, no row is dropped only for its arithmetic, or for being mostly blank.
    """
    labelled_rows = statistics.get_labelled_rows()
    footer: list[CandidateRow] = []
    last_data_row = None
    for row in statistics.iterate_last_rows():
        if row.number not in labelled_rows and not _may_be_footnote(statistics, row):
            last_data_row = row
            break
        footer.insert(0, labelled_rows.get(row.number, row))
    # If none of the last rows looks like data, the table has no footer.
    footnotes = _find_footnotes(statistics, footer, has_new_cases) if last_data_row else []
    footer_rows = {row.number for row in footer} if last_data_row else set()
    candidates = [row for number, row in labelled_rows.items() if number not in footnotes]
    summaries = _find_labelled_summaries(statistics, candidates, footer_rows)
    labels = {row.number: row.label for row in summaries}
    ambiguous_rows = [
        row.number for row in candidates if row.summary_kind == "total" and row.number not in labels
    ]
    has_footer_total = any(row.summary_kind == "total" and row.number in footer_rows for row in summaries)
    # Without a labelled total at the end, the last row may be an unlabelled one: `,21,50`.
    if last_data_row and not has_new_cases and not has_footer_total:
        excluded_moments = {row.number: row.moments for row in [*summaries, *footer, last_data_row]}
        moments = statistics.unlabelled_moments + statistics.labelled_moments - sum(excluded_moments.values())
        match_count, is_full_match = _match_column_sums(last_data_row, moments)
        has_blank = any(
            not last_data_row.texts[index].strip() for index in statistics.filled_non_number_columns
        )
        # One number may be the sum of the others by chance, so it needs a second match or a blank label.
        if is_full_match and match_count and (match_count > 1 or has_blank):
            labels[last_data_row.number] = ""
        elif match_count > (0 if is_full_match else 1):
            ambiguous_rows.append(last_data_row.number)
    # A small table is also searched for a block of statistics, and for sums at any position.
    if not has_new_cases:
        sum_rows = [row.number for row in summaries if row.summary_kind in _SUM_KINDS]
        statistic_labels, unrecognised_rows = _find_statistics_block(statistics, [*sum_rows, *footnotes])
        labels |= statistic_labels
        row_numbers, table = statistics.get_retained_table([*labels, *unrecognised_rows, *footnotes])
        indices, is_conclusive = find_sum_rows(table)
        unlabelled_sum_rows = row_numbers[indices].tolist()
        if is_conclusive:
            labels |= dict.fromkeys(unlabelled_sum_rows, "")
        ambiguous_rows = sorted({*ambiguous_rows, *unrecognised_rows, *unlabelled_sum_rows} - labels.keys())
    return RowClassification(
        {number: label for number, label in sorted(labels.items()) if number not in keep_rows},
        tuple(number for number in footnotes if number not in keep_rows),
        tuple(number for number in ambiguous_rows if number not in keep_rows),
    )


def _may_be_footnote(statistics: RowStatistics, row: CandidateRow) -> bool:
    """A footnote starts with a word, and is either a pair such as `Updated:,2024` or has no numbers."""
    texts = [text.strip() for text in row.texts if text.strip()]
    if not texts or not (classify_cell(texts[0]).kind == "word" or _ROW_COUNT_PATTERN.fullmatch(texts[0])):
        return False
    if texts[0].endswith(":") and len(texts) <= 2 < len(row.texts):
        return True
    return bool(np.isnan(row.values).all()) and (
        len(texts) == 1 or _has_footnote_text(statistics, row, has_new_cases=False)
    )


def _has_footnote_text(statistics: RowStatistics, row: CandidateRow, has_new_cases: bool) -> bool:
    """Return whether the first filled cell of `row` is worded like a footnote."""
    index, text = next((index, text.strip()) for index, text in enumerate(row.texts) if text.strip())
    word_count = len(text.split())
    # In a value column, several words are a footnote if the row is malformed or otherwise blank.
    if statistics.column_kinds[index] != "text":
        is_only_cell = sum(bool(cell.strip()) for cell in row.texts) == 1 < len(row.texts)
        return bool(_FOOTNOTE_PATTERN.fullmatch(text)) or (
            (is_only_cell or row.is_malformed) and word_count > (3 if has_new_cases else 1)
        )
    # In a text column, `Saint Vincent and the Grenadines` is a name. It is a footnote only if its row is
    # malformed, as a line without separators is, or if it ends with a full stop.
    is_sentence = not has_new_cases and (
        (row.is_malformed and word_count > 1) or (word_count > 3 and text.endswith("."))
    )
    return bool(statistics.number_columns) and (bool(_FOOTNOTE_PATTERN.fullmatch(text)) or is_sentence)


def _find_footnotes(statistics: RowStatistics, footer: list[CandidateRow], has_new_cases: bool) -> list[int]:
    """After a footnote, a total or a blank row, every row of `footer` except a summary row is a footnote."""
    footnotes = []
    has_table_ended = False
    for row in footer:
        if row.summary_kind and not np.isnan(row.values).all():
            has_table_ended |= row.summary_kind == "total"
            continue
        is_footnote = _has_footnote_text(statistics, row, has_new_cases)
        # A blank row does not end a table that has blank rows throughout, such as a double-spaced one.
        has_table_ended |= is_footnote or (
            row.follows_blank and statistics.blank_run_count <= len(footer) + 1
        )
        if is_footnote or (has_table_ended and not has_new_cases):
            footnotes.append(row.number)
    return footnotes


def _find_labelled_summaries(
    statistics: RowStatistics, candidates: list[CandidateRow], footer_rows: set[int]
) -> list[CandidateRow]:
    summaries: list[CandidateRow] = []
    section_start = np.zeros_like(statistics.unlabelled_moments)
    for row in candidates:
        follows_summary = bool(summaries) and summaries[-1].number in footer_rows
        section_moments = row.preceding_moments - section_start
        if _is_summary(statistics, row, section_moments, row.number in footer_rows, follows_summary):
            summaries.append(row)
        if row.summary_kind in _SUM_KINDS:
            section_start = row.preceding_moments
    # A label such as `All` is a level unless most of its rows are summaries. Its matches were then chance.
    label_counts = Counter((row.label_column, row.label) for row in candidates)
    summary_counts = Counter((row.label_column, row.label) for row in summaries)
    return [
        row
        for row in summaries
        if 2 * summary_counts[key := (row.label_column, row.label)] > label_counts[key]
    ]


def _is_summary(
    statistics: RowStatistics,
    row: CandidateRow,
    section_moments: ColumnMoments,
    is_in_footer: bool,
    follows_summary: bool,
) -> bool:
    """Return whether the labelled `row` is a summary row.

    `section_moments` covers the rows since the previous total label, and `follows_summary` means that the
    previous summary row is in the footer.
    """
    filled_count = int(np.count_nonzero(~np.isnan(row.values)))
    # A label in a value column cannot be a level: `Total,50` below `6,14`.
    if statistics.column_kinds[row.label_column] != "text":
        return row.summary_kind == "total" or (is_in_footer and filled_count > 0)
    # The row may summarise its section, the rows above it, the unlabelled rows, or all other rows.
    other_moments = statistics.unlabelled_moments + statistics.labelled_moments - row.moments
    scopes = [
        moments
        for moments in (section_moments, row.preceding_moments, statistics.unlabelled_moments, other_moments)
        if moments[0].max(initial=0) > 1
    ]
    # In the footer, `Max` is a summary after another summary. `Average` also is if it equals the means.
    if row.summary_kind in ("average", "statistic"):
        is_mean = any(
            2 * is_close(row.values, sums / counts, STATISTIC_TOLERANCE).sum() > filled_count
            for counts, sums, _ in scopes[1:]
        )
        return is_in_footer and (follows_summary or (row.summary_kind == "average" and is_mean))
    # `North total` must equal the sums in most of its columns. For `Total`, one column suffices.
    match_count = max(
        (
            int((is_sum(row.values, sums) & has_multiple_terms(sums, sums_of_squares)).sum())
            for _, sums, sums_of_squares in scopes
        ),
        default=0,
    )
    if 2 * match_count > filled_count or (match_count and row.summary_kind == "total"):
        return True
    if row.summary_kind != "total" or not is_in_footer:
        return False
    # A final `Total` may have outdated or rounded sums. It is a summary if it has no numbers, or its other
    # text cells are blank, or a number is very large or is the mean. A company called Total, in contrast,
    # fills its other text cells and has ordinary numbers.
    blank_flags = [
        not row.texts[index].strip() for index in statistics.filled_non_number_columns - {row.label_column}
    ]
    counts, sums, sums_of_squares = statistics.unlabelled_moments
    is_aggregate = (row.values**2 > sums_of_squares) | is_close(row.values, sums / counts, SUM_TOLERANCE)
    return (
        not filled_count
        or (bool(blank_flags) and all(blank_flags))
        or (bool(is_aggregate.any()) and (not blank_flags or any(blank_flags)))
    )


def _match_column_sums(row: CandidateRow, moments: ColumnMoments) -> tuple[int, bool]:
    """Compare `row` with the sums in `moments`.

    Returns:
        The number of columns in which it equals a sum of enough terms to be evidence; and whether it fills
        at least half of the non-empty number columns, and equals the sum in each that it fills.
    """
    counts, sums, sums_of_squares = moments
    is_filled, matches = ~np.isnan(row.values), is_sum(row.values, sums)
    is_full_match = matches[is_filled].all() and 2 * is_filled.sum() >= np.count_nonzero(counts)
    is_evidence = matches & has_multiple_terms(sums, sums_of_squares) & (counts >= MIN_SUMMED_ROWS)
    return int(is_evidence.sum()), bool(is_full_match)


def _find_statistics_block(
    statistics: RowStatistics, excluded_rows: Collection[int]
) -> tuple[dict[int, str], list[int]]:
    """Find a final block of rows such as Min, Max, Mean and N.

    It needs two or more labels, none repeated, and rows that equal the mean or two other statistics.

    Returns:
        The labels by row number, and the rows in the block that have no recognised label.
    """
    row_numbers, table = statistics.get_retained_table(excluded_rows)
    last_rows = [
        row
        for row in islice(statistics.iterate_last_rows(), _MAX_STATISTIC_ROWS)
        if row.number in row_numbers
    ][::-1]
    for column in (index for index, kind in enumerate(statistics.column_kinds) if kind == "text"):
        rows = [row for row in last_rows if _STATISTIC_PATTERN.fullmatch(row.texts[column].strip())]
        labels = {row.number: row.texts[column].strip() for row in rows}
        if not 1 < len(labels) == len(set(labels.values())):
            continue
        first_row = rows[0].number
        names = {identify_statistic(row.values, table[row_numbers < first_row]) for row in rows} - {None}
        if "mean" in names or len(names) > 1:
            later_rows = row_numbers[row_numbers > first_row].tolist()
            return labels, [number for number in later_rows if number not in labels]
    return {}, []
