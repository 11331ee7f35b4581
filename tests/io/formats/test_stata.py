"""Value labels of Stata files."""

import io

import pandas as pd
import pytest
from pandas.io.stata import StataReader

import linreg as lr
from tests.messages import assert_message

ANSWERS = [
    "Know a great deal",
    "Well known",
    "Missing teeth",
    "Refuse collection",
    "Refuse/waste",
    "Refused treatment",
    "Don't know anyone",
    "Very knowledgeable",
    "Fully applicable",
    "Very inappropriate",
    "No response to treatment",
    "Decayed/missing/filled",
    "Nothing missing",
]
NONRESPONSES = [
    "Don't know",
    "DON’T KNOW",
    "Do not know",
    "dont_know",
    "Not sure/Don't know",
    "Don't know or not sure",
    "Don't know (volunteered)",
    "Not known",
    "Unknown",
    "Refuse",
    "Refusal",
    "-9. Refused",
    "Refused to answer",
    "Missing",
    "Missing value",
    "Missing: skipped",
    "Item not applicable",
    "Inapplicable, no partner",
    "No answer",
    "Not asked",
    "N/A",
    "DK/NA",
]


def build_stata_file(columns, labels, version=118):
    stream = io.BytesIO()
    pd.DataFrame(columns).to_stata(stream, write_index=False, value_labels=labels, version=version)
    return stream.getvalue()


@pytest.mark.parametrize("version", [114, 118])
def test_a_repeated_label_keeps_every_column_labelled(version):
    labels = {"job": {1: "Farmer", 2: "Other", 3: "Other"}, "sex": {1: "f", 2: "m"}}
    table = lr.read(build_stata_file({"job": [1, 2, 3, 1], "sex": [1, 2, 2, 1]}, labels, version))
    assert table.frame["sex"].tolist() == ["f", "m", "m", "f"]
    assert table.frame["job"].tolist() == ["Farmer", "Other (2)", "Other (3)", "Farmer"]
    assert_message(table.receipt_messages, "followed by its code", columns=["“job”"])
    subset = lr.read(build_stata_file({"job": [1, 3], "sex": [1, 2]}, labels, version))
    assert subset.frame["job"].tolist() == ["Farmer", "Other (3)"]


def test_a_scale_may_repeat_nonresponse_labels_and_blank_labels():
    labels = {"scale": {1: "Low", 2: " ", 3: " ", 4: " ", 5: " ", 6: "High", 8: "Refused", 9: "Refused"}}
    table = lr.read(build_stata_file({"scale": [1, 2, 3, 4, 5, 6, 8, 9, None]}, labels))
    assert table.frame["scale"].fillna(0).tolist() == [1, 2, 3, 4, 5, 6, 0, 0, 0]


@pytest.mark.parametrize("label", ANSWERS + NONRESPONSES)
def test_only_a_nonresponse_label_makes_a_missing_value(label):
    table = lr.read(build_stata_file({"scale": [1, 2, 3, 4, 5]}, {"scale": {1: "Lowest", 5: label}}))
    assert table.frame["scale"].fillna(0).tolist() == [1, 2, 3, 4, 5 if label in ANSWERS else 0]


def test_the_file_is_parsed_once(monkeypatch):
    calls, read = [], StataReader.read
    monkeypatch.setattr(StataReader, "read", lambda *args, **kwargs: calls.append(1) or read(*args, **kwargs))
    lr.read(build_stata_file({"scale": [1, 2, 3, 4, 5]}, {"scale": {1: "Lowest"}}))
    assert len(calls) == 1
