"""Reading the manual, and the command line that it describes."""

import re
from functools import cache

import typer

from tests.conftest import ROOT
from vw.cli.app import app

PAGES = [ROOT / "README.md", ROOT / "SPEC.md", *sorted((ROOT / "docs").glob("*.md"))]
GENERATED = ("tuning.md", "journal.md")
WRITTEN = [page for page in PAGES if page.name not in GENERATED]
PACKAGES = ("vw", "vw_runtime", "ai", "population")
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def examples(page, *languages):
    return [code for language, code in _BLOCK.findall(text_of(page)) if language in languages]


def prose_of(page):
    return _BLOCK.sub("", text_of(page))


def spans_of(page):
    """What stands between backticks in the page's sentences and tables."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose_of(page))]


@cache
def subcommands():
    """The parser of each, by its words: `vw`, `vw run`, `vw golden accept`."""
    found, waiting = {}, [("vw", typer.main.get_command(app))]
    while waiting:
        name, found_one = waiting.pop()
        found[name] = found_one
        waiting += [(f"{name} {k}", v) for k, v in getattr(found_one, "commands", {}).items()]
    return found


def flags_of(subcommand):
    names = (name for each in subcommand.params for name in (*each.opts, *each.secondary_opts))
    return [name for name in names if name.startswith("-")]
