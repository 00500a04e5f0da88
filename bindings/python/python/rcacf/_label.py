"""A box for every image of a clip, from a few keyframes."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Protocol

from . import _native
from ._values import Box, Error, Image, Numbers, Pair, Status

Keyframe = Numbers | Literal["hidden"] | None
Origin = Literal["keyframe", "tracked", "interpolated", "hidden"]


class Images(Protocol):
    """A list, an array, or anything else that gives an image for an index."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Image: ...


class Row(NamedTuple):
    """A labelled target in one image."""

    bbox: Box
    confidence: float
    status: Status
    """Not `TRACKING` where the two passes disagree or are unsure."""
    angle: float
    """How far the target has turned since the keyframe it was tracked from, in radians."""
    velocity: Pair
    """How far the centre has moved since the image before."""
    origin: Origin


class Review(NamedTuple):
    """A span of images whose boxes are in doubt."""

    frames: range
    best_frame: int
    """Where a keyframe would help most."""
    doubt: float
    """About how many of its boxes are wrong."""


class Track(NamedTuple):
    """All that is known of one target."""

    rows: dict[int, Row]
    """By the image's index."""
    reviews: list[Review]
    """The worst first."""


def label(
    images: Images,
    keyframes: Mapping[str, Mapping[int, Keyframe]],
    preset: str = "default",
    *,
    color: Literal["bgr", "rgb"] = "bgr",
    **settings: Any,
) -> dict[str, Track]:
    """Tracks each target both ways from each of its keyframes, and joins the passes.

    `keyframes` has, for each target's name, a box at some indices of `images`. In place of a box,
    `"hidden"` says that the target is hidden until its next box, and `None` ends its track.
    An image is asked for at most twice: in rising order, and then in falling order.
    The other arguments are those of `Tracker`.
    """
    targets = [
        (str(name), [given(*keyframe) for keyframe in own.items()])
        for name, own in keyframes.items()
    ]
    tracks = _native.label(images, targets, preset, color, settings)
    return {
        name: Track(
            {
                frame: Row(Box(*bbox), confidence, Status(status), angle, velocity, origin)
                for frame, bbox, confidence, status, angle, velocity, origin in rows
            },
            [Review(range(first, last + 1), best, doubt) for first, last, best, doubt in reviews],
        )
        for name, (rows, reviews) in zip(keyframes, tracks, strict=True)
    }


def given(frame: int, keyframe: Keyframe) -> tuple[int, Numbers | None, bool]:
    if frame < 0:
        raise Error(f"a keyframe has the index {frame}, but indices count from 0")
    if not isinstance(keyframe, str):
        return frame, keyframe, False
    if keyframe != "hidden":
        raise Error(f'a keyframe is {keyframe!r}, but must be a box, "hidden" or None')
    return frame, None, True
