"""The values that the projects, links and snapshot in format_2/ were written from."""

from dataclasses import replace
from pathlib import Path

import linreg as lr
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec, SearchOptimism
from linreg.design.transforms.log import Log
from linreg.experiment.experiment import Experiment, SharedView
from linreg.experiment.playground import DrawnPoints, PlaygroundSettings
from linreg.parsing.column_format import ColumnFormat
from linreg.ui.state import session
from tests.storage.test_format_1 import ALL_READ_OPTIONS, MOCK_EXPERIMENT, UPLOAD_EXPERIMENT

READ_OPTIONS = ALL_READ_OPTIONS.with_changes(transpose=True, rules={"first_table": False}).with_column(
    "day", time_unit="hours", censored="half", rules={"durations": False}
)
PINNED_SPEC = ModelSpec(
    target_transform=Log("b"),
    terms=(lr.spline("a", 3), lr.interact(lr.sqrt("a"), lr.category("c", "x", 2))),
    weights="a",
    weight_exponent=-2.0,
    filters=(lr.RangeFilter("a", low=0.5, high=9.0), lr.LevelFilter("c", ["x", "y"])),
    missing="indicator",
    time="day",
    groups=False,
    penalty="adaptive",
    optimism=SearchOptimism(1.1, 1.2),
)
DRAWN_EXPERIMENT = Experiment(
    data=DrawnPoints(((0.0, 1.0), (2.0, 3.5), (3.0, 4.0)), "a", "b"),
    spec=ModelSpec(Log("b"), (lr.poly("a", 2),)),
    pins=(PINNED_SPEC,),
    has_tuned_descents=True,
    lesson="mock",
    view=SharedView("rates", "step", (2, 0), ("open iteration log",), 3),
    playground=PlaygroundSettings(
        "a", 7, ((1.0, 2.0),), True, 0.5, (1.0, -2.0), "none", "race", 0.8, 4, True
    ),
)
LINK_EXPERIMENTS = {
    "default": Experiment(),
    "default_mock_data": replace(MOCK_EXPERIMENT, data=SyntheticDataConfig(100, 0.0, 0, (3.2, 1.5, 0.3))),
    "mock_data": MOCK_EXPERIMENT,
    "drawn_points": DRAWN_EXPERIMENT,
}
TABLE_CONTENT = b"x;kind;w\n1,5;a;1\n2,5;b;2\n3,5;a;1\n4;b;2\n5,5;a;1\n6,5;b;3\n8;a;1\n"
TARGET_CONTENT = b"y\n4\n8\n7\n11\n12\n16\n17\n"
DATE_FORMAT = ColumnFormat(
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


def build_session_states(model_content):
    """Return an undo state and the current state. `model_content` is the bytes of a model file."""
    cases = session.Upload("Pasted cells", b"x\n2\n", READ_OPTIONS, is_pasted=True)
    schema = ((("x", "number"), ("id", "text")), frozenset({"id"}))
    history = (
        session.HistoryEntry(schema, MOCK_EXPERIMENT, session.FileReading("0" * 64, "A", READ_OPTIONS)),
    )
    earlier = session.SessionState(
        experiment=replace(UPLOAD_EXPERIMENT, playground=PlaygroundSettings(is_private=True)),
        upload=session.Upload("x.csv", b""),
        saved_model=session.SavedModel(model_content),
        pending_upload=session.Upload("new.csv", Path("new.csv")),
        batch=session.BatchState(predicted_cases=session.BlankTargetRows("y")),
        history=history,
        is_project=True,
        is_refit_unconfirmed=True,
    )
    current = session.SessionState(
        experiment=UPLOAD_EXPERIMENT,
        upload=session.Upload("x.csv", TABLE_CONTENT, target_name="y.csv", target_content=TARGET_CONTENT),
        batch=session.BatchState(
            source=session.CaseSource.FILE,
            file=cases,
            typed_rows=session.TypedRows(("x", "kind"), (("1", None),)),
            predicted_cases=session.CaseFile(cases, frozendict(day=DATE_FORMAT)),
        ),
        view=session.ViewState(
            data_source=session.DataSource.UPLOAD,
            typed_texts=frozendict(x=(4.25, "4,25")),
            minmax_values=frozendict({(1, 2.5): 0.75}),
            has_trained=True,
            inverse=session.InverseState("x", "4", 3, "1\n2", cases),
            choices=frozendict({"predict tabs": 1, "values": (1.5, True, None, "a")}),
            table_choices=frozendict(sheet="B"),
        ),
        history=history,
        suspended_state=session.SessionState(experiment=DRAWN_EXPERIMENT, history=history),
        last_synthetic_config=MOCK_EXPERIMENT.data,
        is_target_inferred=True,
    )
    return [earlier, current]
