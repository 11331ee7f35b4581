"""The comparison of every solver on the current spec."""

from collections.abc import Sequence

import streamlit as st

from linreg.core.messages import Message, join_sentences
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.model.effects import Case
from linreg.presentation.charts.coefficients import build_solver_chart
from linreg.presentation.tables.solvers import (
    SOLVER_TABLE_LEGEND,
    build_solver_coefficient_table,
    build_solver_table,
    describe_solver_agreement,
    format_solver_predictions,
)
from linreg.presentation.text.tuning import describe_remaining_disagreements
from linreg.solvers.registry import SOLVERS
from linreg.solvers.solution import SolverResult
from linreg.ui.dispatch import bind_action
from linreg.ui.state.results import SessionResults
from linreg.ui.state.solver_comparison import (
    apply_convergent_settings,
    can_improve_agreement,
    get_solver_result,
    has_tuned_descents,
)
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.text import (
    render_caption,
    render_chart,
    render_label,
    render_section_header,
    render_table,
    render_text,
    render_warning,
)

_PENALTY_NOTES: frozendict[str | None, Message] = frozendict(
    {
        "ridge": Message("All the solvers use ordinary least squares, without the ridge penalty."),
        "lasso": Message("All the solvers use ordinary least squares, without the lasso penalty."),
    }
)


def render_solver_comparison(results: SessionResults, case: Case | None) -> None:
    """Render each solver's result for the spec of `results`, and its prediction for `case`, if given."""
    render_section_header(Message("Do the solvers agree?"))
    experiment, spec = results.experiment, results.spec
    solver_results = [get_solver_result(results, name) for name in SOLVERS]
    render_text(describe_solver_agreement(solver_results))
    with st.container():
        _render_disagreements(results, solver_results)
    table = build_solver_table(results.fit_context, solver_results)
    if case is not None:
        cells = format_solver_predictions(results.unpenalised_model, solver_results, case, experiment.average)
        table.insert(1, str(Message("Prediction")), cells)
    render_table(table, Message("Each solver's prediction, time and distance from the exact answer"))
    label = SOLVERS[experiment.settings.solver].label
    settings_note = (
        Message(
            "{solver} uses the settings from the Train page; the other solvers are tuned where their "
            "defaults do not converge.",
            solver=label,
        )
        if has_tuned_descents(results)
        else Message(
            "{solver} uses the settings from the Train page; the other descent methods use their defaults.",
            solver=label,
        )
    )
    render_caption(join_sentences([settings_note, _PENALTY_NOTES.get(spec.penalty), SOLVER_TABLE_LEGEND]))

    config, true_coefficients = experiment.data, None
    if isinstance(config, SyntheticDataConfig) and spec.target == "y" and not spec.is_target_transformed:
        true_coefficients = config.true_coefficients
    render_label(Message("Coefficients, in original units"))
    render_table(
        build_solver_coefficient_table(solver_results, true_coefficients),
        Message("Each solver's coefficients"),
    )
    render_chart(build_solver_chart(solver_results))


def _render_disagreements(results: SessionResults, solver_results: Sequence[SolverResult]) -> None:
    disagreeing = [result for result in solver_results if not result.agrees]
    for result in disagreeing:
        render_warning(
            Message("{solver}. {reason}", solver=SOLVERS[result.solver].label, reason=result.reason)
        )
    if can_improve_agreement(results, disagreeing):
        on_click = bind_action(apply_convergent_settings, results.cache)
        render_button(Message("Make them agree"), "align solvers", on_click, is_primary=True)
    elif explanation := describe_remaining_disagreements(solver_results):
        render_text(explanation)
