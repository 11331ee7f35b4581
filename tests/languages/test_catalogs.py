"""Each catalog is complete and current. `python -m tools.catalogs` updates them, and lists what they lack."""

import io
import re

import pytest
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from linreg.core import languages
from linreg.core.languages import find_language, get_catalog_path, list_catalog_locales, use_language
from linreg.core.messages import Message
from linreg.export.script_comments import SCRIPT_COMMENTS
from linreg.storage.output_kinds import LIVE_WORKBOOK_SHEETS
from tools import catalogs
from tools.catalogs import extract_template, find_problems, read_catalog, update_catalog

ROW_COUNT_ID = ("{count:,} row in {file}", "{count:,} rows in {file}")


@pytest.fixture(scope="module")
def template():
    return extract_template()


def build_catalog(entries, flags=()):
    catalog = Catalog("zh", fuzzy=False)
    for msgid, translation in entries.items():
        catalog.add(msgid, translation, flags=flags)
    return catalog


def has_broken_emphasis(markdown):
    """CommonMark ignores a ** that has punctuation inside it and a letter outside."""
    return any(
        re.search(r"\w\*\*[（“]", markdown[max(match.start() - 1, 0) : match.start() + 3])
        or re.search(r"[。，：；！？）”]\*\*\w", markdown[match.end() - 3 : match.end() + 1])
        for match in re.finditer(r"\*\*.+?\*\*", markdown)
    )


def test_broken_emphasis_is_detected():
    texts = ["**甲。**乙", "甲**（乙）**", "**甲**（乙）", "**甲。** 乙", "甲。**乙**"]
    assert list(map(has_broken_emphasis, texts)) == [True, True, False, False, False]


def test_the_bundled_font_has_every_character_of_the_chinese_catalog():
    text = "".join(re.findall("[\u3000-\uffef]", get_catalog_path("zh").read_text("utf-8")))
    assert text and set(text) == set(text.encode("gb2312", errors="ignore").decode("gb2312"))


@pytest.mark.parametrize("locale", list_catalog_locales())
def test_no_message_is_untranslated_fuzzy_stale_or_has_other_placeholders(locale, template):
    assert len(template) > 2000
    assert find_problems(read_catalog(get_catalog_path(locale)), template) == []


@pytest.mark.parametrize("locale", list_catalog_locales())
def test_translations_suit_their_formats(locale):
    texts = ["".join(entry.string) for entry in read_catalog(get_catalog_path(locale)) if entry.id]
    assert [text for text in texts if has_broken_emphasis(text)] == []
    with use_language(find_language(locale)):
        names, comments = (
            list(map(str, group.values())) for group in (LIVE_WORKBOOK_SHEETS, SCRIPT_COMMENTS)
        )
    assert all(re.fullmatch(r"[^][:*?/\\']{1,31}", name) for name in names)
    assert len({name.lower() for name in names}) == len(names)
    assert not any("\n" in comment for comment in comments)


@pytest.mark.parametrize(
    ("msgid", "entries", "flags", "expected"),
    [
        ("No {name}.", {"No {name}.": "没有 {name}。"}, (), []),
        ("No {name}.", {}, (), ["untranslated"]),
        ("No {name}.", {"No {name}.": " "}, (), ["untranslated"]),
        ("No {name}.", {"No {name}.": "没有 {name}。"}, ("fuzzy",), ["fuzzy"]),
        ("No {name}.", {"No {name}.": "没有 {name}。", "Old.": "旧。"}, (), ["stale"]),
        ("No {name}.", {"No {name}.": "没有。"}, (), ["different placeholders"]),
        ("No {name}.", {"No {name}.": "没有 {name} {other}。"}, (), ["different placeholders"]),
        ("No {name}.", {"No {name}.": "没有 {name:,}。"}, (), ["different placeholders"]),
        ("No {name}.", {"No {name}.": "没有 {name。"}, (), ["different placeholders"]),
        (ROW_COUNT_ID, {ROW_COUNT_ID: ("{file} 有 {count:,} 行",)}, (), []),
        (ROW_COUNT_ID, {ROW_COUNT_ID: ("{file} 有一行",)}, (), ["different placeholders"]),
        (ROW_COUNT_ID, {(ROW_COUNT_ID[0], "Old"): ("行",)}, (), ["stale", "untranslated"]),
    ],
)
def test_each_check_detects_its_problem(msgid, entries, flags, expected):
    problems = find_problems(build_catalog(entries, flags), build_catalog({msgid: None}))
    assert [problem for problem, _ in problems] == expected


def test_an_update_keeps_translations_and_marks_a_reworded_message_fuzzy():
    catalog = build_catalog({"Undo": "撤销", "The file is empty.": "文件为空。", "Removed": "已删除"})
    template = build_catalog(dict.fromkeys(["Undo", "This file is empty.", "5% of {name}"]))
    file = io.BytesIO()
    write_po(file, update_catalog(catalog, template))
    updated = read_po(io.BytesIO(file.getvalue()))
    assert [(entry.string, entry.flags & {"fuzzy"}) for entry in updated if entry.id] == [
        ("撤销", set()),
        ("文件为空。", {"fuzzy"}),
        ("", set()),
    ]
    assert not updated.obsolete


def test_another_language_is_one_file(tmp_path, monkeypatch, request):
    def clear_caches():
        for function in (find_language, list_catalog_locales, languages.list_language_names):
            function.cache_clear()

    request.addfinalizer(clear_caches)
    monkeypatch.setattr(languages, "LOCALE_DIRECTORY", tmp_path)
    monkeypatch.setattr(catalogs, "extract_template", lambda: build_catalog({"Undo": None}))
    clear_caches()
    assert catalogs.main(["pt_BR"]) == 1
    (path,) = tmp_path.rglob("*.*")
    path.write_text(
        path.read_text("utf-8").replace('"Undo"\nmsgstr ""', '"Undo"\nmsgstr "Desfazer"'), "utf-8"
    )
    clear_caches()
    assert catalogs.main([]) == 0
    assert languages.list_language_names() == {"en": "English", "pt-BR": "português (Brasil)"}
    with use_language(find_language("pt_br.UTF-8")):
        assert str(Message("Undo")) == "Desfazer"
