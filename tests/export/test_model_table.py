"""`write_model_table` and `linreg table`: the figures, escaping and overwrite rules of each format."""

import io
import json
import re

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner

import linreg as lr
from linreg.cli import main
from linreg.export.model_table.latex import escape_latex
from tests.messages import raises_message

SUFFIXES = [".docx", ".tex", ".html", ".xlsx"]
HOUSES = lr.example("houses")
MODELS = [lr.fit(HOUSES, "price", names) for names in (["area"], ["area", "bedrooms"])]


def read_rows(path):
    """Return the text of each cell, in each row of every table in the file."""
    if path.suffix == ".docx":
        return [
            [cell.text for cell in row.cells] for table in docx.Document(path).tables for row in table.rows
        ]
    text = path.read_text("utf-8")
    if path.suffix == ".html":
        return [re.findall("<t[dh][^>]*>(.*?)</t[dh]>", row) for row in re.findall("<tr>.*", text)]
    lines = re.sub(r"[${}^]", "", text).splitlines()
    return [line.partition(r" \\")[0].split(" & ") for line in lines if r" \\" in line]


def read_sheet(path, name):
    return list(openpyxl.load_workbook(path)[name].iter_rows(values_only=True))


@pytest.mark.parametrize("suffix", SUFFIXES[:3])
def test_printed_figures(suffix, tmp_path):
    lr.write_model_table(MODELS, HOUSES, path := tmp_path / f"table{suffix}", stars=True, standardised=True)
    rows = read_rows(path)
    index = rows.index(["area", "134.53***", "139.21***"])
    assert rows[index + 1 : index + 3] == [["", "(12.16)", "(14.80)"], ["", "[0.855]", "[0.885]"]]
    assert ["bedrooms", "", "-8,738"] in rows
    assert ["N", "47", "47"] in rows
    assert ["p of the change", "", "0.575"] in rows
    assert ["Standard errors", "Classical", "Classical"] in rows


def test_stars_and_standardised_values_are_optional(tmp_path):
    lr.write_model_table(MODELS, HOUSES, path := tmp_path / "table.html")
    assert not re.search(r"[*\[]", path.read_text("utf-8").partition("<body>")[2])


def test_workbook_holds_the_numbers_of_statsmodels(tmp_path):
    lr.write_model_table(MODELS, HOUSES, path := tmp_path / "table.xlsx", stars=True, standardised=True)
    small, large = (
        smf.ols(formula, HOUSES.frame).fit() for formula in ("price ~ area", "price ~ area + bedrooms")
    )
    rows = read_sheet(path, "Models")
    index = [row[0] for row in rows].index("area")
    sd_ratio = HOUSES.frame["area"].std() / HOUSES.frame["price"].std()
    np.testing.assert_allclose(
        [row[1:] for row in rows[index : index + 3]],
        np.transpose(
            [[fit.params["area"], fit.bse["area"], fit.params["area"] * sd_ratio] for fit in (small, large)]
        ),
    )
    anova = {row[0]: row[1:] for row in read_sheet(path, "ANOVA")}
    assert anova["Model 2: regression"] == pytest.approx(
        (large.ess, 2, large.mse_model, large.fvalue, large.f_pvalue), rel=1e-9, abs=0
    )
    assert anova["Residual"][:3] == pytest.approx((large.ssr, 44, large.mse_resid))
    assert anova["Total"][:2] == pytest.approx((large.centered_tss, 46))
    change = small.ssr - large.ssr
    assert anova["Change from Model 1"] == pytest.approx(
        (change, 1, change, *large.compare_f_test(small)[:2])
    )


def test_small_coefficient_keeps_its_digits(tmp_path):
    frame = HOUSES.frame.assign(price=HOUSES.frame["price"] / 1e7, area=HOUSES.frame["area"] * 1e9)
    lr.write_model_table([lr.fit(frame, "price", ["area"])], frame, path := tmp_path / "table.html")
    assert ["area", "1.345e-14"] in read_rows(path)


