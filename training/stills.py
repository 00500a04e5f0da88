"""Still pictures of objects with their masks, and the sprites that are made of them."""

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Sprite:
    pixels: Pixels
    """Three colours, and the mask as the fourth channel."""
    hull: Floats
    """The corners of the mask's convex hull."""
    category: str = ""

    @staticmethod
    def of(picture: Pixels, mask: Pixels, category: str = "") -> "Sprite":
        # The empty rim keeps a repeated border from drawing the mask out.
        pixels = np.dstack([np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge"), np.pad(mask, 1)])
        hull = cv2.convexHull(cv2.findNonZero(pixels[..., 3] // 128)).reshape(-1, 2)
        return Sprite(pixels, hull.astype(np.float32), category)

    def color(self) -> Floats:
        return np.array(cv2.mean(self.pixels, self.pixels[..., 3].copy())[:3], np.float32)

    def recolored(self, color: Floats, contrast: float) -> "Sprite":
        """The sprite with this mean colour, and its texture scaled by `contrast`."""
        matrix = np.eye(4, 5, dtype=np.float32)
        matrix[:3] *= contrast
        matrix[:3, 4] = color - contrast * self.color()
        return replace(self, pixels=np.asarray(cv2.transform(self.pixels, matrix), np.uint8))


def read_image(path: Path, flags: int = cv2.IMREAD_COLOR) -> Pixels:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise ValueError(f"{path}: cannot decode the image")
    return np.asarray(image, np.uint8)


def read_sprites(folder: Path) -> list[Sprite]:
    """Each `name.jpg` with its mask `name.png`. A name such as `ant_0001` gives the category."""
    sprites = []
    for path in sorted(folder.glob("*.jpg")):
        mask = read_image(path.with_suffix(".png"), cv2.IMREAD_GRAYSCALE)
        if min(cv2.boundingRect(mask // 128)[2:]) >= 8:
            sprites.append(Sprite.of(read_image(path), mask, path.stem.rpartition("_")[0]))
    if not sprites:
        raise ValueError(f"{folder}: no pairs of name.jpg and name.png")
    return sprites


def cut_patch(picture: Pixels, is_round: bool, random: Random) -> Sprite:
    """A textured part of a picture with its surroundings: a target that is not a whole object."""

    def window() -> Pixels:
        height, width = (
            random.randint(min(48, side), min(150, side)) for side in picture.shape[:2]
        )
        top, left = (
            random.randint(0, whole - part)
            for whole, part in zip(picture.shape[:2], (height, width), strict=True)
        )
        return picture[top : top + height, left : left + width, :3]

    def middle(part: Pixels) -> tuple[slice, ...]:
        return tuple(slice(side // 3, side - side // 3) for side in part.shape[:2])

    part = max((window() for _ in range(3)), key=lambda part: part[middle(part)][::3, ::3, 1].std())
    height, width = part.shape[:2]
    mask = np.zeros((height, width), np.uint8)
    if is_round:
        cv2.ellipse(
            mask, (width // 2, height // 2), (width // 6, height // 6), 0, 0, 360, (255,), -1
        )
    else:
        mask[middle(part)] = 255
    return Sprite.of(part, mask)
