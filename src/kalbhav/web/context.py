"""What the routes share."""

import logging
from dataclasses import dataclass, field

from kalbhav.answers.language.catalogs import N_
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.state.watchlist import Watched, read_watchlist
from kalbhav.web import guards
from kalbhav.web.guards import CostlyWork
from kalbhav.web.live import Live, Served
from kalbhav.web.pages.notices import UNPUBLISHED
from kalbhav.web.rendering import Refusal, Renderer


@dataclass(frozen=True)
class Context:
    home: Home
    live: Live
    renderer: Renderer
    default_language: str
    lookups: CostlyWork = field(default_factory=lambda: CostlyWork(guards.LOOKUPS_A_MINUTE))
    advice: CostlyWork = field(default_factory=lambda: CostlyWork(guards.ADVICE_A_MINUTE))
    room_plans: CostlyWork = field(default_factory=lambda: CostlyWork(guards.ROOM_PLANS_A_MINUTE))

    def served(self) -> Served:
        if served := self.live.served:
            return served
        unreadable = N_("The newest forecasts cannot be read. The server's log says why.")
        raise Refusal(503, unreadable if self.live.failing else UNPUBLISHED)

    def watchlist(self) -> list[Watched]:
        """Read afresh, so that a change shows at once. A damaged one takes no page down but its own."""
        try:
            return read_watchlist(self.home)
        except KalbhavError as error:
            logging.getLogger("kalbhav.web").error("%s", error)
            return []
