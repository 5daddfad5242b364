"""What every command does alike: its help, its errors and its exit status."""

import gc
import re
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from idtools.core.errors import IdtoolsError, OutputClosed, describe
from idtools.core.machine import prepare_process
from idtools.core.presets import bundled_models

BAD_DATA, INTERRUPTED = 1, 130
_NAMES_A_PATH = re.compile("FILE|DIR|MODEL|FIRST")


def complain(message: str) -> None:
    """One line on stderr, in which no character of the input can act on a terminal."""
    safe = "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in message)
    click.echo(f"{click.get_current_context().command.name}: {safe}", err=True)


def _paths(parameter: click.Parameter, ctx: click.Context, start: str) -> list[Any]:
    """What a shell offers for an option that takes a path, or the name of something bundled."""
    from click.shell_completion import CompletionItem

    if parameter.metavar != "MODEL":
        return [CompletionItem(start, "file")]
    bundled = (CompletionItem(name) for name in bundled_models() if name.startswith(start))
    return [CompletionItem(start, "dir"), *bundled]


class Filter(click.Command):
    """`examples` pairs a remark with a command line; --help and the man page end with them."""

    def __init__(
        self, *arguments: Any, examples: Sequence[tuple[str, str]], **options: Any
    ) -> None:
        options["context_settings"] = {"help_option_names": ["-h", "--help"]}
        super().__init__(*arguments, **options)
        self.examples = examples
        for parameter in self.params:
            if _NAMES_A_PATH.search(parameter.metavar or "") and parameter.type is click.STRING:
                parameter.shell_complete = partial(_paths, parameter)  # type: ignore[method-assign]

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write("\nExamples:\n")
        for remark, line in self.examples:
            formatter.write(f"  # {remark}\n  {line}\n")

    def main(self, *arguments: Any, **options: Any) -> Any:
        return super().main(*arguments, **{"prog_name": self.name, **options})

    def invoke(self, ctx: click.Context) -> None:
        prepare_process()
        try:
            super().invoke(ctx)
        except OutputClosed:
            return
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except (IdtoolsError, OSError, MemoryError) as error:
            complain(describe(error))
            sys.exit(BAD_DATA)
        finally:
            # This spares the last collections at exit. Without them, Triton reports leaks.
            if "triton" not in sys.modules:
                gc.freeze()
