import { ALL_FORMATS, BlobSource, CanvasSink, EncodedPacketSink, Input } from "mediabunny";

export interface Frame {
  /** From 1, as the command counts. */
  number: number;
  seconds: number;
  image: CanvasImageSource;
  width: number;
  height: number;
}

export interface Source {
  name: string;
  /** A camera has none. */
  frameCount?: number;
  frames(from: number): AsyncGenerator<Frame>;
  close(): void;
}

/** Every frame is decoded. A video element would drop some, and could not number them. */
export async function openVideo(file: File): Promise<Source> {
  const input = new Input({ source: new BlobSource(file), formats: ALL_FORMATS });
  const track = await input.getPrimaryVideoTrack();
  if (!track) throw new Error("it has no video");
  if (!(await track.canDecode())) {
    throw new Error(`this browser cannot decode ${(await track.getCodec()) ?? "its video"}`);
  }
  const times: number[] = [];
  const packets = new EncodedPacketSink(track).packets(undefined, undefined, {
    metadataOnly: true,
  });
  for await (const { timestamp } of packets) {
    // A trimmed file keeps some frames from before its start.
    if (timestamp >= 0) times.push(timestamp);
  }
  if (times.length === 0) throw new Error("it has no frames");
  times.sort((a, b) => a - b);

  // As in the command, non-square pixels change the width alone.
  const isSideways = (await track.getRotation()) % 180 !== 0;
  const height = await (isSideways ? track.getCodedWidth() : track.getCodedHeight());
  const aspect = (await track.getDisplayWidth()) / (await track.getDisplayHeight());
  const width = Math.round(height * aspect);
  const sink = new CanvasSink(track, { width, height, fit: "fill", poolSize: 2 });
  return {
    name: file.name,
    frameCount: times.length,
    async *frames(from: number): AsyncGenerator<Frame> {
      if (from > times.length) return;
      let number = from;
      for await (const { canvas, timestamp } of sink.canvases(times[from - 1])) {
        while (timestamp > ((times[number - 1] ?? 0) + (times[number] ?? Infinity)) / 2) number++;
        yield { number, seconds: timestamp, image: canvas, width, height };
      }
    },
    close: () => input.dispose(),
  };
}

export async function openWebcam(): Promise<Source> {
  const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 1280, height: 720 } });
  const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true });
  await video.play();
  return {
    name: stream.getVideoTracks()[0]?.label ?? "Webcam",
    async *frames(from: number): AsyncGenerator<Frame> {
      for (let number = from; stream.active; number++) {
        const seconds = await new Promise<number | undefined>((resolve) => {
          video.onended = () => resolve(undefined);
          video.requestVideoFrameCallback((_, { mediaTime }) => resolve(mediaTime));
        });
        if (seconds === undefined) break;
        yield { number, seconds, image: video, width: video.videoWidth, height: video.videoHeight };
      }
      throw new Error("the webcam has stopped");
    },
    close(): void {
      for (const track of stream.getTracks()) track.stop();
    },
  };
}
