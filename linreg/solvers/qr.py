"""QR: factorise the rows as Z = QR, then solve Rθ = Qᵀy. The R factors of blocks are merged (TSQR)."""

from functools import partial

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.messages import Message
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.solvers.problem import Problem
from linreg.sources.base import MapReduceJob
from linreg.sources.chunk import Chunk


def solve_qr(problem: Problem) -> FloatArray:
    """Return the θ that minimises the cost of `problem`."""
    r_factor, projected_target = factorise_design(problem)
    return np.linalg.solve(r_factor, projected_target)


def factorise_design(problem: Problem) -> tuple[FloatArray, FloatArray]:
    """Return R and Qᵀy for the scaled columns of `problem`, in one pass."""
    encoder = problem.least_squares.encoder
    # LAPACK reads the whole block for each column's reflection, so the blocks must fit in the CPU cache.
    values_per_row = 8 * len(encoder.columns)
    map_chunk = partial(_factorise_chunk, problem.least_squares)
    working_factor = problem.source.run_job(
        MapReduceJob(
            Message("Factorising"), encoder.spec.columns, map_chunk, _merge_r_factors, values_per_row
        )
    )
    target = working_factor[:, -1] + encoder.target_centre * working_factor[:, 0]
    scaled_factor = _compute_r_factor(np.column_stack([working_factor[:, :-1] @ problem.basis, target]))
    return scaled_factor[:-1, :-1], scaled_factor[:-1, -1]


def _factorise_chunk(least_squares: LeastSquaresSolution, chunk: Chunk) -> FloatArray:
    encoded = least_squares.encoder.encode_rows(least_squares.encoder.row_selector(chunk))
    return _compute_r_factor(encoded[[*least_squares.kept_indices, -1]].T)


def _merge_r_factors(first: FloatArray, second: FloatArray) -> FloatArray:
    return _compute_r_factor(np.vstack([first, second]))


def _compute_r_factor(rows: FloatArray) -> FloatArray:
    return np.asarray(np.linalg.qr(rows, mode="r")) if len(rows) else rows
