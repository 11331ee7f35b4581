"""Check for nonlinearity: whether a higher power of an input, or of the fitted value, improves the fit."""

from dataclasses import replace

import numpy as np

from linreg.core import limits
from linreg.core.arrays import BoolArray, FloatArray
from linreg.core.formatting import format_percent
from linreg.core.messages import Message, join_sentences
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term
from linreg.design.transforms.base import ScalarTransform
from linreg.design.transforms.power import build_power, split_power
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding, Fix, build_log_target_fixes
from linreg.evaluation.probes import evaluate_probes
from linreg.least_squares.keyed_splitters import compute_group_keys
from linreg.model.distributions import compute_t_p_value
from linreg.model.uncertainty.series import order_by_time

_FALSE_POSITIVE_RATE = 0.005
_MIN_PARTIAL_R_SQUARED = 0.02
# A clean curve makes neighbouring residuals alike too, but a drifting series hardly ever follows one so well.
_OVERWHELMING_R_SQUARED = 0.93


def check_curvature(context: DiagnosticContext) -> list[Finding]:
    """Warn if one of the probes of `context` would remove a significant part of the squared error."""
    model, spec = context.model, context.spec
    if model.degrees_of_freedom < 3:
        return []
    partial_r_squared = _compute_significant_gains(context)
    if partial_r_squared.any() and context.dependence.kind != "independent":
        partial_r_squared *= (partial_r_squared > _OVERWHELMING_R_SQUARED) | _test_under_dependence(context)
    if not partial_r_squared.any():
        return []

    # In a near tie, prefer an input to the fitted value and a lower power, which are easier to interpret.
    preferences = np.append(np.tile([1.0, 0.8], len(partial_r_squared) // 2), 0.6)
    best_index = int(np.argmax(partial_r_squared * preferences))
    probe = context.probes[best_index]
    fixes = build_log_target_fixes(spec, model.training)
    variable = None if probe.column_index is None else model.columns[probe.column_index].scalar_transform
    if variable is None:
        column, title = spec.target, Message("The pattern is curved")
        description = Message(
            "The model errs in one direction for middle values of {target}, and in the other direction at "
            "both ends. This often happens when inputs interact.",
            target=spec.target,
        )
    else:
        column, title = variable.column, Message("The pattern in {column} is curved", column=variable.column)
        description = Message(
            "The relationship between {target} and {column} has a curve that the model misses, so "
            "predictions are too high over part of its range and too low over the rest.",
            target=spec.target,
            column=column,
        )
        if probe.power <= limits.POWER.value:
            fixes = (_build_power_fix(spec, variable, probe.power), *fixes)
    gain = Message(
        "Fitting the curve would reduce the typical error by about {percent}.",
        percent=format_percent(1 - np.sqrt(1 - partial_r_squared[best_index]), 2),
    )
    # No single term follows such a bend, and the log of the target is not always offered.
    advice = Message("A search for a better model can find the curves and interactions behind it.")
    message = join_sentences([description, gain, advice if variable is None and not spec.optimism else None])
    return [Finding("curvature", "warning", (column,), title, message, fixes=fixes)]


def _compute_significant_gains(context: DiagnosticContext) -> FloatArray:
    """Return each probe's partial R², or 0 if it is too small or not significant."""
    statistics, degrees_of_freedom = context.residual_statistics, context.model.degrees_of_freedom
    orthogonal_squares = statistics.probe_squares - np.sum(statistics.probe_column_products**2, axis=1)
    # Ignore a probe in the span of the model's columns, such as the square of a 0/1 input.
    is_independent = orthogonal_squares > 1e-9 * statistics.probe_squares
    orthogonal_squares = np.where(is_independent, orthogonal_squares, np.inf)
    gains: FloatArray = np.minimum(
        statistics.probe_residual_products**2 / orthogonal_squares / degrees_of_freedom, 1 - 1e-12
    )
    t: FloatArray = np.sqrt(gains / (1 - gains) * (degrees_of_freedom - 1))
    p_values = compute_t_p_value(t, degrees_of_freedom - 1)
    return gains * ((p_values < _FALSE_POSITIVE_RATE / len(gains)) & (gains > _MIN_PARTIAL_R_SQUARED))


def _test_under_dependence(context: DiagnosticContext) -> BoolArray:
    """Return whether each probe is significant once the errors that rows share are allowed for.

    It is a score test: on quasi-differences for a series, and on the sum of each group for groups.
    """
    sample, dependence = context.evidence.sample, context.dependence
    block = sample.block
    matrix = np.vstack([block.columns, evaluate_probes(block, context.probes), block.residuals])
    matrix *= np.sqrt(block.weights)
    if dependence.kind == "time" and not dependence.cluster_column:
        matrix = matrix[:, order_by_time(sample, dependence.column)]
        persistence = 1.0 if context.evidence.requires_differences else dependence.correlation
        matrix = matrix[:, 1:] - persistence * matrix[:, :-1]
        clusters = np.arange(matrix.shape[1])
    else:
        column = dependence.cluster_column or dependence.column
        keys = compute_group_keys(sample.chunk, [column] if column else context.spec.columns)
        clusters = np.unique(keys, return_inverse=True)[1]
    columns, others = np.split(
        matrix.T / (np.linalg.norm(matrix, axis=1) + 1e-300), [len(block.columns)], axis=1
    )
    *probes, residuals = (others - columns @ np.linalg.lstsq(columns, others)[0]).T
    scores = np.array([np.bincount(clusters, probe * residuals) for probe in probes])
    cluster_count = scores.shape[1]
    t: FloatArray = scores.mean(axis=1) * np.sqrt(cluster_count - 1) / (scores.std(axis=1) + 1e-300)
    return compute_t_p_value(t, max(cluster_count - 1, 1)) < _FALSE_POSITIVE_RATE / len(probes)


def _build_power_fix(spec: ModelSpec, variable: ScalarTransform, power: int) -> Fix:
    terms = tuple(
        Term((build_power(variable, power),))
        if not term.is_interaction and split_power(term.transforms[0])[0] == variable
        else term
        for term in spec.terms
    )
    if power == 2:
        label = Message("Add the square of {variable}", variable=variable.label)
    elif power == 3:
        label = Message("Add the cube of {variable}", variable=variable.label)
    else:
        label = Message("Add power {power} of {variable}", power=power, variable=variable.label)
    return Fix(label, replace(spec, terms=terms))
