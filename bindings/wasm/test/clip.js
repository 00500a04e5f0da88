// A real clip. It needs ffmpeg, and the wild set in the folder RCACF_WILD.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const folder = join(process.env.RCACF_WILD, "vot-sunshade");
export const [WIDTH, HEIGHT] = [352, 288];

export const truth = readFileSync(join(folder, "groundtruth_rect.txt"), "utf8")
  .trim()
  .split("\n")
  .map((row) => row.split(",").map(Number))
  .map(([x, y, width, height]) => ({ x: x - 1, y: y - 1, width, height }));

export function convert(...output) {
  const input = ["-v", "error", "-pattern_type", "glob", "-i", join(folder, "img/*.jpg")];
  return execFileSync("ffmpeg", [...input, ...output], { maxBuffer: 1 << 30 });
}

export function iou(a, b) {
  const overlap = (start, size) =>
    Math.max(0, Math.min(a[start] + a[size], b[start] + b[size]) - Math.max(a[start], b[start]));
  const shared = overlap("x", "width") * overlap("y", "height");
  return shared / (a.width * a.height + b.width * b.height - shared);
}

export const meanIou = (boxes, others) =>
  boxes.reduce((sum, box, index) => sum + iou(box, others[index]), 0) / boxes.length;
