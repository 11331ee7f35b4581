"""Each solver's result for the current spec, and the action that makes the solvers agree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from linreg.core import limits
from linreg.experiment.experiment import TrainingSettings
from linreg.experiment.tuning import TunedDescent, build_default_settings, get_iteration_limit, tune_descent
from linreg.presentation.text.tuning import describe_tuning
from linreg.solvers.descent import get_max_iterations
from linreg.solvers.gd import compute_min_iterations
from linreg.solvers.registry import DESCENTS, SOLVERS
from linreg.solvers.solution import SolverResult, run_solver
from linreg.ui.state.actions import announce_change, update_experiment
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import SessionState

# Without scaling, a descent with default options would run to its maximum and delay the page.
_UNSCALED_ITERATIONS = 2000
_TUNED_SCALING = "zscore"


def get_solver_result(results: SessionResults, name: str) -> SolverResult:
    """Return the result of the solver `name`. The selected descent uses the settings in `results`."""
    experiment, settings = results.experiment, results.experiment.settings
    is_selected = name == settings.solver and bool(settings.alphas)
    options: dict[str, Any] = {}
    if is_selected:
        alpha = experiment.followed if experiment.followed in settings.alphas else results.selected_run.alpha
        options = {"alpha": alpha, **settings.get_solver_options()}
    elif name in DESCENTS and settings.scaling == "none":
        options = {"iterations": _UNSCALED_ITERATIONS, "stop": "precise"}
    result = results.get_spec_result(
        f"solver result {name}",
        lambda: run_solver(results.get_problem(), name, **options),
        settings.scaling,
        *options.items(),
        max_entries=1,
    )
    if result.agrees or is_selected or name not in DESCENTS or not has_tuned_descents(results):
        return result
    tuned = _get_tuned_descent(results, name)
    return tuned.result if tuned else result


def can_improve_agreement(results: SessionResults, disagreeing: Sequence[SolverResult]) -> bool:
    """Return whether `apply_convergent_settings` may help one of the `disagreeing` solvers of `results`."""
    if results.experiment.settings.scaling != _TUNED_SCALING:
        return bool(disagreeing)
    names = [result.solver for result in disagreeing if result.solver in DESCENTS]
    if has_tuned_descents(results):
        return any(_get_tuned_descent(results, name) for name in names)
    problem = results.get_problem()
    return any(
        name != "gd" or compute_min_iterations(problem) <= get_iteration_limit(problem) for name in names
    )


def apply_convergent_settings(state: SessionState, cache: ResultCache) -> SessionState:
    """Return `state` with z-scores and with every descent tuned that disagreed, and announce the changes.

    `cache` supplies the problem. A descent for which no settings are found keeps its own.
    """
    before, settings = SessionResults(state, cache), state.experiment.settings
    is_rescaled = settings.scaling != _TUNED_SCALING
    new_settings, followed = settings, state.experiment.followed
    if is_rescaled or not get_solver_result(before, settings.solver).agrees:
        if tuned := _get_tuned_descent(before, settings.solver):
            new_settings, followed = tuned.settings, tuned.settings.alphas[0]
            if not is_rescaled:
                new_settings = _keep_previous_rates(before, new_settings)
        elif is_rescaled:  # the previous rates suit only the previous scaling
            new_settings = build_default_settings(before.get_problem(_TUNED_SCALING), settings.solver)
    state = update_experiment(state, settings=new_settings, followed=followed, has_tuned_descents=True)
    after = SessionResults(state, cache)
    other_results = [get_solver_result(after, name) for name in DESCENTS if name != settings.solver]
    tuned_names = [
        result.solver
        for result in other_results
        if result.agrees and result is not get_solver_result(_disable_tuning(after), result.solver)
    ]
    labels = [SOLVERS[name].label for name in tuned_names]
    return announce_change(state, describe_tuning(settings, new_settings, followed, labels))


def has_tuned_descents(results: SessionResults) -> bool:
    """Return whether `results` tunes the descents that are not selected."""
    return results.experiment.has_tuned_descents and results.experiment.settings.scaling == _TUNED_SCALING


def _disable_tuning(results: SessionResults) -> SessionResults:
    return SessionResults(update_experiment(results.state, has_tuned_descents=False), results.cache)


def _get_tuned_descent(results: SessionResults, name: str) -> TunedDescent | None:
    return results.get_spec_result(
        f"tuned descent {name}",
        lambda: tune_descent(results.get_problem(_TUNED_SCALING), name),
        max_entries=1,
    )


def _keep_previous_rates(results: SessionResults, settings: TrainingSettings) -> TrainingSettings:
    """Add the rates of `results` to `settings`, if the limits allow that many runs of its length."""
    alphas = tuple(sorted({*results.experiment.settings.alphas, *settings.alphas}))
    max_iterations = get_max_iterations(results.get_problem(), len(alphas), settings.iterations)
    is_allowed = len(alphas) <= limits.RATES.value and max_iterations == settings.iterations
    return replace(settings, alphas=alphas) if is_allowed else settings
