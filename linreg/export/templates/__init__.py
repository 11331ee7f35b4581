"""The Jinja templates in this directory. Every value in an HTML template is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from linreg.core.languages import get_language
from linreg.export.fonts import embed_chinese_font

_ENVIRONMENT = Environment(
    loader=PackageLoader("linreg.export"),
    autoescape=select_autoescape(["html.jinja"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render_template(file_name: str, /, **variables: object) -> str:
    """Render the template in `file_name` with these `variables`."""
    text = _ENVIRONMENT.get_template(file_name).render(variables, language_tag=get_language().tag)
    return embed_chinese_font(text) if file_name.endswith(".html.jinja") else text
