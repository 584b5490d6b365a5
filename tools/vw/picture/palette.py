"""Colours: a quiet map, so that people (in Okabe and Ito's colour-blind-safe set) stand out."""

import itertools
from collections.abc import Iterable

LAND = "#ebe6dc"
VOID = "#c9ced3"  # Where a sketch has no ground.
WATER = "#b0d0e0"
SHORE = "#93b9ce"
GRASS = "#cfe0bb"
WOOD = "#b9d1a9"
FIELD = "#e7e5c6"
GARDEN = "#e0e7cf"
PAVING = "#fbf9f4"
KERB = "#d6d0c4"
ROAD = "#c2c4c9"
PLATFORM = "#d8d5dd"
BALLAST = "#d9d4cd"
RAIL = "#77757c"
BARRIER = "#b3aa9c"
PARAPET = "#85838a"
TUNNEL = "#6d6a8048"
SHADOW = "#4a3a2a26"
WALL = "#ab9886"
ROOFS = ("#dccab8", "#d8c3b0", "#e0d0bf", "#d5c5b6")

INK = "#25282e"
SOFT_INK = "#575a61"
PANEL = "#ffffffee"
WHITE = "#ffffff"
LINK = "#0072b2"
WARNING = "#d55e00"
DOOR = "#009e73"
CELL_EDGE = "#00000050"
PROPS = {"real": "#5c4326", "dummy": "#aaa090"}
MESH = {
    "road": "#9fa3ab",
    "crossing": "#f0e442",
    "pavement": "#f6e3c0",
    "footway": "#e9b96e",
    "grass": "#9fd08c",
    "steps": "#b07fc0",
    "platform": "#8fa8e0",
    "quay edge": "#5cc0c0",
    "interior": "#f3b6cf",
    "cut off": "#e5484d",
}
OVERLAY = {
    "blue": "#0072b2",
    "sky": "#56b4e9",
    "green": "#009e73",
    "yellow": "#c9b400",  # Darker than Okabe and Ito's, which is lost on a pale map.
    "orange": "#e69f00",
    "red": "#d55e00",
    "purple": "#cc79a7",
    "grey": "#7d8087",
    "ink": INK,
}

GROUPS = {
    "player": "#000000",
    "actor": "#cc79a7",
    "fleeing": "#d55e00",
    "near": "#0072b2",
    "mid": "#009e73",
    "far": "#56b4e9",
    "animal": "#882255",
    "vehicle": "#332288",
}
_SPARES = ("#e69f00", "#999933", "#777777")


def group_colours(groups: Iterable[str]) -> dict[str, str]:
    """A colour for each group, the most important first."""
    present = set(groups)
    known = {group: colour for group, colour in GROUPS.items() if group in present}
    return known | dict(zip(sorted(present - set(known)), itertools.cycle(_SPARES)))
