/**
 * A video's frames, numbered as the command numbers them. If the two might differ, the file is refused, since
 * a keyframe would land on another picture.
 */

import {
  EncodedPacketSink,
  type Input,
  type InputVideoTrack,
  IsobmffInputFormat,
  UnsupportedInputFormatError,
} from "mediabunny";
import { createFile, type Movie, MP4BoxBuffer } from "mp4box";
import { shellCommand, shellPath } from "./exports";

/** The pixels that a stream's mark as the default is worth, as in ffmpeg's own choice. */
const DEFAULT_BONUS = 5_000_000;
/** In seconds: less than any frame lasts, and more than rounding moves a time. */
const TICK = 1e-6;
const HEADER_CHUNK = 1 << 20;
/** In the first byte of a VP8 packet. */
const VP8_SHOW_FRAME = 0x10;

/** Its message says what to do. */
export class Unreadable extends Error {
  constructor(file: File, cause: string) {
    const input = shellPath(file.name);
    const cure = shellCommand(["ffmpeg", "-i", input, "-pix_fmt", "yuv420p", "copy.mp4"]);
    super(`${file.name}: ${cause}. If it is a video, convert it and label the copy: ${cure}`);
  }

  static of(file: File, error: unknown): Unreadable {
    if (error instanceof UnsupportedInputFormatError) {
      return new Unreadable(file, "the page does not know its format");
    }
    const cause = error instanceof Error ? error.message : String(error);
    return new Unreadable(file, cause.replace(/\.$/, ""));
  }
}

export interface Numbering {
  track: InputVideoTrack;
  /** Each frame's, in seconds. */
  timestamps: number[];
  /** The timestamp from which the command counts time. */
  origin: number;
}

export async function numberFrames(input: Input, file: File): Promise<Numbering> {
  const track = await bestTrack(await input.getVideoTracks());
  if (!(await track.canDecode())) {
    throw new Error(`this browser cannot decode ${(await track.getCodec()) ?? "its video"}`);
  }
  const isMp4 = (await input.getFormat()) instanceof IsobmffInputFormat;
  const end = isMp4 ? await checkHeader(await readHeader(file), track) : Infinity;
  const all = await packetTimestamps(track);
  // A trimmed file keeps some frames from before its start, and after its end.
  const timestamps = all.filter((timestamp) => timestamp >= 0 && timestamp < end - TICK);
  const [first] = timestamps;
  if (first === undefined) throw new Error("it has no frames");
  const isTrimmed = first !== all[0];
  const origin = isTrimmed ? first : Math.max(0, await input.getFirstTimestamp());
  return { track, timestamps, origin };
}

async function bestTrack(tracks: InputVideoTrack[]): Promise<InputVideoTrack> {
  const worth = async (track: InputVideoTrack): Promise<number> =>
    (await track.getCodedWidth()) * (await track.getCodedHeight()) +
    ((await track.getDisposition()).default ? DEFAULT_BONUS : 0);
  const worths = await Promise.all(tracks.map(worth));
  const best = tracks[worths.indexOf(Math.max(...worths))];
  if (best) return best;
  throw new Error("it has no video");
}

/** In order. Each packet must give one picture, at a time of its own. */
async function packetTimestamps(track: InputVideoTrack): Promise<number[]> {
  const sink = new EncodedPacketSink(track);
  const first = await sink.getFirstPacket({ verifyKeyPackets: true });
  if (!first) return [];
  const startsInMidStream = new Error("it starts with frames that cannot be decoded");
  const hasHiddenFrames = new Error("it has frames that are not shown, or that share a time");
  if (first.type !== "key") throw startsInMidStream;

  const isVp8 = (await track.getCodec()) === "vp8";
  const timestamps: number[] = [];
  let lastKey = -Infinity;
  for await (const packet of sink.packets(undefined, undefined, { metadataOnly: !isVp8 })) {
    const { timestamp, type, data } = packet;
    if (type === "key" && timestamp <= lastKey) throw new Error("its times start again midway");
    if (timestamp >= 0 && timestamp < first.timestamp) throw startsInMidStream;
    if (isVp8 && !((data[0] ?? 0) & VP8_SHOW_FRAME)) throw hasHiddenFrames;
    if (type === "key") lastKey = timestamp;
    timestamps.push(timestamp);
  }
  if (new Set(timestamps).size < timestamps.length) throw hasHiddenFrames;
  return timestamps.sort((a, b) => a - b);
}

/** The decoding library passes over an MP4's later edits, the end of its first, and its stated size. */
async function readHeader(file: File): Promise<Movie> {
  const parser = createFile();
  for (let start = 0; !parser.moov && start < file.size; ) {
    const bytes = await file.slice(start, start + HEADER_CHUNK).arrayBuffer();
    const wanted = parser.appendBuffer(MP4BoxBuffer.fromArrayBuffer(bytes, start));
    start = Math.max(wanted ?? 0, start + bytes.byteLength);
  }
  return parser.getInfo();
}

/** Returns the timestamp at which the video is cut off. */
async function checkHeader(movie: Movie, track: InputVideoTrack): Promise<number> {
  const header = movie.tracks.find(({ id }) => id === track.id);
  const { num, den } = await track.getPixelAspectRatio();
  const [width, height] = [await track.getCodedWidth(), await track.getCodedHeight()];
  const statedWidth = header ? (height * header.track_width) / header.track_height : width;
  if (num === den && Math.abs(statedWidth - width) >= 1) {
    throw new Error("its header and its frames differ in shape");
  }
  const edits = header?.edits ?? [];
  const [edit, ...others] = edits.filter(({ media_time }) => media_time >= 0);
  if (others.length || (edit && edit.media_rate_integer !== 1)) {
    throw new Error("it is cut together from several parts, or changes its speed");
  }
  if (!edit?.segment_duration) return Infinity;
  const played = edits.slice(0, edits.indexOf(edit) + 1);
  return played.reduce((sum, { segment_duration }) => sum + segment_duration, 0) / movie.timescale;
}
