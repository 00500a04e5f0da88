"""Training scenes: a first view of a target, then views in which a tracker is somewhat off it."""

import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from network import CROP
from painting import Camera, Change, Place, Pose, draw, paste
from stills import Floats, Pixels, Sprite
from subjects import DrawnTarget, Library, RealTarget, Shot, StillTarget, Subject

VIEWS = 5
MASK = 16
UNIT_BOX = Place().edges()
SHARES: dict[Callable[[Library, Random], Subject], float] = {
    RealTarget: 0.36,
    StillTarget: 0.38,
    DrawnTarget: 0.26,
}
OUT_OF_REACH = 0.72
"""A target whose middle is further than this from the crop's counts as absent."""


class Follower:
    """The errors of a tracker. It lags behind a change of shape, and may stay with the background."""

    def __init__(self, random: Random) -> None:
        self.random = random
        shift, resize = random.choice([0, 0, 0, 0.1, 0.5, 1]), random.choice([0, 0.5, 0.9, 1])
        self.lag = np.array([shift, shift, resize, resize])
        self.kept = random.choice([0.6, 0.9, 0.97, 0.995])
        self.error = np.zeros(4)

    def follow(self, change: Change, is_long: bool) -> Place:
        """Where the target is in the next crop, after it has made that `change`."""
        random = self.random
        if is_long:
            self.error = misplacement(random)
            self.error[2:] += self.lag[2:] * np.clip(change[2:], -0.7, 0.7) * random.uniform(0, 0.6)
        else:
            kept = self.kept if random.random() < 0.88 else 0
            lost = self.lag * change
            lost[:2] /= max(1, 2.5 * np.abs(lost[:2]).max())
            self.error = kept * self.error + math.sqrt(1 - kept**2) * misplacement(random) + lost
        self.error = np.clip(self.error, [-1.4, -1.4, -0.65, -0.65], [1.4, 1.4, 0.6, 0.6])
        return Place(self.error[0], self.error[1], *np.exp(self.error[2:]))


class Batch(NamedTuple):
    """By scene and view. All but `crops` leave out the first view."""

    crops: Pixels
    recent: NDArray[np.int64]
    edges: Floats
    presence: Floats
    masks: Floats
    """Negative where there is none."""


def make_batch(library: Library, scenes: int, random: Random, only_real: bool = False) -> Batch:
    later = (scenes, VIEWS - 1)
    batch = Batch(
        np.empty((scenes, VIEWS, CROP, CROP, 3), np.uint8),
        np.zeros(later, np.int64),
        np.tile(UNIT_BOX, (*later, 1)),
        np.zeros(later, np.float32),
        np.full((*later, MASK, MASK), -1, np.float32),
    )
    for scene in range(scenes):
        kind = RealTarget if only_real else random.choices([*SHARES], [*SHARES.values()])[0]
        subject = kind(library, random)
        fill_scene(Batch(*(part[scene] for part in batch)), subject, library, random)
    return batch


def fill_scene(scene: Batch, subject: Subject, library: Library, random: Random) -> None:
    camera = Camera(subject.least_pixels, random)
    orient = random.randrange(
        8 if random.random() < (0.25 if subject.stays_upright else 0.4) else 2
    )
    # People draw boxes a little loose or tight, and the first box's habit is the one to keep.
    looseness = random.uniform(0.1, 0.45) if random.random() < 0.12 else 0.02
    habit = Place(0, 0, *(math.exp(random.gauss(-looseness, 0.04)) for _ in range(2)))
    scene.crops[0] = oriented(camera.film(subject.show(habit).crop, random), orient)
    camera.move_on(random)

    follower, recent, is_astray = Follower(random), 0, False
    for view in range(VIEWS - 1):
        is_long = view == 0 and random.random() < 0.8
        x, y, width, height = follower.follow(subject.move_on(is_long), is_long)
        place = Place(x, y, width * habit.width, height * habit.height)
        is_astray = random.random() < (0.5 if is_astray else 0.09)
        shot = Shot(subject.show_other(place), None) if is_astray else subject.show(place)
        if max(abs(x), abs(y)) > OUT_OF_REACH:
            shot = shot._replace(edges=None)
        if random.random() < 0.12:
            shot = occluded(shot, library.sprite(random), random)
        scene.crops[view + 1] = oriented(camera.film(shot.crop, random), orient)
        scene.recent[view] = recent
        if shot.mask is not None:
            small = cv2.resize(shot.mask, (MASK, MASK), interpolation=cv2.INTER_AREA)
            scene.masks[view] = oriented(np.asarray(small, np.uint8), orient) / 255

        if shot.edges is not None:
            middle, half = (
                (shot.edges[:2] + shot.edges[2:]) / 2,
                (shot.edges[2:] - shot.edges[:2]) / 2,
            )
            half /= habit[2:]
            edges = oriented_edges(np.concatenate([middle - half, middle + half]), orient)
            scene.edges[view], scene.presence[view] = edges, 1
        # A tracker sometimes learns a wrong view, and sometimes goes without a new one.
        if random.random() < (0.45 if shot.edges is None else 0.9):
            recent = view + 1


def misplacement(random: Random) -> Change:
    shift, resize = (random.choice([0.3, 0.6, 1, 1, 2]) for _ in range(2))
    scale, aspect = random.gauss(0, 0.115 * resize), random.gauss(0, 0.085 * resize)
    x, y = (random.gauss(0, 0.1 * shift) for _ in range(2))
    return np.array([x, y, scale + aspect, scale - aspect])


def occluded(shot: Shot, occluder: Sprite, random: Random) -> Shot:
    """The box stays that of the whole target, which counts as absent if little of it shows."""
    place = Place(
        *(random.gauss(0, 0.45) for _ in range(2)), *(random.uniform(0.5, 1.7) for _ in range(2))
    )
    colors, cover = draw(occluder, Pose(), place)
    edges = shot.edges
    if edges is not None:
        left, top, right, bottom = np.clip((edges + 1) * CROP / 2, 0, CROP - 1).astype(int)
        edges = edges if cover[top : bottom + 1, left : right + 1].mean() < 0.65 * 255 else None
    mask = None if shot.mask is None else np.minimum(shot.mask, ~cover)
    return Shot(paste(shot.crop, colors, cover), edges, mask)


def oriented(crop: Pixels, orient: int) -> Pixels:
    """The bits of `orient` mirror left and right, mirror up and down, and transpose."""
    if orient & 3:
        crop = np.asarray(cv2.flip(crop, (1, 0, -1)[(orient & 3) - 1]), np.uint8)
    return np.asarray(cv2.transpose(crop), np.uint8) if orient & 4 else crop


def oriented_edges(edges: Floats, orient: int) -> Floats:
    left, top, right, bottom = edges
    if orient & 1:
        left, right = -right, -left
    if orient & 2:
        top, bottom = -bottom, -top
    return np.array([top, left, bottom, right] if orient & 4 else [left, top, right, bottom])
