/** In pixels, from the top-left corner of the top-left pixel. It is not clipped to the image. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Four bytes a pixel, without padding: red, green, blue and alpha. An `ImageData` is one. */
export interface Pixels {
  data: Uint8ClampedArray | Uint8Array;
  width: number;
  height: number;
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
