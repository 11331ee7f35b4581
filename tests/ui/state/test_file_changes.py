"""Choices that must survive another file, another reading of it, or a change of mind."""

import io
import json
from dataclasses import replace

import pandas as pd
import pytest

from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.design.filters import RangeFilter
from linreg.design.spec import SearchOptimism
from linreg.experiment.lessons import LESSONS
from linreg.parsing.options import ReadOptions
from linreg.storage.project import Project, encode_project
from linreg.ui.state import loading
from linreg.ui.state.actions import update_spec
from linreg.ui.state.dataset import Dataset
from linreg.ui.state.session import DataSource, Upload
from linreg.ui.state.store import SessionStore
from linreg.ui.state.tables import uploads
from linreg.ui.state.term_actions import set_inputs, set_target
from tests.references import generate_shops
from tests.ui.driver import AppSession

OPTIONS = ReadOptions(skip_rows=(3,), missing=("-9",), columns={"g": {"na_is_level": False}})


def open_file(store, name, content):
    content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    store.dispatch(
        uploads.stage_upload, Upload(name, content.encode() if isinstance(content, str) else content)
    )
    store.dispatch(uploads.open_pending_upload, store.cache)
    return store.state


def reread_file(store, options):
    store.dispatch(loading.reread_upload, store.cache, options)
    return store.state


@pytest.fixture
def store():
    store = SessionStore()
    open_file(store, "shops.csv", generate_shops())
    return store


@pytest.mark.parametrize(("row_count", "expected"), [(150, OPTIONS), (90, replace(OPTIONS, skip_rows=()))])
def test_overrides_follow_the_columns_and_row_numbers_follow_the_content(store, row_count, expected):
    reread_file(store, OPTIONS)
    store.dispatch(update_spec, without_rows=(5,))
    assert open_file(store, "other.csv", generate_shops()[["a", "y"]]).upload.options == ReadOptions()
    state = open_file(store, "shops (1).csv", generate_shops()[:row_count])
    assert state.upload.options == expected
    assert state.experiment.spec.without_rows == ((5,) if row_count == 150 else ())


def test_overrides_return_with_their_sheet(store):
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        generate_shops().to_excel(writer, sheet_name="Shops", index=False)
        generate_shops(20)[["b", "w"]].to_excel(writer, sheet_name="Other", index=False)
    open_file(store, "shops.xlsx", workbook.getvalue())
    reread_file(store, OPTIONS)
    assert reread_file(store, ReadOptions(sheet="Other")).upload.options == ReadOptions(sheet="Other")
    assert reread_file(store, ReadOptions(sheet="Shops")).upload.options == OPTIONS


@pytest.mark.parametrize(("last_day", "day_first"), [(12, True), (28, None)])
def test_date_order_carries_over_unless_the_new_file_contradicts_it(store, last_day, day_first):
    def format_table(days):
        return "day,x,y\n" + "".join(
            f"{day * 5 % 12 + 1}/{day}/2024,{day * 7 % 11},{day**2 % 17}\n" for day in days
        )

    open_file(store, "old.csv", format_table(range(1, 12)))
    reread_file(store, ReadOptions(columns={"day": {"day_first": True}}))
    options = open_file(store, "new.csv", format_table(range(2, last_day + 1))).upload.options
    assert options.get_column_options("day").day_first == day_first


def test_target_returns_when_it_is_a_number_again(store):
    store.dispatch(set_target, store.cache, "b")
    store.dispatch(set_inputs, ["a"])
    expected = store.state.experiment
    assert reread_file(store, ReadOptions(columns={"b": "text"})).experiment.spec.target == "y"
    assert "y, in place of b" in str(store.notice)
    assert reread_file(store, ReadOptions()).experiment == expected


