"""Joins the files in `frontend/` into components, since a component takes one script and no imports."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

_FRONTEND_DIRECTORY = Path(__file__).parent / "frontend"
_IMPORT = re.compile(r'^import \{[^}]*\} from "(?P<path>[^"]+)";$', re.MULTILINE)
_INCLUDE = re.compile(r"<!-- include (?P<path>\S+) -->")
_DOC_COMMENT = re.compile(r"/\*\*.*?\*/", re.DOTALL)


def register_component(name: str) -> Callable[..., Any]:
    """Register the component in the directory `name` of `frontend/`, and return its mount function."""
    directory = _FRONTEND_DIRECTORY / name
    html = _INCLUDE.sub(
        lambda match: _read_text(_FRONTEND_DIRECTORY / match["path"]), _read_text(directory / "main.html")
    )
    style_paths = [*sorted(_FRONTEND_DIRECTORY.glob("stage/*.css")), *sorted(directory.glob("*.css"))]
    return st.components.v2.component(
        f"linreg_{name}",
        html=html,
        css="\n".join(map(_read_text, style_paths)),
        js=_bundle_module(directory / "main.js", set()),
    )


def _bundle_module(path: Path, bundled_paths: set[Path]) -> str:
    """Return the module at `path`, with each import that is not in `bundled_paths` replaced by its source.

    The modules then share one scope, so their top-level names must be distinct.
    """
    if path in bundled_paths:
        return ""
    bundled_paths.add(path)
    source = _DOC_COMMENT.sub("", _read_text(path))
    return _IMPORT.sub(
        lambda match: _bundle_module((path.parent / match["path"]).resolve(), bundled_paths), source
    )


def _read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
