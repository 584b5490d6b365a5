"""A whole city, churned by teleports, gunshots and removals, gives the same bits everywhere."""

import hashlib
import logging

import pytest

import vw

FRAMES = 150
# Uncompiled kernels are too slow for a full town.
FEW_PEOPLE = """
duration = 10
[tuning]
profile.urban.people = 60
profile.urban.outer_ratio = 1
population.fill_places = 200
"""
ELSEWHERE = {"TZ": "Asia/Kathmandu", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
IN_A_NEW_PROCESS = """
    import logging, pathlib, sys, vw
    from tests.test_determinism import churn, outcome
    if sys.argv[1] == "restore":
        print(churn(vw.Simulation.restore(pathlib.Path(sys.argv[2]).read_bytes())))
    else:
        logging.basicConfig(level=sys.argv[1])
        print(outcome(sys.argv[2]))
"""


def churn(sim, frames=FRAMES):
    """Upset the city as it runs. Gives the final digest, and one of every frame on the way."""
    trail = hashlib.sha256()
    for _ in range(frames):
        sim.step()
        trail.update(repr(sim.world.frame_digests()).encode())
        if sim.frame % 5 == 0:
            poses = sim.poses()
            people = poses[poses["kind"] == "ped"]
            someone = people[sim.frame * 7 % len(people)]
            if sim.frame % 70 == 0:
                sim.do("teleport", to=[float(someone["x"]), float(someone["y"])])
            elif sim.frame % 25 == 0:
                sim.do("gunshot", at="player")
            else:
                near = people[people["tier"] == "near"]
                sim.do("remove", target=str((near[0] if len(near) else someone)["name"]))
    return f"{sim.digest()} {trail.hexdigest()}"


def outcome(scene, seed=7):
    trace = logging.getLogger().isEnabledFor(logging.DEBUG)
    with vw.Simulation(vw.load_slice(scene, seed=seed), trace=trace) as sim:
        return churn(sim)


@pytest.fixture(scope="module")
def street():
    return outcome("street")


@pytest.mark.rule("D1")
def test_the_hash_seed_cpu_time_zone_locale_and_log_level_change_nothing(street, run_python):
    plain = run_python(IN_A_NEW_PROCESS, "ERROR", "street", PYTHONHASHSEED="1", TZ="UTC")
    odd = {**ELSEWHERE, "PYTHONHASHSEED": "2", "NUMBA_CPU_NAME": "generic"}
    assert run_python(IN_A_NEW_PROCESS, "DEBUG", "street", **odd) == plain == street


@pytest.mark.rule("D1")
def test_a_fresh_bake_and_uncompiled_kernels_give_the_same_run(run_python, tmp_path):
    scene = tmp_path / "few.toml"
    scene.write_text(FEW_PEOPLE)
    uncompiled = {"NUMBA_DISABLE_JIT": "1", "VW_CACHE_DIR": str(tmp_path)}
    assert run_python(IN_A_NEW_PROCESS, "ERROR", scene, **uncompiled) == outcome(scene)


@pytest.mark.rule("D1")
def test_a_different_run_in_between_leaves_nothing_behind(street):
    assert outcome("street", seed=8) != street
    assert outcome("street") == street


@pytest.mark.rule("D3")
def test_a_snapshot_taken_after_heavy_churn_continues_in_a_new_process(run_python, tmp_path):
    with vw.Simulation(vw.load_slice("street", seed=7)) as sim:
        churn(sim, 165)
        assert sim.journal.find("task.started", task="flee")
        assert len(sim.journal.find("entity.removed")) > 100
        assert not sim.journal.find("command.refused")
        (tmp_path / "snapshot").write_bytes(sim.snapshot())
        unbroken = churn(sim)
    variables = {**ELSEWHERE, "PYTHONHASHSEED": "3"}
    assert run_python(IN_A_NEW_PROCESS, "restore", tmp_path / "snapshot", **variables) == unbroken
