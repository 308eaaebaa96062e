"""Chronos-2, fine-tuned on the history that it is fitted on."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from kalbhav.history import History
from kalbhav.models.pretrained.chronos import Chronos2, Chronos2Group
from kalbhav.models.pretrained.examples import Sampler
from kalbhav.models.pretrained.tasks import LARGEST_GROUP, Task, lone_tasks
from kalbhav.models.pretrained.tuning import FULL, LORA, Tuning
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note

_LEARNING_RATES = {LORA: 2e-4, FULL: 1e-5}
_STATE_VERSION = 1
# These may change between a run and its resumption.
_FREE_SETTINGS = ("checkpoint", "batch_size", "device", "minutes", "patience", "work")


@dataclass(eq=False, kw_only=True)
class Chronos2Tuned(Chronos2):
    """One series at a time."""

    method: str = LORA
    rank: int = 16
    learning_rate: float | None = None
    minutes: float = 30
    step_size: int = 32  # rows
    check_every: int = 50  # steps
    patience: int = 5  # checks
    training_rows: int = 100_000
    validation_rows: int = 2_000
    seed: int = 0
    work: str | None = None  # a folder that keeps the run's state after it ends, so that it can be carried further

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method not in (LORA, FULL):
            raise KalbhavError(f"The setting method is {self.method!r}. It must be {LORA} or {FULL}.")
        if self.learning_rate is None:
            self.learning_rate = _LEARNING_RATES[self.method]
        for name in ("rank", "step_size", "check_every", "patience", "training_rows", "validation_rows"):
            self._check_number(name, 1)
        self._check_number("seed", 0)
        self._check_number("minutes", 0, whole=False)
        self._check_number("learning_rate", 0, 1, whole=False)
        self._tuning: Tuning | None = None

    @property
    def tuning(self) -> Tuning:
        if self._tuning is None:
            raise KalbhavError("This model has not been fine-tuned yet. Run `kalbhav train`, or call `fit`.")
        return self._tuning

    def fit(self, history: History) -> None:
        super().fit(history)
        sampler = self._sampler(history)
        task_rows = sampler.group_size + len(sampler.covariates)
        examples = sampler.draw(history, -(-self.training_rows // task_rows), -(-self.validation_rows // task_rows))

        import torch

        from kalbhav.models.pretrained.chronos_network import Network, fingerprint, load_module, make_trainable
        from kalbhav.models.pretrained.training import Plan, Trainer

        device, base = self._torch_device(), load_module(self.checkpoint)
        base_fingerprint = fingerprint(base)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            network = Network(make_trainable(base, self.method, self.rank), device, self.bfloat16)
        plan = Plan(self.learning_rate or 0, self.step_size, self.check_every, self.patience, self.minutes)
        state_file = self._state_file(base_fingerprint, examples.fingerprint())
        note(
            f"Fine-tuning {self.checkpoint} ({self.method}, on {device.type}) on prices before "
            f"{examples.validation_from}, and validating on the rest before {history.origin}. "
            "If it is stopped, the same command resumes it."
        )
        weights, training = Trainer(network, examples, plan, state_file).run()
        if self.work is None:
            state_file.unlink(missing_ok=True)
        self._tuning = Tuning(
            base=self.checkpoint,
            base_fingerprint=base_fingerprint,
            cut_off=history.origin.isoformat(),
            method=self.method,
            rank=self.rank,
            covariates=list(sampler.covariates),
            training=training,
            weights=weights,
        )
        self._network = None

    def save(self, folder: Path) -> None:
        self.tuning.save(folder)

    def load(self, folder: Path) -> None:
        self._tuning, self._network = Tuning.load(folder), None

    def _load_module(self) -> Any:
        from kalbhav.models.pretrained.chronos_network import tuned_module

        return tuned_module(self.tuning)

    def _sampler(self, history: History) -> Sampler:
        return Sampler(self.context, 1, (), self.seed)

    def _state_file(self, *fingerprints: int) -> Path:
        """Named for all that the run depends on, so that no other run is ever resumed in its place."""
        fixed = {name: value for name, value in self.settings().items() if name not in _FREE_SETTINGS}
        key = hashlib.sha256(json.dumps([_STATE_VERSION, fixed, fingerprints], sort_keys=True).encode()).hexdigest()
        folder = user_cache_path("kalbhav", appauthor=False) if self.work is None else Path(str(self.work)).expanduser()
        return folder / f"fine-tune-{key[:16]}.safetensors"


@dataclass(eq=False, kw_only=True)
class Chronos2GroupTuned(Chronos2Tuned, Chronos2Group):
    """Trained and run on the series of one state and commodity jointly."""

    group_size: int = 8  # in training; a forecast sees the whole group

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_number("group_size", 2, LARGEST_GROUP)

    def _sampler(self, history: History) -> Sampler:
        return Sampler(self.context, self.group_size, (), self.seed)


@dataclass(eq=False, kw_only=True)
class Chronos2CovariateTuned(Chronos2Tuned):
    """Trained and run on one series together with the past of its covariates."""

    covariates: str | list[str] | None = None  # names, with commas between them; by default all

    def _sampler(self, history: History) -> Sampler:
        if not history.covariate_names:
            raise KalbhavError(
                "chronos2_ft_c needs covariates, and there are none. Put dated tables in the home's covariates folder, "
                "or give `bench run` a folder of them with --covariates."
            )
        chosen = self.covariates or history.covariate_names
        names = [str(name).strip() for name in (chosen if isinstance(chosen, list) else str(chosen).split(","))]
        return Sampler(self.context, 1, names, self.seed)

    def _tasks(self, history: History, commodity: str, series: Sequence[str]) -> Iterable[Task]:
        return lone_tasks(history, series, self.context, self.tuning.covariates)
