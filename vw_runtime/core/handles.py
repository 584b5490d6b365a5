"""Handles: how everything but the world refers to an entity."""

import attrs


@attrs.frozen(order=True)
class Handle:
    """Finds one entity in one world, or nothing. Handles sort in the order they were issued."""

    serial: int  # Counts up, and is never issued again.
    # Tells worlds apart. It is never stored or digested; a restore binds the new world's.
    token: object = attrs.field(default=None, order=False, hash=False, repr=False)


NO_HANDLE = Handle(0)
