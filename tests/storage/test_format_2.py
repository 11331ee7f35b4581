"""Format 2 is frozen: its files, links and snapshot open with all their values. Never regenerate format_2/.

format_2/expected/ holds the results of each model before it was saved, with null for NaN.
"""

import base64
import json
import zlib
from pathlib import Path

import pandas as pd
import pytest
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

import linreg as lr
from linreg.core.languages import use_language
from linreg.storage.document import encode_model
from linreg.storage.formats import format_1
from linreg.storage.formats.format_2.documents import ModelDocument, ProjectDocument
from linreg.storage.formats.format_2.experiment import ExperimentSchema
from linreg.storage.formats.format_2.session import SessionDocument
from linreg.storage.link import decode_link
from linreg.storage.project import decode_project
from linreg.ui.state.snapshot.encoding import Snapshot
from tests.languages.helpers import PSEUDO_LANGUAGE, PSEUDO_LETTER
from tests.storage import format_2_values as values
from tests.storage.test_format_1 import UPLOAD_EXPERIMENT, assert_close, assert_predictions_match
from tests.ui.driver import clear_transient_fields, restore_snapshot

FIXTURE_DIRECTORY = Path(__file__).parent / "format_2"
MODEL_NAMES = [
    "adaptive", "cautions", "every_term", "groups", "lasso", "log_target", "missing_values", "momentum",
    "no_intercept", "time", "time_and_groups", "transforms", "uneven_spread", "exact_fit",
]  # fmt: skip
DOCUMENT_CLASSES = {
    1: [format_1.ModelDocument, format_1.ProjectDocument],
    2: [ModelDocument, ProjectDocument, SessionDocument],
}


def read_bytes(relative_path):
    return (FIXTURE_DIRECTORY / relative_path).read_bytes()


def read_json(relative_path):
    return json.loads(read_bytes(relative_path))


def decompress(text):
    return zlib.decompress(base64.urlsafe_b64decode(text + "=="))


def build_json_schema(version):
    """Return the JSON Schema of a format: each field's name, type, bounds and default."""

    def remove_annotations(node):
        if isinstance(node, list):
            return list(map(remove_annotations, node))
        if not isinstance(node, dict):
            return node
        return {
            key: remove_annotations(item) for key, item in node.items() if key not in ("title", "description")
        }

    _, schema = models_json_schema([(document, "validation") for document in DOCUMENT_CLASSES[version]])
    return remove_annotations(schema["$defs"])


def iterate_set_fields(value):
    """Yield the class and name of each field within `value` that is neither its default nor empty."""
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            item = getattr(value, name)
            if item != field.get_default(call_default_factory=True) and item not in (None, (), {}):
                yield type(value), name
            yield from iterate_set_fields(item)
    elif isinstance(value, tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_set_fields(item)


@pytest.mark.parametrize("version", DOCUMENT_CLASSES)
def test_a_frozen_schema_is_not_edited(version):
    expected = json.loads((FIXTURE_DIRECTORY.with_name(f"format_{version}") / "schema.json").read_bytes())
    assert build_json_schema(version) == expected, "a new or changed field needs a new format version"


def test_the_fixtures_set_every_field():
    documents = (
        *(ModelDocument.model_validate_json(read_bytes(f"models/{name}.json")) for name in MODEL_NAMES),
        *(
            ProjectDocument.model_validate_json(path.read_bytes())
            for path in FIXTURE_DIRECTORY.glob("projects/*")
        ),
        *(
            ExperimentSchema.model_validate_json(decompress(link[2:]))
            for link in read_json("links.json").values()
        ),
        SessionDocument.model_validate_json(decompress(read_json("snapshot.json")["text"])),
    )
    set_fields = set(iterate_set_fields(documents))
    classes = {schema_class for schema_class, _ in set_fields}
    assert len(classes) == sum("properties" in entry for entry in read_json("schema.json").values())
    assert {(item, name) for item in classes for name in item.model_fields} - set_fields == set()


@pytest.mark.parametrize("resave", [False, True], ids=["original", "resaved"])
@pytest.mark.parametrize("name", MODEL_NAMES)
def test_model_gives_recorded_results(name, resave):
    assert read_json(f"models/{name}.json")["version"] == 2
    expected, model = (
        read_json(f"expected/{name}.json"),
        lr.load(FIXTURE_DIRECTORY / "models" / f"{name}.json"),
    )
    if resave:
        model = decode_project(encode_model(model)).model

    assert (model.status, list(map(str, model.training.cautions))) == (
        expected["status"],
        expected["cautions"],
    )
    cases = pd.DataFrame(expected["cases"])
    assert_predictions_match(model.predict(cases), expected["predictions"])
    assert_predictions_match(model.predict(cases, level=0.9, average=True), expected["averages_at_90"])
    coefficients = model.coefficients()
    assert coefficients.index.tolist() == expected["coefficient_names"]
    for column, column_values in expected["coefficients"].items():
        assert_close(coefficients[column], column_values, column)
    for metric, value in expected["metrics"].items():
        assert_close(getattr(model.metrics(), metric), value, metric)


def test_cautions_are_translated():
    with use_language(PSEUDO_LANGUAGE):
        cautions = list(map(str, lr.load(FIXTURE_DIRECTORY / "models/cautions.json").training.cautions))
    assert cautions and all(map(PSEUDO_LETTER.search, cautions))


def test_upload_project_restores_all_fields():
    project = decode_project(read_bytes("projects/with_data.json"))
    assert (project.experiment, project.options) == (UPLOAD_EXPERIMENT, values.READ_OPTIONS)
    assert (project.file_name, project.target_name) == ("x.csv", "y.csv")
    assert (project.content, project.target_content) == (values.TABLE_CONTENT, values.TARGET_CONTENT)
    expected = read_json("expected/no_intercept.json")["coefficients"]["estimate"]
    assert_close(project.model.coefficients()["estimate"], expected, "estimate")


def test_project_without_data_restores_its_experiment():
    project = decode_project(read_bytes("projects/drawn_points.json"))
    assert (project.experiment, project.model, project.content) == (values.DRAWN_EXPERIMENT, None, None)


@pytest.mark.parametrize("name", values.LINK_EXPERIMENTS)
def test_link_restores_experiment(name):
    link = read_json("links.json")[name]
    assert link.startswith("2.") and decode_link(link) == values.LINK_EXPERIMENTS[name]


def test_snapshot_restores_the_state_and_its_undo_history():
    stored = read_json("snapshot.json")
    files = {digest: content.encode() for digest, content in stored["files"].items()}
    store = restore_snapshot(Snapshot(stored["text"], files))
    expected = values.build_session_states(read_bytes("models/exact_fit.json"))
    for state, expected_state in zip([*store.undo_states, store.state], expected, strict=True):
        assert clear_transient_fields(state) == clear_transient_fields(expected_state)
