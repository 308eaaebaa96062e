"""The training loop: validation, early stopping, a time budget, and resuming where a run was cut off."""

import json
import time
from dataclasses import asdict, dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from kalbhav.history import last_quotes
from kalbhav.models.pretrained.chronos_network import Network, trainable
from kalbhav.models.pretrained.examples import Examples
from kalbhav.models.pretrained.tasks import Batch, batches
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import HORIZON, QUANTILES
from kalbhav.runtime.progress import note, track
from kalbhav.runtime.stored import replacing

_WARM_UP_STEPS = 10
# A running average of the weights is what is validated and kept. It does the work of a falling learning rate, which
# would need the number of steps in advance.
_AVERAGE_DECAY = 0.98
_LARGEST_GRADIENT = 1.0
_OPTIMISER_STATE = ("step", "exp_avg", "exp_avg_sq")


@dataclass(frozen=True)
class Plan:
    learning_rate: float
    step_size: int  # rows
    check_every: int  # steps
    patience: int  # checks without a new best
    minutes: float


@dataclass
class Record:
    steps: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    checks: list[tuple[int, float]] = field(default_factory=list)  # step and validation loss; the first is zero-shot

    @property
    def best(self) -> int:
        return int(np.argmin([loss for _, loss in self.checks]))

    @property
    def newest_is_best(self) -> bool:
        return self.best == len(self.checks) - 1

    @property
    def checks_without_gain(self) -> int:
        """Zero-shot is left out: the first steps often do worse than it before they do better."""
        losses = [loss for _, loss in self.checks[1:]]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


class Trainer:
    def __init__(self, network: Network, examples: Examples, plan: Plan, state_file: Path) -> None:
        self._network, self._examples, self._plan, self._state_file = network, examples, plan, state_file
        self._weights = trainable(network.module)
        self._average, self._best = self._copy(self._weights), self._copy(self._weights)
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=0)
        self._record = Record()
        self._clocks = time.monotonic(), time.process_time()

    def run(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The weights that validated best, which may be the untrained ones, and the record of the run."""
        if self._state_file.exists():
            self._resume()
        else:
            self._check()
        record, plan = self._record, self._plan
        upcoming = islice(cycle(batches(self._examples.training, plan.step_size)), record.steps, None)
        while record.checks_without_gain < plan.patience and not self._out_of_time():
            steps = plan.check_every - record.steps % plan.check_every
            for batch in track(islice(upcoming, steps), f"Fine-tuning from step {record.steps}", steps):
                self._step(batch)
                if self._out_of_time():
                    break
            self._check()
        patient = record.checks_without_gain < plan.patience
        summary = {
            **asdict(record),
            "best_step": record.checks[record.best][0],
            "stopped": "time ran out" if patient else "validation stopped improving",
            "validation_from": self._examples.validation_from.isoformat(),
            "device": self._network.device.type,
            "bfloat16": self._network.bfloat16,
        }
        note(f"Stopped at step {record.steps}: {summary['stopped']}. Kept the weights of step {summary['best_step']}.")
        return {name: values.cpu().numpy() for name, values in self._best.items()}, summary

    def _losses(self, batch: Batch) -> Any:
        """Twice the pinball loss of each traded day, as a share of its series' last price."""
        past, outcome = batch.rows[:, :-HORIZON], batch.rows[batch.targets, -HORIZON:]
        quantiles = self._network(batch._replace(rows=past))
        series, day = np.nonzero(~np.isnan(outcome))
        last_price, _ = last_quotes(past[batch.targets])
        truth, scale, levels = map(quantiles.new_tensor, (outcome[series, day], last_price[series], QUANTILES))
        error = (truth[:, None] - quantiles[series, day]) / scale[:, None]
        return 2 * torch.maximum(levels * error, (levels - 1) * error).mean(dim=1)

    def _step(self, batch: Batch) -> None:
        self._record.steps += 1
        steps = self._record.steps
        self._optimiser.param_groups[0]["lr"] = self._plan.learning_rate * min(1, steps / _WARM_UP_STEPS)
        self._losses(batch).mean().backward()
        norm = torch.nn.utils.clip_grad_norm_(self._weights.values(), _LARGEST_GRADIENT)
        if not norm.isfinite():
            raise KalbhavError(f"Fine-tuning diverged at step {steps}. Set a lower learning_rate.")
        self._optimiser.step()
        self._optimiser.zero_grad()
        for name, values in self._weights.items():
            self._average[name].lerp_(values.detach(), max(1 - _AVERAGE_DECAY, min(1, 4 / steps)))

    def _check(self) -> None:
        record, current = self._record, self._copy(self._weights)
        self._assign(self._weights, self._average)
        with torch.no_grad():
            losses = [self._losses(batch) for batch in batches(self._examples.validation, self._plan.step_size)]
        self._assign(self._weights, current)
        record.checks.append((record.steps, torch.cat(losses).mean().item()))
        if record.newest_is_best:
            self._best = self._copy(self._average)
        self._count_time()
        self._save()
        loss, zero_shot = record.checks[-1][1], record.checks[0][1]
        note(
            f"Step {record.steps}, minute {record.seconds / 60:.1f} of {self._plan.minutes:g}: validation loss "
            f"{loss:.5f}, {loss / zero_shot:.3f} of zero-shot{', the best so far' if record.newest_is_best else ''}."
        )

    def _count_time(self) -> None:
        (wall, cpu), self._clocks = self._clocks, (time.monotonic(), time.process_time())
        self._record.seconds += self._clocks[0] - wall
        self._record.cpu_seconds += self._clocks[1] - cpu

    def _out_of_time(self) -> bool:
        self._count_time()
        return self._record.seconds >= 60 * self._plan.minutes

    def _save(self) -> None:
        tensors = {f"{kind}/{name}": values.detach() for kind, held in self._sets() for name, values in held.items()}
        for name, values in self._weights.items():
            tensors |= {f"{kind}/{name}": state for kind, state in self._optimiser.state[values].items()}
        with replacing(self._state_file) as draft:
            save_file(tensors, draft, metadata={"record": json.dumps(asdict(self._record))})

    def _resume(self) -> None:
        try:
            with safe_open(self._state_file, "pt") as file:
                self._record = Record(**json.loads(file.metadata()["record"]))
                for kind, held in self._sets():
                    self._assign(held, {name: file.get_tensor(f"{kind}/{name}") for name in held})
                state = {
                    number: {kind: file.get_tensor(f"{kind}/{name}").clone() for kind in _OPTIMISER_STATE}
                    for number, name in enumerate(self._weights)
                    if self._record.steps
                }
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise KalbhavError(
                f"The unfinished fine-tune in {self._state_file} is damaged. Delete that file to start again."
            ) from error
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})
        note(f"Resuming from step {self._record.steps}, minute {self._record.seconds / 60:.1f}.")

    def _sets(self) -> list[tuple[str, dict[str, Any]]]:
        return [("weights", self._weights), ("average", self._average), ("best", self._best)]

    @staticmethod
    def _copy(tensors: dict[str, Any]) -> dict[str, Any]:
        return {name: values.detach().clone() for name, values in tensors.items()}

    @staticmethod
    def _assign(tensors: dict[str, Any], new: dict[str, Any]) -> None:
        for name, values in tensors.items():
            values.detach().copy_(new[name])
