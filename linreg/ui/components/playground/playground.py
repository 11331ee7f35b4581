"""The playground component, which computes its descents in the browser."""

from collections.abc import Callable
from dataclasses import asdict

import streamlit as st

from linreg.core import limits
from linreg.core.messages import Message, Text
from linreg.experiment.playground import PlaygroundSettings
from linreg.experiment.playground_sample import PlaygroundSample
from linreg.ui.components.playground.assets import register_component
from linreg.ui.components.playground.labels import PLAYGROUND_LABELS, render_labels
from linreg.ui.widgets.errors import run_callback
lazy from linreg.storage.errors import parse_json
lazy from linreg.storage.formats.format_2.experiment import PlaygroundSchema
lazy from linreg.storage.mappings.experiment import deserialize_playground

_KEY = "playground"
_mount_playground = register_component("playground")


def render_playground(
    sample: PlaygroundSample,
    settings: PlaygroundSettings,
    caption: Text,
    on_change: Callable[[PlaygroundSettings], object],
    on_export: Callable[[PlaygroundSettings], object],
) -> None:
    """Render the playground.

    Args:
        sample: The points that it shows until they are edited.
        settings: The values of its controls.
        caption: Says where `sample` is from.
        on_change: Called with the new settings after a change. It is never called during a drag.
        on_export: Called with the settings when the user takes the points to the Data page.
    """

    # Each reads its trigger value at once: Streamlit clears that before a queued callback runs.
    def handle_change() -> None:
        change = st.session_state[_KEY]["change"]
        run_callback(lambda: on_change(_parse_settings(change["settings"])))

    def handle_export() -> None:
        text = st.session_state[_KEY]["export"]
        run_callback(lambda: on_export(_parse_settings(text)))

    fields = asdict(settings)
    del fields["is_private"]  # the server decides it
    _mount_playground(
        key=_KEY,
        data={
            "sample": sample.points,
            "inputs": sample.input_names,
            "inputName": sample.input_name,
            "axisTitles": [str(sample.input_label), sample.target_name],
            "caption": str(caption),
            "maxPointCount": limits.DRAWN_POINTS.value,
            "settings": fields,
            "labels": render_labels(PLAYGROUND_LABELS),
        },
        on_change_change=handle_change,
        on_export_change=handle_export,
    )


def _parse_settings(text: str) -> PlaygroundSettings:
    schema = parse_json(PlaygroundSchema, text.encode(errors="replace"), Message("The playground's data"))
    return deserialize_playground(schema)
