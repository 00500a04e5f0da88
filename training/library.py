"""What scenes are made of: cut-out objects, real clips and backdrops. All pictures are RGB."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np

from geometry import Box, Floats, Pixels, as_pixels


@dataclass(frozen=True)
class Sprite:
    pixels: Pixels
    """Three colours, and the mask as the fourth channel."""
    hull: Floats
    """Points whose bounding box is the target's box, however the sprite is turned."""

    @staticmethod
    def of(picture: Pixels, mask: Pixels) -> "Sprite":
        # The empty rim keeps a repeated border from drawing the mask out.
        pixels = np.dstack([np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge"), np.pad(mask, 1)])
        hull = cv2.convexHull(cv2.findNonZero(pixels[..., 3] // 128)).reshape(-1, 2)
        return Sprite(pixels, hull.astype(np.float32))

    def color(self) -> Floats:
        return np.array(cv2.mean(self.pixels, self.pixels[..., 3].copy())[:3], np.float32)

    def recolored(self, color: Floats, contrast: float) -> "Sprite":
        """The sprite with this mean colour, and its texture scaled by `contrast`."""
        matrix = np.eye(4, 5, dtype=np.float32)
        matrix[:3] *= contrast
        matrix[:3, 4] = color - contrast * self.color()
        return replace(self, pixels=as_pixels(cv2.transform(self.pixels, matrix)))


@dataclass
class Cutout:
    views: list[Sprite]
    """A photo has one. A drawn figure has an early one, and then a run of later ones."""
    turns: bool = False
    """Whether it is seen from above, and so may face any way."""
    look_alikes: list[int] = field(default_factory=list)
    """The cutouts of its kind that the network finds most like it."""


class Shot(NamedTuple):
    """A part of a frame, and the target's true box in it."""

    picture: Pixels
    box: Box


@dataclass
class Clip:
    shots: list[Shot]
    decoys: list[tuple[int, Box]] = field(default_factory=list)
    """The other places that the network most took for the target, each with its shot's index."""


@dataclass
class Library:
    cutouts: dict[str, list[Cutout]]
    clips: dict[str, list[Clip]]
    backdrops: list[Pixels]
    textures: list[Pixels]
    """Backdrops that are no photos."""
