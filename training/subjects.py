"""The target of a scene, real or pasted, and the things that may be taken for it."""

import math
from dataclasses import replace
from random import Random
from typing import NamedTuple, Protocol

import numpy as np

from geometry import Box, Pixels, crop
from library import Clip, Cutout, Sprite
from painting import UPRIGHT, Backdrop, Layer, Shadow, draw

CIRCLE = np.array([(math.cos(k * math.tau / 16), math.sin(k * math.tau / 16)) for k in range(16)])
FAR_AWAY = Box(9, 9)


class View(NamedTuple):
    picture: Pixels
    target: Box
    """It may be outside the crop."""


class Subject(Protocol):
    is_faint: bool

    def initial(self, place: Box) -> View: ...

    def later(self, place: Box) -> View: ...

    def decoy(self, place: Box, is_same: bool) -> View:
        """Something else at `place`: the same thing as last time, or any."""
        ...


def beside(place: Box, random: Random, nearest: float = 0.55) -> Box:
    angle, distance = random.uniform(0, math.tau), random.uniform(nearest, 1.5)
    size, stretch = math.exp(random.gauss(0, 0.12)), math.exp(random.gauss(0, 0.08))
    x, y = distance * math.cos(angle), distance * math.sin(angle)
    return place.at(Box(x, y, size * stretch, size / stretch))


class Filmed:
    """A target of a real clip."""

    is_faint = False

    def __init__(self, clip: Clip, is_tight: bool, random: Random) -> None:
        self.clip, self.random = clip, random
        self.now, self.gap = random.randrange(len(clip.shots)), random.choice([1, 3, 10, 40])
        self.last_decoy = random.choice(clip.decoys)
        # Users draw boxes in their own ways, and the network is to keep to the initial one's.
        spread = 0.08 if is_tight and random.random() < 0.3 else 0
        self.margins = Box(*(random.gauss(mean, spread) for mean in Box()))

    def view(self, index: int, subject: Box | None, place: Box) -> View:
        picture, target = self.clip.shots[index]
        around = (subject or target).at(self.margins).at(place.inverse())
        return View(crop(picture, around), target.at(self.margins).seen_from(around))

    def initial(self, place: Box) -> View:
        return self.view(self.random.randrange(len(self.clip.shots)), None, place)

    def later(self, place: Box) -> View:
        last = len(self.clip.shots) - 1
        index = self.random.randint(max(0, self.now - self.gap), min(last, self.now + self.gap))
        return self.view(index, None, place)

    def decoy(self, place: Box, is_same: bool) -> View:
        return self.view(
            *(self.last_decoy if is_same else self.random.choice(self.clip.decoys)), place
        )


class Actor:
    """A cutout, in an early pose and in later ones that are near each other."""

    def __init__(self, views: list[Sprite], turns: bool, severity: float, random: Random) -> None:
        self.views, self.random = views, random
        # A drawn figure moves by itself.
        self.severity = severity if len(views) == 1 else severity / 3
        self.early = UPRIGHT.changed(min(0.3, severity), random)
        self.late = self.early.changed(self.severity, random)
        self.spin = random.choice([0.1, 0.4, 1.5]) if turns else 0
        self.late = replace(self.late, angle=self.late.angle + random.gauss(0, self.spin))

    def initial(self, place: Box) -> Layer:
        return draw(self.views[0], self.early, place)

    def later(self, place: Box) -> Layer:
        pose = self.late.changed(0.45 * self.severity, self.random)
        pose = replace(pose, angle=pose.angle + self.random.gauss(0, 0.3 * self.spin))
        return draw(self.random.choice(self.views[1:] or self.views), pose, place)


def part_of(views: list[Sprite], random: Random) -> list[Sprite]:
    """The same object, with the box on a part of it, such as a face or a wheel."""
    sprite = views[0]
    start, end = sprite.hull.min(0), sprite.hull.max(0)
    side = math.sqrt((end - start).prod()) * random.uniform(0.35, 0.65)
    stretch = math.exp(random.gauss(0, 0.15))
    radii = np.minimum([side * stretch, side / stretch], end - start) / 2
    # Most such parts lie at the object's outline, and many at its top.
    corner = min(random.choices(sprite.hull.tolist(), k=random.choice([1, 8])), key=lambda p: p[1])
    center = np.clip(corner, start + radii, end - radii)
    center += (sprite.hull.mean(0) - center) * random.choice([0, 0.2, 0.7])
    return [replace(sprite, hull=(center + radii * CIRCLE).astype(np.float32))]


def loosened(views: list[Sprite], factor: float) -> list[Sprite]:
    centers = ((view.hull.min(0) + view.hull.max(0)) / 2 for view in views)
    return [
        replace(view, hull=center + (view.hull - center) * np.float32(factor))
        for view, center in zip(views, centers, strict=True)
    ]


