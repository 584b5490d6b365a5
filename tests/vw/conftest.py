import gc
from types import SimpleNamespace

import pytest

import vw
from tests.vw.scenes import YARD, bells
from vw.cli import main


@pytest.fixture
def write_slice(tmp_path):
    def write(more="", text=YARD):
        path = tmp_path / "yard.toml"
        path.write_text(text + more, encoding="utf-8")
        return path

    return write


@pytest.fixture
def simulate(write_slice):
    """Starts the yard, with more TOML after it and the bell commands registered."""

    def start(more="", **options):
        return vw.Simulation(vw.load_slice(write_slice(more), registry=bells()), **options)

    return start


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    yield run
    gc.unfreeze()
