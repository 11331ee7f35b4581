"""Actions that change the table. Each takes the `state`, and the `cache` into which it loads the table."""

from dataclasses import replace

from linreg.core.capacity import run_job
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.datasets.examples import EXAMPLES
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.design.terms import to_term
from linreg.design.transforms.identity import Identity
from linreg.experiment.experiment import Experiment
from linreg.parsing.options import ReadOptions
from linreg.ui.state.actions import announce_change, update_view
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.dataset import Dataset
from linreg.ui.state.history import clear_row_choices, list_entries
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import (
    DEFAULT_EXAMPLE,
    PASTED_FILE_NAME,
    DataSource,
    SavedModel,
    SessionState,
    Upload,
)
from linreg.ui.state.tables.inherited_options import inherit_options
from linreg.ui.state.tables.switching import (
    announce_dropped_choices,
    copy_batch_inputs,
    derive_experiment,
    is_lesson_data,
    resume_experiment,
    switch_data,
)
from linreg.ui.state.tables.uploads import open_new_upload, stage_upload
lazy from linreg.storage.project import decode_project


def open_example(state: SessionState, cache: ResultCache, name: str) -> SessionState:
    """Open the example `name` with its default spec."""
    spec = cache.get_dataset(name).build_default_spec(EXAMPLES[name].target)
    return switch_data(state, cache, derive_experiment(state.experiment, name, spec))


def open_synthetic_data(state: SessionState, cache: ResultCache, config: SyntheticDataConfig) -> SessionState:
    """Open the table that `config` generates. The spec stays if the table has the same columns."""
    previous, state = state.experiment, replace(state, last_synthetic_config=config)
    if isinstance(previous.data, SyntheticDataConfig) and len(previous.data.coefficients) == len(
        config.coefficients
    ):
        experiment = clear_row_choices(replace(previous, data=config))
        return copy_batch_inputs(state, switch_data(state, cache, experiment))
    spec = ModelSpec(Identity("y"), tuple(map(to_term, list(config.true_coefficients)[1:])))
    return switch_data(state, cache, derive_experiment(previous, config, spec))


def select_data_source(state: SessionState, cache: ResultCache, source: DataSource) -> SessionState:
    """Show the controls of `source`. An example or synthetic table opens at once, unless a file is open."""
    data = state.experiment.data
    if not state.upload:
        if source is DataSource.EXAMPLE and not isinstance(data, str):
            state = open_example(state, cache, DEFAULT_EXAMPLE)
        elif source is DataSource.SYNTHETIC and not isinstance(data, SyntheticDataConfig):
            state = open_synthetic_data(state, cache, state.last_synthetic_config)
    return update_view(stage_upload(state, None), data_source=source)


def open_experiment(
    state: SessionState, cache: ResultCache, experiment: Experiment, upload: Upload | None = None
) -> SessionState:
    """Open the `experiment` of a lesson, a link or a project. `upload` is a project's data."""
    dataset = cache.get_dataset(upload or experiment.data or DEFAULT_EXAMPLE)
    require_spec_columns(dataset, experiment.spec, *experiment.pins)
    opened, data = switch_data(state, cache, experiment, upload), state.experiment.data
    is_own_data = not (isinstance(data, str) or is_lesson_data(data))
    if upload or not is_own_data or data == experiment.data:
        return opened
    suspended_state = opened.suspended_state or replace(state, notice=None)
    notice = Message(
        "The pages now show {name}. Your own table is kept.",
        name=dataset.source.name,
    )
    return announce_change(replace(opened, suspended_state=suspended_state), notice)


def require_spec_columns(dataset: Dataset, *specs: ModelSpec) -> None:
    """Raise LinregError if one of `specs` reads a column that `dataset` lacks."""
    for spec in specs:
        if missing_columns := [name for name in spec.columns if name not in dataset.source.kinds]:
            raise LinregError(
                Message(
                    "The model uses a column, {name}, that its table does not have.", name=missing_columns[0]
                )
            )


def open_project(state: SessionState, cache: ResultCache, content: bytes) -> SessionState:
    """Open the project or model file whose bytes are `content`."""
    project = run_job(lambda: decode_project(content))
    if project.experiment.data is not None:
        return open_experiment(state, cache, project.experiment)
    upload = Upload(
        project.file_name or (project.model.training.name if project.model else ""),
        project.content or b"",
        project.options,
        project.target_name,
        project.target_content,
        is_pasted=project.file_name == PASTED_FILE_NAME,
    )
    if project.content is not None:
        return replace(open_experiment(state, cache, project.experiment, upload), is_project=True)
    if project.model is None:
        raise LinregError(
            Message("This project holds neither data nor a model, so there is nothing to open.")
        )
    return replace(
        switch_data(state, cache, project.experiment, upload, SavedModel(content)), is_project=True
    )


