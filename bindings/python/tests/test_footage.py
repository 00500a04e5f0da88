"""These need the `rcacf` command on the PATH, and the wild set in the folder `RCACF_WILD`."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from got10k.utils.metrics import rect_iou
from vot.region.io import read_trajectory

import rcacf

EXAMPLES = Path(__file__).parents[1] / "examples"
CLIPS = ["davis-car-roundabout", "amcom-rng22_08", "vot-sunshade"]


def clip(name):
    folder = Path(os.environ["RCACF_WILD"], name)
    return sorted(folder.glob("img/*.jpg")), np.loadtxt(
        folder / "groundtruth_rect.txt", delimiter=","
    )


def call(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def lay_out(root, rows):
    """The clips as GOT-10k has them, which the VOT toolkit reads too."""
    for name in CLIPS:
        frames, truth = clip(name)
        (root / name).mkdir(parents=True)
        for number, frame in enumerate(frames, 1):
            (root / name / f"{number:08}.jpg").symlink_to(frame)
        np.savetxt(root / name / "groundtruth.txt", rows(truth), "%.2f", ",")
        yield root / name, frames
    (root / "list.txt").write_text("\n".join(CLIPS))


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_the_boxes_are_the_crates(tmp_path, preset):
    frames, truth = clip("vot-sunshade")
    images = [cv2.imread(frame) for frame in frames[:100]]
    for number, image in enumerate(images):
        cv2.imwrite(tmp_path / f"{number}.bmp", image)
    rows = call(
        "rcacf", "track", tmp_path, "--preset", preset, "--box", ",".join(map(str, truth[0]))
    )
    expected = [row[1:5] for row in csv.reader(rows.splitlines()[2:])]
    tracker = rcacf.Tracker(images[0], truth[0], preset)
    boxes = [tracker.update(image).bbox for image in images[1:]]
    # The command rounds its rows.
    np.testing.assert_allclose(boxes, np.array(expected, float), atol=0.0051, rtol=0)


def test_the_vot_toolkit_runs_the_example_over_trax(tmp_path):
    list(lay_out(tmp_path / "sequences", lambda truth: truth - [1, 1, 0, 0]))
    (tmp_path / "stack.yaml").write_text(
        "experiments: {baseline: {type: unsupervised, repetitions: 1}}"
    )
    (tmp_path / "config.yaml").write_text("registry: [./trackers.ini]\nstack: stack.yaml\n")
    entry = f"[rcacf]\nprotocol = traxpython\ncommand = vot_tracker\npaths = {EXAMPLES}\n"
    (tmp_path / "trackers.ini").write_text(entry)
    # Unlike the toolkit's command, its API does not look online for a newer release.
    script = "from vot.workspace import Workspace; from vot.experiment import run_experiment\n"
    script += "space = Workspace.load('.'); [tracker] = space.registry.resolve('rcacf', storage=space.storage.substorage('results'))\n"
    script += "run_experiment(space.stack['baseline'], tracker, space.dataset)"
    call(sys.executable, "-c", script, cwd=tmp_path)
    for name in CLIPS:
        [path] = tmp_path.glob(f"results/rcacf/baseline/{name}/{name}_001.[bt][ix][nt]")
        boxes = [
            [box.x + 1, box.y + 1, box.width, box.height] for box in read_trajectory(str(path))[1:]
        ]
        assert rect_iou(np.array(boxes), clip(name)[1][1:]).mean() > 0.6


def test_got10k_runs_and_scores_the_example(tmp_path):
    for folder, frames in lay_out(tmp_path / "val", lambda truth: truth):
        height, width = cv2.imread(frames[0]).shape[:2]
        (folder / "meta_info.ini").write_text(f"[METAINFO]\nresolution: ({width}, {height})\n")
        for name, label in ("cover", 8), ("absence", 0), ("cut_by_image", 0):
            (folder / f"{name}.label").write_text(f"{label}\n" * len(frames))
    call(sys.executable, EXAMPLES / "got10k_tracker.py", tmp_path, cwd=tmp_path)
    [report] = tmp_path.glob("reports/*/*/performance.json")
    assert json.loads(report.read_text())["rcacf-default"]["overall"]["ao"] > 0.6
