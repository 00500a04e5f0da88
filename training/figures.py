"""People, animals and vehicles of a few solids each, which move their limbs and turn in depth.

Still pictures can only be bent, and few of them show what a drone or a thermal camera follows.
"""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from geometry import Floats, Pixels, as_pixels
from library import Cutout, Sprite

CANVAS = 72
REACH = 60
"""The pixels along a figure's longest side."""
FRACTION_BITS = 3
LATER_VIEWS = 5
KINDS = {"person": 4, "athlete": 2, "rider": 2, "animal": 1, "flier": 1, "crawler": 2, "vehicle": 5}
"""How often each is drawn."""
SKIN, TOP, SLEEVE, BOTTOM, SHIN, TRIM, DARK = range(7)
BOX_FACES = (0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)

Point = tuple[float, float, float]
"""Forwards, leftwards and upwards."""


class Limb(NamedTuple):
    """It begins at the end of its `parent`, moved `aside`. Angles are in radians."""

    parent: int
    length: float
    radius: float
    color: int
    pitch: float
    """From its parent's direction, forwards."""
    swing: float = 0
    phase: float = 0
    aside: float = 0
    spread: float = 0
    flap: float = 0


class Solid(NamedTuple):
    """A rod between two points, or a flat face of more."""

    points: list[Point]
    radius: float
    color: int
    light: float = 1


def person(random: Random) -> list[Limb]:
    girth, stride = random.uniform(0.8, 1.35), random.choice([0.1, 0.4, 0.4, 0.8])
    limbs = [Limb(-1, 0.25, 0.095 * girth, TOP, 0), Limb(0, 0.16, 0.04, SKIN, 0)]
    limbs.append(Limb(1, 0.02, 0.06, random.choice([SKIN, DARK, DARK, TRIM]), 0))
    for side in (-1, 1):
        arm, phase = len(limbs), side * math.pi / 2
        limbs += [
            Limb(0, 0.16, 0.035 * girth, TOP, math.pi, stride, phase, 0.11 * side, 0.15 * side),
            Limb(arm, 0.17, 0.028, SLEEVE, -0.4),
            Limb(-1, 0.25, 0.052 * girth, BOTTOM, math.pi - 0.1, stride, -phase, 0.05 * side),
            Limb(arm + 2, 0.25, 0.036 * girth, SHIN, stride, stride, 1.2 - phase),
            Limb(arm + 3, 0.06, 0.025, TRIM, -math.pi / 2),
        ]
    return limbs


def animal(random: Random) -> list[Limb]:
    girth, leg = random.uniform(0.1, 0.2), random.uniform(0.12, 0.27)
    limbs = [
        Limb(-1, 0.55, girth, TOP, math.pi / 2),
        Limb(0, random.uniform(0.15, 0.4), girth / 2, TOP, random.uniform(-1.1, 0.4), 0.1),
        Limb(1, 0.15, girth / 2, SLEEVE, 1),
        Limb(-1, random.uniform(0.15, 0.4), 0.02, SLEEVE, -2, 0.3),
    ]
    for parent, pitch in (-1, math.pi), (0, math.pi / 2):
        for side in (-1, 1):
            phase = side * math.pi / 2 + parent
            limbs.append(Limb(parent, leg, girth / 3, TOP, pitch, 0.5, phase, side * girth / 2))
            limbs.append(Limb(len(limbs) - 1, leg, girth / 5, SLEEVE, 0.3, 0.4, phase + 1))
    return limbs


def flier(random: Random) -> list[Limb]:
    span, flap = random.uniform(0.2, 0.4), random.choice([0, 0.4, 0.9])
    limbs = [Limb(-1, 0.25, 0.07, TOP, math.pi / 2), Limb(-1, 0.25, 0.04, SLEEVE, -math.pi / 2)]
    for side in (-1, 1):
        limbs.append(Limb(-1, span, 0.06, TOP, 0, spread=1.4 * side, flap=flap * side))
        limbs.append(Limb(len(limbs) - 1, span, 0.035, SLEEVE, 0, spread=0.2 * side))
    return limbs


