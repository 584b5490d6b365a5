"""Still pictures of a city and the people in it. Nothing here touches a simulation."""

from vw.picture.draw import draw_scene
from vw.picture.scene import Cone, Figure, Ring, Scene, Trail

__all__ = ["Cone", "Figure", "Ring", "Scene", "Trail", "draw_scene"]
