"""What people read is translated, and what programs read is the same in every language."""

import io
import json
import re
import zipfile
from html import unescape
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import linreg as lr
from linreg.cli import main
from linreg.core.formatting import measure_width
from linreg.core.languages import ENGLISH, find_language, use_language
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.export.excel.live_workbook import build_live_workbook
from linreg.export.report import render_report
from linreg.export.script import DataOrigin, generate_numpy_script, generate_script
from linreg.presentation.charts.coefficients import build_coefficient_chart
from linreg.presentation.charts.svg import render_svgs
from linreg.storage.link import encode_link
from linreg.storage.output_kinds import OutputKind, detect_output_kind
from linreg.storage.project import Project, decode_project, encode_project
from linreg.ui.state import loading
from linreg.ui.state.session import PASTED_FILE_NAME
from linreg.ui.state.snapshot.encoding import SnapshotEncoder
from linreg.ui.state.store import SessionStore
from tests.export.helpers import load_workbook, read_results, recalculate_workbooks
from tests.languages.helpers import PSEUDO_LANGUAGE, find_english_words, generate_listings_csv
from tests.ui.driver import restore_snapshot

TERMS = ["面积", "区域", lr.date_part("日期", "weekday")]
EMBEDDED_FONT = "url(data:font/woff2;base64,d09GMg"


@pytest.fixture(scope="module")
def table():
    return lr.read(generate_listings_csv())


@pytest.fixture(scope="module")
def model(table):
    return lr.fit(table, "价格", TERMS)


def compute_in_both_languages(compute):
    results = []
    for language in (ENGLISH, find_language("zh")):
        with use_language(language):
            results.append(compute())
    return results


def list_markup_texts(markup):
    markup = re.sub(r"(?s)<style>.*?</style>", "", markup)
    return [unescape(text) for text in re.findall(r'(?<=>)[^<]+|(?<=aria-label=")[^"]+', markup)]


def read_member(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode()


def run_command(*arguments, language="zh"):
    arguments = list(map(str, arguments))
    with patch("linreg.cli.terminal.PROGRESS_DELAY_SECONDS", float("inf")):
        return CliRunner(env={"LINREG_LANG": language}).invoke(main, arguments, prog_name="linreg").output


def test_the_report_has_no_untranslated_text_and_embeds_a_font(model, table):
    with use_language(PSEUDO_LANGUAGE):
        html = render_report(model, table, settings=TrainingSettings())
    assert find_english_words(list_markup_texts(html)) == {}
    assert html.count("<svg") > 5 and '<html lang="zh">' in html
    assert EMBEDDED_FONT in html and "font-src data:" in html


def test_the_model_tables_have_no_untranslated_text(model, table, tmp_path):
    models = [lr.fit(table, "价格", ["面积"]), model]
    with use_language(PSEUDO_LANGUAGE):
        for suffix in ("docx", "xlsx", "html"):
            lr.write_model_table(models, table, tmp_path / f"table.{suffix}", stars=True, standardised=True)
    html = (tmp_path / "table.html").read_text("utf-8")
    word = read_member(tmp_path / "table.docx", "word/document.xml")
    for markup in (html, word, read_member(tmp_path / "table.xlsx", "xl/sharedStrings.xml")):
        assert "面积" in markup and find_english_words(list_markup_texts(markup)) == {}
    assert EMBEDDED_FONT in html
    assert 'w:eastAsia="zh-CN"' in read_member(tmp_path / "table.docx", "word/settings.xml")


def test_a_latex_table_names_the_package_that_chinese_needs(tmp_path):
    houses = lr.example("houses")
    with use_language(find_language("zh")):
        lr.write_model_table([lr.fit(houses, "price")], houses, tmp_path / "table.tex")
    assert re.search(r"^% .*\\usepackage\{ctex\}", (tmp_path / "table.tex").read_text("utf-8"), re.M)
    assert detect_output_kind(tmp_path / "table.tex") is OutputKind.MODEL_TABLE


def test_the_live_workbook_has_no_untranslated_text(model, table):
    with use_language(PSEUDO_LANGUAGE):
        contents = [build_live_workbook(item) for item in (model, lr.fit(table, "价格", ["面积"]))]
    for content in contents:
        texts = list_markup_texts(read_member(io.BytesIO(content), "xl/sharedStrings.xml"))
        assert find_english_words([*texts, *load_workbook(content).sheetnames]) == {}


def test_a_chinese_workbook_recalculates_and_may_be_replaced_in_english(table, tmp_path):
    model = lr.fit(table, "价格", ["面积", "区域"])
    cases = pd.DataFrame({"面积": [100, 5000, 80], "区域": ["东城", "西城", "别处"]})
    with use_language(find_language("zh")):
        workbook = recalculate_workbooks({"zh": (model, cases, False)}, "预测", tmp_path)["zh"]
        lr.write_report(model, table, tmp_path / "live.xlsx")
        expected = model.predict(cases, 0.9)
    numbers, notes = read_results(workbook["预测"], len(cases))
    np.testing.assert_allclose(numbers, expected.iloc[:, :3], rtol=1e-9)
    assert notes[1] == expected["note"].iloc[1] != ""
    assert detect_output_kind(tmp_path / "live.xlsx") is OutputKind.LIVE_WORKBOOK


def test_a_chinese_label_is_measured_with_our_font_if_the_system_has_none(table, tmp_path, monkeypatch):
    name = "每平方米建筑面积单价"
    frame = table.frame.rename(columns={"面积": name})
    chart = build_coefficient_chart(lr.fit(frame, "价格", [name]))
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))

    def measure_left_margin():
        return float(re.search(r'transform="translate\(([\d.]+)', render_svgs({chart: 400})[chart])[1])

    margin = measure_left_margin()
    monkeypatch.setattr("linreg.presentation.charts.svg.FONT_DIRECTORY", tmp_path)
    # Without our font, each 10-pixel character is measured as a box of 7.5 pixels.
    assert margin - measure_left_margin() == pytest.approx(2.5 * len(name), abs=2)


