"""One writer at a time. The operating system frees the lock of a run that is killed."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home

LOCK_FILE = "run.lock"


class Busy(KalbhavError):
    pass


@contextmanager
def sole_run(home: Home, wait_seconds: float = 1) -> Iterator[None]:
    """The short wait outlasts a `status` that is only looking."""
    home.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.root / LOCK_FILE)
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise Busy(f"Another daily, fetch or backup is running in {home.root}. Try again when it ends.") from None
    try:
        yield
    finally:
        lock.release()


def is_running(home: Home) -> bool:
    try:
        with sole_run(home, wait_seconds=0):
            return False
    except Busy:
        return True
