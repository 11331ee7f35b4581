"""A batch of inverse predictions as a file."""

from typing import BinaryIO

import pandas as pd

from linreg.export.tables.passthrough import FileCases, FrameCases
from linreg.export.tables.writers import WRITERS, append_predictions
from linreg.io.table import Table
from linreg.model.model import Model
from linreg.model.what_if.unknowns import get_target_format


def write_solutions(
    stream: BinaryIO,
    suffix: str,
    model: Model,
    cases: Table | pd.DataFrame,
    solutions: pd.DataFrame,
    level: float,
    replicates: int,
) -> None:
    """Write each case as it was given, followed by its solution.

    Args:
        stream: Receives the file's content.
        suffix: The format, which is a key of `WRITERS`.
        model: The model that was solved.
        cases: The target values, and any other columns.
        solutions: A row for each solution, indexed by its position in `cases`.
        level: The level of the ranges. It is repeated in every row, because CSV has no metadata.
        replicates: The number of readings behind each target value, which is repeated likewise.
    """
    source: FileCases | FrameCases
    if isinstance(cases, Table):
        source = FileCases(cases, pd.DataFrame(index=cases.frame.index))  # only its cells are read
        chunks = source.predict_chunks(model, level, False)
        rows = pd.concat([chunk.read_original_rows() for chunk in chunks])
    else:
        source, rows = FrameCases(cases, get_target_format(model)), cases
    results = solutions.assign(range_level=level, replicates=replicates).reset_index(drop=True)
    WRITERS[suffix](
        [append_predictions(rows.iloc[solutions.index].reset_index(drop=True), results)], stream, source
    )
