"""Reads the public data sets. `docs/model.md` gives their layouts."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from scipy.io import loadmat

from geometry import Box, Pixels, as_pixels
from library import Clip, Cutout, Shot, Sprite

KEPT_SIDE = 48
"""The most pixels that are kept along a side of a box."""
KEPT_REACH = 4.5
"""How much of a frame is kept on each side of a target's centre, in sides of its box."""
LEAST_SIDE = 10
BACKDROP_HEIGHT = 200


def read_image(path: Path, flags: int = cv2.IMREAD_COLOR_RGB) -> Pixels:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise ValueError(f"{path}: cannot decode the image")
    return as_pixels(image)


def read_video(path: Path, wanted: Iterable[int]) -> Iterator[tuple[int, Pixels]]:
    """The frames with these indices, as far as the video has them."""
    video, indices = cv2.VideoCapture(str(path)), set(wanted)
    for index in range(max(indices, default=-1) + 1):
        if video.grab() and index in indices:
            yield index, as_pixels(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB))


def shrunk(picture: Pixels, scale: float) -> Pixels:
    size = [max(1, round(side * min(scale, 1))) for side in picture.shape[1::-1]]
    return as_pixels(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))


def cut_out(picture: Pixels, mask: Pixels) -> list[Cutout]:
    """The mask's largest connected part, unless that is tiny or a sliver."""
    count, labels, statistics, _ = cv2.connectedComponentsWithStats(mask // 128)
    if count < 2:
        return []
    largest = 1 + int(statistics[1:, cv2.CC_STAT_AREA].argmax())
    width, height = statistics[largest, 2:4].tolist()
    if min(width, height) < max(LEAST_SIDE, max(width, height) / 5):
        return []
    scale = KEPT_SIDE / (width * height) ** 0.5
    part = shrunk(as_pixels(labels == largest) * 255, scale)
    return [Cutout([Sprite.of(shrunk(picture, scale), part)])] if part.max() > 127 else []


def masked_photos(photos: Path, masks: Path) -> Iterator[Cutout]:
    for path in sorted(photos.glob("*.jpg")):
        mask = read_image(masks / f"{path.stem}.png", cv2.IMREAD_GRAYSCALE)
        yield from cut_out(read_image(path), mask)


def dressed_people(folder: Path) -> Iterator[Cutout]:
    for path in sorted(folder.glob("annotations/pixel-level/*.mat")):
        mask = as_pixels(loadmat(path)["groundtruth"] > 0) * 255
        yield from cut_out(read_image(folder / "photos" / f"{path.stem}.jpg"), mask)


def thermal_objects(folder: Path) -> Iterator[Cutout]:
    """They come with boxes alone. The mask is what stands out from the ground around the box."""
    margin, most_per_picture = 4, 2
    for path in sorted(folder.glob("Annotations/*.xml")):
        picture = read_image(folder / "JPEGImages" / f"{path.stem}.jpg")
        for box in ElementTree.parse(path).findall("object/bndbox")[:most_per_picture]:
            left, top, right, bottom = (
                int(box.findtext(name, "")) for name in ("xmin", "ymin", "xmax", "ymax")
            )
            if min(left, top) < margin or min(right - left, bottom - top) < LEAST_SIDE:
                continue
            part = picture[top - margin : bottom + margin, left - margin : right + margin]
            grey, inside = part[..., 0].astype(np.float32), (slice(margin, -margin),) * 2
            contrast = np.abs(grey - np.median(np.r_[grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
            mask = np.pad(as_pixels(contrast[inside] > 0.6 * contrast[inside].mean()) * 255, margin)
            mask = as_pixels(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)))
            for cutout in cut_out(part, as_pixels(cv2.blur(mask, (3, 3)))):
                yield Cutout(cutout.views, turns=True)


def read_truth(path: Path, most: int, origin: int) -> dict[int, Box]:
    """The boxes of up to `most` frames, evenly spread over those that show the target."""
    rows = [re.split(r"[,\s]+", row.strip()) for row in path.read_text().splitlines() if row]
    boxes = [
        (index, Box(x - origin + width / 2, y - origin + height / 2, width, height))
        for index, (x, y, width, height) in enumerate(np.array(rows, float).tolist())
        if min(width, height) >= 4
    ]
    return dict(boxes[:: max(1, -(-len(boxes) // most))])


def shot_of(frame: Pixels, box: Box) -> Shot:
    reach = box.at(Box(0, 0, 2 * KEPT_REACH, 2 * KEPT_REACH))
    left, top, right, bottom = (max(0, round(edge)) for edge in reach.edges())
    part = frame[top:bottom, left:right]
    picture = shrunk(part, KEPT_SIDE / box.side())
    across, down = (part.shape[axis] / picture.shape[axis] for axis in (1, 0))
    return Shot(picture, box.seen_from(Box(left, top, across, down)))


def benchmark_clip(folder: Path) -> Clip:
    """A target in OTB's layout."""
    frames = sorted(folder.glob("img/*.jpg"))
    truth = read_truth(folder / "groundtruth_rect.txt", most=130, origin=1)
    return Clip([shot_of(read_image(frames[index]), box) for index, box in truth.items()])


def indexed_clips(index: Path, videos: Path, data_set: str) -> Iterator[Clip]:
    """The targets of one data set, from a table of `target`, `video` and `truth`."""
    with index.open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        if row["target"].startswith(data_set):
            truth = read_truth(index.parent / row["truth"], most=10, origin=1)
            frames = read_video(videos / row["video"], truth)
            if len(shots := [shot_of(frame, truth[at]) for at, frame in frames]) >= 3:
                yield Clip(shots)


def video_backdrops(folder: Path) -> Iterator[Pixels]:
    for path in sorted(folder.rglob("*.mp4")):
        for _, frame in read_video(path, (4, 24)):
            yield shrunk(frame, BACKDROP_HEIGHT / len(frame))


def thermal_backdrops(folder: Path) -> Iterator[Pixels]:
    return (shrunk(read_image(path), 0.5) for path in sorted(folder.glob("JPEGImages/*.jpg"))[::5])
