"""The tutorial, followed word for word."""

import re
import shlex
import subprocess
import sys

from tests.conftest import ROOT
from tests.manual import examples

TEXT = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")


def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch, cli):
    def follow(block):
        done = [cli(*shlex.split(line)[1:]) for line in block.splitlines()]
        return max(each.code for each in done), "".join(each.out for each in done)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda *_: True)
    (scene,), (test,) = examples("tutorial.md", "toml"), examples("tutorial.md", "python")
    first, testing, again, asking = examples("tutorial.md", "sh")
    chain, answer = examples("tutorial.md", "text")
    (tmp_path / "alley.slice.toml").write_text(scene)
    (tmp_path / "test_alley.py").write_text(test)

    code, said = follow(first)
    assert code == 0
    assert all(line in said for line in chain.splitlines())

    command = [sys.executable, "-m", *testing.split(), "-p", "vw.pytest_plugin"]
    assert "2 passed" in subprocess.run(command, capture_output=True, text=True).stdout

    for old, new in re.findall(r"her `(.+?)` to\s`(.+?)`", TEXT):
        scene = scene.replace(old, new)
    (tmp_path / "alley.slice.toml").write_text(scene)
    assert follow(again)[0] == 1
    assert answer in follow(asking)[1]
    assert (tmp_path / "broken.png").exists()
