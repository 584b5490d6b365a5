import json

import pytest


def test_lines_are_listed_by_id(cli):
    assert cli("barks", "modern.flee.1").out == "modern.flee.1  Go, go, go!\n"
    assert cli("barks", "modren.flee").code == 2


@pytest.mark.rule("V12")
def test_the_linter_passes_the_built_in_lines_but_not_as_a_shipping_game(cli):
    assert cli("barks", "--lint").code == 0
    result = cli("barks", "--lint", "--least", 5000, "--json")
    assert (result.code, len(json.loads(result.out)["faults"])) == (1, 1)
