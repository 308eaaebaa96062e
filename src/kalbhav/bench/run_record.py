"""`run.json`: what defined a run, and how far it has come."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kalbhav import __version__
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import replacing

RECORD_FILE = "run.json"
_FORMAT = 1
_RESTART = "Give another --out, or add --restart to discard that run."


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def fingerprint(files: Iterable[Path], extra: str = "") -> str:
    """A SHA-256 of the files' contents, wherever they lie."""
    digest = hashlib.sha256(extra.encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@dataclass
class RunRecord:
    name: str
    model: str
    settings: dict[str, Any]
    training_cutoff: str  # the last day that training could see
    heldout_states: list[str]
    data_fingerprint: str
    covariates_fingerprint: str | None
    kalbhav_version: str = __version__
    started: str = field(default_factory=now)
    finished: str | None = None
    training_seconds: float = 0
    prediction_seconds: float = 0
    origins: dict[str, dict[str, int]] = field(default_factory=dict)  # those done: `windows` and `fallback_windows`

    def document(self) -> dict[str, Any]:
        totals = {key: sum(done[key] for done in self.origins.values()) for key in ("windows", "fallback_windows")}
        speed = totals["windows"] / self.prediction_seconds if self.prediction_seconds else None
        return {"format": _FORMAT, **asdict(self), **totals, "windows_per_second": speed}

    def write(self, folder: Path) -> None:
        with replacing(folder / RECORD_FILE) as draft:
            draft.write_text(json.dumps(self.document(), indent=1), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "RunRecord":
        path = folder / RECORD_FILE
        try:
            document = json.loads(path.read_bytes())
            if document["format"] <= _FORMAT:
                record = cls(**{item.name: document[item.name] for item in fields(cls)})
                record.document()
                return record
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise KalbhavError(f"{path} is damaged. {_RESTART}") from error
        raise KalbhavError(f"{path} is from a newer kalbhav. Upgrade kalbhav. Nothing was changed.")

    def check_same_run(self, wanted: "RunRecord", folder: Path) -> None:
        """Refuse to mix the forecasts of two runs in one folder."""
        for label, before, after in (
            ("another model", self.model, wanted.model),
            ("other settings", self.settings, wanted.settings),
            ("another version of kalbhav", self.kalbhav_version, wanted.kalbhav_version),
            ("other data", self.data_fingerprint[:12], wanted.data_fingerprint[:12]),
            ("other covariates", self.covariates_fingerprint, wanted.covariates_fingerprint),
        ):
            if before != after:
                raise KalbhavError(f"The run in {folder} was made with {label}: {before}, not {after}. {_RESTART}")


def submission_name(path: Path) -> str:
    """The name that a run was given, or else the file's or folder's."""
    if path.is_dir() and (path / RECORD_FILE).is_file():
        with suppress(KalbhavError):  # someone else's run.json
            return str(RunRecord.read(path).name)
    return path.resolve().name if path.is_dir() else path.stem
