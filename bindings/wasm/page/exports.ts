/** What the page saves, in the formats of the `rcacf` command. */

import Papa from "papaparse";
import { quote } from "shell-quote";
import type { Box } from "../pkg/rcacf.js";
import type { Target } from "./targets";

type Line = { frame: number } & Record<string, string | number>;

const rounded = (value: number, digits = 2): number => Number(value.toFixed(digits));

function boxColumns({ x, y, width, height }: Box): Box {
  return { x: rounded(x), y: rounded(y), width: rounded(width), height: rounded(height) };
}

/** A name that a spreadsheet would run gets an apostrophe, which the command takes off again. */
function csv(lines: Line[]): string {
  lines.sort((a, b) => a.frame - b.frame);
  return `${Papa.unparse(lines, { newline: "\n", escapeFormulae: /^'*[=+\-@]/ })}\n`;
}

export function rowsCsv(targets: Target[]): string {
  const lines = ({ name, rows }: Target): Line[] =>
    Array.from(rows, ([frame, row]) => ({
      frame,
      target: name,
      ...boxColumns(row.bbox),
      confidence: rounded(row.confidence),
      status: row.status,
      time: rounded(row.seconds, 6),
      angle: rounded((row.angle * 180) / Math.PI),
      velocity_x: rounded(row.velocity[0]),
      velocity_y: rounded(row.velocity[1]),
    }));
  return csv(targets.flatMap(lines));
}

export function keyframesCsv(targets: Target[]): string {
  const lines = ({ name, keyframes }: Target): Line[] =>
    Array.from(keyframes, ([frame, box]) => ({ frame, target: name, ...boxColumns(box) }));
  return csv(targets.flatMap(lines));
}

export function fileName(source: string, kind: "rows" | "keyframes"): string {
  // A browser would change some other letters, and the command would then miss the file.
  const stem = source.replace(/\.[^.]*$/, "").replace(/[^\p{L}\p{N}_-]+/gu, "_");
  return `${stem}.${kind}.csv`;
}

export function command(video: string, preset: string): string {
  const path = (name: string): string => (name.startsWith("-") ? `./${name}` : name);
  const keyframes = path(fileName(video, "keyframes"));
  return quote(["rcacf", "track", path(video), "--keyframes", keyframes, "--preset", preset]);
}
