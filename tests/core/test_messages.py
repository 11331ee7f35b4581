import ast
import gettext
import pickle
import string

import pytest

from linreg.core.errors import LinregError
from linreg.core.formatting import format_list, format_row_list
from linreg.core.languages import Language, use_language
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.core.paths import APP_DIRECTORY
from tools.catalogs import extract_template

SOURCE_FILES = sorted([*(APP_DIRECTORY / "linreg").rglob("*.py"), *(APP_DIRECTORY / "pages").glob("*.py")])
TEMPLATE_COUNTS = {"Message": 1, "PluralMessage": 2, "ContextMessage": 2}


class Catalog(gettext.NullTranslations):
    def __init__(self, entries):
        super().__init__()
        self.entries = entries

    def gettext(self, message):
        return self.entries[message]

    def pgettext(self, context, message):
        return self.entries[message]

    def ngettext(self, msgid1, msgid2, n):
        return self.entries[msgid1]


@pytest.fixture(scope="module")
def message_calls():
    return [
        (f"{path.relative_to(APP_DIRECTORY)}:{node.lineno}", node)
        for path in SOURCE_FILES
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in TEMPLATE_COUNTS
    ]


def test_a_message_is_rendered_in_the_language_of_its_reader():
    message = Message("A gap in {rows}.", rows=format_row_list([4, 7, 9]))
    catalog = Catalog(
        {
            "A gap in {rows}.": "{rows} 有缺失值。",
            "row {rows}": "第 {rows} 行",
            "{first}, {second}": "{first}、{second}",
            "{first} and {second}": "{first} 和 {second}",
        }
    )
    with use_language(Language(catalog, "zh")):
        assert str(message) == "第 4、7 和 9 行有缺失值。"
    assert str(message) == "A gap in rows 4, 7 and 9."


@pytest.mark.parametrize(("count", "expected"), [(0, "0 rows"), (1, "1 row"), (1200, "1,200 rows")])
def test_the_count_selects_the_plural_form(count, expected):
    assert str(PluralMessage("{count:,} row", "{count:,} rows", count=count)) == expected


@pytest.mark.parametrize(
    ("items", "options", "expected"),
    [
        ([], {}, ""),
        (["a"], {}, "a"),
        (["a", "b", "c"], {}, "a, b and c"),
        (["a", "b", "c"], {"style": "or"}, "a, b or c"),
        (["a", "b", "c"], {"max_items": 1}, "a and 2 more"),
        (["a", "b"], {"total": 1002}, "a, b and 1,000 more"),
    ],
)
def test_lists(items, options, expected):
    assert str(format_list(items, **options)) == expected


def test_user_text_is_never_a_template():
    names = ["{0}", "{name.__class__}", "%s {"]
    assert str(Message("Use {names}.", names=format_list(names))) == "Use {0}, {name.__class__} and %s {."


def test_an_error_keeps_its_message_across_processes():
    error = LinregError(join_sentences([Message("No {name}.", name="x"), None, "", format_row_list([2])]))
    copy = pickle.loads(pickle.dumps(error))
    assert copy.message == error.message and hash(copy.message) == hash(error.message)
    assert str(copy) == "No x. row 2"


def test_babel_extracts_every_message_id(message_calls):
    non_literals = [
        location
        for location, call in message_calls
        if not all(isinstance(argument, ast.Constant) for argument in call.args)
    ]
    assert non_literals == []
    extracted = {entry.id[0] if entry.pluralizable else entry.id for entry in extract_template() if entry.id}
    assert {call.args[call.func.id == "ContextMessage"].value for _, call in message_calls} == extracted


def test_every_placeholder_has_a_parameter(message_calls):
    mismatches = []
    for location, call in message_calls:
        names = {keyword.arg for keyword in call.keywords}
        for template in () if call.args[0].value == "click" else call.args:  # click fills its own
            placeholders = {
                name for _, name, _, _ in string.Formatter().parse(template.value) if name is not None
            }
            if not all(map(str.isidentifier, placeholders)) or not (None in names or placeholders <= names):
                mismatches.append(location)
    assert mismatches == []
