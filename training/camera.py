"""What a camera does to a scene: its colours, light, resolution, blur and noise."""

import math
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from geometry import CROP, SIDE, Pixels, as_pixels

NOISE = np.random.default_rng(0).normal(128, 16, (1024, 256, 3)).clip(0, 255).astype(np.uint8)


class Camera:
    def __init__(self, is_coarse: bool, random: Random) -> None:
        self.random = random
        saturation = 0 if random.random() < 0.2 else random.uniform(0.45, 1.25)
        order = random.sample(range(3), 3) if random.random() < 0.4 else [0, 1, 2]
        colors = np.eye(3)[order] * saturation + (1 - saturation) / 3
        gain = random.uniform(0.35, 1) if random.random() < 0.3 else random.uniform(0.8, 1.1)
        level = random.gauss(115, 8 + 40 * abs(1 - gain))
        gain *= -1 if random.random() < 0.08 else 1
        self.matrix = np.column_stack([gain * colors, np.full(3, level - 120 * gain)])
        self.day: NDArray[np.float64] | None = None
        """The matrix to go back to, while it is night."""
        self.noise = random.choice([0, 0, 3, 7]) * random.random()
        self.pixels = math.exp(random.uniform(2.1, 3.4) if is_coarse else random.uniform(2.7, 5.4))
        """Along a side of the box."""
        self.stretch = math.exp(random.gauss(0, 0.3))
        self.quality = random.randint(25, 70) if random.random() < 0.12 else None

    def move_on(self) -> None:
        """Much time has passed: the light and the distance have changed."""
        random = self.random
        spread = random.choice([0.03, 0.06, 0.1, 0.15, 0.35])
        light = math.exp(random.gauss(-(spread**2), spread))
        self.matrix = self.matrix * [[light * random.gauss(1, spread / 6)] for _ in range(3)]
        self.matrix[:, 3] += random.gauss(0, 40 * spread)
        self.pixels = max(6, self.pixels * math.exp(random.gauss(0, 0.4)))

    def switch_mode(self) -> None:
        """From full colour to dim grey or back, as a camera does at dusk and at dawn."""
        if self.day is None:
            self.day = self.matrix
            self.matrix = self.matrix.mean(0) * np.full((3, 1), self.random.uniform(0.25, 0.8))
        else:
            self.matrix, self.day = self.day, None

    def film(self, picture: Pixels) -> Pixels:
        random = self.random
        flicker = math.exp(random.gauss(0, 0.3 if random.random() < 0.08 else 0.03))
        filmed = cv2.transform(picture, self.matrix * flicker)
        if random.random() < 0.08:
            filmed = cv2.filter2D(filmed, -1, self.streak())
        scales = (self.pixels / SIDE * self.stretch**power for power in (1, -1))
        width, height = (min(CROP, round(CROP * scale)) for scale in scales)
        if min(width, height) < CROP:
            blur = [1 + 2 * (side < CROP / 2) for side in (width, height)]
            filmed = cv2.resize(cv2.blur(filmed, blur), (width, height))
        if self.noise > 1:
            top, left = random.randrange(1024 - CROP), random.randrange(256 - CROP)
            noise, share = NOISE[top : top + height, left : left + width], self.noise / 16
            filmed = cv2.addWeighted(filmed, 1, noise, share, -128 * share)
        if self.quality:
            encoded = cv2.imencode(".jpg", filmed, [cv2.IMWRITE_JPEG_QUALITY, self.quality])[1]
            filmed = as_pixels(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
        return as_pixels(cv2.resize(filmed, (CROP, CROP)))

    def streak(self) -> cv2.typing.MatLike:
        """The kernel of a motion blur."""
        reach, angle = self.random.randint(1, 4), self.random.uniform(0, math.pi)
        x, y = round(reach * math.cos(angle)), round(reach * math.sin(angle))
        kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
        cv2.line(kernel, (reach - x, reach - y), (reach + x, reach + y), (1,))
        return np.asarray(kernel / kernel.sum())
