// Times the module's updates on a real clip, with the copy of each image into its memory.

import { readFileSync } from "node:fs";
import { initSync, Tracker } from "../pkg/rcacf.js";
import { convert, HEIGHT, truth, WIDTH } from "./clip.js";

const PASSES = 5;

initSync({ module: readFileSync(new URL("../pkg/rcacf_bg.wasm", import.meta.url)) });
const [bytes, size] = [convert("-pix_fmt", "rgba", "-f", "rawvideo", "-"), 4 * WIDTH * HEIGHT];
const [first, ...rest] = truth.map((_, index) => ({
  data: bytes.subarray(index * size, (index + 1) * size),
  width: WIDTH,
  height: HEIGHT,
}));

for (const preset of ["default", "fast", "paper"]) {
  const times = Array.from({ length: PASSES }, () => {
    const [tracker, began] = [new Tracker(first, truth[0], { preset }), performance.now()];
    for (const image of rest) tracker.update(image);
    return performance.now() - began;
  });
  console.log(`${preset}: ${Math.round((1000 * Math.min(...times)) / rest.length)} µs a frame`);
}
