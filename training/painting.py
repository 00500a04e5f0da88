"""Draws into a crop: sprites, backdrops, shadows, covers and overlays."""

import math
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from geometry import CROP, SIDE, Box, Floats, Pixels, as_pixels, crop
from library import Sprite

PIXELS = np.dstack(np.meshgrid(*[np.arange(CROP, dtype=np.float32)] * 2))
"""Each pixel's own x and y."""
BENDS = [
    np.asarray(cv2.resize(knots, (CROP, CROP), interpolation=cv2.INTER_CUBIC), np.float32)
    for knots in np.random.default_rng(0).standard_normal((256, 7, 7, 2), np.float32)
]
"""Smooth random displacements of about a pixel."""


@dataclass(frozen=True)
class Pose:
    angle: float
    shear: float
    mirror: int
    bend: Floats

    def changed(self, severity: float, random: Random) -> "Pose":
        """A severity of 1 is as much as a walking animal changes over a clip."""
        bend = random.choice(BENDS) * np.float32(random.uniform(0, 2.2) * severity)
        return Pose(
            self.angle + random.gauss(0, 0.2 * severity),
            self.shear + random.gauss(0, 0.12 * severity),
            -self.mirror if random.random() < 0.2 * severity**2 else self.mirror,
            self.bend + bend,
        )


UPRIGHT = Pose(0, 0, 1, np.zeros_like(PIXELS))


@dataclass(frozen=True)
class Layer:
    colors: Pixels
    mask: Pixels
    box: Box

    def over(self, ground: Pixels, opacity: float = 1) -> Pixels:
        return blend(ground, self.colors, self.mask, opacity)


def blend(ground: Pixels, colors: Pixels, mask: Pixels, opacity: float) -> Pixels:
    weights = mask * np.float32(opacity / 255)
    return as_pixels(cv2.blendLinear(colors, ground, weights, 1 - weights))


def draw(sprite: Sprite, pose: Pose, place: Box) -> Layer:
    """The sprite, such that its hull fills `place` but for the bend."""
    sin, cos = math.sin(pose.angle), math.cos(pose.angle)
    turn = np.array([[cos, -sin], [sin, cos]]) @ [[pose.mirror, pose.shear], [0, 1]]
    corners = sprite.hull @ turn.T
    start, end = corners.min(0) - 0.5, corners.max(0) + 0.5
    scale = SIDE * np.array(place[2:]) / (end - start)
    shift = SIDE * np.array(place[:2]) + (CROP - 1) / 2 - scale * (start + end) / 2
    to_sprite = cv2.invertAffineTransform(np.column_stack([scale[:, None] * turn, shift]))
    points = cv2.transform(PIXELS + pose.bend, to_sprite)
    drawn = cv2.remap(
        sprite.pixels, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    corners = corners * scale + shift
    column, row = np.minimum(np.maximum(corners, 0), CROP - 1).astype(int).T
    corners = (corners - pose.bend[row, column] - (CROP - 1) / 2) / SIDE
    start, end = corners.min(0) - scale / (2 * SIDE), corners.max(0) + scale / (2 * SIDE)
    colors, mask = cv2.cvtColor(drawn, cv2.COLOR_RGBA2RGB), cv2.extractChannel(drawn, 3)
    return Layer(as_pixels(colors), as_pixels(mask), Box.between(*start.tolist(), *end.tolist()))


@dataclass(frozen=True)
class Backdrop:
    picture: Pixels
    spot: Box
    """Where the target stands in the picture."""

    @staticmethod
    def somewhere_in(picture: Pixels, random: Random) -> "Backdrop":
        height, width = picture.shape[:2]
        side = min(height, width, 160) * math.exp(random.uniform(-2.4, -1))
        stretch = math.exp(random.gauss(0, 0.25))
        x, y = random.uniform(0.2, 0.8) * width, random.uniform(0.2, 0.8) * height
        return Backdrop(picture, Box(x, y, side * stretch, side / stretch))

    def after(self, way: Box) -> "Backdrop":
        return Backdrop(self.picture, self.spot.at(way))

    def show(self, place: Box) -> Pixels:
        return crop(self.picture, self.spot.at(place.inverse()), cv2.BORDER_REFLECT)


class Shadow:
    """A target's outline, laid on the ground from its feet."""

    def __init__(self, random: Random) -> None:
        self.slant, self.length = random.uniform(-1.5, 1.5), random.uniform(-0.5, 0.7)
        self.length += math.copysign(0.15, self.length)
        self.depth = random.uniform(0.25, 0.7)

    def cast(self, ground: Pixels, layer: Layer) -> Pixels:
        feet = (layer.box.y + 0.45 * layer.box.height) * SIDE + CROP / 2
        matrix = [[1, self.slant, -self.slant * feet], [0, self.length, feet * (1 - self.length)]]
        shade = cv2.warpAffine(layer.mask, np.array(matrix), (CROP, CROP))
        return blend(ground, np.zeros_like(ground), as_pixels(shade), self.depth)


def slab(colors: Pixels, place: Box) -> Layer:
    """A wall, a pole or a painted patch."""
    left, top, right, bottom = place.pixel_edges()
    mask = np.zeros((CROP, CROP), np.uint8)
    mask[top:bottom, left:right] = 255
    return Layer(colors, mask, place)


def erase(picture: Pixels, place: Box) -> None:
    """Fills `place` with a blend of its border, so that only the target's surroundings are left."""
    left, top, right, bottom = place.pixel_edges()
    area = picture[top:bottom, left:right]
    if min(area.shape[:2]) > 1:
        across = cv2.resize(area[:, [0, -1]], area.shape[1::-1])
        down = cv2.resize(area[[0, -1]], area.shape[1::-1])
        area[:] = cv2.addWeighted(across, 0.5, down, 0.5, 0)


class Overlay:
    """A cross, a frame or some text, as a camera burns into its picture."""

    def __init__(self, random: Random) -> None:
        self.shape, self.reach = random.choice("++#T"), random.uniform(0.25, 0.8)
        self.color = random.choice([(255, 255, 255)] * 3 + [(0, 0, 0), (40, 255, 40), (255, 0, 0)])
        self.thickness, self.text = random.randint(1, 3), str(random.randrange(10**5))

    def burn(self, picture: Pixels, place: Box) -> None:
        x, y = (round(center * SIDE + CROP / 2) for center in place[:2])
        reach, pen = round(self.reach * place.side() * SIDE), (self.color, self.thickness)
        if self.shape == "+":
            cv2.line(picture, (x - reach, y), (x + reach, y), *pen)
            cv2.line(picture, (x, y - reach), (x, y + reach), *pen)
        elif self.shape == "#":
            cv2.rectangle(picture, (x - reach, y - reach), (x + reach, y + reach), *pen)
        else:
            font = cv2.FONT_HERSHEY_SIMPLEX
            cv2.putText(picture, self.text, (x - reach, y), font, self.reach, self.color)


def cut_off(picture: Pixels, side: int, depth: int) -> None:
    """Past the frame's edge, the tracker repeats the border pixels."""
    turned = np.rot90(picture, side)
    turned[:depth] = turned[depth]
