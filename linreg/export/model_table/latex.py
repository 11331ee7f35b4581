r"""Tables as a LaTeX fragment, for `\input`. Only a table that is longer than a page needs a package."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from linreg.core.formatting import measure_width
from linreg.core.messages import Message
from linreg.export.fonts import has_chinese_characters
from linreg.export.model_table.text import render_line
from linreg.presentation.tables.document import Cell, DocumentTable, NumberCell, Row
from linreg.storage.output_kinds import MODEL_TABLE_MARKER

_MAX_FLOAT_LINES = 44
_NOTE_LINE_LENGTH = 90
_MAX_UNWRAPPED_LABEL_LENGTH = 36
_MAX_NORMAL_SIZE_COLUMNS = 4
_MAX_LINE_LENGTH = 90  # in characters of the small font, counting 2 for the padding of each column
_GREEK_NAMES = (
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "mu", "nu", "xi",
    "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
    "Gamma", "Delta", "Theta", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega",
)  # fmt: skip
# The default font encoding prints other glyphs for <, >, | and ", and pdfLaTeX lacks the symbols.
_REPLACEMENTS = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name}"): f"$\\{name}$"
        for name in _GREEK_NAMES
    }
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\`{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
        "λ": r"$\lambda$", "Λ": r"$\Lambda$", "²": "$^2$", "³": "$^3$", "×": r"$\times$", "−": "$-$",
        "≤": r"$\leq$", "≥": r"$\geq$", "√": r"$\surd$", "∞": r"$\infty$", "–": "--", "\ufffd": "?",
    }
)  # fmt: skip


def serialize_latex(tables: Sequence[DocumentTable]) -> bytes:
    """Return a .tex file with `tables`."""
    comments = [MODEL_TABLE_MARKER, Message(r"Include this file in your document with \input.")]
    tables = [part for table in tables for part in _split_wide_table(table)]
    body = "\n\n".join(map(_format_table, tables))
    if any(map(_is_longer_than_page, tables)):
        comments.append(Message(r"It needs \usepackage{{longtable}}."))
    if has_chinese_characters(body):
        comments.append(Message(r"Its Chinese text needs \usepackage{{ctex}}, and XeLaTeX or LuaLaTeX."))
    elif re.search("[^\x00-\u017f\u2013-\u2026€]", body):
        comments.append(Message("Some names need XeLaTeX or LuaLaTeX, with a font that has their letters."))
    return "".join([*(f"% {render_line(comment)}\n" for comment in comments), body, "\n"]).encode()


def escape_latex(text: object) -> str:
    """Render `text`, and return the LaTeX that prints it literally."""
    escaped = re.sub("-(?=-)", "-\0", render_line(text)).translate(_REPLACEMENTS)
    return escaped.replace("\0", "{}")  # two hyphens would be joined into a dash


def _split_wide_table(table: DocumentTable) -> Iterator[DocumentTable]:
    """Yield parts that fit the width of a page. Each repeats the labels, and the last has the notes."""
    lines = [table.headings, *(row for group in table.row_groups for row in group)]
    label_width, *widths = (
        max(measure_width(cell) for cell in column) + 2 for column in zip(*lines, strict=True)
    )
    free_width = _MAX_LINE_LENGTH - min(label_width, _MAX_UNWRAPPED_LABEL_LENGTH)
    column_count = len(widths) if sum(widths) <= free_width else max(free_width // max(widths), 1)
    for start in range(1, len(widths) + 1, column_count):
        columns = slice(start, start + column_count)
        groups = [[[row[0], *row[columns]] for row in rows if any(row[columns])] for rows in table.row_groups]
        yield replace(
            table,
            title=table.title if start == 1 else Message("{title} (continued)", title=table.title),
            headings=[table.headings[0], *table.headings[columns]],
            row_groups=[rows for rows in groups if rows],
            notes=table.notes if columns.stop > len(widths) else [],
        )


def _is_longer_than_page(table: DocumentTable) -> bool:
    note_line_count = sum(measure_width(note) // _NOTE_LINE_LENGTH + 1 for note in table.notes)
    return table.row_count + note_line_count > _MAX_FLOAT_LINES


def _format_table(table: DocumentTable) -> str:
    label_length = max(measure_width(row[0]) for rows in table.row_groups for row in rows)
    label_column = "l" if label_length <= _MAX_UNWRAPPED_LABEL_LENGTH else r"p{0.35\linewidth}"
    columns = f"{{{label_column}{'c' * (len(table.headings) - 1)}}}"
    size = [r"\footnotesize\setlength{\tabcolsep}{4pt}"] * (len(table.headings) > _MAX_NORMAL_SIZE_COLUMNS)
    caption = rf"\caption{{{escape_latex(table.title)}}}"
    header = [r"\hline", _format_row(table.headings), r"\hline"]
    body = [line for rows in table.row_groups for line in _format_row_group(rows)]
    notes = [r"\begin{flushleft}\footnotesize", *(rf"{escape_latex(note)}\par" for note in table.notes)]
    notes.append(r"\end{flushleft}")
    if _is_longer_than_page(table):
        start = [r"\begingroup", *size, rf"\begin{{longtable}}{columns}", rf"{caption} \\"]
        header = [*header, r"\endfirsthead", *header, r"\endhead"]
        return "\n".join([*start, *header, *body, r"\end{longtable}", *notes, r"\endgroup"])
    start = [
        r"\begin{table}[htbp]",
        r"\centering",
        caption,
        r"\smallskip",
        *size,
        r"\makebox[\linewidth]{%",  # a wide table extends into both margins
        rf"\begin{{tabular}}{columns}",
    ]
    return "\n".join([*start, *header, *body, r"\end{tabular}}", *notes, r"\end{table}"])


def _format_row_group(rows: Sequence[Row]) -> list[str]:
    """A star forbids a page break between a row and the unlabelled row that continues it."""
    stars = ["" if next_row[0] else "*" for next_row in rows[1:]]
    return [*(_format_row(row) + star for row, star in zip(rows, [*stars, ""], strict=True)), r"\hline"]


def _format_row(row: Row) -> str:
    line = " & ".join(map(_format_cell, row))
    # The \\ of the previous row would read a leading [ or * as its argument.
    return rf"{'{}' * line.lstrip().startswith(('[', '*'))}{line} \\"


def _format_cell(cell: Cell) -> str:
    if not isinstance(cell, NumberCell):
        return escape_latex(cell)
    mantissa, _, exponent = cell.digits.replace(",", "{,}").partition("e")
    number = rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa
    stars = f"{{}}^{{{cell.stars}}}" if cell.stars else ""
    return f"${cell.brackets[:1]}{number}{cell.brackets[1:]}{stars}$"
