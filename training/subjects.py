"""The targets of training scenes: real ones, still objects and drawn figures."""

import math
from collections import defaultdict
from random import Random
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from figures import Figure
from footage import CONTEXT, Clip, warp
from network import CROP
from painting import Backdrop, Change, Place, Pose, Shadow, draw, outline, paste
from stills import Floats, Pixels, Sprite, cut_patch

COMPANION_MASK = np.pad(np.full((8, 8), 255, np.uint8), 4 * (CONTEXT - 1))


class Shot(NamedTuple):
    crop: Pixels
    edges: Floats | None
    """None if the target is absent."""
    mask: Pixels | None = None


class Subject(Protocol):
    least_pixels: float
    stays_upright: bool

    def move_on(self, is_long: bool) -> Change:
        """Lets time pass, and says how the true box has changed against its surroundings."""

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
    least_pixels, stays_upright = 16.0, True

    def __init__(self, library: Library, random: Random) -> None:
        self.random, self.clip = random, random.choice(library.clips)
        self.frames = self.clip.surroundings
        self.index = random.randrange(len(self.frames))
        others = [clip for clip in library.clips if clip is not self.clip]
        peers = [clip for clip in others if clip.video == self.clip.video]
        self.stranger = random.choice(random.choice(peers or others).surroundings)
        self.strays = random.random() < (0.5 if peers else 0.7)
        angle, reach = random.uniform(0, math.tau), random.uniform(1.2, 1.5)
        sin, cos = math.sin(angle), math.cos(angle)
        self.astray = cos * reach / max(abs(sin), abs(cos)), sin * reach / max(abs(sin), abs(cos))
        self.heading = random.choice([-1, 1])

    def move_on(self, is_long: bool) -> Change:
        frames = self.random.randint(1, self.random.choice([10, 50, 200] if is_long else [1, 3, 8]))
        last, old = len(self.frames) - 1, np.array(self.clip.boxes[self.index])
        # It bounces off both ends of the clip.
        lap = (self.index + self.heading * frames) % (2 * last)
        self.index, self.heading = (
            (2 * last - lap, -self.heading) if lap > last else (lap, self.heading)
        )
        new = np.array(self.clip.boxes[self.index])
        shift = (new[:2] + new[2:] / 2 - old[:2] - old[2:] / 2) / old[2:]
        return np.concatenate([shift, np.log(new[2:] / old[2:])])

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


class Stage:
    """The ground that a pasted target moves over, with its shadow and maybe a rival beside it."""

    def __init__(self, library: Library, random: Random) -> None:
        self.library, self.random = library, random
        self.backdrop = Backdrop(library.picture(random), random)
        self.shadow = Shadow(random) if random.random() < 0.3 else None
        angle, speed = random.uniform(0, math.tau), random.choice([0.02, 0.08, 0.16, 0.3])
        self.velocity = speed * np.array([math.cos(angle), math.sin(angle)])
        self.growth = random.gauss(0, random.choice([0.01, 0.03, 0.08]))
        angle, reach = random.uniform(0, math.tau), random.uniform(0.55, 1.25)
        self.beside = reach * np.array([math.cos(angle), math.sin(angle)])
        self.has_rival = random.random() < 0.45

    def disguised(self, color: Floats) -> tuple[Floats, float]:
        """A colour and a contrast that make a target plain, as thermal ones are, or like its ground."""
        random = self.random
        ground = np.array(cv2.mean(self.backdrop.show(Place()))[:3], np.float32)
        contrast = random.choice([0.1, 0.4, 0.8, 1])
        lead = random.choice([-1, 1]) * random.uniform(30 * (1 - contrast), 80)
        return np.clip(ground + (color - ground) * np.float32(0.3) + lead, 20, 235), contrast

    def move_on(self, is_long: bool, reshaping: Floats) -> Change:
        steps = self.random.choice([2, 4, 8]) if is_long else self.random.uniform(0.5, 1.5)
        change = np.array([*self.velocity * steps, *reshaping + self.growth * min(steps, 4)], float)
        self.backdrop.follow(change)
        if is_long and self.random.random() < 0.45:
            self.backdrop = Backdrop(self.library.picture(self.random), self.random)
        if is_long:
            self.has_rival ^= self.random.random() < 0.3
        self.beside += [self.random.gauss(0, 0.3 if is_long else 0.1) for _ in range(2)]
        self.beside *= max(1, 0.5 / np.linalg.norm(self.beside))
        return change

    def show(self, target: tuple[Pixels, Pixels], place: Place, rival: Sprite | None) -> Shot:
        ground, mask = self.backdrop.show(place), target[1]
        if self.shadow:
            ground = self.shadow.cast(ground, mask, place)
        if rival and self.has_rival:
            x, y = place.x + self.beside[0] * place.width, place.y + self.beside[1] * place.height
            ground = paste(ground, *draw(rival, Pose(), place._replace(x=x, y=y)))
        return Shot(paste(ground, *target), outline(mask), mask)

    def show_other(self, place: Place, stranger: Sprite, pose: Pose) -> Pixels:
        ground = self.backdrop.show(place)
        return ground if self.growth > 0 else paste(ground, *draw(stranger, pose, place))


