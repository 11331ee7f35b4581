"""The view of each section of the HTML report, built from the same texts and charts as the pages."""

from collections.abc import Sequence
from datetime import date

from linreg.core.errors import LinregError
from linreg.core.formatting import format_column_count, format_row_count
from linreg.core.messages import Message, join_sentences
from linreg.evaluation.assessment import Assessment
from linreg.evaluation.importance.effect_curves import compute_effect_curve
from linreg.evaluation.importance.summary import ImportanceSummary
from linreg.evaluation.samples import FittedSample, sample_fitted_rows
from linreg.experiment.experiment import TrainingSettings
from linreg.export import report_text
from linreg.export.report_predictions import build_predictions_view
from linreg.export.report_views import (
    ChecksView,
    FindingView,
    ImportanceView,
    ModelView,
    ReceiptView,
    ReportView,
    SolversView,
    SummaryView,
    build_table_view,
)
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.model.fitting import FitContext, solve_all
from linreg.model.model import Model
from linreg.presentation.charts.coefficients import build_penalty_charts
from linreg.presentation.charts.costs import build_cost_chart
from linreg.presentation.charts.importance import build_effect_chart, build_ranking_chart
from linreg.presentation.charts.scatter import (
    build_diagnostic_charts,
    build_finding_chart,
    build_predicted_chart,
    build_residual_chart,
)
from linreg.presentation.tables.document import DocumentTable
from linreg.presentation.tables.model import build_coefficient_table, build_metric_table, build_term_table
from linreg.presentation.tables.solvers import (
    SOLVER_TABLE_LEGEND,
    build_solver_coefficient_table,
    build_solver_table,
    describe_solver_agreement,
)
from linreg.presentation.tables.sweep import build_sweep_table
from linreg.presentation.text.equation import format_equation
from linreg.presentation.text.importance import (
    describe_curve,
    describe_curve_conventions,
    describe_ranking,
    describe_ranking_method,
)
from linreg.presentation.text.methods import describe_methods, summarise_model_notes
from linreg.presentation.text.model import (
    build_equation_notes,
    build_fit_notes,
    build_table_notes,
    describe_spec,
    describe_verdict,
    describe_verdict_method,
    partition_findings,
)
from linreg.presentation.text.sweep import describe_stability_limit, describe_sweep
from linreg.solvers.registry import DESCENTS
from linreg.solvers.sweep import run_sweep
from linreg.sources.factory import Data, create_source

_MAX_RESIDUAL_CHARTS = 5


def build_report_view(
    model: Model,
    data: Data,
    assessment: Assessment,
    *,
    settings: TrainingSettings | None,
    cases: Data | None,
    level: float,
    average: bool,
    pin_tables: Sequence[DocumentTable],
) -> ReportView:
    """Compute the content of the report.

    `model`, `data`, `assessment`, `settings`, `cases`, `level`, `average` and `pin_tables` are as for
    `render_report`.
    """
    diagnostic_context = assessment.diagnostic_context
    context = diagnostic_context.fit_context
    table = getattr(data, "table", getattr(data, "scan", data))  # `data` may be a Source that wraps one
    # An unfinished descent is checked by its least-squares optimum, a penalised model by its own residuals.
    checked_model = model if model.spec.penalty else diagnostic_context.model
    diagnostic_sample = sample_fitted_rows(checked_model, context.source, diagnostic_context)
    model_sample = diagnostic_sample if model.has_inference else sample_fitted_rows(model, context.source)
    predictions = build_predictions_view(model, table, cases, level, average)
    solvers = solver_error = None
    summary = ImportanceSummary.create(model, context)
    try:
        if settings or model.outcome.solver in DESCENTS:
            solvers = _build_solvers_view(model, context, settings)
    except LinregError as error:  # an exceeded limit does not affect the other sections
        solver_error = error.message
    return ReportView(
        summary=_build_summary_view(model, assessment),
        predictions=predictions,
        predicted_chart=build_predicted_chart(model, model_sample),
        sample_caption=diagnostic_sample.caption,
        importance=_build_importance_view(model, summary, level),
        model=_build_model_view(model, context, summary, level),
        pin_tables=pin_tables,
        checks=_build_checks_view(checked_model, assessment, diagnostic_sample, summary.plotted_inputs),
        solvers=solvers,
        solver_error=solver_error,
        receipt=_build_receipt_view(model, table),
        method=describe_methods(model, assessment.score),
    )


def _build_summary_view(model: Model, assessment: Assessment) -> SummaryView:
    subtitle_parts = [describe_spec(model.spec), model.training.name, date.today().isoformat()]
    return SummaryView(
        title=report_text.build_title(model.spec),
        subtitle=join_sentences(subtitle_parts, " · "),
        verdict=describe_verdict(assessment),
        verdict_method=describe_verdict_method(assessment),
        notes=[*summarise_model_notes(model), *build_fit_notes(model)],
    )


