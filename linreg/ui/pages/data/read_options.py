"""The controls that override how a file is read."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text
from linreg.io.assembly import translate_os_errors
from linreg.io.cell_source import FileLocation, Layout, find_file
from linreg.io.formats.csv.detection import DELIMITED_TEXT
from linreg.io.formats.csv.encoding import is_decodable
from linreg.io.formats.csv.encoding_previews import USUAL_ENCODINGS, preview_encodings
from linreg.io.formats.registry import detect_file_format
from linreg.parsing.column_format import DEFAULT_LAST_YEAR
from linreg.parsing.options import ReadOptions
from linreg.parsing.overrides.values import ALIGNED_SEPARATOR, NO_SEPARATOR, SEPARATORS
from linreg.ui.pages.data.read_rules import render_rule_selects
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_select, render_text_field, render_view_select
from linreg.ui.widgets.number_fields import render_number_field
from linreg.ui.widgets.text import render_label

type OptionsListener = Callable[[ReadOptions], None]
type _OptionLabels = Mapping[Any, Text]

_AUTOMATIC = Message("Automatic")
_DECIMAL_LABELS: _OptionLabels = frozendict(
    {None: _AUTOMATIC, ".": Message("Point: 1,234.5"), ",": Message("Comma: 1.234,5")}
)
_DATE_ORDER_LABELS: _OptionLabels = frozendict(
    {None: _AUTOMATIC, True: Message("Day first"), False: Message("Month first")}
)
_SEPARATOR_LABELS: _OptionLabels = frozendict(
    {
        None: _AUTOMATIC,
        SEPARATORS["comma"]: Message("Comma"),
        SEPARATORS["semicolon"]: Message("Semicolon"),
        SEPARATORS["tab"]: Message("Tab"),
        SEPARATORS["pipe"]: Message("Vertical bar (|)"),
        SEPARATORS["spaces"]: Message("Spaces"),
        ALIGNED_SEPARATOR: Message("Two spaces or more"),
        NO_SEPARATOR: Message("None: one column"),
    }
)
_ORIENTATION_LABELS: _OptionLabels = frozendict({False: Message("Columns"), True: Message("Rows")})
# A field of ColumnOptions, the label of its select box, and the labels of its options.
_COLUMN_SELECTS: tuple[tuple[str, Message, _OptionLabels], ...] = (
    (
        "kind",
        Message("Type"),
        {None: _AUTOMATIC, "number": Message("Numbers"), "text": Message("Text"), "date": Message("Dates")},
    ),
    ("decimal", Message("Decimal mark in this column"), _DECIMAL_LABELS),
    ("day_first", Message("Date order in this column"), _DATE_ORDER_LABELS),
    (
        "na_is_level",
        Message("Read NA and None as"),
        {None: _AUTOMATIC, True: Message("A level"), False: Message("A missing value")},
    ),
    (
        "keep_spellings",
        Message("Read AA and aa as"),
        {None: _AUTOMATIC, True: Message("Two levels"), False: Message("One level")},
    ),
    (
        "time_unit",
        Message("Read times such as 5:47 in"),
        {None: _AUTOMATIC, "hours": Message("Hours"), "minutes": Message("Minutes")},
    ),
    (
        "censored",
        Message("Read a cell such as <30 as"),
        {
            None: _AUTOMATIC,
            "missing": Message("A missing value"),
            "limit": Message("The limit"),
            "half": Message("Half of a lower limit"),
        },
    ),
)


def render_sheet_select(
    key: str, layout: Layout, on_change: OptionsListener, width: int | None = None
) -> None:
    """Render the selector of the sheets in `layout`. `key`, `on_change` and `width` are the widget's."""
    # Row numbers and column options belong to one sheet, so a change of sheet resets them.
    render_select(
        Message("Sheet"),
        key,
        layout.sheet,
        {name: name for name in layout.sheets},
        lambda sheet: on_change(ReadOptions(sheet=sheet)),
        width=width,
    )


