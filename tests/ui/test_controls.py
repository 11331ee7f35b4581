"""Number fields, select boxes and download buttons."""

import pytest

from linreg.core.errors import LinregError
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.ui.pages.data import synthetic
from linreg.ui.state.session import DataSource
from linreg.ui.widgets.controls import NONE_OPTION
from linreg.ui.widgets.errors import UNEXPECTED_ERROR_MESSAGE


def test_synthetic_fields_parse_decimal_and_thousands_marks(app):
    app.select_source(DataSource.SYNTHETIC).set_value("mock noise", "0,5")
    app.set_value("mock row_count", "1,200").set_value("mock coefficient 1", "-2,25")
    assert app.state.experiment.data == SyntheticDataConfig(1200, 0.5, coefficients=(3.2, -2.25, 0.3))


@pytest.mark.parametrize(
    ("key", "typed_text", "msgid", "params"),
    [
        ("mock row_count", "12k", "needs a number", {}),
        ("mock row_count", "10,5", "needs a whole number", {}),
        ("mock row_count", "2", "at least", {"bound": 3}),
        ("mock input_count", "21", "at most", {"bound": 20}),
        ("mock noise", "5%", "needs a number", {}),
        ("mock coefficient 1", "", "cannot be empty", {}),
    ],
)
def test_invalid_synthetic_field_is_rejected(app, key, typed_text, msgid, params):
    app.select_source(DataSource.SYNTHETIC).set_value(key, typed_text)
    assert app.has_error(msgid, **params) and app.state.experiment.data == SyntheticDataConfig()


@pytest.mark.parametrize(("page", "key"), [("train", "iterations"), ("learn", "iteration")])
def test_iteration_fields_reject_a_suffix_and_a_decimal_comma(app, page, key):
    app.open_page(page)
    if page == "learn":
        app.select_tab("learn tabs", 1)
    app.set_value(key, "7")
    for typed_text, msgid in [("10k", "needs a number"), ("1,5", "needs a whole number"), ("0", "at least")]:
        assert app.set_value(key, typed_text).has_error(msgid, text=typed_text)
        assert app.test.get_by_key(key).value == "7"


@pytest.mark.parametrize(("key", "typed_text"), [("read header", "1,5"), ("read skip_rows", "1,120")])
def test_ambiguous_row_number_is_rejected(expanded_app, shops_csv, key, typed_text):
    app = expanded_app.upload_table("shops.csv", shops_csv).set_value(key, typed_text)
    assert app.has_error("“{text}”", text=typed_text) and app.has_row_count(150, 150)


def test_robust_errors_return_when_the_penalty_is_removed(expanded_app):
    app = expanded_app.open_page("model").set_value("robust", True).click_button("pin")
    app.set_value("penalty", "ridge").set_value("penalty", "lasso")
    assert not app.errors and not app.results.model.spec.robust
    assert app.set_value("penalty", NONE_OPTION).results.model.spec.robust


def test_view_select_keeps_its_value_across_pages(expanded_app, shops_csv):
    app = expanded_app.upload_table("shops.csv", shops_csv).set_value("overridden column", "b")
    assert app.open_page("train").open_page("data").test.get_by_key("overridden column").value == "b"
    app.upload_table("other.csv", shops_csv.replace("b", "c", 1))
    assert app.test.get_by_key("overridden column").value == "a"


@pytest.mark.parametrize(
    ("error_type", "expected_text"),
    [(LinregError, "salary 98765"), (ValueError, str(UNEXPECTED_ERROR_MESSAGE))],
)
def test_download_error_is_shown_and_its_text_is_not_logged(
    app, monkeypatch, caplog, error_type, expected_text
):
    private_text = "salary 98765"

    def raise_error(*_):
        raise error_type(private_text)

    monkeypatch.setattr(synthetic, "serialize_csv", raise_error)
    app.select_source(DataSource.SYNTHETIC).test.get_by_key("download mock data").click().run()
    assert app.errors == [expected_text]
    assert private_text not in caplog.text
    assert ("ValueError" in caplog.text) == (error_type is ValueError)


def test_error_is_rendered_directly_below_its_control(app):
    app.select_source(DataSource.SYNTHETIC).set_value("mock noise", "loud")
    elements = [node for node in app.test.main if not hasattr(node, "children")]
    index = elements.index(app.test.get_by_key("mock noise"))
    assert len(app.errors) == 1 and elements[index + 1].type == "error"
