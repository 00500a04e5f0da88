/** Where frames come from: a video file, or the webcam. */

import { ALL_FORMATS, BlobSource, Input, type VideoSample, VideoSampleSink } from "mediabunny";
import type { Clip, Pixels } from "../pkg/rcacf.js";
import { context } from "./dom";
import { numberFrames, Unreadable } from "./numbering";

/** It may be used until the next frame is asked for. */
export interface Frame {
  /** From 1, as the command counts. */
  number: number;
  seconds: number;
  draw(pen: CanvasRenderingContext2D): void;
  pixels(): Promise<Pixels>;
}

export interface Source {
  name: string;
  /** A camera has none. */
  file?: File;
  /** A camera's times grow as it runs. */
  clip: Clip;
  frames(from: number): AsyncGenerator<Frame>;
  close(): void;
}

/** Every frame is decoded. A video element would drop some, and could not number them. */
export async function openVideo(file: File): Promise<Source> {
  const input = new Input({ source: new BlobSource(file), formats: ALL_FORMATS });
  const { track, timestamps, origin } = await numberFrames(input, file).catch((error: unknown) => {
    input.dispose();
    throw Unreadable.of(file, error);
  });

  // As in the command, non-square pixels change the stored width alone.
  const [rotation, isMirrored] = [await track.getRotation(), await track.getFlip()];
  const [width, height] = [await track.getCodedWidth(), await track.getCodedHeight()];
  const { num, den } = await track.getPixelAspectRatio();
  const isSideways = rotation % 180 !== 0;
  const upright = (across: number): Clip["size"] =>
    isSideways ? [height, across] : [across, height];
  const clip: Clip = {
    times: timestamps.map((timestamp) => timestamp - origin),
    size: upright(Math.round((width * num) / den)),
    stored: { size: upright(width), flips: [isMirrored && isSideways, isMirrored && !isSideways] },
  };
  const isAsStored = rotation === 0 && !isMirrored && clip.size[0] === width;
  const [sink, drawn] = [new VideoSampleSink(track), drawnPixels(clip.size)];

  const frameOf = (sample: VideoSample, number: number): Frame => {
    const draw: Frame["draw"] = (pen) => sample.draw(pen, 0, 0, ...clip.size);
    const pixels = async () => (isAsStored && (await planes(sample))) || drawn(draw);
    return { number, seconds: sample.timestamp - origin, draw, pixels };
  };
  return {
    name: file.name,
    file,
    clip,
    async *frames(from: number): AsyncGenerator<Frame> {
      const halfway = (number: number): number =>
        ((timestamps[number - 1] ?? -Infinity) + (timestamps[number] ?? Infinity)) / 2;
      let number = from;
      if (number > timestamps.length) return;
      try {
        for await (const sample of sink.samples(timestamps[from - 1])) {
          try {
            if (sample.timestamp > halfway(number)) break;
            if (sample.timestamp > halfway(number - 1)) yield frameOf(sample, number++);
            if (number > timestamps.length) return;
          } finally {
            sample.close();
          }
        }
      } catch (error) {
        throw Unreadable.of(file, error);
      }
      throw new Unreadable(file, `frame ${number} cannot be decoded`);
    },
    close: () => input.dispose(),
  };
}

export async function openWebcam(): Promise<Source> {
  const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 1280, height: 720 } });
  const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true });
  await video.play();
  const size: Clip["size"] = [video.videoWidth, video.videoHeight];
  const clip: Clip = { times: [], size, stored: { size, flips: [false, false] } };
  const draw: Frame["draw"] = (pen) => pen.drawImage(video, 0, 0, ...size);
  const drawn = drawnPixels(size);
  return {
    name: stream.getVideoTracks()[0]?.label ?? "Webcam",
    clip,
    async *frames(from: number): AsyncGenerator<Frame> {
      for (let number = from; stream.active; number++) {
        const seconds = await new Promise<number | undefined>((resolve) => {
          video.onended = () => resolve(undefined);
          video.requestVideoFrameCallback((_, { mediaTime }) => resolve(mediaTime));
        });
        if (seconds === undefined) break;
        clip.times[number - 1] = seconds;
        yield { number, seconds, draw, pixels: async () => drawn(draw) };
      }
      throw new Error("the webcam has stopped");
    },
    close(): void {
      for (const track of stream.getTracks()) track.stop();
    },
  };
}

/** The decoder's own planes, if they are of the usual kind. They are the very bytes that the command tracks on. */
async function planes(sample: VideoSample): Promise<Pixels | undefined> {
  const { format, codedWidth: width, codedHeight: height } = sample;
  if (format !== "I420" && format !== "NV12") return undefined;
  const data = new Uint8Array(sample.allocationSize());
  await sample.copyTo(data);
  return { data, width, height, format };
}

function drawnPixels([width, height]: Clip["size"]): (draw: Frame["draw"]) => Pixels {
  const pen = context(Object.assign(document.createElement("canvas"), { width, height }), true);
  return (draw) => {
    draw(pen);
    return pen.getImageData(0, 0, width, height);
  };
}
