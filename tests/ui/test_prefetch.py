"""Results that are computed on a thread are those that the pages ask for, and can be abandoned."""

import threading

import pytest

from linreg.core.messages import Message
from linreg.core.progress import report_progress
from linreg.ui.navigation import PageId
from linreg.ui.runtime.prefetch import ANALYSIS_STEPS, Prefetcher
from linreg.ui.state import model_results
from tests.references import generate_shops
from tests.ui.driver import AppSession

TIMEOUT_SECONDS = 120


def open_shops():
    frame = generate_shops(80)
    frame["y"] += 3 * (frame["a"] - 5) ** 2  # a curve, so that there is a fix to score
    return AppSession().upload_table("shops.csv", frame.to_csv(index=False))


def test_the_model_page_shows_prefetched_results_without_computing_them(monkeypatch):
    expected_text = open_shops().open_page(PageId.MODEL).text
    app, prefetcher, is_finished = open_shops(), Prefetcher(), threading.Event()
    prefetcher.start(app.results, [*ANALYSIS_STEPS, lambda _: is_finished.set()])
    assert is_finished.wait(TIMEOUT_SECONDS)
    prefetcher.stop()
    for name in ("ImportanceSummary", "detect_findings", "score_fixes", "cross_validate_context"):
        monkeypatch.setattr(model_results, name, None)
    assert app.open_page(PageId.MODEL).text == expected_text


def test_stop_abandons_a_step_at_its_progress_report_and_caches_nothing():
    results, prefetcher, is_started, later_calls = open_shops().results, Prefetcher(), threading.Event(), []

    def compute_forever():
        is_started.set()
        while True:
            report_progress(Message("Fitting"), 0.5)

    prefetcher.start(
        results, [lambda _: results.get_spec_result("test", compute_forever), later_calls.append]
    )
    assert is_started.wait(TIMEOUT_SECONDS)
    prefetcher.stop()
    assert (results.get_spec_result("test", lambda: "recomputed"), later_calls) == ("recomputed", [])


def test_an_error_is_left_for_the_page_to_raise():
    results, prefetcher, is_started = open_shops().results, Prefetcher(), threading.Event()

    def raise_error():
        is_started.set()
        raise ValueError

    prefetcher.start(results, [lambda _: results.get_spec_result("test", raise_error)])
    assert is_started.wait(TIMEOUT_SECONDS)
    prefetcher.stop()
    with pytest.raises(ValueError):
        results.get_spec_result("test", raise_error)
