"""Actions that open a user's file. Each takes the `state`, and the `cache` into which it loads the table."""

import math
from dataclasses import replace

import numpy as np

from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.parsing.options import ReadOptions
from linreg.ui.state.actions import announce_change, update_batch
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.dataset import compute_upload_digest, restrict_row_options
from linreg.ui.state.history import clear_row_choices
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import CaseSource, SessionState, Upload
from linreg.ui.state.tables.inherited_options import apply_portable_options, inherit_options
from linreg.ui.state.tables.switching import (
    announce_dropped_choices,
    copy_batch_inputs,
    derive_experiment,
    resume_experiment,
    switch_data,
    validate_fit,
)

_COEFFICIENT_TOLERANCE = 1e-7


def stage_upload(state: SessionState, upload: Upload | None) -> SessionState:
    """Make `upload` the pending upload, or discard the pending upload if it is None.

    This is separate from `open_pending_upload`, so that a file that fails to open can be retried.
    """
    return replace(state, pending_upload=upload, is_refit_unconfirmed=False)


def open_pending_upload(state: SessionState, cache: ResultCache, with_inputs: bool = True) -> SessionState:
    """Open the pending upload. Unless `with_inputs`, no input is selected and the fit is not validated.

    If the upload has other rows for the model of an open project, it stays pending, and
    `is_refit_unconfirmed` is set.
    """
    if (upload := state.pending_upload) is None:
        return state
    if with_inputs and state.upload and (state.is_project or not state.has_rows):
        if _is_training_file(state, cache, original := _copy_options(state.upload, upload)):
            return _attach_table(state, cache, original)
        spec = state.experiment.spec
        required_columns = spec.inputs if state.is_project else spec.columns
        if matching := _match_columns(cache, upload, state.upload.options, required_columns):
            staged = replace(state, pending_upload=matching, is_refit_unconfirmed=True)
            return staged if state.is_project else refit_pending_upload(staged, cache)
        if state.saved_model or (state.upload.target_name and not state.has_rows):
            _require_columns(cache, upload, spec.columns)
    return open_new_upload(state, cache, upload, with_inputs)


def refit_pending_upload(state: SessionState, cache: ResultCache) -> SessionState:
    """Open the pending upload with the current experiment, without the choices that name rows."""
    if (upload := state.pending_upload) is None:
        return state
    experiment, columns = clear_row_choices(state.experiment), cache.get_dataset(upload).source.kinds.keys()
    spec, *pins = (restrict_row_options(spec, columns) for spec in (experiment.spec, *experiment.pins))
    experiment = replace(
        experiment, spec=spec, pins=tuple(pin for pin in pins if columns >= set(pin.columns))
    )
    _require_columns(cache, upload, experiment.spec.columns)
    validate_fit(cache, cache.get_dataset(upload), experiment.spec)
    notice = Message("The model was refitted on {name}.", name=upload.name)
    return announce_dropped_choices(
        state, announce_change(switch_data(state, cache, experiment, upload), notice)
    )


def predict_pending_upload(state: SessionState) -> SessionState:
    """Make the pending upload the file of new cases, and keep the model."""
    if (upload := state.pending_upload) is None:
        return state
    return update_batch(stage_upload(state, None), source=CaseSource.FILE, file=upload, predicted_cases=None)


def open_new_upload(
    state: SessionState, cache: ResultCache, upload: Upload, with_inputs: bool = True
) -> SessionState:
    """Open `upload` with the choices for an earlier file like it, or else with defaults.

    `with_inputs` is as for `open_pending_upload`.
    """
    results = SessionResults(state, cache)
    inherited = inherit_options(results, upload)
    dataset = cache.get_dataset(inherited)
    target = list(dataset.source.kinds)[-1] if upload.target_content else None
    resumed = resume_experiment(results, dataset, target) if with_inputs else None
    experiment = resumed or derive_experiment(state.experiment, None, dataset.build_default_spec(target))
    if with_inputs:
        validate_fit(cache, dataset, experiment.spec)
    else:
        experiment = replace(experiment, spec=replace(experiment.spec, terms=()))
    is_target_inferred = not target and experiment.spec.target == dataset.default_target
    opened = replace(switch_data(state, cache, experiment, inherited), is_target_inferred=is_target_inferred)
    if state.upload and state.upload.name != upload.name:
        notice = Message(
            "{name} has replaced {previous_name}.", name=upload.name, previous_name=state.upload.name
        )
        opened = announce_change(opened, notice)
    if inherited != upload:
        opened = announce_change(
            opened,
            Message("Your earlier settings for reading the file also apply to {name}.", name=upload.name),
        )
    return announce_dropped_choices(state, opened) if state.upload and resumed else opened


def _copy_options(previous: Upload, upload: Upload) -> Upload:
    return upload if upload.options != ReadOptions() else replace(upload, options=previous.options)


def _match_columns(
    cache: ResultCache, upload: Upload, options: ReadOptions, columns: tuple[str, ...]
) -> Upload | None:
    """The options of a retry are the user's own, and replace the project's."""
    return apply_portable_options(
        cache, upload, upload.options if upload.options != ReadOptions() else options, columns
    )


def _require_columns(cache: ResultCache, upload: Upload, columns: tuple[str, ...]) -> None:
    kinds = cache.get_dataset(upload).source.kinds
    if missing_columns := [name for name in columns if name not in kinds]:
        raise LinregError(
            Message(
                "{name} has no column named {columns}, which the open project uses.",
                name=upload.name,
                columns=format_list(missing_columns),
            )
        )


def _attach_table(state: SessionState, cache: ResultCache, upload: Upload) -> SessionState:
    opened = switch_data(state, cache, state.experiment, upload)
    return replace(copy_batch_inputs(state, opened), is_project=state.is_project)


def _is_training_file(state: SessionState, cache: ResultCache, upload: Upload) -> bool:
    """Return whether `upload` is the file of `state`. A saved model has no digest, so it is fitted again."""
    try:
        if (model := SessionResults(state, cache).saved_model) is None:
            previous = state.upload
            if previous is None or compute_upload_digest(upload) != compute_upload_digest(previous):
                return False
            _require_columns(cache, upload, state.experiment.spec.columns)
            return True
        refit = SessionResults(SessionState(state.experiment, upload), cache).model
    except LinregError:
        return False
    saved, fitted = model.training, refit.training
    expected, actual = (fit.coefficients()["estimate"].fillna(0).to_numpy() for fit in (model, refit))
    return (
        (saved.rows_used, expected.shape) == (fitted.rows_used, actual.shape)
        and math.isclose(saved.target_mean, fitted.target_mean, rel_tol=1e-14, abs_tol=1e-9 * saved.target_sd)
        and bool(np.linalg.norm(expected - actual) <= _COEFFICIENT_TOLERANCE * np.linalg.norm(expected))
    )
