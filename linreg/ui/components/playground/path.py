"""The Train page's path, which replays the iterates of a sweep in the playground's panels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from pydantic_core import to_json

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.formatting import format_rate
from linreg.core.messages import Message
from linreg.evaluation.samples import FittedSample
from linreg.model.model import Model
from linreg.presentation.charts.contour_data import ParameterPair
from linreg.presentation.charts.costs import compute_cost_domain, select_thinned_indices
from linreg.presentation.charts.style import assign_rate_colours
from linreg.solvers.descent import Run
from linreg.solvers.sweep import SweepResult, get_theta_names
from linreg.ui.components.playground.assets import register_component
from linreg.ui.components.playground.labels import STAGE_LABELS, render_labels

_MAX_FRAMES = 101
_MAX_COST_RATIO = 1e6  # a diverging run has then left every panel
_mount_path = register_component("path")


@dataclass(frozen=True, eq=False)
class PathView:
    """What the path displays.

    Attributes:
        sweep: The runs over the contours.
        run: The followed run, whose fitted values are drawn.
        pair: The parameters on the axes of the contours.
        model: The unpenalised least-squares fit.
        sample: The rows whose fitted values are drawn.
        log_axis: Whether the cost axis is logarithmic.
    """

    sweep: SweepResult
    run: Run
    pair: ParameterPair
    model: Model
    sample: FittedSample
    log_axis: bool


def render_path(path_json: bytes) -> None:
    """Render `path_json` from `serialize_path`, at its last step, with the controls that replay it."""
    _mount_path(key="path", data=path_json)


def serialize_path(view: PathView) -> bytes:
    """Return the PathData of frontend/path/main.js for `view`, as JSON.

    Streamlit would encode a dictionary twice in each run, with an encoder that is slow for floats.
    """
    sweep, pair = view.sweep, view.pair
    problem, names = sweep.problem, get_theta_names(sweep)
    frame_steps = select_thinned_indices(max(len(run.costs) for run in sweep.runs), _MAX_FRAMES)
    steps = {run: _select_run_steps(run, frame_steps) for run in sweep.runs}
    colours = dict(
        zip(sweep.runs, assign_rate_colours([run.alpha for run in sweep.runs])["colours"], strict=True)
    )
    optimum = problem.optimum[list(pair)]
    stable_paths = [run.thetas[steps[run]][:, pair] for run in sweep.runs if run.status != "diverged"]
    visited = np.vstack([np.zeros(2), 1.3 * optimum, *stable_paths])
    root = np.linalg.qr(problem.root[:, pair], mode="r")
    scene = {
        "surface": {
            "root": root[np.triu_indices(2)].tolist(),
            "optimum": optimum.tolist(),
            "minCost": problem.min_cost,
        },
        "runs": [
            {
                "colour": colours[run],
                "steps": steps[run].tolist(),
                "thetas": run.thetas[steps[run]][:, pair].tolist(),
                "costs": run.costs[steps[run]].tolist(),
                "isMuted": run is not view.run,
            }
            for run in sorted(sweep.runs, key=lambda run: run is view.run)
        ],
        "landmarks": [visited.min(axis=0).tolist(), visited.max(axis=0).tolist(), [0, 0]],
        "axisTitles": [names[index] for index in pair],
        "costDomain": compute_cost_domain(sweep, view.log_axis),
        "isLogCost": view.log_axis,
    }
    fit_title = Message("The fit, at α = {alpha}", alpha=format_rate(view.run.alpha))
    data = {
        "scene": scene,
        "fit": {**_build_fit_data(view, view.run.thetas[steps[view.run]]), "colour": colours[view.run]},
        "legend": [{"label": f"α = {format_rate(run.alpha)}", "colour": colours[run]} for run in sweep.runs],
        "labels": render_labels(STAGE_LABELS | {"fitTitle": fit_title}),
    }
    return to_json(data, inf_nan_mode="null")


def _select_run_steps(run: Run, frame_steps: IntArray) -> IntArray:
    """Return the `frame_steps` up to the step at which `run` ends or leaves the panels, and that step."""
    is_off_screen = (run.costs > _MAX_COST_RATIO * run.costs[0]) & (run.status == "diverged")
    last_step = int(is_off_screen.argmax()) or run.iterations
    return np.unique(np.minimum(frame_steps, last_step))


def _build_fit_data(view: PathView, thetas: FloatArray) -> dict[str, Any]:
    """The fitted values are plotted against a single numeric input, or else against the actual values."""
    model, sample, target = view.model, view.sample, view.model.spec.target_label
    actual = (sample.row_results["fitted"] + sample.row_results["residual"]).to_numpy()
    inputs = sample.values[list(model.inputs)]
    is_curve = (
        inputs.shape[1] == 1 and inputs.dtypes.iloc[0].kind == "f" and bool(inputs.notna().all(axis=None))
    )
    x = inputs.iloc[:, 0].to_numpy() if is_curve else actual
    order = np.argsort(x)
    titles = (
        (model.inputs[0], target)
        if is_curve
        else (Message("Actual {target}", target=target), Message("Predicted {target}", target=target))
    )
    with np.errstate(all="ignore"):
        fitted = (
            np.array([view.sweep.problem.to_working_coefficients(theta) for theta in thetas]) @ sample.columns
        )
    # Digits below a ten-thousandth of the range would only lengthen the message.
    decimals = 4 - int(np.floor(np.log10(np.ptp(actual) or 1.0)))
    return {
        "x": x[order].tolist(),
        "actual": actual[order].tolist(),
        "fitted": np.nan_to_num(fitted[:, order]).clip(-1e150, 1e150).round(min(decimals, 100)).tolist(),
        "isCurve": is_curve,
        "axisTitles": list(map(str, titles)),
    }
