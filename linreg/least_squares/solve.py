"""Solve least squares in float64 where that gives twelve correct digits, and otherwise in double-double."""

from dataclasses import replace

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list, format_number
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.design.encoder import Encoder
from linreg.design.learning import learn_encoder
from linreg.design.rows.counts import build_no_rows_error
from linreg.design.rows.selection import SelectedRows
from linreg.design.spec import ModelSpec
from linreg.least_squares.gram_statistics import accumulate_statistics, find_compound_columns
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.least_squares.splitters import Splitter
from linreg.linalg.blas import limit_blas_threads
from linreg.linalg.double_double import to_float64
from linreg.sources.base import Source

_MAX_ALWAYS_EXACT_ROWS = 2000
_MAX_CHEAP_EXACT_COLUMNS = 60
_ROWS_PER_INDICATOR = 25
_MIN_PENALISED_ROWS = 5
# Float64 sums have a relative error of a few times 1e-16, and each of these ratios multiplies it.
_MAX_VARIANCE_INFLATION = 1e3
_MAX_SIGNAL_TO_NOISE = 3e3
_MAX_NEGLIGIBLE_RATIO = 10
# The squares of values outside this range would underflow or overflow.
_MIN_MAGNITUDE, _MAX_MAGNITUDE = 1e-140, 1e140


class PenaltyRequiredError(LinregError):
    """There are too few rows for least squares, but enough for ridge or the lasso."""


# After any small product, BLAS threads busy-wait for a time, and would take a core from the pass.
@limit_blas_threads()
def solve_least_squares(
    source: Source, spec: ModelSpec, splitter: Splitter | None = None, is_approximate: bool = False
) -> LeastSquaresSolution:
    """Fit `spec`, without its penalty, to `source`. With a `splitter`, keep a Gram matrix for each fold.

    If `is_approximate`, only held-out errors are needed, so a model with many columns stays in float64.
    """
    encoder, sample = learn_encoder(spec.to_ordinary(), source)
    is_wide = len(encoder.columns) - (not spec.intercept) >= source.row_count
    if len(encoder.columns) > 2 * source.row_count + 10 and not spec.penalty:
        raise _build_too_few_rows_error(source.row_count, source, len(encoder.columns) - 1, spec)

    # Under a penalty that keeps every column, float64 is accurate enough.
    is_regularised = spec.penalty == "adaptive" or bool(spec.penalty and is_wide)
    is_float_enough = is_regularised or (is_approximate and len(encoder.columns) > _MAX_CHEAP_EXACT_COLUMNS)
    solution = None
    if is_float_enough or not _is_exact_pass_preferred(encoder, source.row_count):
        # A trend is lost on a redundant column, so it needs the exact pass as a fallback.
        trend = None if is_float_enough else _estimate_trend(encoder, sample)
        solution = _run_pass(source, encoder, splitter, trend, exact=False)
    if solution is None or not (is_float_enough or _has_twelve_correct_digits(solution)):
        solution = _run_pass(source, encoder, splitter)
    # Filters and missing values can also leave fewer rows than columns.
    if is_regularised or (spec.penalty and len(solution.candidate_indices) >= solution.row_count):
        return _regularise_solution(solution, source)

    solution = _exclude_redundant_columns(solution, source)
    encoder = solution.encoder
    if solution.is_exact_arithmetic and _is_nearly_exact_fit(solution):
        trend = -to_float64(solution.elimination.residual_operator)[:-1, -1]
        solution = replace(_run_pass(source, encoder, splitter, trend), previous_pass=solution)
    _reject_degenerate_fit(solution, source)
    return solution


def _is_exact_pass_preferred(encoder: Encoder, row_count: int) -> bool:
    """Many indicators on few rows nearly always need the exact pass, in which they cost little."""
    indicator_count = sum(not column.has_numeric_factor for column in encoder.columns)
    max_row_count = _ROWS_PER_INDICATOR * indicator_count if indicator_count > _MAX_CHEAP_EXACT_COLUMNS else 0
    return row_count <= max(_MAX_ALWAYS_EXACT_ROWS, max_row_count)


