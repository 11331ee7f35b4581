"""The receipt's buttons and the reading controls of the Data page."""

from tests.ui.driver import AppSession


def test_header_can_change_although_a_column_has_an_override():
    app = AppSession(expand_all=True)
    app.upload_table("table.csv", b"p,q\n\nx,y\n1,3\n2,5\n3,8\n4,9\n")
    app.set_value("column kind", "number")
    assert [column.name for column in app.state.upload.options.columns] == ["x"]
    app.set_value("read header", "1")
    assert (list(app.results.dataset.data.formats), app.state.upload.options.columns) == (["p", "q"], ())
    app.set_value("read header", "2")
    assert list(app.results.dataset.data.formats) == ["x", "y"]


def test_undecodable_file_opens_with_a_previewed_encoding(cases):
    app = AppSession()
    app.upload_table("prices.csv", (cases / "reading/shift_jis.csv").read_bytes())
    app.click_button("encoding cp932")
    assert list(app.results.dataset.data.formats) == ["面積", "築年数", "価格"]


def test_table_with_too_few_rows_can_be_transposed():
    app = AppSession()
    app.upload_table("wide.csv", b"year,2019,2020,2021,2022\nx,1,2,4,3\ny,3,5,9,8\n")
    app.click_button("retry transposed")
    assert app.results.dataset.data.frame["y"].tolist() == [3, 5, 9, 8]
