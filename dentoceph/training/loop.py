"""The one training loop. A run that is killed goes on from its last checkpoint to the same result."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from dentoceph.training.optimiser import optimisers

Losses = Callable[[np.random.Generator], dict[str, Tensor]]
"""Draws a batch and runs the network. The entry "loss" is minimised; the others are only reported."""

CHECKPOINT_SECONDS = 120
VALIDATION_BATCHES = 12
log = logging.getLogger(__name__)


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return torch.cpu._is_avx512_bf16_supported()


def fit(network: nn.Module, training: Losses, validation: Losses, steps: int, rate: float, checkpoint: Path) -> None:
    """The rate rises briefly, holds, and falls to zero over the last half. The last step's weights are the result."""
    device = next(network.parameters()).device
    steppers, done = optimisers(network, rate), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, device, weights_only=True)
        network.load_state_dict(saved["network"])
        for stepper, state in zip(steppers, saved["optimisers"], strict=True):
            stepper.load_state_dict(state)
        done = saved["steps"]
    history: dict[str, list[float]] = defaultdict(list)
    saved_at = time.monotonic()
    for step in range(done, steps):
        network.train().zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device)):
            losses = training(np.random.default_rng([0, step]))
        losses["loss"].backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0, error_if_nonfinite=True)
        for stepper in steppers:
            stepper.param_groups[0]["lr"] = rate * min((step + 1) / min(50, steps / 10), 1, 2 * (1 - step / steps))
            stepper.step()
        for name, value in losses.items():
            history[name].append(value.item())
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS or step + 1 == steps:
            states = [stepper.state_dict() for stepper in steppers]
            unfinished = checkpoint.with_suffix(".part")
            torch.save({"network": network.state_dict(), "optimisers": states, "steps": step + 1}, unfinished)
            unfinished.replace(checkpoint)
            summaries = _summary(history), _summary(_validate(network, validation))
            log.info("%s %d/%d: %s; validation: %s", checkpoint.stem, step + 1, steps, *summaries)
            history.clear()
            saved_at = time.monotonic()
    network.eval()


@torch.no_grad()
def _validate(network: nn.Module, validation: Losses) -> dict[str, list[float]]:
    network.eval()
    batches = [validation(np.random.default_rng([1, index])) for index in range(VALIDATION_BATCHES)]
    return {name: [losses[name].item() for losses in batches] for name in batches[0]}


def _summary(history: dict[str, list[float]]) -> str:
    return ", ".join(f"{name} {np.mean(values):.3f}" for name, values in history.items())
