"""The Report page: pins, the tables, and what the downloaded report holds."""

import pytest

import linreg as lr
from linreg.design.terms import to_term
from linreg.ui.state.actions import update_spec


@pytest.fixture
def download_report(monkeypatch):
    files = []
    monkeypatch.setattr("linreg.ui.widgets.buttons.deliver_file", lambda _, content: files.append(content))
    monkeypatch.setattr("linreg.export.report.render_svgs", lambda charts: {})
    return lambda app: app.open_page("report").click_button("download report") and files.pop()


def change_spec(app, **changes):
    app.store.dispatch(update_spec, **changes)
    return app.open_page("report")


def test_pinned_models_stand_side_by_side(app, download_report):
    change_spec(app, terms=(to_term("area"),)).click_button("pin")
    change_spec(app, terms=(to_term("area"), to_term("bedrooms"))).set_value("stars", True)
    assert "area | 134.53*** (12.16) | 139.21*** (14.80)" in app.text
    assert app.has_message("Chance could explain", p_value="p = 0.57")
    assert "139.21***" in download_report(app)
    app.click_button("pin").click_button("move pin 1")
    assert "area | 139.21*** (14.80) | 134.53*** (12.16)" in app.text
    app.click_button("unpin 1")
    assert "134.53" not in app.text


def test_textbook_errors_apply_to_every_model(app):
    change_spec(app, terms=(to_term("area"),), robust=True).click_button("pin")
    change_spec(app, terms=(to_term("area"), to_term("bedrooms")))
    assert "Standard errors | Robust (HC3) | Robust (HC3)" in app.text
    assert "Standard errors | Classical | Classical" in app.click_button("textbook pins").text
    assert "textbook pins" not in app.button_keys


def test_pins_with_no_common_rows_leave_the_page_usable(app, download_report):
    change_spec(app, filters=(lr.RangeFilter("area", high=1800),)).click_button("pin")
    change_spec(app, filters=(lr.RangeFilter("area", low=1801),))
    assert app.has_error("cannot be compared on the same rows")
    assert "Predicting price" in download_report(app)
    assert not app.click_button("unpin 0").errors


def test_report_has_cost_curves_only_after_training(app, download_report):
    assert "Cost curves" not in download_report(app)
    assert "Cost curves" in download_report(app.open_page("train"))
