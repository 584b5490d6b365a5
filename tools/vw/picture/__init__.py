"""Pictures of a city and the people in it. Nothing here touches a simulation."""

from vw.picture.draw import Film, draw_scene
from vw.picture.scene import Figure, Marks, Scene, Trail

__all__ = ["Figure", "Film", "Marks", "Scene", "Trail", "draw_scene"]
