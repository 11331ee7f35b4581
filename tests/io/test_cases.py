"""The small files in tests/cases, which other tools read incorrectly."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

from linreg import read
from tests.messages import assert_message


def test_receipt_of_regular_file_has_only_the_size_line(cases):
    assert read(cases / "mixedscale.csv").receipt == "6 rows, 3 columns"


def test_rows_with_missing_values_keep_their_row_numbers(cases):
    table = read(cases / "blank.csv")
    assert table.row_numbers[table.frame.isna().any(axis=1)].tolist() == [4, 6]


def test_constant_column_is_not_a_default_input(cases):
    table = read(cases / "constant.csv")
    assert list(table.left_out) == ["c"]
    assert_message(table.receipt_messages, "Not an input by default", columns=["“c”"])
    assert_message(table.receipt_messages, "same value")


def test_decimal_comma_is_inferred_from_other_cells_of_the_column(cases):
    table = read(cases / "decimalcomma.csv")
    assert table.frame.to_dict("list") == {"x": [0.435, 1.286, 0.118, 2], "y": [1.87, 3.572, 1.236, 5]}
    assert table.cautions(["x", "y"]) == []


def test_percentages_and_currency_amounts_are_parsed(cases):
    table = read(cases / "thousands.csv")
    assert table.frame.to_dict("list") == {"churn": [10, 20, 30, 40], "sales": [1.2e6, 1.4e6, 1.6e6, 1.8e6]}
    assert_message(table.receipt_messages, "10% is 10", columns=["“churn”"])


def test_gbk_encoding_is_detected(cases):
    frame = read(cases / "gbk.csv").frame
    assert frame["价格"].tolist() == (3 * frame["面积"] + 10 * frame["卧室"]).tolist() == [160, 260, 320, 400]


@pytest.mark.parametrize(
    ("file", "levels"), [("na_region.csv", ["NA", "EU"]), ("levels.csv", ["North", "South"])]
)
def test_category_in_small_table_is_a_default_input(cases, file, levels):
    table = read(cases / file)
    assert table.frame["region"].tolist() == levels * 3
    assert table.left_out == {}


def test_column_names_are_preserved(cases):
    assert list(read(cases / "names.csv").frame) == ["Total.Score", "Area [m2]", "time: s", "y"]


def test_irregular_workbook_matches_reference_fit(cases):
    table = read(cases / "messy.xlsx")
    assert (table.layout.sheet, table.layout.header) == ("Stores", 3)
    assert table.layout.sheets == ("Notes", "Stores", "New stores")
    assert table.row_numbers.tolist() == list(range(4, 64))
    assert list(table.left_out) == ["Store ID"]
    assert list(table.frame["Region"].cat.categories) == ["APAC", "EU", "NA"]
    assert list(table.get_changed_cells("Region").values()) == ["eu "]
    assert table.cautions(table.frame) == []
    fit = smf.ols("Sales ~ Q('Area [m2]') + Q('Ad spend') + Region", table.frame).fit()
    assert fit.nobs == 59
    np.testing.assert_allclose(
        [fit.params["Q('Area [m2]')"], fit.rsquared], [296.992911, 0.942353], atol=5e-7
    )


def test_training_formats_select_the_sheet_of_new_cases(cases):
    formats = read(cases / "messy.xlsx").formats
    table = read(
        cases / "messy.xlsx", like={name: formats[name] for name in ("Area [m2]", "Ad spend", "Region")}
    )
    assert table.layout.sheet == "New stores"
    assert table.frame["Region"].tolist() == ["EU", "LATAM", "NA"]
