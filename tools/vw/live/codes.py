"""Why a server closes a connection, and why it refuses a message."""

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


ERRORS = {
    "bad_json": "A text frame is no JSON object.",
    "too_large": "A text frame is too long.",
    "unknown_type": "There is no such message.",
    "bad_field": "A field is missing, or of the wrong type or size.",
    "bad_version": "The server speaks another version.",
    "bad_frame": "A binary frame cannot be read.",
    "out_of_turn": "`hello` comes first, and once.",
    "full": "There is no room for another client or player.",
    "name_taken": "That name is someone else's.",
    "not_allowed": "This client may not do that.",
    "bad_arguments": "The command cannot take these arguments.",
    "unknown_name": "Nobody has that name.",
    "rationed": "Too much, too soon: try again later.",
}
