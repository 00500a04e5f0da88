import { type Config, Labeller, type Pixels, type Target, type Tracks } from "../pkg/rcacf.js";
import { Cursor } from "./cursor";
import type { Source } from "./sources";

/** The frames that are kept for tracking backwards. More saves seeks, and a phone has little memory. */
const WINDOW_BYTES = 128 << 20;
/** In milliseconds, how long the page may go without answering, and how often the result so far is shown. */
const SLICE = 10;
const REPORT_PERIOD = 300;

/** Feeds the library's labeller in the background, with a decoder of its own. */
export class Tracking {
  /** The result so far. */
  tracks: Tracks;
  /** Why some of the targets, as they are now, cannot be tracked. */
  failure?: unknown;
  readonly #labeller: Labeller;
  readonly #cursor: Cursor;
  /** The oldest first. */
  readonly #window = new Map<number, Pixels>();
  #windowFrames = 1;
  #latest = 0;
  #isRunning = false;
  #isClosed = false;

  constructor(
    private readonly source: Source,
    config: Config,
    private readonly onProgress: () => void,
  ) {
    this.#labeller = new Labeller(source.file && source.clip.times.length, config);
    this.#cursor = new Cursor(source);
    this.tracks = this.#labeller.tracks();
  }

  /** The frame that a video's tracking has come to, unless it is done. */
  get frame(): number | undefined {
    return this.source.file && this.#labeller.nextFrame;
  }

  /** It throws, and changes nothing, if a keyframe is for a frame that the video does not have. */
  setTargets(targets: readonly Target[]): void {
    this.#labeller.setTargets(targets);
    this.failure = undefined;
    this.#takeTracks();
    if (this.frame && !this.#isRunning) void this.#run();
  }

  /** A camera's frames cannot be asked for, so it is tracked forwards alone, as they come. */
  follow(number: number, pixels: () => Pixels): void {
    while ((this.#labeller.nextFrame ?? number) < number) this.#labeller.skipFrame();
    if (this.#labeller.nextFrame !== number) return;
    this.#feed(pixels());
    this.#takeTracks();
  }

  close(): void {
    this.#isClosed = true;
    this.#cursor.close();
    this.#labeller.free();
    this.tracks.free();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    let [paused, reported] = [performance.now(), performance.now()];
    try {
      while (!this.#isClosed && this.frame) {
        const number = this.frame;
        const pixels = await this.#pixels(number);
        // The targets may have changed meanwhile.
        if (this.#isClosed || this.frame !== number) continue;
        this.#feed(pixels);
        if (performance.now() > reported + REPORT_PERIOD) {
          this.#report();
          reported = performance.now();
        }
        if (performance.now() > paused + SLICE) {
          await nextTask();
          paused = performance.now();
        }
      }
    } catch (error) {
      this.failure = error;
    }
    this.#isRunning = false;
    if (!this.#isClosed) this.#report();
  }

  #feed(pixels: Pixels): void {
    try {
      this.#labeller.feed(pixels);
    } catch (error) {
      this.failure = error;
    }
  }

  /** Video decodes only forwards, so a step back decodes a whole window of the frames before it. */
  async #pixels(number: number): Promise<Pixels> {
    const isStepBack = number === this.#latest - 1;
    this.#latest = number;
    const kept = this.#window.get(number);
    if (kept) return kept;
    if (isStepBack) {
      this.#window.clear();
      const first = Math.max(number + 1 - this.#windowFrames, this.#labeller.firstNeeded);
      for (let earlier = first; earlier < number; earlier++) await this.#decode(earlier);
    }
    return this.#decode(number);
  }

  async #decode(number: number): Promise<Pixels> {
    const pixels = await (await this.#cursor.at(number)).pixels();
    this.#windowFrames = Math.ceil(WINDOW_BYTES / pixels.data.length);
    this.#window.set(number, pixels);
    const [oldest] = this.#window.keys();
    if (oldest && this.#window.size > this.#windowFrames) this.#window.delete(oldest);
    return pixels;
  }

  #report(): void {
    this.#takeTracks();
    this.onProgress();
  }

  #takeTracks(): void {
    this.tracks.free();
    this.tracks = this.#labeller.tracks();
  }
}

/** Unlike a timer, a message is not slowed down in a tab that is out of sight. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(undefined);
  }).finally(() => port1.close());
}
