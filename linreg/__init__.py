"""A linear-regression workbench. docs/api.md describes these names."""

import gc

lazy from linreg.api.comparison import compare_models
lazy from linreg.api.importance import compute_importance
lazy from linreg.api.search import search_model
lazy from linreg.core.errors import LinregError
lazy from linreg.core.progress import on_progress
lazy from linreg.datasets.examples import example
lazy from linreg.design.filters import LevelFilter, RangeFilter
lazy from linreg.design.terms import interact
lazy from linreg.design.transforms.arithmetic import difference, ratio
lazy from linreg.design.transforms.category import category
lazy from linreg.design.transforms.date_part import date_part
lazy from linreg.design.transforms.log import log
lazy from linreg.design.transforms.number import number
lazy from linreg.design.transforms.power import poly
lazy from linreg.design.transforms.spline import spline
lazy from linreg.design.transforms.sqrt import sqrt
lazy from linreg.design.weights import reciprocal
lazy from linreg.evaluation.cross_validation import CrossValidation
lazy from linreg.evaluation.diagnostics.finding import Finding
lazy from linreg.export.model_table.writer import write_model_table
lazy from linreg.export.report import write_report
lazy from linreg.export.tables.writers import write_predictions
lazy from linreg.io.scan import Scan
lazy from linreg.io.table import Table
lazy from linreg.model.model import Model
lazy from linreg.model.parameters import Metrics
lazy from linreg.solvers.descent import Run
lazy from linreg.solvers.sweep import SweepResult
lazy from linreg.storage.model_file import load, save

# Nearly every program needs these. Loading them, and pandas, creates no garbage but many collections.
_was_gc_enabled = gc.isenabled()
gc.disable()
try:
    from linreg.api.fitting import compare, cross_validate, diagnose, fit, sweep
    from linreg.api.tables import mock, read, scan
finally:
    if not gc.get_freeze_count():
        # This moves every object to the oldest generation, so the next collection need not visit them.
        gc.freeze()
        gc.unfreeze()
    if _was_gc_enabled:
        gc.enable()

__all__ = [
    "CrossValidation", "Finding", "LevelFilter", "LinregError", "Metrics", "Model", "RangeFilter", "Run",
    "Scan", "SweepResult", "Table", "category", "compare", "compare_models", "compute_importance",
    "cross_validate", "date_part", "diagnose", "difference", "example", "fit", "interact", "load", "log",
    "mock", "number", "on_progress", "poly", "ratio", "read", "reciprocal", "save", "scan", "search_model",
    "spline", "sqrt", "sweep", "write_model_table", "write_predictions", "write_report",
]  # fmt: skip
