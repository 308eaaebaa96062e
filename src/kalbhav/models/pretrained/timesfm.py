"""TimesFM 2.5, zero-shot."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kalbhav.models.pretrained.base import Pretrained, opening
from kalbhav.models.pretrained.tasks import Batch
from kalbhav.runtime.horizon import HORIZON


@dataclass(eq=False, kw_only=True)
class TimesFm(Pretrained):
    """It cannot mask a day without trade: the package draws a line across gaps and repeats the last price."""

    checkpoint: str = "google/timesfm-2.5-200m-pytorch"
    batch_size: int = 16  # the package pads the last batch to this size

    packages = ("timesfm",)

    def _load_network(self) -> Any:
        import timesfm

        device = self._torch_device()
        with opening(self.checkpoint, "TimesFM 2.5"):
            network = timesfm.TimesFM_2p5_200M_torch.from_pretrained(self.checkpoint, torch_compile=False)
        network.model.to(device)
        network.model.device, network.model.device_count = device, 1
        network.compile(
            timesfm.ForecastConfig(
                max_context=self.context,
                max_horizon=HORIZON,
                per_core_batch_size=self.batch_size,
                normalize_inputs=True,
                use_continuous_quantile_head=True,
                fix_quantile_crossing=True,
            )
        )
        return network

    def _forecast(self, network: Any, batch: Batch) -> np.ndarray:
        _, outputs = network.forecast(horizon=HORIZON, inputs=list(batch.rows))
        return outputs[..., 1:]  # the mean comes first
