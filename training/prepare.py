"""Reads the data sets once, and stores what training needs of them in one file."""

import argparse
import csv
import pickle
from pathlib import Path
from random import Random

import cv2

import sources
from figures import drawn_cutouts
from library import Library
from patterns import pattern_backdrops, pattern_cutouts

TARGETS = Path(__file__).with_name("targets.tsv")


def gather(data: Path, figures: int) -> Library:
    """A data set that is not in `data` is left out."""
    photos = [
        *sources.masked_photos(data / "duts/DUTS-TR-Image", data / "duts/DUTS-TR-Mask"),
        *sources.masked_photos(data / "ecssd", data / "ecssd"),
    ]
    backdrops = [cutout.views[0].pixels[1:-1, 1:-1, :3].copy() for cutout in photos[::3]]
    backdrops += sources.video_backdrops(data / "videos")
    backdrops += sources.thermal_backdrops(data / "hit-uav")
    if not backdrops:
        raise SystemExit(f"{data}: found no photos with masks in duts or ecssd")
    cutouts = {
        "photos": [*photos, *sources.masked_photos(data / "caltech101", data / "caltech101")],
        "people": list(sources.dressed_people(data / "clothing")),
        "thermal": list(sources.thermal_objects(data / "hit-uav")),
        "figures": list(drawn_cutouts(figures, backdrops, Random(0))),
        "patterns": list(pattern_cutouts(figures, backdrops, Random(1))),
    }
    clips = {
        name: list(sources.indexed_clips(data / "boxes/index.tsv", data / name, name))
        for name in ("jhmdb", "halmstad")
        if (data / name).exists()
    }
    with TARGETS.open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            for folder in data.glob(f"benchmarks/*/{row['target']}"):
                clips.setdefault(row["use"], []).append(sources.benchmark_clip(folder))
    cutouts = {kind: found for kind, found in cutouts.items() if found}
    return Library(cutouts, clips, backdrops, pattern_backdrops(figures // 3, Random(2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("library", type=Path, help="the file to write")
    parser.add_argument("--figures", type=int, default=6000, help="figures, and as many patterns")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    library = gather(arguments.data, arguments.figures)
    for kinds in library.cutouts, library.clips:
        print(", ".join(f"{len(found)} {kind}" for kind, found in kinds.items()))
    with arguments.library.open("wb") as file:
        pickle.dump(library, file, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    main()
