"""Cached charts and tables are those that an empty cache gives."""

import pytest

from linreg.ui.state.cache import ResultCache

CHANGES = {
    "data": [("inputs", ["a", "b"]), ("inputs", ["b", "a", "g"]), ("target", "w")],
    "train": [
        ("rates", ["0.1", "0.5"]),
        ("log axis", True),
        ("first points", True),
        ("followed", 0.1),
        ("x axis", 0),
        ("scaling", "minmax"),
    ],
    "predict": [("case number a", 7), ("level", 0.8), ("average", True), ("case number a", "seven")],
    "model": [("textbook", True)],
}


def read_output(app):
    """Return the page's text, and the content of its charts, HTML tables and path."""
    kinds = ("vega_lite_chart", "html", "bidi_component")
    protos = [element.proto for kind in kinds for element in app.test.get(kind)]
    # The tab's storage has a new run id in each run.
    contents = [proto for proto in protos if getattr(proto, "component_name", "") != "linreg_tab_storage"]
    assert app.test.get("vega_lite_chart") or app.has_message("No prediction for this case")
    return app.text, [proto.SerializeToString() for proto in contents]


def assert_output_is_current(app):
    actual = read_output(app)
    app.store.cache = ResultCache()
    assert actual == read_output(app.run_script())


@pytest.mark.parametrize("page", CHANGES)
def test_output_follows_each_control_and_the_language(app, shops_csv, page):
    app.upload_table("shops.csv", shops_csv).open_page(page)
    app.click_button("language zh")
    assert_output_is_current(app)
    app.click_button("language en")
    for key, value in CHANGES[page]:
        assert_output_is_current(app.set_value(key, value))


def test_a_shared_server_keeps_the_results_of_the_current_spec_only(app, shops_csv, monkeypatch):
    monkeypatch.delenv("LINREG_LOCAL", raising=False)
    first_results = app.upload_table("shops.csv", shops_csv).results
    first_context = first_results.fit_context
    second_context = app.set_value("inputs", ["a"]).results.fit_context
    assert app.run_script().results.fit_context is second_context
    assert first_results.fit_context is not first_context
