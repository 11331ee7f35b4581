"""A saved caution is a template from an untrusted file, and may be one that this release no longer has."""

import json

import pytest

from linreg.core.formatting import format_list, format_row_list
from linreg.core.languages import find_language, use_language
from linreg.core.messages import ContextMessage, Message, join_sentences
from linreg.storage.document import encode_model
from linreg.storage.mappings.text import deserialize_text, serialize_text
from linreg.storage.project import decode_project
from tests.messages import raises_message
from tests.storage.test_versions import encode_with_checksum


def load_caution(model, caution):
    document = json.loads(encode_model(model))
    document["model"]["training"]["cautions"] = [caution]
    return decode_project(encode_with_checksum(document)).model.training.cautions[0]


def build_nested_message(depth):
    return {"msgid": "{a}{a}", "params": {"a": build_nested_message(depth - 1) if depth else "x"}}


def test_every_kind_of_text_round_trips():
    items = format_list(["{a}", ContextMessage("date", "May")], style="or")
    text = join_sentences([Message("{a} {b:.1f}", a=items, b=0.25), format_row_list([1, 2]), "x"], "; ")
    assert deserialize_text(serialize_text(text)) == text


@pytest.mark.parametrize(
    ("caution", "expected"),
    [
        ({"msgid": "An old wording: {count:,}.", "params": {"count": 1200}}, "An old wording: 1,200."),
        ({"msgid": "row {rows}", "plural": ["rows {rows}", 2], "params": {"rows": "4"}}, "第 4 行"),
        ("Text from format 1.", "Text from format 1."),
    ],
)
def test_a_message_that_is_not_in_the_catalog_keeps_its_english(models, caution, expected):
    with use_language(find_language("zh")):
        assert str(load_caution(models["robust"], caution)) == expected


@pytest.mark.parametrize(
    "caution",
    [
        {"msgid": "{a.__class__}", "params": {"a": "x", "a.__class__": "x"}},
        {"msgid": "{a:999999999}", "params": {"a": 1}},
        {"msgid": "{a:,}", "params": {"a": "x"}},
        {"msgid": "{a!r}", "params": {"a": "x"}},
        {"msgid": "{absent}", "params": {}},
        {"msgid": "{", "params": {}},
        {"msgid": "{a:.2f}", "params": {"a": 10**400}},
        {"msgid": "a", "plural": ["{absent}", 1], "params": {}},
        {"items": ["a"] * 1001, "style": "or"},
        build_nested_message(30),
    ],
    ids=range(10),
)
def test_a_template_that_cannot_be_rendered_is_rejected(models, caution):
    with raises_message("is damaged"):
        load_caution(models["robust"], caution)
