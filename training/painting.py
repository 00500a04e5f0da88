"""Draws sprites and backdrops into a crop, and films the result."""

import math
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from footage import warp
from network import CROP
from stills import Floats, Pixels, Sprite

KNOTS = 16
REACH = 2.5
"""A sprite is bent by a lattice of knots that reaches this many of its sides from its middle."""

_steps = np.linspace(-REACH, REACH, KNOTS, dtype=np.float32)
LATTICE = np.dstack([*np.meshgrid(_steps, _steps), np.ones((KNOTS, KNOTS), np.float32)])
NOISE = np.random.default_rng(0).standard_normal((1024, 256, 3), np.float32)

Change = NDArray[np.float64]
"""Of a box's x and y in its sides, and of the logarithms of its width and height."""


class Place(NamedTuple):
    """A box in a crop, which spans -1 to 1."""

    x: float = 0
    y: float = 0
    width: float = 1
    height: float = 1

    def edges(self) -> Floats:
        x, y, width, height = self
        return np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2], np.float32)

    def to_source(
        self, middle: tuple[float, float], size: tuple[float, float]
    ) -> tuple[float, ...]:
        """The map from the crop's pixels to a picture in which this box has that middle and size."""
        across, down = size[0] / self.width, size[1] / self.height
        left = middle[0] + across * (1 / CROP - 1 - self.x)
        top = middle[1] + down * (1 / CROP - 1 - self.y)
        return 2 * across / CROP, 0, left, 0, 2 * down / CROP, top


def wobble(random: Random) -> Floats:
    """A unit of random bend."""
    top, left = random.randrange(1024 - KNOTS), random.randrange(256 - KNOTS)
    return NOISE[top : top + KNOTS, left : left + KNOTS, :2]


@dataclass(frozen=True)
class Pose:
    angle: float = 0
    shear: float = 0
    mirror: int = 1
    bend: Floats | float = 0
    """How far each knot is pushed, in sides of the sprite."""

    def changed(self, severity: float, random: Random) -> "Pose":
        return Pose(
            self.angle + random.gauss(0, 0.25 * severity),
            self.shear + random.gauss(0, 0.1 * severity),
            -self.mirror if random.random() < 0.2 * severity**2 else self.mirror,
            self.bend * np.float32(0.9) + wobble(random) * np.float32(0.085 * severity),
        )


def draw(sprite: Sprite, pose: Pose, place: Place) -> tuple[Pixels, Pixels]:
    """The sprite's picture and its mask, such that the mask fills `place` but for its bend."""
    sin, cos = math.sin(pose.angle), math.cos(pose.angle)
    turn = np.array([[cos, -sin], [sin, cos]]) @ [[pose.mirror, pose.shear], [0, 1]]
    corners = sprite.hull @ turn.T
    start, end = corners.min(0) - 0.5, corners.max(0) + 0.5
    to_sprite = np.linalg.inv(turn) @ np.column_stack([np.diag(end - start), (start + end) / 2])
    knots = LATTICE @ to_sprite.T.astype(np.float32)
    knots += pose.bend * np.float32(math.sqrt((end - start).prod()))
    middle, per_side = (KNOTS - 1) / 2, (KNOTS - 1) / (2 * REACH)
    matrix = np.array(place.to_source((middle, middle), (per_side, per_side))).reshape(2, 3)
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    points = [
        cv2.warpAffine(plane, matrix, (CROP, CROP), flags=flags, borderMode=border)
        for plane in cv2.split(knots)
    ]
    drawn = cv2.remap(sprite.pixels, points[0], points[1], cv2.INTER_LINEAR, borderMode=border)
    colors, mask = cv2.cvtColor(drawn, cv2.COLOR_BGRA2BGR), cv2.extractChannel(drawn, 3)
    return np.asarray(colors, np.uint8), np.asarray(mask, np.uint8)


def paste(ground: Pixels, colors: Pixels, mask: Pixels) -> Pixels:
    weights = mask.astype(np.float32)
    return np.asarray(cv2.blendLinear(colors, ground, weights, 255 - weights), np.uint8)


