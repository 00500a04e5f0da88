/** What the browser keeps from one visit to the next. */

import { get, set } from "idb-keyval";
import type { Config } from "../pkg/rcacf.js";
import type { Targets } from "./edits";

const LAST_VIDEO = "rcacf video";

/** All that a user has done on a video. The rows follow from it. */
export interface State {
  targets: Targets;
  preset: NonNullable<Config["preset"]>;
}

export interface Kept extends State {
  /** The digest of the keyframes that were last saved to a file, or opened from one. */
  saved?: string;
}

export const storageKey = ({ name, size }: File): string => `rcacf 1 ${size} ${name}`;

/** It is written at once, so that no reload comes too soon. Tells whether the browser took it. */
export function keepWork(video: File, work: Kept): boolean {
  try {
    localStorage.setItem(storageKey(video), JSON.stringify(work));
    return true;
  } catch {
    return false;
  }
}

export function keptWork(video: File): Kept | undefined {
  try {
    return JSON.parse(localStorage.getItem(storageKey(video)) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** If the browser has no room for it, the user opens it again after a reload, and the work is there. */
export async function keepVideo(video: File): Promise<void> {
  try {
    await set(LAST_VIDEO, undefined);
    await set(LAST_VIDEO, video);
  } catch {}
}

export async function keptVideo(): Promise<File | undefined> {
  try {
    return await get(LAST_VIDEO);
  } catch {
    return undefined;
  }
}
