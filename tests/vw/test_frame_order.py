from vw.frame import standard_registry
from vw_runtime import System


def test_no_built_in_system_moves_itself_from_its_place_in_the_frame():
    systems = standard_registry().all(System.category)
    assert [name for name, system in systems.items() if system.runs_before] == []
