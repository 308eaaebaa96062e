"""Merges small batches. Every row stays, replaced ones too, so that an old file is still known as old."""

from collections.abc import Sequence
from pathlib import Path

from kalbhav.archive.batches import Batch, batch_folders, drafting, scan
from kalbhav.archive.grouping import packed
from kalbhav.runtime.stored import discard, sweep_drafts

_SPARE_FILES = 16


def _mergeable(batches: Sequence[Batch]) -> list[list[Batch]]:
    return [run for run in packed((batch, batch.rows) for batch in batches) if len(run) > 1]


def is_due(batches: Sequence[Batch]) -> bool:
    return sum(len(batch.sizes) for run in _mergeable(batches) for batch in run) >= _SPARE_FILES


def compact(archive: Path, batches: Sequence[Batch]) -> None:
    """A merged folder covers its batches from the moment it appears, so a kill at any point loses nothing."""
    for run in _mergeable(batches):
        for batch in run:
            batch.verify()
        files = [str(batch.folder / file) for batch in run for file in batch.sizes]
        with drafting(archive, run[0].first, run[-1].last, run[-1].token) as draft:
            draft.write(scan(files).collect())
    sweep(archive)


def sweep(archive: Path) -> None:
    """Delete the batches that compaction has covered, and the drafts of killed runs. The lock must be held."""
    sweep_drafts(archive)
    for folder in batch_folders(archive)[1]:
        discard(folder)