def test_each_model_names_its_method_and_its_own_rows(models, shops, tmp_path):
    fits = [lr.fit(shops, "sales", ["area"], robust=False), models["robust"], models["ridge"]]
    lr.write_model_table(fits, shops, path := tmp_path / "table.html")
    assert ["Standard errors", "Classical", "Robust (HC3)", "Not reported"] in read_rows(path)
    text = path.read_text("utf-8")
    assert "Fitted by itself, Model 1 would use 160." in text
    assert "Model 3 has no test against Model 2" in text


def test_names_stay_text_in_every_format(shops, tmp_path):
    names = {
        "area": "=1+1",
        "spend": r"[x] 5% & $_#{\input}",
        "visits": "<script>a\x01b",
        "sales": "</title>y",
    }
    frame = shops.rename(columns=names)
    model = lr.fit(frame, names["sales"], list(names.values())[:3])
    paths = {suffix: tmp_path / f"table{suffix}" for suffix in SUFFIXES}
    for path in paths.values():
        lr.write_model_table([model], frame, path)
    assert {"=1+1", names["spend"], "<script>a\ufffdb"} <= {row[0] for row in read_rows(paths[".docx"])}
    cells = [cell for sheet in openpyxl.load_workbook(paths[".xlsx"]) for row in sheet for cell in row]
    assert [cell.data_type for cell in cells if cell.value == "=1+1"] == ["s"]
    html = paths[".html"].read_text("utf-8")
    assert "&lt;script&gt;" in html and "<script>" not in html and html.count("</title>") == 1
    assert "\n" + r"{}[x] 5\% \& \$\_\#\{\textbackslash{}input\} & " in paths[".tex"].read_text("utf-8")


def test_latex_escapes():
    assert escape_latex("a--b\n~^<Δ") == r"a-{}-b \textasciitilde{}\textasciicircum{}\textless{}$\Delta$"


def test_wide_latex_table_is_split_between_models(tmp_path):
    lr.write_model_table(MODELS * 5, HOUSES, path := tmp_path / "table.tex")
    headings = [row[1:] for row in read_rows(path) if row[0] == "Term"]
    assert [label for row in headings for label in row] == [f"Model {number}" for number in range(1, 11)]
    assert max(map(len, headings)) <= 6


def test_long_latex_table_breaks_across_pages(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 31))).add_prefix("x")
    lr.write_model_table([lr.fit(frame, "x0")], frame, path := tmp_path / "table.tex")
    text = path.read_text("utf-8")
    assert r"\usepackage{longtable}" in text and text.count(r"\begin{longtable}") == 1


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_only_an_earlier_table_is_replaced(suffix, tmp_path):
    path = tmp_path / f"table{suffix}"
    lr.write_model_table(MODELS[:1], HOUSES, path)
    first_content = path.read_bytes()
    lr.write_model_table(MODELS, HOUSES, path)
    assert path.read_bytes() != first_content
    if suffix in (".docx", ".xlsx"):  # the user opens the table, and saves it
        (docx.Document if suffix == ".docx" else openpyxl.load_workbook)(io.BytesIO(first_content)).save(path)
    else:
        path.write_text("My thesis")
    content = path.read_bytes()
    with raises_message("is not a table of models"):
        lr.write_model_table(MODELS, HOUSES, path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("suffix", [".html", ".xlsx"])
def test_a_report_does_not_replace_a_table(suffix, tmp_path):
    lr.write_model_table(MODELS, HOUSES, path := tmp_path / f"table{suffix}")
    with raises_message("exists and is not"):
        lr.write_report(MODELS[0], HOUSES, path)


def test_unknown_ending_is_rejected(tmp_path):
    with raises_message("must end in"):
        lr.write_model_table(MODELS, HOUSES, tmp_path / "table.pdf")


def test_command_prints_and_writes_the_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    HOUSES.frame.to_csv("houses.csv", index=False)
    lr.save(MODELS[0], "small.json")
    lr.save(MODELS[1], "large.json")
    arguments = ["table", "houses.csv", "small.json", "large.json"]
    output = CliRunner().invoke(main, [*arguments, "--stars", "-o", "table.docx"]).output
    assert "139.21***" in output and "Model 2: Model 1, plus bedrooms." in output
    assert ["area", "134.53***", "139.21***"] in read_rows(tmp_path / "table.docx")
    first, second = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).output)["models"]
    assert first["p"] is None and second["p"] == pytest.approx(0.5746, abs=1e-4)
