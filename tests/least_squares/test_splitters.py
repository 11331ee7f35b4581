"""A new validation scheme needs only a Splitter: two toy schemes are compared with a refit loop."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import Ridge

import linreg as lr
from linreg.core.messages import Message
from linreg.design.resolution import build_spec
from linreg.evaluation import cross_validation
from linreg.evaluation.cross_validation import cross_validate_context, cross_validate_specs
from linreg.least_squares.splitters import RandomRunSplitter, RandomSplitter, Splitter, choose_splitter
from linreg.model.fitting import FitContext
from linreg.sources.chunk import Chunk
from linreg.sources.factory import create_source
from tests.messages import assert_message, raises_message
from tests.references import generate_shops

INPUTS = ["a", "b"]
SITES = ["p", "q", "r", "s"]


class GroupSplitter(Splitter):
    scheme = "groups"
    fold_count = len(SITES)
    required_columns = ("site",)
    description = Message("leaving out each site in turn")

    def assign_folds(self, chunk):
        sites = chunk.get_codes("site")
        return np.array([SITES.index(label) for label in sites.labels])[sites.codes]


class ExpandingWindowSplitter(Splitter):
    scheme = "time"
    fold_count = 5
    required_columns = ("year",)
    description = Message("predicting each year from earlier years")

    def assign_folds(self, chunk):
        return chunk.get_floats("year").astype(int) - 2020

    def get_training_folds(self, fold):
        return range(fold) if fold >= 2 else []


each_splitter = pytest.mark.parametrize(
    "splitter", [GroupSplitter(), ExpandingWindowSplitter()], ids=lambda splitter: splitter.scheme
)


def generate_panel(row_count):
    """Return a table with a site, a year and two incomplete rows. The target increases with the year."""
    rng = np.random.default_rng(1)
    frame = generate_shops(row_count).assign(
        site=rng.choice(SITES, row_count), year=rng.integers(2020, 2025, row_count)
    )
    frame["y"] += 2 * (frame["year"] - 2020)
    frame.loc[[3, 11], "a"] = np.nan
    return frame


def list_splits(frame, scheme):
    """Return the (training rows, test rows) of each scored fold, without using a splitter."""
    if scheme == "groups":
        return [(frame[frame["site"] != site], frame[frame["site"] == site]) for site in SITES]
    return [(frame[frame["year"] < year], frame[frame["year"] == year]) for year in (2022, 2023, 2024)]


def compute_held_out_rmse(splits, predict_target):
    errors = np.concatenate([test["y"] - predict_target(training, test) for training, test in splits])
    return np.sqrt(np.average(errors**2, weights=np.concatenate([test["w"] for _, test in splits])))


def predict_mean(training, test):
    return np.average(training["y"], weights=training["w"])


def create_context(frame, splitter, target="y", inputs=INPUTS, **options):
    source = create_source(frame)
    return FitContext.create(source, build_spec(source, target, inputs, weights="w", **options), splitter)


@each_splitter
@pytest.mark.parametrize("is_log", [False, True])
@pytest.mark.parametrize("row_count", [80, 140_000])  # the larger has several blocks, and sums in float64
def test_least_squares_matches_a_refit_loop(splitter, is_log, row_count):
    def predict_target(training, test):
        root_weights = np.sqrt(training["w"].to_numpy())
        matrix = training[INPUTS].assign(constant=1).to_numpy() * root_weights[:, None]
        target = np.log(training["y"]) if is_log else training["y"]
        predicted = test[INPUTS].assign(constant=1) @ np.linalg.lstsq(matrix, target * root_weights)[0]
        return np.exp(predicted) if is_log else predicted

    frame = generate_panel(row_count)
    splits = list_splits(frame.dropna(), splitter.scheme)
    score = cross_validate_context(create_context(frame, splitter, lr.log("y") if is_log else "y"))
    assert score.rmse == approx(compute_held_out_rmse(splits, predict_target), rel=1e-10)
    assert score.baseline_rmse == approx(compute_held_out_rmse(splits, predict_mean), rel=1e-10)
    scored_count = sum(len(test) for _, test in splits)
    assert (score.row_count, score.unscored_row_count) == (scored_count, row_count - 2 - scored_count)
    assert (score.scheme, score.method) == (splitter.scheme, splitter.description)


@each_splitter
def test_the_ridge_path_matches_a_refit_loop(splitter):
    frame = generate_panel(80)
    context = create_context(frame, splitter, penalty="ridge")
    path = context.compute_penalty_path()
    scaled = frame.dropna()
    scaled[INPUTS] /= path.problem.scales[1:]
    splits = list_splits(scaled, splitter.scheme)

    def compute_ridge_rmse(strength):
        def predict_target(training, test):
            model = Ridge(alpha=strength * training["w"].sum())
            return model.fit(training[INPUTS], training["y"], training["w"]).predict(test[INPUTS])

        return compute_held_out_rmse(splits, predict_target)

    expected = [compute_ridge_rmse(strength) for strength in path.strengths]
    assert path.errors == approx(expected, rel=1e-10)
    assert path.chosen_index == np.argmin(expected)
    score = cross_validate_context(context)
    assert score.rmse == approx(min(expected), rel=1e-10)
    assert score.baseline_rmse == approx(compute_held_out_rmse(splits, predict_mean), rel=1e-10)


@each_splitter
def test_compared_models_use_the_splitter_and_their_common_rows(splitter, monkeypatch):
    monkeypatch.setattr(cross_validation, "choose_splitter", lambda source, specs: splitter)
    frame = generate_panel(80)
    frame.loc[20:39, "b"] = np.nan
    source = create_source(frame)
    specs = [build_spec(source, "y", inputs, weights="w") for inputs in (["a"], INPUTS)]
    score = cross_validate_specs(source, specs)[1]
    expected = cross_validate_context(create_context(frame, splitter))
    assert (score.rmse, score.baseline_rmse) == approx((expected.rmse, expected.baseline_rmse))
    assert score.row_count == expected.row_count


@pytest.mark.parametrize("penalty", [None, "ridge"])
def test_a_fold_without_training_rows_is_not_scored(penalty):
    frame = generate_panel(80).dropna().query("year >= 2022")
    score = cross_validate_context(create_context(frame, ExpandingWindowSplitter(), penalty=penalty))
    assert score.unscored_row_count == (frame["year"] == 2022).sum()
    splits = list_splits(frame, "time")[1:]
    assert score.baseline_rmse == approx(compute_held_out_rmse(splits, predict_mean))


def test_a_penalty_rejects_rows_that_are_all_in_one_fold():
    context = create_context(generate_panel(80).query("site == 'p'"), GroupSplitter(), penalty="ridge")
    with raises_message("they all fell in one fold"):
        context.compute_penalty_path()


@pytest.mark.parametrize(
    ("row_count", "inputs", "penalty", "expected_class"),
    [
        (100, INPUTS, None, type(None)),
        (100, INPUTS, "ridge", RandomSplitter),
        (20_001, INPUTS, None, RandomRunSplitter),
        (20_001, ["a", "g"], None, RandomSplitter),
        (20_001, INPUTS, "ridge", RandomSplitter),
    ],
)
def test_the_default_splitter_depends_on_size_categories_and_penalty(
    row_count, inputs, penalty, expected_class
):
    source = create_source(generate_shops(row_count))
    splitter = choose_splitter(source, [build_spec(source, "y", inputs, penalty=penalty)])
    assert type(splitter) is expected_class


@pytest.mark.parametrize("positions", [range(1234, 5678), np.arange(7, 25_000, 3)], ids=["range", "array"])
def test_run_slices_agree_with_assigned_folds(positions):
    splitter, chunk = RandomRunSplitter(25_000, 10), Chunk({}, positions, positions)
    folds = np.full(len(chunk), -1)
    for fold, indices in splitter.split_chunk(chunk):
        assert isinstance(indices, slice)
        folds[indices] = fold
    assert folds.tolist() == splitter.assign_folds(chunk).tolist()


def test_a_score_names_its_scheme():
    default_score, fold_score = (lr.cross_validate(generate_shops(), "y", folds=folds) for folds in (None, 5))
    assert (default_score.scheme, fold_score.scheme) == ("leave_one_out", "random_folds")
    assert_message(default_score.method, "leaving out each row in turn")
    assert str(fold_score.method) == "5-fold cross-validation"
