"""Each file is validated against its own format version, and the current version is the one written."""

import ast
import json
import zlib
from dataclasses import replace
from pathlib import Path

import pytest

import linreg as lr
from linreg.experiment.experiment import Experiment
from linreg.storage import formats
from linreg.storage.document import encode_model
from linreg.storage.link import decode_link, encode_link
from linreg.storage.project import Project, decode_project, encode_project
from tests.messages import raises_message
from tests.storage.test_format_1 import read_json


def encode_with_checksum(document):
    """Encode `document` with the checksum that docs/saved-files.md specifies."""
    values = {key: value for key, value in document["model"].items() if key != "checksum"}
    checksum = zlib.crc32(json.dumps(values, sort_keys=True).encode())
    return json.dumps(document | {"model": values | {"checksum": checksum}}).encode()


def test_format_2_is_written(models):
    for content in (encode_model(models["robust"]), encode_project(Project(Experiment(), models["robust"]))):
        document = json.loads(content)
        assert document["version"] == 2
        assert document == json.loads(encode_with_checksum(document))
    assert encode_link(Experiment()).startswith("2.")


def test_settled_status_round_trips(models):
    model = models["unfinished"]
    model = replace(model, outcome=replace(model.outcome, status="settled"))
    assert decode_project(encode_model(model)).model.status == "settled"


@pytest.mark.parametrize("relative_path", ["models/sgd.json", "projects/with_data.json"])
def test_format_1_rejects_settled_status(relative_path):
    document = read_json(relative_path)
    document["model"]["outcome"]["status"] = "settled"
    with raises_message(
        "is damaged", reason="model.outcome.status: Input should be 'converged' or 'unfinished'"
    ):
        decode_project(encode_with_checksum(document))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("relative_path", ["models/robust.json", "projects/with_data.json"])
def test_checksum_detects_changed_coefficient(relative_path, version):
    document = read_json(relative_path)
    if version == 2:
        project = decode_project(json.dumps(document).encode())
        is_model = document["format"] == "linreg model"
        document = json.loads(encode_model(project.model) if is_model else encode_project(project))
    document["model"]["estimates"]["working"][0] += 1
    with raises_message("changed since it was saved"):
        decode_project(json.dumps(document).encode())


def test_format_1_checksum_excludes_omitted_defaults():
    document = read_json("models/robust.json")
    del document["model"]["spec"]["log_target"]
    assert decode_project(encode_with_checksum(document)).model.spec.robust


def test_invalid_date_pattern_is_rejected():
    document = read_json("models/cautions.json")
    document["model"]["training"]["formats"]["day"]["date_pattern"] = "%Q"
    with raises_message("a date pattern cannot be used"):
        decode_project(encode_with_checksum(document))


def test_unsupported_version_is_rejected():
    document = read_json("projects/with_data.json")
    with raises_message("newer linreg", version=3, current=2):
        decode_project(json.dumps(document | {"version": 3}).encode())
    with pytest.raises(lr.LinregError, match=r"damaged \(version"):
        decode_project(json.dumps(document | {"version": 0}).encode())
    with raises_message("damaged"):
        decode_link("0" + encode_link(Experiment())[1:])


def test_non_finite_value_is_not_encoded(models):
    experiment = Experiment(level=float("nan"))
    model = replace(models["robust"], outcome=replace(models["robust"].outcome, rmse=float("inf")))
    for encode, value, field_name in [
        (encode_link, experiment, "level"),
        (encode_project, Project(experiment, None), "level"),
        (encode_model, model, "rmse"),
    ]:
        with pytest.raises(lr.LinregError, match=f"This cannot be saved: {field_name}"):
            encode(value)


def test_schemas_import_no_domain_class():
    imported_names = set()
    for path in Path(formats.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported_names |= {prefix + alias.name for alias in node.names}
    package_names = {name for name in imported_names if name.startswith("linreg")}
    assert {name for name in package_names if not name.startswith(formats.__name__)} == {"linreg.core.limits"}