def test_scripts_differ_only_in_their_comments(table):
    model = lr.fit(table, "价格", ["面积"], solver="gd")
    experiment, origin = Experiment(None, model.spec), DataOrigin(PASTED_FILE_NAME, pasted_text="a\n")

    def generate_scripts():
        return generate_script(model, experiment, origin) + generate_numpy_script(
            model, experiment, 0.1, origin
        )

    english, chinese = compute_in_both_languages(generate_scripts)
    assert re.sub("#.*", "", english) == re.sub("#.*", "", chinese)
    with use_language(PSEUDO_LANGUAGE):
        comments = re.findall("#.*", generate_scripts())
    assert len(comments) > 3 and find_english_words(comments) == {}


def test_saved_files_do_not_depend_on_the_language():
    def encode_everything():
        table, store = lr.read(generate_listings_csv()), SessionStore()
        store.dispatch(
            loading.open_text_table, store.cache, PASTED_FILE_NAME, generate_listings_csv().decode()
        )
        models = [lr.fit(table, "价格", TERMS), lr.fit(lr.mock(), "y"), lr.fit(table.frame, "价格", ["面积"])]
        projects = [
            encode_project(Project(store.state.experiment, item, PASTED_FILE_NAME)) for item in models
        ]
        return projects, encode_link(Experiment()), SnapshotEncoder().encode_store(store)

    english, chinese = compute_in_both_languages(encode_everything)
    assert english == chinese
    with use_language(PSEUDO_LANGUAGE):
        names = [decode_project(english[0][0]).file_name, restore_snapshot(english[2]).state.upload.name]
        assert names == ["Pasted cells"] * 2 and find_english_words(map(str, names)) == {}


def test_a_saved_model_shows_its_notes_in_the_language_of_its_reader(model, tmp_path):
    assert model.training.cautions
    with use_language(find_language("zh")):
        lr.save(model, tmp_path / "model.json")
    loaded = lr.load(tmp_path / "model.json")
    english, chinese = compute_in_both_languages(lambda: loaded.notes)
    assert [english, chinese] == compute_in_both_languages(lambda: model.notes)
    with use_language(PSEUDO_LANGUAGE):
        assert find_english_words(loaded.notes) == {} != find_english_words(english)


def test_labels_that_programs_read_do_not_depend_on_the_language(table, tmp_path):
    def list_labels():
        model = lr.fit(table, "价格", [lr.category("区域", min_count=27), *TERMS[::2]], missing="indicator")
        lr.write_predictions(model, table, tmp_path / "predictions.csv")
        frames = [
            *(model.coefficients(), model.term_tests(), model.standardised(), model.predict(table)),
            *(lr.compare(table, "价格", ["面积"]), lr.fit(table, "价格", ["面积"]).solve_input("面积", 500)),
        ]
        file_rows = pd.read_csv(tmp_path / "predictions.csv").drop(columns="note").to_csv()
        codes = [finding.code for finding in lr.diagnose(model, table)]
        return [(list(frame.index), list(frame.columns)) for frame in frames], file_rows, codes

    english, chinese = compute_in_both_languages(list_labels)
    assert english == chinese and {"Intercept", "区域[Other]"} <= set(english[0][0][0]) and english[2]


@pytest.mark.parametrize("command", ["fit", "sweep", "compare"])
def test_json_differs_only_in_its_sentences(command, tmp_path):
    def remove_sentences(value):
        if isinstance(value, dict):
            return {key: remove_sentences(item) for key, item in value.items() if key not in text_keys}
        return list(map(remove_sentences, value)) if isinstance(value, list) else value

    text_keys = {
        "seconds", "receipt", "notes", "title", "message", "reason", "verdict", "note", "fixes",
        "description", "error_description", "sentences",
    }  # fmt: skip
    (path := tmp_path / "房价.csv").write_bytes(generate_listings_csv())
    arguments = [command, path, "--target", "价格", "--json"]
    english, chinese = (json.loads(run_command(*arguments, language=tag)) for tag in ("en", "zh"))
    assert remove_sentences(english) == remove_sentences(chinese) and english.keys() == chinese.keys()


def test_terminal_output_is_chinese_and_its_tables_align(tmp_path):
    (path := tmp_path / "房价.csv").write_bytes(generate_listings_csv())
    output = run_command("fit", path, "--target", "价格")
    assert not re.search("[a-z]+ [a-z]+ [a-z]+", output)
    (table_text,) = [block for block in output.split("\n\n") if "\n截距 " in block]
    assert len({measure_width(line) for line in table_text.splitlines()}) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["fit", "--help"],
        ["fitt"],
        ["fit", "--targt"],
        ["fit", "--target"],
        ["--port", "0"],
        ["fit"],
    ],
    ids=" ".join,
)
def test_help_and_usage_errors_are_chinese_and_fit_the_terminal(arguments):
    output = run_command(*arguments)
    assert output and not re.search(r"\b[A-Z][a-z]+(:| [a-z]{2})| is |default|\0", output)
    lines = [line for line in output.splitlines() if "linreg" not in line]
    assert max(map(measure_width, lines), default=0) <= 81
    assert run_command(*arguments, language="").count("。") == 0
