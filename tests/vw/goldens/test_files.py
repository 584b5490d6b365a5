"""Reading and comparing goldens. The files in format-1 are permanent: never write them again."""

from pathlib import Path

import attrs
import pytest

from vw import InputError
from vw.goldens.comparison import Group, compare
from vw.goldens.store import read_golden

EXACT, STORY = (Path(__file__).parent / "format-1" / f"{k}.golden" for k in ("exact", "story"))


@pytest.mark.rule("G8")
@pytest.mark.parametrize("path", [EXACT, STORY], ids=["exact", "story"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_reads_the_same_however_it_was_saved(path, encoding, tmp_path):
    (tmp_path / "saved").write_text(path.read_text(), encoding=encoding, newline="\r\n")
    golden = read_golden(tmp_path / "saved")
    assert golden == read_golden(path)
    assert (golden.kind, golden.do) == (path.stem, ((0, "gunshot", {"at": "player"}),))


@pytest.mark.rule("G8")
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("vw-golden 1", "vw-golden 2", "format 2.*upgrade"),
        ("vw-golden 1", "SQLite format 3", "no golden file"),
        ("\nend", "", "last line"),
        ("seed 0", "<<<<<<< HEAD", "merge conflict"),
        ("seed 0", "seed zero", "line 5: .*damaged"),
        ("seed 0", "seed 0\nseed 1", "given twice"),
        ("seed 0", "", "damaged.*seed"),
        ("seed 0", "seed 0\nbeat [1]", "damaged.*beat"),
        ('kind "story"', 'kind "exact"', "damaged"),
    ],
)
def test_a_bad_golden_gets_a_clear_message(old, new, message, tmp_path):
    (tmp_path / "bad").write_text(STORY.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_golden(tmp_path / "bad")


@pytest.mark.rule("G4")
def test_a_story_allows_its_tolerance_and_no_other_change():
    old = read_golden(STORY)
    *before, last = old.beat

    def group(*beats):
        change = compare(old, attrs.evolve(old, beat=beats))
        return change and change.group

    assert group(*before, last._replace(time_s=last.time_s + 0.2)) is None
    assert group(*before, last._replace(time_s=last.time_s + 0.21)) is Group.MOTION
    assert group(*before, last._replace(entity="bob")) is Group.OUTCOME
    assert group(last, *before) is Group.OUTCOME
    assert group(*before) is Group.OUTCOME
    assert group(*before, last, last) is Group.OUTCOME


@pytest.mark.rule("G3")
def test_an_exact_golden_notices_the_final_state_and_the_simulation_version():
    old = read_golden(EXACT)
    assert compare(old, old) is None
    assert "whole state" in compare(old, attrs.evolve(old, state="0")).first_difference
    assert "the code differs" in compare(old, attrs.evolve(old, simulation=2)).first_difference
