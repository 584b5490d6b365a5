"""The manual's examples run or parse, the names in it exist, and its links lead somewhere."""

import fnmatch
import re
import shlex
from functools import cache

import attrs
import pytest

import vw
from tests.conftest import ROOT
from tests.manual import (
    PAGES,
    WRITTEN,
    examples,
    flags_of,
    prose_of,
    spans_of,
    subcommands,
    text_of,
)
from vw.frame import standard_registry
from vw_runtime.core.tuning import Tuning

# These pages' Python needs a server or pytest, or its results are checked.
RUN_ELSEWHERE = {
    "client.md": "live/test_client.py",
    "ownership.md": "live/test_owning.py",
    "export.md": "vw/test_reading.py",
    "overlays.md": "vw/test_display.py",
    "testing.md": "vw/goldens/test_workflow.py",
    "tutorial.md": "vw/test_tutorial.py",
}
CAST = '[[actor]]\nname = "ann"\nat = "player"\n'
FILE_ENDINGS = ("py", "md", "toml", "csv", "txt", "vwr", "html", "sqlite", "zip", "png")


def pages_with(*languages, but=None):
    pages = [page for page in WRITTEN if examples(page, *languages) and page.name != but]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    if page.name in RUN_ELSEWHERE:
        assert page.name in (ROOT / "tests" / RUN_ELSEWHERE[page.name]).read_text(encoding="utf-8")
        return
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for example in examples(page, "python"):
        exec(example, names)
    if "register" in names:
        names["register"](registry := standard_registry())
        vw.Simulation(vw.load_slice("guard-post", registry=registry)).step()


def test_the_examples_on_slices_together_make_one_that_passes(tmp_path):
    (path := tmp_path / "all.toml").write_text("\n".join(examples("slices.md", "toml")))
    with vw.Simulation(vw.load_slice(path)) as sim:
        sim.run()
        sim.check()
        assert len(sim.outcomes()) == 6


@pages_with("toml", but="slices.md")
def test_the_toml_examples_are_slices_or_parts_of_one(page, tmp_path):
    for part in examples(page, "toml"):
        text = part if "duration = " in part else f"duration = 60\n{part}\n{CAST}"
        (tmp_path / "example.toml").write_text(text, encoding="utf-8")
        files = re.findall(r'^(?:map|gtfs) = "(.+\..+)"', text, re.MULTILINE)
        for name in files:
            (tmp_path / name).touch()
        scene = vw.load_slice(tmp_path / "example.toml")
        if not files:
            vw.Simulation(scene).close()  # It checks the names on the map.


def subcommand_of(words):
    length = 3 if " ".join(words[:3]) in subcommands() else 2
    assert " ".join(words[:length]) in subcommands(), words
    return subcommands()[" ".join(words[:length])], words[length:]


@pages_with("sh", "console", "")
def test_the_shell_examples_parse(page):
    lines = "".join(examples(page, "sh", "console", "")).replace("\\\n", "").splitlines()
    for line in (line.removeprefix("$ ") for line in lines):
        if line.startswith("vw "):
            command, arguments = subcommand_of(shlex.split(line, comments=True))
            command.make_context("vw", arguments)
        elif chore := re.match(r"python3 tools/dev\.py ([\w-]+)", line):
            assert chore[0] in text_of(ROOT / "tools" / "dev.py")


def test_the_commands_flags_and_slices_in_sentences_exist():
    bundled = {path.stem for path in (ROOT / "tools" / "vw" / "bundled").iterdir()}
    for page in WRITTEN:
        for span in (span for span in spans_of(page) if re.match(r"vw [a-z]", span)):
            command, arguments = subcommand_of(span.split())
            assert {w for w in arguments if w.startswith("--")} <= {*flags_of(command)}, span
        run = re.findall(r"vw (?:run|sweep) ([a-z-]+)(?![\w./-])", text_of(page))
        assert {name for name in run if not name.startswith("-")} <= bundled, page.name


def test_the_tuning_keys_and_events_in_sentences_exist():
    registry = standard_registry()
    known = [*Tuning(registry), *registry.all("event")]
    families = {name.partition(".")[0] for name in known} - {"world", "journal", "population"}
    unknown = []
    for page in WRITTEN:
        for name in (span.partition(" = ")[0] for span in spans_of(page)):
            family, *_, last = name.split(".") if "." in name else ("", "")
            if family in families and re.fullmatch(r"[\w.*<>]+", name) and last not in FILE_ENDINGS:
                pattern = re.sub(r"<\w+>|[A-Z]+", "*", name)
                if not (fnmatch.filter(known, pattern) or fnmatch.filter(known, f"{pattern}.*")):
                    unknown.append(f"{page.name}: {name}")
    assert unknown == []


def test_the_tables_of_commands_give_arguments_that_exist():
    commands = standard_registry().all("command")
    for page in WRITTEN:
        for table in re.findall(r"^\| Command \|.*\n(?:\|.*\n)+", text_of(page), re.MULTILINE):
            for name, given in re.findall(r"`(\w+)\(([\w, ]+)\)`", table):
                fields = attrs.fields_dict(commands[name])
                assert set(given.split(", ")) <= set(fields), f"{page.name}: {name}"


@cache
def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    broken, listed = [], {ROOT / "README.md"}
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = (page.parent / name).resolve() if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name} links to {name}#{anchor}")
            if page.name == "README.md":
                listed.add(target)
    assert broken == []
    assert set(PAGES) <= listed
