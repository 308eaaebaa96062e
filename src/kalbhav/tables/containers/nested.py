"""JSON and XML: records found at any depth, each with the names and dates of the levels around it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from lxml import etree

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.containers.grid import Grid, cells_of, check_cell_lengths, numbered

_BETWEEN_DOCUMENTS = re.compile(r"\s*")
_LISTS_TRIED = 6


def read_json(text: str, vocabulary: Vocabulary, every_column: bool) -> Iterator[Grid]:
    """One document or several in a row, as in JSON Lines."""
    # Numbers stay as written, and are parsed with all the others.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
    records, position = _Records(vocabulary, every_column), 0
    try:
        while (position := _skip_space(text, position)) < len(text):
            document, position = decoder.raw_decode(text, position)
            records.collect(document)
    except RecursionError:
        limits.check_nesting(limits.NESTING + 1)
    except json.JSONDecodeError as error:
        raise KalbhavError(
            f"It is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Mend that, or download it again."
        ) from error
    return records.grids()


def _skip_space(text: str, position: int) -> int:
    space = _BETWEEN_DOCUMENTS.match(text, position)
    return space.end() if space else position


def read_xml(content: bytes, vocabulary: Vocabulary, every_column: bool) -> Iterator[Grid]:
    parser = etree.XMLParser(target=_Tree(), resolve_entities=False, no_network=True)  # type: ignore[arg-type]
    try:
        document = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise KalbhavError(f"It is not valid XML: {error.msg!r}. Mend that, or download it again.") from error
    records = _Records(vocabulary, every_column)
    records.collect(document)
    return records.grids()


class _Tree:
    """Receives the XML parser's events, and builds what the same data would be in JSON."""

    def __init__(self) -> None:
        self._open: list[dict[str, Any]] = [{}]
        self._text: list[str] = []

    def doctype(self, *_: object) -> None:
        raise KalbhavError("It is XML with a DOCTYPE, which is not read. Delete that declaration.")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        limits.check_nesting(len(self._open))
        self._open.append({name: value for name, value in attributes.items() if "}" not in name})
        self._text.clear()

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, tag: str) -> None:
        element, text = self._open.pop(), "".join(self._text).strip()
        self._text.clear()
        siblings, name, value = self._open[-1], tag.rpartition("}")[2], text or element or None
        if name not in siblings:
            siblings[name] = value
        elif isinstance(siblings[name], list):
            siblings[name].append(value)
        else:
            siblings[name] = [siblings[name], value]

    def close(self) -> dict[str, Any]:
        return self._open[0]


@dataclass
class _Run:
    """Records in a row that call their columns the same."""

    first: int
    title: str | None
    keys: dict[str, int] = field(default_factory=dict)
    rows: list[list[str | None]] = field(default_factory=list)


