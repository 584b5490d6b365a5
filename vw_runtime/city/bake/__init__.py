"""The bake: one pipeline from `MapData`, real or generated, to a `City`."""

from vw_runtime.city.bake.pipeline import bake

__all__ = ["bake"]
