"""From the states and commodities that an operator types to every spelling that a service may hold them under."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain

from kalbhav.archive import Archive
from kalbhav.names.aliases import Aliases, load_aliases
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.sources.services.published_names import STATE_SPELLINGS
from kalbhav.sources.services.selection import Names, Selection


def select_names(home: Home, states: Sequence[str], commodities: Sequence[str]) -> Selection:
    aliases = load_aliases(home.aliases)
    state_names = [name for typed in states for name in state_spellings(typed, aliases)]
    by_typed = {typed: _commodity_spellings(typed, aliases) for typed in commodities}
    crops = Names(tuple(dict.fromkeys(chain(*by_typed.values()))), aliases.commodity, by_typed)
    if commodities:
        crops = replace(crops, archived=_both_brackets(crops.taken(_archived_commodities(home))))
    return Selection(Names(tuple(dict.fromkeys(state_names)), aliases.state), crops)


def unknown_commodities(home: Home, selection: Selection) -> list[str]:
    """A problem for each commodity that was asked for, and of which the archive still has no row."""
    known = _archived_commodities(home) if selection.commodities.typed else []
    problems = []
    for typed in selection.commodities.unmatched(known):
        close = get_close_matches(typed.title(), known, n=1)
        hint = f"Did you mean {close[0]}?" if close else "Check the spelling, and whether it is in season."
        problems.append(f"No source had any row for {typed}. {hint}")
    return problems


def state_spellings(typed: str, aliases: Aliases) -> list[str]:
    """The operator's aliases count too, for the day when a state is renamed again."""
    own = [name for alias in aliases.rows if alias.kind == "state" for name in (alias.name, alias.same_as)]
    if found := [name for name in (*STATE_SPELLINGS, *own) if aliases.state(name) == aliases.state(typed)]:
        return found
    close = get_close_matches(typed.title(), STATE_SPELLINGS, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Give one at a time, from: {', '.join(STATE_SPELLINGS)}."
    raise KalbhavError(f"There is no state {typed!r}. {hint}")


def _archived_commodities(home: Home) -> list[str]:
    archive = Archive(home)
    return [] if archive.is_empty else archive.spellings().filter(kind="commodity")["name"].to_list()


def _commodity_spellings(typed: str, aliases: Aliases) -> tuple[str, ...]:
    """Paddy is every kind of paddy, and Tur is Arhar (Tur/Red Gram)(Whole)."""
    typed = " ".join(typed.split())
    known = [name for alias in aliases.rows if alias.kind == "commodity" for name in (alias.name, alias.same_as)]
    meant = [typed, *Names((typed,), aliases.commodity).taken(known)]
    return _both_brackets([typed.title(), *(text for name in meant for text in aliases.spellings("commodity", name))])


def _both_brackets(names: list[str]) -> tuple[str, ...]:
    """A space before the first bracket came and went, as in "Lentil (Masur)(Whole)"."""
    return tuple(dict.fromkeys(re.sub(r" ?\(", bracket, name, count=1) for name in names for bracket in ("(", " (")))
