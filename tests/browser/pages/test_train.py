"""The fields of the Train page in a real browser."""

RATES_LABEL = "Learning rates α (pick, or type your own)"
DEFAULT_RATES = ["0.01", "0.03", "0.1", "0.3", "1", "1.3"]


def get_sweep_rates(session):
    rows = session.page.get_by_test_id("stTable").locator("tbody tr").all_inner_texts()
    return [row.split()[0] for row in rows]


def test_typed_rate_is_added_exactly_or_rejected(session_factory):
    session = session_factory("/train")
    for typed, reason in [("0", "above 0"), ("0.1", "α = 0.1 is already"), ("1", "α = 1 is already")]:
        assert reason in session.enter_text(RATES_LABEL, typed).text
        assert get_sweep_rates(session) == DEFAULT_RATES
    session.page.get_by_label("Clear all").click()
    for typed in ["1", "0.1", "3", ".03"]:
        session.wait_until_idle().enter_text(RATES_LABEL, typed)
    assert get_sweep_rates(session) == ["0.03", "0.1", "1", "3"]
    session.page.keyboard.press("Escape")
    assert get_sweep_rates(session.select_option("Learning rates", "α = 0.003")) == [
        "0.003",
        "0.03",
        "0.1",
        "1",
        "3",
    ]


def test_decimal_comma_is_parsed_in_train_fields(session_factory):
    session = (
        session_factory("/train")
        .toggle_expander("Momentum, mini-batches")
        .select_option("Method", "Momentum")
    )
    assert "With momentum β = 0.5," in session.enter_text("Momentum β", "0,5").text
    assert (
        "A new value of 1,650.5"
        in session.click_text("Scaling side by side").enter_text("New value", "1650,5").text
    )
