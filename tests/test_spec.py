import pytest

from checks.spec import unpaired
from tests.conftest import ROOT


def test_every_rule_has_a_test_and_every_marked_test_has_a_rule():
    problems = unpaired(ROOT / "SPEC.md", ROOT / "tests")
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize(
    ("rules", "marked", "problem"),
    [
        (["W1", "W2"], ["W1"], "no test is marked with W2"),
        (["W1"], ["W1", "Z9"], "test_it.py:1: Z9 is not in SPEC.md"),
        (["W1", "W1"], ["W1"], "W1 is stated twice"),
    ],
)
def test_a_rule_or_a_mark_without_its_partner_is_reported(tmp_path, rules, marked, problem):
    (tmp_path / "SPEC.md").write_text("".join(f"- **{rule}** So it is.\n" for rule in rules))
    (tmp_path / "test_it.py").write_text(f"@pytest.mark.rule{(*marked,)}\ndef test_it(): ...")
    (found,) = unpaired(tmp_path / "SPEC.md", tmp_path)
    assert found.endswith(problem)
