"""Files and folders that appear whole or not at all, and folders that carry a format version and checksums."""

import errno
import json
import os
import re
import shutil
import sys
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from kalbhav.runtime.errors import KalbhavError

Contents = TypeVar("Contents")

MANIFEST = "manifest.json"
# What a killed run leaves behind starts with this, and may be deleted once nothing is writing.
DRAFT_PREFIX = ".draft-"


def _draft_name() -> str:
    return f"{DRAFT_PREFIX}{uuid.uuid4().hex[:12]}"


def _draft_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(_draft_name() + path.suffix)


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


@contextmanager
def _raising_os_errors() -> Iterator[None]:
    """Polars reports a full disk as an error of its own, with the system's number in the text or with no cause."""
    try:
        yield
    except (OSError, KalbhavError):
        raise
    except Exception as error:
        if found := re.search(r"([^:\n]*) \(os error (\d+)\)", str(error)):
            raise OSError(int(found[2]), found[1].strip()) from error
        if "thrift: transport error" in str(error):  # it could not write a Parquet file's footer
            raise OSError(errno.EIO, "A file could not be written. The disk may be full") from error
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft file to write, which takes the place of `path` only if the block succeeds."""
    draft = _draft_beside(path)
    try:
        with _raising_os_errors():
            yield draft
        _flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def explaining_unwritable(path: Path) -> Iterator[None]:
    """For a file that the user named, whose failure would otherwise name its draft or a folder above it."""
    try:
        yield
    except OSError as error:
        raise KalbhavError(
            f"Cannot write {path}: {error.strerror or error}. Close it if another program has it open, make room on "
            "the disk, or choose another path."
        ) from error


def check_writable(path: Path) -> None:
    """Refuse, before long work, a path at which no file can be made."""
    if path.is_dir():
        raise KalbhavError(f"{path} is a folder. Give a file's name.")
    with explaining_unwritable(path):
        trial = next(folder for folder in path.absolute().parents if folder.exists()) / _draft_name()
        trial.touch()
        trial.unlink()


def discard(folder: Path) -> bool:
    """Delete a folder whole or not at all. Windows refuses while a server has one of its files mapped."""
    doomed = folder.with_name(_draft_name())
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


class _NewerFormat(KalbhavError):
    pass


@dataclass(frozen=True)
class Format:
    """A kind of immutable folder. `remedy` tells the user how to recover from a damaged one."""

    kind: str
    version: int
    remedy: str

    @contextmanager
    def writing(self, folder: Path, details: dict[str, Any], writer: str | None = None) -> Iterator[Path]:
        """Yield a draft folder to fill, which becomes the new `folder` by one rename.

        Where nothing sweeps drafts, name a `writer` that never runs twice at once: it clears what it left when killed.
        """
        draft = _draft_beside(folder)
        if writer:
            draft = draft.with_name(f"{DRAFT_PREFIX}{self.kind}-{zlib.crc32(os.fsencode(writer)):08x}")
            shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            with _raising_os_errors():
                yield draft
            files = sorted(path for path in draft.rglob("*") if path.is_file())
            checksums = {path.relative_to(draft).as_posix(): _checksum(path) for path in files}
            manifest = {"kind": self.kind, "format": self.version, "details": details, "crc32": checksums}
            (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
            for path in [*files, draft / MANIFEST]:
                _flush(path)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def read(self, folder: Path, *, verify: bool = True) -> dict[str, Any]:
        """Return the details that the folder was written with, having checked its version and its files."""
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            newer = manifest["format"] > self.version
            if not newer:
                details = dict(manifest["details"])
                changed = [
                    name for name, crc in manifest["crc32"].items() if verify and _checksum(folder / name) != crc
                ]
        except FileNotFoundError as error:
            raise self.damaged(folder, f"{Path(error.filename).name} is missing") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self.damaged(folder, f"{MANIFEST} cannot be read") from error
        if newer:
            raise _NewerFormat(
                f"The {self.kind} in {folder} has format {manifest['format']}, from a newer kalbhav; this one reads "
                f"up to format {self.version}. Upgrade kalbhav. Nothing was changed."
            )
        if changed:
            raise self.damaged(folder, f"{changed[0]} fails its checksum")
        return details

    def discard(self, folder: Path) -> bool:
        """Delete a folder that is no longer wanted, even a damaged one, but never one from a newer kalbhav."""
        try:
            self.read(folder, verify=False)
        except KalbhavError as error:
            if isinstance(error, _NewerFormat):
                return False
        return discard(folder)

    def damaged(self, folder: Path, cause: str) -> KalbhavError:
        return KalbhavError(f"The {self.kind} in {folder} is damaged: {cause}. {self.remedy}")


@dataclass(frozen=True)
class Document:
    """A kind of small JSON file that is replaced whole. `remedy` tells the user how to recover from a damaged one."""

    kind: str
    version: int
    remedy: str

    def write(self, path: Path, contents: Any) -> None:
        document = {"kind": self.kind, "format": self.version, "contents": contents}
        with replacing(path) as draft:
            draft.write_text(json.dumps(document, indent=1, ensure_ascii=False), encoding="utf-8")

    def read(self, path: Path, parse: Callable[[Any], Contents]) -> Contents | None:
        """None if there is no such file."""
        try:
            document = json.loads(path.read_bytes())
            if document["format"] <= self.version:
                return parse(document["contents"])
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError) as error:
            raise KalbhavError(f"The {self.kind} in {path} is damaged. {self.remedy}") from error
        raise KalbhavError(f"The {self.kind} in {path} is from a newer kalbhav. Upgrade kalbhav. Nothing was changed.")


def verify_folder(folder: Path, remedy: str) -> None:
    """Check a folder's files against its checksums, whatever its kind and format."""
    Format("data", sys.maxsize, remedy).read(folder)
