"""Notes and progress bars. They go to standard error, so that standard output holds only results."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

Item = TypeVar("Item")

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(message: str) -> None:
    _console.print(message)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items behind a bar, which shows only on a terminal."""
    if not _console.is_terminal:
        yield from items
        return
    with Progress(console=_console, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total=total, description=escape(description))
