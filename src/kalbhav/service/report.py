"""What a night did, as a record, as text, and sent through Apprise."""

import errno
import traceback
from dataclasses import asdict, dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Any

from kalbhav.archive import Added
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.settings import Settings
from kalbhav.service.checks import Check
from kalbhav.service.messaging import Recipient
from kalbhav.sources.services.caller import one_line

_NAMES_SHOWN = 15
_LOW_DISK_MB = 1000


class Outcome(StrEnum):
    RUNNING = "running"
    PUBLISHED = "published"
    HELD = "held"  # by a check
    FAILED = "failed"
    INTERRUPTED = "interrupted"


@dataclass
class Intake:
    """What came into the archive."""

    read: dict[str, int] = field(default_factory=dict)  # rows by source
    new: dict[str, int] = field(default_factory=dict)  # those of them that were new or corrected
    flagged: int = 0
    new_markets: list[str] = field(default_factory=list)
    new_commodities: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def count(self, source: str, rows: int, added: Added | None = None) -> None:
        for counts, more in ((self.read, rows), (self.new, added.rows if added else 0)):
            counts[source] = counts.get(source, 0) + more
        if added:
            self.flagged += added.flagged
            self.new_markets += added.new_markets
            self.new_commodities += added.new_commodities

    def lines(self) -> list[str]:
        lines = [
            f"{source}: {rows:,} rows, {self.new[source]:,} new or corrected" for source, rows in self.read.items()
        ]
        return [
            *(lines or ["No rows came in."]),
            f"Rows flagged: {self.flagged:,}",
            f"New markets: {_listed(self.new_markets)}",
            f"New commodities: {_listed(self.new_commodities)}",
            *map(one_line, self.notes),
        ]


@dataclass
class Report:
    outcome: Outcome = Outcome.RUNNING
    cause: str | None = None  # why nothing was published
    origin: date | None = None
    simulated: bool = False
    intake: Intake = field(default_factory=Intake)
    model: str | None = None
    series: int = 0
    fallbacks: int = 0
    checks: list[Check] = field(default_factory=list)
    release: dict[str, Any] | None = None  # the live one when the night ended, as `status` gives it
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # that did not stop the night
    seconds: dict[str, float] = field(default_factory=dict)  # by step
    disk_mb: dict[str, int] = field(default_factory=dict)

    @property
    def all_problems(self) -> list[str]:
        free = self.disk_mb.get("free", _LOW_DISK_MB)
        low_disk = [f"Only {free:,} MB of disk is free."] if free < _LOW_DISK_MB else []
        return list(dict.fromkeys(map(one_line, self.intake.problems + self.problems + low_disk)))

    @property
    def title(self) -> str:
        published = self.outcome is Outcome.PUBLISHED
        what = f"forecasts from {self.origin} published" if published else "nothing published"
        problems = f", {len(self.all_problems)} to look at" if self.all_problems else ""
        return f"kalbhav: {what}{problems}" + " (simulated prices)" * self.simulated

    @property
    def details(self) -> str:
        forecast = f"Series forecast: {self.series:,} by {self.model}, {self.fallbacks:,} of them by the fallback"
        steps = ", ".join(f"{step} {seconds:.0f}" for step, seconds in self.seconds.items())
        lines = [
            f"Live release: {describe_release(self.release)}",
            *(f"Problem: {problem}" for problem in self.all_problems),
            *self.intake.lines(),
            forecast if self.series else "Series forecast: none",
            *(f"Check {'passed' if c.passed else 'FAILED'}, {c.name}: {c.finding}" for c in self.checks),
            *self.notes,
            f"Time: {sum(self.seconds.values()):.0f} s ({steps})",
            "Disk, MB: " + ", ".join(f"{part} {size:,}" for part, size in self.disk_mb.items()),
        ]
        return "\n".join(lines)

    def document(self) -> dict[str, Any]:
        return asdict(self) | {"origin": self.origin and self.origin.isoformat(), "problems": self.all_problems}


def explained(error: Exception) -> str:
    """A night has nobody watching it, so even an unforeseen error becomes a line of its report."""
    if isinstance(error, KalbhavError):
        return str(error)
    if "no space left" in str(error).lower() or getattr(error, "errno", None) == errno.ENOSPC:
        return "The disk is full. Free some room or lower release_budget_mb, and the next run will finish."
    if isinstance(error, OSError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}: {error}"


def describe_release(release: dict[str, Any] | None) -> str:
    if release is None:
        return "none"
    return (
        f"{release['series']:,} series from {release['origin']} by {release['model']}, on "
        f"{'simulated ' * release['simulated']}prices up to {release['newest_quote']} ({in_days(release['age_days'])})"
    )


def in_days(age: int) -> str:
    return "today" if age <= 0 else "1 day old" if age == 1 else f"{age:,} days old"


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return one_line("; ".join(names[:_NAMES_SHOWN])) + more or "none"


def send(settings: Settings, title: str, text: str, kind: str = "info") -> list[str]:
    """Send to every address in `report_to`, and return what went wrong. An address is named only by its position."""
    faults = []
    for position, recipient in enumerate(map(Recipient, settings.report_to), 1):
        if not recipient.is_understood:
            faults.append(f"Address {position} of report_to is not an Apprise URL. Mend it in settings.toml.")
        elif not recipient.takes(title, text, kind):
            faults.append(f"The report did not reach address {position} of report_to. Check it and its service.")
    return faults