def render_file_options(
    key_prefix: str, options: ReadOptions, layout: Layout, on_change: OptionsListener
) -> None:
    """Render the file-level reading options.

    Args:
        key_prefix: The start of each widget key.
        options: The current overrides.
        layout: The inferred layout, which the placeholders display.
        on_change: Called with the changed options.
    """

    def set_option(name: str, value: object) -> None:
        on_change(options.with_changes(**{name: value}))

    def render_choice(name: str, label: Text, option_labels: _OptionLabels) -> None:
        value = getattr(options, name)
        render_select(label, f"{key_prefix} {name}", value, option_labels, partial(set_option, name))

    def render_field(name: str, label: Text, text: str, parse: Callable[[str], object], hint: Text) -> None:
        render_text_field(
            label,
            f"{key_prefix} {name}",
            text,
            lambda typed: set_option(name, parse(typed)),
            placeholder=hint,
        )

    def render_row_number(name: str, label: Text, inferred_row: int | None) -> None:
        hint = (
            Message("Automatic: {value}", value=inferred_row) if inferred_row else Message("Automatic: none")
        )
        render_number_field(
            label,
            f"{key_prefix} {name}",
            getattr(options, name),
            partial(set_option, name),
            is_integer=True,
            is_optional=True,
            min_value=0,
            placeholder=hint,
        )

    def render_row_list(name: str, label: Text, example: str) -> None:
        text = ", ".join(map(str, getattr(options, name)))
        render_field(name, label, text, _parse_row_numbers, _format_example(example))

    with st.grid(4, min_column_width=190):
        if layout.sheets:
            render_sheet_select(f"{key_prefix} sheet", layout, on_change)
        else:
            render_choice("separator", Message("Separator"), _SEPARATOR_LABELS)
            encoding_hint = layout.encoding or _format_example("cp1250")
            render_field(
                "encoding", Message("Text encoding"), options.encoding or "", _strip_text, encoding_hint
            )
        render_row_number("header", Message("Header row (0 for none)"), layout.header)
        render_row_number("units_row", Message("Units row (0 for none)"), layout.units_row)
        render_select(
            Message("The variables are in"),
            f"{key_prefix} transpose",
            bool(options.transpose),
            _ORIENTATION_LABELS,
            lambda is_transposed: on_change(options.with_transpose(is_transposed)),
        )
        render_choice("decimal", Message("Decimal mark"), _DECIMAL_LABELS)
        render_choice("day_first", Message("Date order"), _DATE_ORDER_LABELS)
        render_field(
            "missing",
            Message("Other codes for a missing value"),
            "; ".join(options.missing),
            _parse_missing_markers,
            _format_example("-200; none"),
        )
        render_row_list("skip_rows", Message("Leave out rows"), "4, 17")
        render_row_list("keep_rows", Message("Put back rows"), "64")
    render_lazy_expander(
        Message("What is recognised automatically"),
        f"open {key_prefix} rules",
        partial(render_rule_selects, key_prefix, options, on_change),
    )
    if options != ReadOptions():
        render_button(
            Message("Undo all these changes"), f"{key_prefix} reset", partial(on_change, ReadOptions())
        )


def render_encoding_choices(location: FileLocation, options: ReadOptions, on_change: OptionsListener) -> None:
    """If `options` cannot decode the file at `location`, offer each usual encoding that can."""
    try:
        with translate_os_errors(file := find_file(location, None)):
            if detect_file_format(file) is not DELIMITED_TEXT or is_decodable(file, options.encoding):
                return
            previews = preview_encodings(file)
    except LinregError:  # the file is not text, or is gone, which its own error reports
        return
    with st.container(horizontal=True):
        for encoding, text in previews.items():
            label = Message(
                "{script} ({encoding}): {text}",
                script=USUAL_ENCODINGS[encoding],
                encoding=encoding,
                text=text,
            )
            render_button(
                label, f"encoding {encoding}", partial(on_change, options.with_changes(encoding=encoding))
            )


def render_column_options(names: Sequence[str], options: ReadOptions, on_change: OptionsListener) -> None:
    """Render the overrides in `options` for one of the columns `names`, and report changes to `on_change`."""
    render_label(Message("Settings for one column"))
    with st.grid(3, min_column_width=190):
        name = render_view_select(Message("Column"), "overridden column", names)
        column_options = options.get_column_options(name)

        def set_option(field: str, value: object) -> None:
            on_change(options.with_column(name, **{field: value}))

        for field, label, option_labels in _COLUMN_SELECTS:
            value = getattr(column_options, field)
            render_select(label, f"column {field}", value, option_labels, partial(set_option, field))
        render_text_field(
            Message("Missing-value codes in this column"),
            "column missing",
            "; ".join(column_options.missing),
            lambda text: set_option("missing", _parse_missing_markers(text)),
        )
        render_text_field(
            Message("Date pattern"),
            "column date_pattern",
            column_options.date_pattern or "",
            lambda text: set_option("date_pattern", _strip_text(text)),
            placeholder=_format_example("%y/%m/%d"),
            help_text=Message("%d is the day, %m the month, %y a two-digit year and %Y a four-digit one."),
        )
        render_number_field(
            Message("Latest year that two digits can mean"),
            "column last_year",
            column_options.last_year,
            partial(set_option, "last_year"),
            is_integer=True,
            is_optional=True,
            placeholder=Message("Automatic: {value}", value=DEFAULT_LAST_YEAR),
        )


def _format_example(example: str) -> Message:
    return Message("such as {example}", example=example)


def _strip_text(text: str) -> str | None:
    return text.strip() or None


def _parse_missing_markers(text: str) -> list[str]:
    return [marker.strip() for marker in re.split(r"[;；，、]|, ", text) if marker.strip()]


def _parse_row_numbers(text: str) -> list[int]:
    if match := re.search(r"(?<![0-9])[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])", text):
        raise LinregError(
            Message(
                "“{text}” could be one row number or several. Type row numbers without thousands "
                "separators, and with a space after each comma, such as 4, 1200.",
                text=match[0],
            )
        )
    tokens = re.findall(r"[^\s,;，；、]+", text)
    if not all(re.fullmatch(r"[0-9]{1,15}", token) for token in tokens):
        raise LinregError(Message("Type row numbers with commas between them, such as 4, 17."))
    return [int(token) for token in tokens]
