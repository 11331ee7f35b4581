"""The coordinates of the cost contours over two parameters, and of the descent paths across them."""

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_rate
from linreg.solvers.descent import Run
from linreg.solvers.problem import Problem

type ParameterPair = tuple[int, int]  # indices into θ

_CONTOUR_COUNT, _POINTS_PER_CONTOUR = 9, 73


def compute_half_width(problem: Problem, pair: ParameterPair) -> float:
    """Return half the width of both axis domains, centred on the optimum of `problem` for `pair`."""
    column_norms = np.linalg.norm(problem.root[:, pair], axis=0)
    fallback = 1e-3 * problem.least_squares.target_sd / column_norms.min()
    return 1.25 * float(np.abs(problem.optimum[list(pair)]).max() or fallback)


def compute_contours(problem: Problem, pair: ParameterPair, half_width: float) -> pd.DataFrame:
    """Return points on contours of the cost of `problem` over `pair`, out to the corners at `half_width`.

    The other parameters are fixed at their optimum, so each contour is an exact ellipse.
    """
    root = problem.root[:, pair]
    _, singular_values, axes = np.linalg.svd(root, full_matrices=False)
    max_radius = max(np.linalg.norm(half_width * root @ corner) for corner in ([1, 1], [1, -1]))
    radii = max_radius * (np.arange(1, _CONTOUR_COUNT + 1) / _CONTOUR_COUNT) ** 1.5
    angles = np.linspace(0, 2 * np.pi, _POINTS_PER_CONTOUR)
    with np.errstate(divide="ignore"):
        # The major axis of an ill-conditioned problem extends far outside the domain.
        semi_axes = np.minimum(radii[:, None] / singular_values, 1e3 * half_width)
    unit_circle = np.column_stack([np.cos(angles), np.sin(angles)])
    points = (semi_axes[:, None, :] * unit_circle) @ axes + problem.optimum[list(pair)]
    contour_indices = np.repeat(np.arange(_CONTOUR_COUNT), _POINTS_PER_CONTOUR)
    return pd.DataFrame(
        {
            "x": points[..., 0].ravel(),
            "y": points[..., 1].ravel(),
            "contour": contour_indices,
            "order": np.arange(len(contour_indices)),
            "cost": problem.min_cost + radii[contour_indices] ** 2 / 2,
        }
    )


def compute_path(run: Run, points: FloatArray, optimum: FloatArray, half_width: float) -> pd.DataFrame:
    """Return the `points` of the path of `run`, for axes that span `half_width` on each side of `optimum`."""
    offsets = points - optimum
    # A browser cannot draw a line to 1e100, so a distant point is scaled towards the optimum.
    x, y = (optimum + offsets / np.maximum(np.abs(offsets).max(axis=1) / half_width / 50, 1)[:, None]).T
    return pd.DataFrame({"series": format_rate(run.alpha), "order": np.arange(len(x)), "x": x, "y": y})
