"""The one way to split work: on the cluster if one is in use, and otherwise in threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from kalbhav.runtime.cluster import Cluster
from kalbhav.runtime.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")

# Unset on a worker, so that a job which splits its own work does so in threads, and never waits for a free worker.
_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def using_cluster(address: str) -> Iterator[None]:
    """Within it, `map_jobs` runs on the Dask scheduler at that address."""
    with closing(Cluster(address)) as cluster:
        token = _cluster.set(cluster)
        try:
            yield
        finally:
            _cluster.reset(token)


def current_cluster() -> Cluster | None:
    return _cluster.get()


def map_jobs(
    job: Callable[[Item], Result], items: Sequence[Item], description: str | None = None, *, shared: bool = False
) -> Iterator[Result]:
    """Yield `job(item)` in the order of the items.

    To run on a cluster, the job and its items must pickle, and the job must write nothing, as it may run twice.
    `shared` jobs always stay in this process.
    """
    if len(items) <= 1:
        return map(job, items)
    if shared:
        results = _in_threads(job, items)
    elif cluster := current_cluster():
        results = cluster.map(job, items)
    else:
        from joblib import Parallel, delayed

        run = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        results = run(delayed(job)(item) for item in items)
    return track(results, description, len(items)) if description else results


def _in_threads(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """joblib looks for results only every 10 ms, which is as long as some of a forecast's steps take."""
    from joblib import cpu_count

    with ThreadPoolExecutor(cpu_count()) as threads:
        yield from threads.map(job, items)
