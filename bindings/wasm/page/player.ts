import { Cursor } from "./cursor";
import type { Frame, Source } from "./sources";

/** Shows a source's frames. It changes nothing else. */
export class Player {
  isPlaying = false;
  /** The frame that is shown, or 0 before the first. */
  shown = 0;
  /** The frame that is shown once the seeks are done. */
  wanted = 0;
  readonly #cursor: Cursor;
  #seeking?: Promise<void>;
  #turn = 0;

  constructor(
    readonly source: Source,
    private readonly onFrame: (frame: Frame) => void,
  ) {
    this.#cursor = new Cursor(source);
  }

  /** The frame that is shown stays. No other comes from any earlier call. */
  stop(): void {
    this.#turn++;
    this.isPlaying = false;
    this.wanted = this.shown;
  }

  close(): void {
    this.stop();
    this.#cursor.close();
  }

  /** A seek that is under way still shows its frame, so that scrubbing keeps showing pictures. */
  seek(number: number): Promise<void> {
    if (this.isPlaying) this.stop();
    this.wanted = Math.min(Math.max(number, 1), this.source.clip.times.length);
    if (this.wanted !== this.shown) this.#seeking ??= this.#catchUp();
    return this.#seeking ?? Promise.resolve();
  }

  async play(from: number): Promise<void> {
    this.stop();
    const turn = this.#turn;
    this.isPlaying = true;
    let start = Number.NEGATIVE_INFINITY;
    try {
      for await (const frame of this.source.frames(from)) {
        // Time that was lost is not made up for.
        const now = performance.now() - 1000 * frame.seconds;
        start = this.source.file ? Math.max(start, now) : now;
        await new Promise((resolve) => setTimeout(resolve, start - now));
        if (turn !== this.#turn) return;
        this.wanted = frame.number;
        this.#show(frame);
      }
    } finally {
      if (turn === this.#turn) this.isPlaying = false;
    }
  }

  async #catchUp(): Promise<void> {
    try {
      while (this.wanted !== this.shown) {
        const turn = this.#turn;
        // A failure matters no more than a frame does, once the seek has been called off.
        const frame = await this.#cursor.at(this.wanted).catch((error: unknown) => {
          if (turn === this.#turn) throw error;
        });
        if (frame && turn === this.#turn) this.#show(frame);
      }
    } finally {
      this.wanted = this.shown;
      this.#seeking = undefined;
    }
  }

  #show(frame: Frame): void {
    this.shown = frame.number;
    this.onFrame(frame);
  }
}
