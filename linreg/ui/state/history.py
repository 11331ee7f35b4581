"""Earlier experiments, kept so that returning to a table or a target restores its choices."""

from contextlib import suppress
from dataclasses import replace

from linreg.core.errors import LinregError
from linreg.experiment.experiment import Experiment, ShareableData
from linreg.ui.state.dataset import Dataset
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import HistoryEntry, TableSchema

# Uploads have their own allowance, so that edits of synthetic data do not evict them.
_MAX_UPLOAD_ENTRIES = 12
_MAX_OTHER_ENTRIES = 8


def extend_history(results: SessionResults) -> tuple[HistoryEntry, ...]:
    """Return the history of `results.state` with the current experiment first, cut to its maximum length."""
    latest_entries: dict[object, HistoryEntry] = {}
    for entry in list_entries(results):
        file_key = (entry.reading.digest, entry.reading.sheet) if entry.reading else None
        experiment = entry.experiment
        latest_entries.setdefault((entry.schema, file_key, experiment.data, experiment.spec.target), entry)
    upload_entries = [entry for entry in latest_entries.values() if entry.reading]
    other_entries = [entry for entry in latest_entries.values() if not entry.reading]
    return (*upload_entries[:_MAX_UPLOAD_ENTRIES], *other_entries[:_MAX_OTHER_ENTRIES])


def find_experiment(
    results: SessionResults,
    schema: TableSchema,
    data: ShareableData | None,
    target: str | None,
    dataset: Dataset | None = None,
) -> Experiment | None:
    """Return the latest matching experiment, which may be the current one, or None.

    Args:
        results: Supplies the current experiment and the history.
        schema: The schema that the experiment's table must have.
        data: The required value of `Experiment.data`.
        target: The required target, or None for any.
        dataset: The table that the experiment is for. The default is that of `results`.
    """
    reading = (dataset or results.dataset).reading
    matches = [
        entry
        for entry in list_entries(results)
        if (entry.schema, entry.experiment.data) == (schema, data)
        and target in (None, entry.experiment.spec.target)
    ]
    for entry in matches:
        if entry.reading == reading:
            return entry.experiment
    return clear_row_choices(matches[0].experiment) if matches else None


def list_entries(results: SessionResults) -> tuple[HistoryEntry, ...]:
    """Return the history of `results.state`, after the current experiment if its table can be loaded."""
    with suppress(LinregError):
        dataset = results.dataset
        return (HistoryEntry(dataset.schema, results.experiment, dataset.reading), *results.state.history)
    return results.state.history


def clear_row_choices(experiment: Experiment) -> Experiment:
    """Return `experiment` without what is valid only for its rows: their numbers, and a search's optimism."""
    spec, *pins = (replace(spec, optimism=None) for spec in (experiment.spec, *experiment.pins))
    return replace(experiment, spec=spec, pins=tuple(pins)).clear_excluded_rows()