def _regularise_solution(solution: LeastSquaresSolution, source: Source) -> LeastSquaresSolution:
    if solution.row_count < _MIN_PENALISED_ROWS:
        raise LinregError(
            Message(
                "Too few rows: a penalised fit needs at least {minimum}, and only {row_count} can be used.",
                minimum=_MIN_PENALISED_ROWS,
                row_count=solution.row_count,
            )
        )
    solution = _exclude_redundant_columns(replace(solution, is_regularised=True), source)
    _reject_degenerate_fit(solution, source)
    return solution


def _exclude_redundant_columns(solution: LeastSquaresSolution, source: Source) -> LeastSquaresSolution:
    """A centred power contains multiples of the lower powers, so it would reintroduce a redundant column."""
    if len(solution.kept_indices) == len(solution.candidate_indices):
        return solution
    redundant_indices = np.setdiff1d(solution.candidate_indices, solution.kept_indices)
    if not solution.encoder.build_original_to_working()[
        np.ix_(redundant_indices, solution.kept_indices)
    ].any():
        return solution
    encoder = replace(solution.encoder, excluded_indices=frozenset(redundant_indices.tolist()))
    repeated = _run_pass(source, encoder, solution.splitter, exact=solution.is_exact_arithmetic)
    return replace(repeated, is_regularised=solution.is_regularised)


def _run_pass(
    source: Source,
    encoder: Encoder,
    splitter: Splitter | None,
    trend: FloatArray | None = None,
    exact: bool = True,
) -> LeastSquaresSolution:
    trend = np.zeros(len(encoder.columns)) if trend is None else trend
    statistics = accumulate_statistics(source, encoder, trend, exact, splitter)
    if not statistics.row_count:
        raise build_no_rows_error(encoder.spec, source)
    solution = LeastSquaresSolution(encoder, statistics, trend, splitter)
    _reject_extreme_magnitudes(solution)
    return solution


@np.errstate(all="ignore")
def _estimate_trend(encoder: Encoder, sample: SelectedRows) -> FloatArray:
    trend = np.zeros(len(encoder.columns))
    indices = slice(int(not encoder.spec.intercept), None)
    matrix = encoder.encode_rows(sample)[indices]
    gram = matrix @ matrix.T
    norms = np.sqrt(gram.diagonal()[:-1])
    norms[norms == 0] = 1
    # The small ridge term keeps the system non-singular for any sample.
    system = gram[:-1, :-1] / norms / norms[:, None] + 1e-10 * np.eye(len(norms))
    if len(sample) > len(norms) and np.isfinite(gram).all():
        trend[indices] = np.linalg.solve(system, gram[:-1, -1] / norms) / norms
    return trend


def _has_twelve_correct_digits(solution: LeastSquaresSolution) -> bool:
    elimination = solution.elimination
    if elimination.is_exact_fit or len(elimination.kept_indices) < len(solution.candidate_indices):
        return False
    indices = [*elimination.kept_indices, -1]
    whitener = elimination.residual_operator[np.ix_(indices, indices)] / np.sqrt(elimination.pivots[indices])
    inflation = np.sum(whitener**2, axis=1) * solution.norms[indices] ** 2
    residual_norm = np.sqrt(elimination.residual_sum_of_squares)
    signal_to_noise = np.linalg.norm(solution.trend * solution.norms[:-1]) / residual_norm
    if inflation.max() > _MAX_VARIANCE_INFLATION or signal_to_noise > _MAX_SIGNAL_TO_NOISE:
        return False
    # Indicators always correlate with the constant, but their sums are counts, which have no rounding error.
    is_numeric = [solution.encoder.columns[j].has_numeric_factor for j in elimination.kept_indices] + [True]
    numeric_inflation = inflation[is_numeric].max()
    if max(numeric_inflation, signal_to_noise) < _MAX_NEGLIGIBLE_RATIO:
        return True
    # Between these bounds, rounding changes each coefficient by a fraction of its standard error. That costs
    # significant digits only in a coefficient that is small relative to its standard error.
    residual_sd = residual_norm / np.sqrt(solution.row_count)
    correction = np.linalg.norm(elimination.root[:, -1]) / residual_sd / np.sqrt(len(indices))
    error_fraction = 4e-16 * (signal_to_noise + 2 * numeric_inflation * (1 + correction))
    standard_errors = residual_sd * np.linalg.norm(solution.original_whitener, axis=1)
    return bool((error_fraction * standard_errors <= 1e-12 * np.abs(solution.original_coefficients)).all())


