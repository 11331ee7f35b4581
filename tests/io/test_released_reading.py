"""Format-1 projects, which the released version wrote, and the tables that it read from them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from linreg import read
from linreg.parsing.series import parse_date_series, parse_number_series
from linreg.storage.formats import format_1
from linreg.storage.formats.migrations.reading import migrate_column_formats
from linreg.storage.mappings.read_options import deserialize_column_format
from linreg.storage.project import decode_project, encode_project

RELEASED = json.loads(Path(__file__).with_name("released_projects.json").read_bytes())


@pytest.mark.parametrize("name", RELEASED)
def test_project_keeps_its_table_when_opened_and_saved_again(name):
    expected = RELEASED[name]
    project = decode_project(encode_project(decode_project(json.dumps(expected["project"]).encode())))
    table = read(project.content, options=project.options)
    assert table.frame.to_csv(index=False, lineterminator="\n") == expected["table"]
    assert list(table.left_out) == expected["left_out"]


def test_format_1_model_parses_new_cases_as_before():
    number = format_1.ColumnFormatSchema(kind="number", decimal=".", day_first=None, missing=(), unit="")
    schemas = migrate_column_formats({"x": number}, ["time"])
    formats = {name: deserialize_column_format(schema) for name, schema in schemas.items()}
    dates = parse_date_series(pd.Series(["2026-04-06T07:00+08:00", "März 2026"]), formats["time"])
    assert dates.tolist() == [pd.Timestamp("2026-04-05 23:00"), pd.NaT]
    assert pd.isna(parse_number_series(pd.Series(["1.2M", "5:47", "<30"]), formats["x"])).all()
