"""Runs the presets, ByteTrack and OC-SORT on one sequence, and plots HOTA against the detector's period."""

import argparse
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import supervision
from matplotlib.figure import Figure
from numpy.typing import NDArray
from tabulate import tabulate
from trackers import ByteTrackTracker, OCSORTTracker

Rows = NDArray[np.float64]
Peer = ByteTrackTracker | OCSORTTracker

PERIODS = 1, 2, 5, 10, 20
PRESETS = "default", "fast"
PEERS: dict[str, Callable[..., Peer]] = {"ByteTrack": ByteTrackTracker, "OC-SORT": OCSORTTracker}
GAPS = {"still": False, "moving": True}
"""Whether a peer's boxes go on at their last pace between detections. It is credited with the better."""


def follow(peer: Peer, detections: Rows, frames: int, period: int, moves: bool) -> Iterator[str]:
    """The peer's rows in MOTChallenge's format."""
    last: dict[int, Rows] = {}
    for first in range(1, frames + 1, period):
        found = detections[detections[:, 0] == first]
        corners = np.hstack([found[:, 2:4], found[:, 2:4] + found[:, 4:6]])
        tracked = peer.update(supervision.Detections(corners, confidence=found[:, 6]))
        ids = [] if tracked.tracker_id is None else tracked.tracker_id.tolist()
        boxes = {id: np.array(box) for id, box in zip(ids, tracked.xyxy, strict=True) if id >= 0}
        for id, box in boxes.items():
            pace = np.tile((box - last.get(id, box)).reshape(2, 2).mean(0), 2) / period * moves
            for age in range(min(period, frames + 1 - first)):
                left, top, right, bottom = box + age * pace
                yield f"{first + age},{id},{left},{top},{right - left},{bottom - top},1\n"
        last = boxes


def measure(sequence: Path, frame_rate: float, period: int) -> dict[str, float]:
    """Each tracker's HOTA, as `rcacf eval` scores it."""
    detections = np.loadtxt(sequence / "det/det.txt", delimiter=",", ndmin=2)
    frames = len(list((sequence / "img1").iterdir()))
    command = ["rcacf", "eval", "--crowd", f"--detector-period={period}"]
    with TemporaryDirectory() as root:
        for name, make in PEERS.items():
            for gap, moves in GAPS.items():
                peer = make(frame_rate=frame_rate / period, minimum_consecutive_frames=1)
                folder = Path(root, f"{name} {gap}")
                folder.mkdir()
                rows = follow(peer, detections, frames, period, moves)
                (folder / f"{sequence.name}.txt").write_text("".join(rows))
                command.append(f"--results={folder}")
        command += [f"--preset={','.join(PRESETS)}", "--", str(sequence)]
        lines = subprocess.check_output(command, encoding="utf-8").splitlines()
    cells = (line.split("|") for line in lines[-len(PRESETS) - len(PEERS) * len(GAPS) :])
    scores = {row[1].strip(): float(row[2]) for row in cells}
    peers = {name: max(scores[f"{name} {gap}"] for gap in GAPS) for name in PEERS}
    return {f"rcacf {preset}": scores[preset] for preset in PRESETS} | peers


def plot(scores: dict[str, list[float]], title: str, path: Path) -> None:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, values in scores.items():
        axes.plot(PERIODS, values, "o--" if name in PEERS else "o-", label=name)
    axes.set(xscale="log", xlabel="Frames from one run of the detector to the next", ylabel="HOTA")
    axes.set_title(title, parse_math=False)
    axes.set_xticks(PERIODS, [str(period) for period in PERIODS])
    axes.minorticks_off()
    axes.legend()
    axes.grid(alpha=0.3)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="crowd.sh", description=__doc__)
    parser.add_argument("sequence", type=Path, help="a folder with img1, gt/gt.txt and det/det.txt")
    parser.add_argument("--frame-rate", type=float, default=30, help="which the peers are told")
    parser.add_argument("--out", type=Path, required=True, help="where the plot goes")
    arguments = parser.parse_args()
    sequence = arguments.sequence.resolve()
    by_period = [measure(sequence, arguments.frame_rate, period) for period in PERIODS]
    scores = {name: [scores[name] for scores in by_period] for name in by_period[0]}
    header = ["HOTA, by the detector's period", *map(str, PERIODS)]
    print(tabulate([[name, *row] for name, row in scores.items()], header, "pipe", ".3f"))
    arguments.out.mkdir(parents=True, exist_ok=True)
    plot(scores, sequence.name, arguments.out / "crowd.svg")


if __name__ == "__main__":
    main()
