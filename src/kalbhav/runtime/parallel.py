"""The one way to split work: on the cluster if one is in use, and otherwise in threads."""

from collections.abc import Callable, Iterator, Sequence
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
    if not shared and (cluster := current_cluster()):
        results = cluster.map(job, items)
    else:
        from joblib import Parallel, delayed

        run = Parallel(n_jobs=-1, backend="threading" if shared else None, prefer="threads", return_as="generator")
        results = run(delayed(job)(item) for item in items)
    return track(results, description, len(items)) if description else results
