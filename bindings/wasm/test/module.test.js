import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { initSync, Labeller, MultiTracker, Tracker } from "../pkg/rcacf.js";
import { convert, HEIGHT, iou, meanIou, truth, WIDTH } from "./clip.js";

initSync({ module: readFileSync(new URL("../pkg/rcacf_bg.wasm", import.meta.url)) });
const [bytes, size] = [convert("-pix_fmt", "rgba", "-f", "rawvideo", "-"), 4 * WIDTH * HEIGHT];
const images = truth.map((_, index) => ({
  data: new Uint8ClampedArray(bytes.subarray(index * size, (index + 1) * size)),
  width: WIDTH,
  height: HEIGHT,
}));

for (const preset of ["default", "fast"]) {
  test(`${preset} follows a real clip`, () => {
    const tracker = new Tracker(images[0], truth[0], { preset });
    const boxes = images.slice(1).map((image) => tracker.update(image).bbox);
    assert.ok(meanIou(boxes, truth.slice(1)) > 0.65);
  });
}

test("a resumed tracker goes on as the original does", () => {
  const tracker = new Tracker(images[0], truth[0], { restoration: { name: "ridge" } });
  const { x, y, width, height } = truth[1];
  assert.equal(tracker.updateNear(images[1], x + width / 2, y + height / 2).status, "tracking");
  assert.ok(
    iou(tracker.correct(images[1], truth[0], tracker.frameNumber - 1).bbox, truth[1]) > 0.7,
  );
  assert.deepEqual(Tracker.resume(tracker.snapshot()).update(images[2]), tracker.update(images[2]));
});

test("a labeller asks only for the frames that a change needs", () => {
  const labeller = new Labeller(40);
  const label = (...frames) => {
    const keyframes = frames.map((frame) => ({ frame, kind: "box", bbox: truth[frame - 1] }));
    labeller.setTargets([{ name: "face", keyframes }]);
    const asked = [];
    while (labeller.nextFrame) {
      asked.push(labeller.nextFrame);
      labeller.feed(images[labeller.nextFrame - 1]);
    }
    return asked;
  };
  assert.equal(new Set(label(10, 14)).size, 40);
  assert.deepEqual(label(10, 12, 14), [12, 13, 14, 12, 11, 10]);
  assert.deepEqual(label(10, 14), []);
  assert.throws(() => label(41), /frame 41, but the clip has 40/);
  const boxes = labeller
    .tracks()
    .rows(0, 1, 40)
    .map((row) => row.bbox);
  assert.ok(boxes.length === 40 && meanIou(boxes, truth) > 0.65);
});

test("bad input throws its cause, and the tracker goes on", () => {
  assert.throws(() => new MultiTracker({ learning_rat: 0.1 }), /learning_rat/);
  const many = new MultiTracker({ preset: "fast" });
  const id = many.add(images[0], truth[0]);
  assert.throws(() => many.add(images[0], { x: 1, y: 2 }), /width/);
  assert.throws(() => many.update({ ...images[1], height: 10 }), /length/);
  assert.throws(() => many.update(undefined), /ImageData/);
  assert.throws(() => many.estimate(id + 1), /no target 2/);
  many.update(images[1]);
  assert.ok(iou(many.remove(id).bbox, truth[1]) > 0.7);
});

test("a detector's boxes start a track, and correct a target", () => {
  const detections = (index) => [
    { bbox: { x: 300, y: 5, width: 30, height: 30 }, score: 0.2 },
    { bbox: truth[index], score: 0.9, class: 3 },
  ];
  const [many, one] = [new MultiTracker(), new Tracker(images[0], truth[0])];
  assert.ok(many.needsDetections);
  assert.deepEqual([...many.matchDetections(images[0], detections(0))], [0, 1]);
  for (const image of images.slice(1, 6)) {
    many.update(image);
    one.update(image);
  }
  assert.deepEqual([[...many.ids], many.classOf(1)], [[1], 3]);
  assert.ok(iou(many.estimate(1).bbox, truth[5]) > 0.6);
  assert.equal(one.matchDetections(images[5], detections(3), 3), 1);
  assert.ok(one.likeness(images[5], truth[5]) > one.likeness(images[5], detections(0)[0].bbox));
  assert.throws(() => many.matchDetections(images[5], [{ bbox: truth[5] }]), /score/);
});
