"""Training scenes: a first view of a target, then views in which a tracker is somewhat off it."""

import math
from collections import defaultdict
from random import Random
from typing import NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from footage import CONTEXT, Clip, warp
from network import CROP
from painting import Backdrop, Camera, Place, Pose, draw, outline, paste
from stills import Floats, Pixels, Sprite, cut_patch

VIEWS = 5
MASK = 16
UNIT_BOX = Place().edges()
COMPANION_MASK = np.pad(np.full((8, 8), 255, np.uint8), 4 * (CONTEXT - 1))


class Shot(NamedTuple):
    crop: Pixels
    edges: Floats | None
    """None if the target is absent."""
    mask: Pixels | None = None


class Subject(Protocol):
    least_pixels: float

    def move_on(self, is_long: bool) -> None: ...
    def show(self, place: Place) -> Shot: ...
    def show_other(self, place: Place) -> Pixels:
        """Something that a tracker might take for the target."""


class Library:
    """All that scenes are made of."""

    def __init__(self, natural: list[Sprite], outlined: list[Sprite]) -> None:
        self.natural, self.outlined = natural, outlined
        self.clips: list[Clip] = []
        self.frames: list[Pixels] = []
        self.pictures = [np.ascontiguousarray(sprite.pixels[..., :3]) for sprite in natural]
        self.categories: dict[str, list[Sprite]] = defaultdict(list)
        for sprite in natural + outlined:
            self.categories[sprite.category].append(sprite)

    def add(self, clips: list[Clip]) -> None:
        self.clips += clips
        self.frames += [frame for clip in clips for frame in clip.backdrops]

    def sprite(self, random: Random) -> Sprite:
        return random.choice(self.natural if random.random() < 0.45 else self.outlined)

    def picture(self, random: Random) -> Pixels:
        return random.choice(self.frames if random.random() < 0.5 else self.pictures)


class RealTarget:
    least_pixels = 18.0

    def __init__(self, library: Library, random: Random) -> None:
        self.library, self.random = library, random
        self.frames = random.choice(library.clips).surroundings
        self.index = random.randrange(len(self.frames))
        self.stranger = random.choice(random.choice(library.clips).surroundings)
        is_own = any(self.stranger is frame for frame in self.frames)
        self.strays = is_own or random.random() < 0.7
        angle, reach = random.uniform(0, math.tau), random.uniform(1.2, 1.7)
        sin, cos = math.sin(angle), math.cos(angle)
        self.astray = cos * reach / max(abs(sin), abs(cos)), sin * reach / max(abs(sin), abs(cos))

    def move_on(self, is_long: bool) -> None:
        reach = self.random.choice([10, 50, 240] if is_long else [2, 5, 15])
        last = len(self.frames) - 1
        self.index = self.random.randint(max(0, self.index - reach), min(last, self.index + reach))

    def show(self, place: Place) -> Shot:
        crop, random = self.cut(self.frames[self.index], place), self.random
        if random.random() < 0.1:
            # A companion, such as the next walker in a group, which the box must not grow to hold.
            x = place.x + random.choice([-1, 1]) * random.uniform(0.85, 1.2) * place.width
            beside = place._replace(x=x, y=random.gauss(place.y, 0.25))
            mask = self.cut(COMPANION_MASK, beside)
            crop = paste(crop, self.cut(random.choice(self.frames), beside), mask)
        return Shot(crop, place.edges())

    def show_other(self, place: Place) -> Pixels:
        if self.strays:
            return self.cut(self.frames[self.index], Place(*self.astray, place.width, place.height))
        return self.cut(self.stranger, place)

    @staticmethod
    def cut(frame: Pixels, place: Place) -> Pixels:
        height, width = frame.shape[:2]
        middle, size = ((width - 1) / 2, (height - 1) / 2), (width / CONTEXT, height / CONTEXT)
        return warp(frame, place.to_source(middle, size), [CROP, CROP])


