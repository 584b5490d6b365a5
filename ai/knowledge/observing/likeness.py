"""Remembers who looks like anyone sought, and who does not, so that a crowd costs little."""

import attrs
import numpy as np

from ai.knowledge.description import Description, Trait, count_noticed, match
from ai.knowledge.factions import KnowledgeSettings
from ai.knowledge.signature import plainest_drawn, signature_of
from vw_runtime import World
from vw_runtime.core.jit import Ints
from vw_runtime.entities.people import ped_of
from vw_runtime.motion.bodies import PLAYER, SCRIPT, Bodies

_BEST_CONTRADICTED = 0.5  # No match with a contradiction in it scores more.


@attrs.define(eq=False)
class Likenesses:
    """Only a shortcut: every answer is the same without it."""

    sought: dict[int, Description]  # By the id of an entry.
    dull: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))  # By row: an id that cannot fit.
    # By row: who it was and what had been set on them, their signature, and whether it could fit.
    _known: dict[int, tuple[object, Description, bool]] = attrs.Factory(dict)
    _signatures: dict[int, tuple[object, Description]] = attrs.Factory(dict)
    _scores: dict[Description, dict[int, float]] = attrs.Factory(dict)
    _best: dict[tuple[int, int], tuple[Description, float]] = attrs.Factory(dict)

    def seek(self, sought: dict[int, Description]) -> None:
        """Signatures outlast a change of description; verdicts do not."""
        if sought != self.sought:
            self.sought, self.dull, self._known, self._scores = sought, self.dull * 0, {}, {}
            self._best = {}

    def cannot_fit(self, world: World, row: int) -> bool:
        """True of most of a crowd, and known from one trait. False settles nothing."""
        cells, known = world.get(Bodies).cells, self._signatures.get(row)
        if known is not None and known[0] == (cells.id[row], []):
            return False
        if (ped := ped_of(world, row)) is not None and (ped.traits or ped.observability):
            return False
        plainest = plainest_drawn(world, row)
        fits_above = world.get(KnowledgeSettings).fits_above
        if plainest is None or not self._is_contradicted(plainest, fits_above):
            return False
        is_cast = cells.owner[row] == SCRIPT or cells.kind[row] == PLAYER
        self._mark(world, row, is_dull=not is_cast)
        return True

    def signature(self, world: World, row: int) -> tuple[Description, bool]:
        """And whether any look could take them for someone sought."""
        bodies = world.get(Bodies)
        cells, known = bodies.cells, self._known.get(row)
        is_cast = cells.owner[row] == SCRIPT or cells.kind[row] == PLAYER
        if known is not None and not is_cast and known[0] == (cells.id[row], []):
            return known[1], known[2]  # To be dressed, they would have to join the cast.
        ped = ped_of(world, row)
        dress = [*ped.traits.items(), *ped.observability.items()] if ped else []
        if known is None or known[0] != (cells.id[row], dress):
            who, kept = (cells.id[row], dress), self._signatures.get(row)
            signature = kept[1] if kept and kept[0] == who else signature_of(world, row)
            self._signatures[row] = who, signature
            could_fit = self._could_fit(signature, world.get(KnowledgeSettings).fits_above)
            known = self._known[row] = who, signature, could_fit
            self._mark(world, row, is_dull=not (could_fit or is_cast or dress))
        return known[1], known[2]

    def scores(self, looks: Description) -> dict[int, float]:
        """How well they match each entry."""
        if (known := self._scores.get(looks)) is None:
            known = {entry: match(looks, each).score for entry, each in self.sought.items()}
            self._scores[looks] = known
        return known

    def best_score(self, row: int, signature: Description, quality: float) -> float:
        """Against any entry, of what a look of that quality takes in."""
        count = count_noticed(signature, quality)
        known = self._best.get((row, count))
        if known is None or known[0] is not signature:
            scores = self.scores(Description(signature.traits[:count]))
            known = self._best[row, count] = signature, max(scores.values(), default=0.0)
        return known[1]

    def _mark(self, world: World, row: int, *, is_dull: bool) -> None:
        bodies = world.get(Bodies)
        if len(self.dull) <= row:
            self.dull = np.concatenate([self.dull, np.zeros(len(bodies.rows), np.int64)])
        self.dull[row] = bodies.cells.id[row] if is_dull else 0

    def _is_contradicted(self, plainest: Trait, fits_above: float) -> bool:
        key, value = plainest.key, plainest.value
        return fits_above >= _BEST_CONTRADICTED and all(
            each.as_dict().get(key, value) != value for each in self.sought.values()
        )

    def _could_fit(self, signature: Description, fits_above: float) -> bool:
        """Any look takes in the plainest so many traits."""
        if signature and self._is_contradicted(signature.traits[0], fits_above):
            return False
        looks = (Description(signature.traits[: count + 1]) for count in range(len(signature)))
        return any(score > fits_above for look in looks for score in self.scores(look).values())
