"""Run as a program: Vega-Lite specs as JSON lines on standard input, one JSON line of SVG for each on output.

vl-convert holds the GIL, never frees its memory, and aborts the process on some errors, so it runs here.
"""

import json
import re
import sys
from typing import Any

# Deferred because `resource` is absent on Windows, and `vl_convert` needs the `sys.path` that `main` sets.
lazy import resource

lazy import vl_convert

# XML forbids these, and vl-convert aborts when it measures them. Control pictures keep labels distinct.
_XML_REPLACEMENTS = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n\r"}
_XML_REPLACEMENTS |= dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)
# Vega looks strings up in plain objects, where these names are always present.
_PROTOTYPE_NAME = re.compile(
    r"constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf|__\w+__"
)
_PRIVATE_USE_CODES = range(0xE000, 0xF900)
_PRIVATE_USE_OR_ASTRAL = re.compile("[\ue000-\uf8ff\U00010000-\U0010ffff]")


def sanitize_strings(value: Any) -> Any:
    """Return the JSON `value` with each string that Vega or XML cannot handle replaced."""
    if isinstance(value, dict):
        return {key: sanitize_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [sanitize_strings(item) for item in value]
    if not isinstance(value, str):
        return value
    return (
        f"{value}\N{ZERO WIDTH SPACE}"
        if _PROTOTYPE_NAME.fullmatch(value)
        else value.translate(_XML_REPLACEMENTS)
    )


def render_svg(spec: dict[str, Any]) -> str | None:
    """Return the SVG of `spec`, or None if it is invalid.

    Vega truncates labels by UTF-16 code unit and fails on a split surrogate pair, so astral characters are
    replaced by single-unit placeholders during rendering.
    """
    spec_json = json.dumps(sanitize_strings(spec), ensure_ascii=False)
    codes = sorted(map(ord, set(_PRIVATE_USE_OR_ASTRAL.findall(spec_json))))
    placeholders = dict(zip(codes, _PRIVATE_USE_CODES, strict=False))
    try:
        svg = vl_convert.vegalite_to_svg(json.loads(spec_json.translate(placeholders)), allowed_base_urls=[])
    except ValueError:
        return None
    return svg.translate({placeholder: code for code, placeholder in placeholders.items()})


def set_resource_limits() -> None:
    """Disable core dumps, and raise the address space limit to its maximum."""
    if sys.platform != "win32":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put the user's data on disk
        # V8 reserves 64 GB of address space at startup, and uses about 100 MB of it.
        _, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (hard_limit, hard_limit))


def main() -> None:
    """Read the parent's `sys.path` from the first input line, and render the spec on each other line.

    Each argument is a directory of fonts. Without a font, a Chinese label is measured a quarter too short.
    """
    sys.path[:], *specs = map(json.loads, sys.stdin.buffer)
    set_resource_limits()
    for font_directory in sys.argv[1:]:
        vl_convert.register_font_directory(font_directory)
    for spec in specs:
        print(json.dumps(render_svg(spec)), flush=True)


if __name__ == "__main__":
    main()
