"""Where ambient people's identities come from."""

import attrs

from population.names import unused_name
from vw_runtime import NameStem, System, World
from vw_runtime.entities.identity import Identity, identity_of

VISITOR = NameStem("visitor")


@attrs.define(eq=False)
class CrowdSource(System):
    """Issues visitors. All that they are follows from the seed and the name."""

    visitors: int = 0

    def next_identity(self, world: World, archetype: str | None, police_share: float) -> Identity:
        name, self.visitors = unused_name(world, VISITOR.name, self.visitors)
        police = world.draws.unit("archetype", name) < police_share
        return identity_of(world, name, archetype or ("police" if police else "civilian"))
