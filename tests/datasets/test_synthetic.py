import numpy as np
import pytest
from pytest import approx

import linreg as lr


def test_the_default_table_follows_the_formula_and_the_seed():
    frame = lr.mock().frame
    assert frame.columns.tolist() == ["x1", "x2", "y"] and len(frame) == 100
    assert frame["y"].tolist() == approx((3.2 + 1.5 * frame["x1"] + 0.3 * frame["x2"]).tolist(), rel=1e-15)
    assert frame.equals(lr.mock(seed=0).frame) and not frame.equals(lr.mock(seed=1).frame)


def test_each_assumption_violation_has_the_requested_size():
    def generate_errors(**options):
        frame = lr.mock(50_000, noise=0.1, **options).frame
        return frame, frame["y"] - 3.2 - 1.5 * frame["x1"] - 0.3 * frame["x2"]

    frame, noise = generate_errors(correlation=0.8, scale_ratio=1000)
    assert (frame["x1"].corr(frame["x2"]), frame["x2"].max(), noise.std()) == approx(
        (0.8, 1000, 0.1), rel=0.02
    )
    assert (generate_errors(outliers=0.05)[1].abs() > 0.5).mean() == approx(0.05, rel=0.02)
    frame, noise = generate_errors(curve=4)
    assert np.polyfit(frame["x1"], noise, 2)[0] == approx(4, rel=0.02)
    frame, noise = generate_errors(uneven=3)
    assert (noise / (1 + 3 * frame["x1"])).std() == approx(0.1, rel=0.02)


@pytest.mark.parametrize(
    "options", [{"rows": 0}, {"rows": 10**10}, {"noise": -1}, {"seed": 0.5}, {"coefficients": [1]}, {"x": 1}]
)
def test_invalid_options_are_rejected(options):
    with pytest.raises(lr.LinregError):
        lr.mock(**options)