def open_text_table(state: SessionState, cache: ResultCache, name: str, text: str) -> SessionState:
    """Open the CSV `text` as the user's table, called `name`. The Data page shows it as pasted cells."""
    upload = Upload(name, text.encode(errors="replace"), is_pasted=True)
    return open_new_upload(state, cache, upload)


def close_upload(state: SessionState, cache: ResultCache) -> SessionState:
    """Replace the user's file with the default example, and keep its source selected."""
    if state.upload is None:
        return state
    closed = replace(open_example(state, cache, DEFAULT_EXAMPLE), suspended_state=None)
    notice = Message("{name} was removed. The pages now show the house example.", name=state.upload.name)
    return announce_change(update_view(closed, data_source=DataSource.UPLOAD), notice)


def reread_upload(state: SessionState, cache: ResultCache, options: ReadOptions) -> SessionState:
    """Read the open file again with `options`, keeping every choice that is still valid."""
    if state.upload is None:
        return state
    results, upload = SessionResults(state, cache), replace(state.upload, options=options)
    previous = results.dataset
    if options.sheet not in (None, state.upload.options.sheet, previous.data.layout.sheet):
        upload = inherit_options(results, upload)
    dataset = cache.get_dataset(upload)
    if list(dataset.source.kinds) == list(previous.source.kinds):
        experiment = _adapt_experiment(results, dataset)
    else:
        experiment = resume_experiment(results, dataset) or derive_experiment(
            state.experiment, None, dataset.adapt_spec(clear_row_choices(state.experiment).spec, previous)
        )
    reread = copy_batch_inputs(state, switch_data(state, cache, experiment, upload))
    target, previous_target = experiment.spec.target, state.experiment.spec.target
    if target == previous_target:
        return announce_dropped_choices(state, replace(reread, is_target_inferred=state.is_target_inferred))
    notice = Message(
        "The target is now {target}, in place of {previous}.", target=target, previous=previous_target
    )
    return announce_change(replace(reread, is_target_inferred=target == dataset.default_target), notice)


def restore_state(state: SessionState) -> SessionState:
    """Return to the suspended state of `state`, if it has one."""
    if (suspended := state.suspended_state) is None:
        return state
    return replace(
        suspended,
        view=replace(suspended.view, data_source=None, choices=state.view.choices),
        last_synthetic_config=state.last_synthetic_config,
        generation=state.generation + 1,
    )


def _adapt_experiment(results: SessionResults, dataset: Dataset) -> Experiment:
    """Return the experiment of `results` for `dataset`, another reading that has the same columns."""
    previous = results.dataset
    kinds, previous_kinds = dataset.source.kinds, previous.source.kinds
    experiment = _find_displaced_experiment(results, dataset) or results.experiment
    experiment = experiment.filter_excluded_rows(lambda rows: dataset.filter_shared_rows(rows, previous))
    # A stored number means something else once its column is read as dates, and the reverse.
    case = tuple(
        (name, value) for name, value in experiment.case if kinds.get(name) == previous_kinds.get(name)
    )
    spec = dataset.adapt_spec(experiment.spec, previous)
    if dataset.data.layout.sheet != previous.data.layout.sheet:
        return resume_experiment(results, dataset) or clear_row_choices(
            replace(experiment, spec=spec, case=case)
        )
    return replace(
        experiment,
        spec=spec,
        case=case,
        pins=experiment.pins if spec.target == experiment.spec.target else (),
    )


def _find_displaced_experiment(results: SessionResults, dataset: Dataset) -> Experiment | None:
    """Return the choices for a target that had stopped being a number, and is one again in `dataset`."""
    kinds, previous = dataset.source.kinds, results.dataset
    if not results.state.is_target_inferred or previous.reading is None:
        return None
    for entry in list_entries(results):
        spec, is_same_file = (
            entry.experiment.spec,
            entry.reading and entry.reading.digest == previous.reading.digest,
        )
        if is_same_file and kinds.get(spec.target) == "number" != previous.source.kinds.get(spec.target):
            return replace(results.experiment, spec=spec, pins=entry.experiment.pins)
    return None
