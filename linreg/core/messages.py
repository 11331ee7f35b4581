"""User-facing text as data. It is translated and formatted only when `str()` is called on it."""

import gettext
import string
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Literal

from linreg.core.languages import ENGLISH, get_language, use_language

# A plain `str` is text that needs no translation, such as a column name or a formatted number.
type Text = str | Message | TextList | Paragraph

_FULL_WIDTH_PUNCTUATION = frozenset("，。：；？！、（）《》")


class _Renderable:
    def __format__(self, format_spec: str) -> str:
        return format(str(self), format_spec)


@dataclass(frozen=True, init=False)
class Message(_Renderable):
    """A whole sentence or label, with the values of its placeholders.

    Args:
        msgid: The English `str.format` template. It must be a literal, so that Babel can extract it.
        **params: A hashable value for each named placeholder. Values are never read as templates.
    """

    msgid: str
    params: frozendict[str, object]

    def __init__(self, msgid: str, /, **params: object) -> None:
        object.__setattr__(self, "msgid", msgid)
        object.__setattr__(self, "params", frozendict(params))

    def __str__(self) -> str:
        language = get_language()
        if language is ENGLISH:
            return self._translate_template(language.translations).format_map(self.params)
        try:
            return "".join(
                _trim_join_spaces(self._format_parts(self._translate_template(language.translations)))
            )
        except KeyError, ValueError:
            # A message from a saved file may lack a parameter that a later translation uses.
            return render_english(self)

    def _format_parts(self, template: str) -> list[str]:
        """Return the literal text of `template` alternating with its formatted values."""
        parts = [""]
        for literal, name, format_spec, _ in string.Formatter().parse(template):
            parts[-1] += literal
            if name is not None:
                parts += [format(self.params[name], format_spec or ""), ""]
        return parts

    def _translate_template(self, translations: gettext.NullTranslations) -> str:
        return translations.gettext(self.msgid)


@dataclass(frozen=True, init=False)
class PluralMessage(Message):
    """A message whose wording depends on a count.

    Args:
        msgid: The English template for a count of 1.
        msgid_plural: The English template for any other count.
        count: Selects the form. It is also available as the placeholder `{count}`.
        **params: A hashable value for each other placeholder.
    """

    msgid_plural: str
    count: int

    def __init__(self, msgid: str, msgid_plural: str, /, *, count: int, **params: object) -> None:
        super().__init__(msgid, count=count, **params)
        object.__setattr__(self, "msgid_plural", msgid_plural)
        object.__setattr__(self, "count", count)

    def _translate_template(self, translations: gettext.NullTranslations) -> str:
        return translations.ngettext(self.msgid, self.msgid_plural, self.count)


@dataclass(frozen=True, init=False)
class ContextMessage(Message):
    """A message whose English is also that of another message with a different meaning.

    Args:
        context: A literal that names the meaning. It is the catalog's `msgctxt`, and is never displayed.
        msgid: The English template.
        **params: A hashable value for each named placeholder.
    """

    context: str

    def __init__(self, context: str, msgid: str, /, **params: object) -> None:
        super().__init__(msgid, **params)
        object.__setattr__(self, "context", context)

    def _translate_template(self, translations: gettext.NullTranslations) -> str:
        return translations.pgettext(self.context, self.msgid)


@dataclass(frozen=True)
class TextList(_Renderable):
    """Items joined by the language's list patterns: "a, b and c", "a, b or c", or "a, b, c"."""

    items: tuple[Text, ...]
    style: Literal["standard", "or", "comma"] = "standard"

    def __bool__(self) -> bool:
        return bool(self.items)

    def __str__(self) -> str:
        items = [str(item) for item in self.items]
        if len(items) < 2:
            return "".join(items)
        first, second = reduce(_join_list_items, items[:-1]), items[-1]
        if self.style == "or":
            return str(Message("{first} or {second}", first=first, second=second))
        if self.style == "comma":
            return _join_list_items(first, second)
        return str(Message("{first} and {second}", first=first, second=second))


@dataclass(frozen=True)
class Paragraph(_Renderable):
    """Whole sentences in sequence. Build one with `join_sentences`."""

    sentences: tuple[Text, ...]
    separator: str = " "

    def __bool__(self) -> bool:
        return bool(self.sentences)

    def __str__(self) -> str:
        sentences = [str(sentence) for sentence in self.sentences]
        if get_language() is ENGLISH or len(sentences) < 2:
            return self.separator.join(sentences)
        return reduce(self._join_pair, sentences)

    def _join_pair(self, first: str, second: str) -> str:
        if self.separator == "; ":
            return str(Message("{first}; {second}", first=first, second=second))
        if self.separator == ", ":
            return str(ContextMessage("clauses", "{first}, {second}", first=first, second=second))
        return "".join(_trim_join_spaces(["", first, self.separator, second, ""]))


def join_sentences(sentences: Iterable[Text | None], separator: str = " ") -> Paragraph:
    """Join `sentences` with `separator` without rendering them. Empty items and None are skipped."""
    return Paragraph(tuple(sentence for sentence in sentences if sentence), separator)


def get_sentence_separator() -> str:
    """Return what the language puts between sentences, for code that joins rendered text in bulk."""
    return str(ContextMessage("sentences", "{first} {second}", first="", second=""))


def render_english(text: object) -> str:
    """Render `text` in English, for a name that is saved or that a program reads."""
    with use_language(ENGLISH):
        return str(text)


def _trim_join_spaces(parts: list[str]) -> list[str]:
    """Remove each space of a template that Chinese omits beside a value.

    A translator cannot know whether a value is 面积 or "area", and writes the space that "area" needs.

    Args:
        parts: Alternating literal text and values, starting and ending with literal text.
    """
    parts = list(parts)
    for index in range(0, len(parts), 2):
        previous = parts[index - 1] if index else ""
        following = parts[index + 1] if index + 1 < len(parts) else ""
        literal = parts[index]
        if literal.startswith(" ") and _omits_space(previous, literal[1:] or following):
            literal = literal[1:]
        if literal.endswith(" ") and _omits_space(literal[:-1], following):
            literal = literal[:-1]
        parts[index] = literal
    return parts


def _omits_space(left: str, right: str) -> bool:
    if not left or not right:
        return False
    if left[-1] in _FULL_WIDTH_PUNCTUATION or right[0] in _FULL_WIDTH_PUNCTUATION:
        return True
    # Curly quotation marks are full-width in Chinese text, although Unicode calls their width ambiguous.
    return all(
        character in "“”" or unicodedata.east_asian_width(character) in ("W", "F")
        for character in (left[-1], right[0])
    )


def _join_list_items(first: str, second: str) -> str:
    return str(ContextMessage("list", "{first}, {second}", first=first, second=second))
