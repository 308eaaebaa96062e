"""Names that no rule joins: the table that ships with kalbhav, and the operator's own."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from kalbhav.names.spelling import PLAIN_BY_KIND, STATES, plain, plain_market, plain_state, state_label
from kalbhav.runtime.errors import KalbhavError

SHIPPED = Path(__file__).parent / "data" / "aliases.csv"


class Alias(NamedTuple):
    """`name` is `same_as`, and takes its key."""

    kind: str
    state: str | None  # of a market or district; of a variety, if the alias holds only there
    commodity: str | None  # of a variety
    name: str
    same_as: str


class Aliases:
    """Gives a name its root: the plain name that all the names joined to it share."""

    def __init__(self, aliases: Iterable[Alias]) -> None:
        # Kinds that others are scoped by come first.
        self.rows = sorted(aliases, key=lambda alias: (alias.kind not in ("state", "commodity"), bool(alias.state)))
        self._parents: dict[tuple[str, ...], str] = {}
        self._state_labels: dict[str, str] = {}
        for alias in self.rows:
            scope = self._scope(alias)
            name, same_as = (self._root(scope, PLAIN_BY_KIND[alias.kind](text)) for text in (alias.name, alias.same_as))
            if name != same_as:
                self._parents[*scope, name] = same_as
            if alias.kind == "state":
                self._state_labels[plain_state(alias.same_as)] = state_label(alias.same_as)
        self._joined: dict[tuple[str, ...], list[str]] = {}
        for *within, name in self._parents:
            self._joined.setdefault((*within, self._root(tuple(within), name)), []).append(name)
        markets = [(self.state(alias.state or ""), alias.same_as) for alias in self.rows if alias.kind == "market"]
        self._single = {(state, self.market(state, name)) for state, name in markets}

    def state(self, name: str) -> str:
        return self._root(("state",), plain_state(name))

    def state_label(self, name: str) -> str:
        return self._state_labels.get(self.state(name)) or state_label(name)

    def commodity(self, name: str) -> str:
        return self._root(("commodity",), plain(name))

    def district(self, state_root: str, name: str | None) -> str | None:
        return self._root(("district", state_root), plain(name or "")) or None

    def market(self, state_root: str, name: str) -> str:
        return self._root(("market", state_root), plain_market(name))

    def is_single(self, state_root: str, market_root: str) -> bool:
        """A market that an alias names is the only one so called in its state, whatever district is given."""
        return (state_root, market_root) in self._single

    def variety(self, state_root: str, commodity_root: str, name: str | None) -> str | None:
        everywhere = self._root(("variety", "", commodity_root), plain(name or ""))
        return self._root(("variety", state_root, commodity_root), everywhere) or None

    def joined(self, kind: str, *roots: str) -> list[str]:
        """The last of the roots, which lies within those before it, and the plain names that aliases join to it."""
        return [roots[-1], *self._joined.get((kind, *roots), ())]

    def spellings(self, kind: str, name: str) -> list[str]:
        """Every known spelling of a state or a commodity, the given one first."""
        root = {"state": self.state, "commodity": self.commodity}[kind]
        known = [text for alias in self.rows if alias.kind == kind for text in (alias.name, alias.same_as)]
        if kind == "state":
            known += [text for label, others in STATES.items() for text in (label, *others)]
        return list(dict.fromkeys([name, *(text for text in known if root(text) == root(name))]))

    def subject(self, alias: Alias) -> tuple[str, ...]:
        """The same for all aliases of one name."""
        return *self._scope(alias), PLAIN_BY_KIND[alias.kind](alias.name)

    def _scope(self, alias: Alias) -> tuple[str, ...]:
        state = self.state(alias.state) if alias.state else ""
        if alias.kind == "variety":
            return alias.kind, state, self.commodity(alias.commodity or "")
        return (alias.kind, state) if alias.kind in ("district", "market") else (alias.kind,)

    def _root(self, scope: tuple[str, ...], name: str) -> str:
        while (parent := self._parents.get((*scope, name))) is not None:
            name = parent
        return name


@cache
def shipped_aliases() -> Aliases:
    return Aliases(
        Alias(*row) for row in _shipped().with_columns(pl.col("kind").replace("synonym", "commodity")).rows()
    )


def shipped_synonyms() -> set[str]:
    """The plain names of commodities that join another without becoming its label."""
    return set(map(plain, _shipped().filter(kind="synonym")["name"]))


@cache
def _shipped() -> pl.DataFrame:
    return pl.read_csv(SHIPPED, infer_schema=False, comment_prefix="#")


def load_aliases(path: Path) -> Aliases:
    """The shipped table, and the operator's if there is one. A name made the same as itself loses its shipped alias."""
    if not path.exists():
        return shipped_aliases()
    from kalbhav.tables.user_table import Column, read_table

    columns = [
        Column("kind", ("type",)),
        Column("state", required=False),
        Column("commodity", required=False),
        Column("name", ("alias", "new name")),
        Column("same_as", ("old name",)),
    ]
    table = read_table(path, columns).with_columns(pl.col("kind").str.to_lowercase())
    own = [_checked(Alias(*row), path, line) for line, *row in table.select("line", *Alias._fields).iter_rows()]
    shipped = shipped_aliases()
    overruled = {shipped.subject(alias) for alias in own if plain(alias.name) == plain(alias.same_as)}
    return Aliases([*(alias for alias in shipped.rows if shipped.subject(alias) not in overruled), *own])


def _checked(alias: Alias, path: Path, line: int) -> Alias:
    if alias.kind not in PLAIN_BY_KIND:
        raise KalbhavError(f"{path}, line {line}: the kind {alias.kind!r} is not one of {', '.join(PLAIN_BY_KIND)}.")
    needed = {"market": "state", "district": "state", "variety": "commodity"}.get(alias.kind)
    if needed and not getattr(alias, needed):
        raise KalbhavError(f"{path}, line {line}: the alias of a {alias.kind} needs its {needed}. Fill that column in.")
    if not (plain(alias.name) and plain(alias.same_as)):
        raise KalbhavError(f"{path}, line {line}: a name needs a letter or a digit. Mend the row, or delete it.")
    return alias
