"""The state for another table, and the choices that carry over to it."""

from contextlib import suppress
from dataclasses import replace

from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.experiment.experiment import Experiment, ShareableData, TrainingSettings
from linreg.experiment.lessons import LESSONS
from linreg.least_squares.solve import PenaltyRequiredError
from linreg.ui.state.actions import announce_change, update_batch
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.case_values import clear_default_case
from linreg.ui.state.dataset import Dataset
from linreg.ui.state.history import extend_history, find_experiment
from linreg.ui.state.results import SessionResults, get_fit_context
from linreg.ui.state.session import DEFAULT_EXAMPLE, SavedModel, SessionState, Upload, ViewState

_MAX_LISTED_COLUMNS = 5


def switch_data(
    state: SessionState,
    cache: ResultCache,
    experiment: Experiment,
    upload: Upload | None = None,
    saved_model: SavedModel | None = None,
) -> SessionState:
    """Return `state` with `experiment`, on its own data or on `upload` or `saved_model`.

    The table is loaded into `cache`. Raises LinregError if it cannot be loaded.
    """
    if not saved_model:
        cache.get_dataset(upload or experiment.data or DEFAULT_EXAMPLE)
    if state != SessionState():  # the initial state has no choices to record
        state = replace(state, history=extend_history(SessionResults(state, cache)))
    suspended_state = replace(state, notice=None) if state.upload else state.suspended_state
    data = experiment.data
    switched = SessionState(
        experiment=experiment,
        upload=upload,
        saved_model=saved_model,
        view=ViewState(
            target_uploader_index=state.view.target_uploader_index,
            minmax_values=state.view.minmax_values,
            choices=state.view.choices,
        ),
        history=state.history,
        suspended_state=None if upload else suspended_state,
        last_synthetic_config=(
            data
            if isinstance(data, SyntheticDataConfig) and not is_lesson_data(data)
            else state.last_synthetic_config
        ),
        generation=state.generation + 1,
        notice=state.notice,
    )
    return clear_default_case(switched, cache)


def announce_dropped_choices(previous: SessionState, state: SessionState) -> SessionState:
    """Return `state` with a notice of the rows and columns that its spec names no more, unlike `previous`."""
    before, after = previous.experiment.spec, state.experiment.spec
    if set(before.without_rows) - set(after.without_rows):
        state = announce_change(state, Message("The numbers of the rows that you left out no longer apply."))
    named_before, named_after = ((*spec.columns, spec.time, spec.groups) for spec in (before, after))
    if dropped := [
        name for name in dict.fromkeys(named_before) if isinstance(name, str) and name not in named_after
    ]:
        state = announce_change(
            state,
            Message("The model no longer uses {columns}.", columns=format_list(dropped, _MAX_LISTED_COLUMNS)),
        )
    return state


def is_lesson_data(data: ShareableData | None) -> bool:
    """Return whether `data` is the table of a lesson, so that it is not the user's own work."""
    return any(data == lesson.experiment.data for lesson in LESSONS.values())


def copy_batch_inputs(previous: SessionState, state: SessionState) -> SessionState:
    """Return `state` with the case source, the case file and the typed rows of `previous`."""
    batch = previous.batch
    return update_batch(state, source=batch.source, file=batch.file, typed_rows=batch.typed_rows)


def derive_experiment(previous: Experiment, data: ShareableData | None, spec: ModelSpec) -> Experiment:
    """Return the experiment for `spec` on `data`, with the settings of `previous` that suit any table.

    A lesson's training settings do not carry over.
    """
    if previous.settings != TrainingSettings() and any(
        previous.settings == lesson.experiment.settings for lesson in LESSONS.values()
    ):
        previous = Experiment(level=previous.level, average=previous.average)
    initial = Experiment()
    return replace(
        previous,
        data=data,
        spec=spec,
        case=(),
        pins=(),
        lesson=None,
        has_tuned_descents=False,
        view=initial.view,
        playground=initial.playground,
    )


def resume_experiment(
    results: SessionResults, dataset: Dataset, target: str | None = None
) -> Experiment | None:
    """Return the choices for an earlier upload in `results` with the schema of `dataset`, or None.

    `target` is the required target, or None for any.
    """
    if (earlier := find_experiment(results, dataset.schema, None, target, dataset)) is None:
        return None
    try:
        validate_fit(results.cache, dataset, earlier.spec)
    except LinregError:
        return None
    experiment = derive_experiment(results.experiment, None, earlier.spec)
    return replace(experiment, case=earlier.case, pins=earlier.pins)


def validate_fit(cache: ResultCache, dataset: Dataset, spec: ModelSpec) -> None:
    """Raise LinregError if `spec` cannot be fitted on `dataset`. The fit is stored in `cache`."""
    with suppress(PenaltyRequiredError):  # the Data page offers a penalty
        get_fit_context(cache, dataset, dataset.resolve_spec(spec))
