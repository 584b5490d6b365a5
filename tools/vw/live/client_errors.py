"""The two ways in which a server disappoints a client."""

from vw_runtime import InputError


class RefusedError(InputError):
    """The server said no to one message. `code` is one of the protocol's error codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class DisconnectedError(ConnectionError):
    """There is no connection. `reason` is that of the server's `bye`, or else `unreachable`,
    `not_admitted`, `dropped`, `unreadable` or `closed`."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason, self.message = reason, message

    def __str__(self) -> str:
        return f"{self.message} ({self.reason})"

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.reason, self.message)
