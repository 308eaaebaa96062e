"""`daily --no-fetch` in a process that dies, or cannot write, at a chosen point."""

import os
import signal
import sys
from datetime import datetime, time
from itertools import count

from kalbhav.cli.main import main
from kalbhav.runtime import clock
from kalbhav.service import night

KILLED = 77
# Python announces these just before it makes them, and they are how anything becomes visible on disk.
_CHANGES = ("os.rename", "os.remove", "sqlite3.connect")


def run_until(root, environment, step, change, today=None):
    """Die, with no clean-up, just before the step's nth change on disk or else at the step's end."""
    os.environ.update(environment)
    if today:
        _set_the_clock(today)
    changes, begin_step = None, night._Night._step

    def die_at_the_change(event, _):
        if changes and event in _CHANGES and next(changes) == change:
            os._exit(KILLED)

    def watched_step(self, name):
        nonlocal changes
        if changes:
            os._exit(KILLED)
        changes = count() if name == step else None
        return begin_step(self, name)

    night._Night._step = watched_step
    sys.addaudithook(die_at_the_change)
    main(["--home", str(root), "daily", "--no-fetch"])


def run_until_the_outbox(root, environment, saves, today):
    """Die just before the outbox is saved, having let that many saves through."""
    os.environ.update(environment)
    _set_the_clock(today)
    made = count()

    def die_at_the_save(event, arguments):
        if event == "os.rename" and str(arguments[1]).endswith("outbox.json") and next(made) == saves:
            os._exit(KILLED)

    sys.addaudithook(die_at_the_save)
    main(["--home", str(root), "daily", "--no-fetch"])


def _set_the_clock(today):
    clock.now = lambda: datetime.combine(today, time(20), clock.INDIA)


def run_without_room(root, environment, largest_file):
    """The operating system itself refuses each write beyond that size, to Python, Polars and SQLite alike."""
    import resource

    os.environ.update(environment)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    main(["--home", str(root), "daily", "--no-fetch"])
