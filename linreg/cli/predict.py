"""The command `linreg predict`. Scripts depend on its JSON keys."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import click
import pandas as pd

from linreg.cli.help_text import SectionedCommand
from linreg.cli.options import (
    JSON_OPTION,
    RANGE_OPTIONS,
    define_option,
    define_section,
    expand_paths,
)
from linreg.cli.read_options import READ_OPTIONS, ReadArguments, format_receipt, open_table
from linreg.cli.terminal import Section, join_lines, print_sections, print_text, serialize_json
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list, format_row_count
from linreg.core.messages import Message, join_sentences
from linreg.core.names import match_names
from linreg.core.validation import validate_level
from linreg.evaluation.prediction_accuracy import PredictionAccuracy, measure_accuracy
from linreg.export.prediction_display import MAX_SHOWN_ROWS, build_prediction_table, describe_predictions
from linreg.model.model import Model
from linreg.model.prediction.cases import get_input_formats
from linreg.presentation.text.model import describe_prediction, describe_spec
from linreg.storage.output_files import get_input_paths, resolve_predictions_path
lazy from linreg.export.tables.passthrough import Cases, FileCases, FrameCases, PredictedChunk
lazy from linreg.export.tables.writers import WRITERS, append_predictions, join_chunks, write_frames
lazy from linreg.storage.model_file import load

_JSON_BATCH_ROWS = 10_000


@dataclass
class _PredictionSummary:
    """Counts, accuracy and the first rows, accumulated as the chunks are consumed."""

    model: Model
    level: float
    average: bool
    row_count: int = 0
    predicted_count: int = 0
    noted_count: int = 0
    accuracy: PredictionAccuracy = field(default_factory=PredictionAccuracy)
    head_rows: pd.DataFrame = field(init=False)
    head_predictions: pd.DataFrame = field(init=False)

    def record_chunks(self, chunks: Iterable[PredictedChunk]) -> Iterator[PredictedChunk]:
        """Yield each of `chunks`, after adding it to the summary."""
        for chunk in chunks:
            rows, predictions = chunk.parsed_rows, chunk.predictions
            if not self.row_count:
                self.head_rows = rows[:MAX_SHOWN_ROWS].copy()
                self.head_predictions = predictions[:MAX_SHOWN_ROWS].copy()
            is_predicted = predictions["prediction"].notna()
            self.row_count += len(rows)
            self.predicted_count += int(is_predicted.sum())
            self.noted_count += int((is_predicted & (predictions["note"] != "")).sum())
            self.accuracy += measure_accuracy(self.model, rows, predictions)
            yield chunk


@click.command(
    "predict",
    cls=SectionedCommand,
    options_metavar="[OPTIONS]",
    paragraphs=[
        Message("Predict new cases with a saved model or project."),
        Message("Where FILE has actual values too, it says how the predictions did."),
    ],
    examples=[
        "linreg predict model.json --set area=1650 --set bedrooms=3",
        "linreg predict model.json next-month.csv --output predictions.xlsx",
        'linreg predict model.json stores.xlsx --sheet "New stores" --level 0.9 --json',
    ],
)
@click.argument("model_file", metavar="MODEL")
@click.argument("file", required=False)
@define_section(
    Message("Cases and output"),
    define_option(
        "--set assignments",
        "NAME=VALUE",
        Message("An input of one typed case, in place of FILE. Repeatable."),
        multiple=True,
    ),
    *RANGE_OPTIONS,
    define_option(
        "--output -o", "FILE", Message("Write every row with its prediction: .csv, .xlsx or .parquet.")
    ),
    JSON_OPTION,
)
@READ_OPTIONS
def run_predict_command(
    *,
    model_file: str,
    file: str | None,
    assignments: tuple[str, ...],
    level: float,
    average: bool,
    output: str | None,
    as_json: bool,
    **params: Any,
) -> None:
    """Run `linreg predict`. Each parameter is the value of the option that defines it."""
    level, model = validate_level(level), load(model_file)
    output_path = None
    if output:
        input_paths = [*expand_paths(file, model_file), *get_input_paths(output, model)]
        output_path = resolve_predictions_path(output, input_paths, WRITERS)
    if (file is None) == (not assignments):
        raise LinregError(
            Message(
                "Give either a file of new cases, or one case with --set NAME=VALUE for each of {inputs}.",
                inputs=format_list(model.inputs, 30),
            )
        )
    formats = get_input_formats(model)
    table = None if file is None else open_table(file, ReadArguments.from_params(params), like=formats)
    cases = FileCases(table) if table else FrameCases(parse_assignments(model, assignments), formats)
    summary = _PredictionSummary(model, level, average)
    chunks = summary.record_chunks(cases.predict_chunks(model, level, average))
    if output_path:
        write_frames(join_chunks(chunks, model, level, average), output_path, cases)
    if as_json:
        frames = () if output_path else _iterate_json_frames(chunks, cases)
        _print_json(
            frames, summary, table.receipt if table else None, str(output_path) if output_path else output
        )
        return
    deque(chunks, maxlen=0)
    print_sections(
        format_receipt(table) if table else "",
        *(_build_file_sections(summary, bool(output_path)) if table else _build_case_sections(summary)),
        Message("Wrote {path}", path=output_path) if output_path else "",
    )


def parse_assignments(model: Model, assignments: Sequence[str]) -> pd.DataFrame:
    """Return the one case that `assignments`, each NAME=VALUE, describe."""
    columns = list(model.spec.case_columns)
    case = dict(parse_assignment(assignment, columns) for assignment in assignments)
    if missing_inputs := [name for name in model.inputs if name not in case]:
        raise LinregError(
            Message(
                "The model also needs {inputs}. Add --set NAME=VALUE for each.",
                inputs=format_list(missing_inputs, 30),
            )
        )
    return pd.DataFrame([case])


def parse_assignment(assignment: str, columns: Sequence[str]) -> tuple[str, str]:
    """A name or a value may contain "=", so split after the longest prefix that names one of `columns`."""
    name = assignment
    while "=" in name:
        name = name.rpartition("=")[0]
        if indices := match_names([name], columns).get(name):
            return columns[indices[-1]], assignment[len(name) + 1 :]
    raise LinregError(
        Message(
            "--set {assignment} is not NAME=VALUE for any of the inputs: {inputs}.",
            assignment=assignment,
            inputs=format_list(columns, 30),
        )
    )


def format_model_description(model: Model) -> str:
    description = Message(
        "Model: {spec}, fitted on {table}.", spec=describe_spec(model.spec), table=model.training.name
    )
    return join_lines([description, *model.note_messages])


def _build_case_sections(summary: _PredictionSummary) -> list[Section]:
    prediction = summary.head_predictions.iloc[0]
    sentence = describe_prediction(summary.model, prediction, summary.level, summary.average)
    return [join_lines([sentence, prediction["note"]]).strip(), format_model_description(summary.model)]


def _build_file_sections(summary: _PredictionSummary, has_output_file: bool) -> list[Section]:
    model, level, average = summary.model, summary.level, summary.average
    sections: list[Section] = [
        format_model_description(model),
        join_sentences([describe_predictions(model, level, average), _describe_counts(summary)]),
    ]
    if not has_output_file:
        sections.append(build_prediction_table(model, summary.head_rows, summary.head_predictions))
        if summary.row_count > (shown_count := len(summary.head_rows)):
            sections.append(
                Message("These are the first {count} rows. --output FILE writes them all.", count=shown_count)
            )
    return [*sections, summary.accuracy.describe_accuracy(level, average)]


def _describe_counts(summary: _PredictionSummary) -> Message:
    params = {"predicted": summary.predicted_count, "rows": format_row_count(summary.row_count)}
    if not summary.noted_count:
        return Message("{predicted:,} of {rows} predicted.", **params)
    return Message(
        "{predicted:,} of {rows} predicted, {noted:,} of them with a note.",
        noted=summary.noted_count,
        **params,
    )


def _iterate_json_frames(chunks: Iterable[PredictedChunk], cases: Cases) -> Iterator[pd.DataFrame]:
    text_types = cases.infer_text_types()
    for chunk in chunks:
        yield append_predictions(text_types.cast_columns(chunk.read_original_rows()), chunk.predictions)


def _print_json(
    frames: Iterable[pd.DataFrame], summary: _PredictionSummary, receipt: str | None, output: str | None
) -> None:
    """Stream `frames`, so that memory use is bounded. `summary` is complete only after they are consumed."""
    prefix = '{"predictions": ['
    for frame in frames:
        for start in range(0, len(frame), _JSON_BATCH_ROWS):
            records = frame[start : start + _JSON_BATCH_ROWS].to_dict("records")
            print_text(prefix + serialize_json(records)[1:-1])
            prefix = ","
    other_fields = {
        "target": summary.model.spec.target,
        "level": summary.level,
        "average": summary.average,
        "rows": summary.row_count,
        "rows_predicted": summary.predicted_count,
        "actual": _serialize_accuracy(summary.accuracy),
        "notes": summary.model.notes,
        "receipt": receipt,
        "output": output,
    }
    print_text(f"{prefix.strip(',')}], {serialize_json(other_fields)[1:]}")


def _serialize_accuracy(accuracy: PredictionAccuracy) -> dict[str, float] | None:
    if not accuracy.row_count:
        return None
    return {
        "rows": accuracy.row_count,
        "rmse": accuracy.rmse,
        "mean_error": accuracy.error_sum / accuracy.row_count,
        "inside_range": accuracy.covered_count,
    }
