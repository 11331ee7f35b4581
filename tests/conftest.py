import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

PROJECT_DIRECTORY = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def cases():
    """The directory of small synthetic inputs that other tools misread."""
    return PROJECT_DIRECTORY / "tests" / "cases"


@pytest.fixture(scope="session")
def reference():
    """Third-party data, read in place and never committed."""
    directory = PROJECT_DIRECTORY.parent / "shared" / "reference"
    if not directory.is_dir():
        pytest.skip("the reference data at ../shared/reference is absent")
    return directory


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {report.longrepr}"
    return report
