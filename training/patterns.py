"""Targets that are no object of a known kind: markers, labels and patches of a surface."""

from collections.abc import Iterator
from random import Random

import cv2
import numpy as np

from geometry import Pixels, as_pixels
from library import Cutout, Sprite

SIDE = 40


def texture(side: int, random: Random) -> Pixels:
    """Noise at two scales about a tint. It is smooth, or in blocks like a printed code."""
    noise = np.random.default_rng(random.getrandbits(32))
    vividness, contrast = random.choice([0, 0.4, 1]), random.choice([3, 15, 35, 50])
    shades = noise.normal(0, 28 * vividness, 3) + random.gauss(128, 35 - contrast / 2)
    interpolation = random.choice([cv2.INTER_CUBIC, cv2.INTER_LINEAR, cv2.INTER_NEAREST])
    grain = random.uniform(3, 12)
    for scale, weight in (1, 1), (random.uniform(2, 5), random.random()):
        knots = 2 + round(side / (grain * scale))
        values = noise.normal(size=(knots, knots, 1))
        values = values + noise.normal(0, 0.4 * vividness, (knots, knots, 3))
        shades = shades + contrast * weight * cv2.resize(
            values, (side, side), interpolation=interpolation
        )
    return as_pixels(shades.clip(0, 255))


def checks(side: int, random: Random) -> Pixels:
    squares = np.arange(side) * random.randint(4, 14) // side
    colors = [[random.randrange(least, least + 100) for _ in range(3)] for least in (0, 156)]
    return as_pixels(np.array(colors)[(squares[:, None] + squares) % 2])


def pattern_cutouts(count: int, photos: list[Pixels], random: Random) -> Iterator[Cutout]:
    """Each is the middle of a picture, as a square or a disc."""
    side = 3 * SIDE
    square, disc = np.zeros((2, side, side), np.uint8)
    square[SIDE:-SIDE, SIDE:-SIDE] = 255
    cv2.circle(disc, (side // 2, side // 2), SIDE // 2, (255,), cv2.FILLED, cv2.LINE_AA)
    for choice in (random.random() for _ in range(count)):
        if choice < 0.35:
            picture = as_pixels(cv2.resize(random.choice(photos), (side, side)))
        else:
            picture = (checks if choice > 0.96 else texture)(side, random)
        yield Cutout([Sprite.of(picture, square if random.random() < 0.7 else disc)])


def pattern_backdrops(count: int, random: Random) -> list[Pixels]:
    return [texture(200, random) for _ in range(count)]
