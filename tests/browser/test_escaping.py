"""Users' names and levels stay text on every page."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground_driver import PlaygroundDriver
from tests.references import generate_shops

MARKUP_SELECTOR = (
    "img, del, em, .katex, [data-testid=stMarkdownContainer] a, [data-testid=stCaptionContainer] a"
)
BOLD_LEVEL = "**south**"
FILE_NAME = "_shops_ ~~1~~ <em>.csv"


@pytest.fixture
def names(address):
    decoy_url = f"{address}/decoy"
    return {
        "a": f"![x]({decoy_url}.png) **b** <img src={decoy_url}>",
        "b": 'cost ($) vs price ($) "q" it\'s \\ a.b[0]',
        "g": "image",
        "h": ":smile: :red[x] :material/home: www.localhost a@localhost.test -> -- `c`",
        "w": "面积" + "很长" * 99,
        "y": "# 1. _y_ ~~z~~ | &amp; =1+1",
    }


@pytest.fixture
def session(session_factory, address, names, tmp_path):
    """A session with a table of `names`. Teardown asserts that no name or level caused a request."""
    frame = generate_shops(60)
    frame["y"] += 3 * (frame["a"] - 5) ** 2  # a curve for the search to find
    frame = frame.replace({"north": f"{address}/decoy.gif", "south": BOLD_LEVEL}).rename(columns=names)
    frame.to_csv(tmp_path / FILE_NAME, index=False)
    session = session_factory(reduced_motion="reduce").click_text("Upload").upload_file(tmp_path / FILE_NAME)
    yield session
    assert not [url for url in session.requests if "decoy" in url]


def assert_plain_text(session, expected_texts, selector="[data-testid=stMain]"):
    """Assert that the element `selector` has each of `expected_texts`, and that the page has no markup."""
    actual_text = session.page.locator(selector).inner_text()
    assert [text for text in expected_texts if text not in actual_text] == []
    expect(session.page.get_by_test_id("stMain").locator(MARKUP_SELECTOR)).to_have_count(0)


def test_names_are_escaped_on_data_and_the_descent_pages(session, names):
    titles = session.page.locator("g.role-axis-title text").all_text_contents()
    assert {names[key] for key in "abghy"} <= set(titles)
    expect(session.get_chart_marks("symbol")).to_have_count(60)
    session.get_chart_marks("symbol", chart_index=2).first.hover(force=True)
    assert_plain_text(session.toggle_expander("Curves, logs"), names.values())

    playground = PlaygroundDriver(session.click_text("Playground"))
    assert playground.root.locator("option").all_text_contents() == [names[key] for key in "abghw"]
    playground.root.locator("select").select_option(names["a"])
    assert_plain_text(session.wait_until_idle(), [FILE_NAME, names["a"], names["y"]], ".stage")

    assert_plain_text(session.open_page("Train").toggle_expander("The iteration log"), names.values())
    assert_plain_text(session.click_text("Scaling side by side"), names.values())
    assert_plain_text(session.open_page("Compare"), names.values())
    assert_plain_text(session.open_page("Learn").click_text("One step with your numbers"), names.values())


def test_names_are_escaped_on_the_analysis_pages(session, names):
    session.open_page("Model").toggle_expander("Coefficients, tests and measures of fit").toggle_expander(
        "Diagnostic plots"
    )
    assert_plain_text(session, [*names.values(), BOLD_LEVEL])
    session.click_text("Find a better model").page.get_by_role("button", name="Use this model").wait_for()
    assert names["a"] in "".join(session.page.locator("[class*=st-key-search-step]").all_inner_texts())
    assert_plain_text(session, names.values())

    assert_plain_text(session.open_page("Predict"), [*names.values(), BOLD_LEVEL])
    session.click_text("Many cases").click_text("Type or paste")
    assert_plain_text(session, names.values())
    assert_plain_text(session.click_text("What would it take?"), names.values())
    assert_plain_text(session.open_page("Report"), [*names.values(), BOLD_LEVEL])
    assert_plain_text(session.toggle_expander("Show the code"), names.values())


def test_no_tooltip_is_titled_with_a_column_name(session, names):
    """Vega loads the value of an entry that is titled "image" as a URL."""
    for page_name in ("Data", "Model", "Predict"):
        marks = session.open_page(page_name).page.locator("g.role-mark > *")
        titles = marks.evaluate_all(
            "marks => marks.flatMap(mark => Object.keys(mark.__data__.tooltip ?? {}))"
        )
        assert titles
        assert set(titles).isdisjoint(names.values())


def test_names_are_escaped_in_filters_and_the_undo_notice(session, names):
    session.toggle_expander("Keep rows where").select_option("Add a filter on", names["g"])
    session.select_option("Levels of image to keep", BOLD_LEVEL)
    session.select_option("Add a filter on", names["a"]).enter_text("From", 2)
    assert_plain_text(session, [names["a"], BOLD_LEVEL], ".st-key-open-filters")
    assert_plain_text(session.open_page("Report"), [BOLD_LEVEL])

    session.open_page("Model").page.get_by_role("button", name="Add the square of").first.click()
    assert_plain_text(session.wait_until_idle(), [names["a"]], ".st-key-notice")
