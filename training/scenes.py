"""A scene is a few crops of one target, as a tracker might take them, with the truth of each."""

import math
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from camera import Camera
from geometry import CROP, Box, Pixels, as_pixels
from library import Library
from painting import UPRIGHT, Backdrop, Overlay, cut_off, draw, erase, slab
from subjects import Actor, Filmed, Pasted, Subject, View, beside

SEARCHES = 5
"""The crops of a scene beside the initial one."""
SHARES = {
    "photos": 31,
    "people": 5,
    "thermal": 3,
    "figures": 16,
    "patterns": 9,
    "train": 19,
    "validation": 9,
    "jhmdb": 12,
    "halmstad": 4,
}
"""How often each kind of data gives the target."""
LOOSELY_BOXED = "halmstad"
PASSERS_BY = "people", "figures", "photos"
DRIFT_FROM, ERASURE_FROM, CROSSING_FROM = 0.4, 0.8, 1
"""The progress from which the hardest scenes join: drift and night, erasure and more overlays, crossings."""


class Scene(NamedTuple):
    pictures: list[Pixels]
    """The initial crop, and then the search crops. The next two lists are in the same order."""
    targets: list[Box]
    presence: list[float]
    """From 0 for a target that is hidden or outside the crop, to 1."""
    online: list[int]
    """For each search crop, the crop that is its online template."""
    believed: list[Box]
    """Where the tracker takes the target to be in the first three crops."""
    has_tight_boxes: bool
    identity: int


def jitter(random: Random, shift: float, scale: float) -> Box:
    x, y = (min(max(random.gauss(0, shift), -1.2), 1.2) for _ in range(2))
    size, stretch = random.gauss(0, scale), random.gauss(0, 0.7 * scale)
    return Box(x, y, math.exp(size + stretch), math.exp(size - stretch))


def ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0), 1)


