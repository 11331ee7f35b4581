from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from linreg.design.resolution import build_spec
from linreg.evaluation.cross_validation import cross_validate_specs
from linreg.least_squares.splitters import RandomRunSplitter, RandomSplitter
from linreg.sources.chunk import Chunk
from linreg.sources.factory import create_source
from tests.references import generate_shops


def compute_refit_scores(frame, columns, folds, is_log=False, weights=None, excluded_rows=()):
    """Return the RMSE of the model and of the mean, refitting each for every fold."""
    inputs = np.column_stack([np.ones(len(frame)), frame[columns]])
    y = frame["y"].to_numpy()
    w = np.ones(len(frame)) if weights is None else frame[weights].to_numpy()
    errors = np.zeros((2, len(frame)))
    for is_held_out in (folds == fold for fold in set(folds)):
        is_training = ~is_held_out & ~frame.index.isin(excluded_rows)
        root_weights = np.sqrt(w[is_training])
        beta = np.linalg.lstsq(
            inputs[is_training] * root_weights[:, None],
            (np.log(y) if is_log else y)[is_training] * root_weights,
        )[0]
        errors[0, is_held_out] = y[is_held_out] - (
            np.exp(inputs[is_held_out] @ beta) if is_log else inputs[is_held_out] @ beta
        )
        errors[1, is_held_out] = y[is_held_out] - np.average(y[~is_held_out], weights=w[~is_held_out])
    return np.sqrt(np.average(errors**2, axis=1, weights=w)).tolist()


@pytest.mark.parametrize("is_log", [False, True])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("row_count", "folds"), [(60, None), (60, 5), (25_000, None)])
def test_scores_match_a_refit_loop(is_log, weights, row_count, folds):
    frame = generate_shops(row_count)
    frame.loc[[3, 11], "a"] = np.nan
    score = lr.cross_validate(frame, lr.log("y") if is_log else "y", ["a", "b"], weights=weights, folds=folds)
    row_folds = np.arange(row_count)
    if score.fold_count:
        splitter_class = RandomRunSplitter if row_count > 20_000 else RandomSplitter
        row_folds = splitter_class(row_count, score.fold_count).assign_folds(
            Chunk({}, range(row_count), range(row_count))
        )
    expected = compute_refit_scores(
        frame.dropna(), ["a", "b"], row_folds[frame["a"].notna()], is_log, weights
    )
    assert [score.rmse, score.baseline_rmse] == approx(expected, rel=1e-10)
    assert (score.row_count, score.fold_count) == (row_count - 2, 10 if row_count > 20_000 else folds)


def test_excluded_rows_are_still_scored():
    frame = generate_shops(50)
    frame.loc[7, "y"] += 300
    score = lr.cross_validate(frame, "y", ["a", "b"], without_rows=[7])
    assert score.row_count == 50
    assert score.rmse == approx(compute_refit_scores(frame, ["a", "b"], np.arange(50), excluded_rows=[7])[0])
    kept_score = score.on_kept_rows
    assert [kept_score.rmse, kept_score.baseline_rmse] == approx(
        compute_refit_scores(frame.drop(7), ["a", "b"], np.arange(49))
    )
    assert (kept_score.row_count, kept_score.unscored_row_count) == (49, 0)


def test_models_are_compared_on_the_rows_that_all_can_predict():
    frame = generate_shops(80)
    frame.loc[:9, "b"] = np.nan
    source = create_source(frame)
    full_spec = build_spec(source, "y", ["a", "b"])
    scores = cross_validate_specs(
        source, [full_spec, full_spec.drop_input("b"), replace(full_spec, penalty="ridge")]
    )
    assert {(score.row_count, score.fold_count, score.baseline_rmse) for score in scores} == {
        (70, 10, scores[0].baseline_rmse)
    }


def test_a_level_with_one_row_is_never_predicted_from_itself():
    frame = generate_shops(3000)
    frame.loc[0, ["g", "y"]] = ["west", 1e4]
    leave_one_out_score, fold_score = (
        lr.cross_validate(frame, "y", ["a", "g"], folds=folds) for folds in (None, 5)
    )
    assert [(score.row_count, score.unscored_row_count) for score in (leave_one_out_score, fold_score)] == [
        (2999, 1)
    ] * 2
    assert leave_one_out_score.rmse == approx(lr.cross_validate(frame[1:], "y", ["a", "g"]).rmse)
    assert fold_score.rmse == approx(leave_one_out_score.rmse, rel=0.01)


def test_a_set_aside_row_counts_even_if_no_kept_row_has_its_level():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=40), "g": ["a", "b"] * 19 + ["c", "c"]})
    frame["y"] = frame["x"] + rng.normal(size=40) + 50 * (frame["g"] == "c")
    score = lr.cross_validate(frame, "y", without_rows=[38, 39])
    assert score.row_count == 40 and score.rmse > 10 > score.on_kept_rows.rmse


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("row_count", [60, 21_000])
def test_each_variant_of_a_model_matches_a_refit_loop(weights, row_count):
    frame = generate_shops(row_count)[["a", "b", "w", "y"]]
    source = create_source(frame)
    variants = [("y", ["a", "b"]), (lr.log("y"), ["a", "b"]), ("y", ["a"])]
    specs = [build_spec(source, target, columns, weights=weights) for target, columns in variants]
    folds = np.arange(row_count)
    if row_count > 20_000:
        folds = RandomRunSplitter(row_count, 10).assign_folds(Chunk({}, range(row_count), range(row_count)))
    for score, (target, columns) in zip(cross_validate_specs(source, specs), variants, strict=True):
        expected = compute_refit_scores(frame, columns, folds, target != "y", weights)
        assert [score.rmse, score.baseline_rmse, score.row_count] == approx([*expected, row_count])


def test_a_variant_whose_log_target_fits_exactly_has_no_error():
    frame = generate_shops(60).assign(y=lambda rows: np.exp(rows["a"] / rows["a"].max()))
    source = create_source(frame)
    scores = cross_validate_specs(source, [build_spec(source, target, "a") for target in ("y", lr.log("y"))])
    assert [score.rmse > 0 for score in scores] == [True, False]


@pytest.mark.parametrize("time", [None, "day"])
def test_rows_that_another_spec_sets_aside_are_not_counted_as_unscored(time):
    frame = generate_shops(60).assign(day=range(60))
    source = create_source(frame)
    spec = build_spec(source, "y", ["a", "b"], time=time)
    for score in cross_validate_specs(source, [spec, replace(spec, without_rows=(1, 58))]):
        assert (score.unscored_row_count, score.on_kept_rows.unscored_row_count) == (0, 0)
        assert score.on_kept_rows.row_count == score.row_count - (1 if time else 2)
