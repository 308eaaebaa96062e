"""What the tests install on workers, or send to them."""

import os
import signal

from distributed import WorkerPlugin

from kalbhav.runtime.parallel import map_jobs


def kill(process_id=None):
    os.kill(process_id or os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def process_id(_):
    return os.getpid()


def nested_process_ids(_):
    return os.getpid(), set(map_jobs(process_id, range(4)))


class Witness(WorkerPlugin):
    """Notes the job of each item that a worker finishes, and kills the first worker that begins a `fatal` job's."""

    name = "witness"

    def __init__(self, folder, fatal):
        self.folder, self.fatal = folder, fatal

    def setup(self, worker):
        from kalbhav.runtime.cluster import _Parcel

        self.run = _Parcel.run
        _Parcel.run = lambda parcel, item: self._watched(parcel, item)

    def teardown(self, worker):
        from kalbhav.runtime.cluster import _Parcel

        _Parcel.run = self.run

    def _watched(self, parcel, item):
        job = getattr(parcel._job, "func", parcel._job)
        name = getattr(job, "__name__", type(job).__name__)
        if name == self.fatal and self._is_first():
            kill()
        result = self.run(parcel, item)
        (self.folder / f"{name}.{os.getpid()}").touch()
        return result

    def _is_first(self):
        try:
            (self.folder / "killed").mkdir()
        except FileExistsError:
            return False
        return True
