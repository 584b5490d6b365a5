from tests.vw.conftest import cli

__all__ = ["cli"]
