"""Tiny checkpoints with random weights, in the real packages' own formats."""

import dataclasses

import pytest

from kalbhav.runtime.horizon import QUANTILES
from tests.invented import simulated_history


@pytest.fixture(scope="session")
def small_history():
    return simulated_history(markets=9, commodities=2, days=400)


@pytest.fixture(scope="session")
def tiny_chronos(tmp_path_factory):
    pytest.importorskip("peft")
    chronos2 = pytest.importorskip("chronos.chronos2")
    import torch

    forecasting = {
        "context_length": 512,
        "input_patch_size": 16,
        "input_patch_stride": 16,
        "output_patch_size": 16,
        "max_output_patches": 4,
        "quantiles": [0.05, *QUANTILES, 0.95],
        "use_reg_token": True,
        "use_arcsinh": True,
    }
    config = chronos2.Chronos2CoreConfig(
        d_model=16,
        d_kv=8,
        d_ff=32,
        num_layers=1,
        num_heads=2,
        initializer_factor=0.35,
        chronos_config=forecasting,
        chronos_pipeline_class="Chronos2Pipeline",
    )
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("chronos")
    chronos2.Chronos2Model(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def tiny_timesfm(tmp_path, monkeypatch):
    """The package fixes the sizes in a class attribute, so they stay patched while the test runs."""
    package = pytest.importorskip("timesfm.timesfm_2p5.timesfm_2p5_torch")
    import torch
    from safetensors.torch import save_file

    replace, module = dataclasses.replace, package.TimesFM_2p5_200M_torch_module
    config, stack = module.config, module.config.stacked_transformers
    heads = ("output_projection_point", "output_projection_quantiles")
    small = replace(
        config,
        tokenizer=replace(config.tokenizer, hidden_dims=16, output_dims=16),
        stacked_transformers=replace(
            stack, num_layers=1, transformer=replace(stack.transformer, model_dims=16, hidden_dims=16, num_heads=2)
        ),
        **{name: replace(getattr(config, name), input_dims=16, hidden_dims=16) for name in heads},
    )
    monkeypatch.setattr(module, "config", small)
    # The package asks the Hub for a file even when it is given a folder.
    monkeypatch.setattr(package, "hf_hub_download", None)
    torch.manual_seed(0)
    save_file(module().state_dict(), tmp_path / "model.safetensors")
    return str(tmp_path)


@pytest.fixture
def tiny_tirex(tmp_path):
    package = pytest.importorskip("tirex.models.tirex")
    import torch

    sizes = {
        "model_config": {
            "input_patch_size": 32,
            "output_patch_size": 32,
            "quantiles": list(QUANTILES),
            "block_kwargs": {"num_blocks": 1, "embedding_dim": 16, "num_heads": 2},
            "input_ff_dim": 16,
        },
        "train_ctx_len": 128,
    }
    torch.manual_seed(0)
    shapes = package.TiRexZero("torch", **sizes).state_dict()
    weights = {name: 0.2 * torch.randn_like(values) for name, values in shapes.items()}
    torch.save({"hyper_parameters": sizes, "state_dict": weights}, tmp_path / "model.ckpt")
    return str(tmp_path)
