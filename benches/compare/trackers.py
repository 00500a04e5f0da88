"""Each tracker behind one interface, with its makers' default settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import dlib  # type: ignore[import-untyped, unused-ignore]
import numpy as np
import rcacf
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Rect = tuple[float, float, float, float]


@dataclass(frozen=True)
class Started:
    """A tracker that has seen its first frame."""

    update: Callable[[Image], Any]
    """The library's own method, so that no wrapper is timed."""
    box_from: Callable[[Any], Rect | None]
    """Turns what `update` returned into a box, or into None for a failure."""


Start = Callable[[Image, Rect], Started]


def start_opencv(create: Callable[[], Any], image: Image, rect: Rect) -> Started:
    tracker = create()
    tracker.init(image, tuple(round(value) for value in rect))
    return Started(tracker.update, lambda result: tuple(result[1]) if result[0] else None)


def start_dlib(image: Image, rect: Rect) -> Started:
    # dlib averages the channels, so their order does not matter. Its corners are inclusive.
    x, y, width, height = rect
    tracker = dlib.correlation_tracker()
    tracker.start_track(image, dlib.drectangle(x, y, x + width - 1, y + height - 1))

    def position(_quality: float) -> Rect:
        found = tracker.get_position()
        return found.left(), found.top(), found.width(), found.height()

    return Started(tracker.update, position)


def start_preset(preset: str, image: Image, rect: Rect) -> Started:
    return Started(rcacf.Tracker(image, rect, preset).update, lambda estimate: estimate.bbox)


def neural_trackers(folder: Path) -> dict[str, Start]:
    """Those of OpenCV's whose weights are in `folder`, under the names that they are published with."""

    def find(pattern: str) -> str:
        return str(min(folder.glob(pattern), default=""))

    nano, vit = cv2.TrackerNano.Params(), cv2.TrackerVit.Params()
    nano.backbone, nano.neckhead = find("nanotrack_backbone*.onnx"), find("nanotrack_head*.onnx")
    vit.net = find("*vittrack*.onnx")
    found: dict[str, Start] = {}
    if nano.backbone and nano.neckhead:
        found["Nano"] = partial(start_opencv, lambda: cv2.TrackerNano.create(nano))
    if vit.net:
        found["Vit"] = partial(start_opencv, lambda: cv2.TrackerVit.create(vit))
    if not found:
        names = "nanotrack_backbone*.onnx with nanotrack_head*.onnx, or *vittrack*.onnx"
        raise ValueError(f"{folder}: expected {names}")
    return found


PRESETS = ("paper", "fast", "default")

TRACKERS: dict[str, Start] = {
    "MOSSE": partial(start_opencv, cv2.legacy.TrackerMOSSE.create),
    "KCF": partial(start_opencv, cv2.TrackerKCF.create),
    "CSRT": partial(start_opencv, cv2.TrackerCSRT.create),
    "dlib": start_dlib,
    **{preset: partial(start_preset, preset) for preset in PRESETS},
}

VERSIONS = f"OpenCV {cv2.__version__}, dlib {dlib.__version__}"
