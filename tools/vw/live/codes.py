"""Why a server closes a connection."""

import enum


class Close(enum.IntEnum):
    """WebSocket close codes. A `bye` comes first, with the name in lower case as its reason."""

    ENDED = 1001  # The run is over.
    SERVER_FAULT = 1011
    BAD_HELLO = 4000
    BAD_VERSION = 4001
    FULL = 4002
    REPLACED = 4003  # Another connection resumed this one's seat.
    FLOODING = 4004
    NONSENSE = 4005
    STALLED = 4006
