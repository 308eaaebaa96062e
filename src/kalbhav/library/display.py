"""Sentences and small tables, as text at a prompt and as HTML in a notebook."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

Rows = list[dict[str, Any]]


class Heading(NamedTuple):
    text: str


class Folded(NamedTuple):
    """Closed in a notebook until it is clicked."""

    title: str
    blocks: Sequence["Block"]


Block = str | Heading | Folded | Rows | None


def as_text(blocks: Iterable[Block]) -> str:
    return "\n".join(_text(block) for block in blocks if _has_content(block))


def as_html(blocks: Iterable[Block]) -> Markup:
    return Markup("\n").join(_html(block) for block in blocks if _has_content(block))


def _has_content(block: Block) -> bool:
    return any(block.blocks) if isinstance(block, Folded) else bool(block)


def _text(block: Block) -> str:
    if isinstance(block, Heading):
        return f"\n{block.text}"
    if isinstance(block, Folded):
        return f"\n{block.title}:\n{as_text(block.blocks)}"
    return _frame(block).to_string(index=False) if isinstance(block, list) else str(block)


def _html(block: Block) -> Markup:
    if isinstance(block, Heading):
        return Markup("<h4>{}</h4>").format(block.text)
    if isinstance(block, Folded):
        return Markup("<details><summary>{}</summary>{}</details>").format(block.title, as_html(block.blocks))
    if isinstance(block, list):
        return Markup(_frame(block).to_html(index=False, border=0))  # which escapes the cells
    return Markup("<p>{}</p>").format(block)


def _frame(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame(rows, dtype=object).fillna("")
