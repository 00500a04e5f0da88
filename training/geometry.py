"""Boxes, and the crop that the tracker takes around one."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

CROP = 96
"""The pixels along a side of a crop."""
CONTEXT = 3
"""The side of a crop, in sides of the box that it is cut around."""
SIDE = CROP // CONTEXT


class Box(NamedTuple):
    """A centre and a size. In a crop they count in box sides, from the crop's middle."""

    x: float = 0
    y: float = 0
    width: float = 1
    height: float = 1

    @staticmethod
    def between(left: float, top: float, right: float, bottom: float) -> "Box":
        return Box((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)

    def edges(self) -> tuple[float, float, float, float]:
        x, y, width, height = self
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2

    def side(self) -> float:
        return math.sqrt(self.width * self.height)

    def seen_from(self, other: "Box") -> "Box":
        """This box in the crop around `other`."""
        x, y, width, height = other
        return Box(
            (self.x - x) / width, (self.y - y) / height, self.width / width, self.height / height
        )

    def at(self, inner: "Box") -> "Box":
        """The box that is `inner` in the crop around this one."""
        x, y, width, height = self
        return Box(
            x + inner.x * width, y + inner.y * height, width * inner.width, height * inner.height
        )

    def inverse(self) -> "Box":
        """The box in whose crop the middle box lands on this one."""
        return Box().seen_from(self)

    def pixel_edges(self) -> tuple[int, int, int, int]:
        """Of a box in a crop, cut off at the crop's border."""
        left, top, right, bottom = (
            min(max(round(edge * SIDE + CROP / 2), 0), CROP) for edge in self.edges()
        )
        return left, top, right, bottom


def crop(picture: Pixels, around: Box, border: int = cv2.BORDER_REPLICATE) -> Pixels:
    """Bilinear samples, as the tracker takes them."""
    across, down, first = around.width / SIDE, around.height / SIDE, (1 - CROP) / 2
    # OpenCV puts whole numbers at the pixels' centres, and a `Box` at their corners.
    left, top = around.x + first * across - 0.5, around.y + first * down - 0.5
    matrix = np.array([[across, 0, left], [0, down, top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return as_pixels(cv2.warpAffine(picture, matrix, (CROP, CROP), flags=flags, borderMode=border))


def as_pixels(image: object) -> Pixels:
    return np.asarray(image, np.uint8)
