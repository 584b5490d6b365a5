"""The cases that the police have open. Nothing here is the truth about anybody."""

import attrs

from vw_runtime import System
from vw_runtime.navigation.answers import Position


@attrs.define(eq=False)
class Manhunt:
    id: int
    entry_id: int  # What the police believe of the suspect. A later crime may bring another.
    at: Position  # Where the latest report put the trouble. It outlives the entry.
    record: int | None  # What last opened, fed or raised it: the cause of the response.
    has_suspect: bool = False  # A disturbance or a body has none.
    severity: float = 0.0  # Of its worst crime.
    heat: float = 0.0  # As far as the police know, so it does not cool.
    stars: int = 0
    called_off: bool = False  # The police should stand down, and `close` it.
    ended_by: int | None = None  # The record that called it off.


@attrs.define(eq=False)
class Manhunts(System):
    open: dict[int, Manhunt] = attrs.Factory(dict)  # By id, oldest first.
    opened: int = 0

    def fingerprint(self) -> object:
        return self.opened, len(self.open)  # The rest is in the story.

    def start(self, entry_id: int, at: Position, record: int | None) -> Manhunt:
        self.opened += 1
        manhunt = self.open[self.opened] = Manhunt(self.opened, entry_id, at, record)
        return manhunt

    def live(self, manhunt_id: int | None) -> Manhunt | None:
        """The manhunt, unless it is closed or called off."""
        manhunt = self.open.get(manhunt_id or 0)
        return None if manhunt is None or manhunt.called_off else manhunt

    def close(self, manhunt_id: int) -> None:
        """For the police, when they give up or have stood down."""
        self.open.pop(manhunt_id, None)
