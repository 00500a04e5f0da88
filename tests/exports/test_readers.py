"""Each export, in the tools that read it. These need the `rcacf` command on the PATH."""

import csv
import subprocess

import datumaro
import numpy as np
import pytest
import trackeval
from PIL import Image
from pytest import approx

FRAMES = 12
KEYFRAMES = """frame,target,x,y,width,height,label
3,left,24.5,30,30,26,tea cup
9,left,,,,,
6,right,100,60,28,34,"Bär, <&>"
"""


@pytest.fixture
def export(tmp_path):
    """Runs the command on a pan whose images have awkward names."""
    noise = np.random.default_rng(1).integers(0, 256, (30, 50, 3), np.uint8)
    canvas = Image.fromarray(noise).resize((200, 120), Image.Resampling.BICUBIC)
    (tmp_path / "clip").mkdir()
    for time in range(FRAMES):
        frame = canvas.crop((30 - 2 * time, 0, 190 - 2 * time, 120))
        frame.save(tmp_path / "clip" / f'Bob\'s #1 "shot" $é {time + 1}.png')
    (tmp_path / "keys.csv").write_text(KEYFRAMES, "utf-8")

    def run(kind, path):
        command = ["rcacf", "track", "clip", "--keyframes", "keys.csv", "--format", kind]
        path = tmp_path / path
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix:
            path.write_bytes(subprocess.check_output(command, cwd=tmp_path))
        else:
            subprocess.check_call([*command, "--out", path], cwd=tmp_path)
        return path

    return run


@pytest.fixture
def tracked(export):
    """The frame, box and label of each row that is not lost."""
    with export("csv", "rows.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["status"] != "lost"]
    assert len(rows) > FRAMES
    sides = "x", "y", "width", "height"
    return sorted((int(row["frame"]), [float(row[s]) for s in sides], row["label"]) for row in rows)


@pytest.mark.parametrize(
    "path, config", [("gt/clip/gt/gt.txt", {}), ("gt/clip", {"DO_PREPROC": False})]
)
def test_trackeval_scores_the_results_as_perfect(export, tracked, tmp_path, path, config):
    export("mot-gt", path)
    export("mot", "trackers/rcacf/data/clip.txt")
    dataset = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_FOLDER": str(tmp_path / "gt"),
            "TRACKERS_FOLDER": str(tmp_path / "trackers"),
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": {"clip": FRAMES},
            **config,
        }
    )
    data = dataset.get_preprocessed_seq_data(
        dataset.get_raw_seq_data("rcacf", "clip"), "pedestrian"
    )
    assert data["num_gt_dets"] == data["num_tracker_dets"] == len(tracked)
    assert trackeval.metrics.HOTA().eval_sequence(data)["HOTA"] == approx(1)
    assert trackeval.metrics.CLEAR().eval_sequence(data)["MOTA"] == 1
    assert trackeval.metrics.Identity().eval_sequence(data)["IDF1"] == 1


@pytest.mark.parametrize(
    "kind, path, reader, frame_of, origin, has_labels",
    [
        ("cvat", "set/annotations.xml", "cvat", lambda item: item.attributes["frame"] + 1, 0, True),
        ("yolo", "set", "yolo", lambda item: int(item.id.split()[-1]), 0, True),
        # Datumaro leaves MOTChallenge's pixels counted from 1.
        ("mot-gt", "set", "mot_seq", lambda item: int(item.id), 1, True),
        ("mot-gt", "set/gt/gt.txt", "mot_seq", lambda item: int(item.id), 1, False),
        ("mot", "set/gt/gt.txt", "mot_seq", lambda item: int(item.id), 1, False),
    ],
)
def test_datumaro_reads_what_was_tracked(
    export, tracked, tmp_path, kind, path, reader, frame_of, origin, has_labels
):
    export(kind, path)
    dataset = datumaro.Dataset.import_from(str(tmp_path / "set"), reader)
    labels = dataset.categories()[datumaro.AnnotationType.label]
    read = sorted(
        (frame_of(item), [box.x - origin, box.y - origin, box.w, box.h], box.label)
        for item in dataset
        for box in item.annotations
        if not box.attributes.get("outside")
    )
    assert [row[:2] for row in read] == [(n, approx(box, abs=0.011)) for n, box, _ in tracked]
    if has_labels:
        assert [labels[label].name for *_, label in read] == [label for *_, label in tracked]
