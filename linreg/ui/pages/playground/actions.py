"""The playground's points for a session, and the actions that its changes dispatch."""

from dataclasses import replace

from linreg.core.errors import LinregError
from linreg.core.messages import Message, render_english
from linreg.design.spec import ModelSpec
from linreg.design.terms import to_term
from linreg.design.transforms.identity import Identity
from linreg.experiment.experiment import Experiment
from linreg.experiment.playground import DrawnPoints, PlaygroundSettings
from linreg.experiment.playground_sample import PlaygroundSample, sample_playground_points
from linreg.ui.state.actions import announce_change, update_experiment
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.loading import open_experiment, open_text_table
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import SessionState


def get_playground_sample(results: SessionResults) -> tuple[PlaygroundSample, Message | None]:
    """Return the points of the table of `results`, and None. If it has none, return the houses and why."""
    input_name = results.experiment.playground.input_name
    try:
        return _get_sample(results, input_name), None
    except LinregError:
        reason = Message("Your table has no points to fit yet, so the house price example is shown.")
        return _get_sample(SessionResults(SessionState(), results.cache), input_name), reason


def _get_sample(results: SessionResults, input_name: str | None) -> PlaygroundSample:
    return results.get_spec_result(
        "playground sample",
        lambda: sample_playground_points(results.model, results.dataset.source, input_name),
        input_name,
    )


def set_playground_settings(state: SessionState, settings: PlaygroundSettings) -> SessionState:
    """Return `state` with `settings`. If they replace every edited point, announce that with Undo."""
    previous_points = set(state.experiment.playground.points or ())
    is_same_sample = state.experiment.playground.sample_digest == settings.sample_digest
    state = update_experiment(state, playground=replace(settings, is_private=state.experiment.data is None))
    if is_same_sample and len(previous_points) > 1 and previous_points.isdisjoint(settings.points or ()):
        return announce_change(state, Message("Your points in the playground were replaced."))
    return state


def open_drawn_points(state: SessionState, cache: ResultCache, settings: PlaygroundSettings) -> SessionState:
    """Open the points of `settings` as the table, loading it into `cache`."""
    sample, _ = get_playground_sample(SessionResults(state, cache))
    names = () if settings.is_freehand else (render_english(sample.input_label), sample.target_name)
    drawn = DrawnPoints(settings.points or (), *names)
    table = drawn.generate_table()
    if state.experiment.data is None and not settings.is_freehand:
        # These are mostly uploaded rows, so they stay an upload, which no link can carry.
        state = open_text_table(state, cache, table.name, table.frame.to_csv(index=False))
    else:
        spec = ModelSpec(Identity(drawn.target_name), (to_term(drawn.input_name),))
        state = open_experiment(state, cache, Experiment(drawn, spec))
    return announce_change(state, Message("The points from the playground are now the table."))
