"""No chart can terminate or block the process that requests it."""

import base64
import html
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest

import linreg as lr
from linreg.core import limits
from linreg.export.report import render_report
from linreg.presentation.charts import svg
from linreg.presentation.charts.scatter import build_scatter_chart
from tests.conftest import PROJECT_DIRECTORY
from tests.references import generate_shops


def build_chart(label="x"):
    return build_scatter_chart(pd.DataFrame({label: [1.0, 2.0], "y": [2.0, 3.0]}), label, "y")


def run_script(script):
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=PROJECT_DIRECTORY, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-2000:]
    return result.stdout.split()


@pytest.fixture
def worker_writer(tmp_path, monkeypatch):
    def write_worker(source):
        (tmp_path / "worker.py").write_text(source)
        monkeypatch.setattr(svg, "_WORKER_PATH", tmp_path / "worker.py")

    return write_worker


def test_report_with_control_characters_has_all_its_charts():
    frame = (
        generate_shops(40)
        .rename(columns={"a": "a\x02", "y": "y\x1a\x00\uffff"})
        .replace("north", "no\x1arth")
    )
    report = render_report(lr.fit(frame, "y\x1a\x00\uffff", ["a\x02", "g"]), frame)
    charts = re.findall(r"<svg.*?</svg>", report, re.S)
    assert len(charts) == report.count("<figure") >= 7
    text = "".join(text for chart in charts for text in ElementTree.fromstring(chart).itertext())
    assert "no␚rth" in text
    assert "a␂" in text


def test_truncated_emoji_and_javascript_property_names_are_rendered():
    frame = pd.DataFrame({"level": ["a" + "😀" * 60, "😀" * 60, "\ue000"], "y": [1.0, 2.0, 3.0]})
    charts = {build_scatter_chart(frame, "level", "y"): "a😀😀"}
    charts |= {build_chart(name): name for name in ("constructor", "__proto__", "\ue000😀")}
    svgs = svg.render_svgs(dict.fromkeys(charts, 330))
    for chart, expected in charts.items():
        assert expected in html.unescape(svgs[chart])


def test_notebook_display_renders_a_control_character():
    frame = generate_shops(40).rename(columns={"a": "a\x02"})
    (image,) = re.findall(r'base64,([^"]+)', lr.fit(frame, "y", ["a\x02"])._repr_html_())
    assert "a␂" in base64.b64decode(image).decode()


def test_invalid_chart_does_not_affect_the_others():
    valid = build_chart()
    invalid = replace(valid, template={"mark": "unknown"})
    assert list(svg.render_svgs({invalid: 330, valid: 330})) == [valid]


def test_report_and_notebook_display_survive_a_worker_crash(worker_writer):
    worker_writer('import os; print(\'"<svg>first</svg>"\\n"<svg>cut\', end="", flush=True); os._exit(134)')
    houses = lr.example("houses")
    model = lr.fit(houses, "price")
    report = render_report(model, houses)
    assert "<svg>first</svg>" in report
    assert report.count("could not be drawn") == report.count("<figure") - 1 > 0
    worker_writer("raise SystemExit(1)")
    assert "could not be drawn" in model._repr_html_()


def test_worker_is_killed_at_the_timeout(worker_writer, monkeypatch):
    worker_writer("import threading; threading.Event().wait()")
    monkeypatch.setattr(limits, "CHART_SECONDS", replace(limits.CHART_SECONDS, local=0.2))
    assert svg.render_svgs({build_chart(): 330}) == {}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_report_is_written_under_an_address_space_limit():
    output = run_script("""
import resource, sys
import linreg as lr
from linreg.export.report import render_report
houses = lr.example("houses")
for hard_limit in (resource.RLIM_INFINITY, 6 << 30):
    resource.setrlimit(resource.RLIMIT_AS, (6 << 30, hard_limit))
    report = render_report(lr.fit(houses, "price"), houses)
    print("about 68,000" in report, "<svg" in report, "could not be drawn" in report)
print("vl_convert" in sys.modules)
""")
    assert output == ["True", "True", "False", "True", "False", "True", "False"]
