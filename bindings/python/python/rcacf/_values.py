"""What a tracker returns or raises."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Image = NDArray[Any]
Numbers = Sequence[float] | NDArray[Any]
Pair = tuple[float, float]


class Error(ValueError):
    """Why a call was refused. The tracker is unchanged."""

    __module__ = "rcacf"


class Status(str, Enum):
    """Whether to trust an estimate. Act on `TRACKING` alone."""

    TRACKING = "tracking"
    UNCERTAIN = "uncertain"
    """Partly hidden, blurred or changing fast, or the box may have slipped."""
    LOST = "lost"
    """Not in sight. Keep calling `update`, which searches the whole image."""

    def __str__(self) -> str:
        return self.value


class Box(NamedTuple):
    """In pixels, from the top-left corner of the top-left pixel. It is not clipped to the image."""

    x: float
    y: float
    width: float
    height: float


class Estimate(NamedTuple):
    """What a tracker makes of one image."""

    bbox: Box
    confidence: float
    """The chance that the box is on the target, with an IoU above 0.5."""
    status: Status
    angle: float
    """How far the target has turned since the first image, in clockwise radians."""
    size: Pair
    """The width and height of the first box as it has been turned, about the centre of `bbox`."""
    velocity: Pair
    """How far that centre has moved since the last image. It is 0 while lost and after a jump."""


STATUSES = tuple(Status)


def make_estimate(
    bbox: tuple[float, float, float, float],
    confidence: float,
    status: int,
    angle: float,
    size: Pair,
    velocity: Pair,
) -> Estimate:
    return Estimate(Box(*bbox), confidence, STATUSES[status], angle, size, velocity)


def detection_rows(
    corners: ArrayLike, scores: ArrayLike, classes: ArrayLike | None
) -> list[tuple[list[float], float, int | None]]:
    """A row for each detection, from the arrays that a detector gives."""
    boxes, values = np.asarray(corners, np.float32), np.asarray(scores, np.float32)
    count = values.size
    if values.ndim != 1 or (boxes.shape != (count, 4) and boxes.size + count > 0):
        raise Error(
            f"corners of shape {boxes.shape} and scores of shape {values.shape}: "
            "expected (N, 4) and (N,)"
        )
    kinds: list[int | None] = [None] * count
    if classes is not None:
        # Ultralytics gives its classes as floats.
        numbers = np.asarray(classes, np.float64)
        is_whole = (numbers == numbers.round()) & (numbers >= 0) & (numbers < 2**32)
        if numbers.shape != (count,) or not is_whole.all():
            raise Error(f"the classes must be {count} whole numbers from 0 up")
        kinds = [int(number) for number in numbers]
    return list(zip(boxes.reshape(-1, 4).tolist(), values.tolist(), kinds, strict=True))
