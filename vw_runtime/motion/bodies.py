"""Everyone awake is one row of one table, whether or not they also have an entity or a brain."""

import enum

import attrs
import numpy as np

from vw_runtime.core.jit import Table
from vw_runtime.motion.named_rows import NamedRows
from vw_runtime.navigation.answers import Position

_FIRST_CAPACITY = 64


class Kind(enum.IntEnum):
    FREE = 0  # An unused row.
    PLAYER = 1
    PED = 2


class Owner(enum.IntEnum):
    """Who decides when someone leaves the world. Only the ambient are culled."""

    AMBIENT = 0
    SCRIPT = 1
    EVENT = 2  # Such as a crowd's release.


class Tier(enum.IntEnum):
    NEAR = 0
    MID = 1
    FAR = 2


class Mode(enum.IntEnum):
    """The move intent: what decides where a body goes next."""

    STILL = 0
    ROAM = 1  # Any pavement will do.
    AWAY = 2  # From the threat.
    PATH = 3
    FLOW = 4  # A flow field keeps setting the target.
    ERRAND = 5  # Along given links of the pavement graph.


class Status(enum.IntEnum):
    """How the move intent is going."""

    IDLE = 0
    MOVING = 1
    ARRIVED = 2
    FAILED = 3


# Kernels compare with plain integers: an enum member costs them seconds of compilation.
FREE, PLAYER, PED = (int(kind) for kind in Kind)
AMBIENT, SCRIPT, EVENT = (int(owner) for owner in Owner)
NEAR, MID, FAR = (int(tier) for tier in Tier)
STILL, ROAM, AWAY, PATH, FLOW, ERRAND = (int(mode) for mode in Mode)
# The bits of `held`. `Walking.hold`, the crossings and harm each write their own.
HELD_BY_TASK, HELD_AT_KERB, HELD_DOWN = 1, 2, 4

BODY = np.dtype(
    [
        # What every frame reads of everyone, side by side for the cache's sake.
        ("kind", "i8"),
        ("tier", "i8"),  # The LOD manager's.
        ("mode", "i8"),
        ("steered", "i8"),  # On the navmesh, avoiding others; otherwise it walks straight.
        ("x", "f8"),
        ("y", "f8"),
        ("speed", "f8"),
        ("pace", "f8"),  # The speed wanted.
        ("target_x", "f8"),
        ("target_y", "f8"),
        ("facing_x", "f8"),
        ("facing_y", "f8"),
        ("held", "i8"),  # Stands still, but keeps the intent.
        ("drag", "f8"),  # The share of its pace that the ground takes: water, ice.
        ("condition", "i8"),  # 0 for someone on their feet. It and `damage` are harm's.
        ("riding", "i8"),  # The id of the vehicle that carries it, or 0. A rider is not drawn.
        ("owner", "i8"),  # This and the next two are the population's.
        ("distance_m", "f8"),  # To the nearest control point.
        ("control_point", "i8"),
        ("slowed", "f8"),  # The share of its pace that a mid walker loses to those ahead.
        ("kept_until", "i8"),  # The population's: a hold.
        ("worth", "i8"),  # The AI's: what its tasks advise the population.
        ("role", "i8"),  # This and the next three are the LOD manager's.
        ("tier_forced", "i8"),
        ("tier_blocked", "i8"),
        ("tier_since", "i8"),
        # Who, written once.
        ("id", "i8"),
        ("key", "i8"),  # Of the name: the subject of this person's draws.
        ("archetype", "i8"),  # The keys of their names.
        ("personality", "i8"),
        ("walk_speed", "f8"),
        ("damage", "f8"),
        # Motion's.
        ("level", "i8"),
        ("status", "i8"),
        ("goal_x", "f8"),
        ("goal_y", "f8"),
        ("goal_level", "i8"),
        ("arrive_within_m", "f8"),
        ("route_first", "i8"),  # See `Routes`.
        ("route_at", "i8"),
        ("route_end", "i8"),
        ("link", "i8"),  # Of the pavement graph, or -1 when off it.
        ("joining", "i8"),  # The target is where it meets `link`, not that link's end.
        ("side", "f8"),  # Where across the pavement it walks: -1 left, 1 right.
        ("choices", "i8"),  # Junctions passed: the index of its next draw.
        ("leg", "i8"),  # Of an errand: see `Legs`.
        ("threat_x", "f8"),
        ("threat_y", "f8"),
        # A flow field's.
        ("goal", "i8"),  # Whose field it follows; 0 for none.
        ("target_cell", "i8"),  # Of the navmesh, or -1 where no wall is near.
        ("free_pace", "f8"),  # The pace that its task asked for,
        ("flow_pace", "f8"),  # and what the crowd last left of it.
        # The population's.
        ("routine", "i8"),  # The activity that it goes back to.
        # The AI's.
        ("activity", "i8"),
        ("alarmed_until", "i8"),
        ("suspicion", "f8"),
        ("alert", "i8"),  # The rung of the ladder.
    ]
)


@attrs.define(eq=False)
class Bodies(NamedRows):
    table: Table = attrs.Factory(lambda: np.zeros(_FIRST_CAPACITY, BODY))

    def claim(self, name: str, kind: Kind, at: Position) -> int:
        """A zeroed row for someone new, standing at `at`."""
        row, cells = self._claim(name), self.cells
        cells.kind[row], cells.x[row], cells.y[row], cells.level[row] = kind, at.x, at.y, at.level
        cells.facing_x[row], cells.link[row], cells.tier[row] = 1.0, -1, FAR
        return row

    def position(self, row: int) -> Position:
        return Position(self.cells.x[row], self.cells.y[row], self.cells.level[row])
