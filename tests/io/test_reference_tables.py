"""Third-party data files, compared with reference fits that were computed without this reader."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from linreg import read
from tests.messages import find_messages

FILES = [
    *("API_SP.DYN.TFRT.IN_DS2_en_csv_v2.csv", "Advertising.csv", "AirQualityUCI.csv", "AmesHousing.txt"),
    *("Auto.csv", "Concrete_Data.xls", "ENB2012_data.xlsx", "Fish.csv", "ProcessedTianjinRentHouseInfo.csv"),
    *("SeoulBikeData.csv", "WAGE1.DTA", "auto-mpg.data", "penguins.csv", "winequality-red.csv"),
    "world-data-2023.csv",
]


@pytest.fixture(scope="module")
def expected(reference):
    return {
        case["file"]: case for case in json.loads((reference / "tables/expected.json").read_text("utf-8"))
    }


def get_column_name(name):
    return f"x{name + 1}" if isinstance(name, int) else " ".join(name.split()) or "Unnamed 1"


def assert_fit(frame, case, fit):
    rows = frame[[get_column_name(name) for name in [*case["predictors"], case["target"]]]].dropna()
    inputs = {}
    for name in case["predictors"]:
        column = rows[get_column_name(name)]
        if name in case["categorical"]:
            levels = column.map("{:g}".format) if column.dtype == float else column.astype(str)
            indicator_levels = set(levels) - {fit["baselines"][str(name)]}
            inputs |= {f"{name}[{level}]": (levels == level).astype(float) for level in indicator_levels}
        else:
            inputs[str(name)] = column
    design_matrix = pd.DataFrame(inputs).assign(Intercept=1.0)
    scale = design_matrix.abs().max()
    result = sm.OLS(rows[get_column_name(case["target"])], design_matrix / scale).fit()
    assert len(rows) == fit["rows_used"]
    assert (result.params / scale).to_dict() == pytest.approx(fit["coefficients"], rel=1e-7, abs=0)
    assert (result.bse / scale).to_dict() == pytest.approx(fit["std_errors"], rel=1e-7, abs=0)
    assert result.rsquared == pytest.approx(fit["r_squared"], rel=1e-9)


@pytest.mark.parametrize("file", FILES)
def test_file_read_without_options_matches_reference_fit(reference, expected, file):
    case, frame = expected[file], read(reference / "tables" / file).frame
    assert frame.shape == (case["n_rows"], case["n_columns"])
    assert list(frame) == [get_column_name(name) for name in case["columns"] or range(case["n_columns"])]
    assert_fit(frame, case, case.get("ols_with_minus_200_as_missing", case["ols"]))


def test_receipt_choice_restores_the_sensor_code(reference, expected):
    path, case = reference / "tables/AirQualityUCI.csv", expected["AirQualityUCI.csv"]
    (note,) = [note for note in read(path).notes if find_messages([note.message], "these codes are read")]
    table = read(path, options=note.choices[0].options)
    assert_fit(table.frame, case, case["ols"])
    assert table.cautions(table.frame) == []


@pytest.mark.parametrize("file", FILES)
def test_unambiguous_file_has_no_cautions_or_unreadable_cells(reference, file):
    table = read(reference / "tables" / file)
    assert table.cautions(table.frame) == []
    assert not find_messages(table.receipt_messages, "could not be read")


def test_target_file_is_appended_as_last_column(reference):
    frame = read(reference / "housing/ex3x.dat", reference / "housing/ex3y.dat").frame
    assert list(frame) == ["x1", "x2", "y"]
    np.testing.assert_array_equal(frame, np.loadtxt(reference / "housing/ex1data2.txt", delimiter=","))