def _is_nearly_exact_fit(solution: LeastSquaresSolution) -> bool:
    """Return whether the residuals have under twelve correct digits, unless the target is detrended first."""
    signal = np.linalg.norm(to_float64(solution.elimination.residual_operator)[:, -1] * solution.norms)
    return bool(0 < np.sqrt(solution.elimination.residual_sum_of_squares) < 1e-8 * signal)


def _reject_extreme_magnitudes(solution: LeastSquaresSolution) -> None:
    encoder = solution.encoder
    names = [
        *encoder.row_selector.numeric_columns,
        *(encoder.columns[j].name for j in find_compound_columns(encoder)),
    ]
    for name, magnitude in zip(names, np.abs(solution.statistics.ranges).max(axis=1).tolist(), strict=True):
        if magnitude and not _MIN_MAGNITUDE < magnitude < _MAX_MAGNITUDE:
            params = {"column": name, "value": format_number(magnitude)}
            raise LinregError(
                Message(
                    "{column} reaches {value}, which is too large to compute with. Change its units.",
                    **params,
                )
                if magnitude > 1
                else Message(
                    "{column} reaches {value}, which is too small to compute with. Change its units.",
                    **params,
                )
            )
    with np.errstate(all="ignore"):
        if not (solution.norms < 1e150).all():
            raise LinregError(
                Message("The values and weights are too large to compute with. Change their units.")
            )


def _reject_degenerate_fit(solution: LeastSquaresSolution, source: Source) -> None:
    encoder, spec = solution.encoder, solution.encoder.spec
    if len(solution.kept_indices) >= solution.row_count and not solution.is_regularised:
        column_count = len(encoder.columns) - 1
        if solution.row_count > 1 and spec.intercept:  # constant inputs need no coefficient
            column_count -= sum(
                1
                for column in encoder.columns
                if column.scalar_transform and np.ptp(solution.ranges[column.input_columns[0]]) == 0
            )
        raise _build_too_few_rows_error(solution.row_count, source, column_count, spec)
    minimum, maximum = solution.ranges[spec.target]
    if minimum == maximum or not solution.target_sd:
        raise LinregError(
            Message(
                "The target {target} is {value} in every row, so there is nothing to predict. "
                "Choose another target.",
                target=spec.target,
                value=format_number(minimum),
            )
        )
    if len(solution.kept_indices) == spec.intercept:
        raise LinregError(
            Message(
                "Every input ({inputs}) is constant in the rows used, so there is nothing to predict "
                "{target} from. Choose other inputs.",
                inputs=format_list(spec.inputs),
                target=spec.target,
            )
        )


def _build_too_few_rows_error(
    row_count: int, source: Source, column_count: int, spec: ModelSpec
) -> LinregError:
    coefficient_count = column_count + spec.intercept
    if row_count == source.row_count:
        message = PluralMessage(
            "Too few rows: a model with {count:,} coefficient needs at least {minimum:,} rows, and the "
            "table has {row_count:,}. Add rows or choose fewer inputs.",
            "Too few rows: a model with {count:,} coefficients needs at least {minimum:,} rows, and the "
            "table has {row_count:,}. Add rows or choose fewer inputs.",
            count=coefficient_count,
            minimum=coefficient_count + 1,
            row_count=row_count,
        )
    else:
        message = PluralMessage(
            "Too few rows: a model with {count:,} coefficient needs at least {minimum:,} rows, and only "
            "{row_count:,} of {total:,} can be used. Add rows or choose fewer inputs.",
            "Too few rows: a model with {count:,} coefficients needs at least {minimum:,} rows, and only "
            "{row_count:,} of {total:,} can be used. Add rows or choose fewer inputs.",
            count=coefficient_count,
            minimum=coefficient_count + 1,
            row_count=row_count,
            total=source.row_count,
        )
    if row_count < _MIN_PENALISED_ROWS:
        return LinregError(message)
    advice = Message("Ridge and the lasso can fit more columns than rows.")
    return PenaltyRequiredError(join_sentences([message, advice]))
