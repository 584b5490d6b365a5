"""What `vw view` writes. What a browser makes of it is tested elsewhere."""

import base64
import json
import re
import shutil
import webbrowser
import zlib
from pathlib import Path

import numpy as np
import pytest

from tests.vw.scenes import YARD
from vw.cli import main
from vw.recording.reader import Recording

SLICE = f"""{YARD.replace("duration = 4", "duration = 12")}
[[cue]]
time = 2
do = "gunshot"
by = "player"
[[expect]]
name = "</script><b>quiet"
never = "stimulus.raised"
"""


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("view")
    (folder / "yard.toml").write_text(SLICE)
    assert main(["run", str(folder / "yard.toml"), "--record", str(folder / "yard.vwr")]) == 1
    return folder / "yard.vwr"


@pytest.fixture
def view(cli, recorded, tmp_path):
    def run(*more):
        result = cli("view", recorded, *more, "-o", tmp_path / "page.html", "--no-open")
        assert result.code == 0, result.err
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    return run


def part(page, name):
    return zlib.decompress(base64.b64decode(re.search(f'id="part:{name}">([^<]*)<', page)[1]))


def unpack_poses(data):
    start = 4 + int.from_bytes(data[:4], "little")
    header = json.loads(data[4:start])
    planes = np.frombuffer(data[start:], np.uint8).reshape(len(header["columns"]), 4, -1)
    columns = {"name": np.repeat(header["names"], header["counts"])}
    for (name, step), own in zip(header["columns"].items(), planes, strict=True):
        zigzag = np.frombuffer(own.T.tobytes(), "<u4").astype(np.int64)
        columns[name] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)) * step
    return columns


def test_a_failed_expectation_keeps_its_name_out_of_the_markup_and_has_its_moment(view):
    page = view()
    (failed,) = json.loads(part(page, "manifest"))["runs"][0]["expectations"]
    assert (failed["expectation"], failed["time"]) == ("</script><b>quiet", 2.0)
    assert json.loads(part(page, "manifest"))["runs"][0]["opensAt"] == 2.0
    assert "<b>quiet" not in page


def test_each_block_of_poses_begins_where_the_one_before_ended(view, recorded):
    poses = unpack_poses(part(view("--from", "10.1"), "run0/poses/0"))
    with Recording(recorded) as recording:
        blocks = list(recording.track(0, recording.frames))
    (ann,) = (key for key, name in blocks[0].names.items() if name == "ann")
    rows = np.concatenate([block.rows for block in blocks])
    rows = rows[(rows["id"] == ann) & (rows["frame"] >= blocks[0].frames[-1])]
    for column in ("frame", "x", "y", "heading"):
        assert poses[column][poses["name"] == "ann"].tolist() == rows[column].tolist()


def test_part_of_a_run_keeps_the_earlier_causes_of_its_records_and_no_others(view):
    story = json.loads(part(view("--from", "2.05", "--to", "5"), "run0/story"))
    assert "stimulus.raised" in story["event"]
    assert "entity.spawned" not in story["event"]
    assert set(story["cause"]) <= {None, *story["id"]}
    assert max(story["time"]) <= 5


def test_records_are_worded_as_why_words_them(view, cli, recorded):
    story = json.loads(part(view("--to", "3"), "run0/story"))
    index = story["event"].index("event.perceived")
    answer = cli("why", recorded, "ann", "--id", story["id"][index]).out
    for words in (story["says"][index], story["decidedBy"][index]):
        assert words
        assert words in answer


def test_a_browser_opens_only_where_there_is_a_display(cli, recorded, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    for display, flags in (("", []), (":0", ["--no-open"]), (":0", [])):
        monkeypatch.setenv("DISPLAY", display)
        assert cli("view", recorded, "--to", "0", *flags).code == 0
    assert opened == [recorded.with_suffix(".html").resolve().as_uri()]


def test_the_manual_s_commands_write_the_pages_that_it_names(cli, recorded, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "viewer.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copy(recorded, "run.vwr")
    for line in re.findall(r"^vw (view [^#\n]*)", manual, re.MULTILINE):
        assert cli(*line.split(), "--no-open").code == 0
    assert {page.name for page in tmp_path.glob("*.html")} == {"run.html", "part.html"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "99"], "--from must be 0 to 12 s"),
        (["--from", "5", "--to", "4"], "is before --from"),
        (["-o", "page.png"], "end a page's name with .html"),
        (["-o", "yard.vwr"], "this is an input"),
    ],
)
def test_bad_arguments_get_one_clear_error(cli, recorded, monkeypatch, arguments, message):
    monkeypatch.chdir(recorded.parent)
    result = cli("view", recorded, "--no-open", *arguments)
    assert result.code == 2
    assert message in result.err
