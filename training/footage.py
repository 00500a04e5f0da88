"""Real targets, kept in memory as the surroundings of each true box."""

import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from stills import Pixels, read_image

CONTEXT = 5
"""The side of what is kept of a frame, in sides of the box."""
LONGEST_SIDE = 48
"""The most pixels that are kept along a side of the box."""
MOST_FRAMES = 240
BACKDROPS = 8


@dataclass(frozen=True)
class Clip:
    video: str
    """Targets of one video share this."""
    surroundings: list[Pixels]
    boxes: list[list[float]]
    backdrops: list[Pixels]
    """A few whole frames."""


def read_clip(folder: Path) -> Clip:
    """A target in OTB's layout. Frames without a true box are left out."""
    rows = (folder / "groundtruth_rect.txt").read_text().splitlines()
    boxes = [[float(field) for field in re.split(r"[,\s]+", row.strip())] for row in rows if row]
    frames = zip(sorted((folder / "img").glob("*.jpg")), boxes, strict=True)
    shown = [(path, box) for path, box in frames if box[2] >= 4 and box[3] >= 4]
    shown = shown[:: -(-len(shown) // MOST_FRAMES)]
    clip = Clip(re.sub(r"[-_](id)?\d$", "", folder.name), [], [box for _, box in shown], [])
    for index, (path, (x, y, width, height)) in enumerate(shown):
        frame = read_image(path)
        size = [CONTEXT * round(min(side, LONGEST_SIDE)) for side in (width, height)]
        steps = CONTEXT * width / size[0], CONTEXT * height / size[1]
        # OTB counts pixels from 1, and OpenCV puts whole numbers at their centres.
        left = x - 1.5 - width * (CONTEXT - 1) / 2 + steps[0] / 2
        top = y - 1.5 - height * (CONTEXT - 1) / 2 + steps[1] / 2
        clip.surroundings.append(warp(frame, (steps[0], 0, left, 0, steps[1], top), size))
        if index % -(-len(shown) // BACKDROPS) == 0:
            clip.backdrops.append(frame)
    return clip


def warp(
    picture: Pixels,
    to_source: tuple[float, ...],
    size: list[int],
    border: int = cv2.BORDER_REPLICATE,
) -> Pixels:
    """Bilinear samples, as the tracker takes them. `to_source` is an affine map, row by row."""
    matrix, flags = np.array(to_source).reshape(2, 3), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=border), np.uint8
    )
