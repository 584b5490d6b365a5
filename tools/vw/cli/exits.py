"""How every command ends: one message and an exit code."""

import contextlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from typing import NoReturn

from vw.shadowing import ShadowedPackageError, refuse_shadowed_packages

FAILED = 1
BAD_INPUT = 2
CRASHED = 3
INTERRUPTED = 130


def tell(message: str) -> None:
    from vw.wording import printable

    print(f"vw: {printable(message)}", file=sys.stderr)


@contextlib.contextmanager
def exit_codes() -> Iterator[None]:
    try:
        refuse_shadowed_packages()
        with _terminating_gently():
            yield
            sys.stdout.flush()
    except KeyboardInterrupt as error:
        _stop(INTERRUPTED, error, "interrupted")
    except BrokenPipeError:
        # The reader has had enough. Python would complain again as it flushed at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except ShadowedPackageError as error:
        _stop(BAD_INPUT, error, str(error))
    except Exception as error:
        _explain(error)


def _explain(error: Exception) -> NoReturn:
    from vw.errors import DivergenceError
    from vw_runtime import InputError

    if isinstance(error, OSError) and error.filename:
        _stop(BAD_INPUT, error, f"{error.filename}: {error.strerror}")
    if isinstance(error, InputError | OSError):
        _stop(BAD_INPUT, error, str(error))
    if isinstance(error, DivergenceError):
        _stop(FAILED, error, str(error))
    traceback.print_exception(error)  # A fault in code, not in input.
    _stop(CRASHED, error, str(error))


def _stop(code: int, error: BaseException, message: str) -> NoReturn:
    tell("; ".join([message, *getattr(error, "__notes__", ())]))
    raise SystemExit(code)


@contextlib.contextmanager
def _terminating_gently() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, so that a recording is committed first."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
