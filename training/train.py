"""Trains the box head from scratch. Run it again to go on from the last checkpoint."""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from export import write_answers, write_weights
from footage import Clip, read_clip
from learning import Optimizer, losses
from network import BoxHead
from scenes import Batch, make_batch
from stills import read_sprites
from subjects import Library

SCENES = 24
WARM_UP_STEPS = 100
WILD_FROM = 0.5
"""The share of the steps after which the wild clips join. Until then they test the head, and the
weights of that moment let the tracker be tuned on footage that the head has not seen."""
SCHEDULE = (0, 0.3, WILD_FROM, 1), (1, 1, 5 / 6, 0)
"""Shares of the steps, and the shares of the full learning rates there."""
REPORT_STEPS = 500


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=Path, required=True, help="holds ecssd and caltech101")
    parser.add_argument("--otb", type=Path, required=True, help="holds those of otb_targets.txt")
    parser.add_argument("--wild", type=Path, required=True, help="holds those of wild_targets.txt")
    parser.add_argument("--out", type=Path, required=True, help="for checkpoints and weights")
    parser.add_argument("--steps", type=int, default=27_000)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def read_clips(folder: Path, list_name: str) -> list[Clip]:
    names = Path(__file__).with_name(list_name).read_text().split()
    return [read_clip(folder / name) for name in names]


def measure(head: torch.nn.Module, batch: Batch) -> dict[str, Tensor]:
    crops, recent, *truth = (torch.from_numpy(part) for part in batch)
    return losses(head(crops, recent), *(part.flatten(0, 1) for part in truth))


def describe(history: list[dict[str, Tensor]]) -> str:
    means: dict[str, float] = defaultdict(float)
    for parts in history:
        for name, loss in parts.items():
            means[name] += loss.item() / len(history)
    return ", ".join(f"{name} {mean:.4f}" for name, mean in means.items())


def main() -> None:
    arguments = parse_arguments()
    steps, out = arguments.steps, arguments.out
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(arguments.seed)
    torch.set_flush_denormal(True)

    stills = [read_sprites(arguments.objects / name) for name in ("ecssd", "caltech101")]
    library, wild = Library(*stills), Library(*stills)
    library.add(read_clips(arguments.otb, "otb_targets.txt"))
    wild.add(read_clips(arguments.wild, "wild_targets.txt"))
    tests = [make_batch(wild, SCENES, Random(index), only_real=True) for index in range(25)]

    head = BoxHead()
    average = AveragedModel(head, multi_avg_fn=get_ema_multi_avg_fn(0.99))
    optimizer, done = Optimizer(head), 0
    modules: dict[str, torch.nn.Module | torch.optim.Adam] = {
        "head": head,
        "average": average,
        "adam": optimizer.adam,
    }
    out.mkdir(parents=True, exist_ok=True)
    if (out / "checkpoint.pt").exists():
        saved = torch.load(out / "checkpoint.pt")
        done, optimizer.momenta = saved["done"], saved["momenta"]
        for name, module in modules.items():
            module.load_state_dict(saved[name])

    history, began = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        if step > WILD_FROM * steps and wild.clips:
            library.add(wild.clips * 2)
            wild.clips = []
        parts = measure(head, make_batch(library, SCENES, Random(f"{arguments.seed} {step}")))
        head.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        optimizer.step(min(step / WARM_UP_STEPS, float(np.interp((step - 1) / steps, *SCHEDULE))))
        average.update_parameters(head)
        history.append({name: loss.detach() for name, loss in parts.items()})
        if step % REPORT_STEPS and step < steps:
            continue

        with torch.no_grad():
            tested = describe([measure(average, batch) for batch in tests])
        print(f"{step} in {time.monotonic() - began:.0f} s: {describe(history)}; wild: {tested}")
        history.clear()
        state = {name: module.state_dict() for name, module in modules.items()}
        torch.save({"done": step, "momenta": optimizer.momenta, **state}, out / "checkpoint.new")
        (out / "checkpoint.new").replace(out / "checkpoint.pt")
        assert isinstance(average.module, BoxHead)
        for folder in [out, out / "before-wild"][: 2 if wild.clips else 1]:
            folder.mkdir(exist_ok=True)
            write_weights(average.module, folder / "weights.bin")
            write_answers(average.module, folder / "answers.txt")


if __name__ == "__main__":
    main()
