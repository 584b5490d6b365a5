import pytest
import structlog

from tests.vw_runtime.core.probes import registry_of
from vw_runtime import InputError, StoryEvent, World
from vw_runtime.core.records import DroppedRecordsWarning

BELL = StoryEvent("bell.rang", "A bell rang.", ("strokes",))


def belfry(**tuning):
    return World(registry=registry_of(BELL), tuning=tuning)


def ring_hours(world, hours):
    for hour in range(1, hours + 1):
        world.step()
        world.journal.trace("bell.rang", "small", "too_quiet", strokes=hour)
        world.journal.story("bell.rang", "big", "hour", strokes=hour)
    return world


def test_a_story_record_has_an_id_a_time_and_its_cause():
    world = ring_hours(belfry(), 3)
    echo = world.journal.story("bell.rang", "far", "echo", cause=2, strokes=9)
    (record,) = world.journal.find(cause=2)
    assert (record.id, record.frame, record.time) == (echo, 3, 0.1) == (4, 3, 0.1)
    assert (record.entity, record.reason, record.fields) == ("far", "echo", {"strokes": 9})


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"event": "bell.rang", "entity": "big", "reason": "hour"}, [1, 2, 3, 4]),
        ({"event": "entity.removed"}, []),
        ({"entity": "small"}, []),
        ({"reason": "echo"}, []),
        ({"strokes": 2}, [2]),
        ({"id": 3}, [3]),
        ({"from_time": 2 / 30, "to_time": 3 / 30}, [2, 3]),
    ],
)
def test_a_search_gives_the_records_that_match_all_of_it_oldest_first(query, ids):
    assert [record.id for record in ring_hours(belfry(), 4).journal.find(**query)] == ids


@pytest.mark.parametrize("method", ["story", "find"])
def test_a_misspelt_event_or_field_is_an_error_and_not_an_empty_result(method):
    use = getattr(belfry().journal, method)
    with pytest.raises(InputError, match=r"did you mean 'bell\.rang'"):
        use("bell.rung")
    with pytest.raises(InputError, match="did you mean 'strokes'"):
        use("bell.rang", stroke=1)


@pytest.mark.rule("D1")
def test_tracing_adds_records_and_changes_neither_the_story_nor_the_state():
    quiet, traced = belfry(), belfry()
    traced.journal.tracing = True
    for world in (quiet, traced):
        ring_hours(world, 3)
    assert [record.id for record in traced.journal.find(entity="small")] == [None] * 3
    assert traced.journal.find(entity="big") == quiet.journal.find()
    assert traced.snapshot() == quiet.snapshot()


def test_a_different_story_is_a_different_state():
    worlds = belfry(), belfry()
    for strokes, world in enumerate(worlds):
        world.journal.story("bell.rang", strokes=strokes)
    assert worlds[0].digest() != worlds[1].digest()


@pytest.mark.rule("D3")
def test_ids_carry_on_after_a_restore():
    assert ring_hours(belfry(), 3).fork().journal.story("bell.rang") == 4


def test_a_journal_neither_reads_nor_feeds_structlogs_global_configuration(capsys):
    with structlog.testing.capture_logs() as captured:
        assert len(ring_hours(belfry(), 2).journal.find()) == 2
    assert (captured, *capsys.readouterr()) == ([], "", "")


def test_a_listener_that_unsubscribes_as_it_hears_makes_no_other_miss_a_record():
    def once(record):
        heard.append(("once", record.id))
        world.journal.unsubscribe(once)

    world, heard = belfry(), []
    world.journal.subscribe(once)
    world.journal.subscribe(lambda record: heard.append(("always", record.id)))
    ring_hours(world, 2)
    assert heard == [("once", 1), ("always", 1), ("always", 2)]


def test_a_full_journal_keeps_the_newest_records_and_says_that_it_dropped_some():
    world = ring_hours(belfry(**{"journal.keep_records": 2}), 5)
    with pytest.warns(DroppedRecordsWarning, match="oldest 3 records"):
        assert [record.id for record in world.journal.find()] == [4, 5]
