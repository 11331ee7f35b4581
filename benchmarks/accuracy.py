"""Correct digits on NIST's 11 certified problems: `python -m benchmarks.accuracy [DIRECTORY]`.

DIRECTORY holds each problem as NAME.csv, and certified.json. NIST's data is not in this repository.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import linreg as lr
from benchmarks.timing import print_table
from tests.references import count_correct_digits

HEADER = [
    "Problem",
    "linreg",
    "linreg, std. errors",
    "statsmodels",
    "statsmodels, QR",
    "scikit-learn",
    "NumPy lstsq",
]


def run_benchmarks(directory):
    for name, certified in json.loads((directory / "certified.json").read_text()).items():
        frame, degree, intercept = (
            lr.read(directory / f"{name}.csv").frame,
            certified["degree"],
            certified["intercept"],
        )
        coefficients = lr.fit(frame, "y", degree and [lr.poly("x", degree)], intercept).coefficients()
        y = frame["y"].to_numpy()
        inputs = (
            np.vander(frame["x"], degree + 1, increasing=True)[:, 1:]
            if degree
            else frame.drop(columns="y").to_numpy()
        )
        matrix = np.column_stack([np.ones(len(y)), inputs]) if intercept else inputs
        estimator = LinearRegression(fit_intercept=intercept).fit(inputs, y)
        peer_estimates = [
            sm.OLS(y, matrix).fit().params,
            sm.OLS(y, matrix).fit(method="qr").params,
            [estimator.intercept_] * intercept + list(estimator.coef_),
            np.linalg.lstsq(matrix, y)[0],
        ]
        digit_counts = [
            count_correct_digits(coefficients["estimate"], certified["coefficients"]),
            count_correct_digits(coefficients["std_error"], certified["std_errors"]),
        ]
        digit_counts += [
            count_correct_digits(estimates, certified["coefficients"]) for estimates in peer_estimates
        ]
        yield [name, *(f"{abs(count):.1f}" for count in digit_counts)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers warn about ill-conditioned problems
    print_table(
        HEADER, run_benchmarks(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/reference/nist"))
    )
