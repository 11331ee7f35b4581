"""Boolean levels, colliding term labels, and the count of rows left out."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import linreg as lr
from linreg.model.prediction.cases import get_input_formats

FLAGS = b"flag,y\nTRUE,10\nFALSE,1\nTRUE,12\nFALSE,3\n"


@pytest.mark.parametrize("read", [lr.read, lambda data: pd.read_csv(io.BytesIO(data))])
@pytest.mark.parametrize(
    ("baseline", "intercept"), [(None, 2), (True, 11), ("TRUE", 11), (1, 11), (False, 2)]
)
def test_any_spelling_finds_a_boolean_level(read, baseline, intercept):
    model = lr.fit(read(FLAGS), "y", [lr.category("flag", baseline)])
    assert model.coefficients()["estimate"]["Intercept"] == pytest.approx(intercept)
    pairs = [[True, False], ["TRUE", "FALSE"], ["true", "false"], [1, 0], [1.0, 0.0], ["1", np.False_]]
    files = [lr.read(FLAGS), lr.read(FLAGS, like=get_input_formats(model))]
    for cases in [*({"flag": pair} for pair in pairs), *files]:
        result = model.predict(cases)[:2]
        assert result["prediction"].tolist() == pytest.approx([11, 2])
        assert set(result["note"]) == {""}
    assert "never seen" in model.predict({"flag": 2})["note"][0]


@pytest.mark.parametrize(("name", "term"), [("a:b", lr.interact("a", "b")), ("log(a)", lr.log("a"))])
def test_a_column_named_like_a_term_has_its_own_test(name, term):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (40, 4)), columns=["a", "b", name, "y"])
    derived = frame["a"] * frame["b"] if name == "a:b" else np.log(frame["a"])
    expected = sm.OLS(frame["y"], np.column_stack([np.ones(40), frame.iloc[:, :3], derived])).fit()
    tests = lr.fit(frame, "y", ["a", "b", name, term]).term_tests()
    assert list(tests.index) == ["a", "b", name, f"{name} (2)"]
    assert tests["f"].tolist()[2:] == pytest.approx(expected.tvalues.to_numpy()[3:] ** 2)


def test_each_row_left_out_is_counted_once():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (100, 3)), columns=["x", "w", "y"])
    frame.loc[[*range(60), 70], "x"] = np.nan
    frame.loc[[0, 71, 80, 81], "w"] = 0
    note = lr.fit(frame, "y", ["x"], weights="w", without_rows=[70, 71]).notes[0]
    assert note.startswith("36 of 100 rows used")
    assert note.endswith("and 52 more; rows 70 and 71 set aside; 2 with a weight of 0.")
