import csv
import subprocess

import cv2
import numpy as np
import pytest

import rcacf


def true_box(index):
    return (100 + 2 * index, 80, 48, 40)


def test_the_rows_are_the_commands(pan, tmp_path):
    (tmp_path / "clip").mkdir()
    for index, image in enumerate(pan):
        cv2.imwrite(str(tmp_path / f"clip/{index:02}.png"), image)
    keyframes = {index: true_box(index) for index in (2, 8)}
    lines = [",".join(map(str, (index + 1, *box))) for index, box in keyframes.items()]
    (tmp_path / "keys.csv").write_text("\n".join(["frame,x,y,width,height", *lines]))
    command = ["rcacf", "track", "clip", "--keyframes", "keys.csv"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    expected = [[float(row[key]) for key in rcacf.Box._fields] for row in csv.DictReader(printed)]

    rows, reviews = rcacf.label(pan, {"patch": keyframes})["patch"]
    boxes = [row.bbox for row in rows.values()]
    np.testing.assert_allclose(boxes, expected, atol=0.01)
    np.testing.assert_allclose(boxes, [true_box(index) for index in range(12)], atol=2)
    assert reviews == []


def test_a_track_is_hidden_ended_and_reviewed(pan):
    keyframes = {
        "a": {1: np.array(true_box(1)), 3: "hidden", 6: true_box(6), 9: None},
        "b": {0: true_box(0), 11: (240, 170, 48, 40)},
    }
    tracks = rcacf.label(pan, keyframes, "fast")
    rows = tracks["a"].rows
    assert list(rows) == list(range(9))
    assert [index for index, row in rows.items() if row.origin == "hidden"] == [3, 4, 5]
    assert [review.frames for review in tracks["b"].reviews] == [range(1, 11)]


@pytest.mark.parametrize(
    ("keyframes", "cause"),
    [
        ({12: true_box(0)}, "frame 12, but the clip has 12 frames"),
        ({-1: true_box(0)}, "count from 0"),
        ({0: (0, 0, np.nan, 9)}, "must be finite"),
        ({0: (900, 0, 9, 9)}, '"a" at frame 0.*outside'),
        ({0: "gone"}, "must be a box"),
    ],
)
def test_a_bad_keyframe_is_refused_by_its_cause(pan, keyframes, cause):
    with pytest.raises(rcacf.Error, match=cause):
        rcacf.label(pan, {"a": keyframes})