def _build_importance_view(model: Model, summary: ImportanceSummary, level: float) -> ImportanceView:
    return ImportanceView(
        headline=describe_ranking(model, summary.ranking),
        ranking_chart=build_ranking_chart(model, summary.ranking),
        ranking_method=describe_ranking_method(summary.ranking),
        effects={
            build_effect_chart(model, curve, level): describe_curve(model, curve, level)
            for curve in summary.top_curves
        },
        effect_conventions=describe_curve_conventions(model, level),
    )


def _build_model_view(
    model: Model, context: FitContext, summary: ImportanceSummary, level: float
) -> ModelView:
    other_inputs = summary.plotted_inputs[len(summary.top_curves) :]
    other_curves = (compute_effect_curve(summary.sample, name) for name in other_inputs)
    term_table = build_term_table(model)
    # With one column for each term, the term tests would repeat the coefficient table.
    has_multi_column_term = 0 < len(term_table) < len(model.columns) - model.spec.intercept
    return ModelView(
        other_effects=[describe_curve(model, curve, level) for curve in other_curves],
        equation=format_equation(model),
        equation_notes=build_equation_notes(model),
        coefficient_table=build_table_view(build_coefficient_table(model, level)),
        coefficient_notes=[
            *build_table_notes(model),
            *(column.message for column in model.redundant_columns),
        ],
        term_table=build_table_view(term_table) if has_multi_column_term else None,
        metric_table=build_table_view(build_metric_table(model, model.metrics(context.source))),
        penalty_charts=build_penalty_charts(context.compute_penalty_path()) if model.spec.penalty else [],
    )


def _build_checks_view(
    model: Model, assessment: Assessment, sample: FittedSample, ranked_inputs: Sequence[str]
) -> ChecksView:
    residual_inputs = [name for name in ranked_inputs if name in model.inputs][:_MAX_RESIDUAL_CHARTS]
    warnings, other_findings = partition_findings(assessment.findings)
    return ChecksView(
        unhandled_titles=[finding.title_text for finding in warnings if not finding.is_handled],
        warnings=[
            FindingView(
                finding.title_text,
                finding.message_text,
                report_text.describe_fixes(finding.fixes),
                build_finding_chart(finding, model, sample),
            )
            for finding in warnings
        ],
        other_findings=[
            FindingView(report_text.format_inline_title(finding.title_text), finding.message_text)
            for finding in other_findings
        ],
        charts=[
            *build_diagnostic_charts(model, sample),
            *(build_residual_chart(model, sample, name) for name in residual_inputs),
        ],
    )


def _build_solvers_view(
    model: Model, context: FitContext, user_settings: TrainingSettings | None
) -> SolversView:
    settings = user_settings or TrainingSettings(solver=model.outcome.solver)
    problem = context.build_problem(settings.scaling)
    sweep = run_sweep(problem, settings.solver, settings.alphas or None, **settings.get_solver_options())
    # The user's solver is compared with the user's options. The others run to convergence at default rates.
    solver_options = settings.get_solver_options() | {"alpha": (sweep.best or sweep.runs[0]).alpha}
    results = solve_all(problem, {settings.solver: solver_options} if user_settings else {})
    reasons = [
        report_text.describe_solver_reason(result.solver, result.reason)
        for result in results
        if result.reason
    ]
    return SolversView(
        sweep_headline=describe_sweep(sweep),
        sweep_description=join_sentences(
            [report_text.describe_training_settings(settings), describe_stability_limit(sweep)]
        ),
        penalty_note=report_text.UNPENALIZED_SOLVERS_NOTE if model.spec.penalty else None,
        cost_chart=build_cost_chart(sweep),
        sweep_table=build_table_view(build_sweep_table(sweep)),
        agreement=describe_solver_agreement(results),
        solver_table=build_table_view(build_solver_table(context, results)),
        solver_notes=[*reasons, SOLVER_TABLE_LEGEND],
        coefficient_table=build_table_view(build_solver_coefficient_table(results)),
    )


def _build_receipt_view(model: Model, data: Data) -> ReceiptView:
    if isinstance(data, Table | Scan):
        size, *read_notes = data.receipt_messages
    else:
        source, read_notes = create_source(data), []
        size = Message(
            "{rows}, {columns}",
            rows=format_row_count(source.row_count),
            columns=format_column_count(len(source.kinds)),
        )
    # The model repeats some notes of the table. Those of a loaded model are plain strings.
    unique_notes = {str(note): note for note in [*read_notes, *summarise_model_notes(model)]}
    return ReceiptView(
        report_text.describe_table_size(model.training.name, size), list(unique_notes.values())
    )
