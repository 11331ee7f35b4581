import copy
import json
import random
from pathlib import Path

import pandas as pd
import pytest

import linreg as lr
from linreg.core import limits
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.export.excel.live_workbook import build_live_workbook
from linreg.parsing.options import ReadOptions
from linreg.storage import document as document_module
from linreg.storage.document import encode_model
from linreg.storage.formats import format_1, format_2
from linreg.storage.project import Project, decode_project, encode_project
from tests.messages import raises_message

FORMAT_1 = Path(__file__).parent / "format_1"
INVALID_VALUES = [
    None,
    True,
    0,
    -1,
    1,
    2,
    10**6,
    10**30,
    0.0,
    -1e308,
    1e308,
    5e-324,
    float("nan"),
    "",
    "area",
    [],
    {},
]


def test_a_loaded_model_equals_the_saved_one(models, new_shops, tmp_path):
    for model in models.values():
        lr.save(model, tmp_path / "model.json")
        loaded = lr.load(tmp_path / "model.json")
        for average in (False, True):
            actual, expected = (version.predict(new_shops, 0.9, average) for version in (loaded, model))
            pd.testing.assert_frame_equal(actual, expected, check_exact=True)
        pd.testing.assert_frame_equal(loaded.coefficients(), model.coefficients(), check_exact=True)
        assert (loaded.notes, loaded.spec, loaded.outcome) == (model.notes, model.spec, model.outcome)


def test_every_edge_case_round_trips(cases, tmp_path):
    for name in ["constant", "dummy", "gbk", "levels", "mixedscale", "names", "thousands", "timestamp"]:
        table = lr.read(cases / f"{name}.csv")
        for intercept in (True, False):
            model = lr.fit(table, table.frame.columns[-1], intercept=intercept)
            lr.save(model, tmp_path / "model.json")
            assert lr.load(tmp_path / "model.json").predict(table).equals(model.predict(table))


def test_a_saved_model_does_not_grow_with_the_rows():
    small, large = (len(encode_model(lr.fit(lr.mock(rows, noise=1), "y"))) for rows in (20, 20_000))
    assert large < 1.1 * small


def test_a_model_in_format_1_still_predicts():
    # statsmodels' weighted fit of the same terms gave the expected figures.
    cases = pd.read_csv(FORMAT_1 / "expected.csv", dtype={"kind": str}, parse_dates=["opened"])
    predictions = lr.load(FORMAT_1 / "model.json").predict(cases)
    for name in ("prediction", "low", "high"):
        assert predictions[name].tolist() == pytest.approx(cases[name].tolist(), rel=1e-9)


def test_a_project_in_format_1_still_opens():
    project = decode_project((FORMAT_1 / "project.json").read_bytes())
    assert project.content == b"x;y\n1;3,5\n2;5,5\n3;7,5\n4;-9\n5;11,5\n"
    assert project.options.with_changes(rules={}) == ReadOptions(
        separator=";", columns={"y": {"missing": ["-9"]}}
    )
    assert project.experiment.settings == TrainingSettings("momentum", (0.1, 0.5), 40, "minmax", beta=0.5)
    assert project.experiment.case == (("x", 10.0),)
    assert lr.load(FORMAT_1 / "project.json").predict({"x": 10})["prediction"][0] == pytest.approx(21.5)


def test_a_project_round_trips(models):
    spec = models["log target"].spec
    experiment = Experiment(
        None, spec, TrainingSettings("sgd", seed=3), 0.3, True, 20, 0.9, True, (("kind", "7"),), (spec,)
    )
    options = ReadOptions(
        sheet=2, header=3, skip_rows=[9], columns={"kind": {"kind": "text", "missing": ["?"]}}
    )
    project = Project(experiment, None, "x.csv", options, bytes(range(256)), "y.csv", b"")
    assert decode_project(encode_project(project)) == project


def test_a_bare_model_opens_as_a_project(models):
    project = decode_project(encode_model(models["robust"]))
    assert (project.experiment.data, project.experiment.spec) == (None, models["robust"].spec)
    assert project.model.notes == models["robust"].notes


