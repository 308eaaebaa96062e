"""The outcome of a fine-tune, and its stored form: safetensors, with the cut-off and the record of the training."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from kalbhav.runtime.stored import Format

LORA = "lora"
FULL = "full"

_FORMAT = Format("fine-tuned checkpoint", 1, "Delete that folder and run `kalbhav train` again.")
_FOLDER = "checkpoint"
_WEIGHTS = "tuned.safetensors"


@dataclass(frozen=True, eq=False)
class Tuning:
    base: str  # the checkpoint that it started from
    base_fingerprint: int
    cut_off: str  # ISO date; it saw no price from that day on
    method: str
    rank: int
    covariates: list[str]
    training: dict[str, Any]  # steps, times, device and validation scores
    weights: dict[str, np.ndarray]  # those that were trained

    def save(self, model_folder: Path) -> None:
        from safetensors.numpy import save_file

        details = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "weights"}
        with _FORMAT.writing(model_folder / _FOLDER, details) as draft:
            save_file(self.weights, draft / _WEIGHTS, metadata={"base": self.base, "cut_off": self.cut_off})

    @classmethod
    def load(cls, model_folder: Path) -> "Tuning":
        return cls._read(model_folder / _FOLDER)

    @classmethod
    def find(cls, checkpoint: str) -> "Tuning | None":
        """The fine-tune in a folder that a user named, or None if that is a checkpoint of another kind."""
        folders = (Path(checkpoint), Path(checkpoint) / _FOLDER)
        return next((cls._read(folder) for folder in folders if (folder / _WEIGHTS).is_file()), None)

    @classmethod
    def _read(cls, folder: Path) -> "Tuning":
        from safetensors.numpy import load_file

        return cls(**_FORMAT.read(folder), weights=load_file(folder / _WEIGHTS))
