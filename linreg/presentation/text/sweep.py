"""Messages that describe a sweep of learning rates and its runs."""

import math

import numpy as np

from linreg.core.formatting import (
    format_iteration_count,
    format_number,
    format_percent,
    format_rate,
    format_rounded,
)
from linreg.core.messages import Message, Text, join_sentences
from linreg.solvers.descent import Run
from linreg.solvers.gd import compute_required_iterations
from linreg.solvers.solution import describe_decay_stall, describe_divergence
from linreg.solvers.sweep import SweepResult

_MIN_ROUNDED_ITERATIONS = 1e6


def format_required_iterations(count: float) -> Message:
    """Return a computed iteration `count`, which may be very large or infinite, with its unit."""
    if not math.isfinite(count):
        return Message("infinitely many iterations")
    if count < _MIN_ROUNDED_ITERATIONS:
        return format_iteration_count(round(count))
    return Message("about {count} iterations", count=format_rounded(count))


def describe_sweep(sweep: SweepResult) -> Message:
    """Describe the best run of `sweep`, or report that every run diverged."""
    best_run = sweep.best
    if best_run is None:
        return Message(
            "Every rate diverged. On this data a rate must be below {limit}.",
            limit=format_number(sweep.limit, 5),
        )
    alpha = format_rate(best_run.alpha)
    if best_run.converged_at is not None:
        return Message(
            "α = {alpha} is the fastest: it converged in {iterations}.",
            alpha=alpha,
            iterations=format_iteration_count(best_run.converged_at),
        )
    if best_run.settled_at is not None:
        return Message(
            "α = {alpha} is the fastest: it settled near the answer in {iterations}.",
            alpha=alpha,
            iterations=format_iteration_count(best_run.settled_at),
        )
    return Message(
        "No rate converged in {iterations}. α = {alpha} came closest.",
        alpha=alpha,
        iterations=format_iteration_count(best_run.iterations),
    )


def describe_stability_limit(sweep: SweepResult) -> Text:
    """Describe the learning rates at which the solver of `sweep` is stable."""
    limit, optimal_rate = format_number(sweep.limit, 5), format_number(sweep.suggested, 5)
    if sweep.solver == "momentum":
        return Message(
            "With momentum β = {beta}, rates below {limit} are stable on this data.",
            beta=format_rounded(sweep.settings["beta"]),
            limit=limit,
        )
    if not sweep.has_sharp_limit:
        stability = Message(
            "Mini-batch descent has no sharp limit. The limit for batch descent is {limit} on this data; a "
            "higher rate can still settle once it has decayed below that.",
            limit=limit,
        )
        return join_sentences([_describe_decay(sweep), stability])
    if optimal_rate == limit:
        return Message(
            "On this data, rates below {limit} are stable, and the best fixed rate is just under that.",
            limit=limit,
        )
    return Message(
        "On this data, rates below {limit} are stable, and the best fixed rate is {optimal_rate}.",
        limit=limit,
        optimal_rate=optimal_rate,
    )


def _describe_decay(sweep: SweepResult) -> Message:
    decay, iterations = sweep.settings["decay"], max(run.iterations for run in sweep.runs)
    if not decay:
        return Message("The decay is 0, so every step uses the full rate.")
    return Message(
        "The decay is {decay}: step k uses α ÷ (1 + {decay} · k), which is {fraction} of α by step {step:,}.",
        decay=format_rounded(decay),
        fraction=format_percent(1 / (1 + decay * iterations), 2),
        step=iterations,
    )


def describe_run(sweep: SweepResult, run: Run) -> Text:
    """Describe the status of `run`, one of the runs of `sweep`, and its cause."""
    if run.status == "diverged":
        return join_sentences([Message("Diverged."), describe_divergence(sweep, run)])
    if sweep.stop != "stalled":
        return _describe_status(sweep, run)
    stop_reason = (
        Message("The cost had stopped falling by iteration {iteration:,}.", iteration=run.iterations)
        if run.has_stalled
        else Message(
            "It stopped at the maximum of {iterations}.", iterations=format_iteration_count(run.iterations)
        )
    )
    return join_sentences([_describe_status(sweep, run), stop_reason])


def _describe_status(sweep: SweepResult, run: Run) -> Text:
    if run.converged_at is not None:
        return Message("Converged in {iterations}.", iterations=format_iteration_count(run.converged_at))
    if run.settled_at is not None:
        return Message(
            "Settled near the answer in {iterations}: within 0.1% of the lowest cost.",
            iterations=format_iteration_count(run.settled_at),
        )
    problem = sweep.problem
    if sweep.solver != "gd":
        distance = problem.compute_distance(run.thetas[-1]) * problem.least_squares.target_sd
        status = Message(
            "Unfinished: its predictions of {target} still differ from the exact fit by about {distance}.",
            target=problem.least_squares.encoder.spec.target_label,
            distance=format_rounded(distance, 2),
        )
        decay_stall = describe_decay_stall(sweep, run)
        return join_sentences([status, decay_stall]) if decay_stall else status
    iterations = format_required_iterations(compute_required_iterations(problem, np.array([run.alpha]))[0])
    if run.alpha > sweep.suggested:
        return Message(
            "Unfinished: stable, but it overshoots at every step. It needs {iterations}.",
            iterations=iterations,
        )
    return Message("Unfinished: its steps are too short. It needs {iterations}.", iterations=iterations)
