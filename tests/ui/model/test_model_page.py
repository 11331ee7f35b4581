"""The Model page's controls, fixes and effects."""

import numpy as np

from tests.evaluation.simulation import generate_clean_data, generate_grouped_data


def open_model_page(app, frame):
    return app.upload_table("rows.csv", frame.to_csv(index=False)).open_page("model")


def test_one_control_changes_the_question_and_one_switch_gives_the_textbook(expanded_app):
    app = open_model_page(expanded_app, generate_grouped_data(0))
    assert app.has_message("For a new {column}", column="patient_id") and app.has_message("cluster jackknife")
    assert app.has_message("interval covered")
    assert app.set_value("validation scheme", (True, None)).has_message("On later rows")
    app.set_value("validation scheme", (None, None)).set_value("textbook", True)
    assert app.has_message("Standard errors are classical") and app.has_message("are too narrow")
    app.click_button(next(key for key in app.button_keys if key.startswith("fix grouped_rows")))
    assert app.state.experiment.spec.robust is None


def test_grouping_by_a_category_input_removes_it_and_says_so(app):
    open_model_page(app, generate_clean_data(80, 4)).set_value("validation scheme", (None, "g"))
    assert "g" not in app.results.spec.inputs
    assert app.has_message("For a new {column}", column="g") and app.has_message("no longer an input")


def test_a_scheme_that_cannot_be_fitted_changes_nothing(app):
    open_model_page(app, generate_clean_data(80, 0).assign(site="A")[["site", "x0", "y"]])
    assert app.set_value("validation scheme", (None, "site")).has_error("same value in every row")
    assert app.state.experiment.spec.groups is None


def test_filled_rows_can_be_dropped_and_kept_again(expanded_app):
    frame = generate_clean_data(120, 0).assign(x1=lambda rows: rows["x1"].where(np.arange(120) % 4 > 0))
    app = open_model_page(expanded_app, frame)
    assert app.has_row_count(120, 120) and app.has_message("were filled")
    assert app.click_button("complete rows").has_row_count(90, 120)
    keys = [key for key in app.button_keys if key.startswith("fix missing_values")]
    assert app.click_button(keys[-1]).has_row_count(120, 120)


def test_the_ranking_leads_and_the_other_inputs_are_folded(app):
    frame = generate_clean_data(200, 6).assign(y=lambda rows: rows["y"] + 5 * rows["x7"])
    open_model_page(app, frame)
    assert app.has_message("matters most", inputs=["x7"])
    assert app.text.count("Each extra unit") == 3
    app.set_open("open effects")
    assert all(f"unit of x{index} " in app.text for index in range(8))


def test_the_verdict_folds_its_method(app):
    open_model_page(app, generate_clean_data(200, 0))
    assert app.has_message("interval covered") and not app.has_message("root mean squared error on")
    app.set_open("open method")
    assert app.has_message("root mean squared error on")


def test_curvature_without_a_fix_points_to_the_search(app):
    frame = generate_clean_data(300, 0)
    product = 3 * (frame["x0"] + frame["x1"] + frame["x2"]) ** 2
    open_model_page(
        app, frame.assign(y=product + 30 * (frame["x0"] + frame["x1"] + frame["x2"]) + frame["y"] - 99)
    )
    assert app.has_message("To fit the curve")
