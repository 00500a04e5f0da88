"""Fits the confidence on the rows that `record` wrote. `src/confidence/model.rs` is the same network."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

CUES = 15
INPUTS = 4 * CUES + 7
HIDDEN = 16
LEADING = 3
"""The columns before the inputs: the label, the IoU, and whether the episode had a mishap."""
SHARES = {"wild": 0.5, "otb": 0.3, "generated": 0.2}
"""What each kind of footage counts for. Within a kind, all clips count alike."""
BATCH = 2048
FOLDS = 3
JITTER = 0.5
"""Noise on the inputs, in their deviations. There are few clips, and the network must not know them."""


class Confidence(nn.Module):
    """No cue, nor its recent mean or its change, can lower the confidence by rising."""

    def __init__(self, inputs: Tensor) -> None:
        super().__init__()
        self.mean, self.deviation = inputs.mean(0), inputs.std(0) + 1e-3
        self.hidden, self.output = nn.Linear(INPUTS, HIDDEN), nn.Linear(HIDDEN, 1)
        self.constrain()

    def forward(self, inputs: Tensor) -> Tensor:
        sums = self.hidden((inputs - self.mean) / self.deviation)
        log_odds: Tensor = self.output(sums * (1 + sums * sums).rsqrt())
        return log_odds[:, 0]

    @torch.no_grad()
    def constrain(self) -> None:
        self.hidden.weight[:, : 3 * CUES].clamp_(min=0)
        self.output.weight.clamp_(min=0)

    @torch.no_grad()
    def to_bytes(self, calibration: Tensor) -> bytes:
        """Little-endian floats: each layer's weights by input and its biases, then the calibration."""
        weights = self.hidden.weight / self.deviation
        parts = [
            weights.T,
            self.hidden.bias - weights @ self.mean,
            self.output.weight,
            self.output.bias,
            calibration,
        ]
        return torch.cat([part.flatten() for part in parts]).numpy().astype("<f4").tobytes()


def read_rows(paths: list[Path]) -> tuple[Tensor, Tensor]:
    """All rows, and the chance with which each is to be drawn."""
    files = [
        torch.from_numpy(np.fromfile(path, "<f4")).view(-1, LEADING + INPUTS) for path in paths
    ]
    kinds = [path.name.partition(".")[0] for path in paths]
    chances = [
        torch.full([len(rows)], SHARES[kind] / kinds.count(kind) / max(len(rows), 1))
        for rows, kind in zip(files, kinds, strict=True)
    ]
    return torch.cat(files), torch.cat(chances)


def fit(rows: Tensor, chances: Tensor, steps: int) -> Confidence:
    model = Confidence(rows[:, LEADING:])
    optimizer = torch.optim.AdamW(model.parameters(), 0.01, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=steps)
    # The usual values tell most of which clip a row is from, so they are shaken most.
    jitter = (
        model.deviation
        * JITTER
        * torch.tensor([0.4] * 3 * CUES + [1.5] * CUES + [0, 0, 1, 0, 1, 0, 0])
    )
    for drawn in torch.multinomial(chances, steps * BATCH, replacement=True).view(steps, BATCH):
        batch = rows[drawn]
        inputs = batch[:, LEADING:] + jitter * torch.randn(BATCH, INPUTS)
        optimizer.zero_grad()
        torch.autograd.backward(cross_entropy(model(inputs), batch[:, 0]))
        optimizer.step()
        schedule.step()
        model.constrain()
    return model


def calibrate(paths: list[Path], steps: int) -> Tensor:
    """Platt's slope and offset for an IoU above 0.5, on wild videos that each fit has not seen."""

    def video(path: Path) -> str:
        return path.name.split(".")[1].partition("_")[0]

    wild = [path for path in paths if path.name.startswith("wild.")]
    videos = sorted(set(map(video, wild)))
    parts = []
    for fold in range(min(FOLDS, len(videos))):
        held = [path for path in wild if video(path) in videos[fold::FOLDS]]
        model = fit(*read_rows([path for path in paths if path not in held]), steps)
        rows, chances = read_rows(held)
        is_close, is_tracked = (rows[:, 1] > 0.5) & (rows[:, 0] > 0.5), 1 - rows[:, -1]
        parts.append(
            torch.stack([model(rows[:, LEADING:]).detach(), is_close, chances * is_tracked])
        )
    log_odds, labels, weights = torch.cat(parts, 1)
    line = torch.tensor([1.0, 0.0], requires_grad=True)
    optimizer = torch.optim.Adam([line], 0.05)
    for _ in range(steps // 8):
        optimizer.zero_grad()
        torch.autograd.backward(
            cross_entropy(line[0] * log_odds + line[1], labels, weights / weights.mean())
        )
        optimizer.step()
    return line.detach()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=Path, required=True, help="the folder that record filled")
    parser.add_argument("--out", type=Path, required=True, help="the file for the weights")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    paths, steps = sorted(arguments.rows.glob("*.rows")), arguments.steps
    calibration = calibrate(paths, steps)
    arguments.out.write_bytes(fit(*read_rows(paths), steps).to_bytes(calibration))
    print("slope and offset of the calibration:", calibration.tolist())


if __name__ == "__main__":
    main()
