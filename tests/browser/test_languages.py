"""The app follows the browser's language and the switch, and two visitors never see each other's."""

import os
import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

from playwright.sync_api import expect

import linreg as lr
from linreg.core.languages import find_language, use_language
from linreg.core.messages import Message
from linreg.export import report
from linreg.export.fonts import has_chinese_characters
from tests.browser.driver import CHROMIUM_FLAGS, BrowserSession, find_chromium, run_server
from tests.browser.playground_driver import PlaygroundDriver

ENGLISH_PHRASE = re.compile(r"[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}")
TIMEOUT_MILLISECONDS = 90_000
LATIN_FONT_DIRECTORY = "/usr/share/fonts/truetype/dejavu"  # Chromium needs some font, and depends on this one
FRAGMENT_SCRIPT = """
import streamlit as st

from linreg.core.messages import Message
from linreg.ui.widgets.errors import run_callback
from linreg.ui.widgets.fragments import fragment


def store_text():
    st.session_state["text"] = f"callback={Message('Undo')}"


@fragment
def render_texts():
    if st.button("Run", on_click=run_callback, args=(store_text,)):
        st.text(f"{st.session_state['text']} fragment={Message('Undo')}")


st.container(key="toolbar").text("Ready")
render_texts()
"""


def translate(msgid):
    with use_language(find_language("zh")):
        return str(Message(msgid))


def wait_for_language(session, tag):
    expect(session.page.locator("html")).to_have_attribute("lang", tag, timeout=TIMEOUT_MILLISECONDS)
    return session.wait_until_idle()


def switch_language(session, tag):
    session.page.locator(f".st-key-language-{tag} button:visible").click()
    return wait_for_language(session, tag)


def click_link(session, path):
    session.page.locator(f"[data-testid=stTopNavLink][href$='/{path}']:visible").first.click()
    session.page.wait_for_url(f"**/{path}")
    return session.wait_until_idle()


def test_two_visitors_each_get_their_own_language(session_factory):
    chinese, english = (
        session_factory("/predict", locale="zh-TW"),
        session_factory("/predict", locale="de-DE"),
    )
    for session in (chinese, english):
        session.enter_text("area", "99999")
    assert not ENGLISH_PHRASE.search(chinese.text) and not has_chinese_characters(
        english.text.replace("中文", "")
    )
    assert translate("Predict") in chinese.page.get_by_test_id("stTopNav").inner_text()
    assert "outside" in english.text

    for session in (chinese, english):
        click_link(session, "report")
    with (
        chinese.page.expect_download(timeout=TIMEOUT_MILLISECONDS) as chinese_download,
        english.page.expect_download(timeout=TIMEOUT_MILLISECONDS) as english_download,
    ):
        for session in (chinese, english):
            session.page.locator(".st-key-download-report button:visible").click()
    chinese_report, english_report = (
        download.value.path().read_text("utf-8") for download in (chinese_download, english_download)
    )
    assert '<html lang="zh">' in chinese_report and "font-face" in chinese_report
    assert not ENGLISH_PHRASE.search(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "|", chinese_report))
    assert '<html lang="en">' in english_report and not has_chinese_characters(english_report)


def test_a_fragment_and_a_callback_use_their_visitors_language(browser, tmp_path):
    (script := tmp_path / "fragment_app.py").write_text(FRAGMENT_SCRIPT)
    with run_server(script, LINREG_LANG="zh") as (address, _):
        sessions = [BrowserSession(browser, address, locale=tag).open_url("/") for tag in ("zh-CN", "en-US")]
        for session, word in zip(sessions, ["撤销", "Undo"], strict=True):
            assert f"callback={word} fragment={word}" in session.click_text("Run").text
            session.context.close()


def test_a_switch_keeps_choices_typed_text_and_open_sections(session_factory):
    session = session_factory("/data").click_text("Paste")
    session.page.locator("textarea").fill("a,b\n1,2")
    session.page.locator("summary").first.click()
    session.wait_until_idle().click_text("Columns")

    def read_state():
        return session.page.evaluate(
            """() => [
                ...[...document.querySelectorAll("details")].map(element => element.open),
                ...[...document.querySelectorAll("[role=tab]")].map(element => element.ariaSelected),
                ...[...document.querySelectorAll("[role=radio]")].map(element => element.ariaChecked),
                document.querySelector("textarea").value,
                document.querySelector(".st-key-undo-change button").disabled,
            ]"""
        )

    expected = read_state()
    assert True in expected[:-1]
    for tag in ("zh", "en"):
        switch_language(session, tag)
        assert read_state() == expected


def test_a_switch_relabels_the_playground_and_keeps_its_state(session_factory):
    session = session_factory("/", viewport={"width": 390, "height": 720})
    playground = PlaygroundDriver(session)
    playground.select_option("Momentum")
    settings = playground.evaluate("JSON.stringify(controller.settings)")
    switch_language(session, "zh")
    playground.wait_until("/斜率/.test(controller.stage.scene.axisTitles[1])")
    assert not ENGLISH_PHRASE.search(playground.root.inner_text())
    assert playground.evaluate("JSON.stringify(controller.settings)") == settings


