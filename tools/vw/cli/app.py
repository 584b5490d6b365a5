"""The `vw` command, put together from its groups of commands."""

from typing import Annotated

import typer
from typer import Option

from vw.cli.declared import (
    drawing,
    explaining,
    goldens,
    reading,
    reference,
    runs,
    serving,
    sweeps,
    viewing,
)

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for group in (runs, sweeps, reading, explaining, goldens, drawing, viewing, serving, reference):
    app.add_typer(group.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        from vw.version import SIMULATION_VERSION

        print(f"vw-runtime {version('vw-runtime')} (simulation version {SIMULATION_VERSION})")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A deterministic, headless living city. Try: vw run street --record run.vwr"""