class StillTarget:
    """A sprite in its own picture, or pasted on another."""

    least_pixels, stays_upright = 8.0, False

    def __init__(self, library: Library, random: Random) -> None:
        self.library, self.random, self.stage = library, random, Stage(library, random)
        self.severity = random.choice([0.15, 0.5, 1, 1.4])
        kind = random.random()
        self.is_pasted, self.has_outline = kind > 0.34, not 0.24 < kind <= 0.34
        if kind < 0.24:
            self.sprite = random.choice(library.natural if kind < 0.19 else library.outlined)
        elif kind < 0.42:
            self.sprite = cut_patch(library.picture(random), kind < 0.38, random)
            self.severity *= 0.3
        else:
            self.sprite = library.sprite(random)
        kin = library.categories[self.sprite.category]
        self.stranger = kin[random.randrange(len(kin))]
        if self.stranger is self.sprite:
            self.stranger = cut_patch(library.picture(random), True, random)
        if self.is_pasted and random.random() < 0.45:
            self.sprite = self.sprite.recolored(*self.stage.disguised(self.sprite.color()))
        angle = random.uniform(0, math.tau) if random.random() < 0.25 else 0
        self.pose = Pose(angle if self.severity > 0.45 else 0)
        if self.is_pasted and random.random() < 0.3:
            self.stranger = self.stranger.recolored(self.sprite.color(), 0.7)

    def move_on(self, is_long: bool) -> Change:
        random, severity = self.random, self.severity * (1 if is_long else 0.35)
        self.pose = self.pose.changed(severity, random)
        if not self.is_pasted:
            return np.zeros(4)
        if is_long and self.sprite.category and random.random() < 0.25 * self.severity:
            # Another of its kind in its colours stands for the target seen from another side.
            kin = random.choice(self.library.categories[self.sprite.category])
            self.sprite = kin.recolored(self.sprite.color(), 0.8)
        reshaping = np.array([random.gauss(0, 0.15 * severity) for _ in range(2)], np.float32)
        return self.stage.move_on(is_long, reshaping)

    def show(self, place: Place) -> Shot:
        colors, mask = draw(self.sprite, self.pose, place)
        if not self.is_pasted:
            return Shot(colors, outline(mask), mask if self.has_outline else None)
        is_twin = self.stage.beside[0] > 0.8
        return self.stage.show((colors, mask), place, self.sprite if is_twin else self.stranger)

    def show_other(self, place: Place) -> Pixels:
        return self.stage.show_other(place, self.stranger, Pose(self.pose.angle))


class DrawnTarget:
    """A figure, among others of its kind."""

    least_pixels, stays_upright = 7.0, True

    def __init__(self, library: Library, random: Random) -> None:
        self.stage, kind = Stage(library, random), random.choice(Figure.KINDS)
        self.figure, other = (Figure(kind, random.choice(library.pictures), random) for _ in "ab")
        if random.random() < 0.35:
            mean = self.figure.colors.mean(0)
            color, contrast = self.stage.disguised(mean)
            self.figure.colors = color + (self.figure.colors - mean) * contrast
            other.colors = color + (other.colors - other.colors.mean(0)) * max(contrast, 0.6)
        other.elevation = self.figure.elevation
        self.stranger, _ = other.sprite()
        self.sprite, self.size = self.figure.sprite()

    def move_on(self, is_long: bool) -> Change:
        self.figure.move_on(is_long)
        old, (self.sprite, self.size) = self.size, self.figure.sprite()
        return self.stage.move_on(is_long, np.log(self.size / old))

    def show(self, place: Place) -> Shot:
        return self.stage.show(draw(self.sprite, Pose(), place), place, self.stranger)

    def show_other(self, place: Place) -> Pixels:
        return self.stage.show_other(place, self.stranger, Pose())
