"""Tables as an HTML file that opens offline."""

from collections.abc import Sequence

from linreg.export.templates import render_template
from linreg.presentation.tables.document import DocumentTable
from linreg.storage.output_kinds import MODEL_TABLE_MARKER


def serialize_html(tables: Sequence[DocumentTable]) -> bytes:
    """Return an .html file with `tables`."""
    html = render_template("model_table.html.jinja", tables=tables, generator=MODEL_TABLE_MARKER)
    return html.encode(errors="replace")  # a file name may contain surrogates
