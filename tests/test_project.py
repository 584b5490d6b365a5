"""The project around the product: its pins, its set-up script and its test options."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import dev
from tests.conftest import ROOT


def pins(path):
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    exact = [re.fullmatch(r"([\w.-]+)==([\w.]+)(; .*)?", line) for line in lines]
    assert all(exact), f"{path.name} may hold exact versions only"
    return {canonicalize_name(pin[1]): pin[2] for pin in exact}


def test_every_dependency_is_pinned_to_a_version_that_the_project_accepts():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = [
        *project["build-system"]["requires"],
        *project["project"]["dependencies"],
        *project["project"]["optional-dependencies"]["dev"],
    ]
    pinned = pins(dev.DEV_PINS)
    for requirement in map(Requirement, wanted):
        assert pinned[canonicalize_name(requirement.name)] in requirement.specifier


def test_the_sumo_packages_are_pinned_to_one_version():
    assert len({version for name, version in pins(dev.PEER_PINS).items() if "sumo" in name}) == 1


def test_the_environment_is_installed_again_only_when_the_pins_change(tmp_path, monkeypatch):
    def make_venv(venv):
        dev.program(venv, "python").parent.mkdir(parents=True)
        dev.program(venv, "python").touch()
        dev.program(venv, "pip").touch()

    def installs():
        calls = []
        monkeypatch.setattr(dev, "pip", lambda *arguments: calls.append(arguments))
        dev.prepared()
        return bool(calls)

    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "pins.txt").write_text("attrs==1")
    monkeypatch.setattr(dev, "ROOT", tmp_path)
    monkeypatch.setattr(dev, "DEV_PINS", tmp_path / "pins.txt")
    monkeypatch.setattr(dev, "make_venv", make_venv)
    assert [installs(), installs()] == [True, False]
    dev.DEV_PINS.write_text("attrs==2")
    assert [installs(), installs()] == [True, False]


def test_on_windows_programs_are_found_in_the_scripts_folder(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert dev.program(Path(".venv"), "vw") == Path(".venv", "Scripts", "vw.exe")


def test_an_old_python_is_told_which_version_is_needed(monkeypatch):
    script = compile(Path(dev.__file__).read_text(), "dev.py", "exec")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 10, 0))
        with pytest.raises(SystemExit, match=r"needs Python 3\.11 or later"):
            exec(script, {})


def test_an_unknown_chore_lists_the_known_ones(capsys):
    assert dev.main(["tset"]) == 2
    assert "tools/dev.py test" in capsys.readouterr().err


def test_with_no_skips_every_kind_of_skip_fails(tmp_path):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_module.py").write_text("import pytest\npytest.importorskip('absent')")
    (tmp_path / "test_functions.py").write_text(
        "import pytest\n"
        "def test_data(real_data): real_data('absent')\n"
        "@pytest.mark.xfail\n"
        "def test_known(): assert False\n"
    )
    command = [sys.executable, "-m", "pytest", "--no-skips", "--continue-on-collection-errors"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "2 failed, 1 error" in done.stdout
