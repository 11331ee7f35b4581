"""The manual's labels, section links and quoted output match the product."""

import re

import pytest

import linreg as lr
from tests.browser.driver import PROJECT_DIRECTORY
from tools.catalogs import extract_template

DOCS_DIRECTORY = PROJECT_DIRECTORY / "docs"
PAGES = sorted([*PROJECT_DIRECTORY.glob("*.md"), *DOCS_DIRECTORY.glob("*.md")])


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_section_links_name_a_heading():
    links = [
        (page.parent / target if target else page, anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, anchor) for page, anchor in links if anchor not in list_anchors(page)] == []


@pytest.fixture(scope="module")
def message_ids():
    return {entry.id for entry in extract_template()}


@pytest.mark.parametrize("name", ["guide.md", "gradient-descent.md"])
def test_bold_text_is_a_label_of_the_app(name, message_ids):
    text = " ".join((DOCS_DIRECTORY / name).read_text("utf-8").split())
    labels = {re.sub(r"\d+", "{count}", label) for label in re.findall(r"\*\*(.+?)\*\*", text)}
    assert labels and labels - message_ids == set()


def test_the_quoted_receipt_is_current():
    receipt = lr.read(PROJECT_DIRECTORY / "tests/cases/messy.xlsx").receipt
    assert f"```text\n{receipt}\n```" in (DOCS_DIRECTORY / "reading.md").read_text("utf-8")
