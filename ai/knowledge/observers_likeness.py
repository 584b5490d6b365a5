"""Remembers which passers-by look nothing like anyone sought, so that a crowd costs little."""

from collections.abc import Sequence

import attrs
import numpy as np

from ai.knowledge.description import Description, match
from ai.knowledge.factions import KnowledgeSettings
from ai.knowledge.observers_view import GLANCED_AT
from ai.knowledge.signature import signature_of
from vw_runtime import World
from vw_runtime.core.jit import Ints
from vw_runtime.entities.people import ped_of
from vw_runtime.motion.bodies import PLAYER, SCRIPT, Bodies


@attrs.define(eq=False)
class Likenesses:
    """Only a shortcut: every answer is the same without it. Whoever a script may dress is never
    remembered."""

    sought: Sequence[Description]
    unlike: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))  # By row: the id that is unlike.
    alike: dict[int, tuple[int, Description]] = attrs.Factory(dict)  # By row: id and signature.

    def heed(self, world: World) -> Ints:
        """By row, whether it is worth a glance."""
        rows = world.get(Bodies).rows
        if len(self.unlike) < len(rows):
            self.unlike = np.concatenate([self.unlike, np.zeros(len(rows), np.int64)])
        worth = self.unlike[: len(rows)] != rows["id"]
        worth |= (rows["owner"] == SCRIPT) | (rows["kind"] == PLAYER)
        heed: Ints = worth * GLANCED_AT
        return heed

    def signature(self, world: World, row: int) -> Description | None:
        """None for a passer-by whom no look could take for anyone sought."""
        cells = world.get(Bodies).cells
        if cells.owner[row] == SCRIPT or cells.kind[row] == PLAYER:
            self.unlike[row] = 0
            self.alike.pop(row, None)
            return signature_of(world, row)
        if (known := self.alike.get(row)) is not None and known[0] == cells.id[row]:
            return known[1]
        signature, ped = signature_of(world, row), ped_of(world, row)
        if ped is not None and ped.traits:
            return signature
        if self._could_fit(signature, world.get(KnowledgeSettings).fits_above):
            self.alike[row] = cells.id[row], signature
            return signature
        self.unlike[row] = cells.id[row]
        return None

    def _could_fit(self, signature: Description, fits_above: float) -> bool:
        """Any look takes in the plainest so many traits."""
        looks = (Description(signature.traits[: count + 1]) for count in range(len(signature)))
        return any(match(look, each).score > fits_above for look in looks for each in self.sought)
