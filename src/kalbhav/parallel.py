"""The one way to split work: threads by default, or whichever joblib backend is in force, such as Dask's."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from kalbhav.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_jobs(
    job: Callable[[Item], Result], items: Sequence[Item], description: str | None = None, *, shared: bool = False
) -> Iterator[Result]:
    """Yield `job(item)` in the order of the items.

    To run on a cluster, the job and its items must pickle. `shared` jobs always stay in this process.
    """
    if len(items) <= 1:
        return map(job, items)
    from joblib import Parallel, delayed

    run = Parallel(n_jobs=-1, backend="threading" if shared else None, prefer="threads", return_as="generator")
    results = run(delayed(job)(item) for item in items)
    return track(results, description, len(items)) if description else results
