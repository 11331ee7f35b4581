"""A chart as a cached Vega-Lite template, plus the data and placeholder values of one request.

Building a spec with Altair is most of the cost of a chart, so each template is built once per process and
shared between sessions. A template must therefore contain no user data and no rendered text.
"""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, cast

import pandas as pd
import pyarrow as pa
from altair.utils.schemapi import debug_mode
lazy from babel.dates import get_day_names, get_month_names, get_period_names

from linreg.core.languages import ENGLISH, Language, get_language
from linreg.core.messages import Message, Paragraph, Text, TextList

type VegaLiteSpec = dict[str, Any]
# Columns of equal length, by field name. Arrays or lists avoid the cost of pandas in a chart that reruns.
type ChartColumns = pd.DataFrame | Mapping[str, Any]

# A browser takes longer to style and lay out more SVG elements than to draw them on a canvas.
_MAX_SVG_POINTS = 300
_template_lock = threading.Lock()
# Calls of the slowest templates, which a server makes before a page needs them. Chart modules add theirs.
COMMON_TEMPLATES: list[Callable[[], VegaLiteSpec]] = []


def cache_template[**P](build_template: Callable[P, Any]) -> Callable[P, VegaLiteSpec]:
    """Decorate `build_template`, which returns an Altair chart, to return a cached spec.

    Any string value "$name" in the spec is a placeholder, which `Chart` substitutes.
    """

    @cache
    def get_template(*args: Any, **kwargs: Any) -> VegaLiteSpec:
        # Altair's validation is slow and rejects placeholders. Tests validate the substituted specs.
        with _template_lock, debug_mode(False):
            spec: VegaLiteSpec = build_template(*args, **kwargs).to_dict(validate=False)
        # For per-mark ARIA labels, Vega-Lite interpolates titles into expressions. `Chart.description`
        # replaces those labels.
        spec["config"] = {"aria": False, "axis": {"labelLimit": 220}, "legend": {"labelLimit": 170}}
        # Streamlit's theme would give every mark a tooltip that is titled with the user's column names.
        spec["config"]["mark"] = {"tooltip": None}
        spec["config"]["locale"] = "$locale"
        spec["padding"] = {"left": 8, "top": 8, "right": 8, "bottom": 4}
        return spec

    return cast(Callable[P, VegaLiteSpec], get_template)


@dataclass(frozen=True, eq=False)
class Chart:
    """A chart whose text is rendered in one language. Build one with `create`."""

    template: VegaLiteSpec
    description: str  # the text alternative
    data: Mapping[str, ChartColumns]
    substitutions: Mapping[str, object]

    @classmethod
    def create(
        cls,
        template: VegaLiteSpec,
        description: Text,
        data: Mapping[str, ChartColumns],
        substitutions: Mapping[str, object],
    ) -> Chart:
        """Build a chart, and render its messages in the current language.

        Args:
            template: A spec from a function that is decorated with `cache_template`.
            description: The text alternative.
            data: The rows of each named dataset in `template`.
            substitutions: The value of each placeholder in `template`: a message or any JSON value.
        """
        rendered = {
            name: str(value) if isinstance(value, Message | TextList | Paragraph) else value
            for name, value in substitutions.items()
        }
        return cls(
            template, str(description), data, rendered | {"locale": _build_vega_locale(get_language())}
        )

    @cached_property
    def spec(self) -> VegaLiteSpec:
        """The spec, with each dataset as Arrow IPC bytes, which Streamlit sends without conversion."""
        datasets = {name: _serialize_columns(columns) for name, columns in self.data.items()}
        spec = {**self._substitute_placeholders(self.template), "datasets": datasets}
        if "points" in self.data and len(self.data["points"]["x"]) > _MAX_SVG_POINTS:
            spec["usermeta"] = {"embedOptions": {"renderer": "canvas"}}
        return spec

    def build_standalone_spec(self, width: int) -> VegaLiteSpec:
        """Return the spec with a fixed `width` and inline rows, for `render_svgs`."""
        records = {name: _convert_to_records(pd.DataFrame(columns)) for name, columns in self.data.items()}
        return {"width": width, **self._substitute_placeholders(self.template), "datasets": records}

    def _substitute_placeholders(self, node: Any) -> Any:
        if isinstance(node, dict):
            return {key: self._substitute_placeholders(value) for key, value in node.items()}
        if isinstance(node, list):
            return [self._substitute_placeholders(value) for value in node]
        return self.substitutions[node[1:]] if isinstance(node, str) and node.startswith("$") else node


@cache
def _build_vega_locale(language: Language) -> VegaLiteSpec:
    """Return the names on a time axis in `language`. Numbers have one notation in every language."""
    if language is ENGLISH:
        return {}
    days, months = (
        get_names("abbreviated", locale=language.locale) for get_names in (get_day_names, get_month_names)
    )
    periods = get_period_names("abbreviated", "format", language.locale)
    day_names = [days[index % 7] for index in range(6, 13)]  # Vega's week starts on Sunday
    month_names = [months[number] for number in range(1, 13)]
    time_locale = {"dateTime": "%x %X", "date": "%Y-%m-%d", "time": "%H:%M:%S"}
    names = {"days": day_names, "shortDays": day_names, "months": month_names, "shortMonths": month_names}
    return {"time": {**time_locale, **names, "periods": [periods["am"], periods["pm"]]}}


def _serialize_columns(columns: ChartColumns) -> bytes:
    table = pa.table({field: pa.array(values, from_pandas=True) for field, values in columns.items()})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return cast(bytes, sink.getvalue().to_pybytes())


def _convert_to_records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("datetime").columns, "str"))
    is_valid = frame.notna() & ~frame.isin([float("inf"), float("-inf")])
    return frame.astype(object).where(is_valid, None).to_dict("records")
