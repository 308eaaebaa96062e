"""Chronos-2, zero-shot."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kalbhav.history import History
from kalbhav.models.pretrained.base import Pretrained
from kalbhav.models.pretrained.tasks import Batch, Task, group_tasks
from kalbhav.models.pretrained.tuning import Tuning
from kalbhav.runtime.errors import KalbhavError


@dataclass(eq=False, kw_only=True)
class Chronos2(Pretrained):
    """One series at a time."""

    checkpoint: str = "amazon/chronos-2"
    bfloat16: bool | None = None  # by default, where the processor has instructions for it

    packages = ("chronos", "peft")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.bfloat16, bool | None):
            raise KalbhavError(f"The setting bfloat16 is {self.bfloat16!r}. It must be true or false.")

    def fit(self, history: History) -> None:
        tuning = Tuning.find(self.checkpoint)
        if tuning and tuning.cut_off > history.origin.isoformat():
            raise KalbhavError(
                f"{self.checkpoint} was tuned on prices up to {tuning.cut_off}, so it has seen what follows "
                f"{history.origin}. Name a checkpoint with an earlier cut-off."
            )

    def _load_network(self) -> Any:
        from kalbhav.models.pretrained.chronos_network import Network

        device = self._torch_device()
        return Network(self._load_module().requires_grad_(False), device, self.bfloat16)

    def _load_module(self) -> Any:
        from kalbhav.models.pretrained.chronos_network import load_module

        return load_module(self.checkpoint)

    def _forecast(self, network: Any, batch: Batch) -> np.ndarray:
        return network.forecast(batch)


@dataclass(eq=False, kw_only=True)
class Chronos2Group(Chronos2):
    """The series of one state and commodity jointly."""

    def _tasks(self, history: History, commodity: str, series: Sequence[str]) -> Iterable[Task]:
        return group_tasks(history, commodity, series, self.context)
