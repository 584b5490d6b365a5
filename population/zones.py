"""Circles in which a script changes the population's rules."""

import attrs
import numpy as np

from vw_runtime import System
from vw_runtime.core.jit import Floats
from vw_runtime.core.maths import length


@attrs.frozen
class Zone:
    x: float
    y: float
    radius_m: float
    profile: str | None = None
    density_scale: float = 1.0
    no_delete: bool = False


@attrs.define(eq=False)
class Zones(System):
    by_name: dict[str, Zone] = attrs.Factory(dict)

    def at(self, x: float, y: float) -> list[Zone]:
        """Oldest first."""
        zones = self.by_name.values()
        return [zone for zone in zones if length(x - zone.x, y - zone.y) <= zone.radius_m]

    def no_delete_circles(self) -> Floats:
        circles = [(z.x, z.y, z.radius_m) for z in self.by_name.values() if z.no_delete]
        return np.array(circles, np.float64).reshape(-1, 3)
