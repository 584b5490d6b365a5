import pytest

import vw
from tests.vw.scenes import SHOT
from vw_runtime import InputError, NameStem, Registry, StoryEvent, World

SLIPS = [
    ({"event": "event.ignored", "reason": "by_choise"}, "'by_choice'"),
    ({"event": "lod.changed", "tier": "naer"}, "'near'"),
    ({"tier": "naer"}, "'near'"),
    ({"event": "task.started", "task": "flea"}, "'flee'"),
    ({"event": "task.ended", "by": "flea"}, "'flee'"),
    ({"event": "task.started", "entity": "vistor-3"}, "'visitor-3'"),
    ({"event": "event.missed"}, "trace"),
]
WITH_EVENT = [slip for slip in SLIPS if "event" in slip[0]]


@pytest.mark.parametrize(("pattern", "hint"), SLIPS)
@pytest.mark.parametrize("form", ["[[expect]]\nnever = %s", '[[cue]]\ndo = "stand"\nwhen = %s'])
def test_a_pattern_that_could_never_match_exits_2(cli, write_slice, form, pattern, hint):
    table = ", ".join(f'{key} = "{value}"' for key, value in pattern.items())
    result = cli("run", write_slice(form % f"{{ {table} }}"))
    assert result.code == 2
    assert "yard.toml, line" in result.err
    assert hint in result.err


@pytest.mark.parametrize(("pattern", "hint"), WITH_EVENT)
def test_until_and_find_refuse_what_could_never_match(simulate, pattern, hint):
    sim = simulate()
    for search in (sim.until, sim.journal.find):
        with pytest.raises(InputError, match=hint):
            search(**pattern)


def test_log_refuses_what_could_never_match(cli, simulate, tmp_path):
    simulate(SHOT, record=tmp_path / "run.vwr").close()
    for flags, hint in [
        (["--event", "event.ignored", "--reason", "by_choise"], "'by_choice'"),
        (["--event", "event.missed"], "--trace"),
        (["--entity", "vistor-3"], "'visitor-3'"),
    ]:
        result = cli("log", tmp_path / "run.vwr", *flags)
        assert (result.code, hint in result.err) == (2, True)
    assert cli("log", tmp_path / "run.vwr", "--entity", "visitor-3").code == 0


def test_a_numbered_name_is_trusted_once_its_stem_is_registered(write_slice):
    path = write_slice('[[cue]]\ntime = 1\ndo = "stand"\ntarget = "guard-1"\n')
    with pytest.raises(InputError, match=r"cue\[1\].target"):
        vw.load_slice(path)
    registry = Registry()
    registry.add(NameStem("guard"))
    assert vw.load_slice(path, registry=registry).cues


def test_an_event_that_declares_no_choices_is_unchecked(write_slice):
    registry = Registry()
    registry.add(StoryEvent("chore.done", "A chore was done.", ("task",)))
    path = write_slice('[[expect]]\nnever = { event = "chore.done", task = "mop", reason = "x" }')
    assert vw.load_slice(path, registry=registry).expectations


@pytest.mark.parametrize(
    "declared", [{"reasons": ("dusk",)}, {"choices": {"note": ("low",)}}, {"trace_only": True}]
)
def test_the_journal_refuses_to_write_what_a_declaration_rules_out(declared):
    registry = Registry()
    registry.add(StoryEvent("horn.blown", "A horn was blown.", ("note",), **declared))
    with pytest.raises(InputError, match=r"horn\.blown"):
        World(0, registry=registry).journal.story("horn.blown", None, "dawn", note="high")
