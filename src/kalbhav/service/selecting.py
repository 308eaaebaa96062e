"""From the states and commodities that an operator types to every spelling that a service may hold them under."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from kalbhav.archive import Archive
from kalbhav.names.aliases import Aliases, load_aliases
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.sources.services.published_names import STATE_SPELLINGS
from kalbhav.sources.services.selection import Names, Selection


def select_names(home: Home, states: Sequence[str], commodities: Sequence[str]) -> Selection:
    aliases, archive = load_aliases(home.aliases), Archive(home)
    published = []
    if commodities and not archive.is_empty:
        published = archive.spellings().filter(kind="commodity")["name"].to_list()
    state_names = [name for typed in states for name in state_spellings(typed, aliases)]
    commodity_names = [name for typed in commodities for name in _commodity_spellings(typed, aliases, published)]
    return Selection(
        Names(tuple(dict.fromkeys(state_names)), aliases.state),
        Names(tuple(dict.fromkeys(commodity_names)), aliases.commodity),
    )


def state_spellings(typed: str, aliases: Aliases) -> list[str]:
    """The operator's aliases count too, for the day when a state is renamed again."""
    own = [name for alias in aliases.rows if alias.kind == "state" for name in (alias.name, alias.same_as)]
    if found := [name for name in (*STATE_SPELLINGS, *own) if aliases.state(name) == aliases.state(typed)]:
        return found
    close = get_close_matches(typed.title(), STATE_SPELLINGS, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Give one at a time, from: {', '.join(STATE_SPELLINGS)}."
    raise KalbhavError(f"There is no state {typed!r}. {hint}")


def _commodity_spellings(typed: str, aliases: Aliases, published: list[str]) -> list[str]:
    typed = " ".join(typed.split())
    same = [name for name in published if aliases.commodity(name) == aliases.commodity(typed)]
    names = [*aliases.spellings("commodity", typed), typed.title(), *same]
    # A space before the first bracket came and went, as in "Lentil (Masur)(Whole)".
    return [re.sub(r" ?\(", bracket, name, count=1) for name in names for bracket in ("(", " (")]
