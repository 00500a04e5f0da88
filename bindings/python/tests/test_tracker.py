import copy
import pickle
import sys
import threading

import cv2
import numpy as np
import pytest
from pytest import approx

import rcacf

BOX = (100, 80, 48, 40)
OTHER = (200, 150, 40, 40)


def moved(box, frames):
    return approx((box[0] + 2 * frames, *box[1:]), abs=1.5)


def run(images, **settings):
    tracker = rcacf.Tracker(images[0], BOX, **settings)
    return [tracker.update(image) for image in images[1:]]


def in_padded_bytes(image):
    padded = np.pad(image.reshape(len(image), -1), ((0, 0), (0, 5)))
    return np.ndarray(image.shape, np.uint8, padded.tobytes(), strides=(padded.shape[1], 3, 1))


def test_a_pan_is_followed(pan):
    last = run(pan)[-1]
    assert last.bbox == moved(BOX, 11) and last.velocity == approx((2, 0), abs=0.5)
    assert last.status is rcacf.Status.TRACKING and last.status == "tracking"


@pytest.mark.parametrize(
    "convert, color",
    [
        (np.ascontiguousarray, "bgr"),
        (lambda image: image[..., ::-1].copy(), "RGB"),
        (lambda image: np.dstack([image, image[..., 0]]), "bgr"),
        (in_padded_bytes, "bgr"),
        (lambda image: np.repeat(image, 2, 0)[::2], "bgr"),
        (lambda image: np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape), "bgr"),
    ],
)
def test_every_layout_of_the_same_pixels_gives_the_same_boxes(pan, convert, color):
    assert run([convert(image) for image in pan], color=color) == run(pan)


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: image[..., 1].copy()[:, :-7],
        lambda image: image[..., 1:2].copy(),
        lambda image: (image[..., 1] + np.uint16(30_000))[:-3, :-7],
        lambda image: image * np.uint16(16),
    ],
)
def test_grey_and_sixteen_bit_images_are_followed(pan, convert):
    assert run([convert(image) for image in pan])[-1].bbox == moved(BOX, 11)


@pytest.mark.parametrize(
    "convert, kind, cause",
    [
        (lambda image: None, TypeError, "not NoneType"),
        (lambda image: image / 255, TypeError, "not an array of float64"),
        (lambda image: image.astype(">u2"), TypeError, ">u2"),
        (lambda image: image[None], rcacf.Error, "shape"),
        (lambda image: image.transpose(2, 0, 1), rcacf.Error, "shape"),
        (lambda image: image[..., ::-1], rcacf.Error, "color="),
        (lambda image: image[::-1], rcacf.Error, "strides"),
        (lambda image: image[:, ::2], rcacf.Error, "strides"),
        (lambda image: np.asfortranarray(image[..., 0]), rcacf.Error, "strides"),
        (lambda image: np.broadcast_to(image[:1], image.shape), rcacf.Error, "strides"),
        (lambda image: image[:0], rcacf.Error, "320 x 0"),
        (lambda image: image[1:], rcacf.Error, "began on 320 x 240"),
    ],
)
def test_any_other_array_is_refused_and_changes_nothing(pan, convert, kind, cause):
    tracker = rcacf.Tracker(pan[0], BOX)
    before = tracker.snapshot()
    with pytest.raises(kind, match=cause):
        tracker.update(convert(pan[1]))
    assert tracker.snapshot() == before


@pytest.mark.parametrize(
    "box, settings, cause",
    [
        ((0, 0, float("nan"), 5), {}, "finite"),
        ((0, 0, 5), {}, "length 4"),
        (BOX, {"preset": "best"}, "no preset"),
        (BOX, {"color": "hsv"}, "hsv"),
        (BOX, {"learning_rat": 0.1}, "learning_rat"),
        (BOX, {"learning_rate": 2}, "0 to 1"),
        (BOX, {"restoration": "magic"}, "wiener"),
    ],
)
def test_a_bad_start_names_its_cause(pan, box, settings, cause):
    with pytest.raises(ValueError, match=cause):
        rcacf.Tracker(pan[0], box, **settings)


