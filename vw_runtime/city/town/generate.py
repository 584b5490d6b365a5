"""The order in which a town is made: main roads, side streets, landmarks, then buildings."""

from vw_runtime.city.mapdata import MapData
from vw_runtime.city.town.blocks import divide
from vw_runtime.city.town.buildings import build_up
from vw_runtime.city.town.dice import Dice
from vw_runtime.city.town.draft import Draft
from vw_runtime.city.town.landmarks import add_landmarks
from vw_runtime.city.town.names import Names
from vw_runtime.city.town.plan import lay_out
from vw_runtime.city.town.roads import write_roads
from vw_runtime.core.draws import Draws


def generate_town(seed: int) -> MapData:
    """A town 1,240 m square, with Market Square around (0, 0). The seed fixes every node."""
    dice = Dice(Draws(seed).stream("town"))
    names = Names(dice.about("names"))
    draft = Draft(mirrored=dice.about("mirror").chance(0.5))
    plan = lay_out(dice.about("plan"))
    blocks = divide(plan, names, dice.about("blocks"))
    taken = add_landmarks(draft, plan, dice.about("landmarks"))
    build_up(draft, plan, blocks, taken, names, dice.about("buildings"))
    write_roads(draft, plan)
    return draft.data