def test_spec_for_another_table_drops_what_names_absent_columns(store):
    changes = {
        "time": "b",
        "groups": "g",
        "filters": (RangeFilter("b", low=1),),
        "optimism": SearchOptimism(2, 2),
    }
    spec = replace(store.state.experiment.spec, **changes)
    dataset = Dataset(Upload("narrow.csv", generate_shops()[["a", "y"]].to_csv(index=False).encode()))
    assert dataset.adapt_spec(spec, store.results.dataset) == dataset.build_default_spec()
    store.dispatch(update_spec, optimism=changes["optimism"])
    assert open_file(store, "next.csv", generate_shops()[1:]).experiment.spec.optimism is None


@pytest.mark.parametrize(
    ("name", "first_value", "is_target"),
    [("year", 2007, False), ("Mo Sold", 1, False), ("built", 1990, False), ("region_code", 1, False),
     ("sales per year", 20, True), ("years", 3, True), ("origin", 1, False), ("price", 1850, True)],
)  # fmt: skip
def test_default_target_is_a_measurement(name, first_value, is_target):
    frame = generate_shops()[["a", "y"]].assign(**{name: [first_value + index % 7 for index in range(150)]})
    dataset = Dataset(Upload("table.csv", frame.to_csv(index=False).encode()))
    assert dataset.default_target == (name if is_target else "y")


def test_lesson_keeps_the_users_mock_data():
    store, config = SessionStore(), SyntheticDataConfig(77, 0.5)
    store.dispatch(loading.open_synthetic_data, store.cache, config)
    for lesson in LESSONS.values():
        store.dispatch(loading.open_experiment, store.cache, lesson.experiment)
    assert loading.restore_state(store.state).experiment.data == store.state.last_synthetic_config == config


@pytest.mark.parametrize("with_data", [False, True])
def test_next_file_for_a_saved_model_asks_before_a_refit(store, with_data):
    state, next_csv = store.state, generate_shops()[:30].to_csv(index=False)
    project = Project(
        state.experiment,
        store.results.model,
        "shops.csv",
        content=state.upload.content if with_data else None,
    )
    app = AppSession().upload_table("saved.json", encode_project(project)).upload_table("next.csv", next_csv)
    assert app.results.model.training.rows_used == 150
    assert app.click_button("refit upload").results.model.training.rows_used == 30
    app.click_button("undo change").upload_table("next.csv", next_csv).click_button("predict upload")
    assert app.has_message("cases predicted", count=30) and app.results.model.training.rows_used == 150


def test_projects_have_the_data_only_if_the_button_says_so(app, shops_csv, monkeypatch):
    files = {}
    monkeypatch.setattr("linreg.ui.widgets.buttons.deliver_file", files.__setitem__)
    app.upload_table("shops 1.5.csv", shops_csv).set_open("open sharing")
    app.click_button("save project menu").click_button("save model menu")
    has_content = {name: bool(json.loads(content)["content"]) for name, content in files.items()}
    assert has_content == {"shops 1.5.linreg.json": True, "shops 1.5-model.linreg.json": False}


def test_pasted_cells_return_after_a_page_change(app, shops_csv):
    app.select_source(DataSource.PASTE).test.get_by_key("pasted text").set_value(shops_csv)
    app.click_button("submit pasted text").open_page("train").open_page("data")
    assert app.test.get_by_key("pasted text").value == shops_csv


def test_removing_the_file_closes_its_table_and_can_be_undone(app, shops_csv):
    app.upload_table("shops.csv", shops_csv).click_button("remove table")
    assert not app.state.list_file_contents() and app.has_message("was removed", name="shops.csv")
    assert app.click_button("undo notice").has_row_count(150, 150)


def test_refit_drops_and_names_a_filter_on_an_absent_column(store):
    store.dispatch(set_inputs, ["a"])
    store.dispatch(update_spec, filters=(RangeFilter("b", low=1),), groups="g")
    content = encode_project(Project(store.state.experiment, store.results.model, "shops.csv"))
    store.dispatch(loading.open_project, store.cache, content)
    open_file(store, "next.csv", generate_shops()[["a", "y"]][:30])
    store.dispatch(uploads.refit_pending_upload, store.cache)
    assert store.results.model.training.rows_used == 30 and "no longer uses b and g" in str(store.notice)
