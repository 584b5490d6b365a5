"""Reviewing goldens."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vw.cli.declared.options import AsJson, Plugins
from vw.cli.exits import exit_codes

app = Typer()
golden = Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(golden, name="golden", help="Review and accept the goldens that tests found changed.")

Folder = Annotated[
    Path | None, Option("--in", metavar="FOLDER", help="Where to look; by default, the project.")
]


@golden.command()
def review(folder: Folder = None, plugins: Plugins = None, as_json: AsJson = False) -> None:
    """Group the changed goldens, and say where and why each differs."""
    with exit_codes():
        from vw.cli import reviewing

        reviewing.review(folder, plugins or [], as_json)


@golden.command()
def accept(
    which: Annotated[
        list[str],
        Argument(metavar="WHICH...", help="all, motion, outcome, new, a name or a pattern."),
    ],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Replace goldens with what their tests last saw."""
    with exit_codes():
        from vw.cli import reviewing

        reviewing.accept(folder, which, as_json)