def crawler(random: Random) -> list[Limb]:
    """A larva, a fish or a mouse: a chain that bends sideways. A short one is a ball or a cell."""
    girth, taper = random.uniform(0.05, 0.25), random.uniform(0.55, 1)
    length, wriggle = random.choice([0.01, 0.08, 0.2, 0.2]), random.uniform(0, 0.5)
    color = random.choice([TOP, DARK])
    limbs = [Limb(-1, length, girth, random.choice([color, SLEEVE]), math.pi / 2)]
    return limbs + [
        Limb(link, length, girth * taper**link, color, 0, phase=link, flap=wriggle)
        for link in range(3)
    ]


def block(start: Point, end: Point, colors: tuple[int, int], taper: float = 1) -> list[Solid]:
    """Its sides have the first colour and its top the second. The top is shorter by `taper`."""
    middle = (start[0] + end[0]) / 2
    corners = [
        (middle + (x - middle) * (taper if z == end[2] else 1), y, z)
        for x in (start[0], end[0])
        for y in (start[1], end[1])
        for z in (start[2], end[2])
    ]
    return [
        Solid([corners[at] for at in face], 0, colors[index == 5], 0.65 + 0.07 * index)
        for index, face in enumerate(BOX_FACES)
    ]


def vehicle(random: Random) -> list[Solid]:
    half, height = random.uniform(0.14, 0.24), random.uniform(0.12, 0.25)
    back, front = random.uniform(-0.5, -0.15), random.uniform(0.1, 0.35)
    roof = height + random.uniform(0.08, 0.2)
    cabin = random.choice([(DARK, TOP), (DARK, TOP), (SLEEVE, SLEEVE), (BOTTOM, BOTTOM)])
    return [
        *block((-0.5, -half, 0), (0.5, half, height), (TOP, TOP), 0.95),
        *block((back, -half, height), (front, half, roof), cabin, random.uniform(0.55, 1)),
        *(
            Solid([(x, y, 0), (x, y * 1.1, 0)], 0.07, DARK)
            for x in (-0.3, 0.3)
            for y in (-half, half)
        ),
    ]


def mount(random: Random) -> list[Solid]:
    """A board or two wheels, under a person."""
    if random.random() < 0.4:
        return block((-0.45, -0.1, -0.5), (0.45, 0.1, -0.46), (TRIM, TRIM))
    rim = [(0.2 * math.cos(k * math.tau / 6), 0.2 * math.sin(k * math.tau / 6)) for k in range(7)]
    return [Solid([(-0.3, 0, -0.3), (0.3, 0, -0.1)], random.uniform(0.02, 0.1), TRIM)] + [
        Solid([(hub + x, 0, z - 0.42) for x, z in rim[k : k + 2]], 0.025, DARK)
        for hub in (-0.33, 0.35)
        for k in range(6)
    ]


def palette(random: Random) -> Floats:
    def cloth() -> list[float]:
        grey, vividness = random.uniform(15, 240), random.choice([8, 20, 70])
        return [random.gauss(grey, vividness) for _ in range(3)]

    tone, top, bottom = random.uniform(0.45, 1.1), cloth(), cloth()
    skin, dark = [200 * tone, 150 * tone, 125 * tone], [random.uniform(10, 70)] * 3
    sleeve, shin = random.choice([top, top, skin]), random.choice([bottom, bottom, skin])
    return np.array([skin, top, sleeve, bottom, shin, cloth(), dark], np.float32)


