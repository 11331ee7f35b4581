"""The rules for missing values."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from linreg.design.resolution import build_spec
from linreg.design.rows.counts import count_rows
from linreg.sources.factory import create_source
from tests.design.rentals import assert_same_fit, generate_rentals
from tests.messages import raises_message


def fill_median(values):
    return values.fillna(values.quantile(0.5, interpolation="lower"))


def fit_filled(frame, features, **options):
    return lr.fit(frame, "y", features, missing="indicator", robust=False, **options)


def test_a_number_gets_an_indicator_and_a_category_a_level():
    frame = generate_rentals(missing_share=0.15)
    model = fit_filled(frame, ["a", "street", "hour"])
    levels = pd.get_dummies(frame["street"].fillna("~"), drop_first=True).to_numpy().T
    expected = assert_same_fit(
        model, frame, [fill_median(frame["a"]), frame["a"].isna(), *levels, frame["hour"]]
    )
    assert model.coefficients()["estimate"].tolist() == approx(expected.params.tolist())
    assert {"a[Missing]", "street[Missing]"} < set(model.coefficients().index)
    assert model.notes[1].startswith("Missing values were filled in")
    has_note = model.predict(frame)["note"].str.contains("is missing")
    assert has_note.equals(frame[["a", "street"]].isna().any(axis=1))


def test_values_are_filled_before_transforms_and_products():
    frame = generate_rentals(missing_share=0.15)
    a, b, day = (fill_median(frame[name]) for name in ("a", "b", "day"))
    ratio = frame["a"] / frame["b"].replace(0, np.nan)
    features = [
        lr.poly(lr.log("a"), 2),
        lr.interact("a", lr.sqrt("b")),
        lr.ratio("a", "b"),
        lr.date_part("day", "weekend"),
    ]
    columns = [np.log(a), np.log(a) ** 2, a * np.sqrt(b), fill_median(ratio), day.dt.day_of_week > 4]
    indicators = [ratio.isna(), *(frame[name].isna() for name in ("a", "b", "day"))]
    assert_same_fit(fit_filled(frame, features), frame, [*columns, *indicators])


def test_a_column_that_was_complete_is_filled_in_a_new_case():
    frame = generate_rentals()
    model = fit_filled(frame, ["a", "street"])
    median = frame["a"].quantile(0.5, interpolation="lower")
    results = model.predict({"a": [median, None, median, "many"], "street": ["High", "High", " ", "High"]})
    assert results["prediction"][:3].tolist() == approx([results["prediction"][0]] * 3)
    assert results["note"].str.contains("training row lacked it").tolist() == [False, True, True, False]
    assert np.isnan(results["prediction"][3])
    assert model.coefficients().equals(lr.fit(frame, "y", ["a", "street"], robust=False).coefficients())
    assert len(model.notes) == 1


def test_a_row_without_a_target_or_a_weight_is_still_dropped():
    frame = generate_rentals(missing_share=0.1)
    frame.loc[:9, "y"] = np.nan
    assert fit_filled(frame, ["b"], weights="a").metrics().rows_used == len(frame.dropna(subset=["a", "y"]))


@pytest.mark.parametrize(
    ("row_count", "missing_count", "options", "expected_rule"),
    [
        (400, 40, {}, "drop"),
        (400, 41, {}, "indicator"),
        (100, 19, {}, "drop"),
        (100, 20, {}, "indicator"),
        (400, 100, {"features": ["a"]}, "drop"),
        (400, 100, {"missing": "drop"}, "drop"),
    ],
)
def test_auto_fills_only_a_large_loss_from_the_default_inputs(
    row_count, missing_count, options, expected_rule
):
    frame = generate_rentals(row_count)
    frame.loc[: missing_count - 1, "a"] = np.nan
    model = lr.fit(frame, "y", **options)
    assert model.spec.missing == expected_rule
    assert model.metrics().rows_used == row_count - missing_count * (expected_rule == "drop")


def test_auto_sees_missing_values_late_in_a_scan_or_dask(tmp_path):
    frame = generate_rentals(120_000)[["a", "b", "y"]]
    frame.loc[105_000:, "a"] = np.nan
    frame.to_csv(tmp_path / "late.csv", index=False)
    for data in (lr.scan(tmp_path / "late.csv"), dd.from_pandas(frame, npartitions=3)):
        assert lr.fit(data, "y", robust=False).spec.missing == "indicator"


def test_auto_makes_no_pass_over_a_complete_scan(tmp_path, monkeypatch):
    generate_rentals().to_csv(tmp_path / "complete.csv", index=False)
    source = create_source(lr.scan(tmp_path / "complete.csv"))
    monkeypatch.setattr(source, "run_job", pytest.fail)
    assert build_spec(source, "y").missing == "drop"


def test_counts_name_the_columns_that_cost_rows():
    frame = generate_rentals(missing_share=0.1)
    source, is_missing = create_source(frame), frame[["a", "street"]].isna()
    counts = count_rows(source, build_spec(source, "y", ["a", "street", "hour"]))
    assert counts.incomplete_count == is_missing.any(axis=1).sum()
    assert counts.missing_by_column == is_missing.sum().to_dict()
    assert counts.sole_cause_by_column == is_missing[is_missing.sum(axis=1) == 1].sum().to_dict()


def test_an_input_that_a_filter_leaves_empty_is_left_out(tmp_path):
    frame = generate_rentals()
    frame.loc[frame["open"] == "Open", "a"] = np.nan
    terms, filters = ["b", lr.spline("a"), lr.ratio("b", "a")], [lr.LevelFilter("open", ["Open"])]
    lr.save(
        lr.fit(frame, "y", terms, missing="indicator", filters=filters, robust=False), tmp_path / "m.json"
    )
    model, kept_rows = lr.load(tmp_path / "m.json"), frame[frame["open"] == "Open"]
    assert model.inputs == ("b",)
    assert_same_fit(model, kept_rows, [kept_rows["b"]])
    assert lr.compute_importance(model, frame).index[0] == "b"


def test_a_blank_and_the_level_na_stand_for_each_other():
    with_level = generate_rentals().replace({"street": {"Elm": "NA"}})
    with_blanks = with_level.replace({"street": {"NA": None}})
    for training_rows, cases in [(with_level, with_blanks), (with_blanks, with_level)]:
        model = fit_filled(training_rows, ["a", "street"])
        expected = model.predict(training_rows)["prediction"]
        pd.testing.assert_series_equal(model.predict(cases)["prediction"], expected)


def test_an_unknown_rule_is_rejected():
    with raises_message("{name} must be {choices}", name="missing"):
        lr.fit(generate_rentals(), "y", missing="mean")


def test_ames_is_fitted_and_predicted_whole(reference):
    frame = lr.read(reference / "tables" / "AmesHousing.txt").frame
    is_held_out = np.arange(len(frame)) % 5 == 0
    model = lr.fit(frame[~is_held_out], "SalePrice")
    assert model.metrics().rows_used == (~is_held_out).sum()
    assert model.predict(frame[is_held_out])["prediction"].notna().mean() >= 0.97
