import pytest

from ai.knowledge.description import Description, Match, Trait, match, notice
from ai.knowledge.signature import STARTER_SET, look_quality, signature_of
from tests.scenes import actor, sketch
from vw_runtime import InputError
from vw_runtime.motion.bodies import Bodies, Tier

COAT, HAT, WATCH = Trait("coat", "red", 0.9), Trait("hat", "felt", 0.6), Trait("watch", "gold", 0.2)
BLUE_COAT, CAP = Trait("coat", "blue", 0.9), Trait("hat", "cloth", 0.6)


def row(sim, name):
    return sim.world.get(Bodies).row_of[name]


def looks(sim, name):
    return signature_of(sim.world, row(sim, name))


@pytest.mark.rule("K1")
def test_everyone_has_a_starter_set_that_depends_on_name_and_seed_alone():
    crowd = [actor(f"p{n}", n, 5) for n in range(12)]
    sim, reversed_sim = sketch(*crowd, seed=1), sketch(*crowd[::-1], seed=1)
    other_seed, names = sketch(*crowd, seed=2), [each["name"] for each in crowd]
    signatures = [looks(sim, name) for name in names]
    assert [(trait.key, trait.observability) for trait in signatures[0].traits] == [
        *(("coat", 0.9), ("build", 0.7), ("hair", 0.6), ("trousers", 0.5), ("shoes", 0.3))
    ]
    assert len(set(signatures)) == 12
    assert signatures == [looks(reversed_sim, name) for name in names]
    assert signatures != [looks(other_seed, name) for name in names]


@pytest.mark.rule("K1")
def test_traits_are_set_with_or_without_an_observability_and_removed():
    sim = sketch(player={"traits": {"coat": "teal", "hat": "felt"}}, synctest=True)
    sim.do("set_trait", key="watch", value="gold", observability=0.2)
    for kind in STARTER_SET[1:]:
        sim.do("set_trait", key=kind.name)
    sim.step()
    teal = Trait("coat", "teal", 0.9)
    assert looks(sim, "player").traits == (teal, Trait("hat", "felt", 0.8), WATCH)
    sim.do("set_trait", key="coat")
    sim.do("set_trait", key="hat")
    sim.do("set_trait", key="watch", value="steel")
    sim.step()
    assert looks(sim, "player").traits == (Trait("watch", "steel", 0.8),)


@pytest.mark.rule("K1")
def test_a_signature_outlasts_release_into_the_far_crowd():
    sim = sketch(actor("ann", 5, 5, traits={"coat": "teal"}), actor("bob", 6, 6))
    before = [looks(sim, "ann"), looks(sim, "bob")]
    for name in ("ann", "bob"):
        sim.do("release", target=name)
        sim.do("set_tier", target=name, tier="far")
    sim.run(seconds=1)
    assert sim.world.get(Bodies).cells.tier[row(sim, "ann")] == Tier.FAR
    assert sim.world.named("bob") is None
    assert [looks(sim, "ann"), looks(sim, "bob")] == before
    sim.do("set_tier", target="ann", tier="near")
    sim.run(seconds=1)
    assert looks(sim, "ann") == before[0]


@pytest.mark.parametrize(
    "arguments",
    [{"value": "gold", "observability": 1.5}, {"observability": 0.2}],
)
def test_a_senseless_observability_is_an_error(arguments):
    with pytest.raises(InputError, match="observability"):
        sketch().do("set_trait", key="watch", **arguments)


@pytest.mark.rule("K1")
@pytest.mark.parametrize(
    ("quality", "noticed"),
    [(0.0, 0), (0.09, 0), (0.1, 1), (0.39, 1), (0.4, 2), (0.79, 2), (0.8, 3), (1.0, 3)],
)
def test_a_look_notices_what_is_observable_enough(quality, noticed):
    assert notice(Description([WATCH, COAT, HAT]), quality).traits == (COAT, HAT, WATCH)[:noticed]


@pytest.mark.rule("K1")
def test_quality_falls_from_6_to_40_metres_and_in_the_dark():
    gaps = (2, 6, 23, 35, 40, 60)
    sim = sketch(*(actor(f"at{gap}", gap, 0) for gap in gaps))

    def qualities():
        return [look_quality(sim.world, row(sim, f"at{gap}"), row(sim, "player")) for gap in gaps]

    by_day = [1, 1, 0.5, 5 / 34, 0, 0]
    assert qualities() == pytest.approx(by_day)
    sim.do("set_weather", daylight=0.0)
    sim.step()
    light = sim.field("light", "player")
    assert light < 0.1
    assert qualities() == pytest.approx([each * (0.4 + 0.6 * light) for each in by_day])


@pytest.mark.rule("K2")
@pytest.mark.parametrize(
    ("other", "score", "shared"),
    [
        ([COAT, HAT, WATCH], 1.0, 3),
        ([COAT], 1.0, 1),
        ([COAT, Trait("scar", "long")], 1.0, 1),
        ([COAT, CAP], 0.9 / 1.5 / 2, 2),
        ([BLUE_COAT, HAT, WATCH], 0.8 / 1.7 / 2, 3),
        ([BLUE_COAT, CAP, WATCH], 0.2 / 1.7 / 4, 3),
        ([Trait("coat", "red", 0.5), CAP], 0.7 / 1.3 / 2, 2),
        ([BLUE_COAT], 0.0, 1),
        ([Trait("scar", "long")], 0.0, 0),
        ([], 0.0, 0),
    ],
)
def test_a_match_is_agreement_over_what_is_shared_halved_for_each_contradiction(
    other, score, shared
):
    known, seen = Description([COAT, HAT, WATCH]), Description(other)
    assert match(known, seen) == match(seen, known) == Match(pytest.approx(score), shared)


@pytest.mark.rule("K2")
def test_traits_that_nobody_could_observe_make_no_match():
    hidden = Description([Trait("tattoo", "anchor", 0.0)])
    assert match(hidden, hidden) == Match(0.0, 1)
