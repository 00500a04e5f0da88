import { parseKeyframes, writeKeyframes } from "../pkg/rcacf.js";
import type { Targets } from "./edits";
import { digest } from "./exports";
import type { Source } from "./sources";
import { keepWork, keptWork, type State } from "./storage";
import { Tracking } from "./tracking";

/** The work on one source. Every change goes through here, to be tracked, kept in the browser, and undone. */
export class Work {
  state: State;
  tracking: Tracking;
  /** The keyframes as a file, and the digest of that. */
  keyframes = { text: "", digest: "" };
  /** Whether the browser has the work, so that it is there after a reload. */
  isKept = false;
  #saved?: string;
  readonly #undone: State[] = [];
  readonly #earlier: State[] = [];

  constructor(
    readonly source: Source,
    preset: State["preset"],
    private readonly onProgress: () => void,
  ) {
    this.state = { targets: [], preset };
    this.tracking = new Tracking(source, { preset }, onProgress);
  }

  get canUndo(): boolean {
    return this.#earlier.length > 0;
  }

  get canRedo(): boolean {
    return this.#undone.length > 0;
  }

  /** Whether a file has all the work. */
  get isSaved(): boolean {
    return this.state.targets.length === 0 || this.#saved === this.#version();
  }

  /** Takes up what the browser has for this video, from an earlier visit or another tab. */
  restore(): void {
    const kept = this.source.file && keptWork(this.source.file);
    if (!kept) return;
    this.#apply({ targets: kept.targets, preset: kept.preset });
    this.#saved = kept.saved;
    this.isKept = true;
  }

  change(change: Partial<State>): void {
    const before = this.state;
    this.#apply({ ...before, ...change });
    this.#earlier.push(before);
    this.#undone.length = 0;
    this.#keep();
  }

  edit(edit: (targets: Targets) => Targets): void {
    this.change({ targets: edit(this.state.targets) });
  }

  undo(): void {
    this.#move(this.#earlier, this.#undone);
  }

  redo(): void {
    this.#move(this.#undone, this.#earlier);
  }

  /** Replaces the targets with a file's, and returns what the user should know of how it was read. */
  open(text: string): string[] {
    const { targets, notes } = parseKeyframes(text);
    this.change({ targets: targets.map((target, id) => ({ ...target, id })) });
    this.markSaved();
    return notes;
  }

  markSaved(): void {
    this.#saved = this.#version();
    this.#keep();
  }

  /** A camera's rows cannot be tracked again, so each new frame is new work. */
  #version(): string {
    return this.keyframes.digest + (this.source.file ? "" : ` ${this.source.clip.times.length}`);
  }

  #move(from: State[], to: State[]): void {
    const state = from.pop();
    if (!state) return;
    to.push(this.state);
    this.#apply(state);
    this.#keep();
  }

  #apply(state: State): void {
    const { preset, targets } = state;
    if (preset !== this.state.preset) {
      this.tracking.close();
      this.tracking = new Tracking(this.source, { preset }, this.onProgress);
    }
    this.tracking.setTargets(targets);
    const text = writeKeyframes(targets);
    this.keyframes = { text, digest: digest(text) };
    this.state = state;
  }

  #keep(): void {
    const { file } = this.source;
    this.isKept = Boolean(file && keepWork(file, { ...this.state, saved: this.#saved }));
  }
}