class _Records:
    def __init__(self, vocabulary: Vocabulary, every_column: bool) -> None:
        self._vocabulary, self._every_column = vocabulary, every_column
        self._runs: dict[tuple[str, ...], list[_Run]] = {}

    def collect(
        self, node: Any, path: tuple[str, ...] = (), around: dict[str, Any] | None = None, title: str | None = None
    ) -> bool:
        """Keep the innermost objects that name a wanted column. Says whether there was one."""
        limits.check_nesting(len(path))
        around = around or {}
        node = self._as_records(node)
        if isinstance(node, list):
            return sum(self.collect(item, (*path, ""), around, title) for item in node) > 0
        if not isinstance(node, dict):
            return False
        inner = {key: value for key, value in node.items() if isinstance(value, (dict, list))}
        own = {key: value for key, value in node.items() if key not in inner and self._name(key)}
        limits.check_columns(len(own))
        if inner:
            title = node["title"] if isinstance(node.get("title"), str) else title
            # A figure of an outer level is a total, and must not be repeated on each record.
            labels = {key: value for key, value in own.items() if not self._is_figure(key)}
            labels = self._merged(around, labels)
            if sum(self.collect(child, (*path, key), labels, title) for key, child in inner.items()):
                return True
        if len(own) < 2 and not any(map(self._is_figure, own)):
            return False
        if self._every_column:
            own = {key: value for key, value in node.items() if key not in inner}
        self._add(path, self._merged(around, own), title)
        return True

    def _as_records(self, node: Any) -> Any:
        """A table that is stored by columns, or as a header and rows of values, as pandas writes them."""
        if isinstance(node, list):
            return self._headed(node[0], node[1:]) or node if node else node
        if not isinstance(node, dict):
            return node
        lists = [key for key, value in node.items() if isinstance(value, list) and value]
        for names, rows in permutations(lists[:_LISTS_TRIED], 2):
            if records := self._headed(node[names], node[rows]):
                return {key: value for key, value in node.items() if key not in lists} | {rows: records}
        if not any(self._is_figure(key) and _is_column(value) for key, value in node.items()):
            return node
        columns = {key: _by_row(value) for key, value in node.items() if _is_column(value)}
        if sum(self._name(key) is not None for key in columns) < 2:
            return node
        labels = dict.fromkeys(label for column in columns.values() for label in column)
        limits.check_cells(len(labels) * len(columns))
        records = [{key: column.get(label) for key, column in columns.items()} for label in labels]
        return {key: value for key, value in node.items() if key not in columns} | {"": records}

    def _headed(self, names: Any, rows: list[Any]) -> list[dict[str, Any]]:
        if not (isinstance(names, list) and rows and all(isinstance(row, list) for row in rows)):
            return []
        names = [name.get("label") if isinstance(name, dict) else name for name in names]  # data.gov.in's `fields`
        if not (all(isinstance(name, str) for name in names) and any(map(self._name, names))):
            return []
        return [dict(zip(names, row, strict=False)) for row in rows]

    def _name(self, key: str) -> str | None:
        meaning = self._vocabulary.meaning(key)
        return meaning[0] if meaning else None

    def _is_figure(self, key: str) -> bool:
        return (name := self._name(key)) is not None and self._vocabulary.is_figure(name)

    def _merged(self, outer: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
        named = set(map(self._name, own)) if outer else ()
        return {key: value for key, value in outer.items() if self._name(key) not in named} | own

    def _add(self, path: tuple[str, ...], record: dict[str, Any], title: str | None) -> None:
        runs = self._runs.setdefault(path, [])
        if not runs or runs[-1].title != title or self._renames(runs[-1], record):
            runs.append(_Run(runs[-1].first + len(runs[-1].rows) if runs else 1, title))
            limits.check_tables(max(len(runs), len(self._runs)))
        run = runs[-1]
        for key in record:
            run.keys.setdefault(key, len(run.keys))
        limits.check_columns(len(run.keys))
        run.rows.append([_text(record.get(key)) for key in run.keys])

    def _renames(self, run: _Run, record: dict[str, Any]) -> bool:
        new = {self._name(key) for key in record if key not in run.keys} - {None}
        return bool(new) and any(self._name(key) in new for key in run.keys if key not in record)

    def grids(self) -> Iterator[Grid]:
        for runs in self._runs.values():
            for run in runs:
                cells = cells_of(run.rows)
                for column in cells:
                    check_cell_lengths(column)
                numbers = numbered(len(cells), run.first)
                yield Grid(cells, numbers, "record", tuple(map(_text, run.keys)), _text(run.title))


def _is_column(value: Any) -> bool:
    return isinstance(value, (dict, list)) and not any(
        isinstance(cell, (dict, list)) for cell in _by_row(value).values()
    )


def _by_row(column: dict[str, Any] | list[Any]) -> dict[Any, Any]:
    return column if isinstance(column, dict) else dict(enumerate(column))


def _text(value: str | bool | None) -> str | None:
    """JSON can spell half of a character pair, which is not text."""
    if value is None:
        return None
    text = str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()
