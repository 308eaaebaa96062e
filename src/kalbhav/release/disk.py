"""Measuring and deleting folders."""

import shutil
import uuid
from pathlib import Path

from kalbhav.stored import DRAFT_PREFIX


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def discard(folder: Path) -> bool:
    """Delete a folder whole or not at all. Windows refuses while a server has one of its files mapped."""
    doomed = folder.with_name(f"{DRAFT_PREFIX}{uuid.uuid4().hex[:12]}")
    try:
        folder.rename(doomed)
    except OSError:
        return False
    shutil.rmtree(doomed, ignore_errors=True)
    return True


def sweep_drafts(folder: Path) -> None:
    """Delete what killed runs left directly in a folder. Nothing may be writing there."""
    for draft in folder.glob(f"{DRAFT_PREFIX}*"):
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)
