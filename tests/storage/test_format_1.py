"""Files and links that linreg 0.1.0 wrote open with all their values. Never regenerate format_1/.

format_1/expected/ holds the results that linreg 0.1.0 computed from each model, with null for NaN.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.design.terms import to_term
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.parsing.options import ColumnOptions, ReadOptions
from linreg.storage.document import encode_model
from linreg.storage.link import decode_link
from linreg.storage.project import decode_project

FIXTURE_DIRECTORY = Path(__file__).parent / "format_1"
MODEL_FILES = [
    "models/boolean_category.json", "models/cautions.json", "models/dates.json", "models/exact_fit.json",
    "models/interactions.json", "models/lasso.json", "models/log_target.json", "models/no_intercept.json",
    "models/redundant.json", "models/ridge.json", "models/robust.json", "models/sgd.json",
    "models/unfinished.json", "projects/mock_data.json", "projects/with_data.json",
    "projects/without_data.json",
]  # fmt: skip

# Format 1 had only the textbook's figures, and a migrated spec keeps them.
build_released_spec = partial(ModelSpec, robust=False)

UPLOAD_SPEC = build_released_spec(target_transform=Identity("y"), terms=(to_term("x"), lr.category("kind")))
UPLOAD_EXPERIMENT = Experiment(
    data=None,
    spec=UPLOAD_SPEC,
    case=(("x", 4.25), ("kind", "b")),
    pins=(
        build_released_spec(
            target_transform=Log("y"),
            terms=(lr.poly("x", 2),),
            intercept=False,
            weights="w",
            without_rows=(2, 5),
            robust=True,
        ),
        build_released_spec(
            target_transform=Identity("y"),
            terms=(lr.interact(lr.log("x"), lr.category("kind", "b")),),
            penalty="lasso",
            strength=0.25,
        ),
    ),
)
MOCK_SPEC = build_released_spec(target_transform=Identity("y"), terms=(to_term("x1"), to_term("x2")))
MOCK_EXPERIMENT = Experiment(
    data=SyntheticDataConfig(
        row_count=60,
        noise=0.5,
        seed=7,
        coefficients=(1.0, 2.0, -0.25),
        correlation=0.3,
        scale_ratio=10.0,
        outliers=0.05,
        curve=1.5,
        uneven=2.0,
    ),
    spec=MOCK_SPEC,
    settings=TrainingSettings(
        solver="sgd",
        alphas=(0.02, 0.2),
        iterations=250,
        scaling="minmax",
        stop="stalled",
        beta=0.8,
        batch_size=16,
        decay=0.01,
        seed=5,
    ),
    followed=0.2,
    log_axis=True,
    points_shown=50,
    level=0.9,
    average=True,
    case=(("x1", 0.5), ("x2", 4.0)),
    pins=(build_released_spec(target_transform=Identity("y"), terms=(to_term("x1"),), penalty="ridge"),),
)
ALL_READ_OPTIONS = ReadOptions(
    sheet="Sheet 2",
    encoding="cp1250",
    separator=";",
    header=3,
    units_row=4,
    keep_rows=(9,),
    skip_rows=(6, 7),
    decimal=",",
    day_first=True,
    missing=("?",),
    columns=(
        ColumnOptions(
            name="day",
            kind="date",
            decimal=".",
            day_first=False,
            missing=("-",),
            na_is_level=True,
            keep_spellings=True,
            date_pattern="%y/%m/%d",
            last_year=2050,
        ),
    ),
)


def read_json(relative_path):
    return json.loads((FIXTURE_DIRECTORY / relative_path).read_bytes())


def read_project(name):
    return decode_project((FIXTURE_DIRECTORY / "projects" / f"{name}.json").read_bytes())


def assert_close(actual, expected, label):
    actual, expected = np.array(actual, dtype=float), np.array(expected, dtype=float)
    np.testing.assert_allclose(actual, expected, rtol=1e-10, equal_nan=True, err_msg=label, strict=True)


def assert_predictions_match(actual, expected):
    for column in ("prediction", "low", "high"):
        assert_close(actual[column], expected[column], column)
    # The wording of a prediction's note is not stored in the file, so only its presence is compared.
    assert [bool(note) for note in actual["note"]] == [bool(note) for note in expected["note"]]


@pytest.mark.parametrize("resave", [False, True], ids=["original", "resaved"])
@pytest.mark.parametrize("relative_path", MODEL_FILES)
def test_model_gives_released_results(relative_path, resave):
    assert read_json(relative_path)["version"] == 1
    expected = read_json(f"expected/{Path(relative_path).name}")
    model = lr.load(FIXTURE_DIRECTORY / relative_path)
    if resave:
        model = decode_project(encode_model(model)).model

    # The file stores the rows, not this wording.
    expected_notes = [note.replace("a gap in", "missing values in") for note in expected["notes"]]
    assert (model.status, model.notes) == (expected["status"], expected_notes)
    cases = pd.DataFrame(expected["cases"])
    assert_predictions_match(model.predict(cases), expected["predictions"])
    assert_predictions_match(model.predict(cases, level=0.9, average=True), expected["averages_at_90"])
    coefficients = model.coefficients()
    assert coefficients.index.tolist() == expected["coefficient_names"]
    for column, values in expected["coefficients"].items():
        assert_close(coefficients[column], values, column)
    metrics = model.metrics()
    assert metrics.r_squared_kind == expected["metrics"].pop("r_squared_kind")
    for name, value in expected["metrics"].items():
        assert_close(getattr(metrics, name), value, name)


@pytest.mark.parametrize(
    ("name", "content", "target_content"),
    [
        (
            "with_data",
            b"x;kind\n1,5;a\n2,5;b\n3,5;a\n-9;b\n5,5;a\n6,5;b\n8;a\n",
            b"y\n4\n8\n7\n11\n12\n16\n17\n",
        ),
        ("without_data", None, None),
    ],
    ids=["with_data", "without_data"],
)
def test_upload_project_restores_all_fields(name, content, target_content):
    project = read_project(name)
    assert project.experiment == UPLOAD_EXPERIMENT
    assert project.model.spec == UPLOAD_SPEC
    assert (project.file_name, project.target_name) == ("x.csv", "y.csv")
    assert (project.content, project.target_content) == (content, target_content)
    assert project.options.with_changes(rules={}) == ReadOptions(columns={"x": {"missing": ["-9"]}})


def test_project_restores_all_read_options():
    project = read_project("read_options")
    assert (project.options.with_changes(rules={}), project.file_name, project.model) == (
        ALL_READ_OPTIONS,
        "book.xlsx",
        None,
    )


def test_mock_data_project_regenerates_training_data():
    project = read_project("mock_data")
    assert project.experiment == MOCK_EXPERIMENT
    estimates = lr.fit(project.experiment.data.generate_table(), "y").coefficients()["estimate"]
    assert_close(estimates, read_json("expected/mock_data.json")["coefficients"]["estimate"], "estimate")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "default",
            Experiment(
                data="houses",
                spec=build_released_spec(
                    target_transform=Identity("price"), terms=(to_term("area"), to_term("bedrooms"))
                ),
            ),
        ),
        (
            "example",
            Experiment(
                data="rents",
                spec=build_released_spec(
                    target_transform=Log("rent"),
                    terms=(lr.poly("area", 2), lr.category("district", "Suburbs")),
                ),
                settings=TrainingSettings(solver="momentum", beta=0.5),
                level=0.99,
                case=(("area", 60.0), ("district", "Centre")),
            ),
        ),
        (
            "default_mock_data",
            Experiment(
                data=SyntheticDataConfig(row_count=100, noise=0.0, seed=0, coefficients=(3.2, 1.5, 0.3)),
                spec=MOCK_SPEC,
            ),
        ),
        ("mock_data", MOCK_EXPERIMENT),
    ],
)
def test_link_restores_experiment(name, expected):
    link = read_json("links.json")[name]
    assert link.startswith("1.")
    assert decode_link(link) == expected
