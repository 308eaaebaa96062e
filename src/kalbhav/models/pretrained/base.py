"""What the pretrained models share: their settings, loading on first use, and forecasting in batches."""

import math
import sys
import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from kalbhav.history import History
from kalbhav.models.base import Model
from kalbhav.models.pretrained.tasks import Batch, Task, batches, lone_tasks
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from kalbhav.runtime.progress import track

LONGEST_CONTEXT = 8192
_loading = threading.Lock()


@dataclass(eq=False, kw_only=True)
class Pretrained(Model):
    checkpoint: str  # a folder, or a name on the Hugging Face Hub
    context: int = 512  # days
    batch_size: int = 64  # rows
    device: str | None = None  # by default a GPU, where there is one

    extra: ClassVar[str] = "pretrained"
    packages: ClassVar[tuple[str, ...]]

    def __post_init__(self) -> None:
        if missing := [package for package in ("torch", *self.packages) if find_spec(package) is None]:
            raise KalbhavError(
                f"This model needs {', '.join(missing)}, which the plain install leaves out. "
                f'In kalbhav\'s checkout, run: pip install ".[{self.extra}]"'
            )
        self._check_number("context", ACTIVE_DAYS, LONGEST_CONTEXT)
        self._check_number("batch_size", 1)
        # A stored model is loaded again from other working folders.
        local = Path(str(self.checkpoint)).expanduser()
        self.checkpoint = str(local.absolute() if local.exists() else self.checkpoint)
        self._network: Any = None

    def __getstate__(self) -> dict[str, Any]:
        """A cluster's workers load the network for themselves."""
        return {**self.__dict__, "_network": None}

    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        wanted = sorted(set(series))
        row_of = {series_id: row for row, series_id in enumerate(wanted)}
        quantiles = np.full((len(wanted), HORIZON, len(QUANTILES)), np.nan, dtype=np.float32)
        tasks = (
            task
            for commodity, rows in history.by_commodity(wanted).items()
            for task in self._tasks(history, commodity, [wanted[row] for row in rows])
        )
        answers = (
            (row_of[series_id], answer)
            for batch in batches(tasks, self.batch_size)
            for series_id, answer in zip(batch.series, self._forecast(self._loaded(), batch), strict=True)
            if series_id in row_of
        )
        for row, answer in track(answers, f"Forecasting from {history.origin}", len(wanted)):
            quantiles[row] = answer
        return quantiles[[row_of[series_id] for series_id in series]]

    @abstractmethod
    def _load_network(self) -> Any: ...

    @abstractmethod
    def _forecast(self, network: Any, batch: Batch) -> np.ndarray:
        """(targets, 30, 9)"""

    def _tasks(self, history: History, commodity: str, series: Sequence[str]) -> Iterable[Task]:
        return lone_tasks(history, series, self.context)

    def _loaded(self) -> Any:
        with _loading:
            if self._network is None:
                self._network = self._load_network()
        return self._network

    def _torch_device(self) -> Any:
        import torch

        try:
            return torch.empty(0, device=self.device or ("cuda" if torch.cuda.is_available() else "cpu")).device
        except (RuntimeError, AssertionError, ImportError, TypeError) as error:
            raise KalbhavError(f"Cannot use the device {self.device!r}: {_gist(error)} Set device=cpu.") from error

    def _check_number(self, name: str, least: float, most: float = math.inf, *, whole: bool = True) -> None:
        value = getattr(self, name)
        if type(value) not in ((int,) if whole else (int, float)) or not least <= value <= most:
            span = f"{least} or more" if most == math.inf else f"from {least} to {most}"
            raise KalbhavError(f"The setting {name} is {value!r}. It must be a {'whole ' * whole}number, {span}.")


@contextmanager
def opening(checkpoint: str, family: str) -> Iterator[None]:
    """Turn the many ways in which a download or a load fails into one message, and keep standard output clean."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KalbhavError:
        raise
    except Exception as error:
        raise KalbhavError(
            f"Cannot load {checkpoint} as a {family} checkpoint: {_gist(error)} Check the name and the connection, "
            "run `hf auth login` if the model is gated, or give a local copy with --set checkpoint=FOLDER."
        ) from error


def _gist(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".") + "."
