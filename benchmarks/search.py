"""Measure `search_model` against boosted trees and an explainable boosting machine (EBM).

Run `python -m benchmarks.search [--peer-cache FILE]`. The peers take most of the time, so their results can
be kept in a JSON file. Times are CPU seconds for one training fold, on one thread.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from interpret.glassbox import ExplainableBoostingRegressor
from scipy.stats import gmean
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

import linreg as lr
from benchmarks.reference_tables import REFERENCE_TABLES, split_randomly
from benchmarks.timing import print_table

# With its default number of interactions, the EBM takes minutes on a large table.
LARGE_TABLE_CELLS, LARGE_TABLE_INTERACTIONS = 30_000, 20
LATER_SHARE = 0.15


def list_peer_inputs(frame, target):
    """The trees take no category of over 255 levels, and the EBM takes minutes on one."""
    return [
        name
        for name, column in frame.drop(columns=target).items()
        if column.dtype != "category" or len(column.cat.categories) < 256
    ]


def fit_trees(frame, target):
    model = HistGradientBoostingRegressor(min_samples_leaf=min(20, len(frame) // 30), random_state=0)
    inputs = list_peer_inputs(frame, target)
    model.fit(frame[inputs], frame[target])
    return lambda rows: model.predict(rows[inputs])


def fit_ebm(frame, target):
    options = {"interactions": LARGE_TABLE_INTERACTIONS} if frame.size > LARGE_TABLE_CELLS else {}
    model = ExplainableBoostingRegressor(outer_bags=2, n_jobs=1, **options)
    inputs = list_peer_inputs(frame, target)
    model.fit(frame[inputs], frame[target])
    return lambda rows: model.predict(rows[inputs])


def fit_plain(frame, target):
    """Fit least squares so that it predicts every row: missing values are filled, unseen levels served."""
    model = lr.fit(frame, target, robust=False, missing="indicator")
    terms = [
        lr.category(name, min_count=1) if name in model.encoder.levels else name for name in model.inputs
    ]
    model = lr.fit(frame, target, terms, robust=False, missing="indicator")
    return lambda rows: model.predict(rows)["prediction"]


def compute_rmse(errors):
    return float(np.sqrt(np.mean(np.square(np.concatenate(errors)))))


def score_peer(fit_peer, frame, target):
    """Return the RMSE of `fit_peer` over the folds of `frame`, and the mean time of one fit."""
    errors, times = [], []
    for training, test in split_randomly(frame):
        start_time = time.process_time()
        predict = fit_peer(training, target)
        times.append(time.process_time() - start_time)
        errors.append(np.asarray(predict(test)) - test[target].to_numpy())
    return {"rmse": compute_rmse(errors), "seconds": float(np.mean(times))}


def score_search(frame, target, splits):
    """Search each training set in `splits`. Return the real and stated RMSE, and more, by name."""
    errors, stated, times, is_covered = [], [], [], []
    for training, test in splits:
        start_time = time.process_time()
        result = lr.search_model(training, target)
        times.append(time.process_time() - start_time)
        predictions = result.model.predict(test)
        errors.append((predictions["prediction"] - test[target]).to_numpy())
        is_covered += test[target].between(predictions["low"], predictions["high"]).tolist()
        stated.append([result.rmse])
    score = {
        "rmse": compute_rmse(errors),
        "real_to_stated": compute_rmse(errors) / compute_rmse(stated),
        "coverage": float(np.mean(is_covered)),
        "seconds": float(np.mean(times)),
    }
    if len(errors) > 1 and result.model.uncertainty.dependence.kind == "time":
        # The stated error of a series is for later rows, which random folds do not measure.
        boundary = int((1 - LATER_SHARE) * len(frame))
        later_score = score_search(frame, target, [(frame[:boundary], frame[boundary:])])
        score |= {key: later_score[key] for key in ("real_to_stated", "coverage")}
    return score


def load_peer_scores(table, cache_path):
    """Return the peers' scores on `table`, from the file at `cache_path` if it has them."""
    cache = json.loads(cache_path.read_text()) if cache_path and cache_path.exists() else {}
    if table.name not in cache:
        frame, target = table.load_frame()
        peers = {"trees": fit_trees, "ebm": fit_ebm}
        cache[table.name] = {name: score_peer(fit_peer, frame, target) for name, fit_peer in peers.items()}
        if cache_path:
            cache_path.write_text(json.dumps(cache))
    return cache[table.name]


def iterate_table_rows(scores, cache_path):
    """Score each reference table into `scores`, and yield its row."""
    for table in REFERENCE_TABLES:
        frame, target = table.load_frame()
        score = scores[table.name] = load_peer_scores(table, cache_path) | {
            "plain": score_peer(fit_plain, frame, target),
            "search": score_search(frame, target, split_randomly(frame)),
        }
        search = score["search"]
        yield [
            table.name,
            *(f"{score[name]['rmse']:,.5g}" for name in ("plain", "trees", "ebm", "search")),
            f"{search['real_to_stated']:.2f}",
            f"{search['coverage']:.0%}",
            *(f"{score[name]['seconds']:.1f} s" for name in ("ebm", "search")),
        ]


def list_summary_rows(scores):
    def compute_ratios(name, other, key="rmse"):
        return [score[name][key] / score[other][key] for score in scores.values()]

    def format_ratios(other):
        return [f"{gmean(compute_ratios(name, other)):.2f}×" for name in ("plain", "search")]

    real_to_stated = gmean([score["search"]["real_to_stated"] for score in scores.values()])
    speed = gmean(compute_ratios("ebm", "search", "seconds"))
    frame, target = next(table for table in REFERENCE_TABLES if table.name == "Ames").load_frame()
    start_time = time.process_time()
    lr.search_model(frame, target)
    ames_seconds = time.process_time() - start_time
    worst_ratio = max(compute_ratios("search", "plain"))
    return [
        ["RMSE against boosted trees", *format_ratios("trees")],
        ["RMSE against the EBM", *format_ratios("ebm")],
        ["Worst table, against the plain model", "", f"{worst_ratio:.3f}×"],
        ["Real ÷ stated error", "", f"{real_to_stated:.2f}"],
        ["Speed against one fit of the EBM", "", f"{speed:.1f}×"],
        ["Time on all of Ames", "", f"{ames_seconds:.1f} s"],
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-cache", type=Path)
    cache_path, scores = parser.parse_args().peer_cache, {}
    header = [
        "Table",
        "Plain",
        "Trees",
        "EBM",
        "Search",
        "Real ÷ stated",
        "95% interval",
        "EBM time",
        "Search time",
    ]
    with threadpool_limits(1):
        print_table(header, iterate_table_rows(scores, cache_path))
        print_table(["Geometric mean", "Plain", "Search"], list_summary_rows(scores))


if __name__ == "__main__":
    main()
