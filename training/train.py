"""Trains the network from scratch. Run again, it goes on from its checkpoint."""

import argparse
import pickle
import time
from pathlib import Path
from random import Random

import cv2
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from library import Library
from losses import Losses, measure
from mining import mine
from network import Network
from scenes import SHARES, Director

SCENES = 16
"""In one step."""
WARM_UP = 200
CHECKPOINT_PERIOD = 500
MINING_PERIOD = 8000
FIRST_MINING = 1500
"""The step from which the network knows enough to be asked what deceives it."""
DECAY_SHARES = 0.6, 1.25
"""The last share of each round, in which the learning rate falls to nothing. Above 1, it starts lower."""
VALIDATION_FROM = 0.7
"""The progress from which the `validation` targets are trained on too."""
MUON_RATE, ADAM_RATE = 0.007, 0.002


def optimizers_for(network: Network) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers' weights, and Adam for the rest."""
    hidden: list[torch.Tensor] = []
    rest: list[torch.Tensor] = []
    for name, parameter in network.named_parameters():
        (hidden if parameter.ndim == 2 and "output" not in name else rest).append(parameter)
    return [
        torch.optim.Muon(hidden, MUON_RATE, weight_decay=0.03, ns_steps=4),
        torch.optim.Adam(rest, ADAM_RATE, fused=True),
    ]


def rate_share(step: int, rounds: list[int]) -> float:
    """The learning rate's share of its peak. It rises and falls once in each round."""
    index = int(step >= rounds[0])
    step -= sum(rounds[:index])
    return min(1, (step + 1) / WARM_UP, (1 - step / rounds[index]) / DECAY_SHARES[index])


def train(library: Library, kinds: list[str], rounds: list[int], out: Path) -> None:
    torch.manual_seed(0)
    network = Network()
    optimizers = optimizers_for(network)
    # A running mean of the weights tracks well long before the learning rate has fallen.
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98), use_buffers=True)
    parts: dict[str, torch.nn.Module | torch.optim.Optimizer] = {
        "network": network,
        "average": average,
        "muon": optimizers[0],
        "adam": optimizers[1],
    }
    first, checkpoint = 0, out / "checkpoint.pt"
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        first = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    totals, start = torch.zeros(len(Losses._fields)), time.monotonic()
    steps = sum(rounds)
    for step in range(first, steps):
        random, progress = Random(step), step / rounds[0]
        if step in (first, FIRST_MINING, rounds[0]) or step % MINING_PERIOD == 0:
            mine(network, library, kinds, random)
        shown = [kind for kind in kinds if kind != "validation" or progress > VALIDATION_FROM]
        director = Director(library, shown, progress, random)
        losses = measure(network, [director.scene() for _ in range(SCENES)])
        network.zero_grad()
        losses.total().backward()
        for optimizer, rate in zip(optimizers, (MUON_RATE, ADAM_RATE), strict=True):
            optimizer.param_groups[0]["lr"] = rate_share(step, rounds) * rate
            optimizer.step()
        if step % 10 == 0:
            average.update_parameters(network)

        totals += torch.stack(losses).detach()
        if (step + 1) % CHECKPOINT_PERIOD == 0 or step + 1 == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"step": step + 1, **state}, out / "checkpoint.new")
            (out / "checkpoint.new").replace(checkpoint)
            means = zip(
                Losses._fields, (totals / (1 + step % CHECKPOINT_PERIOD)).tolist(), strict=True
            )
            report = ", ".join(f"{name} {mean:.3f}" for name, mean in means)
            print(f"step {step + 1}, {time.monotonic() - start:.0f} s: {report}", flush=True)
            totals.zero_()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="what prepare.py wrote")
    parser.add_argument("out", type=Path, help="the folder for the checkpoint")
    parser.add_argument("--steps", type=int, nargs=2, default=[45_000, 35_000], help="by round")
    parser.add_argument("--without", nargs="*", default=[], choices=SHARES, help="kinds of data")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with arguments.library.open("rb") as file:
        library: Library = pickle.load(file)
    kinds = [kind for kind in (*library.cutouts, *library.clips) if kind not in arguments.without]
    arguments.out.mkdir(parents=True, exist_ok=True)
    train(library, kinds, arguments.steps, arguments.out)


if __name__ == "__main__":
    main()
