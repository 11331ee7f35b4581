"""`python -m tools.catalogs [LOCALE ...]` updates each catalog from the source, and lists what it lacks.

A LOCALE that has no catalog gets an empty one. The exit status is 1 if any message needs a translator.
"""

import string
import sys
from difflib import get_close_matches
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from linreg.core.languages import get_catalog_path, list_catalog_locales
from linreg.core.paths import APP_DIRECTORY

_KEYWORDS = {"Message": (1,), "PluralMessage": (1, 2), "ContextMessage": ((1, "c"), 2)}

type Key = tuple[str | None, str | tuple[str, ...]]  # the context, and the msgid with any plural


def extract_template() -> Catalog:
    """Return the source's messages. A location has no line number, which any edit would change."""
    template = Catalog()
    for directory in ("linreg", "pages"):
        calls = extract_from_dir(
            APP_DIRECTORY / directory,
            [("**.py", "python")],
            keywords=_KEYWORDS,
            comment_tags=["Translators:"],
            strip_comment_tags=True,
        )
        for path, _, msgid, comments, context in calls:
            template.add(
                msgid, None, [(f"{directory}/{path}", None)], auto_comments=comments, context=context
            )
    return template


def update_catalog(catalog: Catalog, template: Catalog) -> Catalog:
    """Return the messages of `template`, with their translations from `catalog`.

    A reworded message gets the translation of the most similar stale message, and is marked fuzzy.
    """
    entries, expected = _index_entries(catalog), _index_entries(template)
    stale = {_get_singular(entry): entry for key, entry in entries.items() if key not in expected}
    catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
    catalog.obsolete.clear()
    for key, entry in _index_entries(catalog).items():
        entry.flags &= {"fuzzy"}  # Babel takes "{share}% of" for a printf template
        previous = entries.get(key)
        if previous is None and (matches := get_close_matches(_get_singular(entry), stale, 1)):
            translation = _list_forms(stale[matches[0]].string)[0]
            entry.string = (translation,) * catalog.num_plurals if entry.pluralizable else translation
            entry.flags.add("fuzzy")
            entry.previous_id = matches
        elif previous and entry.fuzzy:
            entry.previous_id = previous.previous_id
    return catalog


def find_problems(catalog: Catalog, template: Catalog) -> list[tuple[str, str]]:
    """Return the problem and the msgid of each message that is wrong in `catalog`, given `template`."""
    entries, expected = _index_entries(catalog), _index_entries(template)
    problems = [("stale", _get_singular(entry)) for key, entry in entries.items() if key not in expected]
    problems += [("stale", _get_singular(entry)) for entry in catalog.obsolete.values()]
    for key, source in expected.items():
        entry = entries.get(key)
        if entry is None or not all(form.strip() for form in _list_forms(entry.string)):
            problems.append(("untranslated", _get_singular(source)))
        elif entry.fuzzy:
            problems.append(("fuzzy", _get_singular(source)))
        elif not _has_same_placeholders(entry):
            problems.append(("different placeholders", _get_singular(source)))
    return problems


def read_catalog(path: Path) -> Catalog:
    """Parse the .po file at `path`. A syntax error raises `PoFileError`."""
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def _has_same_placeholders(entry: Message) -> bool:
    """The last form needs every placeholder of the English plural. Any form may omit or add the count."""
    try:
        translations = [_parse_placeholders(form) for form in _list_forms(entry.string)]
    except ValueError:
        return False
    sources = [_parse_placeholders(form) for form in _list_forms(entry.id)]
    allowed = set().union(*sources)
    if entry.pluralizable:
        allowed |= {("count", "", None), ("count", ",", None)}
    return translations[-1] >= sources[-1] and all(placeholders <= allowed for placeholders in translations)


def _parse_placeholders(template: str) -> set[tuple[str, str | None, str | None]]:
    fields = string.Formatter().parse(template)
    return {(name, spec, conversion) for _, name, spec, conversion in fields if name is not None}


def _index_entries(catalog: Catalog) -> dict[Key, Message]:
    return {
        (entry.context, entry.id if isinstance(entry.id, str) else tuple(entry.id)): entry
        for entry in catalog
        if entry.id
    }


def _list_forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def _get_singular(entry: Message) -> str:
    return _list_forms(entry.id)[0]


def main(new_locales: list[str]) -> int:
    """Update every catalog, create one for each of `new_locales`, and return the exit status."""
    template, status = extract_template(), 0
    for locale in sorted({*list_catalog_locales(), *new_locales}):
        path = get_catalog_path(locale)
        catalog = read_catalog(path) if path.exists() else Catalog(locale, project="linreg", fuzzy=False)
        catalog = update_catalog(catalog, template)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            write_po(file, catalog, width=0, include_previous=True, include_lineno=False)
        problems = find_problems(catalog, template)
        for problem, msgid in problems:
            print(f"{locale}: {problem}: {msgid!r}")
        print(f"{path}: {len(catalog)} messages, {len(problems)} to translate")
        status |= bool(problems)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