def test_settings_and_strategies_take_effect(pan):
    features = [{"name": "intensity", "cell_size": 2}]
    tracker = rcacf.Tracker(pan[0], np.array(BOX), "fast", features=features, restoration="ridge")
    assert tracker.config["restoration"] == {"name": "ridge"}
    twin = rcacf.Tracker(pan[0], BOX, **tracker.config)
    assert twin.update(pan[1]) == tracker.update(pan[1]) != run(pan[:2], preset="fast")[0]
    tracker.set_restoration({"name": "wiener", "noise_weight": 3})
    tracker.set_selector("no-background")
    assert tracker.config["selector"] == {"name": "no-background"}
    assert tracker.update(pan[2]) != twin.update(pan[2])


def test_hints_corrections_and_camera_changes_move_the_box(pan, canvas):
    tracker = rcacf.Tracker(pan[0], BOX)
    assert tracker.locate(pan[1]).bbox == moved(BOX, 1) and tracker.frame_number == 0
    assert tracker.update_near(canvas[100:340, 60:380], (260, 104), [OTHER]).bbox == moved(BOX, 70)
    tracker.report_camera_change(shift=(-140, 0))
    tracker.set_next_interval(2)
    assert tracker.update_among(pan[2], np.array([OTHER])).bbox == moved(BOX, 2)
    tracker.update(pan[3])
    assert tracker.correct(pan[3], (104, 90, 48, 40), frame_number=2).bbox.y == approx(89, abs=2)
    assert tracker.correct(pan[3], OTHER, angle=0.5).angle == approx(0.5)
    with pytest.raises(rcacf.Error, match="exactly one"):
        tracker.report_camera_change(zoom=2, turn=1)


def test_many_targets_are_added_corrected_and_removed(pan):
    many = rcacf.MultiTracker("fast")
    first, second = many.add(pan[0], BOX), many.add(pan[0], OTHER)
    estimates = many.update(pan[1])
    assert (estimates[first].bbox, estimates[second].bbox) == (moved(BOX, 1), moved(OTHER, 1))
    assert many.correct(first, pan[1], (20, 20, 30, 30)).bbox == approx((20, 20, 30, 30))
    assert many.remove(second) == estimates[second] and len(many) == 1
    with pytest.raises(rcacf.Error, match="no target 2"):
        many.remove(second)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_goes_on_exactly_as_the_original(pan, clone):
    many, opencv = clone(rcacf.MultiTracker("fast", color="rgb")), rcacf.TrackerRCACF()
    assert many.config["preset"] == "fast"
    many.add(pan[0], BOX)
    many.add(pan[0], OTHER)
    opencv.init(pan[0], BOX)
    for tracker in rcacf.Tracker(pan[0], BOX, color="rgb"), many, opencv:
        tracker.update(pan[1])
        twin = clone(tracker)
        assert [clone(twin.update(image)) for image in pan[2:]] == [*map(tracker.update, pan[2:])]


