"""The `ashcore` command. Each command's module loads only when it is called, to start quickly."""

import importlib
import io
import sys
from typing import Any

import click

from ashcore import __version__
from ashcore.cli.common import EXIT_UNUSABLE
from ashcore.errors import InputError

_MODULE_OF_COMMAND = {
    "new": "new",
    "run": "analyses",
    "status": "analyses",
    "freeze": "freeze",
    "verify": "review",
    "diff": "review",
    "numbers": "typed_numbers",
    "pdf": "printing",
    "epub": "printing",
    "translations": "translations",
    "fight": "fight",
    "story": "story",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF_COMMAND)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF_COMMAND:
            return None
        module = importlib.import_module(f"ashcore.cli.{_MODULE_OF_COMMAND[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Pipes get UTF-8 in any locale; a terminal keeps its own encoding.
                encoding = None if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(EXIT_UNUSABLE)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ashcore")
def main() -> None:
    """Books whose numbers are computed at build time, and tools to measure game design.

    Exit status: 0 success, 1 a finding or something undecided, 2 unusable input.
    """