class MadeTarget:
    """A sprite in its own picture, or pasted on another."""

    least_pixels = 8.0

    def __init__(self, library: Library, random: Random) -> None:
        self.library, self.random = library, random
        self.severity = random.choice([0.15, 0.5, 1, 1.4])
        self.backdrop = Backdrop(library.picture(random), random)
        kind = random.random()
        self.is_pasted, self.has_outline = kind > 0.36, not 0.26 < kind <= 0.36
        if kind < 0.26:
            self.sprite = random.choice(library.natural if kind < 0.2 else library.outlined)
        elif kind < 0.43:
            self.sprite = cut_patch(library.picture(random), kind < 0.39, random)
            self.severity *= 0.3
        else:
            self.sprite = library.sprite(random)
        self.stranger = random.choice(library.categories[self.sprite.category])
        if self.is_pasted:
            self.disguise()
        angle = random.uniform(0, math.tau) if random.random() < 0.25 else 0
        self.pose = Pose(angle if self.severity > 0.45 else 0)
        if self.is_pasted and random.random() < 0.3:
            self.stranger = self.stranger.recolored(self.sprite.color(), 0.7)
        self.rival = self.beside() if self.is_pasted and random.random() < 0.5 else None

    def disguise(self) -> None:
        """Makes some sprites plain, as thermal targets and cells are, or like their ground."""
        random = self.random
        if random.random() < 0.45:
            ground = np.array(cv2.mean(self.backdrop.show(Place(), random))[:3], np.float32)
            contrast = random.choice([0.1, 0.4, 0.8, 1])
            lead = random.choice([-1, 1]) * random.uniform(45 * (1 - contrast), 80)
            tint = (self.sprite.color() - ground) * np.float32(0.3)
            self.sprite = self.sprite.recolored(np.clip(ground + tint + lead, 20, 235), contrast)

    def beside(self) -> tuple[float, float]:
        angle, reach = self.random.uniform(0, math.tau), self.random.uniform(0.55, 1.25)
        return reach * math.cos(angle), reach * math.sin(angle)

    def move_on(self, is_long: bool) -> None:
        random = self.random
        self.pose = self.pose.changed(self.severity * (1 if is_long else 0.35), random)
        if is_long and self.is_pasted:
            if random.random() < 0.5:
                self.backdrop = Backdrop(self.library.picture(random), random)
            if self.sprite.category and random.random() < 0.25 * self.severity:
                # Another of its kind in its colours stands for the target seen from another side.
                kin = random.choice(self.library.categories[self.sprite.category])
                self.sprite = kin.recolored(self.sprite.color(), 0.8)

    def show(self, place: Place) -> Shot:
        colors, mask = draw(self.sprite, self.pose, place)
        if not self.is_pasted:
            return Shot(colors, outline(mask), mask if self.has_outline else None)
        ground = self.backdrop.show(place, self.random)
        if self.rival:
            x, y = place.x + self.rival[0] * place.width, place.y + self.rival[1] * place.height
            rival = self.sprite if self.rival[0] > 0.8 else self.stranger
            ground = paste(ground, *draw(rival, Pose(), place._replace(x=x, y=y)))
        return Shot(paste(ground, colors, mask), outline(mask), mask)

    def show_other(self, place: Place) -> Pixels:
        ground = self.backdrop.show(place, self.random)
        if self.backdrop.speed > 5 or self.stranger is self.sprite:
            return ground
        return paste(ground, *draw(self.stranger, Pose(self.pose.angle), place))


class Batch(NamedTuple):
    """By scene and view. All but `crops` leave out the first view."""

    crops: Pixels
    recent: NDArray[np.int64]
    edges: Floats
    presence: Floats
    masks: Floats
    """Negative where there is none."""


def make_batch(library: Library, scenes: int, random: Random, real_share: float = 0.38) -> Batch:
    later = (scenes, VIEWS - 1)
    batch = Batch(
        np.empty((scenes, VIEWS, CROP, CROP, 3), np.uint8),
        np.zeros(later, np.int64),
        np.tile(UNIT_BOX, (*later, 1)),
        np.zeros(later, np.float32),
        np.full((*later, MASK, MASK), -1, np.float32),
    )
    for scene in range(scenes):
        subject = (RealTarget if random.random() < real_share else MadeTarget)(library, random)
        fill_scene(Batch(*(part[scene] for part in batch)), subject, library, random)
    return batch


def fill_scene(scene: Batch, subject: Subject, library: Library, random: Random) -> None:
    camera = Camera(subject.least_pixels, random)
    orient = random.choice([0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 6, 7])
    # People draw boxes a little loose or tight, and the first box's habit is the one to keep.
    habit = Place(0, 0, *(math.exp(random.gauss(-0.03, 0.06)) for _ in range(2)))
    scene.crops[0] = oriented(camera.film(subject.show(habit).crop, random), orient)
    camera.move_on(random)

    error, recent, is_astray = misplacement(random), 0, False
    for view in range(VIEWS - 1):
        subject.move_on(is_long=view == 0 and random.random() < 0.85)
        # A tracker's errors last, so a recent view is as wrong as this one, and often in the same way.
        kept = random.choice([0, 0.6, 0.85, 0.97])
        error = np.clip(kept * error + math.sqrt(1 - kept**2) * misplacement(random), -0.62, 0.62)
        place = Place(error[0], error[1], *np.exp(error[2:]))
        is_astray = random.random() < (0.5 if is_astray else 0.11)
        shot = Shot(subject.show_other(place), None) if is_astray else subject.show(place)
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
        if random.random() < (0.35 if shot.edges is None else 0.9):
            recent = view + 1


def misplacement(random: Random) -> NDArray[np.float64]:
    """An error in x, y, and the logarithms of the width and height."""
    shift, resize = (random.choice([0.3, 0.6, 1, 1, 2]) for _ in range(2))
    scale, aspect = random.gauss(0, 0.13 * resize), random.gauss(0, 0.1 * resize)
    x, y = (random.gauss(0, 0.11 * shift) for _ in range(2))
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
