"""Jobs on a Dask scheduler.

joblib's Dask backend would send the job again with every batch, and scatter large items, which die with their worker.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Any

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 5
NO_WORKER_SECONDS = 30
# Enough to keep the workers busy, and few enough that large items do not pile up in the scheduler's memory.
_JOBS_A_THREAD = 3
_OR_STAY_HERE = "or leave out --cluster and KALBHAV_CLUSTER to work on this machine."


class Cluster:
    """Connects on first use, so that a night reports a scheduler that is down, and a server starts without it."""

    def __init__(self, address: str) -> None:
        if find_spec("distributed") is None:
            raise KalbhavError(
                "A cluster needs Dask, which the plain install leaves out. In kalbhav's checkout, run: "
                'pip install ".[cluster]"'
            )
        self.address = address
        self._client: Client | None = None

    def connect(self) -> "Client":
        if self._client is None:
            client = self._new_client()
            try:
                self._check_versions(client)
            except BaseException:
                client.close()
                raise
            self._client = client
        return self._client

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    def map(self, job: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Yield `job(item)` in the order of the items. The scheduler gives a lost worker's items to another."""
        import cloudpickle
        import dask

        client = self.connect()
        executor = client.get_executor(pure=False)
        unsent = enumerate(items)
        running: dict[Future, int] = {}
        done: dict[int, Any] = {}
        with self._explaining(), dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            # Made by a task and not scattered, so that it is made again if the workers that hold it die.
            parcel = client.submit(_Parcel, cloudpickle.dumps(job), pure=False)
            room = _JOBS_A_THREAD * self._threads(client)
            try:
                for position in range(len(items)):
                    while position not in done:
                        for index, item in islice(unsent, room - len(running)):
                            running[executor.submit(_Parcel.run, parcel, cloudpickle.dumps(item))] = index
                        finished = wait(running, CONNECT_SECONDS, FIRST_COMPLETED).done
                        if not finished:
                            room = max(room, _JOBS_A_THREAD * self._threads(client))
                        done |= {running.pop(future): future.result() for future in finished}
                    yield done.pop(position)
            finally:
                executor.shutdown(wait=False)  # cancels what is still running

    def _new_client(self) -> "Client":
        from distributed import Client

        try:
            return Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise KalbhavError(
                f"No Dask scheduler answers at {self.address}. Give the address that `dask scheduler` prints, "
                f"such as tcp://HOST:8786, {_OR_STAY_HERE}"
            ) from error

    def _check_versions(self, client: "Client") -> None:
        # A local function travels as code, so it also runs where kalbhav is missing.
        def installed() -> str:
            return f"kalbhav {import_module('kalbhav').__version__}" if find_spec("kalbhav") else "no kalbhav"

        with self._explaining():
            threads = self._threads(client)
            workers = {f"worker at {address}": has for address, has in client.run(installed).items()}
            everyone = {"scheduler": client.run_on_scheduler(installed), **workers}
        for who, has in everyone.items():
            if has != installed():
                raise KalbhavError(f"The {who} has {has}. Install {installed()} on every machine of the cluster.")
        note(f"Using the cluster at {self.address}. Workers: {len(workers)}, threads: {threads}.")

    def _threads(self, client: "Client") -> int:
        """Waits a while for a first worker, since they may be starting or restarting."""
        if threads := sum(client.nthreads().values()):
            return threads
        note(f"Waiting up to {NO_WORKER_SECONDS} s for a worker to join {self.address}.")
        try:
            client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
        except TimeoutError as error:
            raise KalbhavError(
                f"The cluster has no worker. Start some with `dask worker {self.address}`, {_OR_STAY_HERE}"
            ) from error
        return self._threads(client)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except KilledWorker as error:
            raise KalbhavError(
                "One job ended every worker that tried it, most likely for lack of memory. "
                f"Raise the workers' --memory-limit, {_OR_STAY_HERE}"
            ) from error
        except (CancelledError, ClosedClientError, OSError) as error:
            raise KalbhavError(
                f"Lost the scheduler at {self.address}. Run the command again once it is back, {_OR_STAY_HERE}"
            ) from error


class _Parcel:
    """A job, which travels to each worker once and is opened there on first use."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _Parcel, (self._pickled,)

    @cached_property
    def _job(self) -> Callable[[Any], Any]:
        return pickle.loads(self._pickled)

    def run(self, pickled_item: bytes) -> Any:
        try:
            return self._job(pickle.loads(pickled_item))
        except (KalbhavError, OSError, ImportError) as error:
            raise KalbhavError(
                f"A worker of the cluster failed: {error}\n"
                "Every worker needs this machine's packages, and its folders at the same paths."
            ) from error
