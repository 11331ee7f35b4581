"""The languages that text can be rendered in: English, and one for each gettext catalog under `locale/`."""

import gettext
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

lazy from babel import Locale
lazy from babel.messages.mofile import write_mo
lazy from babel.messages.pofile import read_po

LOCALE_DIRECTORY = Path(__file__).parent.parent / "locale"


@dataclass(frozen=True)
class Language:
    """A compiled catalog, and the CLDR locale that supplies the names of months and weekdays."""

    translations: gettext.NullTranslations
    locale: str

    @property
    def tag(self) -> str:
        """The BCP 47 tag, as HTML's `lang` attribute takes it."""
        return self.locale.replace("_", "-")


ENGLISH = Language(gettext.NullTranslations(), "en")  # the source language
_language: ContextVar[Language | None] = ContextVar("language", default=None)


def get_language() -> Language:
    """Return the language of the innermost `use_language` block, or else the one that LINREG_LANG selects."""
    return _language.get() or find_language(os.environ.get("LINREG_LANG"))


@contextmanager
def use_language(language: Language) -> Iterator[None]:
    """Render all text in `language` inside the `with` block. A new thread or process does not inherit it."""
    with _language.set(language):
        yield


@lru_cache(maxsize=64)
def find_language(tag: str | None) -> Language:
    """Return the language whose catalog matches the longest prefix of `tag`, or else English.

    `tag` is a BCP 47 tag or a POSIX locale name, such as "zh-Hans-SG" or "zh_CN.UTF-8".
    """
    if not tag:
        return ENGLISH
    locales = {locale.lower(): locale for locale in list_catalog_locales()}
    subtags = re.split(r"[-_.@:]", tag.strip().lower())
    for subtag_count in range(len(subtags), 0, -1):
        if locale := locales.get("_".join(subtags[:subtag_count])):
            return _load_language(locale)
    return ENGLISH


def get_catalog_path(locale: str) -> Path:
    """Return the path of the catalog for the CLDR `locale`, such as "zh" or "pt_BR"."""
    return LOCALE_DIRECTORY / locale / "LC_MESSAGES" / "linreg.po"


@cache
def list_catalog_locales() -> tuple[str, ...]:
    """Return the locales that have a catalog, in alphabetical order."""
    locales = sorted(path.name for path in LOCALE_DIRECTORY.glob("*"))
    return tuple(locale for locale in locales if get_catalog_path(locale).is_file())


@cache
def list_language_names() -> frozendict[str, str]:
    """Return each language's name for itself, by `Language.tag`. No catalog is read."""
    locales = map(Locale.parse, ["en", *list_catalog_locales()])
    return frozendict({str(locale).replace("_", "-"): str(locale.display_name) for locale in locales})


@cache
def list_compact_units(language: Language) -> tuple[tuple[int, str], ...]:
    """Return the magnitudes that `language` abbreviates, with their suffixes, in descending order.

    English has thousands (K, M, B, T), and Chinese has myriads (万, 亿, 万亿).
    """
    if language is ENGLISH:  # avoids importing Babel
        return (10**12, "T"), (10**9, "B"), (10**6, "M"), (10**3, "K")
    patterns = Locale.parse(language.locale).compact_decimal_formats["short"]["other"]
    # A unit starts at the magnitude whose CLDR pattern has one digit, as "0万" does and "00万" does not.
    units = [
        (int(magnitude), pattern.suffix[0])
        for magnitude, pattern in patterns.items()
        if pattern.int_prec[0] == 1 and pattern.suffix[0]
    ]
    return tuple(sorted(units, reverse=True))


@cache
def _load_language(locale: str) -> Language:
    # Compiled in memory, so that there is no .mo file to build, ship or go stale.
    compiled = io.BytesIO()
    with get_catalog_path(locale).open("rb") as file:
        write_mo(compiled, read_po(file, locale))
    compiled.seek(0)
    return Language(gettext.GNUTranslations(compiled), locale)
