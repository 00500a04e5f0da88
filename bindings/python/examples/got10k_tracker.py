"""The tracker for the `got10k` package's experiments.

    python got10k_tracker.py GOT10K_DIR

runs it on the validation set of GOT-10k, and writes `results` and `reports` here.
"""

import sys
from typing import Any

import numpy as np
from got10k.experiments import ExperimentGOT10k
from got10k.trackers import Tracker
from numpy.typing import NDArray
from PIL.Image import Image

import rcacf

FIRST_PIXEL = np.array([1, 1, 0, 0])
"""GOT-10k and OTB count pixels from 1."""


class Got10kTracker(Tracker):  # type: ignore[misc]
    def __init__(self, preset: str = "default") -> None:
        super().__init__(f"rcacf-{preset}", is_deterministic=True)
        self.preset = preset

    def init(self, image: Image, box: NDArray[Any]) -> None:
        self.tracker = rcacf.Tracker(np.asarray(image), box - FIRST_PIXEL, self.preset, color="rgb")

    def update(self, image: Image) -> NDArray[Any]:
        return np.asarray(FIRST_PIXEL + self.tracker.update(np.asarray(image)).bbox)


if __name__ == "__main__":
    tracker, experiment = Got10kTracker(), ExperimentGOT10k(sys.argv[1], subset="val")
    experiment.run(tracker)
    experiment.report([tracker.name])
