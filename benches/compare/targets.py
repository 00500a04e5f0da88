"""A data set's targets, as `rcacf eval` reads and scores them."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from trackers import Rect

THRESHOLDS = np.linspace(0, 1, 21)
PRECISE_PIXELS = 20


@dataclass(frozen=True)
class Target:
    name: str
    frames: list[str]
    truth: list[Rect | None]

    def score(self, boxes: list[Rect]) -> tuple[float, float]:
        """The AUC and the precision of a run from the first frame, over the frames that it covers."""
        pairs = np.array([pair for pair in zip(boxes, self.truth, strict=False) if pair[1]])
        starts, sizes = pairs[..., :2], pairs[..., 2:]
        shared = ((starts + sizes).min(1) - starts.max(1)).clip(0).prod(1)
        ious = (shared / (sizes.prod(2).sum(1) - shared)).clip(0, 1)
        errors = np.linalg.norm(np.diff(starts + sizes / 2, axis=1), axis=2)
        return (ious[:, None] > THRESHOLDS).mean(), (errors <= PRECISE_PIXELS).mean()


def find_targets(folder: Path) -> list[Target]:
    command = ["rcacf", "eval", "--list", "--", str(folder)]
    listed = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if listed.returncode:
        raise ValueError(listed.stderr.strip())
    return [Target(**json.loads(line)) for line in listed.stdout.rstrip("\n").split("\n")]
