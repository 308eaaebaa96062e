"""Merges small batches. Every row and entry stays, so that an old file is still known as old, and can be undone."""

from collections.abc import Sequence
from pathlib import Path

from kalbhav.archive.batches import Batch, batch_folders, list_batches, scan
from kalbhav.archive.drafts import drafting
from kalbhav.archive.grouping import packed
from kalbhav.runtime.stored import discard, sweep_drafts

_SPARE_FILES = 16


def _mergeable(batches: Sequence[Batch]) -> list[list[Batch]]:
    """No run spans a missing batch, which may yet be put back."""
    unbroken: list[list[Batch]] = []
    for batch in batches:
        if not unbroken or unbroken[-1][-1].last + 1 != batch.first:
            unbroken.append([])
        unbroken[-1].append(batch)
    sized = ([(batch, batch.rows + (batch.repeats.rows if batch.repeats else 0)) for batch in run] for run in unbroken)
    return [run for stretch in sized for run in packed(stretch) if len(run) > 1]


def is_due(batches: Sequence[Batch]) -> bool:
    return sum(len(batch.sizes) or 1 for run in _mergeable(batches) for batch in run) >= _SPARE_FILES


def compact(archive: Path, batches: Sequence[Batch]) -> None:
    """A merged folder covers its batches from the moment it appears, so a kill at any point loses nothing."""
    for run in _mergeable(batches):
        for batch in run:
            batch.verify()
        with drafting(archive, run[0].first, run[-1].last, run[-1].token) as draft:
            draft.write(scan([file for batch in run for file in batch.files]).collect())
            repeats = [file for batch in run if batch.repeats for file in batch.repeats.files]
            draft.repeats.write(scan(repeats).collect())
            draft.entries += [entry for batch in run for entry in batch.log()]
    sweep(archive)


def sweep(archive: Path) -> None:
    """Delete the batches that a compacted one holds, and the drafts of killed runs. The lock must be held."""
    sweep_drafts(archive)
    in_use = {batch.folder for batch in list_batches(archive)}
    for folder, *_ in batch_folders(archive):
        if folder not in in_use:
            discard(folder)
