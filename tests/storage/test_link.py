import json
import random
from urllib.parse import quote

import pytest

import linreg as lr
from linreg.core import limits
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.spec import ModelSpec
from linreg.design.transforms.log import Log
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.storage.compression import compress_to_text
from linreg.storage.link import decode_link, encode_link
from tests.messages import raises_message

SPEC = ModelSpec(
    Log("y"), (lr.poly("x1", 2), lr.interact(lr.log("x1"), lr.category("x2", 3))), False, robust=True
)
FULL_EXPERIMENT = Experiment(
    SyntheticDataConfig(500, 0.1, 7, (1.0, 2.0, 1 / 3), 0.9),
    SPEC,
    TrainingSettings("momentum", (1e-7, 0.3), 500, "none", "stalled", 0.9),
    followed=0.3,
    log_axis=True,
    case=(("x1", 0.5), ("x2", "3")),
    pins=(SPEC,),
)


def build_link(**fields):
    return "1." + compress_to_text(
        json.dumps({"data": "houses", "spec": {"target": "y", "terms": []}} | fields).encode(), 9
    )


@pytest.mark.parametrize(("experiment", "max_length"), [(Experiment(), 150), (FULL_EXPERIMENT, 500)])
def test_a_link_is_short_and_restores_everything(experiment, max_length):
    text = encode_link(experiment)
    assert decode_link(text) == experiment
    assert quote(text) == text
    assert len(text) < max_length


def test_a_link_in_format_1_still_opens():
    text = (
        "1.eNp1zEsKwCAMhOG7zLon8CrFRarpA2ojMa7EuzfQdXcD388MZDJCwCm9ccOCVjkhDBjpweZS9UrsYKylIawDOyUT_XaSu5fHM1Im"
        "zDiXH984q4g_eBPnfAG_ZCoS"
    )
    experiment = decode_link(text)
    assert (experiment.data, experiment.spec.inputs) == ("houses", ("area", "bedrooms"))
    assert experiment.settings.alphas == (0.01, 0.03, 0.1, 0.3, 1, 1.3)


def test_an_upload_cannot_be_encoded_as_a_link():
    with raises_message("project file"):
        encode_link(Experiment(data=None))


@pytest.mark.parametrize(
    ("text", "msgid"),
    [
        ("", "damaged"),
        ("3.abc", "newer linreg"),
        ("1." + "A" * 9000, "Characters in a link"),
        ("1." + compress_to_text(bytes(5_000_000), 9), "Unpacked characters"),
        (build_link(data=None), "cannot carry"),
        (build_link(data="../houses"), "must be {choices}"),
        (build_link(data={"rows": 10**6}), "Mock rows"),
        (build_link(data={"rows": 10**400}), "damaged"),
        (build_link(settings={"alphas": [0.1] * 13}), "Learning rates"),
        (build_link(settings={"alphas": [float("nan")]}), "damaged"),
        (build_link(level=2), "must be a number"),
    ],
    ids=lambda value: value[:20],
)
def test_an_invalid_link_is_rejected_with_the_cause(text, msgid):
    with limits.use_shared_mode(), raises_message(msgid):
        decode_link(text)


def test_a_corrupted_link_never_gives_another_experiment():
    text, rng, error_count = encode_link(FULL_EXPERIMENT), random.Random(0), 0
    for _ in range(1000):
        start = rng.randrange(len(text))
        corrupted = (
            text[:start] + rng.choice(["", *"Az09-_.=%é\0 "]) + text[start + rng.choice([0, 1, 5, 999]) :]
        )
        try:
            assert decode_link(corrupted) == FULL_EXPERIMENT
        except lr.LinregError:
            error_count += 1
    assert error_count > 950


def test_a_format_1_link_to_a_lesson_opens_that_lesson():
    spec = {"target": "price", "terms": [{"factors": [{"column": name}]} for name in ("area", "bedrooms")]}
    assert decode_link(build_link(spec=spec, points_shown=50)).lesson == "houses"
    assert decode_link(build_link(spec=spec)).lesson is None
