"""`vw golden review` and `vw golden accept`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import attrs

from vw.cli.exits import BAD_INPUT, FAILED, tell
from vw.cli.lines import print_json
from vw.goldens import store
from vw.goldens.attribution import attribute
from vw.goldens.comparison import TITLES, Change, Group, compare
from vw.goldens.model import Candidate, Golden
from vw.plugins import load_plugins
from vw.wording import printable
from vw_runtime import InputError, Registry
from vw_runtime.core.errors import unknown_name


@attrs.frozen
class _Changed:
    name: str
    path: Path
    old: Golden | None
    candidate: Candidate
    change: Change

    def answers_to(self, word: str) -> bool:
        return (
            word in ("all", self.change.group, self.name)
            or fnmatchcase(self.path.stem, word)
            or Path(word).resolve() == self.path.resolve()
        )


def _find(folder: Path | None) -> tuple[list[_Changed], bool]:
    """The changed goldens, and whether all could be read. One bad file hides no others."""
    root = folder or store.project_folder()
    found, all_read = [], True
    for path in store.changed_goldens(root):
        try:
            old, candidate = store.read_golden(path), store.read_candidate(path)
        except InputError as error:
            tell(str(error))
            all_read = False
            continue
        if change := compare(old, candidate.golden):
            name = path.relative_to(root).with_suffix("").as_posix()
            found.append(_Changed(name, path, old, candidate, change))
    return found, all_read


def review(folder: Path | None, plugin_names: Sequence[str], as_json: bool) -> None:
    plugins = load_plugins(*plugin_names)
    changed, all_read = _find(folder)
    groups: dict[str, list[dict[str, Any]]] = {group.value: [] for group in Group}
    for group in Group:
        members = [one for one in changed if one.change.group is group]
        if members and not as_json:
            print(f"{TITLES[group]} ({len(members)}): vw golden accept {group}")
        for one in members:
            groups[group].append(entry := _entry(one, plugins))
            if not as_json:
                _print_entry(entry)
    if as_json:
        print_json({"changed": len(changed), "groups": groups})
    elif all_read and not changed:
        print("no golden was changed when its test last ran")
    if changed or not all_read:
        raise SystemExit(FAILED if all_read else BAD_INPUT)


def _entry(one: _Changed, plugins: Registry) -> dict[str, Any]:
    cause = one.old and attribute(one.path, one.old, one.candidate, plugins)
    return {
        "name": one.name,
        "path": str(one.path),
        "kind": one.candidate.golden.kind,
        "first_difference": one.change.first_difference,
        "cause": cause and attrs.asdict(cause),
    }


def _print_entry(entry: dict[str, Any]) -> None:
    lines = [f"  {entry['name']}"]
    if cause := entry["cause"]:
        lines.append(f"    first  {entry['first_difference']}")
        if cause["first_value"]:
            lines.append(f"    value  {cause['first_value']}")
        lines.append(f"    cause  {cause['text']}")
    print("\n".join(map(printable, lines)), flush=True)


def accept(folder: Path | None, which: Sequence[str], as_json: bool) -> None:
    changed, all_read = _find(folder)
    groups = ["all", *(group.value for group in Group)]
    for word in which:
        if word not in groups and not any(one.answers_to(word) for one in changed):
            known = [*groups, *(one.path.stem for one in changed)]
            raise InputError(f"{unknown_name('changed golden', word, known)} (none was accepted)")
    chosen = [one for one in changed if any(map(one.answers_to, which))]
    for one in chosen:
        store.accept(one.path, one.candidate)
    left = len(changed) - len(chosen)
    if as_json:
        print_json({"accepted": [one.name for one in chosen], "left": left})
    else:
        for one in chosen:
            print(printable(f"accepted {one.name}"))
        print(f"{len(chosen)} accepted, {left} left to review")
    if not all_read:
        raise SystemExit(BAD_INPUT)