def outline(mask: Pixels) -> Floats | None:
    """The edges of a mask, to a fraction of a pixel."""
    spans = []
    for axis in (0, 1):
        cover = [0, *cv2.reduce(mask, axis, cv2.REDUCE_MAX).ravel().tolist(), 0]
        inside = [index for index, value in enumerate(cover) if value > 127]
        if len(inside) < 4:
            return None
        first, last = inside[0], inside[-1]
        start = first - (cover[first] + cover[first - 1]) / 255
        spans.append((start, last - 1 + (cover[last] + cover[last + 1]) / 255))
    return np.array(spans, np.float32).T.ravel() * np.float32(2 / CROP) - 1


class Backdrop:
    """A picture, and the target's true box in it."""

    def __init__(self, picture: Pixels, random: Random) -> None:
        height, width = picture.shape[:2]
        side, stretch = math.exp(random.uniform(2.7, 4.2)), math.exp(random.gauss(0, 0.25))
        self.picture, self.size = picture, (side * stretch, side / stretch)
        self.middle = random.uniform(0.15, 0.85) * width, random.uniform(0.15, 0.85) * height

    def follow(self, change: Change) -> None:
        (x, y), (width, height) = self.middle, self.size
        self.middle = x + change[0] * width, y + change[1] * height
        self.size = width * math.exp(change[2]), height * math.exp(change[3])

    def show(self, place: Place) -> Pixels:
        to_source = place.to_source(self.middle, self.size)
        return warp(self.picture, to_source, [CROP, CROP], cv2.BORDER_REFLECT)


class Shadow:
    """A target's outline, laid on the ground from its feet."""

    def __init__(self, random: Random) -> None:
        self.slant, self.length = random.uniform(-1.5, 1.5), random.uniform(-0.5, 0.7)
        self.length += math.copysign(0.15, self.length)
        self.depth = random.uniform(0.25, 0.7)

    def cast(self, ground: Pixels, mask: Pixels, place: Place) -> Pixels:
        feet = (place.y + 0.45 * place.height + 1) * CROP / 2
        matrix = [[1, self.slant, -self.slant * feet], [0, self.length, feet * (1 - self.length)]]
        shade = cv2.warpAffine(mask, np.array(matrix), (CROP, CROP))
        return paste(ground, np.zeros_like(ground), (shade * self.depth).astype(np.uint8))


class Camera:
    """The colours, resolution, blur and noise of one scene."""

    def __init__(self, least_pixels: float, random: Random) -> None:
        saturation = 0 if random.random() < 0.22 else random.uniform(0.4, 1.3)
        order = random.sample(range(3), 3) if random.random() < 0.6 else [0, 1, 2]
        colors = np.eye(3)[order] * saturation + (1 - saturation) / 3
        gain = random.uniform(0.45, 1.1) * (-1 if random.random() < 0.15 else 1)
        level = random.gauss(122, 40 * (1.1 - abs(gain)))
        self.matrix = np.column_stack([gain * colors, np.full(3, level - 128 * gain)])
        self.noise = random.choice([0.5, 1, 2, 6]) * random.random()
        self.pixels = least_pixels * math.exp(random.uniform(0, 2.3))
        """Along a side of the box."""
        self.stretch = math.exp(random.gauss(0, 0.3))

    def move_on(self, random: Random) -> None:
        """Much time has passed: the light and the distance have changed."""
        light = math.exp(random.gauss(0, random.choice([0.03, 0.08, 0.25])))
        self.matrix *= [[light * random.gauss(1, 0.03)] for _ in range(3)]
        self.pixels = max(6, self.pixels * math.exp(random.gauss(0, 0.35)))

    def film(self, crop: Pixels, random: Random) -> Pixels:
        filmed = cv2.transform(crop, self.matrix)
        if random.random() < 0.08:
            filmed = cv2.blur(filmed, random.sample([1, random.choice([3, 5, 7, 9])], 2))
        size = [min(CROP, round(2 * self.pixels * self.stretch**power)) for power in (1, -1)]
        if min(size) < CROP:
            filmed = cv2.resize(cv2.blur(filmed, [1 + 2 * (side < 30) for side in size]), size)
        top, left = random.randrange(1024 - CROP), random.randrange(256 - CROP)
        noise = NOISE[top : top + size[1], left : left + size[0]]
        if self.noise > 1:
            filmed = cv2.addWeighted(filmed, 1, noise, self.noise, 0, dtype=cv2.CV_8U)
        return np.asarray(cv2.resize(filmed, (CROP, CROP)), np.uint8)
