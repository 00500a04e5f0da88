/** The files that the page saves, and the command that reads them. */

import { strToU8, zipSync } from "fflate";
import { quote } from "shell-quote";
import type { Format } from "../pkg/rcacf.js";
import { download } from "./dom";
import type { Work } from "./work";

export { quote as shellCommand };

const ENDINGS: Record<Format, string> = {
  csv: "rows.csv",
  jsonl: "rows.jsonl",
  mot: "mot.txt",
  "mot-gt": "gt.txt",
  cvat: "cvat.xml",
  yolo: "yolo.zip",
};

/** So that no program takes the name for an option. */
export const shellPath = (name: string): string => (name.startsWith("-") ? `./${name}` : name);

/** FNV-1a. */
export function digest(text: string): string {
  const mix = (hash: number, byte: number): number => Math.imul(hash ^ byte, 0x01000193) >>> 0;
  return strToU8(text).reduce(mix, 0x811c9dc5).toString(16).padStart(8, "0");
}

function fileName({ source }: Work, ending: string): string {
  // A browser would change some other letters, and the command would then miss the file.
  const stem = source.name.replace(/\.[^.]*$/, "").replace(/[^\p{L}\p{N}_-]+/gu, "_");
  return `${stem}.${ending}`;
}

/** A browser gives a second download of one name another. With the digest, one name has only one content. */
const keyframesName = (work: Work): string =>
  fileName(work, `keyframes.${work.keyframes.digest}.csv`);

export function saveKeyframes(work: Work): void {
  download(keyframesName(work), work.keyframes.text);
  work.markSaved();
}

/** What the command writes into a folder is saved as a zip file. */
export function saveRows(work: Work, format: Format, isFolder: boolean): void {
  const files = work.tracking.tracks.toFiles(format, isFolder, work.source.clip);
  if (isFolder) {
    const entries = Array.from(files, ([path, text]) => [path, strToU8(text)]);
    download(fileName(work, `${format}.zip`), zipSync(Object.fromEntries(entries)));
  } else {
    download(fileName(work, ENDINGS[format]), files.get("") ?? "");
  }
  if (!work.source.file) work.markSaved();
}

export function command(work: Work, format: Format, isFolder: boolean): string {
  const files = [shellPath(work.source.name), "--keyframes", shellPath(keyframesName(work))];
  const options = ["--preset", work.state.preset, "--format", format];
  return quote(["rcacf", "track", ...files, ...options, ...(isFolder ? ["--out", "labels"] : [])]);
}
