"""A real Dask cluster on loopback: the scheduler and each worker are processes of their own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client

_SETTINGS = {
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
    # These two would keep idle processes busy.
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
}
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_START_SECONDS = 120


class LocalProcesses:
    """No nanny restarts a worker, and a job is given up once it has killed two."""

    def __init__(self, folder):
        self._folder, self._workers = folder, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        self.address = _address_in(file)
        self.client = Client(self.address, set_as_default=False)

    def fill(self, count):
        """Start workers until there are that many, and return their process ids."""
        self._workers = [worker for worker in self._workers if worker.poll() is None]
        for _ in range(count - len(self._workers)):
            options = ("--nthreads", "1", "--no-nanny", "--local-directory", self._folder)
            self._workers.append(self._start("worker", self.address, *options))
        self.client.wait_for_workers(count, timeout=_START_SECONDS)
        return set(self.client.run(os.getpid).values())

    def stop(self):
        self.client.close()
        for process in (*self._workers, self.scheduler):
            process.kill()
            process.wait()

    def _start(self, role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *map(str, arguments), *_LOOPBACK]
        with (self._folder / f"{role}.log").open("ab") as log:
            return subprocess.Popen(command, env=os.environ | _SETTINGS, cwd=self._folder, stdout=log, stderr=log)


def _address_in(file):
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            return json.loads(file.read_bytes())["address"]
        except (FileNotFoundError, ValueError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
