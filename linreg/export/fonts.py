"""The bundled Chinese font, for an HTML file that may be opened on a machine with none."""

import base64
import re

from linreg.core.paths import FONT_DIRECTORY

_CHINESE_CHARACTER = re.compile("[\u4e00-\u9fff]")
_FONT_RULE = """@font-face {{
font-family: "linreg Chinese"; unicode-range: U+3000-9FFF, U+FF00-FFEF;
src: local("PingFang SC"), local("Microsoft YaHei"), url(data:font/woff2;base64,{content});
}}
"""


def has_chinese_characters(text: str) -> bool:
    """Return whether `text` has a Chinese character, ours or in a user's names."""
    return bool(_CHINESE_CHARACTER.search(text))


def embed_chinese_font(html: str) -> str:
    """Return the page `html`, with the font if it needs it.

    Its font lists must start with "linreg Chinese". As a fallback, Chromium draws some bold text as boxes.
    """
    if not has_chinese_characters(html):
        return html
    content = base64.b64encode((FONT_DIRECTORY / "chinese.woff2").read_bytes()).decode()
    html = html.replace("default-src 'none';", "default-src 'none'; font-src data:;", 1)
    return html.replace("</style>", _FONT_RULE.format(content=content) + "</style>", 1)
