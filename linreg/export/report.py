"""Writing of the report: one HTML file that opens offline and prints well, or the live workbook."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from markupsafe import Markup

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.validation import reject_unknown_keywords, validate_level
from linreg.evaluation.assessment import Assessment, create_training_context
from linreg.evaluation.comparison.models import compare_on_training_data, validate_models
from linreg.experiment.experiment import TrainingSettings
from linreg.export.report_sections import build_report_view
from linreg.export.report_text import LABELS
from linreg.export.templates import render_template
from linreg.model.model import Model
from linreg.presentation.charts.svg import render_svgs
from linreg.presentation.tables.comparison import build_model_tables
from linreg.presentation.tables.document import DocumentTable
from linreg.sources.conversion import normalise_data
from linreg.sources.factory import Data
from linreg.storage.output_files import FilePath, get_input_paths, resolve_report_path, write_atomically
lazy from linreg.export.excel.live_workbook import build_live_workbook

_CLIP_PATH_ID_PREFIX = re.compile(r'(<clipPath id="|<[^<>]* clip-path="url\(#)')


@reject_unknown_keywords
def write_report(
    model: Model,
    data: Data,
    path: FilePath,
    *,
    cases: Data | None = None,
    level: float = 0.95,
    average: bool = False,
    settings: TrainingSettings | None = None,
    pins: Iterable[Model] | None = None,
) -> None:
    """Write the HTML report or the live workbook of a model.

    Args:
        model: The fitted model.
        data: The table on which `model` was fitted.
        path: The output file: .html for the report, or .xlsx for the live workbook.
        cases: The rows to predict. By default, the rows of `data` whose target is blank, or else a
            typical case. For the HTML report only.
        level: The confidence level of every range, between 0 and 1.
        average: Whether to predict the average of such cases instead of one new case.
        settings: The solver, scaling and learning rates of the cost curves. Without them, only a model
            that was fitted by descent has cost curves. For the HTML report only.
        pins: Other models of `data`, to show side by side before `model`. For the HTML report only.
    """
    destination = resolve_report_path(path, get_input_paths(path, model, data, cases))
    if _is_workbook(destination) and cases is not None:
        raise LinregError(
            Message(
                "cases applies to the .html report only. Type cases into the live workbook, "
                "or write them to Excel with write_predictions."
            )
        )
    if _is_workbook(destination) and settings is not None:
        raise LinregError(
            Message("settings applies to the .html report only. The live workbook has no cost curves.")
        )
    pin_tables: list[DocumentTable] = []
    if pins:
        if _is_workbook(destination):
            raise LinregError(
                Message("pins applies to the .html report only. Use write_model_table for Excel.")
            )
        models = list(dict.fromkeys([*validate_models(pins, "pins"), model]))
        pin_tables = build_model_tables(compare_on_training_data(models, data))
    content = serialize_report(
        destination,
        model,
        data,
        cases=cases,
        level=level,
        average=average,
        settings=settings,
        pin_tables=pin_tables,
    )
    write_atomically(destination, content)


def serialize_report(
    path: Path,
    model: Model,
    data: Data,
    *,
    level: float,
    average: bool,
    settings: TrainingSettings | None,
    cases: Data | None = None,
    assessment: Assessment | None = None,
    pin_tables: Sequence[DocumentTable] = (),
) -> bytes:
    """Return the content of the live workbook if `path` ends in .xlsx, and else of the HTML report.

    The other arguments are as for `render_report`.
    """
    if _is_workbook(path):
        return build_live_workbook(model, level, average)
    return render_report(
        model,
        data,
        settings=settings,
        cases=cases,
        level=level,
        average=average,
        assessment=assessment,
        pin_tables=pin_tables,
    ).encode()


def render_report(
    model: Model,
    data: Data,
    *,
    settings: TrainingSettings | None = None,
    cases: Data | None = None,
    level: float = 0.95,
    average: bool = False,
    assessment: Assessment | None = None,
    pin_tables: Sequence[DocumentTable] = (),
) -> str:
    """Return the HTML report.

    `model`, `data`, `settings`, `cases`, `level` and `average` are as for `write_report`. `assessment` is
    that of `model`, if the caller has computed it already. `pin_tables` compare it with other models.
    """
    level, data = validate_level(level), normalise_data(data)
    assessment = assessment or Assessment.create(create_training_context(model, data))
    report = build_report_view(
        model,
        data,
        assessment,
        settings=settings,
        cases=cases,
        level=level,
        average=average,
        pin_tables=pin_tables,
    )
    svgs = {
        chart: _prepare_inline_svg(svg, index)
        for index, (chart, svg) in enumerate(render_svgs(report.chart_widths).items())
    }
    html = render_template("report.html.jinja", report=report, labels=LABELS, svgs=svgs)
    return html.encode(errors="replace").decode()  # a file name may contain surrogates


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _prepare_inline_svg(svg: str, chart_index: int) -> Markup:
    """Make the clip path ids unique, since each SVG numbers them from 1. Vega has escaped the user's text."""
    return Markup(_CLIP_PATH_ID_PREFIX.sub(rf"\1chart{chart_index}-", svg))
