"""Which language is used, how Chinese text is joined, and that no thread sees another's language."""

import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import linreg as lr
from linreg.core.formatting import format_labeled, format_list, format_row_list, measure_width
from linreg.core.languages import ENGLISH, find_language, get_language, use_language
from linreg.core.messages import Message, join_sentences
from linreg.core.paths import APP_DIRECTORY
from linreg.core.progress import on_progress
from linreg.export.fonts import has_chinese_characters
from linreg.presentation.charts.costs import build_cost_chart
from tests.languages.helpers import generate_listings_csv

CHINESE_TAGS = [
    "zh",
    "zh-CN",
    "zh_CN",
    "zh-Hans-SG",
    "zh-TW",
    "ZH",
    "zh-CN.UTF-8",
    "zh_CN.utf8@pinyin",
    " zh ",
]


@pytest.mark.parametrize("tag", CHINESE_TAGS)
def test_a_chinese_tag_selects_the_catalog(tag, monkeypatch):
    monkeypatch.setenv("LINREG_LANG", tag)
    assert get_language() is find_language("zh")
    assert str(Message("Undo")) == "撤销"


@pytest.mark.parametrize("tag", ["", "en-US", "de", "zhx", "C", "../zh", "en-zh"])
def test_any_other_tag_selects_english(tag, monkeypatch):
    monkeypatch.setenv("LINREG_LANG", tag)
    assert get_language() is ENGLISH


def test_english_ignores_the_system_locale_and_reads_no_catalog(monkeypatch):
    for name in ("LANG", "LANGUAGE", "LC_MESSAGES"):
        monkeypatch.setenv(name, "zh_CN.UTF-8")
    script = "import sys, linreg as lr; print(lr.fit(lr.example(), 'price').notes, 'babel' in sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=APP_DIRECTORY, text=True)
    assert output.isascii() and output.endswith("False\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (format_list(["面积", "区域", "价格"]), "面积、区域和价格"),
        (format_list(["a", "b", "c"]), "a、b 和 c"),
        (format_list(["a", "面积"], style="or"), "a 或面积"),
        (format_row_list([4, 7]), "第 4 和 7 行"),
        (format_labeled("a", "b"), "a：b"),
        (join_sentences(["甲。", "b 乙。", "丙。"]), "甲。b 乙。丙。"),
        (join_sentences(["甲", "乙"], "; "), "甲；乙"),
        (format_list(["面 积 ", "价格"]), "面 积  和价格"),  # a user's own spaces are kept
    ],
    ids=range(8),
)
def test_chinese_text_is_joined_with_chinese_punctuation(text, expected):
    with use_language(find_language("zh")):
        assert str(text) == expected


def test_a_wide_character_takes_two_columns():
    assert [measure_width(text) for text in ("ab", "面积a", "（e\u0301）")] == [2, 5, 5]


def test_concurrent_threads_share_results_but_not_a_language():
    table = lr.read(generate_listings_csv())
    model, sweep = lr.fit(table, "价格"), lr.sweep(table, "价格", ["面积"])
    error = pickle.dumps(lr.LinregError(Message("Undo")))  # as a child process returns it
    barrier = threading.Barrier(2)

    def render_texts(tag):
        tasks = []
        with use_language(find_language(tag)), on_progress(lambda task, _: tasks.append(task)):
            barrier.wait(60)
            lr.read(b"a,b\n1,2\n3,5\n")
            notes = model.predict({"面积": 5000, "区域": "东城", "日期": "2026-03-04"})["note"]
            texts = [
                *tasks,
                *model.notes,
                *notes,
                build_cost_chart(sweep).description,
                str(pickle.loads(error)),
            ]
            barrier.wait(60)
        return [
            has_chinese_characters(text.translate(dict.fromkeys(map(ord, "面积区域日期价格"))))
            for text in texts
        ]

    with ThreadPoolExecutor(2) as pool:
        english, chinese = pool.map(render_texts, ["en", "zh"])
    assert len(english) >= 6 and not any(english) and all(chinese)
