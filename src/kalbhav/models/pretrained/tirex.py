"""TiRex, zero-shot."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kalbhav.models.pretrained.base import Pretrained, opening
from kalbhav.models.pretrained.tasks import Batch
from kalbhav.runtime.horizon import HORIZON
from kalbhav.runtime.progress import note

NOTICE = "Built with technology from NXAI"


@dataclass(eq=False, kw_only=True)
class Tirex(Pretrained):
    checkpoint: str = "NX-AI/TiRex"

    extra = "tirex"
    packages = ("tirex",)

    def _load_network(self) -> Any:
        # `tirex.load_model` takes the class from the Hub name, so it opens no local file and no renamed copy.
        from tirex.models.tirex import TiRexZero

        note(f"{NOTICE}, under the NXAI Community License.")
        device, local = self._torch_device(), Path(self.checkpoint)
        source = str(local / "model.ckpt") if local.is_dir() else self.checkpoint
        with opening(self.checkpoint, "TiRex"):
            return TiRexZero.from_pretrained(source, backend="torch", device=str(device)).eval()

    def _forecast(self, network: Any, batch: Batch) -> np.ndarray:
        quantiles, _ = network.forecast(
            context=batch.rows, prediction_length=HORIZON, output_type="numpy", batch_size=len(batch.rows)
        )
        return quantiles