def test_playground_ticks_use_the_compact_units_of_the_language(session_factory):
    session = session_factory("/")
    session.page.evaluate(
        """() => {
            const {fillText} = CanvasRenderingContext2D.prototype;
            window.drawnTexts = new Set();
            CanvasRenderingContext2D.prototype.fillText = function (text, ...position) {
                window.drawnTexts.add(text);
                fillText.call(this, text, ...position);
            };
        }"""
    )
    for tag, expected_label in [("zh", "60万"), ("en", "600K")]:
        session.page.evaluate("window.drawnTexts.clear()")
        switch_language(session, tag)
        session.page.wait_for_function("label => window.drawnTexts.has(label)", arg=expected_label)


def test_entries_that_streamlit_adds_to_a_list_are_translated(session_factory):
    session = session_factory("/data", locale="zh-CN")
    page = session.page
    field = page.locator(".stMultiSelect input").first
    for _ in ("area", "bedrooms"):
        field.press("Backspace")
        session.wait_until_idle()
    field.click()
    expect(page.locator("[data-key=__select_all__]")).to_have_text("全选")
    field.press_sequentially("e")
    expect(page.locator("[data-key=__select_matches__]")).to_have_text("选择 2 个匹配项")
    session.open_url("/train")
    field.click()
    field.press_sequentially("0.057")
    expect(page.locator("[data-key=__creatable__]")).to_have_text("添加：0.057")
    field.press("Enter")
    expect(page.locator(".stMultiSelect").first).to_contain_text("α = 0.057")


def test_menu_of_folded_page_links_is_translated(session_factory):
    session = session_factory("/data", locale="zh-CN", viewport={"width": 770, "height": 720})
    session.page.add_style_tag(content="[data-testid=stTopNavLink] { min-width: 7rem; }")
    menu = session.page.get_by_test_id("stTopNavSection").last
    expect(menu).to_have_text(re.compile(r"^另外 \d 页$"))
    switch_language(session, "en")
    expect(menu).to_have_text(re.compile(r"^\d more$"))


def test_table_heading_is_not_broken_inside_a_chinese_word(session_factory):
    page = session_factory("/compare", locale="zh-CN", viewport={"width": 390, "height": 720}).page
    headings = page.locator("[data-testid=stTable] thead p")
    long_box, short_box = (
        headings.filter(has_text=text).bounding_box() for text in ("奇异值分解", "正规方程")
    )
    assert long_box["height"] == short_box["height"]


def test_the_choice_survives_a_reload_a_restart_and_a_host_without_cookies(browser):
    with run_server() as (address, _):
        session = BrowserSession(browser, address, locale="zh-CN").open_url("/learn")
        switch_language(wait_for_language(session, "zh"), "en")
        session.context.add_init_script(
            """new MutationObserver(() => {
                window.hasShownChinese ||= /学习/.test(document.body?.textContent);
            }).observe(document, {childList: true, subtree: true})"""
        )
    with run_server(port=urlsplit(address).port):
        session.open_url("/learn")
        assert "Learn" in session.text and not session.page.evaluate("window.hasShownChinese")
        session.context.clear_cookies()
        session.open_url("/learn").page.get_by_role("heading", name="Learn", exact=True).wait_for()
        session.context.close()


def test_a_browser_with_no_chinese_font_gets_ours(browser, address, tmp_path, monkeypatch):
    (tmp_path / "fonts.conf").write_text(
        f"<fontconfig><dir>{LATIN_FONT_DIRECTORY}</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    with browser.browser_type.launch(
        executable_path=find_chromium(), args=CHROMIUM_FLAGS, env=environment
    ) as bare_browser:
        session = BrowserSession(bare_browser, address, locale="zh-CN").open_url("/model")
        session.page.wait_for_function(
            "[...document.fonts].some(font => font.unicodeRange.includes('9FFF') && font.status === 'loaded')"
        )
        chart_font = session.page.locator(".marks text").first.get_attribute("font-family")
        first, second = session.page.evaluate(
            """font => ["一", "国"].map(character => {
                const context = new OffscreenCanvas(20, 20).getContext("2d");
                context.font = `16px ${font}`;
                context.fillText(character, 0, 16);
                return context.getImageData(0, 0, 20, 20).data.reduce((sum, value) => sum + value);
            })""",
            chart_font,
        )
        assert second > 2 * first  # a PNG is drawn on such a canvas, and two boxes would have equal ink
        session.page.get_by_test_id("stVegaLiteChart").first.locator(".marks").hover()
        with session.page.expect_download(timeout=TIMEOUT_MILLISECONDS) as download:
            session.page.get_by_role("button", name=translate("Save as SVG")).first.click()
        svg = ElementTree.parse(download.value.path()).getroot()
        assert ";base64,d09GMg" in "".join(svg.itertext())

        monkeypatch.setattr(report, "render_svgs", lambda charts: {})
        with use_language(find_language("zh")):
            html = report.render_report(lr.fit(lr.example(), "price"), lr.example())
        page = session.context.new_page()
        page.set_content(html)
        page.evaluate("document.fonts.ready")
        page.wait_for_function(  # a box is narrower than a Chinese character
            """() => {
                const heading = document.querySelector("h2"), range = new Range();
                range.selectNodeContents(heading);
                const width = parseFloat(getComputedStyle(heading).fontSize) * heading.textContent.length;
                return range.getBoundingClientRect().width > 0.95 * width;
            }"""
        )
