"""What users may rely on is `public_api.txt`: see docs/versions.md."""

import importlib
import inspect
import re
from functools import cache

import attrs

from tests.conftest import ROOT
from tests.manual import PACKAGES, WRITTEN, flags_of, spans_of, subcommands, text_of
from vw.difference import Difference
from vw.diffing.comparison import Comparison
from vw.diffing.inputs import InputChange
from vw.frame import standard_registry
from vw.live import client
from vw.recording.replay import Verification
from vw.script.script import Outcome
from vw.standing import Standing
from vw_runtime.city.model import City
from vw_runtime.core.clock import Clock
from vw_runtime.core.draws import Draws
from vw_runtime.core.journal import Journal
from vw_runtime.entities.views import Camera
from vw_runtime.fields.climate import Weather

PINNED = set((ROOT / "tests" / "public_api.txt").read_text(encoding="utf-8").splitlines())
# Users cannot import these classes, but are handed them.
GIVEN_BACK = {
    "sim.journal": Journal,
    "sim.city": City,
    "sim.camera": Camera,
    "sim.standing()": Standing,
    "sim.outcomes()[]": Outcome,
    "sim.weather": Weather,
    "world.clock": Clock,
    "world.draws": Draws,
    "client.camera": client.Camera,
    "client.events()[]": client.Event,
    "vw.verify()": Verification,
    "vw.diff()": Comparison,
    "vw.diff().inputs[]": InputChange,
    "vw.diff().difference": Difference,
}


def exports(package):
    module = importlib.import_module(package)
    return {name: getattr(module, name) for name in module.__all__}


def described(name, thing):
    """With its parameters, if it is a function. An optional one ends in `=`."""
    if not (inspect.isfunction(thing) or inspect.ismethod(thing)):
        return name
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in inspect.signature(thing).parameters.values()
    ]
    return name + str(inspect.Signature(bare)).replace("=0", "=")


@cache
def listed_in_full():
    """Exports, flags and commands: none may be added without being pinned."""
    lines = {described(f"{p}.{name}", it) for p in PACKAGES for name, it in exports(p).items()}
    lines |= {f"{name} {flag}" for name, each in subcommands().items() for flag in flags_of(each)}
    for name, command in standard_registry().all("command").items():
        fields = (f.name + "=" * (f.default is not attrs.NOTHING) for f in attrs.fields(command))
        lines.add(f"do {name}({', '.join(sorted(fields))})")
    return lines


def members():
    """Of these, only the ones that the manual names are pinned."""
    owners = {f"{p}.{name}": it for p in PACKAGES for name, it in exports(p).items()} | GIVEN_BACK
    return {
        described(f"{name}.{member}", getattr(thing, member, None))
        for name, thing in owners.items()
        if inspect.isclass(thing) or inspect.ismodule(thing)
        for member in (*dir(thing), *instance_attributes(thing))
        if not member.startswith("_") or member == "__init__"
        if not inspect.isbuiltin(getattr(thing, member, None))
    }


def instance_attributes(thing):
    """`dir` of a class lacks those that only its methods set."""
    if not inspect.isclass(thing) or not thing.__module__.startswith(PACKAGES):
        return []
    return re.findall(r"\bself\.(\w+)", inspect.getsource(thing))


def test_nothing_that_is_pinned_has_gone_or_changed():
    assert sorted(PINNED - listed_in_full() - members()) == []


def test_every_export_flag_and_command_is_pinned():
    assert sorted(listed_in_full() - PINNED) == []


def test_the_api_page_lists_exactly_what_is_exported():
    sections = dict(each.split("\n", 1) for each in text_of("api.md").split("\n## ")[1:])
    for package in PACKAGES:
        first_cells = "".join(re.findall(r"^\| (`.*?) \|", sections[package], re.M))
        assert set(re.findall(r"`(\w+)`", first_cells)) == set(exports(package))


def test_the_manual_and_the_examples_import_only_what_is_exported():
    ours = "|".join(PACKAGES)
    for path in (*WRITTEN, *(ROOT / "examples").glob("*.py")):
        text = text_of(path)
        assert not re.findall(rf"^(?:from|import) (?:{ours})\.\w+", text, re.M), path.name
        for package, names in re.findall(rf"^from ({ours}) import (\([^)]*\)|.*)", text, re.M):
            assert set(re.findall(r"\w+", names)) <= set(exports(package)), path.name
        if path.name != "architecture.md":  # It is about the inside.
            for package, name in re.findall(r"(?<![\w./-])(vw|vw_runtime|ai)\.(\w+)", text):
                assert name in exports(package), f"{path.name}: {package}.{name}"


def test_the_manual_names_every_flag_and_command():
    words = {word for page in WRITTEN for word in re.findall(r"[\w-]+", text_of(page))}
    options = [each.opts for command in subcommands().values() for each in command.params]
    assert [names for names in options if names[0].startswith("-") and not words & {*names}] == []
    named = {re.split(r"\W", span)[0] for page in WRITTEN for span in spans_of(page)}
    assert sorted(set(standard_registry().all("command")) - named) == []