def test_other_threads_run_during_an_update(pan):
    tracker, go, ran = rcacf.Tracker(pan[0], BOX), threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    other.start()
    interval = sys.getswitchinterval()
    # This thread then keeps the GIL until it gives it up itself.
    sys.setswitchinterval(1000)
    try:
        go.set()
        assert any(tracker.update(pan[0]) and ran for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_opencv_class_has_opencvs_calls(pan):
    tracker = rcacf.TrackerRCACF.create()
    with pytest.raises(rcacf.Error, match="init"):
        tracker.update(pan[0])
    assert tracker.init(pan[0], BOX)
    ok, box = tracker.update(pan[1])
    assert ok is True and box == (102, 80, 48, 40) and {type(value) for value in box} == {int}
    assert tracker.update(np.zeros_like(pan[1]))[0] is False


def opencv_boxes(images):
    tracker = rcacf.TrackerRCACF()
    tracker.init(images[0], BOX)
    return [tracker.update(image) for image in images[1:]]


@pytest.mark.parametrize(
    "view",
    [
        lambda image: image[..., ::-1],
        lambda image: image[:, ::-1],
        lambda image: image[::-1],
        lambda image: image[..., 1],
        lambda image: image[::2, ::2],
        lambda image: np.broadcast_to(image[..., :1], image.shape),
        np.asfortranarray,
    ],
)
def test_the_opencv_class_takes_any_view_as_its_copy(pan, view):
    views = [view(image) for image in pan]
    assert opencv_boxes(views) == opencv_boxes([image.copy(order="C") for image in views])


@pytest.mark.parametrize(
    "convert",
    [
        cv2.UMat,
        lambda image: image / 255,
        lambda image: np.where(image == 0, np.nan, image).astype(np.float32),
        lambda image: image[..., 1].astype(np.int16) - 100,
        lambda image: np.dstack([image, image[..., 0]]).astype(np.uint16),
    ],
)
def test_the_opencv_class_takes_opencvs_other_types(pan, convert):
    ok, box = opencv_boxes([convert(image) for image in pan])[-1]
    assert ok and box == approx((BOX[0] + 22, *BOX[1:]), abs=2)


def test_an_empty_multi_tracker_keeps_its_settings():
    empty = rcacf.MultiTracker("fast", padding=3.0, restoration="ridge")
    assert rcacf.MultiTracker.resume(empty.snapshot()).config == empty.config


def corners(*boxes, frames=0):
    return np.array([(x + 2 * frames, y, x + 2 * frames + w, y + h) for x, y, w, h in boxes])


def test_one_target_takes_its_own_of_a_detectors_boxes(pan):
    tracker = rcacf.Tracker(pan[0], BOX)
    for image in pan[1:4]:
        tracker.update(image)
    late = corners(OTHER, BOX, frames=1)
    assert tracker.match_detections(pan[3], late, [0.9, 0.8], frame_number=1) == 1
    assert tracker.is_corrected and tracker.estimate.bbox == moved(BOX, 3)
    assert tracker.match_detections(pan[3], [], []) is None and not tracker.is_corrected
    assert tracker.likeness(pan[0], BOX) > 0.5 > tracker.likeness(pan[0], OTHER)


def test_a_detectors_arrays_start_tracks_that_go_on_without_it(pan):
    many = rcacf.MultiTracker(birth_score=0.4)
    assert many.needs_detections
    found = corners(BOX, OTHER, (10, 10, 30, 30)).astype(np.float32)
    ids = many.match_detections(pan[0], found, np.array([0.9, 0.95, 0.3]), np.array([2.0, 0, 0]))
    assert ids == [2, 1, None] and many.class_of(2) == 2 and not many.needs_detections
    many = pickle.loads(pickle.dumps(many))
    for image in pan[1:]:
        assert many.locate(image) == many.update(image)
    assert many.estimates[2].bbox == moved(BOX, 11)
    assert many.match_detections(pan[11], corners(BOX, frames=11), [0.6]) == [2]
    assert many.is_corrected(2) and not many.is_corrected(1)
    assert many.update(pan[0], hints={2: (124, 100)})[2].bbox == moved(BOX, 0)


@pytest.mark.parametrize(
    "arrays, cause",
    [
        (([[0, 0, np.nan, 9]], [0.9]), "detection 0"),
        (([[9, 9, 0, 0]], [0.9]), "sides 0 to"),
        (([[0, 0, 9, 9, 0.9]], [0.9]), r"\(N, 4\)"),
        (([[0, 0, 9, 9]], [0.9, 0.8]), r"\(N,\)"),
        (([[0, 0, 9, 9]], [0.9], [0.5]), "whole numbers"),
    ],
)
def test_bad_detections_name_their_cause(pan, arrays, cause):
    many = rcacf.MultiTracker()
    with pytest.raises(rcacf.Error, match=cause):
        many.match_detections(pan[0], *arrays)
    assert many.needs_detections
