"""Formatted numbers, verdicts and the notebook display."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.core.formatting import format_number, format_row_count, format_row_list
from linreg.evaluation.prediction_accuracy import measure_accuracy
from linreg.presentation.text.model import describe_validation, describe_validation_method
from linreg.presentation.text.sweep import describe_run
from tests.messages import assert_message
from tests.references import generate_shops


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0, "0"),
        (1234567.891, "1,234,568"),
        (0.5, "0.5"),
        (-0.000123456, "-0.0001235"),
        (4.3282e-7, "4.328e-7"),
        (100, "100"),
        (np.nan, "–"),
    ],
)
def test_format_number(value, expected):
    assert format_number(value) == expected


def test_rendered_verdict_for_houses():
    assert str(describe_validation(lr.cross_validate(lr.example("houses"), "price"))) == (
        "On rows it has not seen, the model is typically off by about 68,000; guessing the average is off by "
        "about 126,000."
    )


def test_verdict_with_an_excluded_outlier_reports_both_errors():
    frame = generate_shops(50)[["a", "b", "y"]]
    frame.loc[7, "y"] += 7000
    score = lr.cross_validate(frame, "y", without_rows=[7])
    assert_message(describe_validation(score), "typically off", error="990")  # 7000 / √50
    method = describe_validation_method(score, lr.fit(frame, "y", without_rows=[7]).spec)
    assert_message(method, "squared error on {rows}", rows=format_row_count(50))
    kept_error = f"{lr.cross_validate(frame.drop(7), 'y').rmse:.2g}"
    assert_message(method, "includes {rows}", rows=format_row_list([7]), error=kept_error)


@pytest.mark.parametrize(
    ("alpha", "msgid"),
    [(0.01, "too short"), (1, "Converged in"), (1.3, "overshoots at every step"), (3, "Diverged")],
)
def test_run_description_gives_status_and_cause(alpha, msgid):
    sweep = lr.sweep(lr.example("houses"), "price", alphas=[alpha])
    assert_message(describe_run(sweep, sweep.runs[0]), msgid)


def test_rendered_prediction_accuracy():
    model = lr.fit(pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}), "y")
    rows = pd.DataFrame({"x": [3, 3, 3], "Y": ["7", "8", None]})
    assert str(measure_accuracy(model, rows, model.predict(rows)).describe_accuracy(0.95, False)) == (
        "On the 2 rows with an actual value, the predictions were typically off by about 3.5, and on average "
        "3.5 too low. 1 (50%) fell inside their 95% prediction interval."
    )


def test_notebook_display_has_tables_and_charts_and_escapes_names():
    frame = generate_shops().rename(columns={"a": "<script>x</script>"})
    for result in (lr.fit(frame, "y"), lr.sweep(frame, "y")):
        markup = result._repr_html_()
        assert "<table" in markup and "image/svg+xml" in markup and "<script" not in markup
    assert "<script>x</script>" in repr(lr.fit(frame, "y"))
