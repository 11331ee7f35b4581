"""Contract: every field of every domain class in a project survives a round trip.

A new field fails `test_samples_set_every_field` until a sample gives it a non-default value. It then fails
`test_round_trip_preserves_every_field` until the current format and the mappings include it.
"""

import dataclasses
from collections.abc import Mapping

import numpy as np
import pytest

import linreg as lr
from linreg.experiment.experiment import Experiment, SharedView
from linreg.experiment.playground import DrawnPoints, PlaygroundSettings
from linreg.model.uncertainty.summary import Dependence, Uncertainty
from linreg.model.variance import NORMAL_SCORES, HeldOutVariance
from linreg.parsing.column_format import ColumnFormat
from linreg.storage.project import Project, decode_project, encode_project
from tests.storage.test_format_1 import ALL_READ_OPTIONS, MOCK_EXPERIMENT, UPLOAD_EXPERIMENT


@pytest.fixture(scope="module")
def sample_projects(models, shops):
    column_format = ColumnFormat(
        kind="date",
        decimal=",",
        day_first=True,
        missing=("?",),
        unit="h",
        keep_spellings=True,
        date_pattern="%y/%m/%d",
        last_year=2050,
        notations=("date_names",),
        time_unit="hours",
        censored="half",
        is_utc=True,
        is_english_only=True,
    )
    model = models["every term"]
    training = dataclasses.replace(
        model.training, formats={"opened": column_format}, cautions=("A caution.",)
    )
    uncertainty = Uncertainty(
        Dependence("time", "opened", True, 0.5, 12, "kind"), "cluster_jackknife", 11,
        HeldOutVariance((1.0, 2.0), (0.5, 0.7), NORMAL_SCORES, 3.0, model.variance_model.default_weight),
        True, True, 0.94, 100,
    )  # fmt: skip
    sample_models = [
        dataclasses.replace(model, uncertainty=uncertainty),
        lr.fit(
            shops.assign(spend=shops["spend"].mask(shops.index % 7 == 0)),
            "sales",
            [lr.spline("area", 3), "spend", lr.category("kind", min_count=2)],
            missing="indicator",
            weights=lr.reciprocal("area", power=2),
            time=False,
            groups=False,
            optimism=(1.1, 1.2),
            filters=[
                lr.RangeFilter("area", low=1, high=1e6),
                lr.LevelFilter("kind", sorted(set(shops["kind"]))),
            ],
        ),
        lr.fit(shops, "sales", [lr.ratio("spend", "area")]),
        *models.values(),
        dataclasses.replace(model, training=training),
        lr.fit(shops, "sales", ["area", "twice", "spend", lr.interact("twice", "spend")]),
    ]
    return [
        Project(
            experiment=UPLOAD_EXPERIMENT,
            model=None,
            file_name="x.csv",
            options=ALL_READ_OPTIONS.with_changes(transpose=True, rules={"first_table": False}).with_column(
                "day", time_unit="hours", censored="half", rules={"durations": False}
            ),
            content=b"x",
            target_name="y.csv",
            target_content=b"y",
        ),
        Project(
            model=None,
            experiment=Experiment(
                data=DrawnPoints(((0.0, 1.0), (2.0, 3.5)), "a", "b"),
                has_tuned_descents=True,
                lesson="mock",
                view=SharedView("rates", "step", (2, 0), ("open iteration log",), 3),
                playground=PlaygroundSettings(
                    "a", 7, ((1.0, 2.0),), True, 0.5, (1.0, -2.0), "none", "race", 0.8, 4, True
                ),
            ),
        ),
        *(Project(experiment=MOCK_EXPERIMENT, model=sample_model) for sample_model in sample_models),
    ]


def get_field_defaults(value):
    """Return each field's default (MISSING if it has none), or {} unless `value` is a record."""
    if dataclasses.is_dataclass(value):
        return {
            field.name: field.default
            if field.default_factory is dataclasses.MISSING
            else field.default_factory()
            for field in dataclasses.fields(value)
        }
    return {
        name: value._field_defaults.get(name, dataclasses.MISSING) for name in getattr(value, "_fields", ())
    }


def convert_to_builtins(value, on_field=lambda name, is_default: None):
    """Convert `value` recursively to comparable built-in types, calling `on_field` for each record field."""
    if defaults := get_field_defaults(value):
        fields = {name: convert_to_builtins(getattr(value, name), on_field) for name in defaults}
        for name, default in defaults.items():
            on_field(f"{type(value).__name__}.{name}", fields[name] == convert_to_builtins(default))
        return fields
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return [convert_to_builtins(item, on_field) for item in value.items()]
    if isinstance(value, tuple | list):
        return [convert_to_builtins(item, on_field) for item in value]
    return value


def test_samples_set_every_field(sample_projects):
    visits = set()
    convert_to_builtins(sample_projects, lambda name, is_default: visits.add((name, is_default)))
    field_names = {name for name, _ in visits}
    # Private settings derive from a user's rows, so they are never saved.
    unset_names = sorted(name for name in field_names if (name, False) not in visits)
    assert unset_names == ["PlaygroundSettings.is_private"]


def test_round_trip_preserves_every_field(sample_projects):
    for project in sample_projects:
        assert convert_to_builtins(decode_project(encode_project(project))) == convert_to_builtins(project)
