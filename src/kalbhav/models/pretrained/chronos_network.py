"""Chronos-2 as a torch module: loading it, making it trainable, and running it on a batch."""

import zlib
from typing import Any

import numpy as np
import torch
from chronos import Chronos2Pipeline
from chronos.chronos2.layers import MHA
from peft import LoraConfig, get_peft_model
from transformers.utils.logging import disable_progress_bar

from kalbhav.models.pretrained.base import opening
from kalbhav.models.pretrained.tasks import Batch
from kalbhav.models.pretrained.tuning import LORA, Tuning
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import HORIZON, QUANTILES


def load_module(checkpoint: str) -> Any:
    """A published checkpoint or one of our own fine-tunes, in float32 on the CPU."""
    if tuning := Tuning.find(checkpoint):
        return tuned_module(tuning)
    disable_progress_bar()
    with opening(checkpoint, "Chronos-2"):
        # Eager attention has the faster backward pass on contexts this short.
        return Chronos2Pipeline.from_pretrained(checkpoint, attn_implementation="eager").model.float()


def tuned_module(tuning: Tuning) -> Any:
    base = load_module(tuning.base)
    if fingerprint(base) != tuning.base_fingerprint:
        raise KalbhavError(f"{tuning.base} has changed since it was fine-tuned. Run `kalbhav train` again.")
    module = make_trainable(base, tuning.method, tuning.rank)
    if set(tuning.weights) != set(trainable(module)):
        raise KalbhavError(f"The fine-tuned weights do not fit {tuning.base} as loaded now. Run `kalbhav train` again.")
    module.load_state_dict({name: torch.tensor(values) for name, values in tuning.weights.items()}, strict=False)
    return module.merge_and_unload() if tuning.method == LORA else module


def fingerprint(module: Any) -> int:
    return zlib.crc32(module.output_patch_embedding.output_layer.weight.detach().contiguous().numpy())


def make_trainable(module: Any, method: str, rank: int) -> Any:
    if method != LORA:
        return module.requires_grad_(True)
    layers = [name for name, layer in module.named_modules() if isinstance(layer, torch.nn.Linear)]
    return get_peft_model(module, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers))


def trainable(module: Any) -> dict[str, Any]:
    return {name: weights for name, weights in module.named_parameters() if weights.requires_grad}


def has_fast_bfloat16(device: Any) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


class Network:
    """A module made ready for a device. Dropout stays off, so that training repeats and resumes exactly."""

    def __init__(self, module: Any, device: Any, bfloat16: bool | None) -> None:
        self.module = module.to(device).eval()
        self.device = device
        self.bfloat16 = has_fast_bfloat16(device) if bfloat16 is None else bfloat16
        for layer in module.modules():
            if isinstance(layer, MHA):
                layer.register_forward_pre_hook(_prepare_attention, with_kwargs=True)
            if self.bfloat16 and isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
                layer.to(torch.bfloat16)  # once, where autocast would do it for every batch
        config = module.chronos_config
        self._patches = -(-HORIZON // config.output_patch_size)
        to_our_levels = [np.interp(QUANTILES, config.quantiles, unit) for unit in np.eye(len(config.quantiles))]
        self._to_our_levels = torch.tensor(np.array(to_our_levels), dtype=torch.float32, device=device)

    def __call__(self, batch: Batch) -> Any:
        """(targets, 30, 9) as a tensor. Only the rows of one task see each other."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            output = self.module(
                context=torch.tensor(batch.rows, device=self.device),
                group_ids=torch.tensor(batch.tasks, device=self.device),
                num_output_patches=self._patches,
            )
        return output.quantile_preds[batch.targets, :, :HORIZON].float().transpose(1, 2) @ self._to_our_levels

    def forecast(self, batch: Batch) -> np.ndarray:
        with torch.inference_mode():
            return self(batch).cpu().numpy()


def _prepare_attention(_layer: Any, inputs: tuple[Any, ...], options: dict[str, Any]) -> tuple[Any, Any]:
    # Group attention gets a transposed view, on which torch would copy each weight matrix once for every patch.
    # The mask rounds to minus infinity in bfloat16, which would turn a patch without trade into NaN.
    return (inputs[0].contiguous(), *inputs[1:]), options | {"mask": options["mask"].clamp(min=-1e30)}
