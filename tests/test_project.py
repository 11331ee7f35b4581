"""The docs, the limits and the package layout match the code."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import pytest

from linreg.core import limits
from tests.browser.driver import PROJECT_DIRECTORY

DOCS = [PROJECT_DIRECTORY / "README.md", *sorted((PROJECT_DIRECTORY / "docs").glob("*.md"))]


def run_python(code, **options):
    process = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=120, **options
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.parametrize("name", ["README.md", "docs/api.md"])
def test_the_examples_run(name, tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (PROJECT_DIRECTORY / name).read_text(encoding="utf-8"), re.S)
    assert blocks
    shutil.copytree(PROJECT_DIRECTORY / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_links_and_images_exist(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_limit_is_stated():
    text = (PROJECT_DIRECTORY / "docs/limits.md").read_text(encoding="utf-8")
    all_limits = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    rows = [
        f"| {limit.description} | {limit.format_amount(limit.shared)} | {limit.format_amount(limit.local)} |"
        for limit in all_limits
    ]
    assert [row for row in rows if row not in text] == []


def test_the_core_imports_no_optional_library():
    loaded = run_python(
        "import sys, linreg as lr; lr.fit(lr.mock(), 'y'); print(*sys.modules)", cwd=PROJECT_DIRECTORY
    ).split()
    assert {"streamlit", "altair", "sklearn", "pydantic", "dask"}.isdisjoint(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit needs Linux")
def test_work_past_a_limit_is_rejected_within_bounded_memory_and_time():
    script = """
import resource, numpy as np, pandas as pd, linreg as lr
from linreg.core import limits
rows = np.arange(20_000)
frame = pd.DataFrame({"id": rows.astype(str), "a": rows % 97, "b": rows % 89, "y": np.sin(rows)})
a, b = lr.category("a"), lr.category("b")
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for operation in [
    lambda: lr.mock(rows=10**9),
    lambda: lr.mock(coefficients=[1] * 10**5),
    lambda: lr.fit(frame, "y", ["id"]),
    lambda: lr.fit(frame, "y", [a, b, lr.interact(a, b)]),
    lambda: lr.fit(frame, "y", [lr.poly("a", 10**9)]),
    lambda: lr.sweep(frame, "y", ["a"], iterations=10**9),
    lambda: lr.sweep(frame, "y", [a], iterations=30_000),
    lambda: lr.sweep(frame, "y", ["a"], alphas=np.linspace(0.1, 1, 10**4)),
    lambda: lr.cross_validate(frame, "y", [a], folds=10_000),
]:
    try:
        with limits.use_shared_mode():
            operation()
    except lr.LinregError as error:
        print(error)
"""
    errors = run_python(script, cwd=PROJECT_DIRECTORY).splitlines()
    assert len(errors) == 9 and all("past the limit of" in error for error in errors)


def test_the_wheel_holds_the_whole_app_under_one_name(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=PROJECT_DIRECTORY,
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    assert {path.name.split("-")[0] for path in (tmp_path / "site").iterdir()} == {"linreg"}
    script = """
import linreg as lr
from linreg.core.paths import APP_DIRECTORY
from streamlit.testing.v1 import AppTest
app = AppTest.from_file(str(APP_DIRECTORY / "app.py"), default_timeout=60).run()
app.switch_page("pages/compare.py").run()
houses = lr.example("houses")
lr.write_report(lr.fit(houses, "price"), houses, "report.html")
print(APP_DIRECTORY, (APP_DIRECTORY / ".streamlit/config.toml").exists(), app.subheader[0].value)
app.button("language zh").click().run()
assert "预测" in app.subheader[0].value
assert (APP_DIRECTORY / "static/chinese.woff2").exists()
"""
    output = run_python(script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert output.strip() == f"{tmp_path / 'site/linreg/_home'} True Predicted price: 293,081.46"


def test_no_directory_holds_more_than_15_modules():
    paths = [
        path
        for name in ("linreg", "tests", "benchmarks")
        for path in (PROJECT_DIRECTORY / name).rglob("*.py")
    ]
    module_counts = Counter(path.parent for path in paths)
    assert [directory for directory, count in module_counts.items() if count > 15] == []
