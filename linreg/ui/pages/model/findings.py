"""The Model page's findings: the most serious ones with their fixes, and the others folded away."""

from functools import partial

import streamlit as st

from linreg.core.messages import Message, join_sentences
from linreg.evaluation.diagnostics.finding import Finding
from linreg.presentation.charts.scatter import build_finding_chart
from linreg.presentation.text.model import describe_fix_scores
from linreg.ui.pages.model.verdict import apply_valid_spec
from linreg.ui.state.model_results import get_scored_findings, split_findings
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.text import (
    escape_markdown,
    render_caption,
    render_chart,
    render_section_header,
)

_MAX_CACHED_CHARTS = 10
_MAX_UNFOLDED_NOTES = 2


def render_findings(results: SessionResults) -> None:
    """Render the findings of `results`. Only the first has a chart, until the others are unfolded."""
    render_section_header(Message("Checks"))
    main_findings, other_findings = split_findings(results)
    if main_findings:
        _render_finding(results, main_findings[0])
    else:
        message = Message("The checks found no problem large enough to matter.")
        st.success(escape_markdown(message), icon=":material/check_circle:")
    if secondary_findings := main_findings[1:]:
        for finding, column in zip(
            secondary_findings, st.columns(len(secondary_findings), border=True), strict=True
        ):
            with column:
                _render_description(results, finding)
    if not main_findings and len(other_findings) <= _MAX_UNFOLDED_NOTES:
        for finding in get_scored_findings(results, other_findings):
            with st.container(border=True):
                _render_description(results, finding)
    elif other_findings:
        titles = join_sentences([finding.title_text for finding in other_findings], "; ")
        render_lazy_expander(
            Message("Also found: {titles}", titles=titles),
            "open findings",
            partial(_render_all, results, other_findings),
        )


def _render_all(results: SessionResults, findings: list[Finding]) -> None:
    for finding in get_scored_findings(results, findings):
        _render_finding(results, finding)


def _render_finding(results: SessionResults, finding: Finding) -> None:
    chart = results.get_rendered_result(
        "finding chart",
        lambda: build_finding_chart(finding, results.model, results.fitted_sample),
        finding.code,
        finding.columns,
        finding.rows,
        max_entries=_MAX_CACHED_CHARTS,
    )
    with st.container(border=True):
        if chart is None:
            _render_description(results, finding)
            return
        text_column, chart_column = st.columns([4, 3], gap="large")
        with text_column:
            _render_description(results, finding)
        with chart_column:
            render_chart(chart)


def _render_description(results: SessionResults, finding: Finding) -> None:
    icon = ":orange[:material/warning:]" if finding.severity == "warning" else ":blue[:material/info:]"
    if finding.is_handled:
        icon = ":green[:material/check_circle:]"
    st.markdown(
        f"{icon} **{escape_markdown(finding.title_text)}**  \n{escape_markdown(finding.message_text)}"
    )
    if finding.code == "curvature" and not finding.fixes and not results.spec.optimism:
        render_caption(Message("To fit the curve, choose “Find a better model” above."))
    for index, fix in enumerate(finding.fixes):
        error_change = describe_fix_scores(fix, finding)
        remark = (
            Message("If this is a leak, the higher error is the one to expect.")
            if finding.code == "leakage"
            else None
        )
        notice = join_sentences([Message("Applied: {fix}.", fix=fix.label), error_change])
        with st.container(horizontal=True, vertical_alignment="center"):
            render_button(
                fix.label,
                f"fix {finding.code} {finding.columns} {index}",
                partial(apply_valid_spec, fix.spec, notice),
                is_primary=index == 0 and finding.severity == "warning" and not finding.rows,
            )
            render_caption(join_sentences([error_change, remark]))
