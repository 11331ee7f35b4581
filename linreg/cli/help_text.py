"""click classes whose help is made of messages, which are rendered only when the help is shown."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import click

from linreg.core.formatting import measure_width
from linreg.core.languages import get_language
from linreg.core.messages import ContextMessage, Message, Text

_PADDING = "\0"
# Each msgid is click's exact text. They are listed only for Babel to extract: click fills the placeholders.
CLICK_MESSAGES = (
    ContextMessage("click", "Usage:"),
    ContextMessage("click", "Options"),
    ContextMessage("click", "Commands"),
    ContextMessage("click", "Got unexpected extra argument ({args})"),
    ContextMessage("click", "Got unexpected extra arguments ({args})"),
    ContextMessage("click", "Did you mean {possibility}?"),
    ContextMessage("click", "(Did you mean one of: {possibilities}?)"),
    ContextMessage("click", "Invalid value: {message}"),
    ContextMessage("click", "Invalid value for {param_hint}: {message}"),
    ContextMessage("click", "Missing argument"),
    ContextMessage("click", "Missing option"),
    ContextMessage("click", "No such option {name!r}."),
    ContextMessage("click", "No such command {name!r}."),
    ContextMessage("click", "Option {name!r} does not take a value."),
    ContextMessage("click", "Option {name!r} requires an argument."),
    ContextMessage("click", "Option {name!r} requires {nargs} arguments."),
    ContextMessage("click", "{value!r} is not one of {choices}."),
    ContextMessage("click", "{value!r} is not a valid {number_type}."),
    ContextMessage("click", "{value} is not in the range {range}."),
    ContextMessage("click", "required"),
    ContextMessage("click", "default: {default}"),
)


def translate_click_text() -> None:
    """Make click look its words up in the catalog of the current language, and not in a .mo file."""
    for module in (click.core, click.exceptions, click.formatting, click.parser, click.types):
        vars(module).update(_=_translate_text, ngettext=_translate_plural)


def _translate_text(msgid: str) -> str:
    return get_language().translations.pgettext("click", msgid)


def _translate_plural(msgid: str, msgid_plural: str, count: int) -> str:
    return _translate_text(msgid if count == 1 else msgid_plural)


def _pad_wide_characters(text: Text) -> str:
    """click wraps by the number of characters, so each one that takes two columns gets a second."""
    return "".join(character + _PADDING * (measure_width(character) - 1) for character in str(text))


class DescribedOption(click.Option):
    """An option with the help `description`. A `SectionedCommand` lists it under the title `section`."""

    def __init__(self, *args: Any, description: Text, section: Text = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.description, self.section = description, section

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        """Return the option's flags and its rendered help, for click's context `ctx`."""
        self.help = _pad_wide_characters(self.description)
        return super().get_help_record(ctx)


class DescribedCommand(click.Command):
    """A command whose help is `paragraphs`, followed by the command lines in `examples`."""

    def __init__(
        self, *args: Any, paragraphs: Sequence[Message], examples: Sequence[str], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.paragraphs, self.examples = paragraphs, examples

    def get_help(self, ctx: click.Context) -> str:
        """Return the help for click's context `ctx`, without the padding that its wrapping needed."""
        if help_option := self.get_help_option(ctx):
            help_option.help = str(Message("Show this message and exit."))
        return super().get_help(ctx).replace(_PADDING, "")

    def get_short_help_str(self, limit: int = 45) -> str:
        """Return the first paragraph, truncated to `limit` characters."""
        self.help = str(self.paragraphs[0])
        return super().get_short_help_str(limit)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the paragraphs and examples to `formatter`, for click's context `ctx`."""
        # click does not rewrap a paragraph that starts with \b.
        examples = "\n".join(["\b", str(Message("Examples:")), *(f"  {line}" for line in self.examples)])
        self.help = "\n\n".join([*map(_pad_wide_characters, self.paragraphs), examples])
        super().format_help_text(ctx, formatter)


class SectionedCommand(DescribedCommand):
    """A command whose help lists its options under their sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write each section to `formatter`, for click's context `ctx`."""
        options = [param for param in self.params if isinstance(param, DescribedOption)]
        for title, members in groupby(options, lambda option: option.section):
            with formatter.section(str(title)):
                formatter.write_dl([record for option in members if (record := option.get_help_record(ctx))])