class Pasted:
    """A cutout on a backdrop, often beside a rival."""

    def __init__(
        self,
        cutout: Cutout,
        kin: list[Cutout],
        backdrops: list[Pixels],
        is_rigid: bool,
        random: Random,
    ) -> None:
        self.random, views, is_photo = random, cutout.views, len(cutout.views) == 1
        rival = kin[random.choice(cutout.look_alikes)] if random.random() < 0.75 else None
        rival_views = (rival or random.choice(kin)).views
        is_part = is_photo and not (cutout.turns or is_rigid) and random.random() < 0.25
        self.is_faint = not (is_part or is_rigid) and random.random() < 0.25
        # In its own photo, an object has true edges and true surroundings.
        self.is_at_home = is_photo and not (self.is_faint or cutout.turns) and random.random() < 0.2
        self.opacity = random.uniform(0.55, 1) if self.is_faint else 1
        severity = random.uniform(0.15, 1.3) * (0.5 if self.is_faint or is_part else 1)
        severity *= 0.25 if is_rigid else 1

        if random.random() < 0.3:
            color = views[0].color() + np.array([random.gauss(0, 12) for _ in range(3)], np.float32)
            rival_views = [view.recolored(color, 1) for view in rival_views]
        # A twin cannot be told from the target, so it is only ever shown beside it.
        self.has_twin = random.random() < 0.07
        if is_part:
            views, rival_views = part_of(views, random), part_of(rival_views, random)
        elif random.random() < (0.6 if self.is_faint else 0.15):
            factor = random.uniform(1, 1.6) if self.is_faint else random.uniform(0.8, 1.3)
            views, rival_views = loosened(views, factor), loosened(rival_views, factor)
        turns = cutout.turns or random.random() < 0.05
        self.target = Actor(views, turns, severity, random)
        self.rival = Actor(rival_views, turns, severity, random)
        self.twin = Actor(views, turns, severity, random)
        self.crowding = 0.7 if self.has_twin else random.choice([0, 0.3, 0.8])
        self.shadow = Shadow(random) if random.random() < 0.2 else None

        self.early = Backdrop.somewhere_in(random.choice(backdrops), random)
        self.stride = random.choice([0.05, 0.2, 0.6])
        self.late = (
            self.early.after(self.way(random.choice([0.1, 0.4, 1, 3])))
            if random.random() < (0.85 if self.is_faint else 0.6)
            else Backdrop.somewhere_in(random.choice(backdrops), random)
        )
        self.last_decoy = self.choose_decoy()

    def way(self, spread: float) -> Box:
        size = math.exp(self.random.gauss(0, 0.1 * min(spread, 2)))
        return Box(self.random.gauss(0, spread), self.random.gauss(0, spread), size, size)

    def choose_decoy(self) -> Backdrop | None:
        """The ground where the target began, or where it was lately. None is the rival."""
        return self.random.choice([self.early, self.late, None, None])

    def stage(self, layer: Layer, ground: Pixels, neighbour: Actor | None) -> Pixels:
        layers = [layer]
        if neighbour and self.random.random() < self.crowding:
            is_behind = self.random.random() < 0.6
            place = beside(layer.box, self.random, 0.3 if is_behind else 0.6)
            layers.insert(0 if is_behind else 1, neighbour.later(place))
        if self.is_at_home and self.random.random() < 0.85:
            ground = layer.colors
        elif self.shadow:
            ground = self.shadow.cast(ground, layer)
        for each in layers:
            ground = each.over(ground, self.opacity)
        return ground

    def view(self, layer: Layer, ground: Pixels) -> View:
        neighbour = self.twin if self.has_twin else self.rival
        return View(self.stage(layer, ground, neighbour), layer.box)

    def initial(self, place: Box) -> View:
        return self.view(self.target.initial(place), self.early.show(place))

    def later(self, place: Box) -> View:
        ground = self.late.after(self.way(self.stride)).show(place)
        return self.view(self.target.later(place), ground)

    def decoy(self, place: Box, is_same: bool) -> View:
        """The target is often still in sight, which is how a tracker that has slipped recovers."""
        backdrop = self.last_decoy if is_same else self.choose_decoy()
        if backdrop:
            picture = backdrop.show(place)
        else:
            ground = self.late.after(self.way(self.stride)).show(place)
            picture = self.stage(self.rival.later(place), ground, None)
        if self.is_at_home or self.random.random() < 0.7:
            return View(picture, FAR_AWAY)
        target = self.target.later(beside(place, self.random, 0.7))
        return View(target.over(picture, self.opacity), target.box)