def test_a_file_that_was_only_reformatted_still_loads():
    document = json.loads((FORMAT_1 / "model.json").read_bytes())
    content = json.dumps(document, sort_keys=True).replace(".0,", ",").encode("utf-8-sig")
    assert decode_project(content).model.training.rows_used == 158


@pytest.mark.parametrize(
    ("change", "msgid"),
    [
        (lambda content: b"", "not a saved linreg model"),
        (lambda content: b"area,price\n1,2\n", "not a saved linreg model"),
        (lambda content: content[: len(content) // 2], "is damaged"),
        (
            lambda content: content.replace(b'"version": 1', b'"version": 3, "new": 0'),
            "newer linreg, in format {version}",
        ),
        (
            lambda content: content.replace(b'"rows_used": 158', b'"rows_used": 157'),
            "changed since it was saved",
        ),
        (lambda content: content.replace(b'"degree": 3', b'"degree": 300000'), "Highest power"),
        (lambda content: b'{"format": "linreg model", "a": ' + b"[" * 100_000, "is damaged"),
    ],
)
def test_an_invalid_file_is_rejected_with_the_cause(change, msgid, tmp_path):
    (tmp_path / "model.json").write_bytes(change((FORMAT_1 / "model.json").read_bytes()))
    with raises_message(msgid):
        lr.load(tmp_path / "model.json")


def test_a_project_past_a_limit_is_rejected():
    compressible = encode_project(Project(Experiment(), None, content=bytes(limits.FILE_BYTES.shared + 1)))
    too_long = encode_project(Project(Experiment(settings=TrainingSettings(iterations=10**6)), None))
    with limits.use_shared_mode():
        for content, msgid in [
            (compressible, "File size"),
            (too_long, "Rates × iterations"),
            (b'{"format": "linreg model", "a": [' + b"0," * 600_000, "Values in a saved"),
        ]:
            with raises_message(msgid):
                decode_project(content)


def list_key_paths(node, path=()):
    keys = node if isinstance(node, dict) else range(min(len(node), 3)) if isinstance(node, list) else ()
    return [key_path for key in keys for key_path in [(*path, key), *list_key_paths(node[key], (*path, key))]]


@pytest.mark.parametrize("name", ["model.json", "project.json"])
@pytest.mark.parametrize("schema_module", [format_1, format_2], ids=["format_1", "format_2"])
def test_any_corruption_gives_a_usable_model_or_an_error(name, schema_module, monkeypatch):
    content = (FORMAT_1 / name).read_bytes()
    if schema_module is format_2:
        project = decode_project(content)
        content = encode_model(project.model) if name == "model.json" else encode_project(project)
    # A deliberate edit can recompute the checksum.
    monkeypatch.setattr(
        format_1 if schema_module is format_1 else document_module,
        "compute_checksum",
        lambda model: model.checksum,
    )
    original, rng = json.loads(content), random.Random(0)
    key_paths, error_count = list_key_paths(original), 0
    for attempt in range(300):
        document = node = copy.deepcopy(original)
        *path, key = rng.choice(key_paths)
        for step in path:
            node = node[step]
        if rng.random() < 0.2:
            del node[key]
        else:
            node[key] = rng.choice(INVALID_VALUES)
        try:
            model = decode_project(json.dumps(document).encode()).model
        except lr.LinregError:
            error_count += 1
            continue
        if model and not attempt % 3:
            assert "rows used" in repr(model)
            assert build_live_workbook(model).startswith(b"PK")
    assert 150 < error_count < 300


def test_no_changed_byte_changes_a_prediction(new_shops):
    content, rng = (FORMAT_1 / "model.json").read_bytes(), random.Random(0)
    expected, error_count = decode_project(content).model.predict(new_shops), 0
    for _ in range(150):
        changed = bytearray(content)
        changed[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        try:
            model = decode_project(bytes(changed)).model
        except lr.LinregError:
            error_count += 1
        else:
            assert model.predict(new_shops).equals(expected)
    assert error_count > 100
