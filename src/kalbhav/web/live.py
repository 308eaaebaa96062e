"""The release that is being served, replaced in the background when a new one goes live."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.search import Search
from kalbhav.release import live_release, live_release_id
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home

POLL_SECONDS = 2.0
_RETRY_SECONDS = 30.0

_log = logging.getLogger("kalbhav.web")


@dataclass(frozen=True)
class Served:
    catalog: Catalog
    search: Search


class Live:
    """A request takes `served` once and keeps it, so it sees one release whole whatever happens meanwhile."""

    def __init__(self, home: Home, languages: Mapping[str, Language]) -> None:
        self._home, self._languages = home, languages
        self.served: Served | None = None
        self.failing = False  # the live release cannot be read; an older one may still be served
        self.refresh()

    def refresh(self) -> None:
        try:
            current = self.served and self.served.catalog.release.id
            if live_release_id(self._home) != current and (release := live_release(self._home)):
                catalog = Catalog(release)
                self.served = Served(catalog, Search(catalog, self._languages.values()))
            self.failing = False
        except Exception as error:  # whatever is wrong with the new release, the old one is worth serving
            if not self.failing:
                _log.error("The live release cannot be read: %s", error, exc_info=not isinstance(error, KalbhavError))
            self.failing = True

    @contextmanager
    def watching(self) -> Iterator[None]:
        stop = threading.Event()

        def watch() -> None:
            while not stop.wait(_RETRY_SECONDS if self.failing else POLL_SECONDS):
                self.refresh()

        thread = threading.Thread(target=watch, name="release watcher", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
