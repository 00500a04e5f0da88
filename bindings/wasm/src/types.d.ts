/** In pixels, from the top-left corner of the top-left pixel. It is not clipped to the image. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** An image without padding. An `ImageData` is one. */
export interface Pixels {
  data: Uint8ClampedArray | Uint8Array;
  width: number;
  height: number;
  /** The layout, as a `VideoFrame` names it. By default, four bytes a pixel: red, green, blue and alpha. */
  format?: "RGBA" | "I420" | "NV12";
}

/** What a tracker makes of one image. */
export interface Estimate {
  bbox: Box;
  /** The chance that the box is on the target, with an IoU above 0.5. */
  confidence: number;
  /** Act on "tracking" alone. Keep updating while "lost", which searches the whole image. */
  status: "tracking" | "uncertain" | "lost";
  /** How far the target has turned since the first image, in clockwise radians. */
  angle: number;
  /** The width and height of the first box as it has been turned, about the centre of `bbox`. */
  size: [number, number];
  /** How far that centre has moved since the last image. It is 0 while lost and after a jump. */
  velocity: [number, number];
  /** Whether the last call was a correction, or a match of detections, that the tracker took. */
  isCorrected: boolean;
}

/** One box from a detector. It need not say which object it is, and it may be false. */
export interface Detection {
  bbox: Box;
  score: number;
  /** The kind of object. A track is only matched with detections of the class that started it. */
  class?: number;
}

/** The keys of a config file. What is missing comes from the preset. */
export interface Config {
  preset?: "default" | "fast" | "paper";
  [setting: string]: unknown;
}

/** What the user says of a target in a frame: its box, that it is hidden until its next box, or that its track ends. */
export type Keyframe =
  { frame: number; kind: "box"; bbox: Box } | { frame: number; kind: "hidden" | "end" };

/** An object to label. */
export interface Target {
  name: string;
  /** Its class, in the formats that have classes. */
  label?: string;
  keyframes: readonly Keyframe[];
}

/** A labelled target in one frame. The status is not "tracking" where the passes disagree or are unsure. */
export interface Row extends Omit<Estimate, "size" | "isCorrected"> {
  frame: number;
  origin: "keyframe" | "tracked" | "interpolated" | "hidden";
}

export interface Span {
  first: number;
  last: number;
}

/** Frames whose boxes are in doubt. */
export interface Review extends Span {
  /** Where a keyframe would help most. */
  bestFrame: number;
  /** About how many of its boxes are wrong. */
  doubt: number;
}

export type Format = "csv" | "jsonl" | "mot" | "mot-gt" | "cvat" | "yolo";

/** What an export needs to know of the video. */
export interface Clip {
  /** Each frame's, in seconds. */
  times: number[];
  size: [number, number];
  /** The frame as CVAT has it, which is neither stretched nor mirrored, and whether its x and y are reversed. */
  stored: { size: [number, number]; flips: [boolean, boolean] };
}