class Figure:
    def __init__(self, kind: str, texture: Pixels, random: Random) -> None:
        self.kind, self.random, self.colors = kind, random, palette(random)
        shape = {"animal": animal, "flier": flier, "crawler": crawler}.get(kind, person)
        self.limbs = [] if kind == "vehicle" else shape(random)
        self.fixed = vehicle(random) if kind == "vehicle" else mount(random) * (kind == "rider")
        self.looseness = {"athlete": 0.6, "rider": 0.3}.get(kind, 0.1)
        self.bends = [self.bend() for _ in self.limbs]
        self.yaw, self.phase = random.uniform(0, math.tau), random.uniform(0, math.tau)
        self.elevation = random.uniform(0, 1.4 if kind in ("vehicle", "flier") else 0.8)
        if kind == "crawler":
            self.elevation = math.pi / 2
        self.roll = 0.0
        grain = cv2.resize(texture, (CANVAS, CANVAS)).astype(np.float32)
        grain = (grain - grain.mean((0, 1))) * random.uniform(0.05, 0.45)
        self.grain = np.dstack([grain, np.zeros((CANVAS, CANVAS), np.float32)])

    def bend(self) -> complex:
        """Of a limb's pitch and spread."""
        return self.looseness * complex(self.random.gauss(0, 1), self.random.gauss(0, 0.5))

    def move_on(self, is_long: bool) -> None:
        random, kept = self.random, 0.3 if is_long else 0.92
        self.yaw += random.gauss(0, random.choice([0.2, 1.2]) if is_long else 0.15)
        self.elevation = abs(random.gauss(self.elevation, 0.12 if is_long else 0.02))
        self.roll = random.gauss(kept * self.roll, 0.5 * self.looseness * math.sqrt(1 - kept**2))
        self.phase += random.uniform(0, math.tau if is_long else 1.5)
        self.bends = [kept * old + math.sqrt(1 - kept**2) * self.bend() for old in self.bends]

    def solids(self) -> list[Solid]:
        rods, ends = [], {-1: ((0.0, 0.0, 0.0), 0.0, 0.0)}
        for index, (limb, bend) in enumerate(zip(self.limbs, self.bends, strict=True)):
            ((x, y, z), pitch, spread), beat = ends[limb.parent], math.sin(self.phase + limb.phase)
            pitch += limb.pitch + limb.swing * beat + bend.real
            spread += limb.spread + limb.flap * beat + bend.imag
            y, reach = y + limb.aside, limb.length * math.cos(spread)
            end = (
                x + reach * math.sin(pitch),
                y + limb.length * math.sin(spread),
                z + reach * math.cos(pitch),
            )
            ends[index] = end, pitch, spread
            rods.append(Solid([(x, y, z), end], limb.radius, limb.color, 0.9 + limb.aside))
        return rods + self.fixed

    def view(self) -> Floats:
        """From a point to right, down and away."""
        (sin, cos), (lift, level), (tilt, upright) = (
            (math.sin(angle), math.cos(angle)) for angle in (self.yaw, self.elevation, self.roll)
        )
        seen = [
            [cos, -sin, 0],
            [-lift * sin, -lift * cos, -level],
            [level * sin, level * cos, -lift],
        ]
        rolled = np.array([[upright, -tilt, 0], [tilt, upright, 0], [0, 0, 1]]) @ seen
        return np.asarray(rolled, np.float32)

    def sprite(self) -> Sprite:
        """How it looks now."""
        solids = self.solids()
        points = np.array([point for solid in solids for point in solid.points]) @ self.view().T
        radii = np.array([[solid.radius] for solid in solids for _ in solid.points])
        start, end = (points[:, :2] - radii).min(0), (points[:, :2] + radii).max(0)
        scale = REACH / (end - start).max()
        places = (points[:, :2] - (start + end) / 2) * scale + CANVAS / 2
        places = (places * (1 << FRACTION_BITS)).astype(np.int32)
        depths, colors, first, queue = points[:, 2].tolist(), self.colors.tolist(), 0, []
        for solid in solids:
            span = slice(first, first := first + len(solid.points))
            queue.append((-sum(depths[span]) / len(solid.points), places[span], solid))
        canvas = np.full((CANVAS, CANVAS, 4), [*np.clip(colors[TOP], 0, 255), 0], np.uint8)
        for _, corners, solid in sorted(queue, key=lambda entry: entry[0]):
            color = [value * solid.light for value in colors[solid.color]] + [255]
            if solid.radius:
                width = max(1, round(2 * solid.radius * scale - 1))
                cv2.polylines(canvas, [corners], False, color, width, shift=FRACTION_BITS)
            else:
                cv2.fillConvexPoly(canvas, corners, color, shift=FRACTION_BITS)
        pixels = cv2.blur(cv2.add(canvas, self.grain, dtype=cv2.CV_8U), (2, 2))
        return Sprite.of(as_pixels(pixels[..., :3]), as_pixels(pixels[..., 3]))


def drawn_cutouts(count: int, textures: list[Pixels], random: Random) -> Iterator[Cutout]:
    for kind in random.choices(list(KINDS), list(KINDS.values()), k=count):
        figure, views = Figure(kind, random.choice(textures), random), []
        for view in range(1 + LATER_VIEWS):
            views.append(figure.sprite())
            figure.move_on(is_long=view == 0)
        yield Cutout(views, turns=figure.elevation > 1.1)
