"""The command line. docs/command-line.md describes it."""

import atexit
import gc
import sys
from typing import Any, NoReturn

import click

from linreg.cli.fit import run_fit_command
from linreg.cli.help_text import DescribedCommand, DescribedOption, translate_click_text
from linreg.cli.model_table import run_table_command
from linreg.cli.predict import run_predict_command
from linreg.cli.solve import run_solve_command
from linreg.cli.solvers import run_compare_command, run_sweep_command
from linreg.cli.terminal import print_text, show_progress
from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text, join_sentences
lazy from linreg.cli.launch import launch_app


class _CommandGroup(DescribedCommand, click.Group):
    def main(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Report every input error, click's included, as one message on standard error, with status 2."""
        kwargs["standalone_mode"] = False
        translate_click_text()
        message: Text
        try:
            sys.exit(super().main(*args, **kwargs) or 0)
        except click.Abort:
            sys.exit(130)
        except click.UsageError as error:
            hint = Message("See {command} --help.", command=error.ctx.command_path) if error.ctx else None
            message = join_sentences([error.format_message(), hint])
        except (LinregError, click.ClickException) as error:
            message = error.message
        except MemoryError:
            message = Message("This computer ran out of memory. Add --scan, or choose fewer inputs.")
        print_text(message, to_stderr=True)
        sys.exit(2)


@click.group(
    cls=_CommandGroup,
    commands=[
        run_fit_command,
        run_sweep_command,
        run_compare_command,
        run_predict_command,
        run_solve_command,
        run_table_command,
    ],
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    paragraphs=[Message("A linear-regression workbench. With no command, it opens the app in your browser.")],
    examples=[
        "linreg",
        "linreg fit houses.csv --target price --save model.json --report report.html",
        "linreg predict model.json --set area=1650 --set bedrooms=3",
        "linreg fit --help",
    ],
)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    cls=DescribedOption,
    description=Message("The port to listen on. By default, the first free port from 8501."),
)
@click.option(
    "--no-browser",
    is_flag=True,
    cls=DescribedOption,
    description=Message("Print the app's address, and open no browser."),
)
@click.version_option(
    package_name="linreg", cls=DescribedOption, description=Message("Show the version and exit.")
)
@click.pass_context
def main(context: click.Context, port: int | None, no_browser: bool) -> None:
    """Run a command, or else launch the app. Each parameter is the value of the option that defines it."""
    if context.invoked_subcommand is None:
        launch_app(port, no_browser)
    else:
        # A command has closed its files by then, and the final collections would take a tenth of a second.
        atexit.register(gc.freeze)
        context.with_resource(show_progress())
