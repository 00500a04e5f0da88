"""Draws the clip of the README's picture: people who cross a lawn and pass behind a tree.

python training/demo.py lawn
rcacf track lawn --fps 12 --box 19,96,24,60 --box 437,62,24,60 --trail --render lawn.mkv
ffmpeg -i lawn.mkv -vf 'split[a][b];[a]palettegen=48[p];[b][p]paletteuse=none' docs/tracking.gif
"""

import argparse
import math
from pathlib import Path
from random import Random

import cv2
import numpy as np

from figures import BOTTOM, SHIN, SLEEVE, TOP, Figure
from geometry import Pixels, as_pixels
from painting import blend

WIDTH, HEIGHT, FRAMES = 480, 190, 100
WALKERS = [
    ((450, 92), -4.1, (40, 80, 210)),
    ((120, 45), 2.6, (235, 235, 225)),
    ((30, 126), 4.2, (210, 50, 40)),
    ((390, 150), -3.0, (240, 190, 40)),
]
"""Each one's first place, pixels a frame to the right, and shirt."""


def lawn() -> Pixels:
    tufts = np.random.default_rng(0).normal(0, 5, (HEIGHT // 6, WIDTH // 6, 1))
    grass = cv2.resize(tufts + [105, 150, 85], (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    picture = as_pixels(grass)
    cv2.ellipse(picture, (WIDTH // 2, 420), (420, 290), 0, 180, 360, (190, 180, 160), 34)
    return picture


def draw_tree(picture: Pixels) -> None:
    cv2.rectangle(picture, (294, 140), (308, 186), (95, 70, 45), cv2.FILLED)
    for x, y, shade in (286, 128, 80), (318, 126, 90), (300, 104, 105):
        cv2.circle(picture, (x, y), 32, (40, shade, 45), cv2.FILLED, cv2.LINE_AA)


def walker(seed: int, speed: float, shirt: tuple[int, int, int]) -> Figure:
    figure = Figure("person", np.zeros((2, 2, 3), np.uint8), Random(seed))
    figure.colors[[TOP, SLEEVE]], figure.colors[[BOTTOM, SHIN]] = shirt, (45, 45, 60)
    figure.yaw, figure.elevation = 0.4 if speed > 0 else math.pi - 0.4, 0.25
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the frames")
    out = parser.parse_args().out
    out.mkdir(exist_ok=True)
    figures = [walker(seed, speed, shirt) for seed, (_, speed, shirt) in enumerate(WALKERS)]
    for time in range(FRAMES):
        picture = lawn()
        for figure, ((x, y), speed, _) in zip(figures, WALKERS, strict=True):
            figure.phase += 0.5
            sprite = figure.sprite().pixels
            middle = len(sprite) / 2
            place = np.array([[1, 0, x + speed * time - middle], [0, 1, y - middle]])
            layer = as_pixels(cv2.warpAffine(sprite, place, (WIDTH, HEIGHT)))
            picture = blend(picture, layer[..., :3].copy(), layer[..., 3].copy(), 1)
        draw_tree(picture)
        cv2.imwrite(str(out / f"{time + 1}.png"), picture[..., ::-1])


if __name__ == "__main__":
    main()
