"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RecordingPath = Annotated[Path, Argument(metavar="REC", help="A .vwr recording.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
AsMarkdown = Annotated[bool, Option("--markdown", help="Print a page of documentation.")]
Containing = Annotated[str, Argument(metavar="[TEXT]", help="Only names that contain this.")]
Plugins = Annotated[
    list[str] | None,
    Option("--plugin", metavar="FILE", help="A Python file or module to load; may be repeated."),
]
