"""The two things that a frame runs: entities, which come and go, and systems, which stay."""

from typing import TYPE_CHECKING, ClassVar

import attrs

from vw_runtime.core.codec import DERIVED
from vw_runtime.core.handles import NO_HANDLE, Handle
from vw_runtime.core.phases import Physics

if TYPE_CHECKING:
    from vw_runtime.core.world import World


@attrs.define(eq=False)
class Entity:
    """Subclass with `@attrs.define`, keep all state in fields, and override the hooks you need."""

    category: ClassVar[str] = "entity"
    digested_each_frame: ClassVar[bool] = True  # While in a bucket. Keyframes digest everyone.

    name: str = attrs.field(default="", kw_only=True)  # The world names the nameless.
    handle: Handle = attrs.field(default=NO_HANDLE, init=False)
    # Not `derived(bool)`, which type checkers would take for every entity's first argument.
    _marked_for_removal: bool = attrs.field(
        default=False, init=False, repr=False, metadata={DERIVED: True}
    )

    def control(self, world: "World") -> bool | None:
        """Return `False` to leave the control bucket."""

    def pre_physics(self, world: "World") -> None: ...

    def physics(self, world: "World") -> Physics | None:
        """Return `Physics.NEEDS_ANOTHER_STEP` to be run again in this frame."""

    def post_physics(self, world: "World") -> None: ...

    def pre_render(self, world: "World") -> None: ...

    def post_pre_render(self, world: "World") -> None: ...

    def retire(self, world: "World") -> None:
        """Called once, when the entity can no longer be found: give back what others can see."""

    def release(self, world: "World") -> None:
        """Called once, at the safe point after retiring or at shutdown."""


@attrs.define(eq=False)
class System:
    """World-side state with one owner. In each phase, systems run before the entities' bucket.

    A world makes one of each registered system, with no arguments. They run in the order of
    registration, unless `runs_before` names another system.
    """

    category: ClassVar[str] = "system"
    runs_before: ClassVar[str | None] = None

    def attach(self, world: "World") -> None:
        """Called when the world is made or restored: rebuild `derived` fields, and nothing else."""

    def control(self, world: "World") -> None: ...

    def pre_physics(self, world: "World") -> None: ...

    def physics(self, world: "World") -> None: ...

    def post_physics(self, world: "World") -> None: ...

    def pre_render(self, world: "World") -> None: ...

    def post_pre_render(self, world: "World") -> None: ...

    def fingerprint(self) -> object:
        """What each frame's digest covers. Override it with something cheaper if need be."""
        return self
