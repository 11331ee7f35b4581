"""Fixtures for the tests that run the pages without a browser."""

import pytest

from tests.references import generate_shops
from tests.ui.driver import AppSession


@pytest.fixture
def app():
    """A new session on the Data page."""
    return AppSession()


@pytest.fixture
def expanded_app():
    """A new session in which every expander is open."""
    return AppSession(expand_all=True)


@pytest.fixture
def shops_csv():
    """The text of a CSV file with 150 rows."""
    return generate_shops().to_csv(index=False)
