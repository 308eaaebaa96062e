"""What the routes share."""

from dataclasses import dataclass, field

from kalbhav.answers.language.catalogs import N_
from kalbhav.runtime.home import Home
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
