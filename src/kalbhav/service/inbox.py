"""Files that the operator drops in the inbox: each is imported and put away, or set aside with the reason."""

import time
from importlib.resources import files
from itertools import count
from pathlib import Path

import polars as pl

from kalbhav.archive import Archive
from kalbhav.archive.price_check import reason_to_stop
from kalbhav.runtime import clock, limits
from kalbhav.runtime.home import Home
from kalbhav.service.report import Intake, explained
from kalbhav.sources.files import QuoteFile

# In a file's name or folder, this word marks prices gathered by hand, and becomes their source.
SURVEY = "survey"
TEMPLATE = "survey-template.csv"

_IMPORTED, _REFUSED = "imported", "refused"
# Hidden files, office programs' locks, and downloads in progress.
_NOT_YET = (".*", "~$*", "*.part", "*.crdownload", "*.tmp", "desktop.ini", "Thumbs.db")
_SETTLE_SECONDS = 1
_BAD_ROWS_SHOWN = 3


def prepare_inbox(home: Home) -> Path:
    """Make the folders, and return the template's path."""
    template = home.inbox / SURVEY / TEMPLATE
    template.parent.mkdir(parents=True, exist_ok=True)
    if not template.exists():
        template.write_bytes(_blank_template())
    return template


def import_inbox(home: Home, archive: Archive, intake: Intake) -> None:
    """A file leaves the inbox only once its quotes are stored, and importing it twice adds nothing."""
    for path in _waiting(home):
        name = path.relative_to(home.inbox).as_posix()
        try:
            if _is_growing(path):
                intake.notes.append(f"Inbox: {name} is still being written, and waits for the next run.")
            else:
                _import(home, archive, intake, path, name)
        except Exception as error:
            intake.problems.append(f"Inbox: {name} stays for the next run. {explained(error)}")
    prepare_inbox(home)


def _import(home: Home, archive: Archive, intake: Intake, path: Path, name: str) -> None:
    source = SURVEY if SURVEY in name.lower() else None
    reading = QuoteFile(path, source=source)
    try:
        quotes = pl.concat(reading.pieces(limits.ROWS_IN_MEMORY))
    except (OSError, MemoryError):
        raise
    except Exception as error:
        _refuse(home, intake, reading, name, explained(error).replace(str(path), path.name))
        return
    if reason := reason_to_stop(reading, archive):
        _refuse(home, intake, reading, name, reason)
        return
    added = archive.add_each([[quotes]], paths=[path], options={"--source": source} if source else {})
    intake.count(f"inbox ({source})" if source else "inbox", len(quotes), added)
    bad_rows = list(map(str, reading.bad_rows))
    _put_away(path, _free_place(path, home.inbox / _IMPORTED), "bad-rows", "\n".join(bad_rows))
    intake.notes += [f"Inbox: {name}: {remark}" for remark in reading.notes]
    if bad_rows:
        shown = "; ".join(bad_rows[:_BAD_ROWS_SHOWN])
        intake.problems.append(f"Inbox: {name} was imported without {reading.bad_count:,} bad rows: {shown}")


def _refuse(home: Home, intake: Intake, file: QuoteFile, name: str, cause: str) -> None:
    kept, source = _free_place(file.path, home.inbox / _REFUSED), file.options.get("source")
    reason = (
        f"{cause} Nothing of it was stored. Mend it and put it back in the inbox, or add any options to: "
        f'kalbhav --home "{home.root}" import "{kept}"' + (f" --source {source}" if source else "")
    )
    _put_away(file.path, kept, "reason", reason)
    intake.problems.append(f"Inbox: {name} was refused, and is now in {_REFUSED}/. {reason}")


def _waiting(home: Home) -> list[Path]:
    """Oldest first, so that a correction comes after what it corrects."""
    places = [path for path in home.inbox.glob("*") if path.name not in (_IMPORTED, _REFUSED)]
    found = [
        path
        for place in places
        if not place.name.startswith(".")
        for path in (place.rglob("*") if place.is_dir() else [place])
        if path.is_file() and not any(map(path.match, _NOT_YET))
        if path.name != TEMPLATE or path.read_bytes().strip() not in (b"", _blank_template().strip())
    ]
    return sorted(found, key=lambda path: (path.stat().st_mtime, path))


def _blank_template() -> bytes:
    return files(__package__).joinpath(TEMPLATE).read_bytes()


def _is_growing(path: Path) -> bool:
    before = path.stat()
    time.sleep(min(max(before.st_mtime + _SETTLE_SECONDS - time.time(), 0), _SETTLE_SECONDS))
    return path.stat().st_size != before.st_size


def _free_place(path: Path, folder: Path) -> Path:
    """Never that of another file of the same name."""
    folder /= clock.today().isoformat()
    folder.mkdir(parents=True, exist_ok=True)
    stems = (f"{path.stem}-{copy}" if copy > 1 else path.stem for copy in count(1))
    return next(target for stem in stems if not (target := folder / f"{stem}{path.suffix}").exists())


def _put_away(path: Path, target: Path, kind: str, remark: str) -> None:
    """A remark goes into a text file beside it."""
    if remark:
        target.with_name(f"{target.name}.{kind}.txt").write_text(f"{remark}\n", encoding="utf-8")
    path.rename(target)
