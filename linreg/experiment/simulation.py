"""Repeated fits on independent draws of synthetic data, to measure the coverage of confidence intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd

from linreg.core.messages import Message
from linreg.core.progress import report_progress
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.model.fitting import FitContext
from linreg.sources.factory import create_source

_MIN_DRAWS, _MAX_DRAWS = 20, 100
_TOTAL_CELL_BUDGET = 10_000_000


def simulate_refits(config: SyntheticDataConfig, spec: ModelSpec, level: float) -> pd.DataFrame:
    """Fit `spec`, without its penalty and row exclusions, to new draws of `config`.

    Returns:
        A row for each draw and each term that has a true value, with the columns draw, term, estimate, low,
        high and covers. The interval from low to high is at confidence `level`.
    """
    cells_per_draw = config.row_count * len(config.coefficients)
    draw_count = int(np.clip(_TOTAL_CELL_BUDGET // cells_per_draw, _MIN_DRAWS, _MAX_DRAWS))
    unpenalised_spec = replace(spec, penalty=None, strength=None, without_rows=())
    estimates = {}
    for draw in range(1, draw_count + 1):
        source = create_source(replace(config, seed=config.seed + draw).generate_table())
        model = FitContext.create(source, unpenalised_spec).build_model()
        estimates[draw] = model.coefficients(level)[["estimate", "low", "high"]]
        report_progress(Message("Drawing new samples"), draw / draw_count)
    draws = pd.concat(estimates, names=["draw", "term"]).reset_index()
    true_values = draws["term"].map(config.true_coefficients)
    # The interval of an exact fit has zero width, and differs from the true value by rounding error.
    tolerance = 1e-9 * np.abs(config.coefficients).max()
    is_covered = true_values.between(draws["low"] - tolerance, draws["high"] + tolerance)
    return draws.assign(covers=is_covered)[true_values.notna()]
