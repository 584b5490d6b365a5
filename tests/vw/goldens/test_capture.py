"""What a golden notes of its slice, so that a review can tell it from a change of code."""

import shutil

import vw
from tests.feeds import street, write_feed
from vw.goldens.capture import capture
from vw.goldens.tracking import Tracked

TOWN = "duration = 1\npopulation.ambient = false\n"
LINE = '[[barks]]\nid = "a"\nconcept = "flee"\nera = "modern"\nmood = "panicked"\ntext = "{}"\n'


def inputs_of(folder, text):
    (folder / "scene.toml").write_text(text, encoding="utf-8")
    with Tracked(vw.load_slice(folder / "scene.toml")) as run:
        return capture(run, None).golden.inputs


def test_a_slices_own_lines_are_among_its_inputs(tmp_path):
    run, go = (inputs_of(tmp_path, TOWN + LINE.format(words)) for words in ("Run!", "Go!"))
    assert [part for part in run if run[part] != go[part]] == ["barks"]


def test_a_feed_counts_by_its_contents_and_not_by_where_it_lies(tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    write_feed(here / "feed")
    street().write(here / "street.osm")
    shutil.copytree(here, there)
    text = TOWN + 'city = { map = "street.osm", gtfs = "feed" }'
    assert inputs_of(here, text) == inputs_of(there, text)
    write_feed(there / "feed", routes="route_id,route_short_name,route_type\nr,8,3\n")
    assert inputs_of(here, text) != inputs_of(there, text)
