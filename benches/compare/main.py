"""Runs the presets and their peers in turn on the same frames, and reports accuracy and speed."""

import argparse
import gc
import os
import sys
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from report import Record, plot, table
from targets import Target, find_targets
from trackers import TRACKERS, VERSIONS, Image, Start, neural_trackers


def parse_arguments() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return text.lower().split(",")

    parser = argparse.ArgumentParser(prog="compare.sh", description=__doc__)
    parser.add_argument("data_dir", type=Path, help="a data set that `rcacf eval` can read")
    parser.add_argument("--trackers", type=names, help=f"some of {','.join(TRACKERS)}")
    parser.add_argument("--targets", type=names, help="targets' names, with commas between them")
    parser.add_argument("--max-frames", type=int, metavar="N", help="cut each target to N frames")
    parser.add_argument("--weights", type=Path, help="ONNX files, which add Nano and Vit")
    parser.add_argument("--out", type=Path, required=True, help="where the table and plot go")
    arguments = parser.parse_args()
    if arguments.max_frames is not None and arguments.max_frames < 2:
        parser.error("--max-frames must be at least 2")
    return arguments


def choose(known: list[str], wanted: list[str] | None) -> list[str]:
    unknown = set(wanted or []) - {name.lower() for name in known}
    if unknown:
        raise ValueError(f"{', '.join(sorted(unknown))}: expected some of {', '.join(known)}")
    return [name for name in known if wanted is None or name.lower() in wanted]


def decode(path: str) -> Image:
    image = cv2.imread(path, cv2.IMREAD_COLOR)
    if image is None:
        raise ValueError(f"{path}: cannot decode the image")
    return np.asarray(image, np.uint8)


def measure(start: Start, target: Target, paths: list[str], record: Record) -> None:
    # Each frame is decoded into a new buffer just before it is timed, as a user's loop has it. The
    # decoder has then pushed the tracker's own memory out of the nearest caches.
    frame, boxes = decode(paths[0]), [box for box in target.truth[:1] if box]
    began = perf_counter()
    tracker = start(frame, boxes[0])
    record.init_seconds.append(perf_counter() - began)

    update = tracker.update
    for path in paths[1:]:
        frame = decode(path)
        began = perf_counter()
        result = update(frame)
        ended = perf_counter()
        record.update_seconds.append(ended - began)
        boxes.append(tracker.box_from(result) or boxes[-1])

    auc, precision = target.score(boxes)
    record.aucs.append(auc)
    record.precisions.append(precision)


def main() -> None:
    arguments = parse_arguments()
    trackers = TRACKERS | (neural_trackers(arguments.weights) if arguments.weights else {})
    records = {name: Record() for name in choose(list(trackers), arguments.trackers)}
    targets = {target.name: target for target in find_targets(arguments.data_dir)}
    chosen = choose(list(targets), arguments.targets)
    arguments.out.mkdir(parents=True, exist_ok=True)

    cv2.setNumThreads(1)
    gc.disable()
    frame_count = 0
    for number, name in enumerate(chosen, 1):
        print(f"{number}/{len(chosen)} {name}", file=sys.stderr)
        paths = targets[name].frames[: arguments.max_frames]
        if len(paths) < 2:
            raise ValueError(f"{name}: a single frame leaves no update to time")
        frame_count += len(paths)
        for tracker, record in records.items():
            measure(trackers[tracker], targets[name], paths, record)

    scope = f"{len(chosen)} targets, {frame_count:,} frames"
    if arguments.max_frames:
        scope += f", at most {arguments.max_frames} of each"
    flags = os.environ.get("RUSTFLAGS") or "none"
    text = f"{table(records)}\n\n{scope}. {VERSIONS}. RUSTFLAGS: {flags}.\n"
    print(text)
    (arguments.out / "comparison.md").write_text(text, encoding="utf-8")
    plot(records, scope, arguments.out / "comparison.svg")
    print(f"Wrote comparison.md and comparison.svg in {arguments.out.resolve()}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (ValueError, OSError) as error:
        sys.exit(f"compare.sh: {error}")