class Director:
    """Makes scenes from the kinds of data that it is given. `progress` is 1 after the first round."""

    def __init__(self, library: Library, kinds: list[str], progress: float, random: Random) -> None:
        self.library, self.kinds, self.progress, self.random = library, kinds, progress, random

    def cast(self, kind: str) -> tuple[Subject, int]:
        library, random = self.library, self.random
        if kind in library.clips:
            clip = random.choice(library.clips[kind])
            return Filmed(clip, kind != LOOSELY_BOXED, random), id(clip)
        cutout = random.choice(library.cutouts[kind])
        is_pattern = kind == "patterns"
        is_textured = random.random() < (0.65 if is_pattern else 0.05)
        backdrops = library.textures if is_textured else library.backdrops
        return Pasted(cutout, library.cutouts[kind], backdrops, is_pattern, random), id(cutout)

    def scene(self) -> Scene:
        random = self.random
        [kind] = random.choices(self.kinds, [SHARES[kind] for kind in self.kinds])
        subject, identity = self.cast(kind)
        # The tracker has slipped: its online template shows something else, which it may see again.
        has_slipped = random.random() < 0.16
        places = [
            jitter(random, 0.015, 0.02),
            jitter(random, 0.1, 0.12),
            jitter(random, 0.12, 0.15),
        ]
        places += [
            jitter(random, random.choice([0.08, 0.2, 0.4, 0.65]), random.choice([0.08, 0.2, 0.3]))
            for _ in range(SEARCHES - 2)
        ]
        # The tracker's box has long been too large, too small or aside, and its online template with it.
        has_drifted = self.progress > DRIFT_FROM and not has_slipped and random.random() < 0.2
        if has_drifted:
            drift = jitter(random, 0.16, 0.27)
            places[1:] = [drift.at(jitter(random, 0.07, 0.05)) for _ in places[1:]]
        views = [subject.initial(places[0])]
        for index, place in enumerate(places[1:], 1):
            decoy_share = has_slipped if index == 1 else 0.55 if has_slipped else 0.3
            is_decoy = random.random() < decoy_share
            views.append(subject.decoy(place, has_slipped) if is_decoy else subject.later(place))

        presence = [ramp(max(map(abs, view.target[:2])), 1.6, 1.3) for view in views]
        # The same passer-by is in most crops, the online template among them.
        is_crossing = self.progress >= CROSSING_FROM and random.random() < 0.12
        passer_by = self.passer_by() if is_crossing else None
        for index, view in enumerate(views):
            if index and random.random() < (0.75 if is_crossing else 0.08 if index == 1 else 0.17):
                seen = view.target if presence[index] else places[index]
                views[index], hidden = self.covered(view, seen, passer_by)
                presence[index] *= ramp(hidden, 0.85, 0.5)
        is_last = self.progress > ERASURE_FROM
        for index in range(2, len(views)):
            if is_last and presence[index] == 1 and random.random() < 0.07:
                erase(views[index].picture, views[index].target.at(Box(0, 0, 1.25, 1.25)))
                presence[index] = 0
        if random.random() < (0.1 if is_last else 0.04):
            self.burn_overlay(views, places)

        # The first search crop is the others' online template, and cannot be its own.
        online = [2 if presence[2] == 1 and random.random() < 0.6 else 0]
        online += [int(has_slipped or random.random() < 0.85) for _ in range(SEARCHES - 1)]
        error = random.choice([0.03, 0.06, 0.12])
        believed = [Box(), places[1] if has_slipped else views[1].target, views[2].target]
        if has_drifted:
            believed[1:] = [box.at(drift.inverse()) for box in believed[1:]]
        believed[1:] = [box.at(jitter(random, error, 1.2 * error)) for box in believed[1:]]
        pictures, targets = self.film(views, subject.is_faint), [view.target for view in views]
        scene = Scene(
            pictures, targets, presence, online, believed, kind != LOOSELY_BOXED, identity
        )
        return reoriented(scene, random.randrange(8 if random.random() < 0.15 else 2))

    def passer_by(self) -> Actor:
        cutouts = self.library.cutouts
        kind = self.random.choice([kind for kind in PASSERS_BY if kind in cutouts])
        return Actor(self.random.choice(cutouts[kind]).views, False, 0.5, self.random)

    def covered(self, view: View, box: Box, passer_by: Actor | None) -> tuple[View, float]:
        """With something in front of `box`, and the share of that box which it hides."""
        random, library = self.random, self.library
        place = beside(box, random, 0.4) if random.random() < 0.4 else box
        place = place.at(jitter(random, 0.25, 0.25))
        if passer_by:
            layer = passer_by.later(place.at(Box(0, 0, 1.15, 1.15)))
        elif random.random() < 0.6:
            cutout = random.choice(random.choice(list(library.cutouts.values())))
            layer = draw(cutout.views[0], UPRIGHT, place.at(Box(0, 0, 1.3, 1.3)))
        else:
            colors = Backdrop.somewhere_in(random.choice(library.backdrops), random).show(Box())
            if random.random() < 0.3:
                colors[:] = random.randrange(256)
            shape = random.choice([(1.3, 1.3), (0.3, 9), (1.2, 9), (9, 1.2)])
            layer = slab(colors, place.at(Box(0, 0, *shape)))
        left, top, right, bottom = box.at(Box(0, 0, 0.85, 0.85)).pixel_edges()
        hidden = cv2.mean(layer.mask[top : bottom + 1, left : right + 1])[0] / 255
        return View(layer.over(view.picture), view.target), hidden

    def burn_overlay(self, views: list[View], places: list[Box]) -> None:
        """It starts on the target, and stays where it is when the target moves."""
        overlay = Overlay(self.random)
        for index, (view, place) in enumerate(zip(views, places, strict=True)):
            is_on_box = index == 0 or self.random.random() < 0.5
            overlay.burn(view.picture, place if is_on_box else beside(place, self.random, 0.2))

    def film(self, views: list[View], is_coarse: bool) -> list[Pixels]:
        random, pictures = self.random, []
        camera = Camera(is_coarse, random)
        switches = (
            random.choice([(0, 1), (0, 3), (1,), (3,)] + [()] * 90)
            if self.progress > DRIFT_FROM
            else ()
        )
        edges = random.sample(range(4), random.choice([0] * 14 + [1, 2]))
        for index, (picture, target) in enumerate(views):
            if index == 1:
                camera.move_on()
            if index in switches:
                camera.switch_mode()
            pictures.append(camera.film(picture))
            left, top, right, bottom = target.at(Box(0, 0, 0.6, 0.6)).pixel_edges()
            room = (top, CROP - right, CROP - bottom, left)
            for edge in edges:
                cut_off(pictures[-1], edge, min(random.randint(0, 40), room[edge]))
        return pictures


def reoriented(scene: Scene, turn: int) -> Scene:
    """The bits of `turn` mirror the scene, turn it over and transpose it."""

    def picture_of(picture: Pixels) -> Pixels:
        picture = as_pixels(cv2.flip(picture, 1)) if turn & 1 else picture
        picture = as_pixels(cv2.flip(picture, 0)) if turn & 2 else picture
        return np.ascontiguousarray(picture.swapaxes(0, 1)) if turn & 4 else picture

    def box_of(box: Box) -> Box:
        x, y = -box.x if turn & 1 else box.x, -box.y if turn & 2 else box.y
        return Box(y, x, box.height, box.width) if turn & 4 else Box(x, y, box.width, box.height)

    return scene._replace(
        pictures=[picture_of(picture) for picture in scene.pictures],
        targets=[box_of(box) for box in scene.targets],
        believed=[box_of(box) for box in scene.believed],
    )
